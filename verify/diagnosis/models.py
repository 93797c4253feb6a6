"""Which other convex problem an answer to (18), or a point of the S3VM, does solve."""

import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from cvxmodels import backends
from svmproblems import Subproblem
from svmproblems.validation import Array
from verify.audits.slips import Slip
from verify.certificates.s3vm import assignment
from verify.diagnosis import weights, wrong_models
from verify.diagnosis.allowance import allowance
from verify.diagnosis.lifted import Lifted
from verify.diagnosis.readings import rounding
from verify.diagnosis.updates.sgs_admm import THRESHOLD

_PROBES = (1.0, 0.3, 0.1, 0.01)
# How far the answer may be from the other problem's solution, as a share of that solution's size.
_NEAR = 0.1
# The same, as a share of its distance from the true solution.
_NEARER = 0.03
# With fewer free coefficients, some factor fits almost any answer.
_LEAST_SUPPORT = 5
_PAIRS = (("λ1", "w_bar"), ("C1", "C2"))
_FAR_WORSE = 10
_EXACT = 1e-8


class Explainer:
    """One failed point, and the subproblem that it should have solved."""

    def __init__(
        self, sub: Subproblem, w: Array, *, whole: bool, solver: str, time_limit: float | None
    ) -> None:
        self.true, self.w = Lifted.of(sub, w if whole else None), w
        self._solver, self.seconds_left = solver, backends.countdown(time_limit)
        self._best = self._solve(self.true)
        self._optimum = self.true.objective(self._best)
        excess = self.true.objective(w) / self._optimum - 1 if self._optimum > 0 else math.nan
        self._allowed = allowance(excess) if excess > 0 else math.nan

    def digits(self, tolerance: float) -> Iterator[Slip]:
        if rounded := rounding(self.w):
            slip, radius = rounded
            box = self.w - radius, self.w + radius
            nearby = self.true.solve(self._solver, self.seconds_left(), box=box)[0]
            gap = self.true.objective(np.clip(nearby, *box)) / self._optimum - 1
            if gap <= max(self._allowed, tolerance / 10):
                yield slip

    def own_matrices(self, matrices: Mapping[str, Array]) -> Iterator[Slip]:
        """For matrices of the right shapes that differ from the definitions."""
        given: dict[str, Any] = {name: each for name, each in matrices.items() if name != "D"}
        given |= {"y": np.diag(matrices["D"])} if "D" in matrices else {}
        theirs = replace(self.true, **given)
        spectrum = np.linalg.eigvalsh(theirs.G + theirs.G.T)
        if spectrum[0] >= -1e-9 * spectrum[-1] and self._misfit(theirs) < math.inf:
            evidence = "The answer is optimal for the case's own matrices: mend those."
            yield Slip("own-matrices", "the model is at fault, not the solver", evidence)

    def wrong_models(self, sigma: float | None) -> list[Slip]:
        """The slips that fit best. One that fits far worse than another is only a near miss."""
        evidence = "The answer is optimal for the model with"
        fits = [
            (
                min(self._misfit(variant(self.true)) for variant in bug.variants),
                bug.slip(evidence),
            )
            for bug in wrong_models.MISTAKES
        ]
        if sigma is not None:
            fits.append(
                (self._misfit(weights.weighted(self.true, {"λ1": sigma})), _threshold(sigma))
            )
        least = min(misfit for misfit, _ in fits)
        if least > _EXACT and (fitted := self._other_weights()) and fitted[0] < least / _FAR_WORSE:
            return [fitted[1]]
        limit = max(_FAR_WORSE * least, _EXACT)
        return [slip for misfit, slip in fits if misfit <= limit < math.inf]

    def _other_weights(self) -> tuple[float, Slip] | None:
        """The plainest weights for which the answer is optimal."""
        known, size = weights.names(self.true.problem), np.abs(self.w)
        support, odd = (size > 1e-4 * size.max()).sum(), []
        for factors in self._prices():
            plain: dict[str, Any] = {k: weights.snapped(x, known) for k, x in factors.items()}
            if None not in plain.values() and (plain := {k: x for k, x in plain.items() if x != 1}):
                misfit = self._misfit(weights.weighted(self.true, plain))
                if misfit < math.inf:
                    return misfit, weights.slip(self.true.problem, plain)
            if len(set(factors.values())) == 1 and support >= _LEAST_SUPPORT:
                odd.append(factors)
        # A number that was fitted to the answer has to fit it better than one that was not.
        tried = [(self._misfit(weights.weighted(self.true, each)), each) for each in odd]
        misfit, factors = min(tried, key=lambda each: each[0], default=(math.inf, {}))
        if not misfit <= self._allowed / _FAR_WORSE:
            return None
        if list(factors) == ["λ1"]:
            return misfit, _threshold(factors["λ1"])
        return misfit, weights.slip(self.true.problem, factors)

    def _prices(self) -> Iterator[dict[str, float]]:
        """A term's factor is the price of holding it at the value that it has at the answer."""
        values = self.true.terms(self.w)
        absent = {"w_bar": self.true.w_bar, "λ1": self.true.slope}
        absent["C2"] = self.true.eta_bar + self.true.gamma_bar
        present = [name for name in values if name != "G" and np.any(absent.get(name, 1))]
        singles = [(name,) for name in present]
        pairs = [pair for pair in _PAIRS if set(pair) < set(present)]
        alone = [[group] for group in (tuple(present), *singles, *pairs)]
        for groups in (*alone, *itertools.combinations(singles, 2)):
            budgets = {group: sum(values[name] for name in group) for group in groups}
            prices = self.true.solve(self._solver, self.seconds_left(), budgets=budgets)[1]
            if groups is alone[0]:
                yield from [{"G": 1 / prices[0]}] if prices[0] > 0 else []
            elif np.isfinite(prices).all():
                yield {name: x for group, x in zip(groups, prices, strict=True) for name in group}

    def _solve(self, model: Lifted) -> Array:
        return model.solve(self._solver, self.seconds_left())[0]

    def _misfit(self, model: Lifted) -> float:
        """The answer's relative gap in this model, or infinity if the model does not explain it."""
        if model.at is not None and model.B is not self.true.B:
            positive = assignment(model.problem, model.B @ self.w) > 0
            eta_bar = np.where(positive, -model.problem.c2, 0.0)
            model = replace(model, eta_bar=eta_bar, gamma_bar=-model.problem.c2 - eta_bar)
        # Most slips are refuted by a nearby point, with no solve.
        w, towards = self.w, self._best - self.w
        probes = (w + t * way for t in _PROBES for way in (towards, -towards, w, -w))
        if not all(self._gap(model, probe) <= self._allowed for probe in probes):
            return math.inf
        return self._misfit_to(model, self._solve(model))

    def _gap(self, model: Lifted, rival: Array) -> float:
        value = model.objective(rival)
        return (model.objective(self.w) - value) / max(abs(value), self._optimum)

    def _misfit_to(self, model: Lifted, best: Array) -> float:
        """It must be near in place too. A constant answer fits any heavy penalty, and so none."""
        error, G = self.w - best, model.G
        near = error @ G @ error < _NEAR**2 * (best @ G @ best)
        moved = self.w - self._best
        near &= error @ G @ error <= _NEARER**2 * (moved @ G @ moved) + _EXACT * self._optimum
        curved = best @ G @ best > 1e-9 * self._optimum
        gap = abs(self._gap(model, best))
        return gap if near and curved and gap <= self._allowed else math.inf


def _threshold(sigma: float) -> Slip:
    return THRESHOLD.slip(
        f"The answer is optimal for a penalty of slope {sigma:.3g} λ1. If your σ is {sigma:.3g}, "
        "that is the effect of",
    )
