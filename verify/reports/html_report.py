"""A report as one HTML page that needs no other file, runs no script and fetches nothing."""

from collections.abc import Iterator
from dataclasses import dataclass

from matplotlib.figure import Figure

from svmproblems.models import in_brief
from verify import plots
from verify.audits import display
from verify.audits.verdicts import Verdict
from verify.plots.canvas import data_url
from verify.reports import terminal, text
from verify.reports.record import DataSummary, Report, Section

_MOST_CONCERNS = 8
_MOST_HISTORIES = 3
_HALF_PAGE_INCHES = 6


@dataclass(frozen=True)
class _Picture:
    description: str
    url: str
    half: bool

    @classmethod
    def of(cls, figure: Figure) -> "_Picture":
        title = figure.axes[0].get_title("left")
        return cls(title, data_url(figure), figure.get_figwidth() < _HALF_PAGE_INCHES)


def render(report: Report) -> str:
    concerns = [
        (audit, check)
        for verdict in (Verdict.FAIL, Verdict.INCONCLUSIVE)
        for audit in report.audits
        for check in audit.checks
        if check.verdict is verdict
    ]
    page = display.templates().get_template("report.html")
    return page.render(
        report=report,
        verdict=terminal.verdict_sentence(report),
        data=terminal.describe(report.data) if report.data else (),
        concerns=concerns,
        most_concerns=_MOST_CONCERNS,
        sections=[
            (section, list(map(_Picture.of, figures(section, report.data))))
            for section in report.sections
        ],
        run_header=terminal.run_header,
        run_rows=lambda runs: map(terminal.run_row, runs),
        cell_text=text.cell_text,
        setting=in_brief,
    )


def figures(section: Section, data: DataSummary | None = None) -> Iterator[Figure]:
    """The plots of whatever the section holds."""
    if section.descents:
        yield plots.descent({descent.solver: descent.objectives for descent in section.descents})
    histories = [history for history in section.residuals if history.iterations]
    del histories[_MOST_HISTORIES - 1 : -1]  # of a long DCA run, the first solves and the last
    for history in histories:
        yield plots.residuals(history.iterations, history.blocks, title=history.title)
    if surface := section.surface:
        yield plots.picture(
            plots.Quadric(surface.Q, surface.b, surface.c),
            surface.X,
            surface.y,
            names=data.feature_names if data else None,
            class_names=tuple(data.class_counts if data else ()) or ("−1", "+1"),
        )
    timed = [
        (f"{run.task}: {run.solver}", run.seconds, run.ours)
        for run in section.runs
        if run.status is not None and run.seconds is not None
    ]
    if len(timed) > 1:
        yield plots.timings(timed)
