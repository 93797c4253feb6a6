"""L0/1 verdicts where doubles mislead. The truth is counted in Fractions."""

import json
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from algorithms.zero_one import solve_zero_one
from cvxmodels.zero_one import solve_fixed_pattern
from cvxmodels.zero_one_exact import solve_zero_one_exact
from svmproblems import ZeroOneProblem, arithmetic, rational
from svmproblems.exchange import read_case
from tests.zero_one_cases import nasty, noisy
from verify.audits.zero_one import audit_zero_one
from verify.certificates import zero_one_rational
from verify.certificates.zero_one import ZeroOnePoint, certify

FAULTS = Path(__file__).parents[2] / "faults" / "verdicts"


def stored(name):
    answer = json.loads((FAULTS / f"{name}.answer.json").read_text())
    return read_case(FAULTS / f"{name}.json").problem, answer


def kept(problem, coefficients):
    *w, b = map(Fraction, coefficients)
    f = [sum(Fraction(a) * c for a, c in zip(x, w, strict=True)) + b for x in problem.X]
    return np.array([1 - int(y) * each <= 1e-6 for y, each in zip(problem.y, f, strict=True)])


def assert_refuted(problem, answer, **options):
    audit = audit_zero_one(problem, answer, **options)
    assert audit.verdict == "fail"
    assert kept(problem, audit.better_point)[kept(problem, answer)].all()
    assert np.abs(audit.better_point[:-1]).sum() < (1 - 1e-6) * np.abs(answer[:-1]).sum()
    return audit


def test_a_row_that_only_rounding_keeps_is_lost():
    problem, answer = stored("timestamps_l01")
    assert assert_refuted(problem, answer).objective == pytest.approx(30.053282)
    claim = replace(solve_zero_one(problem), w=np.array(answer[:2]), b=answer[2])
    check = audit_zero_one(problem, replace(claim, objective=20.053282)).checks[0]
    assert (check.verdict, check.name) == ("fail", "the stated objective is true")


@pytest.mark.parametrize("solver", ["CLARABEL", None])
def test_a_row_that_only_rounding_loses_is_kept(solver):
    assert audit_zero_one(*stored("cancelling_l01"), solver=solver)


def test_the_margins_tolerance_is_applied_exactly():
    # u = 1e-6 ∓ 1e-30 on the first row.
    problem = ZeroOneProblem([[1, 1, 1], [-1, 0, 0]], [1, -1])
    assert ZeroOnePoint(problem, np.array([1, -1e-6, 1e-30, 0])).kept[0]
    assert not ZeroOnePoint(problem, np.array([1, -1e-6, -1e-30, 0])).kept[0]


def test_a_column_that_rounding_hides_is_not_forgiven():
    """The pull on the second column is 4, in sums of 1e16. An allowance would take it for 0."""
    X = [[1, 1e16 + 8], [1, -1e16 + 8], [-1, 1e16], [-1, -1e16]]
    problem = ZeroOneProblem(X, [1, 1, -1, -1], c=5)
    assert certify(ZeroOnePoint(problem, np.array([1.0, 0, 0])), np.ones(4)).gap >= 0.75


def test_where_no_doubles_are_better_the_better_point_is_rational():
    x, last_bits = np.array([-7, -1, -7, -4]), np.array([1, 3, -1, 1]) * 2.0**-50
    problem = ZeroOneProblem(np.column_stack([x, x + last_bits]), [1, 1, -1, -1])
    answer = [-(2.0**52) - 2, 2.0**52, -13]
    assert isinstance(assert_refuted(problem, answer).better_point[0], Fraction)


@pytest.mark.parametrize("seed", range(30))
def test_the_rational_simplex_matches_highs_from_any_start(seed):
    problem, rng = nasty(seed), np.random.default_rng(seed)
    point = ZeroOnePoint(
        problem, 3 * solve_zero_one(problem, effort=0, max_iterations=200).coefficients
    )
    guide = ZeroOnePoint(problem, rng.normal(size=problem.n_coefficients))
    found = list(zero_one_rational.proposals(point, guide, lambda: 1.0))
    assert bool(found) == point.w.any()
    for vertex, _, rho in found[-1:]:
        least = np.abs(solve_fixed_pattern(problem, point.kept).w).sum()
        assert rational.nearest(np.abs(vertex[:-1]).sum()) == pytest.approx(least, rel=1e-6)
        assert certify(point, rho).rho.sum() == pytest.approx(least, rel=1e-6)


@pytest.mark.parametrize("seed", range(8))
def test_on_hostile_columns_the_tolerance_divides_pass_from_fail(seed):
    plain = noisy(seed, rows=300, features=4, c=1e4)
    X = plain.X * [1e3, 1e8, 1e-3, 1] + [1.7e12, 0, 0, 0]
    problem = ZeroOneProblem(np.column_stack([X, X[:, 3] * (1 + 1e-12)]), plain.y, plain.c)
    fit = solve_zero_one(problem, effort=0, max_iterations=200)
    assert audit_zero_one(problem, fit, solver=None)

    def scaled(factor):
        row = ZeroOnePoint(problem, fit.coefficients).active.argmax()
        return arithmetic.with_intercept(factor * fit.w, problem.X[row], factor * problem.y[row])

    assert audit_zero_one(problem, scaled(1 + 0.95e-6), solver=None)
    assert_refuted(problem, scaled(1 + 1.05e-6), solver=None)


def test_highs_claims_no_bound_that_a_faint_direction_could_break():
    twins, answer = stored("cancelling_l01")
    problem = replace(twins, c=1e11)
    assert (
        solve_zero_one_exact(problem, 10).lower <= ZeroOnePoint(problem, np.array(answer)).objective
    )
