import json
import math

import numpy as np
import pytest

from svmproblems import Status, ZeroOneProblem
from verify.audits import display
from verify.audits.verdicts import Audit, Check
from verify.reports import json_report, terminal, text
from verify.reports.record import DataSummary, DescentCurve, Report, RunRow, Section

GOOD = Check.at_most("γ is small", "(17)", 1e-9, 1e-6, "quiet note")
BAD = Check.at_most("the gap", "(18)", math.nan, 1e-6, "loud note")
DATA = DataSummary.of_problem("\x1b[2Jdata", ZeroOneProblem(np.eye(2), [1, -1]))


def report(*checks, caveats=(), **section):
    audit = Audit(subject="it", checks=checks, objective=math.inf, facts={"n": np.int64(3)})
    sections = (Section(title="model", audits=(audit,), **section),)
    return Report(command="repeat me", sections=sections, data=DATA, caveats=caveats)


@pytest.mark.parametrize(
    ("checks", "verdict"), [((GOOD,), "pass"), ((GOOD, BAD), "fail"), ((), "inconclusive")]
)
def test_both_writers_give_the_same_verdict(checks, verdict):
    assert terminal.render(report(*checks)).splitlines()[-1].split()[1] == verdict.upper()
    assert json.loads(json_report.render(report(*checks)))["verdict"] == verdict


def test_json_is_strict_and_has_its_promised_fields():
    document = json.loads(json_report.render(report(GOOD, BAD)), parse_constant=pytest.fail)
    assert document["format_version"] == 1
    assert [(c["name"], c["value"], c["tolerance"], c["verdict"]) for c in document["checks"]] == [
        ("γ is small", 1e-9, 1e-6, "pass"),
        ("the gap", None, 1e-6, "fail"),
    ]
    sizes = [document["data"][name] for name in ("rows", "features", "labeled", "unlabeled")]
    assert sizes == [2, 2, 2, 0]
    assert document["versions"]["numpy"] == np.__version__


def test_notes_of_passing_checks_need_verbose():
    assert "loud note" in terminal.render(report(GOOD, BAD))
    assert "quiet note" not in terminal.render(report(GOOD, BAD))
    assert "quiet note" in terminal.render(report(GOOD, BAD), verbose=True)


def test_an_ascii_console_gets_aligned_columns_and_no_control_codes():
    lines = terminal.render(report(GOOD, BAD), encoding="ascii").splitlines()
    assert all(line.isascii() and line.isprintable() for line in lines)
    good, bad = (line for line in lines if "(17)" in line or "(18)" in line)
    assert "gamma is small" in good
    assert good.index("(17)") == bad.index("(18)")
    assert text.printable("‖w‖₁ Żak 类", "cp1252") == r"||w||1 Zak \u7c7b"


def test_runs_that_were_skipped_or_unfinished_are_shown_as_such():
    runs = (
        RunRow(task="fit", solver="A", ours=False, status=None, note="too large"),
        RunRow(task="step", solver="B", ours=True, status=Status.TIME_LIMIT, seconds=1.0),
    )
    descents = (DescentCurve("A", (3.0, 2.0)), DescentCurve("B", (3.0, 1.0)))
    shown = terminal.render(report(GOOD, runs=runs, descents=descents, caveats=("Mind B.",)))
    for words in ("not run", "too large", "B 1.0 (time limit)", "(B): 3 → 1", "B.\nVerdict"):
        assert words in shown


STOPPED = Check.converged("sGS-ADMM", Status.ITERATION_LIMIT, 1)


@pytest.mark.parametrize(
    ("checks", "words"),
    [
        ((GOOD,), "PASS (the only check passed)"),
        ((GOOD, GOOD), "PASS (all 2 checks passed)"),
        ((GOOD, STOPPED), "INCONCLUSIVE (1 of 2 checks is inconclusive)"),
        ((BAD, STOPPED, STOPPED), "FAIL (1 of 3 checks failed, and 2 are inconclusive)"),
    ],
)
def test_the_verdict_is_a_sentence(checks, words):
    assert terminal.verdict_sentence(report(*checks)) == words


def test_a_solvers_ending_is_said_in_words_and_keeps_its_name_in_json():
    found = report(Check.converged("it", Status.CONVERGED, 2000), STOPPED)
    shown = " ".join(terminal.render(found).split())
    assert "it converged after 2,000 iterations pass" in shown
    assert "sGS-ADMM was stopped after 1 iteration INCONCLUSIVE" in shown
    checks = json.loads(json_report.render(found))["checks"]
    assert [(c["name"], c["value"]) for c in checks] == [
        ("the solver converged", k) for k in (0, 1)
    ]


def test_no_time_is_rounded_to_zero():
    times = [display.seconds(time) for time in (4.2e-5, 0.1, 0.254, 9.99, 1234.5)]
    assert times == ["0.000042", "0.10", "0.25", "10", "1,234"]


def test_a_long_name_pushes_no_verdict_off_the_screen():
    lines = "\n".join(text.columns([("ann.txt", "pass"), ("x" * 145, "FAIL")])).splitlines()
    assert lines == ["  ann.txt  pass", "  " + "x" * 145, "           FAIL"]
