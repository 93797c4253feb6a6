"""A report as plain text: the data, then each section's checks and runs, then the verdict."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from svmproblems import Status
from svmproblems.models import in_brief
from verify.audits.display import counted, seconds
from verify.audits.verdicts import Audit, Check, Verdict
from verify.reports import about, text
from verify.reports.record import Cell, DataSummary, DescentCurve, Report, RunRow, Section

_DESCENT_VALUES = 6


def render(report: Report, *, verbose: bool = False, encoding: str = "utf-8") -> str:
    """`verbose` adds the notes of checks that passed, the audits' figures, and every run's row."""
    return "\n".join(_Writer(verbose, encoding).report(report))


def render_marks(report: Report, explanations: Iterable[str], encoding: str) -> str:
    """Only the table of marks, with these sentences under it."""
    assert report.marks is not None
    writer = _Writer(False, encoding)
    lines = [
        *writer.data(report),
        *text.columns([report.marks.header, *report.marks.rows], encoding),
    ]
    cited = " or ".join(f"{about.PAPERS[key].authors}'s" for key in report.papers)
    said = [*explanations, *[f"Equation numbers are {cited}."] * bool(cited)]
    lines += ["", *(line for sentence in said for line in writer.say(sentence))]
    return "\n".join([*lines, *writer.verdict(report)])


def describe(data: DataSummary) -> list[str]:
    """What was read, in sentences."""
    read = f"{data.name}: {counted(data.rows, 'row')}, {counted(data.features, 'feature')}"
    if data.standardised is not None:
        read += " (standardised)" if data.standardised else " (not standardised)"
    if data.class_counts:
        counts = ", ".join(f"{name}: {count:,}" for name, count in data.class_counts.items())
        read += f"; label column '{data.label_name}' ({counts}, unlabeled: {data.without_class:,})"
    return [read, *data.notes]


def verdict_sentence(report: Report) -> str:
    return f"{report.verdict.upper()} ({tally(report)})"


def tally(report: Report) -> str:
    """It counts the answers if many were marked, and otherwise the checks."""
    if marks := report.marks:
        words = Counter(
            "skipped" if k is None else report.sections[k].verdict for k in marks.details
        )
        parts = [f"{words[word]:,} {word}" for word in (*Verdict, "skipped") if words[word]]
        return ", ".join(parts)
    counts = Counter(check.verdict for audit in report.audits for check in audit.checks)
    total, failed, unsettled = counts.total(), counts[Verdict.FAIL], counts[Verdict.INCONCLUSIVE]
    if not total:
        return "nothing was checked"
    checks = f"of {total:,} checks"
    doubt = f"{'is' if unsettled == 1 else 'are'} inconclusive"
    outcome = "failed" if failed else doubt if unsettled else "passed"
    if total == 1:
        return f"the only check {outcome}"
    if not (failed or unsettled):
        return f"all {total:,} checks passed"
    also = f", and {unsettled:,} {doubt}" if failed and unsettled else ""
    return f"{failed or unsettled:,} {checks} {outcome}{also}"


def _title(section: Section) -> str:
    """With whose equations it cites, since both papers have an (18) and a (22)."""
    if len(section.papers) != 1 or not section.audits:
        return section.title
    return f"{section.title}, in {about.PAPERS[section.papers[0]].authors}'s numbering"


@dataclass(frozen=True)
class _Writer:
    verbose: bool
    encoding: str

    def say(self, sentence: str, indent: int = 0) -> list[str]:
        return text.paragraph(sentence, self.encoding, indent)

    def report(self, report: Report) -> Iterator[str]:
        yield from self.data(report)
        for section in report.sections:
            yield ""
            yield from self.section(section)
        yield ""
        yield from self.verdict(report)

    def data(self, report: Report) -> Iterator[str]:
        for sentence in describe(report.data) if report.data else ():
            yield from self.say(sentence)

    def verdict(self, report: Report) -> Iterator[str]:
        if report.verdict is Verdict.PASS or report.marks:
            yield from self.say(report.meaning)
        for caveat in report.caveats:
            yield from self.say(caveat)
        yield f"Verdict: {verdict_sentence(report)}"

    def section(self, section: Section) -> Iterator[str]:
        settings = ", ".join(
            f"{name}={in_brief(value)}" for name, value in section.settings.items()
        )
        yield from self.say(": ".join(filter(None, (_title(section), settings))))
        if section.audits:
            yield from self.audits(section.audits)
        for sentence in _descents(section.descents):
            yield from self.say(sentence, 2)
        if section.runs:
            yield from self.runs(section)
        for table in section.tables:
            if table.title:
                yield from self.say(table.title, 2)
            yield from text.columns([table.header, *table.rows], self.encoding)
        for note in section.notes:
            yield from self.say(note, 2)

    def audits(self, audits: tuple[Audit, ...]) -> Iterator[str]:
        rows = [_check_row(check) for audit in audits for check in audit.checks]
        header = ("check", "equation", "value", "tolerance", "verdict")
        lines = iter(text.columns([header, *rows], self.encoding, indent=4))
        yield next(lines)
        for audit in audits:
            grade = f". Grade: {audit.grade}" if audit.grade else ""
            proved = ". The verdict on its coefficients is PROVED" * audit.proved
            yield from self.say(audit.subject + grade + proved, 2)
            for check in audit.checks:
                yield next(lines)
                if check.note and (self.verbose or check.verdict is not Verdict.PASS):
                    yield from self.say(check.note, 6)
            for sentence in self.remarks(audit):
                yield from self.say(sentence, 4)

    def remarks(self, audit: Audit) -> Iterator[str]:
        yield from audit.remarks()
        if self.verbose:
            known = audit.figures()
            yield "; ".join(f"{name}: {text.cell_text(value)}" for name, value in known.items())

    def runs(self, section: Section) -> Iterator[str]:
        tasks: dict[str, list[RunRow]] = {}
        for run in section.runs:
            tasks.setdefault(run.task, []).append(run)
        tabled, *others = [list(section.runs)] if self.verbose else tasks.values()
        yield from text.columns([run_header(section), *map(run_row, tabled)], self.encoding)
        for runs in others:
            yield from self.say(f"{runs[0].task}, seconds: {', '.join(map(_time, runs))}", 2)
        for note in dict.fromkeys(run.note for run in section.runs):
            yield from self.say(note, 4)


def _check_row(check: Check) -> tuple[Cell, ...]:
    verdict = check.verdict if check.verdict is Verdict.PASS else check.verdict.upper()
    return check.said or check.name, check.equation, *check.shown_figures(), verdict


def run_header(section: Section) -> tuple[str, ...]:
    error = f"{section.error_on} error".strip()
    return ("task", "solver", "status", "steps", "seconds", "objective", error, "nonzeros")


def run_row(run: RunRow) -> tuple[Cell, ...]:
    return (
        run.task,
        run.solver,
        run.status or "not run",
        run.iterations,
        None if run.seconds is None else seconds(run.seconds),
        run.objective,
        None if run.error is None else f"{run.error:.1%}",
        run.nonzeros,
    )


def _time(run: RunRow) -> str:
    if run.status is None or run.seconds is None:
        return f"{run.solver} not run"
    unfinished = "" if run.status is Status.CONVERGED else f" ({run.status})"
    return f"{run.solver} {seconds(run.seconds)}{unfinished}"


def _descents(descents: tuple[DescentCurve, ...]) -> Iterator[str]:
    """Runs that agree to the digits shown share a line."""
    solvers: dict[str, list[str]] = {}
    for descent in descents:
        values = [f"{value:.5g}" for value in descent.objectives]
        if len(values) > _DESCENT_VALUES:
            values[_DESCENT_VALUES - 2 : -1] = ["..."]
        solvers.setdefault(" → ".join(values), []).append(descent.solver)
    for path, names in solvers.items():
        who = "all runs" if 1 < len(names) == len(descents) else ", ".join(names)
        yield f"DCA descent of F ({who}): {path}"
