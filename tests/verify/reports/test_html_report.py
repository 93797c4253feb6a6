import base64
import html
import re

import numpy as np
import pytest

from svmproblems import Status
from verify.audits.verdicts import Audit, Check, Verdict
from verify.commands.compare import COMMAND
from verify.reports import html_report
from verify.reports.record import (
    DataSummary,
    FittedSurface,
    Report,
    ResidualHistory,
    RunRow,
    Section,
    Table,
)

MARKUP = '<i>"a" & {{ 7 * 7 }} $b$</i>'
GOOD = Check.at_most("the gap", "(18)", 1e-9, 1e-6)
BAD = Check.at_most("the z update", "(33)", 0.25, 1e-6, "expected 1, found 2")
OPEN = Check("the bound", "", np.nan, 1e-6, Verdict.INCONCLUSIVE)


def page_of(*checks, **more):
    section = Section(title="model", audits=(Audit(subject="answer", checks=checks),))
    return html_report.render(Report(command="run it", sections=(section,), **more))


def banner(page):
    return re.search(r"<body[^>]*>\s*(<header.*</header>)", page, re.DOTALL)[1]


def pictures(page):
    found = re.findall(r'alt="([^"]*)" src="data:image/svg\+xml;base64,([^"]*)"', page)
    return {html.unescape(alt): base64.b64decode(data).decode() for alt, data in found}


@pytest.mark.parametrize(
    ("checks", "heading"),
    [([GOOD], "✓ PASS"), ([GOOD, OPEN, BAD], "✗ FAIL"), ([OPEN], "? INCONCLUSIVE"), ([], "? INC")],
)
def test_the_verdict_comes_first_in_words(checks, heading):
    assert f"<h1>{heading}" in banner(page_of(*checks))


def test_the_banner_names_what_did_not_pass_failures_first():
    top = banner(page_of(GOOD, *[OPEN] * 9, BAD, caveats=("no reference was run",)))
    assert top.index("the z update") < top.index("the bound")
    assert "and 2 more" in top
    assert "no reference was run" in top
    assert "the gap" not in top


def test_a_check_shows_its_equation_value_tolerance_and_note():
    page = page_of(BAD, seed=0, versions={"numpy": "9.9"})
    for part in ["(33)", "0.25", "1e-06", "expected 1, found 2", "run it", "Seed: 0", "numpy 9.9"]:
        assert part in page


def test_users_text_stays_text_everywhere():
    text = MARKUP
    check = Check(text, text, 1.0, 0.0, Verdict.FAIL, text)
    audit = Audit(subject=text, checks=(check,), grade=text, notes=(text,), facts={text: 1.0})
    run = RunRow(task=text, solver=text, ours=True, status=Status.CONVERGED, seconds=1.0, note=text)
    section = Section(
        title=text,
        audits=(audit,),
        settings={text: text},
        runs=(run, run),
        tables=(Table(text, (text,), [(text,)]),),
        surface=FittedSurface(
            Q=np.eye(3), b=np.ones(3), c=0.0, X=np.eye(3), y=np.array([1, -1, 0])
        ),
        notes=(text,),
    )
    data = DataSummary(
        name=text,
        rows=3,
        features=3,
        labeled=2,
        unlabeled=1,
        feature_names=(text,) * 3,
        credit=text,
    )
    page = html_report.render(Report(command=text, sections=(section,), data=data, caveats=(text,)))
    for written in (page, audit._repr_html_(), pictures(page)["Q, b and c: 6 of 10 nonzero"]):
        assert "<i>" not in written
        assert text in html.unescape(written)


def test_an_audit_displays_with_its_own_style():
    shown = Audit(subject="answer", checks=(BAD,), objective=1.5)._repr_html_()
    for part in ["<style>", "✗ fail", "the z update", "objective: 1.5"]:
        assert part in shown


def test_compare_writes_one_page_with_its_plots(tmp_path):
    path = tmp_path / "report.html"
    assert COMMAND.main(["iris", "--html", str(path)]) == 0
    page = path.read_text(encoding="utf-8")
    titles = list(pictures(page))
    assert {"F by DCA step", "Time"} <= set(titles)
    assert {"sGS-ADMM, the start", "sGS-ADMM, DCA step 1", "L0/1 ADMM"} <= set(titles)
    (sparsity,) = [svg for title, svg in pictures(page).items() if title.startswith("Q, b and c")]
    assert "petal" in sparsity
    assert "python -m verify.compare iris" in page
    assert "<script" not in page
    assert all(
        link.startswith(("data:", "#")) for link in re.findall(r'(?:src|href)="([^"]*)', page)
    )


def test_a_long_run_shows_its_first_and_last_solves_only():
    solves = (ResidualHistory(f"step {k}", (1, 2), (1, 1), {"gap": (1, 0.1)}) for k in range(99))
    figures = html_report.figures(Section(title="", residuals=tuple(solves)))
    assert [each.axes[0].get_title("left") for each in figures] == ["step 0", "step 1", "step 98"]


def test_an_unwritable_page_is_refused_before_the_work(tmp_path, capsys):
    assert COMMAND.main(["iris", "--html", str(tmp_path / "none" / "report.html")]) == 2
    printed = capsys.readouterr()
    assert "there is no folder" in printed.err
    assert not printed.out
