import dataclasses

import cvxpy as cp
import numpy as np
import pytest

import cvxmodels
from cvxmodels import backends, dca
from cvxmodels.lagrangians import CvxLagrangian
from cvxmodels.paper_splittings import sgs_admm
from cvxmodels.surface import CvxSurface, decision_values
from svmproblems import InputError, Status, Subproblem, TooLargeError
from tests.s3vm_cases import (
    VARIANTS,
    paper_matrices,
    paper_sgs_admm,
    pencil_problem,
    random_linearisation,
    small_problem,
)
from verify.certificates import s3vm as definitions


@pytest.mark.parametrize("solver", [s for s in backends.QP_SOLVERS if backends.installed(s)])
@pytest.mark.parametrize(("c1", "b", "mu", "optimum"), [(1, 1, 0.55, 0.6), (0.3, 0.5, 0.3, 0.475)])
def test_two_points_by_pencil(solver, c1, b, mu, optimum):
    result = cvxmodels.solve_subproblem(Subproblem.labeled_only(pencil_problem(c1=c1)), solver)
    assert result.status is Status.CONVERGED
    assert result.objective == pytest.approx(optimum, rel=1e-8)
    assert result.w[1] == pytest.approx(b, abs=1e-7)
    assert result.mu.sum() == pytest.approx(2 * mu, abs=1e-7)


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_the_surface_is_the_papers_lifted_model(variant):
    problem = small_problem(**variant)
    w = np.random.default_rng(0).normal(size=problem.n_coefficients)
    lifted, G = paper_matrices(problem)
    np.testing.assert_allclose(decision_values(problem, w, problem.X), lifted @ w)
    assert CvxSurface(problem, w).roughness().value == pytest.approx(w @ G @ w / 2)


@pytest.mark.parametrize(
    "variant", [*VARIANTS, {"balance": (0, 0)}, {"balance": (0.1, 1)}], ids=str
)
def test_the_dc_parts_are_convex_and_differ_by_the_objective(variant):
    problem = small_problem(**variant)
    w = 0.3 * np.random.default_rng(1).normal(size=problem.n_coefficients)
    f = decision_values(problem, w, problem.X)
    xi = np.maximum(1 - problem.y * f[:8], 0)
    eta, gamma = (cp.Constant(np.maximum(1 - sign * f[8:], 0)) for sign in (1, -1))
    at_w = CvxSurface(problem, w)
    F = dca.convex_part(at_w, xi).value - dca.subtracted_part(at_w, eta, gamma).value
    assert pytest.approx(definitions.objective(problem, w)) == F
    assert pytest.approx(dca.objective(problem, w)) == F
    assert dca.convex_part(CvxSurface(problem), cp.Variable(8)).is_convex()
    assert dca.subtracted_part(CvxSurface(problem), cp.Variable(12), cp.Variable(12)).is_convex()


def test_the_optimum_ignores_the_order_of_rows_and_features_and_the_sign_of_labels():
    sub = random_linearisation(small_problem(), capped_share=0)
    problem, optimum = sub.problem, cvxmodels.solve_subproblem(sub).objective
    mirrored = dataclasses.replace(
        problem,
        X_labeled=problem.X_labeled[::-1, [2, 0, 1]],
        y=-problem.y[::-1],
        X_unlabeled=problem.X_unlabeled[::-1, [2, 0, 1]],
    )
    other = Subproblem(mirrored, sub.w_bar, sub.gamma_bar[::-1], sub.eta_bar[::-1])
    assert cvxmodels.solve_subproblem(other).objective == pytest.approx(optimum, rel=1e-9)


def test_scaling_the_objective_changes_neither_point_nor_multipliers():
    sub = random_linearisation(small_problem())
    plain, scaled = (cvxmodels.solve_subproblem(sub, scale=scale) for scale in (1, 100))
    np.testing.assert_allclose(scaled.w, plain.w, atol=1e-6)
    np.testing.assert_allclose(scaled.mu, plain.mu, atol=1e-6)


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_reference_dca_descends_and_keeps_the_band(variant):
    problem = small_problem(c2=0.5, **variant)
    result = cvxmodels.solve_s3vm(problem)
    values = [definitions.objective(problem, result.start.w), *(s.objective for s in result.trace)]
    assert result.status is Status.CONVERGED
    assert (np.diff(values) <= 1e-9).all()
    least, most = problem.positive_range
    assert least <= (result.assignment > 0).sum() <= most


def test_limits_are_reported_and_invent_no_point():
    problem = small_problem(c2=0.5)
    for result in (
        cvxmodels.solve_s3vm(problem, time_limit=0),
        cvxmodels.solve_subproblem(Subproblem.labeled_only(problem), time_limit=0),
    ):
        assert result.status is Status.TIME_LIMIT
        assert np.isnan(result.w).all()
    capped = cvxmodels.solve_s3vm(problem, w0=np.ones(10), max_iterations=1)
    assert capped.status is Status.ITERATION_LIMIT


def test_unsuitable_solvers_and_oversized_models_are_refused(monkeypatch):
    sub = Subproblem.labeled_only(small_problem())
    with pytest.raises(InputError, match="solver must be one of"):
        cvxmodels.solve_subproblem(sub, "HIGHS")
    monkeypatch.setenv("SVMVERIFY_MEMORY_GB", "1e-6")
    with pytest.raises(TooLargeError, match="'diagonal' or 'linear'"):
        cvxmodels.solve_subproblem(sub)


@pytest.mark.parametrize("variant", [{}, {"penalise_intercept": False}, {"unlabeled": 0}], ids=str)
def test_each_argmin_of_the_lagrangian_is_the_papers_formula(variant):
    sub = random_linearisation(small_problem(**variant))
    step = paper_sgs_admm(sub, 4)[-1]
    state = step.before
    for fields in (["w_half"], ["xi", "eta", "gamma"], ["w"], ["r1", "r2", "r3", "z"]):
        wanted = {field.removesuffix("_half"): getattr(step.after, field) for field in fields}
        found, outcome = CvxLagrangian(sgs_admm(sub), vars(state)).argmin(list(wanted))
        assert outcome.status is Status.CONVERGED
        for name, value in wanted.items():
            np.testing.assert_allclose(found[name], value, atol=1e-6)
        state = dataclasses.replace(state, **wanted)
