"""Scene 6: the 0/1 loss, its prox, its indifference to outliers, its ADMM, and γ*."""

import itertools
import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

import algorithms
import verify
from algorithms.zero_one import run_admm, steps
from cvxmodels.zero_one import solve_hinge
from svmproblems import Status, ZeroOneProblem
from svmproblems.validation import Array
from svmproblems.zero_one_records import ZeroOneResult
from verify import plots
from verify.certificates.zero_one import ZeroOnePoint, certify, prox_distance
from verify.lesson.exhibits import Exhibit, Menu, Slider, View, grid, stage
from verify.plots.canvas import GREEN, GREY, INK, ORANGE, label, legend

AXIS = np.linspace(-1.5, 3, 451)
SHOWN_ITERATIONS = 400
_CLASSES = np.repeat([-1.0, 1.0], 12)


def prox(h: Array, weight: float) -> Array:
    """Of its two candidates, the one that the certificate accepts. `weight` is γC."""
    clamped = np.minimum(h, 0)
    return np.where(prox_distance(clamped, h, weight) == 0, clamped, h)


def _broken_at_jump(values: Array) -> Array:
    return np.where(np.diff(values, prepend=values[0]) > 0.2, np.nan, values)


def losses(delta: float, weight: float) -> View:
    hinge, threshold = np.maximum(AXIS, 0), math.sqrt(2 * weight)
    figure, (left, right) = stage()
    series = {
        "0/1": _broken_at_jump(np.where(AXIS > 0, 1.0, 0.0)),
        "hinge": hinge,
        f"ramp, δ = {delta:g}": np.minimum(hinge / delta, 1),
    }
    plots.curves(AXIS, series, title="Three losses", xlabel="violation u = 1 − y f(x)", ax=left)
    legend(left, 3)
    series = {"prox of the 0/1 loss": _broken_at_jump(prox(AXIS, weight))}
    plots.curves(AXIS, series, title="The prox", xlabel="h", ylabel="u", ax=right)
    right.axvline(threshold, color=GREY, linestyle=":", label="√(2γC)")
    legend(right)
    return View(
        figure,
        f"The prox sends a violation below √(2γC) = {threshold:.2f} to 0, the margin. It leaves a "
        "larger one as it is: that row is given up, and pays C however far away it lies.",
    )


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
    names = ("The 0/1 loss", "The hinge loss")
    for ax, name, now, then in zip(axes, names, lines(distance), lines(0), strict=True):
        ax.set(xlim=(-3.8, 3.2), ylim=(-3, 7))
        plots.fit(problem, now, margins=False, marked=moved, marked_as="outlier", title=name, ax=ax)
        before = plots.Quadric(None, then.w, then.b)
        plots.boundary(ax, before, label="at distance 0", color=GREEN, linestyle=":", linewidth=3)
        legend(ax, 3)
    zero_one, hinge = turns(distance)
    return View(
        figure,
        f"The outlier turns the 0/1 line by {zero_one:.0f}° and the hinge line by {hinge:.0f}°.",
    )


@cache
def mixed() -> ZeroOneProblem:
    """Two classes that overlap, with C = 1."""
    X = np.random.default_rng(3).normal(np.outer(_CLASSES, [0.8, 0.4]), 0.9)
    return ZeroOneProblem(X, _CLASSES)


def cycling(sigma: float | None) -> View:
    problem = mixed()
    run = run_admm(problem, sigma=sigma, max_iterations=4000)
    figure, (left, right) = stage()
    states = [
        step.after for step in itertools.islice(steps(problem, sigma=sigma), SHOWN_ITERATIONS)
    ]
    series = {f"w{name}": [state.w[j] for state in states] for j, name in enumerate("₁₂")}
    counted = range(1, len(states) + 1)
    plots.curves(counted, series, title="The first iterates", xlabel="iteration", ax=left)
    for line in left.lines:
        line.set_linewidth(1.2)
    done = [each.iteration for each in run.residuals]
    largest = {"largest residual of (17)": [each.largest for each in run.residuals]}
    plots.residuals(done, largest, title="Does it settle?", ax=right)
    right.set_ylim(1e-5, 10)
    if run.status is not Status.CONVERGED:
        outcome = f"It does not converge: after {run.iterations:,} iterations the status is "
        outcome += f"“{run.status}”, and the residual is {run.residuals[-1].largest:.2g}."
    elif not run.state.w.any():
        outcome = "It stops at once at w = 0, having given up every row: stationary, and useless."
    else:
        outcome = f"It converges in {run.iterations:,} iterations, with σ at {run.state.sigma:.3g}."
    return View(figure, outcome)


@cache
def resting_point() -> tuple[ZeroOnePoint, Array, float]:
    """The solver's answer, its verified multipliers ρ, and the audit's γ*."""
    result = algorithms.solve_zero_one(mixed())
    point = ZeroOnePoint(mixed(), result.coefficients)
    assert result.rho is not None
    return point, certify(point, result.rho).rho, verify.audit(mixed(), result).facts["γ*"]


def moved_rows(gamma: float) -> NDArray[np.bool_]:
    """The rows whose u is not the prox of u + γρ."""
    point, rho, _ = resting_point()
    return np.asarray(prox_distance(point.u, point.u + gamma * rho, gamma * mixed().c) > 1e-6)


def stationarity(gamma: float) -> View:
    (point, rho, largest), moved = resting_point(), moved_rows(gamma)
    figure, (left, right) = stage(height=4.2)
    title, mark = "The solver's answer", "the prox moves it"
    plots.fit(mixed(), point.coefficients, marked=moved, marked_as=mark, title=title, ax=left)
    h, axis = point.u + gamma * rho, np.linspace(-1, 4, 501)
    right.plot(axis, _broken_at_jump(prox(axis, gamma * mixed().c)), color=GREY, label="the prox")
    right.plot(h[~moved], point.u[~moved], "o", color=INK, label="row at rest")
    right.plot(h[moved], point.u[moved], "X", color=ORANGE, markersize=11, label="row that moves")
    right.set(xlim=(-1, 4), ylim=(-1, 4))
    label(right, "Is each row a fixed point?", "h = u + γρ", "u")
    legend(right)
    if moved.any():
        outcome = f"is above γ* = {largest:.3g}: the prox moves {moved.sum()} of the rows, so the "
        outcome += "answer is not P-stationary for this step."
    else:
        outcome = f"is below γ* = {largest:.3g}: every row lies on the graph of the prox, so the "
        outcome += "answer is P-stationary for this step."
    return View(figure, f"γ = {gamma:g} {outcome}")


LOSSES = Exhibit(
    "losses",
    {
        "delta": Slider("ramp width δ", grid(0.1, 2, 0.1), 0.5),
        "weight": Slider("γC", grid(0.1, 3, 0.1), 0.5),
    },
    losses,
)
OUTLIER = Exhibit(
    "outlier", {"distance": Slider("distance of the outlier", grid(0, 6, 0.5), 4)}, outlier
)
_SIGMAS = {f"fixed at {sigma:g}": sigma for sigma in (0.05, 0.2, 0.5, 1, 1.5, 2.5, 5)}
CYCLING = Exhibit(
    "cycling",
    {"sigma": Menu("penalty σ", _SIGMAS | {"rising from 0.5": None}, "fixed at 0.5")},
    cycling,
)
STATIONARITY = Exhibit(
    "gamma-star",
    {"gamma": Slider("step γ", [0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2], 0.1)},
    stationarity,
)
