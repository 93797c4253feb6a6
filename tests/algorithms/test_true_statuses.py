"""A solver that converged is within 1e-6 of the optimum, whatever the columns' units."""

from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import algorithms
from algorithms import lift
from algorithms.curvature import RowAxes
from algorithms.duality_gap import GapTest
from algorithms.lifted_step import lifted
from benchmarks.convergence import random_subproblem
from svmproblems import S3VMProblem, Status, Subproblem, exchange
from svmproblems.problems import SURFACES
from tests.s3vm_cases import nasty_subproblem, paper_matrices, small_problem

methods = pytest.mark.parametrize("method", ["newton", "sgs_admm"])


def fault(name):
    return exchange.read_case(
        Path(__file__).parents[1] / "faults" / "verdicts" / f"{name}.json"
    ).problem


@methods
@pytest.mark.parametrize(
    ("name", "optimum"), [("year_column", 0.00221688), ("runaway_sigma", 6.85326)]
)
def test_hard_cases_end_at_the_optimum(method, name, optimum):
    result = algorithms.solve_subproblem(fault(name), method)
    assert result.status is Status.CONVERGED
    assert result.objective == pytest.approx(optimum, rel=1e-6)


@methods
@pytest.mark.parametrize(("name", "known"), [("two_timestamps", 3.506827), ("twin_columns", 588.9)])
def test_where_rounding_hides_a_better_point_the_status_says_so(method, name, known):
    result = algorithms.solve_subproblem(fault(name), method)
    assert result.status is Status.INACCURATE or result.objective <= known * (1 + 1e-6)


@methods
@pytest.mark.parametrize("surface", SURFACES)
@pytest.mark.parametrize("offset", [2.0**8, 2.0**11, 2.0**14, 2.0**24, 2.0**40])
def test_without_a_penalty_an_offset_leaves_the_optimum_where_it_was(method, surface, offset):
    for seed in range(3):
        problem = small_problem(seed, unlabeled=0, surface=surface, penalty="none")
        X = np.round(64 * problem.X_labeled) / 64  # so that the shift is exact
        plain, shifted = (
            Subproblem.labeled_only(replace(problem, X_labeled=rows))
            for rows in (X, X + offset * np.eye(3)[0])
        )
        optimum = algorithms.solve_subproblem(plain).objective
        result = algorithms.solve_subproblem(shifted, method, max_iterations=3000)
        if result.status is Status.CONVERGED or (method == "newton" and offset < 1e3):
            assert result.status is Status.CONVERGED
            assert result.objective == pytest.approx(optimum, rel=1e-6)


@pytest.mark.parametrize("seed", range(60))
def test_the_gap_is_never_less_than_the_excess(seed):
    sub, rng = nasty_subproblem(seed), np.random.default_rng(seed)
    rows = lift.lift(sub.problem)
    (hinges, position), test = lifted(sub.step, rows), GapTest(sub.problem, rows)
    best = algorithms.solve_subproblem(sub)
    assert test(hinges, best.w, best.mu[position]).relative < 1e-6
    for size in (1e-6, 1e-3, 1):
        w, mu = (x * (1 + size * rng.normal(size=len(x))) for x in (best.w, best.mu[position]))
        gap = test(hinges, w, mu)
        assert gap.relative >= 1 - best.objective / gap.objective - 1e-12


@pytest.mark.parametrize("surface", SURFACES)
def test_leverage_is_the_norm_of_the_inverse_of_g(surface):
    problem = small_problem(surface=surface)
    e = np.random.default_rng(0).normal(size=problem.n_coefficients - 1)
    G = paper_matrices(problem)[1][:-1, :-1]
    found = RowAxes(lift.lift(problem), surface).leverage(np.append(e, 0))
    assert found == (pytest.approx(np.sqrt(e @ np.linalg.solve(G, e))), None)


@pytest.mark.parametrize("surface", ["full", "diagonal"])
def test_the_margin_cost_keeps_its_digits_far_from_the_origin(surface):
    x = [1e8 + k / 8 for k in range(4)]
    problem = S3VMProblem(np.c_[x], [1, -1, 1, -1], [], surface=surface)
    exact = sum((3 * Fraction(each) - 300_000_000) ** 2 for each in x) / 8
    assert lift.margin_cost(lift.lift(problem), np.array([3, -3e8, 0])) == pytest.approx(exact)


@pytest.mark.parametrize("seed", range(0, 280, 7))
def test_sigma_does_not_run_away_on_two_features(seed):
    sub = random_subproblem(seed)
    result = algorithms.solve_subproblem(sub, "sgs_admm", max_iterations=20_000)
    assert result.status is Status.CONVERGED
    assert result.objective == pytest.approx(algorithms.solve_subproblem(sub).objective, rel=1e-6)


def test_a_stopped_sgs_admm_returns_the_best_point_that_it_reviewed():
    sub = fault("year_column")
    runs = [
        algorithms.solve_subproblem(sub, "sgs_admm", max_iterations=50 * k) for k in range(1, 30)
    ]
    objectives = [run.objective for run in runs]
    assert objectives == sorted(objectives, reverse=True)
    assert objectives[0] <= 4.2  # the start, w = 0
    assert any(not np.array_equal(run.w, run.state.z) for run in runs)
