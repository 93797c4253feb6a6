"""Scene 5: three things that "DCA converged" does not mean."""

from functools import cache
from typing import Any

import numpy as np

import algorithms
from svmproblems import S3VMProblem, S3VMResult, Subproblem
from svmproblems.validation import Array
from verify import audit, plots
from verify.certificates.s3vm import is_trivial, objective
from verify.lesson.drawing import FEATURES, curve, highlight, shared_legend, stage
from verify.lesson.exhibits import Exhibit, Menu, Slider, View, grid
from verify.lesson.scenes import majorants
from verify.plots.canvas import INK, ORANGE, label
from verify.plots.series import logarithmic

KINK = 0.6
C2_VALUES = (0.01, 0.03, 0.1, 0.3, 1, 3)
BANDS = {"none (the paper)": (0.0, 1.0), "40% to 60% positive": (0.4, 0.6)}
CONSTANT_F = np.array([0.0, 0.0, 1.0])
STARTS = {"the labeled rows' fit": None, "f = +1": CONSTANT_F, "f = −1": -CONSTANT_F}
_CLASSES = np.repeat([-1.0, 1.0], 40)
_KNOWN = np.arange(80) % 40 < 3
_PLAIN: dict[str, Any] = {"names": FEATURES, "margins": False, "legend_columns": 0}


@cache
def four_clusters() -> S3VMProblem:
    corners = np.array([(-1.5, -1), (-1.5, 1), (1.5, -1), (1.5, 1)])
    rows = np.random.default_rng(0).normal(np.repeat(corners, 15, axis=0), 0.22)
    return S3VMProblem(corners[[0, 3]], np.array([-1, 1]), rows, surface="linear")


def from_angle(degrees: float) -> S3VMResult:
    """DCA from the line through the origin whose normal points this way."""
    angle = np.radians(degrees)
    return algorithms.solve_s3vm(four_clusters(), w0=np.array([np.cos(angle), np.sin(angle), 0]))


def _grade(problem: S3VMProblem, w: Array) -> str:
    """Without the count of ties that may follow it."""
    return str(audit(problem, w).grade).partition(" (")[0]


def two_starts(first: float, second: float) -> View:
    problem, ends = four_clusters(), []
    figure, axes = stage(height=4.2)
    for ax, name, degrees in zip(axes, "AB", (first, second), strict=True):
        end = from_angle(degrees)
        title = f"Start {name} ends at F = {end.objective:.3f}"
        plots.fit(problem, end, title=title, ax=ax, **_PLAIN)
        normal = end.trace[0].w[:2]
        plots.boundary(ax, plots.Quadric(None, normal, 0.0), label="start", c=INK, ls=":", lw=2)
        ax.annotate("", tuple(0.7 * normal), (0, 0), arrowprops={"color": ORANGE, "width": 2})
        x, y = 0.95 * normal
        ax.text(x, y, "+1", color=ORANGE, ha="center", va="center", fontweight="bold")
        ax.set_aspect("equal")
        ends.append((end.objective, _grade(problem, end.w)))
    shared_legend(figure)
    (a, grade_a), (b, grade_b) = ends
    if np.isclose(a, b):
        return View(figure, f"Both starts reach the same end. The audit's grade: {grade_a}.")
    return View(
        figure,
        f"The audit grades A's end “{grade_a}” and B's “{grade_b}”, yet one costs "
        f"{max(a, b) / min(a, b):.1f} times as much as the other.",
    )


def after_the_kink(slope: float) -> float:
    """Where (18) leads from the kink, for this subgradient of h."""
    sub = Subproblem(majorants.problem(KINK), majorants.point(slope), np.zeros(0), np.zeros(0))
    return round(float(algorithms.solve_subproblem(sub).w[0]), 6)


def critical(slope: float) -> View:
    problem, following = majorants.problem(KINK), after_the_kink(slope)
    figure, axes = stage()
    majorants.draw_step(axes, KINK, KINK, slope, following)
    axes[1].set(xlim=(-0.2, 2.4), ylim=(5.6, 6.8))
    here, there = (objective(problem, majorants.point(w)) for w in (KINK, following))
    if following == KINK:
        grade = _grade(problem, majorants.point(KINK))
        outcome = (
            f"DCA stays at w = {KINK}, though F falls to the right. The audit's grade: {grade}."
        )
    else:
        outcome = f"DCA moves to w = {following:g}, and F falls from {here:.3f} to {there:.3f}."
    return View(figure, f"With slope {slope:g}, {outcome}")


def overlapping(c2: float, band: tuple[float, float]) -> S3VMProblem:
    X = np.random.default_rng(2).normal(np.outer(_CLASSES, [1, 0]), [0.6, 0.8])
    return S3VMProblem(
        X[_KNOWN], _CLASSES[_KNOWN], X[~_KNOWN], c2=c2, surface="linear", balance=band
    )


@cache
def contest(c2: float, band: tuple[float, float]) -> dict[str, S3VMResult]:
    """Where DCA ends, by the name of its start."""
    problem = overlapping(c2, band)
    return {name: algorithms.solve_s3vm(problem, w0=w0) for name, w0 in STARTS.items()}


def winner(c2: float, band: tuple[float, float]) -> str:
    ends = contest(c2, band)
    return min(ends, key=lambda name: round(ends[name].objective, 6))


def constant_wins(c2: float, band: tuple[float, float]) -> View:
    problem, ends, best = overlapping(c2, band), contest(c2, band), winner(c2, band)
    figure, (left, right) = stage(height=4.2)
    truth = np.append(_CLASSES[_KNOWN], _CLASSES[~_KNOWN])
    title = f"The lowest end: F = {ends[best].objective:.2f}"
    plots.fit(problem, ends[best], truth=truth, title=title, ax=left, **_PLAIN)
    costs = [objective(overlapping(each, band), CONSTANT_F) for each in C2_VALUES]
    curve(right, C2_VALUES, costs, "margin", "f = +1, with no DCA", lw=6, alpha=0.4)
    looks = zip(STARTS, ("F", "positive", "negative"), ("-", "--", ":"), strict=True)
    for name, term, dashes in looks:
        costs = [contest(each, band)[name].objective for each in C2_VALUES]
        curve(right, C2_VALUES, costs, term, f"from {name}", dashes)
    highlight(right, c2)
    logarithmic(right, "x", "y")
    right.set_ylim(min(1, right.dataLim.y0 / 1.5), 1.5 * right.dataLim.y1)
    label(right, "Where DCA ends from each start", "C₂", "F")
    shared_legend(figure)
    does = {
        name: "gives every row one class" if is_trivial(problem, end.w) else "separates the rows"
        for name, end in ends.items()
    }
    table = [(name, f"{end.objective:.2f}", does[name]) for name, end in ends.items()]
    return View(
        figure,
        f"The picture shows the lowest end, F = {ends[best].objective:.2f}, which DCA reaches from "
        f"{best}. It {does[best]}.",
        table=[("start", "F at the end", "the end"), *table],
    )


_ANGLES = range(0, 360, 15)
TWO_STARTS = Exhibit(
    "two-starts",
    {
        "first": Slider("start A (degrees)", _ANGLES, 30),
        "second": Slider("start B (degrees)", _ANGLES, 75),
    },
    two_starts,
)
CRITICAL = Exhibit(
    "critical", {"slope": Slider("slope of the tangent", grid(0, 1, 0.1), 0)}, critical
)
CONSTANT = Exhibit(
    "constant",
    {"c2": Slider("C₂", C2_VALUES, 1), "band": Menu("balance band", BANDS, "none (the paper)")},
    constant_wins,
)
