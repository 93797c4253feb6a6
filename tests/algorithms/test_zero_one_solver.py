import numpy as np
import pytest

from algorithms.zero_one import solve_zero_one
from algorithms.zero_one.simplex import HingeLP
from benchmarks.zero_one import EARLIER_BEST
from cvxmodels.zero_one import solve_hinge
from svmproblems import InputError, Status, TooLargeError, ZeroOneProblem, datasets
from tests.zero_one_cases import enumerated_optimum, line, nasty, noisy, standardised
from verify.audits.zero_one import audit_zero_one
from verify.certificates.zero_one import ZeroOnePoint, best_constant


@pytest.mark.parametrize(("rows", "features"), [(60, 4), (15, 40), (300, 25)])
def test_the_simplex_matches_cvxpy_from_wherever_it_stands(rows, features):
    problem, rng = noisy(0, rows, features), np.random.default_rng(0)
    lp = HingeLP(problem)
    for _ in range(5):
        c = rng.lognormal(size=rows) * (rng.random(rows) < 0.8)
        assert lp.solve(c)
        coefficients, rho = lp.solution()
        point = ZeroOnePoint(problem, coefficients)
        value = point.norm + c @ np.maximum(point.u, 0)
        assert value == pytest.approx(solve_hinge(problem, weights=c).relaxed, rel=1e-8)
        assert rho.sum() == pytest.approx(value, rel=1e-8)


def test_pencil_case_gives_up_the_outlier():
    fit = solve_zero_one(line(c=2))
    assert fit.coefficients == pytest.approx([1, 0], abs=1e-12)
    assert fit.objective == pytest.approx(3)
    assert fit.rho == pytest.approx([0, 0.5, 0.5, 0, 0])


def test_pencil_case_is_constant_when_rows_are_cheap():
    fit = solve_zero_one(line(c=0.1))
    assert fit.coefficients.tolist() == [0, 1]
    assert fit.objective == pytest.approx(0.2)


@pytest.mark.parametrize("name", datasets.BUNDLED)
def test_the_default_is_within_two_percent_of_the_best_known(name):
    problem = standardised(name)
    fit = solve_zero_one(problem)
    assert fit.objective <= 1.02 * EARLIER_BEST[name]
    assert fit.stages["finish"] >= fit.stages["hinge"] >= fit.stages["search"] == fit.objective
    assert audit_zero_one(problem, fit)


def test_more_effort_sets_a_record_on_sonar():
    assert solve_zero_one(standardised("sonar"), effort=3).objective < 33.03


@pytest.mark.parametrize("seed", range(6))
def test_it_reaches_the_enumerated_optimum(seed):
    problem = noisy(seed, rows=9, features=2, c=2.0)
    assert solve_zero_one(problem).objective == pytest.approx(enumerated_optimum(problem))


@pytest.mark.parametrize("seed", range(60))
def test_nasty_data_end_certified_and_no_worse_than_the_baselines(seed):
    problem = nasty(seed)
    fit = solve_zero_one(problem, effort=seed % 2, max_iterations=2000)
    assert fit.status is Status.CONVERGED
    audit = audit_zero_one(problem, fit, solver=None)
    assert audit.facts["γ*"] > 0
    assert audit.objective <= best_constant(problem).objective
    assert fit.objective <= solve_hinge(problem).objective * (1 + 1e-6)


@pytest.mark.parametrize(
    ("X", "y", "objective"),
    [
        (np.ones((6, 2)), [1, 1, 1, 1, -1, -1], 10),
        ([[0], [1]], [1, -1], 2),
        ([[0], [0], [2], [3]], [1, -1, 1, -1], 7),
        ([[0, 1e-200], [1e200, 0]], [1, -1], 2e-200),
    ],
    ids=["identical rows", "two rows", "one point with both labels", "huge and tiny"],
)
def test_degenerate_data_by_pencil(X, y, objective):
    problem = ZeroOneProblem(X, y, c=5)
    fit = solve_zero_one(problem)
    assert fit.objective == pytest.approx(objective, rel=1e-9, abs=0)
    assert audit_zero_one(problem, fit)


def test_a_huge_offset_costs_nothing():
    problem = noisy(0)
    best = solve_zero_one(problem).objective
    for offset in np.linspace(1e11, 1e12, 8):
        shifted = ZeroOneProblem(problem.X + offset, problem.y)
        fit = solve_zero_one(shifted)
        assert fit.objective == pytest.approx(best, rel=1e-3)
        assert audit_zero_one(shifted, fit)


def test_a_vertex_that_is_not_optimal_is_not_called_converged(monkeypatch):
    """The simplex is made to stop as it does where the units swamp its tolerance."""
    problem = ZeroOneProblem([[1, 2], [-1, -2]], [1, -1], c=5)
    assert solve_zero_one(problem).status is Status.CONVERGED
    honest = HingeLP.__init__
    blind = ZeroOneProblem(problem.X * [1, 0], problem.y, c=5)
    monkeypatch.setattr(HingeLP, "__init__", lambda lp, _: honest(lp, blind))
    fit = solve_zero_one(problem)
    assert (fit.w.tolist(), fit.status) == ([1, 0], Status.INACCURATE)


def test_invariances():
    problem, rng = noisy(3, rows=30), np.random.default_rng(0)
    X, y, rows, columns = problem.X, problem.y, rng.permutation(30), [2, 0, 1]
    fit = solve_zero_one(problem)
    assert fit.w.any()

    def solved(*data):
        return solve_zero_one(ZeroOneProblem(*data))

    assert solved(X[rows], y[rows]).coefficients == pytest.approx(fit.coefficients)
    assert solved(X[:, columns], y).w == pytest.approx(fit.w[columns])
    assert solved(X, -y).coefficients == pytest.approx(-fit.coefficients)
    assert solved(X + 7, y).w == pytest.approx(fit.w)
    assert solved(X * 100, y, 0.01).w == pytest.approx(fit.w / 100)
    assert solved(np.tile(X, (2, 1)), np.tile(y, 2), 0.5).w == pytest.approx(fit.w)


def test_a_seed_repeats_whatever_ran_before():
    problem = noisy(0, 200, 15)
    first = solve_zero_one(problem, effort=0.1, seed=4)
    solve_zero_one(noisy(1))
    again = solve_zero_one(problem, effort=0.1, seed=4)
    assert first.coefficients.tolist() == again.coefficients.tolist()


def test_out_of_time_it_says_so_and_still_finishes():
    problem = standardised("heart")
    fit = solve_zero_one(problem, time_limit=0)
    assert fit.status is Status.TIME_LIMIT
    assert "search" not in fit.stages
    assert audit_zero_one(problem, fit.coefficients, solver=None)


def test_progress_counts_up_through_the_search():
    seen = []
    fit = solve_zero_one(noisy(0), effort=0.1, progress=seen.append)
    assert seen == sorted(seen)
    assert seen[-1] > fit.admm.iterations


@pytest.mark.parametrize("option", [{"effort": -1}, {"seed": -1}, {"time_limit": np.nan}])
def test_bad_options_are_refused(option):
    with pytest.raises(InputError):
        solve_zero_one(noisy(0), **option)


def test_too_large_is_refused(monkeypatch):
    monkeypatch.setenv("SVMVERIFY_MEMORY_GB", "1e-6")
    with pytest.raises(TooLargeError, match="fewer rows"):
        solve_zero_one(noisy(0))


@pytest.mark.parametrize(("seed", "optimum"), [(1, 4038.770616), (4, 7043.107347)])
def test_where_rows_cost_far_more_than_the_norm_it_reaches_the_proved_optimum(seed, optimum):
    """Ramps alone end at 4073.9 and 7061.5."""
    rng = np.random.default_rng(seed)
    y = rng.choice([-1.0, 1.0], 60)
    fit = solve_zero_one(ZeroOneProblem(rng.normal(size=(60, 10)) + 0.2 * y[:, None], y, 1000))
    assert (fit.status, fit.objective) == ("converged", pytest.approx(optimum, rel=1e-8))
