"""Checks, and the audit that gathers them. Nothing passes by default, and NaN never passes."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Self

from svmproblems import GlobalInterval, Status
from svmproblems.validation import Array
from svmproblems.witness import Witness
from verify.audits.display import counted, seconds, templates
from verify.audits.slips import Slip


class Verdict(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    INCONCLUSIVE = "inconclusive"

    @classmethod
    def of_all(cls, verdicts: Iterable["Verdict"]) -> "Verdict":
        """Fail if any fails; pass only if there are some and all pass."""
        seen = set(verdicts)
        if cls.FAIL in seen:
            return cls.FAIL
        return cls.PASS if seen == {cls.PASS} else cls.INCONCLUSIVE


@dataclass(frozen=True)
class Check:
    """One measured value against its tolerance.

    Attributes:
        name: what holds if it passes. Programs can rely on it.
        note: what a reader should make of it.
        said: what happened, in a sentence that reports show in place of the name.
    """

    name: str
    equation: str
    value: float
    tolerance: float
    verdict: Verdict
    note: str = ""
    said: str = ""

    def shown_figures(self) -> tuple[str, str]:
        """The value and the tolerance. A check that is only true or false has neither."""
        if self.tolerance == 0 and not 0 < abs(self.value) < 1:
            return "", ""
        value = "-" if math.isnan(self.value) else f"{self.value:.3g}"
        return value, "-" if math.isnan(self.tolerance) else f"{self.tolerance:.4g}"

    @classmethod
    def at_most(
        cls, name: str, equation: str, value: float, tolerance: float, note: str = ""
    ) -> Self:
        """Pass if the value is finite and within the tolerance, and fail otherwise."""
        within = math.isfinite(value) and value <= tolerance
        verdict = Verdict.PASS if within else Verdict.FAIL
        return cls(name, equation, float(value), tolerance, verdict, note)

    @classmethod
    def converged(cls, solver: str, status: Status, iterations: int) -> Self:
        """The solver's own word. It cannot pass an answer, but it stops a run from passing."""
        name, said = "the solver converged", f"{solver} {ending(status, iterations)}"
        if status is Status.CONVERGED:
            return cls(name, "", 0.0, 0.0, Verdict.PASS, said=said)
        note = f"{solver} did not converge ({status}): {status.remedy}"
        return cls(name, "", 1.0, 0.0, Verdict.INCONCLUSIVE, note, said)


_ENDINGS = {
    Status.CONVERGED: "converged",
    Status.ITERATION_LIMIT: "was stopped",
    Status.TIME_LIMIT: "ran out of time",
    Status.INTERRUPTED: "was interrupted",
    Status.CYCLING: "was found to cycle",
    Status.INACCURATE: "ended inaccurately",
    Status.FAILED: "failed",
}


def ending(status: Status, iterations: int | None) -> str:
    """Such as "was stopped after 5 iterations"."""
    return _ENDINGS[status] + (f" after {counted(iterations, 'iteration')}" if iterations else "")


@dataclass(frozen=True, kw_only=True)
class BlockComparison:
    """One block of one iteration against its argmin, at the entry where they differ most.

    Attributes:
        block: the variable's name in the trace, such as "z".
        index: the worst entry, counted from 0; None for a scalar.
        error: the relative difference there.
        quantity: what `expected` and `found` are, if not the block itself.
        place: a prefix that says which solve of a longer run this is.
    """

    iteration: int
    block: str
    equation: str
    expected: float
    found: float
    error: float
    tolerance: float
    verdict: Verdict
    index: int | None = None
    quantity: str = ""
    place: str = ""

    def __str__(self) -> str:
        entry = self.block if self.index is None else f"{self.block}[{self.index}]"
        return (
            f"{self.place}iteration {self.iteration}, the {self.block} update {self.equation}: "
            f"expected {self.quantity or entry} = {self.expected:.9g}, found {self.found:.9g}"
        )


def _described(interval: GlobalInterval) -> str:
    """The first interval shown is the verified one. A solver's claim follows, as a claim."""
    proved = f"The lower end is verified, by {interval.proof}."
    claimed = (
        f" A lower end of {interval.lower:.7g} is {claim(interval.solver)}, and is not verified."
    )
    return (
        f"global optimum in [{interval.verified:.7g}, {interval.upper:.7g}] "
        f"({interval.status if interval.is_verified else 'open'}, {seconds(interval.seconds)} s). "
        + (proved if interval.verified > 0 else "No lower bound above 0 was verified.")
        + ("" if interval.is_verified else claimed)
    )


def claim(solver: str) -> str:
    """The words that go with every bound that only a solver vouches for."""
    return f"{solver}'s claim"


@dataclass(frozen=True, kw_only=True)
class ReferenceRun:
    """One call of a reference solver, or one that was left out.

    Attributes:
        task: what it was to solve, such as "DCA step 2".
        status: None if it was not run, and then `note` says why.
        objective: recomputed from its coefficients; NaN if it gave none.
    """

    solver: str
    task: str
    status: Status | None
    seconds: float = 0.0
    objective: float = math.nan
    note: str = ""


@dataclass(frozen=True, eq=False, kw_only=True)
class Audit:
    """The judgement of one answer or trace.

    Attributes:
        subject: what was judged, in a few words.
        objective: recomputed from the answer's coefficients.
        lower_bound: a verified bound on the optimum, if one is known; never a solver's claim.
        better_point: coefficients with a lower objective, if some are in hand.
        witness: the multipliers behind the bound on (18), or on an L0/1 answer's pattern.
        proved: whether the verdict on the coefficients was also proved in exact arithmetic.
        grade: for a nonconvex model, how good the answer is, in words.
        interval: around a nonconvex model's global optimum, if one was asked for.
        departure: the first block of a trace that is wrong, if any.
        departures: the first of each wrong block.
        slips: the formulas that the wrong blocks of a declared method follow.
        references: the reference solves behind the checks, with their times.
        facts: measured figures that decide no verdict, by name.
        notes: sentences for the reader.
    """

    subject: str
    checks: tuple[Check, ...]
    objective: float | None = None
    lower_bound: float | None = None
    better_point: Array | None = field(default=None, repr=False)
    witness: Witness | None = field(default=None, repr=False)
    proved: bool = False
    grade: str | None = None
    interval: GlobalInterval | None = field(default=None, repr=False)
    departure: BlockComparison | None = None
    departures: tuple[BlockComparison, ...] = ()
    slips: tuple[Slip, ...] = ()
    references: tuple[ReferenceRun, ...] = field(default=(), repr=False)
    facts: Mapping[str, float] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @property
    def verdict(self) -> Verdict:
        return Verdict.of_all(check.verdict for check in self.checks)

    def __bool__(self) -> bool:
        """True only for a pass, so that `assert audit(...)` cannot pass a wrong answer."""
        return self.verdict is Verdict.PASS

    def _repr_html_(self) -> str:
        """How a notebook shows it: a fragment that carries its own style."""
        return templates().get_template("notebook.html").render(audit=self)

    def remarks(self) -> Iterator[str]:
        """The sentences that go under the checks."""
        if interval := self.interval:
            yield _described(interval)
        yield from self.notes

    def figures(self) -> dict[str, float]:
        """What was measured besides the checks."""
        facts = {"objective": self.objective, "lower bound": self.lower_bound}
        if (interval := self.interval) and not interval.is_verified:
            facts[f"lower bound ({claim(interval.solver)})"] = interval.lower
        facts |= self.facts
        return {name: value for name, value in facts.items() if value is not None}
