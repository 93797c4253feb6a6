"""Which coefficients of a surface are zero, by column name."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from svmproblems.quadric import Quadric, is_nonzero
from svmproblems.validation import Array
from verify.plots import canvas
from verify.plots.canvas import BLUE, GREY, ORANGE
from verify.plots.names import feature_names

_MOST_FEATURES = 40


def sparsity(f: Quadric, names: Sequence[str] | None = None, *, ax: Axes | None = None) -> Figure:
    """Q with b beside it, or a hyperplane's weights: ▲ positive, ▼ negative, blank for zero.

    Of more than 40 features, the 40 with the largest coefficients are drawn, and the title says so.
    Its count includes the intercept.
    """
    features = len(f.b)
    names = feature_names(names, features)
    table = np.column_stack([f.b] if f.Q is None else [f.Q, f.b])
    nonzero = is_nonzero(np.append(table, f.c))
    table = np.where(nonzero[:-1].reshape(table.shape), table, 0.0)
    kept = np.sort(np.argsort(-np.abs(table).sum(axis=1), kind="stable")[:_MOST_FEATURES])
    shown = [names[j] for j in kept]
    counted = np.triu(table) if f.Q is not None else table
    total = features if f.Q is None else features * (features + 3) // 2
    title = f"{np.count_nonzero(counted) + nonzero[-1]:,} of {total + 1:,} nonzero"
    intercept = f"intercept: {f.c if nonzero[-1] else 0:.3g}"
    if len(kept) < features:
        intercept += f"; the {len(kept)} largest of {features:,} features are shown"
    if f.Q is None:
        figure, ax = canvas.figure_and_axes(ax, (5.6, 1.4 + 0.2 * max(len(kept), 6)))
        _bars(ax, table[kept, 0])
        canvas.label(ax, f"Weights and intercept: {title}", f"weight ({intercept})")
    else:
        side = 3.6 + 0.11 * len(kept)
        figure, ax = canvas.figure_and_axes(ax, (side + 2, side + 0.4))
        _grid(
            ax, table[np.ix_(kept, np.append(kept, features))], shown, 45 * side / (len(kept) + 1)
        )
        canvas.label(ax, f"Q, b and c: {title}", intercept)
    ax.set_yticks(range(len(kept)), shown, fontsize=_font(len(kept)), **canvas.AS_TEXT)
    ax.set_ylim(len(kept) - 0.5, -0.5)
    return figure


def _font(names: int) -> int:
    return 10 if names <= 20 else 8


def _bars(ax: Axes, weights: Array) -> None:
    ax.barh(range(len(weights)), weights, 0.65, color=np.where(weights > 0, ORANGE, BLUE))
    ax.axvline(0, color=GREY, linewidth=1)


def _grid(ax: Axes, table: Array, names: Sequence[str], cell_points: float) -> None:
    largest = np.abs(table).max()
    for sign, marker, colour, name in ((1, "^", ORANGE, "positive"), (-1, "v", BLUE, "negative")):
        rows, columns = np.nonzero(sign * table > 0)
        areas = 6 + min(cell_points, 22) ** 2 * np.abs(table[rows, columns]) / largest
        ax.scatter(columns, rows, areas, colour, marker=marker, linewidths=0, zorder=2)
        ax.plot([], [], marker, color=colour, label=name)
    ax.plot([], [], " ", label=f"largest:\n{largest:.3g}")
    edges = np.arange(len(names) + 1) - 0.5
    ax.hlines(edges, -0.5, len(names) + 0.5, colors="#dddddd", linewidths=0.5)
    ax.vlines([*edges, len(names) + 0.5], -0.5, edges[-1], colors="#dddddd", linewidths=0.5)
    ax.axvline(edges[-1], color=GREY, linewidth=1.2)
    ax.set_xticks(
        range(len(names) + 1),
        [*names, "linear term b"],
        rotation=90,
        fontsize=_font(len(names)),
        **canvas.AS_TEXT,
    )
    ax.set_xlim(-0.5, len(names) + 0.5)
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, handletextpad=0.2)
