"""Scene 2: DCA on an S3VM so small that one coefficient is free.

Two labeled rows at x = ±1/4 and a linear surface f = wx + c. By symmetry c stays 0, and for w < 4
F(w) = ½w² + 6.4 (1 − w/4) + min(λ, |w|).
"""

from functools import lru_cache

import numpy as np
from matplotlib.axes import Axes

import algorithms
from svmproblems import S3VMProblem, Subproblem
from svmproblems.traces import DCAStep
from svmproblems.validation import Array
from verify.certificates.s3vm import objective, subproblem_objective
from verify.lesson.drawing import curve, finish, mark, mark_next, stage
from verify.lesson.exhibits import Exhibit, Slider, View, grid

AXIS = np.array(grid(-1.2, 2.8, 0.05))


def problem(lam: float) -> S3VMProblem:
    X, y = np.array([[-0.25], [0.25]]), np.array([-1, 1])
    return S3VMProblem(X, y, np.zeros((0, 1)), c1=3.2, lam=lam, lam1=1.0, surface="linear")


def point(w: float) -> Array:
    return np.array([w, 0.0])


def parts(model: S3VMProblem, w: float) -> tuple[float, float]:
    """g(w) and h(w). With no linear term, (18) is g itself."""
    g = subproblem_objective(Subproblem.labeled_only(model), point(w))
    return g, g - objective(model, point(w))


@lru_cache(maxsize=32)
def curves(lam: float) -> tuple[Array, Array]:
    model = problem(lam)
    g, h = np.transpose([parts(model, w) for w in AXIS])
    return g, h


def run(lam: float, start: float) -> list[DCAStep]:
    return list(algorithms.dca_steps(problem(lam), w0=point(start), ties=False))


def draw_step(axes: list[Axes], lam: float, now: float, slope: float, following: float) -> None:
    """h with its tangent at `now`, and F with the majorant that this tangent gives."""
    (left, right), (g, h), model = axes, curves(lam), problem(lam)
    g_now, h_now = parts(model, now)
    tangent = h_now + slope * (AXIS - now)
    curve(left, AXIS, h, "h", "h")
    curve(left, AXIS, tangent, "h", f"tangent, slope {slope + 0:g}", "--")
    mark(left, now, h_now, "current point")
    left.set_ylim(-1, 2.8)
    finish(left, "h and its tangent", "w")
    curve(right, AXIS, g - h, "F", "F = g − h")
    curve(right, AXIS, g - tangent, "majorant", "majorant: g − tangent", "--")
    mark(right, now, g_now - h_now, "current point")
    mark_next(right, following, parts(model, following)[0] - h_now - slope * (following - now))
    right.set_ylim(5, 10)
    finish(right, "F and its convex majorant", "w")


def step_through(start: float, lam: float, step: int) -> View:
    steps, model = run(lam, start), problem(lam)
    path = [start, *(round(float(each.w_next[0]), 6) + 0 for each in steps)]
    step = min(step, len(steps))
    now, following = path[step], path[min(step + 1, len(steps))]
    slope = float(steps[min(step, len(steps) - 1)].w_bar[0])
    figure, axes = stage()
    draw_step(axes, lam, now, slope, following)
    here, there = (objective(model, point(w)) for w in (now, following))
    if now == following:
        outcome = f"The majorant is lowest at the current point, so DCA stops with F = {here:.2f}."
    else:
        outcome = f"The majorant is lowest at w = {following:g}, where F falls from {here:.2f} to "
        outcome += f"{there:.2f}."
    return View(
        figure, f"Path so far: w = {' → '.join(f'{w:g}' for w in path[: step + 1])}. {outcome}"
    )


STEPS = Exhibit(
    "majorant",
    {
        "start": Slider("start w⁰", grid(-1, 2.6, 0.2), -1),
        # Odd tenths, so that no start and no iterate lands on a kink: scene 5 is about that.
        "lam": Slider("cap λ", grid(0.1, 1.9, 0.2), 0.5),
        "step": Slider("steps taken", range(4), 0),
    },
    step_through,
)
