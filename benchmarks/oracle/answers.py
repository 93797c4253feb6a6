"""Points to be judged. Their names say what was aimed at; the truth is found after rounding."""

import dataclasses
import math
from collections.abc import Callable

import numpy as np
from flint import fmpq
from scipy.optimize import brentq

from benchmarks.oracle import variants
from benchmarks.oracle.data import Rng
from benchmarks.oracle.program import ZERO, Vector, dot, double, doubles, rational, rationals, unit
from benchmarks.oracle.s3vm import S3VMTruth, SubproblemTruth, entries_of_q, gradient_rows, lifted
from benchmarks.oracle.truth import TOLERANCE, Truth
from benchmarks.oracle.zero_one import MARGIN, ZeroOneTruth
from svmproblems import Problem, S3VMProblem, Subproblem, ZeroOneProblem
from svmproblems.problems import underlying

# A step along a ray is between e^−150 and e^5 times its direction.
_LOG_STEPS = (-150.0, 5.0)


def truth_of(problem: Problem) -> Truth:
    if isinstance(problem, ZeroOneProblem):
        return ZeroOneTruth(problem)
    return S3VMTruth(problem) if isinstance(problem, S3VMProblem) else SubproblemTruth(problem)


def random_surface(problem: Problem, rng: Rng) -> Vector:
    """Coefficients whose f is of order 1 on the rows, whatever the columns' units and offsets."""
    entries, centre = _frame(problem)
    spread = np.ptp(underlying(problem).X, axis=0)
    spread[spread == 0] = 1.0
    q = rationals(rng.normal() / (spread[i] * spread[j]) for i, j in entries)
    tilts = zip(rng.normal(size=len(spread)) / spread, gradient_rows(centre, entries), strict=True)
    b = tuple(rational(4 * tilt) - dot(row, q) for tilt, row in tilts)
    return (*q, *b, rational(rng.normal()) - dot(lifted(centre, entries), q + b))


def rounded_with_care(problem: Problem, w: Vector) -> Vector:
    """Doubles near w, where b makes up for the rounding of Q, and c for that of both.

    Far from the origin, plain rounding would move f by more than the tolerance.
    """
    entries, centre = _frame(problem)
    q = rationals(doubles(w[: len(entries)]))
    b = rationals(double(dot(row, w) - dot(row, q)) for row in gradient_rows(centre, entries))
    middle = lifted(centre, entries)
    return (*q, *b, rational(double(dot(middle, w) - dot(middle, q + b))))


def stationary_point(problem: Problem, truth: Truth, rng: Rng) -> Vector:
    """The end of an exact descent from the best of a few random surfaces."""
    starts = [_scaled(random_surface(problem, rng), fmpq(8)) for _ in range(6)]
    if isinstance(truth, ZeroOneTruth):
        return truth.descend(max(starts, key=lambda w: sum(truth.kept(w))))
    if isinstance(truth, S3VMTruth) and rng.random() < 0.7:
        none = (ZERO,) * len(truth.unlabeled)
        return truth.descend(truth.subproblem((ZERO,) * truth.size, none, none).minimiser)
    return truth.descend(starts[0])


def off_by(problem: Problem, truth: Truth, w: Vector, tolerances: float, rng: Rng) -> Vector:
    """A point that misses the stationary point w by so many tolerances."""
    direction = random_surface(problem, rng)
    if isinstance(truth, ZeroOneTruth):
        if rng.random() < 0.25:  # it is the margin that is missed
            return _scaled(w, 1 - min(rational(tolerances) * MARGIN, fmpq(1, 2)))
        # Adding w to a surface within ±1 gives a direction in which no kept row is lost.
        weight = int(rng.random() < 0.7) / max(map(abs, truth.values(direction)))
        direction = _moved(w, direction, weight)
    elif (draw := rng.random()) < 0.25 and any(w):
        direction = _scaled(w, fmpq(int(rng.choice([-1, 1]))))
    elif draw < 0.5:
        direction = unit(int(rng.integers(len(w))), len(w))
    program = truth.local_program(w)
    least = program.at(w)
    rise = rational(tolerances) * TOLERANCE * (least or truth.objective(w))
    return _along(program.at, w, direction, least, rise)


def wrong_point(problem: Problem, truth: Truth, w: Vector, rng: Rng) -> Vector:
    """A constant, a point far from w, or the right answer to the problem without one column."""
    draw = rng.random()
    if draw < 0.15:
        return (*[ZERO] * (len(w) - 1), fmpq(int(rng.integers(-1, 2))))
    if draw < 0.55:
        return off_by(problem, truth, w, 10 ** rng.uniform(1, 6), rng)
    blind = _without_column(problem, int(rng.choice([0, -1])))
    return stationary_point(blind, truth_of(blind), rng)


def neighbours_point(problem: Problem, w: Vector, rng: Rng) -> Vector:
    """The stationary point that a neighbouring variant reaches from w."""
    return truth_of(variants.neighbour(problem, rng)).descend(w)


def _frame(problem: Problem) -> tuple[list[tuple[int, int]], Vector]:
    """The free entries of Q, and the rows' centre."""
    model = underlying(problem)
    entries = entries_of_q(getattr(model, "surface", "linear"), model.n_features)
    return entries, rationals(model.X.mean(axis=0))


def _without_column(problem: Problem, column: int) -> Problem:
    if isinstance(problem, Subproblem):
        model = _without_column(problem.problem, column)
        assert isinstance(model, S3VMProblem)
        return dataclasses.replace(problem, problem=model)
    X = problem.X.copy()
    X[:, column] = 0
    if isinstance(problem, ZeroOneProblem):
        return dataclasses.replace(problem, X=X)
    labeled = problem.n_labeled
    return dataclasses.replace(problem, X_labeled=X[:labeled], X_unlabeled=X[labeled:])


def _along(
    objective: Callable[[Vector], fmpq], w: Vector, direction: Vector, least: fmpq, rise: fmpq
) -> Vector:
    """The point of the ray at which the objective has risen so much, or its end if it is flat."""

    def point(log_step: float) -> Vector:
        return _moved(w, direction, rational(math.exp(log_step)))

    def overshoot(log_step: float) -> float:
        return math.log(max(double((objective(point(log_step)) - least) / rise), 1e-100))

    if overshoot(_LOG_STEPS[1]) <= 0:
        return point(0.0)
    return point(brentq(overshoot, *_LOG_STEPS, xtol=1e-4))


def _scaled(w: Vector, factor: fmpq) -> Vector:
    return tuple(factor * entry for entry in w)


def _moved(w: Vector, direction: Vector, step: fmpq) -> Vector:
    return tuple(entry + step * change for entry, change in zip(w, direction, strict=True))
