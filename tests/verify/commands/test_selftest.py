from dataclasses import replace

import pytest

from svmproblems.exchange import Answer
from verify.mutants import catalogue, controls, trials

BUG = next(bug for bug in catalogue.BUGS if bug.key == "threshold-without-sigma")
CONTROL = controls.CONTROLS[0]


@pytest.fixture
def selftest(run, monkeypatch):
    def selftest(bug, control):
        monkeypatch.setattr(catalogue, "BUGS", (bug,))
        monkeypatch.setattr(controls, "CONTROLS", (control,))
        return run("selftest")

    return selftest


def failed(outcome):
    return [check["name"] for check in outcome.report["checks"] if check["verdict"] == "fail"]


def test_it_prints_the_check_that_catches_a_bug(selftest):
    outcome = selftest(BUG, CONTROL)
    assert outcome.code == 0
    assert "a threshold without 1/σ * (33) each sGS-ADMM block is its argmin z, " in outcome.text


def test_a_bug_that_is_not_caught_fails_it(selftest):
    harmless = replace(BUG, start={"sigma": 1.0})
    outcome = selftest(harmless, CONTROL)
    assert (outcome.code, "NOT CAUGHT" in outcome.out) == (1, True)
    assert len(failed(outcome)) == 3


def test_a_right_answer_that_is_rejected_fails_it(selftest):
    wrong = replace(
        CONTROL, answer=lambda case: Answer(-trials.reference_answer(case).coefficients)
    )
    assert failed(selftest(BUG, wrong)) == ["of 1 right answers, not passed"]
