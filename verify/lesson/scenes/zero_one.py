"""Scene 6: the 0/1 loss, its prox, its indifference to outliers, its ADMM, and t*.

The lesson writes b, c, v, t and μ for the paper's w, b, h, γ and −λ, which it has used already.
"""

import itertools
import math
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

import algorithms
from algorithms.zero_one import run_admm, steps
from cvxmodels.zero_one import solve_hinge
from svmproblems import Status, ZeroOneProblem
from svmproblems.validation import Array
from svmproblems.zero_one_records import ZeroOneResult
from verify import audit, plots
from verify.certificates.zero_one import ZeroOnePoint, certify, prox_distance
from verify.lesson.colours import COLOURS
from verify.lesson.drawing import FEATURES, curve, finish, shared_legend, stage
from verify.lesson.exhibits import Exhibit, Menu, Slider, View, counted, grid
from verify.plots.canvas import GREY, INK, label

AXIS = np.linspace(-1.5, 3, 451)
C, SHOWN_ITERATIONS = 1.0, 150
_CLASSES = np.repeat([-1.0, 1.0], 12)
_PLAIN: dict[str, Any] = {"names": FEATURES, "crosses": False, "legend_columns": 0}


def prox(v: Array, weight: float) -> Array:
    """Of its two candidates, the one that the certificate accepts. `weight` is tC."""
    clamped = np.minimum(v, 0)
    return np.where(prox_distance(clamped, v, weight) == 0, clamped, v)


def _broken_at_jump(values: Array) -> Array:
    return np.where(np.diff(values, prepend=values[0]) > 0.15, np.nan, values)


def losses(delta: float) -> View:
    hinge, (figure, (left, right)) = np.maximum(AXIS, 0), stage()
    ramp = np.minimum(hinge / delta, 1)
    curve(left, AXIS, _broken_at_jump(np.where(AXIS > 0, 1.0, 0.0)), "count", "0/1", lw=3)
    curve(left, AXIS, hinge, "labeled", "hinge", "--")
    for ax in (left, right):
        curve(ax, AXIS, ramp, "F", "ramp")
        ax.set_ylim(-0.15, 3)
    finish(left, "Three losses", "violation u", columns=3)
    curve(right, AXIS, hinge / delta, "g", "g", "--")
    curve(right, AXIS, hinge / delta - ramp, "h", "h", "-.")
    finish(right, "The ramp is g − h", "violation u", columns=3)
    return View(
        figure,
        f"The ramp equals the 0/1 loss except for violations between 0 and δ = {delta:g}. "
        "The hinge keeps growing.",
    )


def proximal(v: float, weight: float) -> View:
    threshold, (figure, (left, right)) = math.sqrt(2 * weight), stage()
    u = float(prox(np.array([v]), weight)[0])

    def cost(u: Array) -> Array:
        return np.asarray((u - v) ** 2 / 2 + weight * (u > 1e-9))

    for side, name in ((AXIS <= 1e-9, "½(u − v)², plus tC if u > 0"), (AXIS > 1e-9, "")):
        curve(left, AXIS[side], cost(AXIS[side]), "count", name)
    left.plot(u, cost(np.array(u)), "o", color=INK, markersize=9, label="the lowest point")
    left.set_ylim(-0.15, 5)
    finish(left, "What the prox minimises", "u")
    curve(right, AXIS, _broken_at_jump(prox(AXIS, weight)), "count", "prox(v)")
    right.plot(v, u, "o", color=INK, markersize=9, label="this v")
    right.axvline(threshold, color=GREY, linestyle=":", label="√(2tC)")
    finish(right, "The prox of every v", "v", "u", 3)
    if v <= 0:
        outcome = "is no violation, so the prox leaves it alone"
    elif u == 0:
        outcome = f"is at most √(2tC) = {threshold:.2f}, so the prox pulls it to 0, the margin"
    else:
        outcome = f"is beyond √(2tC) = {threshold:.2f}, so the prox leaves it: the row is given up"
    return View(figure, f"v = {v:g} {outcome}.")


def with_outlier(distance: float) -> ZeroOneProblem:
    X = np.random.default_rng(0).normal(np.outer(_CLASSES, [1.1, 0.3]), [0.45, 0.8])
    return ZeroOneProblem(np.vstack([X, [-1.5 - 0.3 * distance, distance]]), np.append(_CLASSES, 1))


@cache
def lines(distance: float) -> tuple[ZeroOneResult, ZeroOneResult]:
    """The 0/1 solver's answer and the hinge LP's."""
    problem = with_outlier(distance)
    return algorithms.solve_zero_one(problem), solve_hinge(problem)


def turns(distance: float) -> list[float]:
    """By how many degrees each line has turned since the outlier was at distance 0."""
    pairs = zip(lines(distance), lines(0), strict=True)
    return [abs(np.angle(complex(*now.w) / complex(*then.w), deg=True)) for now, then in pairs]


def outlier(distance: float) -> View:
    problem, (figure, axes) = with_outlier(distance), stage(height=4.2)
    moved = np.arange(problem.n_rows) == problem.n_rows - 1
    names = (("The 0/1 loss", "count"), ("The hinge loss", "labeled"))
    for ax, (name, term), now, then in zip(axes, names, lines(distance), lines(0), strict=True):
        ax.set(xlim=(-3.8, 3.2), ylim=(-3, 7))
        plots.fit(
            problem,
            now,
            margins=False,
            marked=moved,
            marked_as="outlier",
            title=name,
            ax=ax,
            **_PLAIN,
        )
        ax.set_title(name, loc="left", y=1.0, fontsize=11, fontweight="bold", color=COLOURS[term])
        before = plots.Quadric(None, then.w, then.b)
        plots.boundary(ax, before, label="f = 0 at distance 0", color=GREY, linestyle=":", lw=3)
    shared_legend(figure)
    zero_one, hinge = turns(distance)
    return View(
        figure,
        f"The outlier turns the 0/1 line by {zero_one:.0f}° and the hinge line by {hinge:.0f}°.",
    )


@cache
def mixed() -> ZeroOneProblem:
    """Two classes that overlap."""
    X = np.random.default_rng(3).normal(np.outer(_CLASSES, [0.8, 0.4]), 0.9)
    return ZeroOneProblem(X, _CLASSES, C)


def cycling(sigma: float | None) -> View:
    problem = mixed()
    run = run_admm(problem, sigma=sigma, max_iterations=4000)
    converged = run.status is Status.CONVERGED
    shown = max(SHOWN_ITERATIONS, run.iterations * converged)
    states = [step.after for step in itertools.islice(steps(problem, sigma=sigma), shown)]
    states += states[-1:] * (shown - len(states))  # a point of rest stays where it is
    figure, (left, middle, right) = stage(3, 4.0)
    last, done = states[-1], range(1, shown + 1)
    plots.fit(
        problem,
        np.append(last.w, last.b),
        margins=False,
        marked=last.u > 0,
        marked_as="given up",
        title=f"At iteration {shown:,}",
        ax=left,
        **_PLAIN,
    )
    for j, (name, term, dashes) in enumerate((("b₁", "F", "-"), ("b₂", "margin", "--"))):
        curve(middle, done, [state.w[j] for state in states], term, name, dashes, lw=1.3)
    label(middle, "The slopes b", "iteration")
    curve(right, done, [(state.u > 0).sum() for state in states], "count", "", lw=1.3)
    right.set_ylim(0, problem.n_rows + 1)
    label(right, "Rows given up", "iteration")
    shared_legend(figure)
    iterations = counted(run.iterations, "iteration")
    if not converged:
        outcome = f"It does not converge: it is still moving after {iterations}."
    elif not run.state.w.any():
        outcome = f"It gives up all {problem.n_rows} rows at once, so nothing pulls on the line, "
        outcome += "and b stays at 0 for good: at rest, and useless."
    else:
        outcome = f"It converges in {iterations}, with σ at {run.state.sigma:.3g} and "
        outcome += f"{counted((last.u > 0).sum(), 'row')} given up."
    return View(figure, outcome)


@cache
def resting_point() -> tuple[ZeroOnePoint, Array, float]:
    """The solver's answer, its verified multipliers μ, and t*, which the audit calls γ*."""
    result = algorithms.solve_zero_one(mixed())
    point = ZeroOnePoint(mixed(), result.coefficients)
    assert result.rho is not None
    return point, certify(point, result.rho).rho, audit(mixed(), result).facts["γ*"]


def moved_rows(t: float) -> NDArray[np.bool_]:
    """The rows whose u is not the prox of u + tμ."""
    point, mu, _ = resting_point()
    return np.asarray(prox_distance(point.u, point.u + t * mu, t * C) > 1e-6)


def stationarity(t: float) -> View:
    (point, mu, largest), moved = resting_point(), moved_rows(t)
    figure, (left, right) = stage(height=4.2)
    title, name = "The solver's answer", "the prox moves it"
    plots.fit(
        mixed(), point.coefficients, marked=moved, marked_as=name, title=title, ax=left, **_PLAIN
    )
    v = point.u + t * mu
    axis = np.linspace(v.min() - 0.3, max(v.max(), 2) + 0.5, 801)
    curve(right, axis, _broken_at_jump(prox(axis, t * C)), "count", "prox(v)")
    right.plot(v, point.u, "o", color=INK, markersize=4, label="a row")
    right.plot(v[moved], point.u[moved], "s", color=INK, fillstyle="none", ms=12, mew=1.2)
    # Rows can nearly coincide, so each is numbered, at its own height.
    for number, row in enumerate(sorted(np.flatnonzero(moved), key=lambda row: v[row]), 1):
        left.annotate(str(number), mixed().X[row], (8, 5), textcoords="offset points")
        right.annotate(
            str(number),
            (v[row], point.u[row]),
            (0, 22 if number % 2 else -28),
            textcoords="offset points",
            ha="center",
            arrowprops={"arrowstyle": "-", "color": GREY},
        )
    label(right, "Is each row on the graph?", "v = u + tμ", "u")
    shared_legend(figure)
    if moved.any():
        outcome = f"is above t* = {largest:.3g}: the prox moves {counted(moved.sum(), 'row')}, so "
        outcome += "the answer is not P-stationary for this t."
    else:
        outcome = f"is below t* = {largest:.3g}: every row lies on the graph of the prox, so the "
        outcome += "answer is P-stationary for this t."
    return View(figure, f"t = {t:g} {outcome}")


LOSSES = Exhibit("losses", {"delta": Slider("ramp width δ", grid(0.1, 2, 0.1), 0.5)}, losses)
PROX = Exhibit(
    "prox",
    {"v": Slider("v", grid(-1, 2.8, 0.2), 0.8), "weight": Slider("tC", grid(0.1, 3, 0.2), 0.7)},
    proximal,
)
OUTLIER = Exhibit(
    "outlier", {"distance": Slider("distance of the outlier", grid(0, 6, 0.5), 4)}, outlier
)
_SIGMAS = {f"fixed at {sigma:g}": sigma for sigma in (0.05, 0.2, 0.5, 1, 1.5, 2.5, 5)}
CYCLING = Exhibit(
    "cycling",
    {"sigma": Menu("stiffness σ", _SIGMAS | {"rising from 0.5": None}, "fixed at 0.5")},
    cycling,
)
STATIONARITY = Exhibit(
    "largest-step",
    {"t": Slider("prox step t", [0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2], 0.1)},
    stationarity,
)
