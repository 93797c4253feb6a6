"""Judge each answer that the command names, and publish the findings."""

import argparse
import contextlib
import sys
from dataclasses import replace
from pathlib import Path

from cvxmodels import backends
from svmproblems.exchange import Case
from verify.audits.verdicts import Verdict
from verify.checking import solvers
from verify.checking.findings import Finding
from verify.checking.judge import Judge
from verify.commands import console, output, proofs
from verify.commands.check import marks, plans
from verify.reports import finding_tables, terminal
from verify.reports.record import DataSummary, Report, Section

_ONLY_VARIANTS = (
    "Only variants of the paper's model did not pass (see the cases' `surface` and other "
    "settings). If the solver is not meant for them, add --paper-only."
)


def run(arguments: argparse.Namespace) -> Verdict:
    judge = Judge(
        tolerance=arguments.tolerance,
        solver=backends.require(arguments.solver),
        time_limit=arguments.time_limit,
        exact=arguments.exact,
        watch=lambda: console.watching_a_search(announce),
    )
    plan, proved = plans.of(arguments, judge), proofs.ProofFiles(arguments.tolerance)
    outputs = [arguments.csv, *(proofs.with_companions(arguments.proof) if arguments.proof else ())]
    output.check_paths(arguments, *outputs, inputs=plan.inputs())
    rows = []
    # What her solver prints is kept out of the report.
    with console.progress() as announce, contextlib.redirect_stdout(sys.stderr):
        for name, job in plan.jobs:
            announce(name)
            found = job()
            if arguments.proof and isinstance(found, Finding):
                announce("proving the verdict")
                found = _with_proof(arguments, found, proved)
            rows.append((name, found))
    output.check_paths(arguments, *outputs, inputs=plan.inputs())
    verdict = _publish(arguments, replace(plan, caveats=[*plan.caveats, *proved.caveats]), rows)
    proved.write()
    return verdict


def _with_proof(
    arguments: argparse.Namespace, finding: Finding, proved: proofs.ProofFiles
) -> Finding:
    if finding.judged is None or not isinstance(finding.case, Case):
        proved.caveats.append("No proof was written: there are no final coefficients.")
        return finding
    (w, before), files = finding.judged, (arguments.case, arguments.answer)
    after = proved.attach(Path(arguments.proof), finding.case.problem, w, before, files)
    return replace(finding, audits=tuple(after if x is before else x for x in finding.audits))


def _publish(
    arguments: argparse.Namespace, plan: plans.MarkingPlan, rows: list[finding_tables.NamedFinding]
) -> Verdict:
    table = finding_tables.marks_of(plan.heading or "answer", rows)
    findings = [(name, each) for name, each in rows if isinstance(each, Finding)]
    caveats, skipped = list(plan.caveats), len(rows) - len(findings)
    if skipped:
        caveats.append(f"The verdict does not cover the {skipped} skipped: see the table.")
    wrong = [each.case for _, each in findings if not each and isinstance(each.case, Case)]
    if arguments.case is None and wrong and all(map(solvers.is_variant, wrong)):
        caveats.append(_ONLY_VARIANTS)
    sections = [
        finding_tables.section_of(f"{name}, for {each.case.title}", each) for name, each in findings
    ]
    if plan.heading:
        sections.append(Section(title=marks.TITLE, tables=(table,)))
    data = None
    if plan.case is not None:
        data = DataSummary.of_problem(plan.case.name, plan.case.problem)
        data = replace(data, notes=plan.case.notes)
    report = Report(
        command=arguments.command_line,
        sections=tuple(sections),
        title=_title(arguments, plan, sections[0] if len(findings) == 1 else None),
        meaning=finding_tables.meaning_of(each for _, each in findings),
        data=data,
        caveats=tuple(caveats),
    )
    shown = None
    if plan.heading and not arguments.verbose:
        shown = terminal.render_marks(report, _explanations(findings), console.encoding())
    verdict = output.publish(report, arguments, shown)
    if arguments.csv is not None:
        with console.ctrl_c_raises():
            marks.write(arguments.csv, table)
    return verdict


def _title(arguments: argparse.Namespace, plan: plans.MarkingPlan, only: Section | None) -> str:
    if arguments.function is not None:
        judged = f"the solver {arguments.function}"
    elif only and not plan.heading:
        return f"A check of {only.title}."
    else:
        judged = f"the answers in {arguments.answer or arguments.trace}"
    return f"A check of {judged}{f', for {plan.case.title}' if plan.case else ''}."


def _explanations(findings: list[tuple[str, Finding]]) -> list[str]:
    """Each slip in full, once, for the first answer that has it."""
    first: dict[str, str] = {}
    for name, finding in findings:
        for slip in finding.slips:
            first.setdefault(slip.key, f"{name}: {slip}")
    return list(first.values())
