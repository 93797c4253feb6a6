"""Change an S3VM so that it has a critical point with a tie, which random data seldom gives."""

import dataclasses

import numpy as np
from flint import fmpq

from benchmarks.oracle.data import Rng
from benchmarks.oracle.program import (
    ONE,
    ZERO,
    KinkedTerm,
    Vector,
    dot,
    double,
    rational,
    rationals,
    unit,
)
from benchmarks.oracle.s3vm import S3VMTruth
from svmproblems import S3VMProblem
from svmproblems.validation import Array


def with_a_tie(problem: S3VMProblem, w: Vector, rng: Rng) -> tuple[S3VMProblem, Vector]:
    """The new problem and point, from a critical point w. As ever, the truth is found afresh."""
    if problem.penalty == "top_k":
        return _twins_in_first_place(problem)
    if np.ndim(problem.c2) and rng.random() < 0.5:
        return _rows_that_swap(problem, rng)
    if problem.surface == "linear" and any(w[:-1]):
        return _row_on_the_boundary(problem, w), w
    if problem.penalty not in ("capped", "l1", "none"):  # a smooth h has no kink
        return problem, w
    return _coefficient_at_the_cap(problem, w, rng)


def _row_on_the_boundary(problem: S3VMProblem, w: Vector) -> S3VMProblem:
    """A linear surface's G ignores the rows, and half of each side's loss is level at f = 0."""
    c2 = problem.c2
    if np.ndim(c2):
        c2 = np.append(c2, np.max(c2, initial=0.1))
    rows = np.vstack([problem.X_unlabeled, _row_at(problem, w, ZERO)])
    return dataclasses.replace(problem, X_unlabeled=rows, c2=c2)


def _rows_that_swap(problem: S3VMProblem, rng: Rng) -> tuple[S3VMProblem, Vector]:
    """A band with room for one of two rows near f = 0, of which the dearer is just off it."""
    plain = dataclasses.replace(
        problem, X_unlabeled=problem.X[:0], c2=0.0, lam1=np.max(problem.lam1), surface="linear"
    )
    truth = S3VMTruth(plain)
    w = truth.descend((ZERO,) * truth.size)
    if not any(w[:-1]):
        return plain, w
    rows = [_row_at(plain, w, f) for f in (rational(rng.uniform(-4e-7, 4e-7)), ZERO)]
    tied = dataclasses.replace(
        plain, X_unlabeled=np.array(rows), c2=np.array([1, 0.05]), balance=(0.5, 0.5)
    )
    return tied, w


def _row_at(problem: S3VMProblem, w: Vector, f: fmpq) -> Array:
    """A row near the others at which the linear surface w has this value."""
    j = max(range(problem.n_features), key=lambda k: abs(w[k]))
    x = problem.X.mean(axis=0)
    x[j] = 0
    x[j] = double((f - dot(rationals(x), w) - w[-1]) / w[j])
    return np.asarray(x)


def _twins_in_first_place(problem: S3VMProblem) -> tuple[S3VMProblem, Vector]:
    """Repeat the first column, and give each twin half of the one slope that top_k returns."""
    X, labeled = np.column_stack([problem.X[:, 0], problem.X]), problem.n_labeled
    twinned = dataclasses.replace(
        problem,
        X_labeled=X[:labeled],
        X_unlabeled=X[labeled:],
        lam1=np.max(problem.lam1),
        surface="linear",
        shape=1,
    )
    truth = S3VMTruth(dataclasses.replace(twinned, penalty="l1", shape=None))
    w = truth.descend((ZERO,) * truth.size)
    tilt = truth.slopes[0] / (-2 if w[0] > 0 else 2)
    return twinned, truth.local_program(w).plus(
        [KinkedTerm((ONE, ONE), ZERO, tilt, tilt)]
    ).minimiser


def _coefficient_at_the_cap(
    problem: S3VMProblem, w: Vector, rng: Rng
) -> tuple[S3VMProblem, Vector]:
    """Give the largest coefficient some or all of its slope back, and put the cap where it ends."""
    truth = S3VMTruth(dataclasses.replace(problem, penalty="l1"))
    w = truth.descend(w)
    j = max(range(truth.size), key=lambda k: truth.slopes[k] * abs(w[k]))
    share = rational(rng.choice([0, 0.5, 1, rng.random()]))
    tilt = -share * truth.slopes[j] * (1 if w[j] > 0 else -1)
    w = truth.local_program(w).plus([KinkedTerm(unit(j, truth.size), ZERO, tilt, tilt)]).minimiser
    cap = double(truth.slopes[j] * abs(w[j]))
    return dataclasses.replace(problem, penalty="capped", lam=cap), w
