import math

import numpy as np
import pytest

from svmproblems import GlobalInterval, Status
from verify.audits.blocks import block_check, compare_block, first_departure
from verify.audits.grades import Stationarity, grade, quality_checks, vetted
from verify.audits.verdicts import Audit, Check, Verdict


def interval(lower):
    return GlobalInterval(
        lower=lower, upper=9, coefficients=None, status=Status.TIME_LIMIT, solver="SCIP", seconds=0
    )


@pytest.mark.parametrize(
    ("objective", "lower", "words"),
    [
        (2, 2, "critical; global (SCIP's claim)"),
        (2.00001, 2, "critical; within 0.00050% of global (SCIP's claim)"),
        (2.0822, 2, "critical; within 4.2% of global (SCIP's claim)"),
        (8, 0.5, "critical; within 1,500% of global (SCIP's claim)"),
        (2, 0, "critical"),
        (2, 3, "critical"),
        (math.nan, 2, "critical"),
    ],
)
def test_a_grade_claims_only_what_the_interval_proves(objective, lower, words):
    given = {"trivial": False, "objective": objective, "interval": interval(lower)}
    assert grade(Stationarity.CRITICAL, **given) == words


def test_trivial_is_said_even_of_the_global_optimum():
    words = grade(
        Stationarity.LOCAL_MINIMISER, trivial=True, objective=2, interval=interval(2), detail="γ*"
    )
    assert words == "trivial (a constant classifier); local minimiser (γ*); global (SCIP's claim)"


@pytest.mark.parametrize("lower", [1, 2])
def test_unsettled_stationarity_is_given_no_distance_to_the_optimum(lower):
    words = grade(Stationarity.UNSETTLED, trivial=False, objective=2, interval=interval(lower))
    assert words == "stationarity not settled"


def test_any_point_in_hand_refutes_a_bound():
    point, claimed = np.ones(2), interval(2)
    refuted = vetted(claimed, point, 1.9, 1e-6)
    assert (refuted.lower, refuted.upper, refuted.status) == (0, 1.9, Status.FAILED)
    assert refuted.coefficients is point
    assert grade(Stationarity.CRITICAL, trivial=False, objective=2, interval=refuted) == "critical"
    (check,) = quality_checks("", trivial=False, objective=2, best_known=1.9, interval=claimed)
    assert check.verdict == "inconclusive"
    assert "SCIP's claim" in check.note
    assert vetted(claimed, point, 2 - 1e-9, 1e-6).lower == 2 - 1e-9


def test_a_solvers_bound_is_shown_as_its_claim():
    audit = Audit(subject="", checks=(), lower_bound=0, interval=interval(2))
    assert audit.figures() == {"lower bound": 0, "lower bound (SCIP's claim)": 2}
    assert "SCIP's claim, and is not verified" in next(audit.remarks())
    assert Audit(subject="", checks=(), lower_bound=2).figures() == {"lower bound": 2}


def test_a_beaten_constant_and_a_contradicted_bound_are_inconclusive():
    def verdicts(**given):
        return [check.verdict for check in quality_checks("(11)", objective=2, **given)]

    assert verdicts(trivial=True) == verdicts(trivial=True, best_known=2) == ["pass"]
    assert verdicts(trivial=True, best_known=1.9) == ["inconclusive"]
    assert verdicts(trivial=False, best_known=1.9, interval=interval(1)) == []
    assert verdicts(trivial=False, interval=interval(3)) == ["inconclusive"]


def test_the_first_departure_is_named_with_expected_against_found():
    comparisons = [
        compare_block(1, "w", "(29)", [1, 2], [1, 2 + 1e-9], 1e-6),
        compare_block(2, "z", "(33)", [1, 2], [1, 2.5], 1e-6),
        compare_block(3, "b", "(22)", 1, 100, 1e-6),
    ]
    check = block_check("blocks", "all", comparisons)
    assert (check.verdict, check.equation, check.value) == ("fail", "(33)", 0.25)
    assert check.note == "iteration 2, the z update (33): expected z[1] = 2, found 2.5"
    assert first_departure(comparisons[:1]) is None
    assert block_check("blocks", "all", comparisons[:1]).verdict == "pass"


def test_nan_and_doubt_never_pass():
    assert compare_block(1, "z", "", [0, 0], [0, 0], 1e-6).verdict == "pass"
    assert compare_block(1, "z", "", [0, 0], [0, 1e-30], 1e-6).verdict == "fail"
    assert compare_block(1, "z", "", [1, 2], [1, np.nan], 1e-6, trusted=False).verdict == "fail"
    for doubtful in (
        compare_block(1, "z", "", [np.nan], [1], 1e-6),
        compare_block(1, "z", "", [1], [2], 1e-6, scale=np.inf),
        compare_block(1, "z", "", [1], [1], 1e-6, trusted=False),
    ):
        assert block_check("blocks", "", [doubtful]).verdict == "inconclusive"
    assert Check.at_most("gap", "", math.nan, 1).verdict == "fail"
    assert Audit(subject="nothing", checks=()).verdict is Verdict.INCONCLUSIVE
