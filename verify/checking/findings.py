"""All that was found out about one answer."""

from dataclasses import dataclass, replace
from typing import Any, Self

from svmproblems.exchange import Case
from svmproblems.validation import Array
from verify.audits.slips import Slip, merged
from verify.audits.verdicts import Audit, BlockComparison, Check, Verdict


@dataclass(frozen=True)
class Skipped:
    """A case or a file that has its row in the table, and no part in the verdict."""

    reason: str


@dataclass(frozen=True, eq=False)
class DeclaredCase:
    """A Splitting or a DCProgram, and perhaps the CVXPY problem from which it was derived."""

    method: Any
    name: str
    original: Any = None

    @property
    def title(self) -> str:
        return self.name

    @property
    def settings(self) -> dict[str, Any]:
        return {}


@dataclass(frozen=True, eq=False)
class Finding:
    """The audits give the verdict. The slips only explain it.

    Attributes:
        judged: the final coefficients with the one of the audits that is about them, if any.
    """

    case: Case | DeclaredCase
    audits: tuple[Audit, ...]
    slips: tuple[Slip, ...] = ()
    notes: tuple[str, ...] = ()
    judged: tuple[Array, Audit] | None = None

    @classmethod
    def without_answer(
        cls, case: Case | DeclaredCase, cause: str, verdict: Verdict = Verdict.FAIL
    ) -> Self:
        """For a solver that raised, or a file among many that cannot be read."""
        check = Check("there is a usable answer", "", 1.0, 0.0, verdict, cause)
        check = replace(check, said="there is no usable answer")
        return cls(case, (Audit(subject=case.title, checks=(check,)),))

    @property
    def verdict(self) -> Verdict:
        return Verdict.of_all(audit.verdict for audit in self.audits)

    def __bool__(self) -> bool:
        return self.verdict is Verdict.PASS

    @property
    def departure(self) -> BlockComparison | None:
        return next((audit.departure for audit in self.audits if audit.departure), None)

    @property
    def checks(self) -> list[Check]:
        return [check for audit in self.audits for check in audit.checks]

    @property
    def first_failure(self) -> Check | None:
        """The check that holds a trace's first departure, or else the first that fails."""
        failed = [check for check in self.checks if check.verdict is Verdict.FAIL]
        placed = [check for check in failed if check.note == str(self.departure)]
        return next(iter(placed + failed), None)

    @property
    def summary(self) -> str:
        """A few words for a table: the slip, or the place, or the check, or the grade."""
        place = ""
        if departure := self.departure:
            place = (
                f"{departure.block} update {departure.equation}, iteration {departure.iteration}"
            )
        slips = merged(self.slips)
        if any(slip.block for slip in slips):
            first = self.departure and self.departure.block
            said = "; ".join(slip.name if slip.block == first else slip.headline for slip in slips)
        else:
            said = " or ".join(slip.name for slip in slips)
        if reasons := list(filter(None, [place, said])):
            return ": ".join(reasons)
        doubtful = (check for check in self.checks if check.verdict is not Verdict.PASS)
        if check := self.first_failure or next(doubtful, None):
            return check.note or check.name
        return next((audit.grade for audit in self.audits if audit.grade), "")

    @property
    def sentences(self) -> tuple[str, ...]:
        """Where it goes wrong, and why."""
        said = [f"First wrong update: {self.departure}."] if self.departure else []
        wrong = dict.fromkeys(each.block for audit in self.audits for each in audit.departures)
        said += [f"Wrong updates: {', '.join(wrong)}."] * (len(wrong) > 1)
        said += [f"Diagnosis: {slip}" for slip in merged(self.slips)]
        return (*said, *self.notes)
