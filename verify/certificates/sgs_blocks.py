"""What each update of sGS-ADMM must be, from the optimality condition of (22) in that block."""

import functools
from dataclasses import dataclass

import numpy as np
import scipy.sparse.linalg

from svmproblems import Subproblem
from svmproblems.errors import UnsupportedError
from svmproblems.terms import Hinge
from svmproblems.traces import SGSState
from svmproblems.validation import Array
from verify.certificates import surface
from verify.certificates.gap import curvature_of
from verify.certificates.prox import soft
from verify.certificates.s3vm import by_row, margins

# An update that is the small difference of large terms is compared at this share of their size.
_CANCELLATION = 1e-3
# A gradient this small beside its own terms is all that a stable linear solve can reach.
_BACKWARD_ERROR = 1e-12

SLACKS, COPIES, MULTIPLIERS = ("xi", "eta", "gamma"), ("r1", "r2", "r3"), ("s1", "s2", "s3")


def takes(sub: Subproblem) -> bool:
    """(22) charges for each slack in proportion, which only a hinge does."""
    return isinstance(sub.step.loss, Hinge)


def stacked(state: SGSState, names: tuple[str, ...]) -> Array:
    return np.concatenate([getattr(state, name) for name in names])


@dataclass(frozen=True, eq=False)
class Expected:
    """A block's right value, and the size against which a difference in each entry is measured."""

    value: Array
    scale: Array
    trusted: bool = True


class Lagrangian:
    """(22) for one subproblem. The hinges' three kinds of slack, r and s are stacked."""

    def __init__(self, sub: Subproblem) -> None:
        if not takes(sub):
            raise UnsupportedError(f"sGS-ADMM cannot take the loss {sub.step.loss.name!r}")
        self.sub, self.problem, self.step = sub, sub.problem, sub.step
        self.curvature = curvature_of(sub.problem)
        self.X = self.curvature.X

    def expected(self, state: SGSState, block: str, tolerance: float) -> dict[str, Expected]:
        """The argmin in "w", in "slacks" or in "copies" (r and z), or the step in "multipliers".

        All other blocks are held at `state`. The argmin in w is sought from state.w, so a state
        that holds a right w is confirmed without a linear solve.
        """
        sigma, w, z = state.sigma, state.w, state.z
        slack, r, s = (stacked(state, names) for names in (SLACKS, COPIES, MULTIPLIERS))
        with np.errstate(all="ignore"):
            residual = self.margins(w) + slack - r - 1
            terms, copy_terms = self._term_sizes(state)
            if block == "w":
                pull = s / sigma + residual
                return {"w": self._in_w(state, pull, terms, copy_terms, tolerance)}
            # These blocks have curvature exactly σ, so a proximal gradient step of 1/σ is exact.
            if block == "slacks":
                slack = np.maximum(slack - residual - (self.step.cost + s) / sigma, 0)
                return self._by_kind(SLACKS, slack, terms)
            if block == "copies":
                r = np.maximum(r + residual + s / sigma, 0)
                z = soft(w + state.s4 / sigma, self.step.slope / sigma)
                return self._by_kind(COPIES, r, terms) | {"z": _entry(z, copy_terms)}
            step = state.tau * sigma
            s4 = _entry(state.s4 + step * (w - z), sigma * copy_terms)
            return self._by_kind(MULTIPLIERS, s + step * residual, sigma * terms) | {"s4": s4}

    def value(self, state: SGSState) -> float:
        """(22) itself, which is infinite where a slack or an r is negative."""
        slack, r, s = (stacked(state, names) for names in (SLACKS, COPIES, MULTIPLIERS))
        if min(slack.min(), r.min()) < 0:
            return np.inf
        w, z = state.w, state.z
        broken = np.append(self.margins(w) + slack - r - 1, w - z)
        cost = w @ (self.curvature.times(w) / 2 - self.sub.w_bar) + self.step.slope @ np.abs(z)
        cost += self.step.cost @ slack
        return float(cost + broken @ (np.append(s, state.s4) + state.sigma / 2 * broken))

    def size(self, state: SGSState) -> float:
        """Of the terms that `value` adds up."""
        terms = np.concatenate(self._term_sizes(state))
        prices = np.append(self.step.cost, self.step.slope + np.abs(self.sub.w_bar))
        curvature = self.curvature.diagonal @ state.w**2
        return float(terms @ (prices + state.sigma * terms) + curvature)

    def least_response(self, sigma: float, right_side: Array, scale: Array) -> float:
        """How far this much more on the right of (24)/σ moves w at least, beside `scale`."""
        if not right_side.any():
            return 0.0
        root, system = self._system(sigma)
        # The iterates of conjugate gradients only grow, so a few of them give a lower bound.
        step = scipy.sparse.linalg.cg(system, right_side / root, maxiter=5)[0]
        return float(np.linalg.norm(step) / np.linalg.norm(scale * root))

    def kinds(self, by_hinge: Array) -> list[Array]:
        """The parts for the labeled rows, for η and for γ."""
        return np.split(by_hinge, [self.problem.n_labeled, self.problem.n_rows])

    @functools.cached_property
    def column_squares(self) -> Array:
        """The diagonal of A'A."""
        hinges_a_row = by_row(self.step, np.ones(len(self.step.row)))
        return surface.values_transposed(self.problem, hinges_a_row, self.X * self.X)

    def _term_sizes(self, state: SGSState) -> tuple[Array, Array]:
        """Of the terms in each hinge's constraint, and in w = z, with their multipliers over σ."""
        slack, r, s = (np.abs(stacked(state, names)) for names in (SLACKS, COPIES, MULTIPLIERS))
        f_terms = surface.decision_values(self.problem, np.abs(state.w), np.abs(self.X))
        return (
            f_terms[self.step.row] + slack + r + 1 + s / state.sigma,
            np.abs(state.w) + np.abs(state.z) + np.abs(state.s4) / state.sigma,
        )

    def _system(self, sigma: float) -> tuple[Array, scipy.sparse.linalg.LinearOperator]:
        """G/σ + A'A + I, never formed, and the root of its diagonal, by which it is scaled.

        Each coefficient is thus weighed by its column, so that unscaled data hides no entry.
        """
        root = np.sqrt(self.curvature.diagonal / sigma + self.column_squares + 1)

        def hessian(x: Array) -> Array:
            x = x / root
            return (self.curvature.times(x) / sigma + self.transposed(self.margins(x)) + x) / root

        return root, scipy.sparse.linalg.LinearOperator((len(root),) * 2, hessian, dtype=float)

    def margins(self, w: Array) -> Array:
        return margins(self.step, surface.decision_values(self.problem, w, self.X))

    def transposed(self, by_hinge: Array) -> Array:
        weights = by_row(self.step, self.step.sign * by_hinge)
        return surface.values_transposed(self.problem, weights, self.X)

    def _by_kind(self, names: tuple[str, ...], value: Array, terms: Array) -> dict[str, Expected]:
        parts = zip(names, self.kinds(value), self.kinds(terms), strict=True)
        return {name: _entry(part, size) for name, part, size in parts}

    def _in_w(
        self, state: SGSState, pull: Array, terms: Array, copy_terms: Array, tolerance: float
    ) -> Expected:
        """One Newton step from state.w."""
        problem, X, sigma, w = self.problem, self.X, state.sigma, state.w
        smooth = self.curvature.times(w) - self.sub.w_bar + state.s4
        gradient = smooth / sigma + self.transposed(pull) + w - state.z

        G_terms = surface.gradients(problem, np.abs(w), np.abs(X))
        size = surface.gradients_transposed(problem, G_terms, np.abs(X)) / len(X)
        size = (size + np.abs(self.sub.w_bar)) / sigma + copy_terms
        size += surface.values_transposed(problem, by_row(self.step, terms), np.abs(X))

        root, system = self._system(sigma)
        if not np.isfinite(gradient).all():
            return Expected(np.full(len(w), np.nan), root, trusted=False)
        scale = np.abs(w * root).max() / root
        # The Hessian is at least I, so the argmin is no further away than the gradient is long.
        if np.linalg.norm(gradient) <= tolerance * scale.min() / 2:
            return Expected(w - gradient / root**2, scale)
        if (np.abs(gradient) <= _BACKWARD_ERROR * size).all():
            return Expected(w, scale)
        step, unfinished = scipy.sparse.linalg.cg(system, gradient / root, rtol=1e-8, maxiter=3000)
        right = w - step / root
        largest = np.abs(right * root).max() or np.abs(w * root).max()
        # The iterates of conjugate gradients only grow, so an unfinished step can still refute w.
        refuted = np.linalg.norm(step) > tolerance * largest * np.sqrt(len(w))
        return Expected(right, largest / root, trusted=not unfinished or bool(refuted))


def _entry(value: Array, terms: Array) -> Expected:
    return Expected(value, np.abs(value) + _CANCELLATION * terms)
