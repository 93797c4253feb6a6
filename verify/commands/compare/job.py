"""What the comparison of one model is given, and what it gives back."""

import argparse
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from svmproblems import Problem, S3VMProblem, Status, ZeroOneProblem
from svmproblems.datasets import Split
from svmproblems.models import model_of
from svmproblems.validation import Array
from verify.audits.verdicts import Audit, ending
from verify.commands.console import Announce, watching_a_search
from verify.commands.proofs import ProofFiles
from verify.reports.record import Section

_USUAL_SETTINGS = ("c", "c1", "c2", "lam", "lam1", "surface", "penalty")


@dataclass
class ReferenceAccount:
    """The time that the references may use, and what was left out, with the reasons."""

    seconds: float
    spent: float = 0.0
    left_out: dict[str, None] = field(default_factory=dict)
    reasons: dict[str, None] = field(default_factory=dict)
    unsupported: dict[str, None] = field(default_factory=dict)

    def record(self, task: str, status: Status | None, note: str = "") -> None:
        """A reference that did not come to an end has checked nothing."""
        if status in (None, Status.TIME_LIMIT, Status.ITERATION_LIMIT, Status.FAILED):
            self.left_out[task] = None
            self.reasons[note.rstrip(".") or str(status)] = None

    def caveats(self) -> tuple[str, ...]:
        if not self.left_out:
            return tuple(self.unsupported)
        why = "; ".join(self.reasons) if self.seconds else "--time-limit 0"
        stopped = f"Left out, wholly or in part: CVXPY on {', '.join(self.left_out)} ({why})."
        return (*self.unsupported, stopped)


@dataclass(frozen=True)
class Comparison:
    """The options and the data. `reserve` is the references' time that is kept for later jobs.

    `proof` is the file to which a proof of this model's answer is to go, among `proofs`.
    """

    arguments: argparse.Namespace
    split: Split
    announce: Announce
    account: ReferenceAccount
    proofs: ProofFiles
    reserve: float = 0.0
    proof: Path | None = None

    def seconds(self, share: float = 1.0) -> float:
        """A share of what is left, so that one slow reference does not starve the next."""
        return share * max(0.0, self.account.seconds - self.account.spent - self.reserve)

    def judging(self, share: float, *, cross_check: bool = True) -> dict[str, Any]:
        """The options of an audit."""
        return {
            "tolerance": self.arguments.tolerance,
            "solver": self.arguments.solver if cross_check else None,
            "time_limit": self.seconds(share),
        }

    def leave_out(self, *lines: str) -> None:
        """For what cannot take this variant of the model."""
        self.account.unsupported |= dict.fromkeys(lines)

    def audit(self, problem: Problem, answer: Any, share: float, **options: Any) -> Audit:
        from verify.models.dispatch import audit

        with watching_a_search(self.announce) as progress:
            judged = audit(problem, answer, progress=progress, **options, **self.judging(share))
        return self.charged(judged)

    def proved(self, problem: Problem, w: Array, audit: Audit) -> Audit:
        if self.proof is None:
            return audit
        self.announce("proving the verdict")
        return self.proofs.attach(self.proof, problem, w, audit)

    def charged(self, audit: Audit) -> Audit:
        for run in audit.references:
            self.account.spent += run.seconds
            self.account.record(audit.subject, run.status, run.note)
        return audit


class Compared(NamedTuple):
    """`decision_values` has an entry for each row of the data set, and `fit` judges their model."""

    section: Section
    decision_values: Array
    fit: Audit
    caveats: tuple[str, ...] = ()


def shown_settings(problem: S3VMProblem | ZeroOneProblem) -> dict[str, Any]:
    """The counts of rows, the usual settings, and any other that departs from the paper's."""
    model = model_of(problem)
    shown = {*_USUAL_SETTINGS, *model.departures(problem)}
    counts = {"labeled": problem.n_rows - problem.n_unlabeled}
    counts |= {"unlabeled": problem.n_unlabeled} if model.assigns else {}
    return counts | {name: x for name, x in model.settings_of(problem).items() if name in shown}


def stopped_as(status: Status, iterations: int | None = None) -> str:
    """A run's words in the chart of times."""
    return "" if status is Status.CONVERGED else ending(status, iterations).removeprefix("was ")


def brief(audit: Audit) -> Audit:
    """The notes of a pass go with its last check, whose note the terminal shows only with -v."""
    if not audit:
        return audit
    *others, last = audit.checks
    note = " ".join(filter(None, (last.note and f"{last.note}.", *audit.notes)))
    return replace(audit, checks=(*others, replace(last, note=note)), notes=())


def joined(subject: str, *audits: Audit) -> Audit:
    """Several audits of one run under one heading. The first gives the objective and the grade."""
    return replace(
        audits[0],
        subject=subject,
        checks=tuple(check for audit in audits for check in audit.checks),
        departure=next((audit.departure for audit in audits if audit.departure), None),
        references=tuple(run for audit in audits for run in audit.references),
        facts={name: value for audit in audits for name, value in audit.facts.items()},
        notes=tuple(note for audit in audits for note in audit.notes),
    )
