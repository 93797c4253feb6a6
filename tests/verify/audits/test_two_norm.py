"""The ℓ2 model (9), and costs by row under both norms, through all three derivations."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.svm import SVC

from algorithms.branch import active_set
from algorithms.estimators import ZeroOneSVM
from algorithms.zero_one import run_admm, solve_zero_one, steps
from benchmarks.oracle.program import double
from benchmarks.oracle.zero_one import ZeroOneTruth
from cvxmodels import backends
from cvxmodels.zero_one import solve_fixed_pattern, solve_hinge
from cvxmodels.zero_one_exact import big_m, big_m_bound, solve_zero_one_exact
from svmproblems import MissingExtraError, Status, TooLargeError, ZeroOneProblem
from svmproblems.rational import rounded
from svmproblems.zero_one_records import TwoNormState
from tests.zero_one_cases import line, nasty, noisy, standardised
from verify.audits.zero_one import audit_zero_one
from verify.audits.zero_one_admm import audit_admm
from verify.audits.zero_one_ladder import ladder
from verify.certificates import zero_one_rational
from verify.certificates.zero_one import ZeroOnePoint, certify

NORMS = pytest.mark.parametrize("norm", ["l1", "l2"])


def l2(problem):
    return replace(problem, norm="l2")


def uneven(problem, norm):
    return replace(problem, c=np.resize([0.5, 3, 0, 1, 2], problem.n_rows), norm=norm)


def test_pencil_case_gives_up_the_outlier():
    fit = solve_zero_one(l2(line(c=2)))
    assert fit.coefficients == pytest.approx([1, 0], abs=1e-12)
    assert (fit.objective, fit.status) == (pytest.approx(2.5), Status.CONVERGED)
    assert fit.rho == pytest.approx([0, 0.5, 0.5, 0, 0])


def test_the_audit_names_model_9_and_keeps_its_witness():
    audit = audit_zero_one(l2(line(c=2)), [1, 0])
    assert audit
    assert "(9)" in audit.subject
    assert {check.equation for check in audit.checks} == {"(9)"}
    assert (audit.facts["½‖w‖²"], audit.facts["γ*"]) == pytest.approx((0.5, 25 / 4))
    assert audit.witness.multipliers == pytest.approx([0, 0.5, 0.5, 0, 0])
    assert 0.5 - 1e-12 < audit.witness.lower <= 0.5


def test_each_residual_sees_a_point_that_is_not_stationary():
    certificate = certify(ZeroOnePoint(l2(line()), np.array([2.0, 0])), np.array([0, 1.0, 1, 0, 0]))
    assert (certificate.gap, certificate.kkt, certificate.prox) == pytest.approx([0.75] * 3)


@given(st.lists(st.floats(), min_size=5, max_size=5))
def test_no_proposal_proves_more_than_the_least_norm(proposal):
    certificate = certify(ZeroOnePoint(l2(line()), np.array([2.0, 0.0])), np.array(proposal))
    assert certificate.lower <= 0.5
    assert certificate.gap >= 0.75


@pytest.mark.parametrize("solver", ["CLARABEL", None])
@pytest.mark.parametrize(("excess", "verdict"), [(0.99e-6, "pass"), (1.01e-6, "fail")])
def test_the_tolerance_is_a_share_of_half_the_square(excess, verdict, solver):
    assert audit_zero_one(l2(line()), [(1 + excess) ** 0.5, 0], solver=solver).verdict == verdict


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_a_square_beyond_the_doubles_is_still_judged(scale):
    problem = ZeroOneProblem([[-scale], [scale]], [-1, 1], norm="l2")
    right, wrong = (ZeroOnePoint(problem, np.array([w / scale, 0])) for w in (1, 1.01))
    assert certify(right, np.ones(2)).gap < 1e-12
    assert audit_zero_one(problem, wrong.coefficients, solver=None).verdict == "fail"


@pytest.mark.parametrize("solver", ["CLARABEL", None])
def test_an_answer_for_the_other_norm_fails(solver):
    one, two = standardised("iris"), l2(standardised("iris"))
    for problem, other in ((one, two), (two, one)):
        answer = solve_zero_one(other, effort=0.1).coefficients
        assert audit_zero_one(other, answer, solver=solver)
        assert audit_zero_one(problem, answer, solver=solver).verdict == "fail"


@NORMS
def test_a_row_that_costs_nothing_holds_nothing_in_place(norm):
    problem = ZeroOneProblem([[-2], [-1], [1], [2]], [-1, -1, 1, 1], [5, 0, 5, 5], norm)
    assert audit_zero_one(problem, [1, 0]).verdict == "fail"
    fit = solve_zero_one(problem)
    assert fit.coefficients == pytest.approx([2 / 3, 1 / 3])
    assert audit_zero_one(problem, fit).facts["rows inside the margin"] == 1
    assert audit_zero_one(problem, fit)


@NORMS
def test_gamma_is_largest_when_dear_rows_carry_more(norm):
    # The twins share ρ = ½ as 1 : 2, so that 2c/ρ² is 72 on both.
    problem = ZeroOneProblem([[-1], [1], [1]], [-1, 1, 1], [100, 1, 4], norm)
    assert audit_zero_one(problem, [1, 0]).facts["γ*"] == pytest.approx(72, rel=1e-6)


@NORMS
@pytest.mark.parametrize("seed", range(2))
def test_the_search_and_the_mixed_integer_model_reach_the_exact_optimum(norm, seed):
    problem = uneven(noisy(seed, rows=10, features=2), norm)
    optimum = double(ZeroOneTruth(problem).optimum)
    assert solve_zero_one(problem).objective == pytest.approx(optimum)
    interval = solve_zero_one_exact(problem, 30)
    assert (interval.lower, interval.upper) == pytest.approx((optimum, optimum), rel=2e-6)
    assert interval.solver == {"l1": "HIGHS", "l2": "SCIP"}[norm]


def test_big_m_by_pencil():
    # Row 2 and its neighbour cost 1.5, which leaves ‖w‖ ≤ 2, and the outlier is 5 away.
    problem = replace(line(), c=[1.5, 3, 1, 0.5, 3], norm="l2")
    assert big_m(problem, 3.5) == pytest.approx([2, 1, 10, 12, 5])


def test_a_bound_far_below_a_rows_cost_is_not_the_solvers_noise():
    problem = l2(nasty(60, 12))
    assert big_m_bound(problem).lower <= solve_zero_one(problem).objective < 1e-12


def test_without_scip_only_the_exact_solver_is_refused(monkeypatch):
    monkeypatch.setattr(backends, "installed", lambda solver: solver != "SCIP")
    assert audit_zero_one(l2(line(0.01)), [0, 1])
    with pytest.raises(MissingExtraError):
        solve_zero_one_exact(l2(line()), 1)


def test_the_hinge_rung_is_scikit_learns_svm():
    problem = uneven(noisy(0), "l2")
    rows = problem.costs > 0
    svm = SVC(kernel="linear", tol=1e-9).fit(problem.X[rows], problem.y[rows], problem.costs[rows])
    assert solve_hinge(problem).w == pytest.approx(svm.coef_[0], abs=1e-5)


@NORMS
def test_the_ladder_is_in_order(norm):
    problem = uneven(noisy(1), norm)
    fit = solve_zero_one(problem)
    rungs = ladder(problem, fit)
    assert rungs[1].kind == {"l1": "LP", "l2": "QP"}[norm]
    assert 0 < rungs[-1].value < fit.objective
    assert all(rung.objective >= fit.objective * (1 - 1e-6) for rung in rungs[:-1])


@pytest.mark.parametrize(("rows", "features"), [(40, 3), (8, 20), (150, 6)])
def test_the_rational_method_matches_cvxpy_from_a_poor_start(rows, features):
    X = np.random.default_rng(0).normal(size=(rows, features)).round(1) + 0.05
    problem = ZeroOneProblem(X, np.sign(X[:, 0]), norm="l2")
    point = ZeroOnePoint(problem, 30 * np.eye(features + 1)[0])
    *_, (vertex, _, rho) = zero_one_rational.proposals(point, point, lambda: 1.0)
    reference = solve_fixed_pattern(problem, point.kept)
    assert rounded(vertex) == pytest.approx(reference.coefficients, rel=1e-6, abs=1e-6)
    assert certify(point, rho).lower == pytest.approx(reference.objective, rel=1e-8)


@pytest.mark.parametrize("seed", range(20))
def test_nasty_data_end_certified(seed):
    problem = l2(nasty(seed))
    fit = solve_zero_one(problem, effort=0.2 * (seed % 2), max_iterations=500)
    assert fit.status is Status.CONVERGED
    assert audit_zero_one(problem, fit, solver=None).facts["γ*"] > 0


def test_it_reaches_the_proved_optimum_of_heart():
    assert solve_zero_one(l2(standardised("heart"))).objective == pytest.approx(41.5307, rel=5e-3)


def test_wide_data_are_solved_in_the_span_of_the_rows():
    problem = l2(noisy(0, 12, 1500))
    fit = solve_zero_one(problem, effort=0.1)
    assert fit.status is Status.CONVERGED
    assert fit.w.any()
    assert audit_zero_one(problem, fit, solver=None)


def test_too_many_rows_and_features_are_refused():
    with pytest.raises(TooLargeError, match="features"):
        solve_zero_one(l2(noisy(0, 1001, 1001)))


def test_a_finish_that_is_not_optimal_is_not_called_converged(monkeypatch):
    honest = active_set.solve

    def overshooting(system, basis, sense, cutoff):
        solved = honest(system, basis, sense, cutoff)
        basis.vectors[active_set.POINT] *= 1 + 1e-6
        return solved

    monkeypatch.setattr(active_set, "solve", overshooting)
    assert solve_zero_one(l2(noisy(0)), effort=0).status is Status.INACCURATE


@pytest.mark.parametrize(("rows", "features"), [(40, 3), (10, 30)])
def test_the_admm_follows_its_equations(rows, features):
    problem = uneven(noisy(0, rows, features), "l2")
    A, y, sigma = problem.X * problem.y[:, None], problem.y, 0.4
    for _, step in zip(range(6), steps(problem, sigma=sigma), strict=False):
        old, new = step.before, step.after
        h = 1 - A @ old.w - old.b * y - old.lam / sigma
        T = (h > 0) & (h <= np.sqrt(2 * problem.costs / sigma))
        target = (1 - old.b * y - old.lam / sigma)[T]
        w = np.linalg.solve(np.eye(features) / sigma + A[T].T @ A[T], A[T].T @ target)
        b = np.mean((y * (1 - old.lam / sigma - A @ w))[T])
        assert isinstance(new, TwoNormState)
        assert new.u == pytest.approx(np.where(T, 0, h))
        assert [*new.w, new.b] == pytest.approx([*w, b])
        assert new.lam == pytest.approx(np.where(T, old.lam + sigma * (A @ w + b * y - 1), 0))


@NORMS
def test_a_converged_admm_is_nearly_stationary_with_no_finish(norm):
    problem = uneven(standardised("heart"), norm)
    run = run_admm(problem)
    point = ZeroOnePoint(problem, np.append(run.state.w, run.state.b), margin=1e-3)
    assert run.status is Status.CONVERGED
    assert point.w.any()
    assert certify(point, -run.state.lam).gap < 1e-3
    assert run_admm(problem, max_iterations=30).status is Status.ITERATION_LIMIT


@NORMS
@pytest.mark.parametrize("by_row", [False, True])
def test_our_own_trace_passes(norm, by_row):
    problem = uneven(noisy(0), norm) if by_row else replace(noisy(0), norm=norm)
    assert audit_admm(problem, run_admm(problem, trace=True))


def test_the_estimator_takes_the_norm():
    problem = noisy(0)
    model = ZeroOneSVM(norm="l2", effort=0.1).fit(problem.X, problem.y)
    assert "(9)" in audit_zero_one(model.problem_, model.result_).subject
    assert audit_zero_one(l2(model.problem_), model.result_)
