"""Curves, DCA's descent, an ADMM's residuals, and solvers' times."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator
from numpy.typing import ArrayLike

from verify.plots import canvas
from verify.plots.canvas import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, YELLOW
from verify.plots.names import distinct

_COLOURS = (BLUE, ORANGE, GREEN, INK, PURPLE, YELLOW)
_DASHES = ("-", "--", "-.", ":", (0, (6, 1, 1, 1, 1, 1)), (0, (8, 3)))
_MARKERS = "os^DvX"
_SMALLEST_RESIDUAL = 1e-16
_MOST_POINTS = 400
# The axis of F spans at least this share of F, so that rounding does not look like progress.
_LEAST_SPAN = 0.01
_BARS: dict[str, dict[str, Any]] = {
    "ours": {"color": BLUE},
    "reference": {"fill": False, "hatch": "///", "ec": ORANGE},
    "did not finish": {"fill": False, "linestyle": "--", "ec": INK},
}
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def style(index: int, width: float = 2) -> dict[str, Any]:
    """The look of the series with this number."""
    index %= len(_COLOURS)
    return {"color": _COLOURS[index], "linestyle": _DASHES[index], "linewidth": width}


def _named(series: Mapping[str, Any], longest: int = 32) -> list[tuple[str, Any]]:
    return list(zip(distinct(series, longest), series.values(), strict=True))


def curves(
    x: ArrayLike,
    series: Mapping[str, ArrayLike],
    *,
    title: str = "",
    xlabel: str = "",
    ylabel: str = "",
    ax: Axes | None = None,
) -> Figure:
    """Named functions of one variable. A NaN breaks a line, as at a jump."""
    figure, ax = canvas.figure_and_axes(ax)
    for index, (name, values) in enumerate(_named(series, 48)):
        ax.plot(x, values, label=name, **style(index))
    canvas.label(ax, title, xlabel, ylabel)
    if len(series) > 1:
        canvas.legend(ax)
    return figure


def descent(
    objectives: Mapping[str, Sequence[float]],
    *,
    current: int | None = None,
    title: str = "F by DCA step",
    ax: Axes | None = None,
) -> Figure:
    """F at the start and after each step, by solver. `current` marks one step."""
    figure, ax = canvas.figure_and_axes(ax)
    for index, (solver, values) in enumerate(_named(objectives)):
        # Later markers are larger and hollow, so that runs that agree both stay visible.
        ax.plot(
            values,
            label=solver,
            marker=_MARKERS[index % len(_MARKERS)],
            markersize=5 + 4 * min(index, 2),
            markevery=max(1, len(values) // 25),
            fillstyle="none" if index else "full",
            **style(index),
        )
    if current is not None:
        ax.axvline(current, color=GREY, linewidth=8, alpha=0.3, zorder=0)
    steps = max([2, *map(len, objectives.values())]) - 1
    ax.set_xlim(-0.06 * steps, 1.06 * steps)
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    low, high = ax.dataLim.intervaly
    if 0 <= high - low < (span := _LEAST_SPAN * abs(high)):
        ax.set_ylim((low + high - span) / 2, (low + high + span) / 2)
        change = f"F changes by only {high - low:.2g}" if high > low else "F does not change"
        ax.text(0.5, 0.98, change, transform=ax.transAxes, ha="center", va="top")
    ax.ticklabel_format(axis="y", useOffset=False)
    canvas.label(ax, title, "DCA step", "F")
    if objectives:
        canvas.legend(ax)
    return figure


def residuals(
    iterations: Sequence[int],
    blocks: Mapping[str, Sequence[float]],
    *,
    title: str = "Residuals by block",
    ax: Axes | None = None,
) -> Figure:
    """Residuals on a log scale. Zero is drawn at 1e-16, and a long run is thinned evenly."""
    figure, ax = canvas.figure_and_axes(ax)
    shown = np.linspace(0, len(iterations) - 1, min(len(iterations), _MOST_POINTS)).astype(int)
    for index, (name, values) in enumerate(_named(blocks)):
        heights = np.maximum(np.abs(np.asarray(values, dtype=float)[shown]), _SMALLEST_RESIDUAL)
        ax.plot(
            np.asarray(iterations)[shown],
            np.where(np.isfinite(heights), heights, np.nan),
            label=name,
            marker=_MARKERS[index % len(_MARKERS)],
            markersize=4,
            markevery=max(1, len(shown) // 6),
            **style(index, 1.5),
        )
    low, high = ax.dataLim.intervaly if math.isfinite(ax.dataLim.y1) else (_SMALLEST_RESIDUAL, 1)
    ax.set_ylim(low / 4, min(high, 1e100) * 4)  # more than a decade, so there is always a tick
    logarithmic(ax, "y")
    canvas.label(ax, title, "iteration", "relative residual")
    if blocks:
        canvas.legend(ax, 3)
    return figure


class Timing(NamedTuple):
    """`stopped` says why a run did not finish, as in "stopped after 5 iterations"."""

    name: str
    seconds: float
    ours: bool
    stopped: str = ""


def timings(
    runs: Sequence[Timing | tuple[str, float, bool]],
    *,
    title: str = "Time",
    ax: Axes | None = None,
) -> Figure:
    """A bar for each run, on a log scale. A stopped run's is empty, with the reason beside it."""
    timed = [Timing(*run) for run in runs]
    figure, ax = canvas.figure_and_axes(ax, (7.5, 1.5 + 0.3 * len(timed)))
    lengths = [max(run.seconds, 1e-6) for run in timed]
    logarithmic(ax, "x")
    ax.set_xlim(min(lengths, default=1) / 5, max(lengths, default=1) * 5)
    kinds = ["did not finish" if t.stopped else "ours" if t.ours else "reference" for t in timed]
    said = [f"{run.seconds:.3g} s" + (f", {run.stopped}" if run.stopped else "") for run in timed]
    for kind, look in _BARS.items():
        if rows := [row for row, each in enumerate(kinds) if each == kind]:
            bars = ax.barh(rows, [lengths[row] for row in rows], 0.65, label=kind, **look)
            ax.bar_label(bars, [said[row] for row in rows], padding=4, **canvas.AS_TEXT)
    ax.set_yticks(range(len(timed)), distinct((run.name for run in timed), 56), **canvas.AS_TEXT)
    ax.invert_yaxis()
    canvas.label(ax, title, "seconds")
    if timed:
        canvas.legend(ax, 3)
    return figure


def logarithmic(ax: Axes, *names: str) -> None:
    """Log scales whose labels are plain text, which is far quicker to set than mathtext."""
    for name in names:
        ax.set(**{f"{name}scale": "log"})
        axis = ax.xaxis if name == "x" else ax.yaxis
        axis.set_major_locator(LogLocator(numticks=7))
        axis.set_major_formatter(FuncFormatter(_power_of_ten))
        axis.set_minor_locator(NullLocator())


def _power_of_ten(value: float, _position: int) -> str:
    if 1e-3 <= value <= 1e3:
        return f"{value:g}"
    return "10" + str(round(math.log10(value))).translate(_SUPERSCRIPTS)
