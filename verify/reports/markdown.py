"""A report's tables and notes as Markdown."""

import re
from collections.abc import Iterator, Sequence

from verify.reports import about, terminal, text
from verify.reports.record import Cell, Report

_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$]")


def render(report: Report) -> str:
    return "\n\n".join(_blocks(report)) + "\n"


def _blocks(report: Report) -> Iterator[str]:
    yield f"    {' '.join(report.command.split())}"
    yield from map(_escaped, filter(None, [report.title]))
    for paper in map(about.PAPERS.__getitem__, report.papers):
        yield f"{paper.authors} ({paper.year}), *{paper.title}*, doi:{paper.doi}."
    for section in report.sections:
        if section.tables or section.notes:
            yield f"## {_escaped(section.title)}"
        for table in section.tables:
            if table.title:
                yield f"### {_escaped(table.title)}"
            rule = "|---" * len(table.header) + "|"
            yield "\n".join([_row(table.header), rule, *map(_row, table.rows)])
        yield from map(_escaped, section.notes)
    yield from map(_escaped, filter(None, [report.meaning, *report.caveats]))
    yield f"Verdict: {terminal.verdict_sentence(report)}"


def _row(cells: Sequence[Cell]) -> str:
    return f"| {' | '.join(_escaped(text.cell_text(cell)) for cell in cells)} |"


def _escaped(words: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.printable(words).split()))
