"""The lesson's panels, and marks on them in the colours of their terms."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from svmproblems.validation import Array
from verify import plots
from verify.lesson.colours import COLOURS
from verify.plots import canvas

FEATURES = ("feature 1", "feature 2")


def stage(columns: int | Sequence[float] = 2, height: float = 3.8) -> tuple[Figure, list[Axes]]:
    """Panels that fill a projector's width, and hold still while a slider moves."""
    figure, axes = plots.panels(columns, (9.6, height), fitted=False)
    for ax in axes:  # a given place spares matplotlib from measuring the ticks once more
        ax.xaxis.set_label_coords(0.5, -0.28 / (height * ax.get_position().height))
    return figure, axes


def curve(
    ax: Axes, x: ArrayLike, y: ArrayLike, term: str, name: str, dashes: str = "-", **look: Any
) -> None:
    look.setdefault("lw", 2)
    ax.plot(x, y, color=COLOURS[term], linestyle=dashes, label=name, **look)


def through(ax: Axes, points: Array, term: str, name: str, dashes: str = "-", **look: Any) -> None:
    """The curve through (count, 2) points."""
    curve(ax, points[:, 0], points[:, 1], term, name, dashes, **look)


def mark(ax: Axes, x: float, y: float, name: str) -> None:
    ax.plot(x, y, "o", color=canvas.INK, markersize=9, zorder=5, label=name)


def mark_next(ax: Axes, x: float, y: float) -> None:
    look: dict[str, Any] = {"marker": "D", "fillstyle": "none", "ms": 12, "mew": 2, "zorder": 5}
    curve(ax, x, y, "majorant", "next point", "none", **look)


def highlight(ax: Axes, x: float) -> None:
    """Where a slider stands."""
    ax.axvline(x, color=canvas.GREY, linewidth=8, alpha=0.3)


def finish(ax: Axes, title: str, x: str = "", y: str = "", columns: int = 2) -> None:
    canvas.label(ax, title, x, y)
    canvas.legend(ax, columns)


def shared_legend(figure: Figure) -> None:
    """One legend of two rows under all the panels, for names too long to sit under one."""
    entries = {
        name: handle
        for ax in figure.axes
        for handle, name in zip(*ax.get_legend_handles_labels(), strict=True)
    }
    box = figure.legend(
        entries.values(),
        entries,
        loc="lower center",
        ncols=-(-len(entries) // 2),
        frameon=False,
        fontsize=10 if sum(map(len, entries)) < 170 else 9,
        borderaxespad=0.1,
        columnspacing=1.0,
        handlelength=1.6,
        handletextpad=0.4,
        labelspacing=0.3,
    )
    for text in box.get_texts():
        text.set(**canvas.AS_TEXT)
