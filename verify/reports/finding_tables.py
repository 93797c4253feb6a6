"""Findings on one answer as a section, and on many as one table."""

from collections import Counter
from collections.abc import Sequence

from verify.audits.verdicts import Verdict
from verify.checking.findings import Finding, Skipped
from verify.reports import text
from verify.reports.record import Cell, Section, Table

NamedFinding = tuple[str, Finding | Skipped]

COLUMNS = ("verdict", "objective", "finding")


def section_of(title: str, finding: Finding) -> Section:
    settings = finding.case.settings
    return Section(title=title, audits=finding.audits, settings=settings, notes=finding.sentences)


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


def tally(verdicts: Sequence[Verdict], skipped: int = 0) -> str:
    counts = Counter(verdicts)
    parts = ", ".join(f"{counts[verdict]} {verdict}" for verdict in Verdict if counts[verdict])
    parts += f", {skipped} skipped" if skipped else ""
    return f"Verdict: {Verdict.of_all(verdicts).upper()} ({parts})"


def lines(table: Table, encoding: str) -> list[str]:
    return text.columns([table.header, *table.rows], encoding)
