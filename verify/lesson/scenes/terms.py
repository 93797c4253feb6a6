"""Scene 1: the task, and the two nonconvex terms of (11), each in one variable."""

from typing import Any

import numpy as np

import algorithms
from svmproblems import S3VMProblem
from svmproblems.validation import Array
from verify import plots
from verify.lesson.colours import COLOURS
from verify.lesson.drawing import curve, finish, mark, shared_legend, stage
from verify.lesson.exhibits import Exhibit, Slider, View, grid
from verify.lesson.scenes import fitting

AXIS = np.linspace(-3, 3, 241)


def task() -> View:
    run = fitting.opening()
    figure, (left, right) = stage(height=4.2)
    y = np.append(run.problem.y, np.zeros(run.problem.n_unlabeled))
    shown: dict[str, Any] = run.drawing | {"truth": None}
    plots.surface(None, run.problem.X, y, title="What we are given", ax=left, **shown)
    plots.fit(run.problem, run.points[-1], title="What we want", ax=right, **shown)
    shared_legend(figure)
    return View(
        figure,
        f"Only {run.problem.n_labeled} of these {run.problem.n_rows} rows have a label. The others "
        "still help: they show where the gap between the classes runs. The tinted side is f > 0.",
    )


def penalty_parts(w: Array, lam: float, lam1: float) -> tuple[Array, Array]:
    """g and h, whose difference is min(λ, λ1|w|)."""
    g = lam1 * np.abs(w)
    return g, np.maximum(g - lam, 0)


def penalty(lam: float, lam1: float) -> View:
    g, h = penalty_parts(AXIS, lam, lam1)
    figure, (left, right) = stage()
    for ax in (left, right):
        curve(ax, AXIS, g - h, "penalty", "capped penalty", lw=3)
        ax.set_ylim(-0.15, 3)
    curve(left, AXIS, np.where(np.abs(AXIS) < 0.03, np.nan, lam), "count", "λ if w ≠ 0", "--")
    left.plot(0, lam, "o", color=COLOURS["count"], markerfacecolor="white")
    left.plot(0, 0, "o", color=COLOURS["count"])
    finish(left, "The count and its stand-in", "w")
    curve(right, AXIS, g, "g", "g", "--")
    curve(right, AXIS, h, "h", "h", "-.")
    finish(right, "The penalty is g − h", "w", columns=3)
    return View(
        figure,
        f"The penalty rises with slope {lam1:g} and is flat beyond |w| = λ/λ₁ = {lam / lam1:.3g}. "
        "There it charges what the count charges, and stops pulling w to 0.",
    )


def kept_hinge(f: float, at: Array) -> tuple[str, Array]:
    """The hinge that the solver's linearisation keeps for an unlabeled row with this f."""
    problem = S3VMProblem(np.array([[-1], [1]]), np.array([-1, 1]), np.zeros((1, 1)), c2=1.0)
    sub = algorithms.linearise(problem, np.array([0, 0, f]))
    kept = -sub.eta_bar * np.maximum(1 - at, 0) - sub.gamma_bar * np.maximum(1 + at, 0)
    return "η" if sub.eta_bar[0] else "γ", kept


def unlabeled_loss(f: float) -> View:
    eta, gamma = np.maximum(1 - AXIS, 0), np.maximum(1 + AXIS, 0)
    figure, (left, right) = stage()
    for ax in (left, right):
        curve(ax, AXIS, np.minimum(eta, gamma), "unlabeled", "unlabeled loss", lw=5, alpha=0.6)
        mark(ax, f, max(1 - abs(f), 0), "this row")
        ax.set_ylim(-0.25, 4)
    curve(left, AXIS, eta, "positive", "η, as class +1", "--")
    curve(left, AXIS, gamma, "negative", "γ, as class −1", "-.")
    finish(left, "The lesser of two hinges", "f(x)")
    curve(right, AXIS, eta + gamma, "g", "g = η + γ", "--")
    curve(right, AXIS, np.maximum(eta, gamma), "h", "h = max(η, γ)", "-.")
    finish(right, "The loss is g − h", "f(x)")
    if f == 0:
        return View(figure, "At f = 0 the hinges tie, and the loss peaks: the row is on the curve.")
    name, _ = kept_hinge(f, AXIS)
    return View(
        figure,
        f"At f = {f:g} the lesser hinge is {name}, so the row pays {max(1 - abs(f), 0):g}, "
        f"as a labeled row of class {'+1' if name == 'η' else '−1'} would.",
    )


TASK = Exhibit("task", {}, task)
PENALTY = Exhibit(
    "penalty",
    {
        "lam": Slider("cap λ", grid(0.2, 2.4, 0.2), 1),
        "lam1": Slider("slope λ₁", [0.25, 0.5, 0.75, 1, 1.5, 2, 3, 5, 10, 20], 1),
    },
    penalty,
)
UNLABELED_LOSS = Exhibit(
    "unlabeled-loss", {"f": Slider("the row's f(x)", grid(-2, 2, 0.25), 0.5)}, unlabeled_loss
)
