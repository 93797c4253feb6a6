"""Scene 8: DCA on a g and an h of the student's own."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.ticker import MaxNLocator

from svmproblems import InputError
from svmproblems.validation import Array
from verify import plots
from verify.lesson.colours import COLOURS
from verify.lesson.drawing import curve, highlight, mark, mark_next, shared_legend, stage, through
from verify.lesson.exhibits import (
    STEP_NUMBERS,
    Control,
    Exhibit,
    Field,
    Menu,
    Slider,
    View,
    counted,
)
from verify.lesson.typed import convexity, descent
from verify.lesson.typed.convexity import Dent, place
from verify.lesson.typed.descent import REACH, Decomposition
from verify.lesson.typed.parser import parse
from verify.plots.canvas import GREY, INK, label
from verify.plots.series import logarithmic

EXAMPLES = {
    "two wells": ("w^4/4 + w/2", "1.5w^2"),
    "scene 2": ("w^2/2 + 6.4(1 - w/4) + |w|", "max(|w| - 0.9, 0)"),
    "a g that is not convex": ("w^2/2 + 2cos(w)", "|w - 1|"),
    "four wells, in two variables": ("(w1^4 + w2^4)/4 + w1/2", "1.5(w1^2 + w2^2) + w1 w2/2"),
    "kinks, in two variables": ("w1^2 + w2^2 + |w2|", "max(3w1 + 2w2, 3w2 - 2w1, -4w2)"),
    "an h that is not convex": ("w1^4/4 + w2^2", "w1^2 + w1 w2"),
}
CHOICE = {"example": Menu("example", EXAMPLES, "two wells")}
START = (0.3, 0.4)
# Pale, to lie under the curves. The last, white, is for a start that leads to none of the ends.
_TINTS = to_rgba_array(["#cfe6f5", "#fde3c8", "#d5efdc", "#ead9f2", "#fbf3b9", "#e3e3e3", "white"])
_LINE = descent.lattice(601, 1)[0]


def fields(example: tuple[str, str]) -> dict[str, Control]:
    return {name: Field(name, text) for name, text in zip("gh", example, strict=True)}


def read(g: str, h: str) -> Decomposition:
    parts = []
    for name, text in (("g", g), ("h", h)):
        try:
            parts.append(formula := parse(text))
            convexity.require_finite(formula, formula.variables)
        except InputError as error:
            raise InputError(f"{name} cannot be used: {error}.") from None
    return Decomposition(parts[0], parts[1], max(part.variables for part in parts))


def dents(parts: Decomposition) -> dict[str, Dent]:
    found = {name: convexity.dent(getattr(parts, name), parts.variables) for name in "gh"}
    return {name: dent for name, dent in found.items() if dent}


def explore(g: str, h: str, rho: float, step: int, start: Sequence[float] = START) -> View:
    try:
        typed = read(g, h)
    except InputError as error:
        return View(None, str(error))
    parts, n = typed.stiffened(rho), typed.variables
    if found := dents(parts):
        return _not_convex(parts, found)
    x, y = np.clip(start, -REACH, REACH)
    origin = (float(x), float(y) * (n - 1))
    points = descent.path(parts, origin)
    step, (ends, cells) = min(step, len(points) - 1), descent.basins(parts)
    figure, (left, middle, right) = stage((3.6, 3.8, 2.8), 4.1)
    _draw_parts(left, parts, "gh")
    label(left, "g and h" + (", with ρ added" if rho else ""), *_axis_names(n))
    (_draw_line if n == 1 else _draw_plane)(left, middle, parts, points, step)
    middle.imshow(
        _TINTS[cells],
        extent=(-REACH, REACH, *middle.get_ylim()),
        origin="lower",
        aspect="auto",
        interpolation="none",
    )
    through(middle, _seen(parts, points), "F", "path", ":", lw=1.2, marker=".")
    look: dict[str, Any] = {"marker": "*", "ms": 14, "mfc": "white", "zorder": 4}
    through(middle, _seen(parts, ends), "F", "an end", "none", **look)
    x, y = _seen(parts, points)[step]
    mark(middle, x, y, "current point")
    label(middle, "F = g − h, and the basins", *_axis_names(n))
    plain = descent.path(typed, origin) if rho and not dents(typed) else None
    _draw_progress(
        right, typed, {f"ρ = {rho:g}": points} | ({} if plain is None else {"ρ = 0": plain})
    )
    highlight(right, step)
    shared_legend(figure)
    caption = f"{_outcome(typed, points, plain)} {_basins(typed, ends, cells)}"
    return View(figure, caption, clickable=[(left, n), (middle, n)])


def _outcome(parts: Decomposition, points: Array, plain: Array | None) -> str:
    first, last = (place(point[: parts.variables]) for point in points[[0, -1]])
    verb = "is still moving" if len(points) > descent.MOST_STEPS else "stops"
    said = (
        f"From w = {first}, DCA {verb} after {counted(len(points) - 1, 'step')} at w = {last}, "
        f"where F = {round(float(parts.objective(points[-1])), 3) + 0:g}."
    )
    if np.abs(points[-1]).max() > REACH - 1e-3:
        said += " That is the edge of the picture, which DCA may not leave; F may fall beyond it."
    if plain is not None:
        elsewhere = ", to another end" if np.abs(plain[-1] - points[-1]).max() > 0.2 else ""
        said += f" With ρ = 0 it takes {counted(len(plain) - 1, 'step')}{elsewhere}."
    return said


def _basins(parts: Decomposition, ends: Array, cells: Any) -> str:
    if (cells < 0).mean() > 0.01:
        return f"There are many ends, perhaps a whole curve of them; {len(ends)} basins are tinted."
    if len(ends) == 1:
        return "All the starts that were tried lead to one end."
    lowest = round(float(parts.objective(ends).min()), 3) + 0
    return f"The starts lead to {len(ends)} ends, of which the lowest has F = {lowest:g}."


def _axis_names(variables: int) -> tuple[str, str]:
    return ("w", "") if variables == 1 else ("w₁", "w₂")


def _seen(parts: Decomposition, points: Array) -> Array:
    """Where points are drawn: on the graph of F, or in the plane."""
    on_graph = np.column_stack([points[:, 0], parts.objective(points)])
    return on_graph if parts.variables == 1 else points


def _draw_function(ax: Axes, f: Any, variables: int, term: str, dashes: str = "-") -> None:
    """Its graph, or its level curves."""
    ax.set_xlim(-REACH, REACH)
    if variables == 1:
        curve(ax, _LINE[:, 0], f(_LINE), term, term, dashes)
        return
    ax.set_ylim(-REACH, REACH)
    levels = np.unique(np.quantile(f(descent.lattice(31, 31)), np.linspace(0.15, 0.95, 7) ** 2))
    plots.boundary(ax, f, levels, color=COLOURS[term], ls=dashes, lw=0.9, label=term)


def _draw_parts(ax: Axes, parts: Decomposition, names: str) -> None:
    for name in names:
        _draw_function(ax, getattr(parts, name), parts.variables, name)


def _draw_line(left: Axes, middle: Axes, parts: Decomposition, points: Array, step: int) -> None:
    now = points[step]
    _draw_function(middle, parts.objective, 1, "F")
    low, high = middle.get_ylim()
    middle.set_ylim(low - 0.05 * (high - low), high)
    left.set_ylim(left.get_ylim())
    curve(left, _LINE[:, 0], parts.tangent(now, _LINE), "h", "tangent", "--")
    mark(left, now[0], float(parts.h(now)), "current point")
    curve(middle, _LINE[:, 0], parts.majorant(now, _LINE), "majorant", "majorant", "--")
    following = parts.following(now)
    mark_next(middle, following[0], float(parts.majorant(now, following)))


def _draw_plane(left: Axes, middle: Axes, parts: Decomposition, points: Array, step: int) -> None:
    now = points[step]
    following = parts.following(now)
    _draw_function(middle, parts.objective, 2, "F")
    mark(left, now[0], now[1], "current point")
    # The level of the current point, and one that is wide enough to see when the steps are short.
    levels = parts.majorant(now, np.array([now, following - 0.6 * np.sign(following + 1e-9)]))
    plots.boundary(
        middle,
        lambda at: parts.majorant(now, at),
        levels,
        color=COLOURS["majorant"],
        ls="--",
        lw=2,
        label="majorant",
    )
    mark_next(middle, *following)


def _draw_progress(ax: Axes, parts: Decomposition, runs: dict[str, Array]) -> None:
    top, longest = 1.0, 2
    for (name, points), colour, marker in zip(runs.items(), (INK, GREY), "os", strict=False):
        heights = parts.objective(points)
        left = np.maximum(heights - heights[-1], 1e-8)
        ax.plot(left, color=colour, marker=marker, ms=3, lw=1, label=name)
        top, longest = max(top, left.max()), max(longest, len(points))
    ax.set(xlim=(-0.04 * longest, longest), ylim=(5e-9, 3 * top))
    logarithmic(ax, "y")
    ax.xaxis.set_major_locator(MaxNLocator(4, integer=True))
    label(ax, "F less its last value", "step k")


def _not_convex(parts: Decomposition, found: dict[str, Dent]) -> View:
    figure, axes = stage(2 * len(found), 4.0)
    n, said = parts.variables, []
    for (name, dent), whole, cut in zip(found.items(), axes[::2], axes[1::2], strict=True):
        f = getattr(parts, name)
        _draw_parts(whole, parts, name)
        places, ends = (
            np.column_stack([at[:, 0], f(at)]) if n == 1 else at for at in (dent.places, dent.ends)
        )
        through(
            whole, places, "count", "bends the wrong way", "none", marker=".", ms=5, alpha=1 / n**2
        )
        through(whole, ends, "F", "chord", marker="o")
        label(whole, f"Where {name} fails", *_axis_names(n))
        shares = np.linspace(0, 1, 101)
        heights = f(dent.ends[0] + np.outer(shares, dent.ends[1] - dent.ends[0]))
        curve(cut, shares, heights, name, name)
        curve(cut, [0, 1], heights[[0, -1]], "F", "chord", marker="o")
        label(cut, "Along the chord", "share of the way")
        said.append(
            f"{name} is not convex: halfway from w = {place(dent.ends[0, :n])} to "
            f"{place(dent.ends[1, :n])} it lies {dent.depth:.3g} above its chord. {_HARM[name]}"
        )
    shared_legend(figure)
    return View(figure, f"{' '.join(said)} DCA is not run. A larger ρ may mend it.")


_HARM = {
    "g": "A step would then not be a convex problem.",
    "h": "A tangent could then cut h, and F could rise.",
}
OWN = Exhibit(
    "own",
    {
        "rho": Slider("added curvature ρ", (0, 0.5, 1, 2, 5, 10), 0),
        "step": Slider("step k", STEP_NUMBERS, 0),
    },
    explore,
)
