"""The sibling models in CVXPY, held against the exact oracle and the certificates."""

import dataclasses

import cvxpy as cp
import numpy as np
import pytest

import cvxmodels
import verify
from benchmarks import oracle
from benchmarks.oracle.answers import truth_of
from benchmarks.oracle.program import double, rationals
from cvxmodels import backends, dca, exact_model
from cvxmodels.exact_bounds import value_bounds
from cvxmodels.surface import CvxSurface, decision_values
from cvxmodels.terms.losses import LOSSES
from cvxmodels.terms.penalties import PENALTIES
from svmproblems import InputError, S3VMProblem, Status, Subproblem, terms
from tests.s3vm_cases import pencil_problem, small_problem

needs_scip = pytest.mark.skipif(not backends.installed("SCIP"), reason="needs the exact extra")

UNEVEN = {
    "c1": [1, 3, 0.5, 0, 2],
    "c2": [0.1, 2, 0, 0.7],
    "lam1": [0.3, 0, 0.1, 0.2, 0.5, 0.05],
    "balance": (0.75, 0.75),
}
SMOOTH = {
    "scad": {"penalty": "scad", "shape": 8},
    "mcp": {"penalty": "mcp"},
    "log": {"penalty": "log", "shape": 0.3},
    "exp": {"penalty": "exp", "shape": 0.3, "loss": "squares"},
    "uneven scad": {"penalty": "scad", "loss": "squared_hinge", **UNEVEN},
}
POLYHEDRAL = {
    "top_k": {"penalty": "top_k", "shape": 2},
    "squared_hinge": {"loss": "squared_hinge"},
    "squares": {"loss": "squares"},
    "uneven": UNEVEN,
    "uneven top_k": {"penalty": "top_k", "shape": 3, "loss": "squares", **UNEVEN},
}
FAMILY = SMOOTH | POLYHEDRAL


def sibling(name):
    return small_problem(1, 5, 4, 2, **{"c2": 0.5, "lam": 0.1, "lam1": 0.2} | FAMILY[name])


@pytest.mark.parametrize("solver", [s for s in backends.QP_SOLVERS if backends.installed(s)])
@pytest.mark.parametrize(("loss", "b"), [("squared_hinge", 3.9 / 5), ("squares", 15.9 / 41)])
def test_the_multipliers_of_a_square_by_pencil(solver, loss, b):
    """½b² + 0.1b + 2(1 − b)² + 2(1 − 3b)², where the last term counts only if it is two-sided."""
    problem = S3VMProblem([[1], [-1], [3], [-3]], [1, -1, 1, -1], [], surface="linear", loss=loss)
    result = cvxmodels.solve_subproblem(Subproblem.labeled_only(problem), solver)
    far = 2 * (1 - 3 * b) * (loss == "squares")
    np.testing.assert_allclose(result.w, [b, 0], atol=1e-7)
    np.testing.assert_allclose(result.mu, [2 * (1 - b)] * 2 + [far] * 2, atol=1e-6)


@pytest.mark.parametrize("name", FAMILY)
def test_the_dc_parts_differ_by_the_objective_and_w_bar_is_a_subgradient(name):
    problem, rng = sibling(name), np.random.default_rng(0)
    loss, h = LOSSES(problem.loss_term), PENALTIES(problem.penalty_term).h
    for size in (0.1, 1, 10):
        w = size * rng.normal(size=6)
        f, at_w = decision_values(problem, w, problem.X), CvxSurface(problem, w)
        eta, gamma = (cp.Constant(loss.value(1 - sign * f[5:])) for sign in (1, -1))
        convex = dca.convex_part(at_w, loss.value(1 - problem.y * f[:5]))
        F = double(truth_of(problem).objective(rationals(w)))
        assert (convex - dca.subtracted_part(at_w, eta, gamma)).value == pytest.approx(F, rel=1e-10)
        assert dca.objective(problem, w) == pytest.approx(F, rel=1e-12)
        w_bar = dca.linearise(problem, w).w_bar
        for move in 1e-3 * np.vstack([np.eye(6), -np.eye(6)]):
            rise = h(cp.Constant(w + move)).value - h(cp.Constant(w)).value
            assert rise >= w_bar @ move - 1e-12


@pytest.mark.parametrize("name", FAMILY)
def test_the_multipliers_alone_certify_18(name):
    sub = dca.linearise(sibling(name), np.random.default_rng(1).normal(size=6))
    result = cvxmodels.solve_subproblem(sub)
    assert result.objective == pytest.approx(double(truth_of(sub).optimum), rel=1e-9)
    audit = verify.audit(sub, result, solver=None)
    assert audit.verdict == "pass"
    np.testing.assert_allclose(audit.witness.multipliers, result.mu, atol=1e-6)


@pytest.mark.parametrize("name", FAMILY)
def test_dca_converges_only_where_w_solves_its_own_18(name):
    problem = sibling(name)
    result = cvxmodels.solve_s3vm(problem)
    assert result.status is Status.CONVERGED
    assert truth_of(problem).standing(rationals(result.w)).excess < 1e-8
    assert np.array_equal(result.trace[-1].w_next, result.w)
    assert verify.audit(problem, result).verdict == "pass"


def test_a_slow_descent_is_not_convergence():
    """½b² + (b − b²/2.02) + 2 · 0.55(1 − b)+ is nearly straight, so DCA creeps up to b = 1."""
    problem = pencil_problem(c1=0.55, lam1=1, penalty="mcp", shape=1.01)
    result = cvxmodels.solve_s3vm(problem, max_iterations=5)
    assert result.status is Status.ITERATION_LIMIT
    assert verify.audit(problem, result.w).verdict == "fail"
    assert cvxmodels.solve_s3vm(problem).w[1] == pytest.approx(1)


def test_an_optimum_below_the_solvers_absolute_tolerance_is_still_reached():
    problem = oracle.case(1_000_000_090).problem  # columns near 1e12, and an optimum of 4e-16
    result = cvxmodels.solve_s3vm(problem)
    right = truth_of(problem).standing(rationals(result.w)).may_pass
    assert right or result.status is Status.INACCURATE


def test_a_band_turns_the_row_that_is_cheapest_to_turn():
    rows = [[1.0], [-1.0]], [1, -1], [[0.2], [0.9]]
    problem = S3VMProblem(*rows, c2=[10, 1], surface="linear", balance=(0.5, 0.5))
    assert dca.linearise(problem, np.array([1.0, 0])).eta_bar.tolist() == [-10, 0]


@needs_scip
@pytest.mark.parametrize("name", POLYHEDRAL)
def test_the_interval_closes_on_the_exact_optimum(name):
    problem = sibling(name)
    interval, optimum = cvxmodels.solve_s3vm_exactly(problem, 30), double(truth_of(problem).optimum)
    assert interval.status is Status.CONVERGED
    assert (interval.lower, interval.upper) == pytest.approx((optimum, optimum), rel=1e-6)


@needs_scip
def test_top_k_is_branched_on_outside_where_there_is_no_big_m(monkeypatch):
    monkeypatch.setattr(exact_model, "_LARGEST_SLOPE_M", 0.0)
    problem = small_problem(1, 5, 0, 2, surface="linear", penalty="top_k", shape=1)
    interval = cvxmodels.solve_s3vm_exactly(problem, 30)
    assert (interval.status, interval.solver) == (Status.CONVERGED, "CLARABEL")
    assert interval.lower == pytest.approx(double(truth_of(problem).optimum), rel=1e-6)


def test_under_a_square_a_small_objective_leaves_a_wider_margin():
    """f = 0.99x costs U = 0.69, and the hinge's bound f >= 1 − U/C1 would cut it off."""
    problem = pencil_problem(c1=1000, penalty="none", loss="squared_hinge")
    known = dca.objective(problem, np.array([0, 0.99, 0]))
    assert 1 - known / 1000 > 0.99 > value_bounds(problem, known, np.array([[1.0]]))[0]


@pytest.mark.parametrize("name", SMOOTH)
def test_the_mixed_integer_model_refuses_a_smooth_penalty_even_with_no_time(name):
    problem = sibling(name)
    with pytest.raises(InputError, match=f"model cannot take the penalty '{problem.penalty}'$"):
        cvxmodels.solve_s3vm_exactly(problem, 0)


def test_a_term_with_no_class_here_is_refused(monkeypatch):
    monkeypatch.delitem(PENALTIES.classes, terms.Log)
    monkeypatch.delitem(LOSSES.classes, terms.Squares)
    with pytest.raises(InputError, match="cannot take the penalty 'log'"):
        cvxmodels.solve_s3vm(sibling("log"))
    with pytest.raises(InputError, match="cannot take the loss 'squares'"):
        cvxmodels.solve_s3vm(dataclasses.replace(sibling("top_k"), loss="squares"))
