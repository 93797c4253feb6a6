import itertools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import algorithms
import cvxmodels
import verify
from algorithms import lift, newton, repeats
from algorithms.newton import solver as newton_solver
from benchmarks.cases import overlapping_classes
from benchmarks.robustness import random_subproblem
from svmproblems import InputError, S3VMProblem, Status, Subproblem, TooLargeError, datasets
from tests.s3vm_cases import nasty_subproblem
from verify.audits.sgs_admm import audit_sgs_admm

ACCURACY = {"newton": 1e-8, "sgs_admm": 1e-6}
methods = pytest.mark.parametrize("method", ACCURACY)


def first_step(problem):
    start = algorithms.solve_subproblem(Subproblem.labeled_only(problem))
    return algorithms.linearise(problem, start.w)


def bundled(name):
    return first_step(datasets.split(datasets.load(name).standardised(), seed=0).s3vm_problem())


def assert_certified(sub, result, accuracy):
    audit = verify.audit(sub, result, tolerance=accuracy)
    assert audit, audit.checks
    assert result.objective == pytest.approx(audit.objective, rel=1e-8)


@methods
@pytest.mark.parametrize(
    ("c1", "b", "objective", "mu"),
    [(1, 1, 0.6, 0.55), (0.25, 0.4, 0.42, 0.25), (0.04, 0, 0.08, 0.04)],
)
def test_two_points_by_pencil(method, c1, b, objective, mu):
    """x = ±1 leaves ½b² + 0.1|b| + 2 C1 (1 - b)+, so b = 2 C1 - 0.1, clipped to [0, 1]."""
    sub = Subproblem.labeled_only(S3VMProblem([[1], [-1]], [1, -1], [], c1=c1))
    result = algorithms.solve_subproblem(sub, method)
    assert result.status is Status.CONVERGED
    assert result.w == pytest.approx([0, b, 0], abs=1e-5)
    assert result.objective == pytest.approx(objective, rel=1e-6)
    assert result.mu.mean() == pytest.approx(mu, abs=1e-5)


@methods
@pytest.mark.parametrize("name", datasets.BUNDLED)
def test_every_bundled_set_is_certified(method, name):
    sub = bundled(name)
    assert_certified(sub, algorithms.solve_subproblem(sub, method), ACCURACY[method])


@methods
@given(
    seed=st.integers(0, 10**6),
    flaw=st.sampled_from(["none", "rows", "constant", "columns", "wide"]),
)
def test_agreement_with_clarabel(method, seed, flaw):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(10, 18) if flaw == "wide" else (30, 4))
    if flaw == "rows":
        X[15:] = X[:15]
    X[:, 1] = {"constant": 1.0, "columns": X[:, 0]}.get(flaw, X[:, 1])
    problem = S3VMProblem(X[:6], [1, -1] * 3, X[6:], *10 ** rng.uniform(-1, 0.5, 2))
    sub = algorithms.linearise(problem, rng.normal(0, 0.15, problem.n_coefficients))
    ours, reference = algorithms.solve_subproblem(sub, method), cvxmodels.solve_subproblem(sub)
    assert ours.objective == pytest.approx(reference.objective, rel=ACCURACY[method])
    assert_certified(sub, ours, ACCURACY[method])


@given(st.integers(0, 10**6))
def test_the_fast_solver_is_certified_at_extreme_weights(seed):
    _, sub = random_subproblem(seed)
    assert_certified(sub, algorithms.solve_subproblem(sub), 1e-6)


@pytest.mark.parametrize("seed", [1051, 2196, 3760])
def test_a_product_that_is_zero_on_every_row_still_acts_through_g(seed):
    sub = nasty_subproblem(seed)
    assert_certified(sub, algorithms.solve_subproblem(sub), 1e-8)


def test_zeros_are_exact_and_are_the_references():
    sub = bundled("hepatitis")
    w, reference = algorithms.solve_subproblem(sub).w, cvxmodels.solve_subproblem(sub).w
    assert 0 < np.count_nonzero(w) < len(w) / 2
    assert np.array_equal(w != 0, np.abs(reference) > 1e-7)


@methods
def test_reordered_rows_and_features_and_flipped_labels_change_nothing(method):
    sub = bundled("glass")
    problem, rng = sub.problem, np.random.default_rng(0)
    rows, columns = rng.permutation(problem.n_unlabeled), rng.permutation(problem.n_features)
    other = replace(
        problem,
        X_labeled=problem.X_labeled[::-1, columns],
        y=-problem.y[::-1],
        X_unlabeled=problem.X_unlabeled[rows][:, columns],
    )
    mine, theirs = (algorithms.solve_subproblem(s, method) for s in (sub, first_step(other)))
    assert theirs.objective == pytest.approx(mine.objective, rel=ACCURACY[method])
    Q, turned = lift.unpack(problem, mine.w)[0], lift.unpack(other, theirs.w)[0]
    assert np.abs(Q).max() > 0.01
    assert turned == pytest.approx(-Q[np.ix_(columns, columns)], abs=1e-3)


@pytest.mark.parametrize("start", ["cold", "near", "far", "constant"])
def test_tall_problems_are_screened_and_still_exact(start):
    sub = first_step(overlapping_classes(9000, 3, 200, 0.5))
    cold = algorithms.solve_subproblem(sub)
    w = {"near": 1.05 * cold.w, "far": -cold.w, "constant": np.eye(10)[-1]}.get(start)
    result = cold if w is None else algorithms.solve_subproblem(sub, warm_start=replace(cold, w=w))
    assert_certified(sub, result, 1e-8)


def test_the_factor_grows_when_it_is_full(monkeypatch):
    monkeypatch.setattr(newton_solver, "_FIRST_CAPACITY", 1)
    sub = bundled("heart")
    assert_certified(sub, algorithms.solve_subproblem(sub), 1e-8)


@methods
def test_a_warm_start_saves_iterations(method):
    sub = bundled("heart")
    cold = algorithms.solve_subproblem(sub, method)
    warm = algorithms.solve_subproblem(sub, method, warm_start=cold)
    assert warm.status is Status.CONVERGED
    assert warm.iterations < cold.iterations / 2


@methods
def test_a_limit_is_not_convergence(method):
    sub = bundled("heart")
    result = algorithms.solve_subproblem(sub, method, max_iterations=5)
    assert (result.status, result.iterations) == (Status.ITERATION_LIMIT, 5)
    assert verify.audit(sub, result).verdict == "fail"
    wide = first_step(overlapping_classes(400, 60, 20, 0.0))
    assert algorithms.solve_subproblem(wide, method, time_limit=0).status is Status.TIME_LIMIT


def test_a_tolerance_below_rounding_is_reported_as_missed():
    result = algorithms.solve_subproblem(bundled("heart"), tolerance=1e-30)
    assert result.status is Status.INACCURATE


def test_stepping_and_tracing_repeat_the_plain_run():
    sub = bundled("iris")
    plain = algorithms.solve_subproblem(sub, "sgs_admm")
    traced = algorithms.solve_subproblem(sub, "sgs_admm", trace=True)
    steps = list(algorithms.sgs_admm_steps(sub))
    assert len(steps) == plain.iterations == traced.iterations
    assert np.array_equal(steps[-1].after.z, plain.w)
    assert [step.iteration for step in traced.trace][:5] == [1, 2, 3, 9, 27]
    for step in traced.trace:
        assert np.array_equal(step.after.w_half, steps[step.iteration - 1].after.w_half)
    assert np.array_equal(list(newton.steps(sub))[-1].w, algorithms.solve_subproblem(sub).w)


def test_sigma_adapts_only_when_asked():
    sub = bundled("heart")
    adaptive = algorithms.solve_subproblem(sub, "sgs_admm", sigma=5.0)
    fixed = algorithms.solve_subproblem(sub, "sgs_admm", sigma=5.0, adapt=False)
    assert {residuals.sigma for residuals in fixed.residuals} == {5.0}
    assert adaptive.iterations < fixed.iterations / 3
    first = itertools.islice(algorithms.sgs_admm_steps(sub, sigma=5.0, adapt=False), 120)
    assert {step.before.sigma for step in first} == {5.0}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "simplex"}, "newton, sgs_admm"),
        ({"sigma": 1.0}, "newton has no option 'sigma'"),
        ({"method": "sgs_admm", "tau": 1.7}, "tau must be below"),
        ({"method": "sgs_admm", "sigma": -1}, "sigma must be"),
        ({"max_iterations": 0}, "at least 1"),
        ({"tolerance": np.nan}, "tolerance must be"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        algorithms.solve_subproblem(bundled("iris"), **options)


@methods
def test_too_large_a_surface_is_refused_with_the_ones_that_fit(method, monkeypatch):
    monkeypatch.setenv("SVMVERIFY_MEMORY_GB", "1")
    problem = S3VMProblem(np.eye(2, 10_000), [1, -1], [])
    with pytest.raises(TooLargeError, match=r"needs about .* GB.*'diagonal' or 'linear'"):
        algorithms.solve_s3vm(problem, method)


def test_merging_repeated_rows_changes_no_iterate_of_sgs_admm(monkeypatch):
    rng = np.random.default_rng(0)
    X = rng.integers(-2, 3, (2500, 2)).astype(float)
    y = np.where(X[:300, 0] + rng.normal(size=300) > 0, 1, -1)
    # Equal rows with another label, or with other costs, must stay apart.
    share = np.where(rng.random(2200) < 0.1, 0.5, X[300:, 0] > 0)
    sub = Subproblem(S3VMProblem(X[:300], y, X[300:]), np.zeros(6), -0.1 * share, 0.1 * (share - 1))
    assert len(repeats.merged(sub, lift.lift(sub.problem)).copies) <= 100

    def solve():
        first = algorithms.solve_subproblem(sub, "sgs_admm", max_iterations=70)
        return algorithms.solve_subproblem(sub, "sgs_admm", warm_start=first, trace=True)

    once = solve()
    monkeypatch.setattr(repeats, "_FEWEST_ROWS", 10_000)
    each = solve()
    assert once.iterations == each.iterations
    for name, value in vars(each.state).items():
        assert getattr(once.state, name) == pytest.approx(value, rel=1e-6, abs=1e-8)
    assert verify.audit(sub, once, solver=None)
    assert audit_sgs_admm(sub, once.trace, solver=None).checks[0].verdict == "pass"
