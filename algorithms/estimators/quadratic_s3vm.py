"""The sparse quadratic S3VM as a scikit-learn classifier."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from algorithms import concave, lift
from algorithms.blas import single_thread
from algorithms.estimators.base import SurfaceClassifier
from algorithms.estimators.pilot import MOST_LABELS, Pilot
from algorithms.estimators.units import Polynomial, Units
from algorithms.s3vm import solve_s3vm, solve_subproblem
from svmproblems import S3VMProblem, Subproblem, validation
from svmproblems.problems import SURFACES
from svmproblems.validation import Array

_BAND = 0.05
# Against collapse: a class is assigned at least this part of its share of the labeled rows.
_LEAST_SHARE = 0.4
# Together the unlabeled rows weigh this many times the labeled ones, but each at most 1/this.
_UNLABELED_WEIGHT = 3.0
# With very many features and few labels, the usual slope outweighs the pull of every column.
_SLOPE, _MOST_OF_PULL = 2.0, 0.25
_MOST_FEATURES_FOR_FULL = 200
_AMPLE_LABELS_PER_COEFFICIENT = 20


class QuadraticS3VM(SurfaceClassifier):
    """A semi-supervised classifier with a sparse quadratic surface: model (11), solved by DCA.

    Args:
        c1: the weight of the labeled hinges.
        c2: the weight of the unlabeled hinges; "auto" is c1 · min(3 labeled / unlabeled, 1/3).
        lam1: the penalty's slope; "auto" is 2, or less where that would leave no coefficient.
        lam, penalty, shape, loss, penalise_intercept: as in `S3VMProblem`.
        surface: "full", "diagonal", "linear", or "auto" to choose from the labeled rows.
        balance: the least and greatest share of the unlabeled rows assigned to `classes_[1]`;
            "auto" stays within 0.05 of the start's share, but gives each class at least 0.4
            of its share of the labels. (0, 1) is the paper's model.
        start: "pilot" assigns the unlabeled rows by a quick regression on the labeled ones, and
            "labeled" by the labeled-only fit. "auto" is the pilot for up to 400 labels.
        standardise: centre and scale the columns, then divide by √features. The weights above
            apply in those units.
        unlabeled: the label that marks unlabeled rows, as NaN and None always do.
        max_iter: the limit on DCA's steps.
        time_limit: the limit on DCA's seconds.
        random_state: for the rows that the pilot samples from a large set.

    Attributes:
        classes_: the two classes, sorted.
        transduction_: a label for each row of X, then of X_unlabeled: its own, or the one found.
        problem_, result_: the S3VMProblem and its S3VMResult, which `verify.audit` takes.
        units_: the map from the caller's units to the problem's.
        n_iter_: DCA's steps.
    """

    def __init__(
        self,
        *,
        c1: float = 30.0,
        c2: float | str = "auto",
        lam: float = 4.0,
        lam1: float | str = "auto",
        surface: str = "auto",
        penalty: str = "capped",
        shape: float | None = None,
        loss: str = "hinge",
        penalise_intercept: bool = False,
        balance: tuple[float, float] | str = "auto",
        start: str = "auto",
        standardise: bool = True,
        unlabeled: Any = None,
        max_iter: int = 500,
        time_limit: float | None = None,
        random_state: Any = 0,
    ) -> None:
        self.c1 = c1
        self.c2 = c2
        self.lam = lam
        self.lam1 = lam1
        self.surface = surface
        self.penalty = penalty
        self.shape = shape
        self.loss = loss
        self.penalise_intercept = penalise_intercept
        self.balance = balance
        self.start = start
        self.standardise = standardise
        self.unlabeled = unlabeled
        self.max_iter = max_iter
        self.time_limit = time_limit
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, X_unlabeled: ArrayLike | None = None) -> Self:
        """Fit to all rows. `X_unlabeled` holds more rows, for callers that need a complete y."""
        validation.choice("surface", self.surface, ("auto", *SURFACES))
        validation.choice("start", self.start, ("auto", "pilot", "labeled"))
        max_iterations = int(validation.weight("max_iter", self.max_iter))
        if self.time_limit is not None:
            validation.weight("time_limit", self.time_limit, may_be_zero=True)
        rows, signs = self._begin(X, y)
        if X_unlabeled is not None:
            rows = np.vstack([rows, self._rows(X_unlabeled, ensure_min_samples=0)])
            signs = np.pad(signs, (0, len(rows) - len(signs)))
        self.units_ = Units.fit(rows, standardise=self.standardise, unit_rows=True)
        Z = self.units_.transform(rows)
        with single_thread():
            self.problem_, w0 = self._started(self._problem(Z, signs))
        self.result_ = solve_s3vm(
            self.problem_,
            w0=w0,
            max_iterations=max_iterations,
            time_limit=self.time_limit,
            trace=False,
        )
        self.n_iter_ = self.result_.iterations
        self._finish(Z, signs, self.result_.status)
        return self

    def _problem(self, Z: Array, signs: Array) -> S3VMProblem:
        """The problem with the largest surface in question, and with no automatic band yet."""
        known = signs != 0
        c1 = validation.weight("c1", self.c1)
        ratio = known.sum() / max(1, (~known).sum())
        automatic: dict[str, Any] = {
            "c2": c1 * min(_UNLABELED_WEIGHT * ratio, 1 / _UNLABELED_WEIGHT),
            "lam1": min(_SLOPE, _MOST_OF_PULL * c1 * _steepest_pull(Z, signs)),
            "surface": "full" if Z.shape[1] <= _MOST_FEATURES_FOR_FULL else "diagonal",
            "balance": (0.0, 1.0),
        }
        given = {name: value for name in automatic if not _is_auto(value := getattr(self, name))}
        return S3VMProblem(
            Z[known],
            signs[known],
            Z[~known],
            c1=c1,
            lam=self.lam,
            penalty=self.penalty,
            shape=self.shape,
            loss=self.loss,
            penalise_intercept=self.penalise_intercept,
            **automatic | given,
        )

    def _started(self, problem: S3VMProblem) -> tuple[S3VMProblem, Array]:
        """The problem with its surface and band settled, and DCA's first iterate."""
        lift.lift(problem)  # refuses what is too large or would overflow, before any work
        few_labels = problem.n_labeled <= MOST_LABELS
        ample = problem.n_labeled >= _AMPLE_LABELS_PER_COEFFICIENT * problem.n_coefficients
        choosing = self.surface == "auto" and (few_labels or not ample)
        guided = few_labels if self.start == "auto" else self.start == "pilot"
        guided &= problem.n_unlabeled > 0
        if guided or choosing:
            data = problem.X_labeled, problem.y, problem.X_unlabeled
            pilot = Pilot(*data, problem.surface, self._seed())
        if choosing:
            problem = replace(problem, surface=pilot.surface)
        if not guided:
            w0 = self._solve(Subproblem.labeled_only(problem))
            return self._banded(problem, lift.decision_values(problem, w0, problem.X_unlabeled)), w0
        guess = pilot.values(problem.X_unlabeled)
        problem = self._banded(problem, guess)
        piece = concave.Piece(concave.assign(problem, guess), np.zeros(problem.n_coefficients))
        return problem, self._solve(piece.subproblem(problem))

    def _banded(self, problem: S3VMProblem, guess: Array) -> S3VMProblem:
        if not _is_auto(self.balance) or not len(guess):
            return problem
        share, labeled_share = np.mean(guess > 0), np.mean(problem.y > 0)
        limits = _LEAST_SHARE * labeled_share, 1 - _LEAST_SHARE * (1 - labeled_share)
        low, high = np.clip([share - _BAND, share + _BAND], *limits)
        return replace(problem, balance=(low, high))

    def _solve(self, sub: Subproblem) -> Array:
        return solve_subproblem(sub, time_limit=self.time_limit).w

    def _values(self, Z: Array) -> Array:
        return lift.decision_values(self.problem_, self.result_.w, Z)

    def _polynomial(self) -> Polynomial:
        return Polynomial(self.result_.w, self.problem_.surface, self.units_)


def _steepest_pull(Z: Array, signs: Array) -> float:
    """The labeled hinges' largest slope in b at the constant classifier, at even multipliers."""
    positive, negative = Z[signs > 0], Z[signs < 0]
    with np.errstate(all="ignore"):
        apart = np.abs(positive.mean(axis=0) - negative.mean(axis=0)).max()
    return min(len(positive), len(negative)) * float(apart)


def _is_auto(value: Any) -> bool:
    return isinstance(value, str) and value == "auto"
