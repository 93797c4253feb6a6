"""One iteration of the L0/1-SSVM's ADMM, block by block.

Each block is compared with its argmin from the state that the solver itself had at that moment,
so one wrong formula shows in one block. The argmin is worked out exactly, and CVXPY confirms it.
"""

import functools
import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from svmproblems import ZeroOneProblem
from svmproblems.method import usual_method
from svmproblems.traces import Transition
from svmproblems.validation import Array
from svmproblems.zero_one_records import ZeroOneState
from verify.audits import chain
from verify.audits.blocks import compare_block
from verify.audits.second_opinion import SecondOpinion, nudged, resolution
from verify.audits.verdicts import BlockComparison, Verdict
from verify.certificates import zero_one_admm as exact
from verify.certificates import zero_one_terms
from verify.certificates.parts import Part

if TYPE_CHECKING:
    from cvxmodels.lagrangians import CvxLagrangian

Mask = NDArray[np.bool_]

# An interior point method places a kink only to about the square root of its gap.
_REFERENCE_TOLERANCE = 1e-4
# Both branches of (19) are right where their costs differ by this many tolerances of the cost.
_TIES = 10


class ReplayedIteration:
    """The comparisons of one iteration, in the solver's order, and notes on its variants."""

    def __init__(
        self, problem: ZeroOneProblem, transition: Transition[ZeroOneState], tolerance: float
    ) -> None:
        method = usual_method(problem)
        self._equations = method.equations
        self.transition = chain.checked_transition(method, problem, transition)
        before, after = self.transition.before, self.transition.after
        self._problem, self._iteration, self._tolerance = problem, transition.iteration, tolerance
        self._before, self._after = before, after
        self._at_w = replace(before, u=after.u, z=after.z)
        self._at_b = replace(self._at_w, w=after.w)
        self._at_dual = replace(self._at_b, b=after.b)
        self._sizes = exact.term_sizes(problem, before)
        self._lam_sizes = before.sigma * exact.term_sizes(problem, self._at_dual)
        # Where the weights should vanish, measure them against a small share of one row's pull.
        reach = np.abs(problem.X).max()
        self._least_weight = 1e-3 * self._sizes.max() * reach / (1 + reach**2)

        h = exact.free_u(problem, before)
        self._T, on_T = self._match_working_set(h)
        self._scales: dict[str, Array | float] = {
            "u": self._sizes,
            "w": self._best_w(self._rows("w", self._T))[1],
            "b": self._best_b(self._rows("b", self._T))[1],
            "lam": self._lam_sizes,
        }
        branches, ties = (np.minimum(h, 0), h), _TIES * tolerance
        u = exact.cheaper_branch(problem, before, branches, after.u, ties)
        found = {"u": self._compare("u", u, self._sizes), **on_T}
        if "z" in self._equations:
            found |= self._compare_copy()
        self.comparisons = {name: found[name] for name in self._equations}

    def _compare_copy(self) -> dict[str, BlockComparison]:
        """(20) and (24), which only the ℓ1 model has."""
        before, after = self._before, self._after
        self._scales["z"] = self._weight_size(before.w, before.v)
        self._scales["v"] = self._weight_size(before.v, after.z, after.w)
        rescale = before.sigma / after.sigma
        v = rescale * (before.v + before.eta * (after.z - after.w))
        return {
            "z": self._compare("z", exact.best_z(before), self._scales["z"]),
            "v": self._compare("v", v, rescale * self._scales["v"]),
        }

    @property
    def is_finite(self) -> bool:
        return all(math.isfinite(each.error) for each in self.comparisons.values())

    def terms(self) -> Iterator[Part]:
        rows = {"T": self._T} | {name: self._rows(name, self._T) for name in self._on_rows}
        return zero_one_terms.terms(self._problem, self._before, self._after, rows, self._scales)

    def against_cvxpy(self, opinion: SecondOpinion, seconds_left: Callable[[], float]) -> None:
        """Weigh each argmin against CVXPY's."""
        every = self._T | True
        tolerance = max(_REFERENCE_TOLERANCE, 2 * self._tolerance)
        for name, state, rows in (
            ("u", self._before, every),
            ("z", self._before, ~every),
            ("w", self._at_w, self._rows("w", self._T)),
            ("b", self._at_b, self._rows("b", self._T)),
        ):
            if name not in self._equations:
                continue
            solved, _ = self._in_cvxpy(state, rows).argmin([name], opinion.solver, seconds_left())
            theirs, found = solved[name], getattr(self._after, name)
            slack = self._tolerance * self._scales[name]
            ours = nudged(found, theirs, slack)
            least = resolution(exact.size(self._problem, state, rows), self._tolerance)
            if name == "u":  # a nudge must not make a kept row pay, and ties cost the same
                ours = np.where(found <= slack, np.minimum(ours, 0), ours)
                differ = (ours > 0) ^ (theirs > 0)
                least += _TIES * self._tolerance * self._problem.costs[differ].sum()
            comparison = self._compare(name, theirs, self._scales[name], tolerance)
            values = functools.partial(self._values, state, rows, name)
            opinion.weigh(comparison, ours, theirs, values, least)

    def _in_cvxpy(self, state: ZeroOneState, rows: Mask) -> "CvxLagrangian":
        from cvxmodels.lagrangians import CvxLagrangian
        from cvxmodels.paper_splittings import zero_one_admm

        unscaled = vars(state) | {"v": state.sigma * state.v}
        return CvxLagrangian(zero_one_admm(self._problem, state), unscaled, {"lam": rows})

    def _values(self, state: ZeroOneState, rows: Mask, name: str, block: Any) -> list[float]:
        state = replace(state, **{name: block})
        paid = self._problem.costs[state.u > 0].sum()
        return [exact.value(self._problem, state, rows), self._in_cvxpy(state, rows).value() + paid]

    def undeclared_variants(self) -> Iterator[str]:
        """A sentence for each failed block that would pass under its other variant."""
        for name, compare in self._on_rows.items():
            if self.comparisons[name].verdict is Verdict.FAIL:
                other = "working_set" if getattr(self._before, f"{name}_rows") == "all" else "all"
                if compare(self._T | (other == "all")).verdict is Verdict.PASS:
                    equation = self._equations[name]
                    yield f'{equation} follows the other variant: declare {name}_rows = "{other}".'

    @property
    def _on_rows(self) -> dict[str, Callable[[Mask], BlockComparison]]:
        return {"w": self._compare_w, "b": self._compare_b, "lam": self._compare_lam}

    def _rows(self, block: str, T: Mask) -> Mask:
        """The rows that a block reads, as the trace declares."""
        return T | bool(getattr(self._before, f"{block}_rows") == "all")

    def _match_working_set(self, h: Array) -> tuple[Mask, dict[str, BlockComparison]]:
        """T, and the comparisons (21) to (23), which depend on it.

        T holds the rows that the solver's own (19) set to zero. Where h_i is zero but for
        rounding, the solver may have counted the row in T or not.
        """
        after = self._after
        plain = (h > 0) & (np.abs(after.u) < np.abs(after.u - h))
        tied = (np.abs(h) <= self._tolerance / 10 * self._sizes) & (after.u == 0)
        sure = plain & ~tied
        doubtful = [sure | tied, sure, sure | (tied & (after.lam != 0))] if tied.any() else []
        # A wrong (19) has its own h, so only its zeros tell its T.
        off = np.minimum(np.abs(after.u - h), np.where(h > 0, np.abs(after.u), np.inf))
        own = [after.u == 0] * bool((off > self._tolerance * self._sizes).any())
        tried = []
        for T in (plain, *doubtful, *own):
            found = {name: compare(self._rows(name, T)) for name, compare in self._on_rows.items()}
            if all(each.verdict is Verdict.PASS for each in found.values()):
                return T, found
            tried.append((T, found))
        T, found = min(tried, key=lambda t: [c.verdict is Verdict.FAIL for c in t[1].values()])
        for name in "wb":
            untried = tied.sum() > 1 and getattr(self._before, f"{name}_rows") != "all"
            if untried and found[name].verdict is Verdict.FAIL and math.isfinite(found[name].found):
                found[name] = replace(found[name], verdict=Verdict.INCONCLUSIVE)
        return T, found

    def _best_b(self, rows: Mask) -> tuple[float, float]:
        size = self._sizes[rows if rows.any() else slice(None)].mean()
        return exact.best_b(self._problem, self._at_b, rows), float(size)

    def _compare_b(self, rows: Mask) -> BlockComparison:
        return self._compare("b", *self._best_b(rows))

    def _best_w(self, rows: Mask) -> tuple[Array, float, float]:
        """The argmin, its size, and the share by which rounding can move it."""
        expected, rounding = exact.best_w(self._problem, self._at_w, rows)
        return expected, self._weight_size(expected, self._at_w.z, self._at_w.v), rounding

    def _compare_w(self, rows: Mask) -> BlockComparison:
        expected, size, rounding = self._best_w(rows)
        found = self._compare("w", expected, size)
        if found.verdict is Verdict.FAIL and math.isfinite(found.found) and found.error <= rounding:
            return replace(found, verdict=Verdict.INCONCLUSIVE)
        return found

    def _compare_lam(self, rows: Mask) -> BlockComparison:
        state = self._at_dual
        moved = state.lam + state.eta * state.sigma * exact.constraint(self._problem, state)
        return self._compare("lam", np.where(rows, moved, 0.0), self._lam_sizes)

    def _weight_size(self, *vectors: Array) -> float:
        return float(np.fmax(np.abs(np.concatenate(vectors)).max(), self._least_weight))

    def _compare(
        self, name: str, expected: Array | float, size: Array | float, tolerance: float = 0.0
    ) -> BlockComparison:
        found, tolerance = getattr(self._after, name), tolerance or self._tolerance
        return compare_block(
            self._iteration,
            name,
            self._equations[name],
            expected,
            found,
            tolerance,
            scale=size,
        )
