"""Findings on one answer as a section, and on many as one table."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import replace

from svmproblems.exchange import Case
from verify.audits.verdicts import Verdict
from verify.checking.findings import Finding, Skipped
from verify.reports import about, text
from verify.reports.record import Cell, Section, Table

NamedFinding = tuple[str, Finding | Skipped]

COLUMNS = ("verdict", "objective", "finding")


def section_of(title: str, finding: Finding) -> Section:
    case, notes = finding.case, finding.sentences
    return Section(
        title=title,
        audits=finding.audits,
        settings=case.settings,
        notes=notes,
        diagnosis=tuple(each for each in notes if each not in finding.notes),
        papers=about.PAPERS_OF_MODEL[case.model] if isinstance(case, Case) else (),
    )


def meaning_of(findings: Iterable[Finding]) -> str:
    """What a pass means. An answer that could not be read is taken to be like the others."""
    found = list(findings)
    models = [each.case.model for each in found if each.judged and isinstance(each.case, Case)]
    return about.meaning(models or ["trace" for each in found if each or each.departure])


def marks_of(heading: str, findings: Sequence[NamedFinding]) -> Table:
    """The table of a report that starts with a section for each finding, in this order."""
    index = itertools.count()
    details = tuple(None if isinstance(each, Skipped) else next(index) for _, each in findings)
    return replace(table_of(heading, findings), details=details)


def table_of(heading: str, findings: Sequence[NamedFinding]) -> Table:
    rows: list[tuple[Cell, ...]] = []
    for given, finding in findings:
        name = given.replace("\n", "\\n")  # a file's name must not start a row of its own
        if isinstance(finding, Skipped):
            rows.append((name, "skipped", None, finding.reason))
            continue
        objectives = [each.objective for each in finding.audits if each.objective is not None]
        objective = objectives[-1] if objectives else None
        rows.append((name, shouted(finding.verdict), objective, " ".join(finding.summary.split())))
    return Table("", (heading, *COLUMNS), rows)


def shouted(verdict: Verdict) -> str:
    return str(verdict) if verdict is Verdict.PASS else verdict.upper()


def lines(table: Table, encoding: str) -> list[str]:
    return text.columns([table.header, *table.rows], encoding)
