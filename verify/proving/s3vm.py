"""Proposals for a proof about (18) or the S3VM, the shortest first."""

import contextlib
import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from svmproblems import Subproblem, rational
from svmproblems.validation import Array
from svmproblems.witness import Witness
from verify import proof as checker
from verify.certificates import precise
from verify.certificates.dual_bound import Dual, DualPoint
from verify.certificates.exact_dual import ExactDual
from verify.certificates.gap import curvature_of
from verify.certificates.repair import repairs
from verify.certificates.s3vm import subproblem_objective
from verify.proof import ZERO, PosedStep, Vector
from verify.proving.numbers import stored, vector

_Pair = tuple[Vector, Vector]
# Entries this far below the largest would only lengthen the common denominator.
_NEGLIGIBLE = 1e-40


def passes(
    model: checker.S3VM, w: Vector, witness: Witness, tolerance: float, left: Callable[[], float]
) -> Iterator[dict[str, Any]]:
    sub = witness.subproblem
    assert sub is not None
    fields = _subgradient(model, w, sub, tolerance)
    step = checker.posed(model, w, fields | {"tolerance": tolerance}, w)[0]
    enough = subproblem_objective(sub, np.array(w, dtype=float)) / (1 + tolerance)
    for pairs in (
        _from_doubles(step, sub, witness, enough),
        _from_bits(step, sub, tolerance, left),
    ):
        for mu, v in pairs:
            yield fields | {"mu": stored(mu), "v": stored(v)}


def _subgradient(
    model: checker.S3VM, w: Vector, sub: Subproblem, tolerance: float
) -> dict[str, Any]:
    """The audit's choices at ties, where the checker would not make them by itself."""
    if model.given:
        return {}
    (w_bar, _), usual, _ = model.choices(w, model.evaluate(w)[0], w, 1 + Fraction(tolerance))
    fields, costs = {}, sub.problem.costs[sub.problem.n_labeled :]
    shares = [
        Fraction(-x / c) if c else t for x, c, t in zip(sub.eta_bar, costs, usual, strict=True)
    ]
    # Rounding, or a row that costs nothing, may leave the count outside the band.
    for i in sorted(range(len(shares)), key=lambda i: (costs[i] > 0, shares[i].denominator == 1)):
        total = sum(shares)
        if not (lacking := min(max(total, model.band[0]), model.band[1]) - total):
            break
        shares[i] = min(max(shares[i] + lacking, ZERO), Fraction(1))
    if shares != usual:
        fields["shares"] = stored(shares)
    if model.penalty not in checker.SMOOTH and (given := vector(sub.w_bar)) != w_bar:
        inside = 1 - Fraction(1, 2**45)  # so that rounding selects no more than k in all
        fields["w_bar"] = stored(
            [x if abs(x) == s else x * inside for x, s in zip(given, model.slope, strict=True)]
        )
    return fields


def _from_doubles(
    step: PosedStep, sub: Subproblem, witness: Witness, enough: float
) -> Iterator[_Pair]:
    """The certificate's own repairs, with the last of the infeasibility removed exactly."""
    with np.errstate(all="ignore"), contextlib.suppress(np.linalg.LinAlgError):
        dual = Dual(sub, curvature_of(sub.problem))
        for point in repairs(dual, witness.point, witness.multipliers, witness.point):
            if _is_promising(dual, point, enough):
                mu, v = _in_range(step, point.mu), vector(_trimmed(point.v))
                yield _shrunk(step, _balanced(step, mu), v)


def _is_promising(dual: Dual, point: DualPoint, enough: float) -> bool:
    """Whether shrinking alone should bring it into the box, and leave a bound that is enough."""
    inside = np.clip(point.h, dual.floor, dual.ceiling)[:-1]
    outside = inside != point.h[:-1]
    theta = (inside[outside] / point.h[:-1][outside]).min(initial=1.0)
    return bool(dual.bound(point) * (2 * theta - 1) >= enough)


def _trimmed(values: Array) -> Array:
    return np.where(np.abs(values) < _NEGLIGIBLE * np.abs(values).max(), 0.0, values)


def _in_range(step: PosedStep, mu: Array) -> Vector:
    """The exact costs may differ from the doubles in their last place."""
    capped = step.model.power == 1
    pairs = zip(vector(_trimmed(mu)), step.costs, strict=True)
    return [min(x, cost) if capped or not cost else x for x, cost in pairs]


def _balanced(step: PosedStep, mu: Vector) -> Vector:
    """Bring the intercept's row into its box, by shrinking multipliers on the side that pulls."""
    signs = step.model.signs
    pull = checker.dot(signs, mu)
    excess = pull - min(max(pull, step.floor[-1]), step.ceiling[-1])
    # Those strictly inside their range are on the margin, where a change costs least.
    for k in sorted(range(len(mu)), key=lambda k: (mu[k] == step.costs[k], -abs(float(mu[k])))):
        if not excess:
            break
        if signs[k] * mu[k] * excess > 0:
            taken = excess if abs(excess) < abs(mu[k]) else signs[k] * mu[k]
            mu[k], excess = mu[k] - signs[k] * taken, excess - taken
    return mu


def _shrunk(step: PosedStep, mu: Vector, v: Vector) -> _Pair:
    h = step.dual(mu, v)[0]
    shares = [
        min(max(x, a), b) / x for a, x, b in zip(step.floor, h, step.ceiling, strict=True) if x
    ]
    if (least := min(shares, default=1)) == 1:
        return mu, v
    theta = Fraction(math.floor(least * 2**50), 2**50)
    return [theta * x for x in mu], [theta * x for x in v]


def _from_bits(
    step: PosedStep, sub: Subproblem, tolerance: float, left: Callable[[], float]
) -> Iterator[_Pair]:
    """The high-precision solver, on the checker's own box and costs."""
    if precise.expected_seconds(sub) > left():
        return
    dual, costs = ExactDual(sub), rational.exact(step.costs)
    dual.floor, dual.ceiling = rational.exact(step.floor), rational.exact(step.ceiling)
    if step.model.power == 1:
        dual.high = np.minimum(dual.high, costs[dual.priced])
    for _, repaired in precise.solutions(dual, tolerance, left):
        if repaired:
            stacked = 0 * costs
            stacked[dual.priced], v = repaired()
            yield list(rational.fractions(stacked)), list(rational.fractions(v))
