"""One answer to one case: every audit that applies to it, and then the diagnosis."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from svmproblems.exchange import Answer, Case, Trace
from svmproblems.method import last_state, method_of
from svmproblems.validation import Array
from verify.audits.answers import checked_tolerance
from verify.audits.intervals import Watcher
from verify.audits.references import DEFAULT_TIME_LIMIT
from verify.audits.slips import Slip, distinct
from verify.audits.verdicts import Audit, BlockComparison, Check, Verdict
from verify.checking import limits, own_matrices, traces
from verify.checking.claims import audit_claims
from verify.checking.findings import Finding
from verify.checking.multipliers import judge_multipliers
from verify.diagnosis.answers import EXPLAIN, Diagnosis
from verify.diagnosis.formulas import wrong_formulas
from verify.models import rules_for
from verify.models.dispatch import audit

# An unexplained answer this close to the optimum may just be unfinished.
_CLOSE = 0.05


@dataclass(frozen=True, kw_only=True)
class Judge:
    """The options of `verify.audit`, and whether to look for the cause of a failure.

    `watch` surrounds each audit, and gives its `progress`.
    """

    tolerance: float = 1e-6
    solver: str = "CLARABEL"
    time_limit: float | None = DEFAULT_TIME_LIMIT
    exact: float | None = None
    diagnose: bool = True
    watch: Callable[[], AbstractContextManager[Watcher | None]] = nullcontext

    def __post_init__(self) -> None:
        checked_tolerance(self.tolerance)

    def check(self, case: Case, answer: Answer) -> Finding:
        work = _Work(self, case)
        if case.matrices:
            work.matrices()
        work.notes += answer.notes
        if answer.trace:
            answer = work.trace(answer)
        if answer.trace_fault:
            work.unusable_trace(answer.trace_fault)
        if answer.coefficients is None:
            work.notes.append("Only the trace was judged: there are no final coefficients.")
        else:
            work.coefficients(answer.coefficients, answer)
        slips = tuple(distinct(work.slips))
        return Finding(case, tuple(work.audits), slips, tuple(work.notes), work.judged)

    def mark(self, case: Case, answer: Answer) -> Finding:
        """`check`, where a solution was asked for: a right trace alone is not a pass."""
        finding = self.check(case, answer)
        if answer.coefficients is not None:
            return finding
        cause = "a trace, but no final coefficients"
        missing = Finding.without_answer(case, cause, Verdict.INCONCLUSIVE)
        return replace(finding, audits=(*missing.audits, *finding.audits))


@dataclass(eq=False)
class _Work:
    judge: Judge
    case: Case
    audits: list[Audit] = field(default_factory=list)
    slips: list[Slip] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    wrong_matrices: dict[str, Array] = field(default_factory=dict)
    replayed: Audit | None = None
    judged: tuple[Array, Audit] | None = None

    @property
    def options(self) -> dict[str, Any]:
        return {name: getattr(self.judge, name) for name in ("tolerance", "solver", "time_limit")}

    def matrices(self) -> None:
        judged = own_matrices.audit_matrices(self.case, self.judge.tolerance)
        self.audits.append(judged)
        if judged.verdict is Verdict.FAIL and self.judge.diagnose:
            self.slips += own_matrices.matrix_slips(self.case, self.judge.tolerance)
            given = own_matrices.shaped(self.case)
            self.wrong_matrices = {k: x for k, x in given.items() if np.isfinite(x).all()}

    def trace(self, answer: Answer) -> Answer:
        """The answer in the paper's notation."""
        problem, w = self.case.problem, answer.coefficients
        trace, self.replayed, notation = traces.replayed(
            problem, answer.trace, inner_solver=rules_for(problem).proposer(), **self.options
        )
        self.audits.append(self.replayed)
        if self.replayed.departure:
            self._explain_trace(trace, self.replayed, self.replayed.departure)
        if w is not None and notation.order:
            # She may have put her answer in the paper's order, and not her iterates.
            end = method_of(trace).coefficients(last_state(trace))[0]
            readings = w, notation.coefficients(problem, w)
            if (w := min(readings, key=lambda x: float(np.linalg.norm(x - end)))) is readings[1]:
                self.notes.append("The answer was read in the trace's order of coefficients.")
        return replace(answer, coefficients=w, trace=trace)

    def unusable_trace(self, fault: str) -> None:
        note = f'{fault}. If it is of another method, set trace_method = "other"'
        check = Check("the trace can be replayed", "", 1.0, 0.0, Verdict.INCONCLUSIVE, note)
        self.audits.append(Audit(subject="the trace", checks=(check,)))

    def _explain_trace(self, trace: Trace, judged: Audit, departure: BlockComparison) -> None:
        problem = self.case.problem
        slips: list[Slip] = []
        if self.judge.diagnose:
            seconds = self.judge.time_limit or DEFAULT_TIME_LIMIT
            slips, doubts = wrong_formulas(problem, trace, judged, self.judge.tolerance, seconds)
            self.notes += doubts
        self.slips += slips
        if not slips and departure.error < 1e-3:
            self.notes.append(
                "The difference is small. An inexact inner solve, single precision or a trace "
                "saved with few digits would cause it too: --tolerance allows for those."
            )
        if not slips and [each.block for each in judged.departures] == ["w_next"]:
            self.notes.append(
                "The steps are neither Algorithm 1's, nor boosted, nor proximal with one weight. "
                'For another variant, declare a cvxmodels.DCProgram, or set trace_method = "other".'
            )
        if not slips and len(set(traces.sigmas(trace))) > 1:
            self.notes.append("σ varies: each iterate must carry the σ that it was computed with.")

    def coefficients(self, w: Array, answer: Answer) -> None:
        problem, exact = self.case.problem, self.judge.exact
        if exact is not None and rules_for(problem).is_convex:
            self.notes.append("(18) is convex, so its certified gap is global without --exact.")
        with self.judge.watch() as progress:
            asked: dict[str, Any] = {
                "inner_solver": rules_for(problem).proposer(),
                "progress": progress,
            }
            judged = audit(problem, w, exact=exact, **asked, **self.options)
        self.audits.append(judged)
        self.judged = w, judged
        if judged.objective is not None and np.isfinite(w).all():
            claims = audit_claims(problem, w, answer, judged.objective, self.judge.tolerance)
            self.audits += [] if claims is None else [claims]
        limit = None
        if answer.path:
            path = limits.RunOfIterates(self.case, answer.path, judged)
            self.notes.append(path.note)
            limit = path.slip(w)
        if judged.verdict is Verdict.FAIL and self.judge.diagnose and np.isfinite(w).all():
            self._explain(w, answer.trace, judged, limit)
        if answer.multipliers is not None:
            self._multipliers(w, answer.multipliers, answer.multipliers_name, judged)

    def _multipliers(self, w: Array, given: Array, name: str, judged: Audit) -> None:
        if judged.verdict is not Verdict.PASS:
            self.notes.append("The multipliers are judged only once the coefficients pass.")
            return
        if (conditions := rules_for(self.case.problem).multiplier_conditions(w)) is None:
            self.notes.append("The multipliers were not judged: at a tie, (18) is not unique.")
            return
        checked, slips = judge_multipliers(conditions, given, name, self.judge.tolerance)
        self.audits.append(checked)
        self.slips += slips

    def _explain(self, w: Array, trace: Trace, failed: Audit, limit: Slip | None) -> None:
        """`limit` is what the iterates of w say of the run's end."""
        problem = self.case.problem
        if self.replayed is not None and self.replayed.departure and not self.wrong_matrices:
            return
        if self.replayed is not None and (
            slip := traces.unfinished(problem, trace, w, self.replayed)
        ):
            self.slips.append(slip)
            return
        diagnosis = Diagnosis(
            problem=problem,
            w=w,
            failed=failed,
            sigma=[self.case.sigma, *traces.sigmas(trace)][-1],
            matrices=self.wrong_matrices,
            **self.options,
        )
        self.slips += EXPLAIN[self.case.model](diagnosis)
        if self.slips:
            self.notes += [limit.evidence] if limit and limit.key == "wrong-limit" else []
            return
        if limit:
            self.slips.append(limit)
            return
        said = "None of the usual slips explains the answer."
        if not diagnosis.complete:
            said = "Not every slip was tried: the case is too large. Try a case of the suite."
        excess = max(check.value for check in failed.checks if check.verdict is Verdict.FAIL)
        if excess < _CLOSE:
            said += (
                f" It is close, off by {excess:.1e}: stopping early would look like this, and so "
                "would a small error in the model. Run longer, and see whether the gap falls."
            )
        self.notes.append(said if trace else f"{said} A trace shows the first wrong update.")
