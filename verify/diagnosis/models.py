"""Which other convex problem an answer to (18), or a point of the S3VM, does solve."""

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
from verify.diagnosis import wrong_models
from verify.diagnosis.allowance import allowance
from verify.diagnosis.lifted import Lifted
from verify.diagnosis.readings import rounding
from verify.diagnosis.updates.sgs_admm import THRESHOLD

_PROBES = (1.0, 0.3, 0.1, 0.01)
# How far the answer may be from the other problem's solution, as a share of that solution's size.
_NEAR = 0.1
# The same, as a share of its distance from the true solution.
_NEARER = 0.03
# With fewer free coefficients, some slope fits almost any answer.
_LEAST_SUPPORT = 5
_LEAST_SIGMA = 1e-4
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
                (self._misfit(replace(self.true, slope=sigma * self.true.slope)), _threshold(sigma))
            )
        least = min(misfit for misfit, _ in fits)
        if least > _EXACT and (fitted := self._another_slope()) and fitted[0] < least / _FAR_WORSE:
            return [fitted[1]]
        limit = max(_FAR_WORSE * least, _EXACT)
        return [slip for misfit, slip in fits if misfit <= limit < math.inf]

    def _another_slope(self) -> tuple[float, Slip] | None:
        """At an unknown σ, the price of holding ‖w‖₁ at the answer's value is the slope σλ1."""
        slope, size = self.true.slope, np.abs(self.w)
        if not slope.any() or (size > 1e-4 * size.max()).sum() < _LEAST_SUPPORT:
            return None
        free = replace(self.true, slope=0 * slope)
        budget = slope, float(slope @ size)
        best, sigma = free.solve(self._solver, self.seconds_left(), budget=budget)
        if not sigma > _LEAST_SIGMA:
            return None
        misfit = self._misfit_to(replace(self.true, slope=sigma * slope), best)
        # A slope that was fitted to the answer has to fit it better than one that was not.
        return (misfit, _threshold(sigma)) if misfit <= self._allowed / _FAR_WORSE else None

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
