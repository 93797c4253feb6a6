"""Enclose the optimum of (18) between a verified bound and the best point in hand."""

import contextlib
import functools
import math

import numpy as np

from svmproblems import S3VMProblem, Subproblem
from svmproblems.validation import Array
from svmproblems.witness import Witness
from verify.certificates.curvature import Curvature
from verify.certificates.dual_bound import Dual
from verify.certificates.multipliers import guess_multipliers
from verify.certificates.repair import repairs
from verify.certificates.s3vm import Enclosure, enclose_subproblem


@functools.lru_cache(maxsize=1)
def curvature_of(problem: S3VMProblem) -> Curvature:
    """Every step of a DCA run has the same G."""
    return Curvature(problem)


def lower_bound(
    sub: Subproblem, w: Array, mu: Array, v: Array | None = None, *, enough: float = math.inf
) -> float:
    """A verified lower bound on (18) from a proposal, however wrong; repairs stop at `enough`.

    Args:
        w: the point that the multipliers came with.
        mu: (labeled + 2 unlabeled,), the losses' multipliers.
        v: the point that goes with mu in the dual, if it is not w.
    """
    best = 0.0
    with np.errstate(all="ignore"), contextlib.suppress(np.linalg.LinAlgError):
        dual = Dual(sub, curvature_of(sub.problem))
        for point in repairs(dual, w, mu, w if v is None else v):
            best = max(best, dual.bound(point))
            if best >= enough:
                break
    return best


class Bracket:
    """What is known of one subproblem's optimum: lower <= optimum <= best.high.

    Attributes:
        point: the best point that was offered, with the objective `best`. It holds Fractions if
            no doubles were as good.
        refuted: whether a point in hand ever lay below a bound. Then nothing passes.
        point_source: who offered it.
        witness: the proposal from which the best bound was made.
    """

    def __init__(self, sub: Subproblem, tolerance: float) -> None:
        self.sub, self.tolerance = sub, tolerance
        self.best = Enclosure(math.inf, 0.0, math.inf)
        self.point: Array | None = None
        self.point_source = ""
        self.witness: Witness | None = None
        self.refuted = False

    def offer(
        self, source: str, w: Array, mu: Array | None = None, v: Array | None = None
    ) -> Enclosure:
        """Take what is true of a proposal, and return the objective at its w."""
        if not _is_vector(w, len(self.sub.w_bar)):
            return Enclosure(math.nan, 0.0, math.inf)
        objective = self.offer_point(source, w)
        if mu is not None and self.fits(mu):
            self._raise_bound(source, w, mu, v if v is not None and _is_vector(v, len(w)) else None)
        return objective

    def offer_point(self, source: str, w: Array) -> Enclosure:
        """Take a finite point, in doubles or in Fractions, and return its objective."""
        objective = enclose_subproblem(self.sub, w)
        if objective.high < self.best.high:
            self.best, self.point, self.point_source = objective, w, source
            self._confront()
        return objective

    def accept(self, source: str, w: Array, mu: Array, lower: float) -> None:
        """Take a bound that has been verified."""
        if lower > self.lower:
            self.witness = Witness(
                point=w, multipliers=mu, lower=lower, source=source, subproblem=self.sub
            )
            self._confront()

    def _confront(self) -> None:
        self.refuted |= self.lower > self.best.high
        if self.refuted:
            self.witness = None

    @property
    def lower(self) -> float:
        return self.witness.lower if self.witness else 0.0

    def guess(self) -> None:
        """Try for a bound from the best point alone."""
        if self.point is not None and self.point.dtype != object:
            with np.errstate(all="ignore"), contextlib.suppress(np.linalg.LinAlgError):
                mu = guess_multipliers(Dual(self.sub, curvature_of(self.sub.problem)), self.point)
                self._raise_bound("a fit to the point's own margins", self.point, mu, None)

    def _raise_bound(self, source: str, w: Array, mu: Array, v: Array | None) -> None:
        # A bound a hundred times tighter than the tolerance is not worth improving.
        enough = self.best.high / (1 + self.tolerance / 100)
        if self.lower < enough:
            self.accept(source, w, mu, lower_bound(self.sub, w, mu, v, enough=enough))

    def fits(self, mu: Array | None) -> bool:
        """Whether these can be the subproblem's multipliers."""
        problem = self.sub.problem
        return mu is not None and _is_vector(mu, problem.n_rows + problem.n_unlabeled)

    def gap(self, objective: Enclosure) -> float:
        """The share of the optimum by which an objective is at most above it."""
        return (objective.high - self.lower) / self.lower if self.lower > 0 else math.inf

    def excess(self, objective: Enclosure) -> float:
        """The share of the optimum by which an objective is at least above it."""
        return objective.excess_over(self.best)

    def settles(self, objective: Enclosure) -> bool:
        return self.gap(objective) <= self.tolerance or self.excess(objective) > self.tolerance


def _is_vector(values: Array, length: int) -> bool:
    return np.shape(values) == (length,) and bool(np.isfinite(values).all())
