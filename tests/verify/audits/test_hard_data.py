"""Verdicts on (18) and (11) where rank or rounding is in doubt."""

import dataclasses
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import cvxmodels
import verify
from svmproblems import S3VMProblem, Subproblem, rational
from svmproblems.exchange import read_case
from tests.s3vm_cases import pencil_problem, random_linearisation, small_problem
from verify.audits.claims import objective_check
from verify.certificates import gap, precise, s3vm
from verify.certificates.exact_dual import ExactDual

FAULTS = Path(__file__).parents[2] / "faults" / "verdicts"
TWINS = read_case(FAULTS / "twin_columns.json").problem
BETTER_THAN_ZERO = np.array([256.0, -256, 256, 0, 0, -1])


def test_a_real_direction_between_twin_columns_is_not_taken_for_null():
    known = s3vm.subproblem_objective(TWINS, BETTER_THAN_ZERO)
    assert known == pytest.approx(588.9)
    assert gap.lower_bound(TWINS, np.zeros(6), np.full(8, 100.0)) <= known
    assert verify.audit(TWINS, np.zeros(6), solver=None).verdict == "inconclusive"
    for options in ({}, {"solver": None, "candidates": [BETTER_THAN_ZERO]}):
        audit = verify.audit(TWINS, np.zeros(6), **options)
        assert audit.verdict == "fail"
        assert audit.lower_bound <= known


@pytest.mark.parametrize(
    ("name", "optimum"), [("year_column", 0.00221688), ("two_timestamps", 3.506827)]
)
def test_the_high_precision_solver_finds_and_proves_the_optimum(name, optimum):
    sub = read_case(FAULTS / f"{name}.json").problem
    bracket = gap.Bracket(sub, 1e-6)
    barely_right = s3vm.Enclosure(optimum, 0.0, optimum * 1.1)
    precise.settle(bracket, barely_right, lambda: 1.0)
    assert bracket.lower == pytest.approx(optimum, rel=2e-6)
    assert 0 <= bracket.gap(bracket.best) < 1e-9


@pytest.mark.parametrize("penalty", ["capped", "none"])
@pytest.mark.parametrize("surface", ["full", "diagonal", "linear"])
def test_raw_timestamps_get_a_verdict_both_ways(surface, penalty):
    easy = small_problem(surface=surface, penalty=penalty)
    X = easy.X * [3e7, 1, 1] + [1.7e9, 0, 0]
    sub = random_linearisation(dataclasses.replace(easy, X_labeled=X[:8], X_unlabeled=X[8:]))
    bracket = gap.Bracket(sub, 1e-6)
    precise.settle(bracket, s3vm.Enclosure(1.0, 0.0, np.inf), lambda: 1.0)
    w = bracket.point.astype(float)
    assert verify.audit(sub, w).verdict == "pass"
    assert verify.audit(sub, 1.001 * w).verdict == "fail"


def test_where_no_doubles_do_better_the_better_point_holds_fractions():
    """The optimum has c = −(2^54 + 2)/6, and doubles of that size are half a unit apart."""
    X = 2.0**54 + np.c_[[-4.0, 8.0]]
    sub = Subproblem.labeled_only(S3VMProblem(X, [-1, 1], [], penalty="none", surface="linear"))
    best_doubles = verify.audit(sub, [0.0, 0.0]).better_point
    while (audit := verify.audit(sub, best_doubles)).better_point.dtype != object:
        best_doubles = audit.better_point
    assert audit.verdict == "fail"
    assert "doubles cannot hold" in audit.checks[0].note
    assert isinstance(audit.better_point[0], Fraction)
    assert s3vm.subproblem_objective(sub, audit.better_point) == pytest.approx(1 / 72)


def test_the_exact_bound_allows_for_nothing():
    dual = ExactDual(Subproblem.labeled_only(pencil_problem(penalty="none")))
    mu, v = rational.exact([0.5, 0.5]), rational.exact([0, 1, 0])
    assert dual.bound(mu, v) == 0.5
    off = rational.exact([0.5, np.nextafter(0.5, 1)])
    assert dual.bound(off, v) == dual.bound(4 * mu, 4 * v) == dual.bound(-mu, -v) == 0
    assert (
        0.5 - 1e-15 < dual.bound(*dual.repaired(off, v, rational.exact([1, 1]), lambda: 1)) <= 0.5
    )


def test_a_point_below_a_bound_refutes_it_for_good(monkeypatch):
    sub = Subproblem.labeled_only(pencil_problem())
    almost, right = np.array([0, 1 + 1e-7, 0]), np.array([0.0, 1, 0])
    monkeypatch.setattr(gap, "lower_bound", lambda *_, **__: 0.6 + 1e-7)
    assert verify.audit(sub, almost, solver=None).verdict == "pass"
    audit = verify.audit(sub, almost, candidates=[right])
    assert (audit.verdict, audit.lower_bound) == ("inconclusive", 0)
    assert "lies below a bound" in audit.checks[0].note


def test_the_sides_of_unlabeled_rows_are_settled_where_f_cancels():
    X = 2.0**40 + np.c_[[1.0, -1.0, 3.0]]
    problem = S3VMProblem(X[:2], [1, -1], X[2:], penalty="none", surface="linear")
    assert verify.audit(problem, [1, -(2.0**40)]).grade == "local minimiser"


@pytest.mark.parametrize("whole", [False, True], ids=["(18)", "(11)"])
@pytest.mark.parametrize("factor", [0.5, 1 + 3e-6, -1, np.nan, np.inf])
def test_a_false_objective_fails_a_right_point(whole, factor):
    problem = small_problem() if whole else random_linearisation(small_problem())
    result = (cvxmodels.solve_s3vm if whole else cvxmodels.solve_subproblem)(problem)
    assert verify.audit(problem, result)
    audit = verify.audit(problem, dataclasses.replace(result, objective=factor * result.objective))
    failed = [check.name for check in audit.checks if check.verdict == "fail"]
    assert failed == ["the stated objective is true"]


def test_a_false_assignment_fails_but_a_tied_row_may_go_either_way():
    problem = pencil_problem(unlabeled=[[2.0], [0.0], [-2.0]], surface="linear")
    result = dataclasses.replace(
        cvxmodels.solve_s3vm(problem), w=np.array([1.0, 0]), objective=0.62, trace=()
    )

    def verdict(assignment, on=problem):
        claimed = dataclasses.replace(result, assignment=np.array(assignment))
        return verify.audit(on, claimed).verdict

    assert verdict([1, 1, -1]) == verdict([1, -1, -1]) == "pass"
    assert verdict([-1, 1, -1]) == verdict([1, 0, -1]) == verdict([1, -1]) == "fail"
    assert verdict([1, 1, -1], dataclasses.replace(problem, balance=(0, 0.3))) == "fail"


def test_a_stated_objective_that_rounding_may_explain_neither_passes_nor_fails():
    verdicts = [objective_check(x, 1.0, 1e-3, 1e-6, "(18)").verdict for x in (1, 1.0005, 1.002)]
    assert verdicts == ["pass", "inconclusive", "fail"]
