import itertools

import numpy as np
import pytest
from scipy.optimize import linprog

from algorithms.zero_one import run_admm, solve_zero_one, steps
from svmproblems import InputError, Status, ZeroOneProblem, datasets
from svmproblems.zero_one_records import ROWS
from tests.zero_one_cases import noisy, plain_step, standardised
from verify.audits.zero_one_admm import audit_admm
from verify.certificates.zero_one import ZeroOnePoint, certify
from verify.certificates.zero_one_admm import residuals

BLOCKS = ("u", "z", "w", "b", "lam", "v")


def test_first_iteration_by_pencil():
    # h = 1 on both rows, under the threshold 2, so T is both and (1 + 2) w = 2.
    problem = ZeroOneProblem([[1], [-1]], [1, -1])
    after = next(steps(problem, sigma=0.5)).after
    assert after.u.tolist() == [0, 0]
    assert after.z.tolist() == [0]
    assert after.w == pytest.approx([2 / 3])
    assert after.b == pytest.approx(0)
    assert after.lam == pytest.approx([-1 / 6, -1 / 6])
    assert after.v == pytest.approx([-2 / 3])


@pytest.mark.parametrize("b_rows", ROWS)
@pytest.mark.parametrize(("rows", "features"), [(40, 3), (12, 30), (25, 12)])
def test_each_iteration_is_the_plain_one(rows, features, b_rows):
    problem = noisy(1, rows, features)
    for step in itertools.islice(steps(problem, eta=1.3, b_rows=b_rows), 120):
        expected = plain_step(problem, step.before)
        for block in BLOCKS:
            assert getattr(step.after, block) == pytest.approx(getattr(expected, block), abs=1e-9)


@pytest.mark.parametrize("name", [*datasets.BUNDLED, *datasets.GENERATED])
def test_it_converges_by_itself_and_passes_its_audit(name):
    problem = standardised(name)
    run = run_admm(problem, trace=True)
    assert run.status is Status.CONVERGED
    recomputed = residuals(problem, run.state)
    assert max(recomputed.values()) <= 1e-4
    for field, value in recomputed.items():
        assert getattr(run.residuals[-1], field) == pytest.approx(value, abs=1e-10)
    assert audit_admm(problem, run, solver=None)


def test_it_converges_on_many_rows():
    problem = noisy(3, 20_000, 5)
    run = run_admm(problem, trace=True)
    assert (run.status, run.state.b_rows) == (Status.CONVERGED, "working_set")
    assert audit_admm(problem, run, solver=None)


def assert_least_weight_for_its_rows(problem, state):
    kept, unit = state.u <= 0, np.abs(problem.X).max(axis=0)
    A = (problem.y[:, None] * problem.X / unit)[kept]
    costs = np.append(np.tile(unit.min() / unit, 2), 0)
    bounds = [(0, None)] * (len(costs) - 1) + [(None, None)]
    lp = linprog(costs, -np.column_stack([A, -A, problem.y[kept]]), -np.ones(len(A)), bounds=bounds)
    least = lp.fun / unit.min()
    assert np.abs(state.w).sum() == pytest.approx(least, rel=1e-3, abs=1e-3 / unit.max())


@pytest.mark.parametrize("units", [1e-2, 1, 1e3, 1e6, [1e3, 1, 1e-2], [1e5, 1e5, 1]], ids=str)
def test_converged_means_a_local_minimiser_in_any_units(units):
    for seed in range(4):
        plain = noisy(seed)
        problem = ZeroOneProblem(plain.X * units, plain.y)
        run = run_admm(problem, max_iterations=20_000)
        if run.status is Status.CONVERGED:
            assert_least_weight_for_its_rows(problem, run.state)
        else:
            assert np.max(units) > 1


@pytest.mark.parametrize("rows", [40, 3000])
def test_stepping_and_tracing_change_no_number(rows):
    """Single steps read every row, so this also shows that skipping far rows is exact."""
    problem = noisy(2, rows)
    plain, traced = run_admm(problem), run_admm(problem, trace=True)
    *_, last = steps(problem)
    assert plain.iterations == traced.iterations == last.iteration
    assert plain.state.w.tolist() == traced.state.w.tolist() == last.after.w.tolist()


def test_sigma_rises_and_keeps_the_unscaled_multiplier():
    pairs = itertools.pairwise(itertools.islice(steps(standardised("heart")), 200))
    changes = [(a.after, b.before) for a, b in pairs if a.after.sigma != b.before.sigma]
    assert len(changes) > 3
    for old, new in changes:
        assert new.sigma > old.sigma
        assert new.sigma * new.v == pytest.approx(old.sigma * old.v)


@pytest.mark.parametrize("sigma", [0.1, 0.5, 1.0])
def test_erratum_the_iterates_need_not_converge(sigma):
    fit = solve_zero_one(standardised("heart"), sigma=sigma, effort=0)
    assert fit.admm.status is Status.CYCLING
    assert fit.admm.residuals[-1].largest > 1e-2
    assert {entry.sigma for entry in fit.admm.residuals} == {sigma}


def test_above_2c_it_stays_at_zero():
    run = run_admm(standardised("heart"), sigma=2.5)
    assert run.status is Status.CONVERGED
    assert not run.state.w.any()


def test_it_rests_only_where_sigma_is_at_least_one_over_gamma():
    problem = standardised("heart")
    state = run_admm(problem, tolerance=1e-9).state
    certificate = certify(ZeroOnePoint(problem, np.append(state.z, state.b)), -state.lam)
    assert certificate.worst < 1e-6
    assert state.sigma >= 1 / certificate.gamma


def test_limits_and_breakdowns_are_not_convergence():
    problem = standardised("heart")
    capped = run_admm(problem, max_iterations=5)
    assert (capped.status, capped.iterations) == (Status.ITERATION_LIMIT, 5)
    assert run_admm(problem, time_limit=0).status is Status.TIME_LIMIT
    assert run_admm(ZeroOneProblem(problem.X + 1e12, problem.y)).status is Status.FAILED
    assert run_admm(ZeroOneProblem(problem.X * 1e300, problem.y)).status is Status.FAILED


@pytest.mark.parametrize(
    "option", [{"sigma": 0}, {"eta": 2}, {"b_rows": "T"}, {"tolerance": -1}, {"max_iterations": 0}]
)
def test_bad_options_are_refused(option):
    with pytest.raises(InputError):
        run_admm(noisy(0), **option)
