"""Tiny seeded problems, on standardised and on hostile rows."""

from collections.abc import Callable

import numpy as np

from svmproblems import S3VMProblem, Subproblem, ZeroOneProblem
from svmproblems.validation import Array

Rng = np.random.Generator
STANDARDISED, TIMESTAMPS = "standardised", "timestamps"


def _standardised(X: Array, rng: Rng) -> Array:
    if rng.random() < 0.2:  # measurements on a coarse scale, which repeat
        X = np.round(2 * X)
    spread = X.std(axis=0)
    return (X - X.mean(axis=0)) / np.where(spread > 0, spread, 1)


def _timestamps(X: Array, rng: Rng) -> Array:
    """Whole Unix seconds, spread over minutes to years. Sometimes an end follows each start."""
    X[:, 0] = np.round(rng.uniform(1.2e9, 1.8e9) + 10 ** rng.uniform(2, 7.5) * X[:, 0])
    if X.shape[1] > 1 and rng.random() < 0.3:
        X[:, 1] = X[:, 0] + np.round(10 ** rng.uniform(1, 5) * np.exp(X[:, 1]))
    return X


def _offsets(X: Array, rng: Rng) -> Array:
    moved = np.less(rng.random(X.shape[1]), 0.6)
    moved[0] = True
    return X + moved * rng.choice([-1, 1], len(moved)) * 10 ** rng.uniform(2, 12, len(moved))


def _twins(X: Array, rng: Rng) -> Array:
    """The last column nearly repeats the first, and their difference tells the classes apart."""
    closeness = 10 ** rng.uniform(-15, -4)
    # Mostly the columns are so large that their difference is cheap to use.
    size = min(10 ** rng.uniform(-1, 1) / closeness, 1e12) if rng.random() < 0.7 else 1.0
    first = size * X[:, -1]
    X[:, -1], X[:, 0] = first + size * closeness * X[:, 0], first
    return X


def _dependent(X: Array, rng: Rng) -> Array:
    """On a binary grid the dependence is exact; off it, it holds but for rounding."""
    if rng.random() < 0.7:
        X = np.round(64 * X) / 64
    X[:, -1] = X[:, :-1] @ rng.choice([-2, -1, 1, 3], X.shape[1] - 1) + rng.choice([0, 0, 1, 100])
    return X


def _constant(X: Array, rng: Rng) -> Array:
    X[:, -1] = rng.choice([0, 1, 0.1, -7, 2024, 1e6])
    return X


def _one_hot(X: Array, rng: Rng) -> Array:
    levels = X.shape[1] if rng.random() < 0.5 else 2
    X[:, -levels:] = np.eye(levels)[X[:, -levels:].argmax(axis=1)]
    return X


def _duplicates(X: Array, rng: Rng) -> Array:
    """Rows repeat, some under both labels."""
    repeats = rng.random(len(X)) < 0.5
    X[repeats] = X[rng.integers(len(X), size=repeats.sum())]
    return X


def _scales(X: Array, rng: Rng) -> Array:
    return X * 10 ** rng.uniform(-6, 8, X.shape[1] if rng.random() < 0.7 else 1)


def _mild(X: Array, rng: Rng) -> Array:
    return (X + rng.uniform(-5, 5, X.shape[1])) * 10 ** rng.uniform(-1, 2, X.shape[1])


def _mixed(X: Array, rng: Rng) -> Array:
    first = (_twins, _offsets, _dependent)[rng.choice(3)]
    return _scales(_duplicates(first(X, rng), rng), rng)


# Each kind's distortion, and the fewest features that it needs.
KINDS: dict[str, tuple[Callable[[Array, Rng], Array], int]] = {
    STANDARDISED: (_standardised, 1),
    TIMESTAMPS: (_timestamps, 1),
    "offsets": (_offsets, 1),
    "twins": (_twins, 2),
    "dependent": (_dependent, 2),
    "constant": (_constant, 2),
    "one-hot": (_one_hot, 2),
    "duplicates": (_duplicates, 1),
    "wide": (_mild, 3),
    "scales": (_scales, 1),
    "no-penalty": (_mild, 1),
    "mixed": (_mixed, 2),
}


def _rows(kind: str, count: int, features: int, rng: Rng) -> tuple[Array, Array]:
    """Rows and their classes. The first two rows are of different classes."""
    distort, fewest = KINDS[kind]
    y = rng.choice([-1.0, 1.0], count)
    y[:2] = 1, -1
    X = rng.normal(size=(count, max(features, fewest)))
    X[:, 0] += rng.choice([0, 1, 2]) * y
    return distort(X, rng), y


def s3vm_problem(kind: str, rng: Rng, enumerable: bool) -> S3VMProblem:
    """At most 10 coefficients and 4 unlabeled rows, or fewer where the optimum is enumerated."""
    surface = rng.choice(["full", "diagonal", "linear"], p=[0.6, 0.2, 0.2])
    features = int(rng.choice([1, 2, 3], p=[0.3, 0.6, 0.1]))
    labeled, unlabeled = int(rng.integers(2, 9)), int(rng.integers(0, 5))
    if kind == "wide":
        labeled, unlabeled = int(rng.integers(2, 4)), int(rng.integers(0, 2))
        features = 5 if surface == "linear" else 3
    if enumerable:
        features, unlabeled = min(features, 2), min(unlabeled, 3)
        surface = "linear" if kind == "wide" else surface
    X, y = _rows(kind, labeled + unlabeled, features, rng)
    widen = 1 if kind == STANDARDISED else rng.choice([1, 2])
    c1, c2, lam1 = 10 ** (widen * rng.uniform([-1, -2, -2], [2, 0.5, 0]))
    penalty = rng.choice(["capped", "l1", "none"], p=[0.65, 0.15, 0.2])
    # Eighths, so that the band's rounding to whole rows is exact.
    low, high = np.sort(rng.integers(1, 8, 2)) / 8 if rng.random() < 0.3 else (0.0, 1.0)
    return S3VMProblem(
        X[:labeled], y[:labeled], X[labeled:], c1, c2, lam1 * 10 ** rng.uniform(-1.5, 0.5), lam1,
        surface=surface,
        penalty="none" if kind == "no-penalty" else penalty,
        penalise_intercept=rng.random() < 0.7,
        balance=(low, high),
    )  # fmt: skip


def subproblem(kind: str, rng: Rng, enumerable: bool) -> Subproblem:
    return linearised(s3vm_problem(kind, rng, enumerable), rng)


def linearised(problem: S3VMProblem, rng: Rng) -> Subproblem:
    size, unlabeled = problem.n_coefficients, problem.n_unlabeled
    if rng.random() < 0.15:
        return Subproblem.labeled_only(problem)
    w_bar = rng.choice([-1, 1, -1, 1, 0.5], size) * (rng.random(size) < rng.choice([0, 0.3, 1]))
    w_bar *= problem.lam1 * (problem.penalty not in ("l1", "none"))
    w_bar[-1] *= problem.penalise_intercept
    positive = rng.choice([0, 1, 0.5], unlabeled, p=[0.45, 0.45, 0.1])
    return Subproblem(problem, w_bar, -problem.c2 * positive, -problem.c2 * (1 - positive))


def zero_one_problem(kind: str, rng: Rng, enumerable: bool) -> ZeroOneProblem:
    count, features = int(rng.integers(4, 9 if enumerable else 13)), int(rng.integers(1, 4))
    if kind == "wide":
        count, features = int(rng.integers(3, 6)), 6
    X, y = _rows(kind, count, features, rng)
    c = 10 ** rng.uniform(-0.3, 1.5)
    if kind == "no-penalty":  # the nearest that (12) comes to it
        c *= 1e5
    elif kind != STANDARDISED and rng.random() < 0.5:  # a price in the columns' own units
        c /= np.ptp(X, axis=0).max() or 1.0
    return ZeroOneProblem(X, y, c)
