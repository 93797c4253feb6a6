"""The sibling penalties, losses, costs and slopes in the hand-written solvers."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

import algorithms
import cvxmodels
import verify
from algorithms import lift, repeats
from algorithms.duality_gap import GapTest
from algorithms.estimators import QuadraticS3VM
from algorithms.lifted_step import lifted
from benchmarks.cases import overlapping_classes, paper_problem
from benchmarks.robustness import random_variant
from benchmarks.variants import first_step, siblings
from svmproblems import S3VMProblem, Status, Subproblem
from svmproblems.errors import UnsupportedError
from svmproblems.terms import Loss
from verify.audits.dca import audit_dca
from verify.certificates.s3vm import subproblem_objective

SIBLINGS = siblings(paper_problem("glass", lam1=0.2))
SQUARED = ["squared_hinge", "squares"]
PAIR = [[1], [-1]], [1, -1]
variants = pytest.mark.parametrize("name", SIBLINGS)


@pytest.mark.parametrize(
    ("penalty", "shape", "w_bar"),
    [
        ("scad", 3, [0, -0.5, 1]),
        ("mcp", 4, [0.125, -0.5, 1]),
        ("log", 2, [0.2, -0.5, 0.75]),
        ("exp", 1 / np.log(4), [0.5, -15 / 16, 1 - 4**-6]),
        ("top_k", 2, [0, -1, 1]),
    ],
)
def test_w_bar_by_pencil(penalty, shape, w_bar):
    problem = S3VMProblem(*PAIR, [], lam1=1, penalty=penalty, shape=shape)
    assert algorithms.linearise(problem, [0.5, -2, 6]).w_bar == pytest.approx(w_bar)


def test_top_k_frees_the_largest_terms_and_not_the_largest_coefficients():
    problem = S3VMProblem(*PAIR, [], lam1=[8, 1, 0], penalty="top_k", shape=1)
    assert algorithms.linearise(problem, [0.5, -2, 6]).w_bar.tolist() == [8, 0, 0]


def test_top_k_gives_spare_places_to_zeros():
    """The slope holds everything at zero, which is critical. Free of it, b = -1 fits both rows."""
    problem = S3VMProblem([[1], [-1]], [-1, 1], [], lam1=5, penalty="top_k", shape=1)
    assert algorithms.solve_s3vm(problem, ties=False).objective == 2
    fit = algorithms.solve_s3vm(problem)
    assert fit.w == pytest.approx([0, -1, 0])
    assert audit_dca(problem, fit.trace)


@pytest.mark.parametrize(("loss", "b"), [("squared_hinge", 0.78), ("squares", 19.9 / 69)])
def test_squared_losses_by_pencil(loss, b):
    """½b² + 0.1b + 2(1 - b)², and for squares alone also 2(1 - 4b)² from the far rows."""
    problem = S3VMProblem([[1], [-1], [4], [-4]], [1, -1] * 2, [], surface="linear", loss=loss)
    result = algorithms.solve_subproblem(Subproblem.labeled_only(problem))
    assert result.w == pytest.approx([b, 0])
    assert result.mu[2] == pytest.approx(2 * (1 - 4 * b) * (loss == "squares"))


@pytest.mark.parametrize(("loss", "positive"), [("hinge", 1), ("squared_hinge", 0), ("squares", 1)])
def test_the_band_ranks_rows_by_what_they_save(loss, positive):
    """At f = 9 and 1 the hinge saves 10 and 2, its square 100 and 4, and the squares 36 and 4."""
    problem = S3VMProblem(*PAIR, [[9], [1], [20]], c2=[1, 10, 0], loss=loss, balance=(0, 1 / 3))
    sub = algorithms.linearise(problem, [0, 1, 0])
    assert np.flatnonzero(sub.eta_bar).tolist() == [positive]


@variants
def test_a_step_agrees_with_cvxpy(name):
    sub = first_step(SIBLINGS[name])
    ours = algorithms.solve_subproblem(sub)
    assert ours.objective == pytest.approx(cvxmodels.solve_subproblem(sub).objective, rel=1e-8)
    assert verify.audit(sub, ours, tolerance=1e-8, solver=None)


@variants
def test_dca_ends_well_within_the_audits_tolerance(name):
    problem = SIBLINGS[name]
    fit = algorithms.solve_s3vm(problem)
    audit = verify.audit(problem, fit, tolerance=1e-8, solver=None)
    assert audit, audit.checks
    assert fit.objective == pytest.approx(audit.objective, rel=1e-12)
    assert fit.objective == pytest.approx(cvxmodels.solve_s3vm(problem).objective, rel=1e-5)
    assert audit_dca(problem, fit.trace, solver=None)


@pytest.mark.parametrize("loss", Loss.choices)
@variants
def test_annealing_restarts_and_the_band_take_every_variant(name, loss):
    problem = replace(SIBLINGS[name], c2=SIBLINGS["costs"].c2, loss=loss, balance=(0.1, 0.15))
    annealed, fit = (algorithms.solve_s3vm(problem, anneal=2, restarts=count) for count in (0, 5))
    assert verify.audit(problem, fit, solver=None)
    assert fit.objective <= annealed.objective
    low, high = problem.positive_range
    assert low <= (fit.assignment > 0).sum() <= high


def test_a_smooth_penalty_is_not_converged_before_it_is_critical():
    problem = SIBLINGS["mcp"]
    cut = algorithms.solve_s3vm(problem, max_iterations=3)
    assert cut.status is Status.ITERATION_LIMIT
    assert verify.audit(problem, cut.w).verdict == "fail"


@pytest.mark.parametrize("seed", range(24))
def test_extreme_uneven_weights_are_certified(seed):
    sub = random_variant(seed)[1]
    assert verify.audit(sub, algorithms.solve_subproblem(sub))


def test_no_convergence_is_claimed_where_rounding_errors_are_a_free_feature():
    sub = random_variant(11477)[1]
    result = algorithms.solve_subproblem(sub)
    assert result.status is Status.INACCURATE
    assert verify.audit(sub, result.w).verdict == "fail"


@pytest.mark.parametrize("loss", SQUARED)
def test_the_gap_is_never_less_than_the_excess(loss):
    sub, rng = first_step(replace(SIBLINGS["costs"], loss=loss)), np.random.default_rng(0)
    best, rows = algorithms.solve_subproblem(sub), lift.lift(sub.problem)
    (step, position), test = lifted(sub.step, rows), GapTest(sub.problem, rows)
    for in_w, in_mu in itertools.product([0, 1e-4, 1e-2, 1], repeat=2):
        w = best.w + in_w * rng.normal(size=len(best.w))
        gap = test(step, w, best.mu[position] + in_mu * rng.normal(size=len(position)))
        assert gap.objective == pytest.approx(subproblem_objective(sub, w))
        assert gap.relative >= 1 - best.objective / gap.objective - 1e-12


@pytest.mark.parametrize("loss", Loss.choices)
@pytest.mark.parametrize("start", [None, -1.0, 1.05])
def test_tall_problems_are_screened_with_any_loss_and_costs(loss, start):
    sub = first_step(replace(siblings(overlapping_classes(9000, 3, 200, 0.5))["costs"], loss=loss))
    result = algorithms.solve_subproblem(sub)
    if start is not None:
        result = algorithms.solve_subproblem(sub, warm_start=replace(result, w=start * result.w))
    assert verify.audit(sub, result, tolerance=1e-8, solver=None)


@pytest.mark.parametrize("name", [name for name in SIBLINGS if name not in SQUARED])
def test_sgs_admm_takes_every_penalty_cost_and_slope(name):
    fit = algorithms.solve_s3vm(SIBLINGS[name], "sgs_admm")
    assert verify.audit(SIBLINGS[name], fit)


def test_sgs_admm_merges_only_rows_of_equal_cost():
    rng = np.random.default_rng(0)
    X, cost = rng.integers(-2, 3, (2500, 2)), rng.choice([0, 0.1, 2], 2500)
    y = np.where(X[:600, 0] + rng.normal(size=600) > 0, 1, -1)
    sub = first_step(S3VMProblem(X[:600], y, X[600:], cost[:600], cost[600:], lam1=rng.random(6)))
    assert len(repeats.merged(sub, lift.lift(sub.problem)).copies) <= 225
    assert verify.audit(sub, algorithms.solve_subproblem(sub, "sgs_admm"))


@pytest.mark.parametrize("loss", SQUARED)
def test_sgs_admm_refuses_a_squared_loss(loss):
    message = f"^sGS-ADMM cannot take the loss '{loss}': use the fast solver$"
    with pytest.raises(UnsupportedError, match=message):
        algorithms.solve_s3vm(SIBLINGS[loss], "sgs_admm")
    with pytest.raises(UnsupportedError, match=message):
        algorithms.sgs_admm_steps(Subproblem.labeled_only(SIBLINGS[loss]))


def test_the_estimator_passes_the_variant_on():
    paper = SIBLINGS["paper"]
    model = QuadraticS3VM(penalty="log", shape=0.5, loss="squares")
    problem = model.fit(paper.X_labeled, paper.y, paper.X_unlabeled).problem_
    assert (problem.penalty, problem.shape, problem.loss) == ("log", 0.5, "squares")
    assert verify.audit(problem, model.result_)
