"""A σ and a start from which a few iterations of an ADMM exercise every update and factor.

Each start is worked out backwards, from where the first iteration is to land: on every branch of
every prox, with no term zero.
"""

import math
from collections.abc import Callable

import numpy as np

from svmproblems import Problem, Subproblem, ZeroOneProblem
from svmproblems.method import DCA, SGS_ADMM, TWO_NORM_ADMM, ZERO_ONE_ADMM, Method, usual_method
from svmproblems.validation import Array
from verify.certificates.parts import varies
from verify.certificates.sgs_blocks import Lagrangian, takes

_SGS_SIGMA = 0.1


def suggested_sigma(problem: Problem) -> float:
    """Well away from 1, and for the L0/1 ADMM below the 2C at which it stops at w = 0."""
    return _SUGGESTIONS[usual_method(problem)][0](problem)


def suggested_start(problem: Problem, sigma: float) -> dict[str, Array]:
    """The variables of iterate 0 by their names in a trace, for this σ.

    There are none for DCA, which needs none, or for a loss that sGS-ADMM cannot take.
    """
    return _SUGGESTIONS[usual_method(problem)][1](problem, sigma)


def _uneven(count: int, phase: float) -> Array:
    """Numbers between ½ and 1, no two alike, so that no two terms can stand in for each other."""
    return 0.75 + 0.25 * np.cos(phase + np.arange(count))


def _in_turn(count: int, *values: float) -> Array:
    return np.resize(values, count)


def _extremes(weights: Array) -> list[int]:
    """Where the least and the greatest weight are, if they differ."""
    return [int(weights.argmin()), int(weights.argmax())] * varies(weights)


def _zero_one_sigma(problem: ZeroOneProblem) -> float:
    half = float(np.median(problem.costs[problem.costs > 0])) / 2
    return half / 2 if 0.7 < half < 1.4 else half


def _zero_one_start(problem: ZeroOneProblem, sigma: float) -> dict[str, Array]:
    m, n = problem.X.shape
    reach = np.maximum(np.abs(problem.X).max(axis=0), sigma)
    w, b = _uneven(n, 0) * _in_turn(n, 1, -1) / (reach * math.sqrt(n)), 0.3
    u = 1 - problem.y * (problem.X @ w + b)
    # h of (19). The dearest row is just under its threshold, and the cheapest just over its own.
    shares, dearest_first = np.empty(m), np.argsort(-problem.costs, kind="stable")
    shares[dearest_first] = _in_turn(m, 0.97, 1.03, -0.5, 0.4)
    shares[_extremes(problem.costs)[:1]] = 1.03
    thresholds = np.sqrt(2 * problem.costs / sigma)
    h = shares * np.where(thresholds > 0, thresholds, thresholds.max() / 2)
    thresholded = _uneven(n, 1) * _in_turn(n, 0.5, -3, 3) / sigma  # w − v of (20)
    start = {
        "u": u,
        "z": w,
        "w": w,
        "b": np.array([b]),
        "lam": sigma * (u - h),
        "v": w - thresholded,
    }
    return {name: start[name] for name in usual_method(problem).equations}


def _sgs_start(sub: Subproblem, sigma: float) -> dict[str, Array]:
    if not takes(sub):
        return {}
    problem, lagrangian = sub.problem, Lagrangian(sub)
    d, cost = problem.n_coefficients, sub.step.cost / sigma
    reach = np.sqrt(lagrangian.column_squares / len(cost))
    w = _uneven(d, 0) * _in_turn(d, 1, -1) / (np.maximum(reach, 1) * math.sqrt(d))
    threshold = sub.step.slope / sigma

    # Hinges take turns. The first has its slack and its r positive, and the second both clamped.
    # The third's slack rises a little, which parts w from w_half and clamps a costless r.
    kinds = enumerate(lagrangian.kinds(cost))
    turn = np.concatenate([(np.arange(len(part)) + 2 * (kind == 2)) % 3 for kind, part in kinds])
    turn[_extremes(cost[: problem.n_labeled])] = 0
    clamped = -np.where(cost > 0, np.minimum(cost / 2, 1), 1)
    rise = 0.05 * min(threshold.max() or 1.0, 1.0)
    projected = _uneven(len(cost), 1) * np.choose(turn, [1, clamped, rise])
    slack = projected * (turn == 0)
    r = np.choose(turn, [cost + _uneven(len(cost), 2), 0, cost])
    shortfall = 1 - lagrangian.margins(w)
    s = sigma * (r + shortfall - projected - cost)

    shares, covered = _in_turn(d, 0.5, -3, 3), np.flatnonzero(threshold)
    if ends := _extremes(threshold[covered]):
        shares[covered[ends]] = 3
        shares[np.delete(covered, ends)[:1]] = 0.5
    thresholded = np.where(threshold > 0, threshold, w) * _uneven(d, 3) * shares
    s4 = sigma * (thresholded - w)
    # The z for which w is the argmin (24).
    z = w + (lagrangian.curvature.times(w) - sub.w_bar + s4) / sigma
    z += lagrangian.transposed(s / sigma + slack - r - shortfall)
    start = {"w": np.zeros(d), "z": z, "s4": s4}
    for names, stacked in (("xi eta gamma", slack), ("r1 r2 r3", r), ("s1 s2 s3", s)):
        start |= zip(names.split(), lagrangian.kinds(stacked), strict=True)
    return start


_SUGGESTIONS: dict[Method, tuple[Callable[..., float], Callable[..., dict[str, Array]]]] = {
    DCA: (lambda problem: _SGS_SIGMA, lambda problem, sigma: {}),
    SGS_ADMM: (lambda sub: _SGS_SIGMA, _sgs_start),
    ZERO_ONE_ADMM: (_zero_one_sigma, _zero_one_start),
    TWO_NORM_ADMM: (_zero_one_sigma, _zero_one_start),
}
