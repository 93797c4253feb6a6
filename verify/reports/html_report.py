"""A report as one HTML page that needs no other file, runs no script and fetches nothing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from matplotlib.figure import Figure

from svmproblems.models import in_brief
from verify import plots
from verify.audits import display
from verify.audits.verdicts import Verdict
from verify.plots.canvas import data_url
from verify.reports import about, terminal, text
from verify.reports.record import DataSummary, FittedSurface, Report, Section

_MOST_CONCERNS = 8
_MOST_HISTORIES = 3
_HALF_PAGE_INCHES = 6
_SHORT_NAME = 12
_WORST_FIRST = (Verdict.FAIL, Verdict.INCONCLUSIVE, Verdict.PASS)
_LONG_WORD = re.compile(r"\S{20}")
_EQUATION = re.compile(r"\((?=\d|Step )")


@dataclass(frozen=True)
class _Picture:
    description: str
    url: str
    half: bool
    caption: str

    @classmethod
    def of(cls, figure: Figure) -> "_Picture":
        title, half = figure.axes[0].get_title("left"), figure.get_figwidth() < _HALF_PAGE_INCHES
        return cls(title, data_url(figure), half, str(figure.get_label()))


def render(report: Report) -> str:
    concerns = [
        (index, audit, check)
        for verdict in (Verdict.FAIL, Verdict.INCONCLUSIVE)
        for index, section in enumerate(report.sections)
        for audit in section.audits
        for check in audit.checks
        if check.verdict is verdict
    ]
    page = display.templates().get_template("report.html")
    return page.render(
        report=report,
        tally=terminal.tally(report),
        data=terminal.describe(report.data) if report.data else (),
        papers=about.PAPERS,
        concerns=concerns,
        most_concerns=_MOST_CONCERNS,
        pictures=lambda section: list(map(_Picture.of, figures(section, report.data))),
        worst_first=lambda audits: sorted(audits, key=lambda x: _WORST_FIRST.index(x.verdict)),
        cite=lambda section: partial(_cited, section.papers),
        run_header=terminal.run_header,
        run_rows=lambda runs: map(terminal.run_row, runs),
        cell_text=text.cell_text,
        has_long_word=_LONG_WORD.search,
        setting=in_brief,
    )


def _cited(papers: tuple[str, ...], equation: str) -> str:
    """(18) as (SQ 18), where the section is about one paper."""
    if len(papers) != 1:
        return equation
    return _EQUATION.sub(f"({papers[0]}\N{NO-BREAK SPACE}", equation)


def figures(section: Section, data: DataSummary | None = None) -> Iterator[Figure]:
    """The plots of whatever the section holds. A figure's label is its caption."""
    if section.descents:
        yield plots.descent({descent.solver: descent.objectives for descent in section.descents})
    histories = [history for history in section.residuals if len(history.iterations) > 1]
    del histories[_MOST_HISTORIES - 1 : -1]  # of a long DCA run, the first solves and the last
    for history in histories:
        yield plots.residuals(history.iterations, history.blocks, title=history.title)
    if section.surface:
        yield _answer(section.surface, data)
    timed = [
        plots.Timing(f"{run.task}: {run.solver}", run.seconds, run.ours, run.stopped)
        for run in section.runs
        if run.status is not None and run.seconds is not None
    ]
    if len(timed) > 1:
        yield plots.timings(timed)


def _answer(surface: FittedSurface, data: DataSummary | None) -> Figure:
    classes = tuple(data.class_counts if data else ()) or ("−1", "+1")
    figure = plots.picture(
        plots.Quadric(surface.Q, surface.b, surface.c),
        surface.X,
        surface.y,
        names=data.feature_names if data else None,
        class_names=classes,
        legend_columns=1 if max(map(len, classes)) > _SHORT_NAME else 2,
        units=data.units if data else None,
        truth=surface.truth,
    )
    scaled = data and data.standardised and len(surface.b) != 2
    units = " The coefficients are those of the standardised columns." if scaled else ""
    figure.set_label(surface.caption + units)
    return figure
