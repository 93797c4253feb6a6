"""One-line assertions for your own test suite. Only a pass passes: inconclusive does not."""

import os
from pathlib import Path
from typing import Any

from svmproblems import Problem
from svmproblems.exchange import Case, answer_from, read_case
from verify import suite
from verify.checking import declared
from verify.checking.findings import Finding, Skipped
from verify.checking.judge import Judge
from verify.checking.solvers import Solver, try_on_suite
from verify.matrices import paper_matrices
from verify.reports import finding_tables, terminal
from verify.reports.record import Report

__all__ = ["assert_correct", "assert_solves", "check", "paper_matrices"]


def check(case: Any, answer: Any, **options: Any) -> Finding:
    """What `python -m verify.check` finds, for an answer in memory.

    Args:
        case: a problem, a case or its file; or a Splitting, a DCProgram, or "FILE.py:NAME" of one.
        answer: coefficients, a solver's result, or a dict with the fields of an answer file. For
            a declared method it is the trace, or its file.
        options: `tolerance`, `solver`, `time_limit` and `exact`, as for `verify.audit`; for a
            splitting, `original`.
    """
    if declared.names_one(case):
        case = declared.load(str(case)).case.method
    if not isinstance(case, Case | Problem | str | os.PathLike):
        posed = declared.posed(case, original=options.pop("original", None))
        if isinstance(answer, str | os.PathLike):
            return declared.check_file(posed, Path(answer), Judge(**options))
        return declared.check(posed, answer, Judge(**options))
    if not isinstance(case, Case):
        case = Case(case) if isinstance(case, Problem) else read_case(case)
    return Judge(**options).check(case, answer_from(answer, case.problem))


def assert_correct(case: Any, answer: Any, **options: Any) -> None:
    """Raise AssertionError, with the report and the diagnosis, unless `check` gives a pass."""
    __tracebackhide__ = True
    if not (finding := check(case, answer, **options)):
        report = Report(
            command="", sections=(finding_tables.section_of(finding.case.name, finding),)
        )
        raise AssertionError(terminal.render(report))


def assert_solves(
    solver: Solver,
    model: str = "subproblem",
    *,
    variants: bool = True,
    family: bool = False,
    **options: Any,
) -> None:
    """Raise AssertionError unless the solver passes every case of the suite for this model.

    A variant of the paper's model is skipped, with a printed line, if the function cannot be told
    about it or `variants` is False. `family` says that a function which takes the problem follows
    all of its settings, and that one which takes the costs and `lam1` accepts vectors.
    """
    __tracebackhide__ = True
    judge, cases = Judge(**options), suite.cases(model, family=True)
    findings = []
    for case in cases:
        outcome = try_on_suite(solver, case, judge, variants=variants, family=family)
        if isinstance(outcome, Skipped):
            print(f"Skipped {case.name}: {outcome.reason}.")
        else:
            findings.append((case.name, outcome))
    if wrong := [(name, finding) for name, finding in findings if not finding]:
        lines = finding_tables.lines(finding_tables.table_of("case", wrong), "utf-8")
        heading = f"{len(wrong)} of {len(findings)} cases do not pass"
        raise AssertionError("\n".join([heading, *lines, *wrong[0][1].sentences]))
