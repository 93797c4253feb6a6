"""The suite's cases of (18) and of (11)."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from svmproblems import S3VMProblem, Subproblem
from svmproblems.terms import Loss, Penalty
from verify.certificates.subgradients import Subdifferential
from verify.certificates.surface import lifted_rows
from verify.models.small_rows import Entry, small_rows, uneven


def _s3vm(
    seed: int, labeled: int = 12, unlabeled: int = 24, features: int = 3, **options: Any
) -> S3VMProblem:
    X, y = small_rows(seed, labeled + unlabeled, features)
    return S3VMProblem(X[:labeled], y[:labeled], X[labeled:], **options)


def _mapped(problem: S3VMProblem, matrix: Any, shift: Any = 0.0) -> S3VMProblem:
    X = problem.X @ np.asarray(matrix, dtype=float) + shift
    return replace(problem, X_labeled=X[: problem.n_labeled], X_unlabeled=X[problem.n_labeled :])


def _linearised(problem: S3VMProblem) -> Subproblem:
    """At a ridge fit to the labels, which is near enough to be a plausible iterate of DCA."""
    A = lifted_rows(problem, problem.X_labeled, np.arange(problem.n_coefficients))
    w = np.asarray(np.linalg.solve(A.T @ A + np.eye(A.shape[1]), A.T @ problem.y), dtype=float)
    return Subdifferential(problem, w).by_sign()


def subproblems() -> Iterator[Entry]:
    base = _s3vm(1)
    twice = replace(
        base,
        X_labeled=np.tile(base.X_labeled, (2, 1)),
        y=np.tile(base.y, 2),
        X_unlabeled=np.vstack([base.X_unlabeled, base.X_unlabeled[:8], base.X_labeled[:4]]),
    )
    both = replace(base, X_labeled=np.vstack([base.X_labeled[:-1], base.X_labeled[:1]]))
    plain = {
        "easy": ("12 labeled rows, 24 unlabeled, 3 features", _s3vm(0), 0.5),
        "small_sigma": ("sigma well below 1", _s3vm(2), 0.25),
        "large_sigma": (
            "sigma well above 1, with large weights",
            _s3vm(3, c1=8, c2=2, lam1=0.5),
            5,
        ),
        "lam_above_lam1": ("lam is five times lam1", _s3vm(4, lam=0.5, lam1=0.1), 0.5),
        "sparse": ("a steep penalty: many zeros", _s3vm(5, features=4, lam=0.9, lam1=1.5), 2.0),
        "one_feature": ("three coefficients in all", _s3vm(6, features=1), 0.5),
        "duplicate_rows": ("repeated rows: the multipliers are not unique", twice, 0.5),
        "both_labels": ("one point carries both labels", both, 0.5),
        "singular_g": (
            "a copied column and a constant one",
            _mapped(_s3vm(7), [[1, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 0]], [0, 0, 0, 2]),
            0.5,
        ),
        "wide": ("36 coefficients for 14 rows", _s3vm(8, 6, 8, features=7), 0.5),
        "bad_scaling": (
            "columns of size 0.05, 1 and 30",
            _mapped(_s3vm(9), np.diag([0.05, 1, 30])),
            0.3,
        ),
        "far_from_origin": ("rows centred on (5, 5, 5)", _mapped(_s3vm(10), np.eye(3), 5.0), 0.5),
        "few_labels": ("4 labeled rows among 60", _s3vm(11, 4, 56), 0.3),
        "no_unlabeled": ("B has no rows", _s3vm(12, 20, 0), 0.5),
        "diagonal": ("Q is diagonal", _s3vm(13, surface="diagonal"), 0.5),
        "linear": ("Q is zero", _s3vm(14, surface="linear"), 0.5),
    }
    for name, (description, problem, sigma) in plain.items():
        yield name, description, _linearised(problem), sigma

    yield "labeled_only", "the all-zero linearisation", Subproblem.labeled_only(_s3vm(15)), 0.5
    tied = _s3vm(16, c2=0.4)
    share = np.resize([0.5, 1.0, 0.25, 0.0], tied.n_unlabeled)
    w_bar = tied.lam1 * np.resize([0.5, 0.0, -0.25, 1.0], tied.n_coefficients)
    ties = Subproblem(tied, w_bar, -tied.c2 * share, -tied.c2 * (1 - share))
    yield "ties", "a subgradient at ties: rows pay both hinges", ties, 0.5
    flat = Subproblem.labeled_only(_s3vm(17, c1=0.02, lam1=0.01))
    # w̄ cancels the penalty on c >= 0, and with every row inside the margin the hinges cancel too.
    flat = replace(flat, w_bar=np.append(flat.w_bar[:-1], flat.problem.lam1))
    yield "non_unique_c", "an interval of intercepts is optimal", flat, 0.02


def whole_problems() -> Iterator[Entry]:
    base = _s3vm(21)
    repeated = np.vstack([base.X_unlabeled, base.X_unlabeled[:8], base.X_labeled[:4]])
    yield "easy", "12 labeled rows, 24 unlabeled, 3 features", _s3vm(20), 0.5
    yield "moving_rows", "rows change sides", _s3vm(22, 6, 40, c2=0.3, lam=0.1, lam1=0.4), 0.5
    yield "duplicate_rows", "repeated rows", replace(base, X_unlabeled=repeated), 0.5
    yield "lam_above_lam1", "lam is twice lam1", _s3vm(23, c1=4, lam=0.2, lam1=0.1), 2.0
    yield "wide", "36 coefficients for 16 rows", _s3vm(24, 6, 10, features=7), 0.5
    yield "bad_scaling", "columns of size 0.1 to 20", _mapped(_s3vm(25), np.diag([0.1, 1, 20])), 0.3


def _sibling_steps() -> Iterator[tuple[str, str, S3VMProblem]]:
    """The variants that change the form of (18). A penalty changes only w̄."""
    for loss in Loss.choices:
        if loss != S3VMProblem.loss:
            yield loss, f"the loss {loss}", _s3vm(40, c2=0.3, loss=loss)
    priced = _s3vm(41, c1=uneven(12), c2=0.2 * uneven(24))
    yield "row_costs", "a cost for each row, some of them zero", priced
    yield "slopes", "a slope for each coefficient", _s3vm(42, lam1=uneven(10) / 4)
    yield "free_intercept", "c is not penalised", _s3vm(43, lam=5, lam1=1, penalise_intercept=False)


def sibling_subproblems() -> Iterator[Entry]:
    for name, description, problem in _sibling_steps():
        # η̄ and γ̄ carry the unlabeled rows' costs, so a solver of (18) need not ask for c2.
        plain = replace(problem, c2=np.max(problem.c2))
        yield name, description, replace(_linearised(problem), problem=plain), 0.5


def sibling_problems() -> Iterator[Entry]:
    for name, description, problem in _sibling_steps():
        yield name, description, problem, 0.5
    for name, penalty in Penalty.choices.items():
        if name != S3VMProblem.penalty:
            rule = penalty.shape_rule
            shape = rule and (rule.default or rule.above + (3 if rule.whole else 0.5))
            problem = _s3vm(44, lam1=0.3, penalty=name, shape=shape)
            yield f"penalty_{name}", f"the penalty {name}", problem, 0.5
    yield "balance", "70% to 80% must be positive", _s3vm(45, c2=0.3, balance=(0.7, 0.8)), 0.5
