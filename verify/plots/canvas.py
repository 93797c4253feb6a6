"""Blank figures in one style, text that stays text, and figures as files."""

import base64
import io
import threading
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from svmproblems import InputError, files
from verify.plots.names import plain

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, PURPLE, YELLOW = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00"
INK, GREY = "#1a1a1a", "#8a8a8a"

AS_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}
"""Text properties under which `$` and `\\` are ordinary characters."""

# The browser sets the text, so it can be selected, and any script that it has a font for shows.
_SVG_SETTINGS: Any = {"svg.fonttype": "none", "svg.hashsalt": "svmverify", "svg.image_inline": True}
_SETTINGS_LOCK = threading.Lock()


class Picture(Figure):
    """A figure that notebooks display without pyplot."""

    def _repr_html_(self) -> str:
        return f'<img alt="plot" style="max-width:100%" src="{data_url(self)}">'


def panels(
    columns: int | Sequence[float] = 1,
    size: tuple[float, float] = (5.6, 4.4),
    *,
    fitted: bool = True,
) -> tuple[Figure, list[Axes]]:
    """A row of axes on a figure of `size` inches: so many, or with these relative widths.

    `fitted` sizes the margins to the text. Fixed margins, which suit short labels and a legend of
    two rows, draw in half the time and hold still from one picture to the next.
    """
    figure = Picture(figsize=size)
    figure.set_layout_engine("constrained" if fitted else "none")
    (width, height), widths = size, [1.0] * columns if isinstance(columns, int) else columns
    margins = {
        "left": 0.75 / width,
        "right": 1 - 0.15 / width,
        "bottom": 1.1 / height,
        "top": 1 - 0.35 / height,
        "wspace": 0.8 / ((width - 0.1) / len(widths) - 0.8),
    }
    grid = figure.add_gridspec(1, len(widths), width_ratios=widths, **({} if fitted else margins))
    axes = [figure.add_subplot(grid[0, column]) for column in range(len(widths))]
    for ax in axes:
        ax.spines[["top", "right"]].set_visible(False)
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    return figure, axes


def figure_and_axes(ax: Axes | None, size: tuple[float, float] = (5.6, 4.4)) -> tuple[Figure, Axes]:
    if ax is None:
        ax = panels(1, size)[1][0]
    figure = ax.get_figure(root=True)
    assert figure is not None
    return figure, ax


def label(ax: Axes, title: str, x: str = "", y: str = "") -> None:
    # A given height spares matplotlib from measuring every tick to place the title.
    ax.set_title(plain(title, 80), loc="left", y=1.0, fontsize=11, fontweight="bold", **AS_TEXT)
    ax.set_xlabel(x, **AS_TEXT)
    ax.set_ylabel(y, **AS_TEXT)


def legend(ax: Axes, columns: int = 2) -> None:
    """Below the axes, where it hides no data. With no columns, there is none."""
    if not columns:
        return
    box = ax.legend(
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        borderaxespad=3.5,
        borderpad=0,
        ncols=columns,
        frameon=False,
        columnspacing=1.2,
        handletextpad=0.5,
        labelspacing=0.3,
    )
    for text in box.get_texts():
        text.set(**AS_TEXT)


def svg(figure: Figure) -> str:
    buffer = io.BytesIO()
    _write(figure, buffer, "svg")
    return buffer.getvalue().decode()


def data_url(figure: Figure) -> str:
    """The figure as the `src` of an <img>, in which no script could run and nothing is fetched."""
    return "data:image/svg+xml;base64," + base64.b64encode(svg(figure).encode()).decode()


def save(figure: Figure, path: files.PathLike) -> None:
    """Write the figure whole or not at all, in the format of its suffix (.svg, .png, .pdf)."""
    kind = Path(path).suffix[1:].lower()
    if kind not in ("svg", "png", "pdf"):
        raise InputError(f"cannot write {path}: a figure's name must end in .svg, .png or .pdf")
    with files.atomic_write(path, binary=True) as file:
        _write(figure, file, kind)


def _write(figure: Figure, file: IO[bytes], kind: str) -> None:
    if kind != "svg":
        figure.savefig(file, format=kind, dpi=150)
        return
    with _SETTINGS_LOCK, mpl.rc_context(_SVG_SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        no_metadata = dict.fromkeys(["Date", "Creator", "Format", "Type"])
        figure.savefig(file, format="svg", metadata=no_metadata)
