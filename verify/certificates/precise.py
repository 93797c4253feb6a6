"""Solve (18) with hundreds of bits, where doubles can find neither its point nor its multipliers.

Nothing here has to be right: the point is recounted and the multipliers are verified, exactly.

Each loss and each penalised coefficient is a term max y (e − Rw) − ½ softness y² over
low <= y <= high. An interior-point method splits its slope in y into α − β, and drives α (high − y)
and β (y − low) to 0.
"""

import functools
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np
from flint import arb, arb_mat, ctx, fmpq
from numpy.typing import NDArray

from svmproblems import S3VMProblem, Subproblem, rational
from svmproblems.rational import Rationals
from svmproblems.validation import Array
from verify.certificates import surface
from verify.certificates.exact_dual import ExactDual
from verify.certificates.gap import Bracket
from verify.certificates.s3vm import Enclosure, exact_rows

NAME = "the high-precision solver"
# Bits, and the size of the first α and β. The method stalls if the answer is far larger than that.
_ATTEMPTS = ((448, 1.0), (1024, 1e50))
_MOST_ITERATIONS = 300
_CENTRING_STEPS = 30
# The gap that it aims for, as a share of the tolerance.
_AIM = 1e-6

_Reals: TypeAlias = NDArray[Any]
_to_reals = np.frompyfunc(lambda x: arb(x).mid(), 1, 1)
_to_rationals = np.frompyfunc(lambda x: x.man_exp()[0] * fmpq(2) ** x.man_exp()[1], 1, 1)


def expected_seconds(sub: Subproblem) -> float:
    """A rough cost, known without building anything."""
    terms, d = sub.problem.n_rows + sub.problem.n_coefficients, sub.problem.n_coefficients
    return terms * (7e-4 + 3e-5 * d + 8e-7 * d * d)


def settle(bracket: Bracket, objective: Enclosure, seconds_left: Callable[[], float]) -> None:
    """Offer points and bounds until the objective is shown to be right or wrong."""
    dual = ExactDual(bracket.sub)
    for w, repaired in solutions(dual, bracket.tolerance, seconds_left):
        for point in _roundings(bracket.sub.problem, w):
            bracket.offer(NAME, point)
        if repaired and not bracket.settles(objective):
            mu, v = repaired()
            stacked = np.zeros(len(dual.priced))
            stacked[dual.priced] = rational.rounded(mu)
            bracket.accept(NAME, rational.rounded(w), stacked, dual.bound(mu, v))
        if not bracket.settles(objective):
            bracket.offer_point(NAME, rational.fractions(w))
        if bracket.settles(objective):
            return


def solutions(
    dual: ExactDual, tolerance: float, seconds_left: Callable[[], float]
) -> Iterator[tuple[Rationals, Callable[[], tuple[Rationals, Rationals]] | None]]:
    """Points near the optimum, some with a function that gives their (μ, v), exactly repaired."""
    put_off = []
    for bits, start in _ATTEMPTS:
        with ctx.workprec(bits):
            method = _InteriorPoint(dual, start)
            for w, mu, mobility in _proposals(method, _AIM * tolerance, seconds_left):
                repaired = functools.partial(dual.repaired, mu, w, mobility, seconds_left)
                # More centring costs far less than an exact repair, and often removes the need.
                if dual.meets_inequalities(mu, w):
                    yield w, repaired
                else:
                    put_off.append((w, repaired))
                    yield w, None
    yield from put_off[:: _CENTRING_STEPS // 3]


def _roundings(problem: S3VMProblem, w: Rationals) -> Iterator[Array]:
    """w in doubles; and again with b, then c, making up at the mean row for what went before."""
    near, m = rational.rounded(w), problem.n_features
    yield near
    mean, near = exact_rows(problem).mean(axis=0, keepdims=True), near.copy()
    for part, at_mean in (
        (slice(-m - 1, -1), surface.gradients),
        (slice(-1, None), surface.decision_values),
    ):
        if not np.isfinite(near).all():
            return
        lost = at_mean(problem, w - rational.exact(near), mean).ravel()
        near[part] = rational.rounded(rational.exact(near[part]) + lost)
    yield near


def _proposals(
    method: "_InteriorPoint", aim: float, seconds_left: Callable[[], float]
) -> Iterator[tuple[Rationals, Rationals, Rationals]]:
    """(w, μ, each μ's mobility) once the gap is small, and after each of a few centring steps."""
    losses, centred = method.losses, 0
    for _ in range(_MOST_ITERATIONS):
        if not seconds_left() or centred > _CENTRING_STEPS:
            return
        close = centred > 0 or method.gap() < aim * method.dual_value()
        if close:
            centred += 1
            # Powers of two keep the exact repair's numbers short.
            exponents = (x.mid().man_exp() for x in method.mobility()[:losses])
            mobility = np.array([fmpq(2) ** (e + man.bit_length()) for man, e in exponents])
            yield _to_rationals(method.w), _to_rationals(method.y[:losses]), mobility
        if not method.advance(centre=close):
            return


class _InteriorPoint:
    """Mehrotra's predictor and corrector. The balls' radii are dropped: these are only floats."""

    def __init__(self, dual: ExactDual, start: float) -> None:
        self.losses = len(dual.A)
        d, boxed = len(dual.G), dual.floor < dual.ceiling
        self.rows = _to_reals(np.vstack([dual.A, -np.eye(d, dtype=int)[boxed]]))
        self.R, self.G = _matrix(self.rows), _matrix(_to_reals(dual.G))
        self.Rt = self.R.transpose()
        self.e = _to_reals(np.repeat([1, 0], [len(dual.A), boxed.sum()]))
        self.low = _to_reals(np.concatenate([dual.low, dual.floor[boxed]]))
        self.high = _to_reals(np.concatenate([dual.high, dual.ceiling[boxed]]))
        self.softness = _to_reals(np.concatenate([dual.softness, 0 * dual.floor[boxed]]))
        self.w, self.y = _to_reals(np.zeros(d)), _to_reals((self.low + self.high) / 2)
        self.beta = _to_reals(start * arb(dual.high.max()) / (self.y - self.low))
        self.alpha = _to_reals(self.beta + self.e)

    def gap(self) -> Any:
        return (self.alpha @ (self.high - self.y) + self.beta @ (self.y - self.low)).mid()

    def dual_value(self) -> Any:
        return (
            (self.e - self.softness * self.y / 2) @ self.y - self.w @ _times(self.G, self.w) / 2
        ).mid()

    def mobility(self) -> _Reals:
        barrier = self.alpha / (self.high - self.y) + self.beta / (self.y - self.low)
        return _to_reals(1 / (barrier + self.softness))

    def advance(self, *, centre: bool) -> bool:
        """One step, which with `centre` only gains feasibility. False if the digits ran out."""
        alpha, beta, p, q = self.alpha, self.beta, self.y - self.low, self.high - self.y
        D = self.mobility()
        H = (self.G + self.Rt * _matrix(D[:, None] * self.rows)).mid()
        for j in range(H.nrows()):  # lets a singular system through
            H[j, j] += (1 if H[j, j] == 0 else H[j, j]) * arb(2) ** (-ctx.prec * 3 // 4)
        residual = _times(self.Rt, self.y) - _times(self.G, self.w)
        unsplit = self.e - _times(self.R, self.w) - self.softness * self.y - alpha + beta

        def direction(aim_alpha: Any, aim_beta: Any) -> tuple[list[_Reals], float]:
            up, down = aim_alpha / q - alpha, aim_beta / p - beta
            g = D * (unsplit - up + down)
            right = _matrix((residual + _times(self.Rt, g))[:, None])
            dw = _to_reals(H.solve(right, nonstop=True, algorithm="approx").entries())
            dy = g - D * _times(self.R, dw)
            d_alpha, d_beta = up + alpha * dy / q, down - beta * dy / p
            rates = np.concatenate([dy / p, -dy / q, d_alpha / alpha, d_beta / beta]).astype(float)
            return [dw, dy, d_alpha, d_beta], float(np.maximum(-rates.min(), 0))

        level = self.gap() / (2 * len(p))
        aims = level, level
        if not centre:
            (_, dy, d_alpha, d_beta), rate = direction(arb(0), arb(0))
            level *= max(1 - 1 / max(rate, 1), 1e-2) ** 3
            weight = 1 / max(rate, 1)
            aims = level + weight * d_alpha * dy, level - weight * d_beta * dy
        steps, rate = direction(*aims)
        length = 1 / max(rate / 0.99, 1)
        self.w, self.y, self.alpha, self.beta = (
            _to_reals(old + length * step)
            for old, step in zip((self.w, self.y, alpha, beta), steps, strict=True)
        )
        return bool(np.isfinite(rate) and length > 1e-6)


def _matrix(values: _Reals) -> arb_mat:
    return arb_mat(values.shape[0], values.shape[1], values.ravel().tolist())


def _times(matrix: arb_mat, vector: _Reals) -> _Reals:
    return np.array((matrix * _matrix(vector[:, None])).mid().entries(), dtype=object)
