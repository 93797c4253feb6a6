"""One iteration of the L0/1-SSVM's ADMM, block by block.

Each block is compared with its argmin from the state that the solver itself had at that moment,
so one wrong formula shows in one block. The argmin is worked out exactly, and CVXPY confirms it.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from svmproblems import InputError, ZeroOneProblem, validation
from svmproblems.traces import Transition
from svmproblems.validation import Array
from svmproblems.zero_one_records import READINGS, ROWS, ZeroOneState
from verify.audits import answers
from verify.audits.blocks import BlockComparison, compare_block
from verify.audits.verdicts import Verdict
from verify.certificates import zero_one_admm as exact

if TYPE_CHECKING:
    from cvxmodels.zero_one_blocks import Blocks

Mask = NDArray[np.bool_]
EQUATIONS = {"u": "(19)", "z": "(20)", "w": "(21)", "b": "(22)", "lam": "(23)", "v": "(24)"}

# An interior point method places a kink only to about the square root of its gap.
_REFERENCE_TOLERANCE = 1e-4


def checked(problem: ZeroOneProblem, state: ZeroOneState) -> ZeroOneState:
    """The state with flat vectors of the right lengths. NaN is let through, as a finding."""
    if not isinstance(state, ZeroOneState):
        raise InputError(f"an L0/1 trace holds ZeroOneState records, not {type(state).__name__}")
    for reading in READINGS:
        validation.choice(reading, getattr(state, reading), ROWS)
    m, n = problem.X.shape
    return replace(
        state,
        u=answers.vector("u", state.u, m),
        z=answers.vector("z", state.z, n),
        w=answers.vector("w", state.w, n),
        b=float(answers.vector("b", state.b, 1)[0]),
        lam=answers.vector("lam", state.lam, m),
        v=answers.vector("v", state.v, n),
        sigma=validation.weight("sigma", state.sigma),
        eta=validation.weight("eta", state.eta),
    )


class Step:
    """The six comparisons of one iteration, in the solver's order, and notes on its variants."""

    def __init__(
        self, problem: ZeroOneProblem, transition: Transition[ZeroOneState], tolerance: float
    ) -> None:
        before, after = checked(problem, transition.before), checked(problem, transition.after)
        self._problem, self._iteration, self._tolerance = problem, transition.iteration, tolerance
        self._before, self._after = before, after
        self._at_w = replace(before, u=after.u, z=after.z)
        self._at_b = replace(self._at_w, w=after.w)
        self._at_dual = replace(self._at_b, b=after.b)
        self._sizes = exact.term_sizes(problem, before)
        # Where the weights should vanish, measure them against a small share of one row's pull.
        reach = np.abs(problem.X).max()
        self._least_weight = 1e-3 * self._sizes.max() * reach / (1 + reach**2)

        h = exact.free_u(problem, before)
        self._T, on_T = self._match_working_set(h)
        rescale = before.sigma / after.sigma
        self._argmins: dict[str, tuple[Array | float, Array | float]] = {
            "u": (self._cheaper((np.minimum(h, 0), h)), self._sizes),
            "z": (exact.best_z(before), self._weight_size(before.w, before.v)),
            "w": self._best_w(self._rows("w", self._T))[:2],
            "b": self._best_b(self._rows("b", self._T)),
        }
        u, z = (self._compare(name, *self._argmins[name]) for name in "uz")
        v = self._compare(
            "v",
            rescale * (before.v + before.eta * (after.z - after.w)),
            rescale * self._weight_size(before.v, after.z, after.w),
        )
        self.comparisons = {"u": u, "z": z, **on_T, "v": v}

    def handed_to(self, following: "Step") -> Iterator[BlockComparison]:
        """If σ changes before the very next iteration, λ1 = σv must stay as it was."""
        old, new = self._after, following._before
        if following._iteration == self._iteration + 1 and new.sigma != old.sigma:
            expected = old.v * old.sigma / new.sigma
            size = self._weight_size(expected)
            yield compare_block(
                self._iteration, "v", "(24)", expected, new.v, self._tolerance, scale=size
            )

    def against(self, blocks: "Blocks") -> Iterator[BlockComparison]:
        """The blocks against CVXPY's argmins, leaving out those that CVXPY got wrong."""
        if not all(math.isfinite(each.error) for each in self.comparisons.values()):
            return
        proposals: dict[str, Array | float] = {
            "u": self._cheaper(blocks.u(self._before)),
            "z": blocks.z(self._before),
            "w": blocks.w(self._at_w, self._rows("w", self._T)),
            "b": blocks.b(self._at_b, self._rows("b", self._T)),
        }
        for name, proposal in proposals.items():
            expected, size = self._argmins[name]
            accurate = np.all(np.abs(proposal - expected) <= _REFERENCE_TOLERANCE / 2 * size)
            if accurate and self.comparisons[name].verdict is not Verdict.INCONCLUSIVE:
                tolerance = max(_REFERENCE_TOLERANCE, 2 * self._tolerance)
                yield self._compare(name, proposal, size, tolerance)

    def undeclared_variants(self) -> Iterator[str]:
        """A sentence for each failed block that would pass under its other variant."""
        for name, compare in self._on_rows.items():
            if self.comparisons[name].verdict is Verdict.FAIL:
                other = "working_set" if getattr(self._before, f"{name}_rows") == "all" else "all"
                if compare(self._T | (other == "all")).verdict is Verdict.PASS:
                    equation = EQUATIONS[name]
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
        tried = []
        for T in (plain, *doubtful):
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
        size = state.sigma * exact.term_sizes(self._problem, state)
        return self._compare("lam", np.where(rows, moved, 0.0), size)

    def _cheaper(self, branches: tuple[Array, Array]) -> Array:
        found, tolerance = self._after.u, 10 * self._tolerance
        return exact.cheaper_branch(self._problem, self._before, branches, found, tolerance)

    def _weight_size(self, *vectors: Array) -> float:
        return float(np.fmax(np.abs(np.concatenate(vectors)).max(), self._least_weight))

    def _compare(
        self, name: str, expected: Array | float, size: Array | float, tolerance: float = 0.0
    ) -> BlockComparison:
        found, tolerance = getattr(self._after, name), tolerance or self._tolerance
        return compare_block(
            self._iteration, name, EQUATIONS[name], expected, found, tolerance, scale=size
        )
