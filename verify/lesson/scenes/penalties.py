"""Scene 9: five penalties as λ1‖w‖₁ − h, and what each does to the fit of scene 3."""

from typing import Any, NamedTuple

import numpy as np

from svmproblems import S3VMProblem
from svmproblems.validation import Array
from verify import plots
from verify.certificates.penalties import PENALTIES
from verify.lesson.drawing import curve, shared_legend, stage
from verify.lesson.exhibits import Control, Exhibit, Menu, Slider, View, counted
from verify.lesson.scenes import fitting
from verify.plots.canvas import label

AXIS = np.linspace(-3, 3, 121)


class Choice(NamedTuple):
    """A penalty, the slider of its own parameter, and the keyword that takes that parameter."""

    name: str
    penalty: str
    slider: Slider
    keyword: str = "shape"


CHOICES = (
    Choice("capped ℓ₁", "capped", Slider("cap λ", (0.1, 0.2, 0.5, 1, 2), 0.5), "lam"),
    Choice("SCAD", "scad", Slider("shape a", (2.1, 2.5, 3, 3.7, 5, 10), 3.7)),
    Choice("MCP", "mcp", Slider("shape a", (0.25, 0.5, 1, 2, 3, 10), 1)),
    Choice("log", "log", Slider("shape a", (0.05, 0.1, 0.2, 0.5, 1, 10), 0.2)),
    Choice("top-K", "top_k", Slider("free coefficients K", range(1, 6), 3)),
)
CHOICE = {"choice": Menu("penalty", {each.name: each for each in CHOICES}, "MCP")}


def parameter(choice: Choice) -> dict[str, Control]:
    return {"shape": choice.slider}


def fitted(choice: Choice, shape: float, lam1: float) -> fitting.SteppedFit:
    model: dict[str, Any] = {"penalty": choice.penalty, "lam1": lam1, choice.keyword: shape}
    return fitting.opening(**model)


def in_one_coefficient(problem: S3VMProblem, w: Array) -> Array:
    """What the first coefficient adds to the penalty, with each of the others at 1."""
    penalty, others = PENALTIES(problem.penalty_term), np.ones(problem.n_coefficients - 1)
    values = np.array([penalty.value(np.append(size, others)) for size in (0, *np.abs(w))])
    return np.asarray(values[1:] - values[0])


def compare(choice: Choice, shape: float, lam1: float) -> View:
    run, convex = fitted(choice, shape, lam1), fitting.opening(penalty="l1", lam1=lam1)
    figure, (left, middle, right) = stage((3, 3.2, 3.6), 4.0)
    g, penalty = lam1 * np.abs(AXIS), in_one_coefficient(run.problem, AXIS)
    curve(left, AXIS, penalty, "penalty", choice.name, lw=3)
    curve(left, AXIS, g, "g", "g = λ₁|w|", "--")
    curve(left, AXIS, g - penalty, "h", "h", "-.")
    label(left, "The penalty is g − h", "one coefficient")
    fitting.draw_coefficients(middle, run, -1)
    places = range(len(fitting.COEFFICIENTS))
    curve(middle, places, convex.points[-1], "g", "with ℓ₁ alone", "none", marker="_", ms=22, mew=3)
    middle.set_ylim(-2.5, 2.5)
    label(middle, "Coefficients w")
    plots.fit(run.problem, run.points[-1], margins=False, title="The fit", ax=right, **run.drawing)
    shared_legend(figure)

    table = [("penalty", "nonzero", "largest |w|", "hidden labels wrong", "DCA steps")]
    table.append(_row("ℓ₁ alone (h = 0)", convex))
    for each in CHOICES:
        value = shape if each == choice else each.slider.default
        symbol = each.slider.label.split()[-1]
        table.append(_row(f"{each.name}, {symbol} = {value:g}", fitted(each, value, lam1)))
    kept, sizes = (~run.vanished(-1)).sum(), [np.abs(fit.points[-1]).max() for fit in (run, convex)]
    return View(
        figure,
        f"With {choice.name} the fit keeps {counted(kept, 'coefficient')} of 6. The largest has "
        f"size {sizes[0]:.2f}, against {sizes[1]:.2f} with ℓ₁ alone.",
        table=table,
    )


def _row(name: str, run: fitting.SteppedFit) -> tuple[str, str, str, str, str]:
    kept, largest = (~run.vanished(-1)).sum(), np.abs(run.points[-1]).max()
    return name, str(kept), f"{largest:.2f}", f"{run.error(-1):.0%}", str(len(run.points) - 1)


FAMILY = Exhibit("penalties", {"lam1": Slider("slope λ₁", (0.1, 0.2, 0.5, 1, 1.5, 2), 1)}, compare)
