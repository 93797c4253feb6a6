import dataclasses
import itertools
import json
import math
from pathlib import Path

import cvxpy as cp
import numpy as np
import pytest

import cvxmodels
import verify
from benchmarks import s3vm_quality
from cvxmodels import backends, exact_model
from cvxmodels.exact_bounds import coefficient_bounds, value_bounds
from cvxmodels.exact_forms import Forms, conditioned
from svmproblems import InputError, MissingExtraError, S3VMProblem, Status, rational
from svmproblems.exchange import read_case
from tests.s3vm_cases import nasty_subproblem, paper_matrices, pencil_problem, small_problem
from verify.certificates.s3vm import objective
from verify.certificates.surface import decision_values

needs_scip = pytest.mark.skipif(not backends.installed("SCIP"), reason="needs the exact extra")


def enumerated(problem, l0):
    """The least objective over every assignment and every set of coefficients that pay λ."""
    lifted, G = paper_matrices(problem)
    d, labeled = problem.n_coefficients, problem.n_labeled
    w, unpaid = cp.Variable(d), cp.Parameter(d, nonneg=True)
    classes = cp.Parameter(problem.n_unlabeled)
    cost = cp.quad_form(w, cp.psd_wrap(G)) / 2
    cost += problem.c1 * cp.sum(cp.pos(1 - cp.multiply(problem.y, lifted[:labeled] @ w)))
    cost += problem.c2 * cp.sum(cp.pos(1 - cp.multiply(classes, lifted[labeled:] @ w)))
    if l0:
        model = cp.Problem(cp.Minimize(cost), [cp.multiply(unpaid, w) == 0])
    else:
        slope = problem.lam1 * (problem.penalty != "none")
        model = cp.Problem(cp.Minimize(cost + slope * unpaid @ cp.abs(w)))
    choices = (0, 1) if l0 or problem.penalty == "capped" else (1,)
    least, most = problem.positive_range
    values = []
    for signs in itertools.product((-1, 1), repeat=problem.n_unlabeled):
        for pattern in itertools.product(choices, repeat=d - (not problem.penalise_intercept)):
            if least <= signs.count(1) <= most:
                classes.value = np.array(signs)
                unpaid.value = np.pad(pattern, (0, d - len(pattern)))
                values.append(model.solve("CLARABEL") + problem.lam * pattern.count(0))
    return min(values)


def l0_objective(problem, w):
    paying = np.count_nonzero(w if problem.penalise_intercept else w[:-1])
    return objective(dataclasses.replace(problem, penalty="none"), w) + problem.lam * paying


def tiny(seed=0, features=1, unlabeled=3, **options):
    options = {"c2": 0.7, "lam": 0.15, "lam1": 0.4} | options
    return small_problem(seed, 4, unlabeled, features, **options)


def with_second_column(problem, make):
    def widened(X):
        return np.column_stack([X, make(X[:, 0])])

    return dataclasses.replace(
        problem, X_labeled=widened(problem.X_labeled), X_unlabeled=widened(problem.X_unlabeled)
    )


CASES = {
    "full": tiny(),
    "two features": tiny(1, features=2, unlabeled=2),
    "diagonal": tiny(2, features=2, unlabeled=1, surface="diagonal"),
    "linear": tiny(3, features=2, surface="linear"),
    "band": tiny(4, balance=(1, 1)),
    "free intercept": tiny(5, penalise_intercept=False),
    "l1": tiny(6, penalty="l1"),
    "no penalty": tiny(7, penalty="none"),
    "zero column": with_second_column(tiny(8, unlabeled=1), np.zeros_like),
    "constant column": with_second_column(tiny(9, unlabeled=1, surface="diagonal"), np.ones_like),
    "duplicate column": with_second_column(tiny(10, unlabeled=1), np.copy),
}


@needs_scip
@pytest.mark.parametrize("l0", [False, True], ids=["(11)", "(10)"])
@pytest.mark.parametrize("name", CASES)
def test_the_interval_closes_on_the_enumerated_optimum(name, l0):
    problem = CASES[name]
    interval = cvxmodels.solve_s3vm_exactly(problem, 30, l0=l0)
    assert interval.status is Status.CONVERGED
    assert interval.lower <= interval.upper <= interval.lower * (1 + 1e-6)
    assert interval.upper == pytest.approx(enumerated(problem, l0), rel=1e-6)
    recount = (l0_objective if l0 else objective)(problem, interval.coefficients)
    assert interval.upper == pytest.approx(recount, rel=1e-12)


@needs_scip
@pytest.mark.parametrize("l0", [False, True], ids=["(11)", "(10)"])
@pytest.mark.parametrize("name", ["full", "band"])
def test_choices_with_no_big_m_are_branched_on_outside(name, l0, monkeypatch):
    inside = cvxmodels.solve_s3vm_exactly(CASES[name], 30, l0=l0)
    monkeypatch.setattr(exact_model, "_LARGEST_M", 0.0)
    monkeypatch.setattr(exact_model, "_LARGEST_SLOPE_M", 0.0)
    outside = cvxmodels.solve_s3vm_exactly(CASES[name], 30, l0=l0)
    assert (outside.status, outside.solver) == (Status.CONVERGED, "CLARABEL")
    assert outside.lower == pytest.approx(inside.upper, rel=1e-6)


def stored(name):
    folder = Path(__file__).parents[1] / "faults" / "verdicts"
    answer = json.loads((folder / f"{name}.answer.json").read_text())
    return read_case(folder / f"{name}.json").problem, answer


@needs_scip
@pytest.mark.parametrize(
    ("name", "optimum", "grade"),
    [
        ("offset_global", 5.821092, "within 3.1% of global"),
        ("convex_exact", 0.6, "global"),
        ("huge_exact", 1.7e-11, "global"),
    ],
)
def test_offsets_huge_columns_and_convex_models_close(name, optimum, grade):
    audit = verify.audit(*stored(name), exact=30)
    ends = audit.interval.lower, audit.interval.upper
    assert ends == pytest.approx((optimum, optimum), rel=1e-6, abs=0)
    assert (audit.interval.status, audit.grade.split("; ")[-1]) == (Status.CONVERGED, grade)


@needs_scip
def test_the_difference_between_twin_columns_is_seen():
    """Only that difference separates the classes. It costs 2^60 in the quadratic term."""
    x, y = np.array([1.0, 2, 3, 4]), np.array([1, -1, 1, -1])
    X = np.column_stack([x, x + y * 2.0**-30])
    problem = S3VMProblem(X, y, [], c1=1e19, surface="linear", penalty="none")
    interval = cvxmodels.solve_s3vm_exactly(problem, 30)
    assert 0.99 * 2.0**60 < interval.lower <= objective(problem, np.array([-1, 1, 0]) * 2.0**30)


@pytest.mark.parametrize("seed", range(12))
def test_the_exact_forms_are_the_model_and_elimination_tames_them(seed):
    problem = nasty_subproblem(seed).problem
    forms, w = Forms(problem), np.random.default_rng(seed).normal(size=problem.n_coefficients)
    assert forms.objective(w, l0=False) == pytest.approx(objective(problem, w), rel=1e-9)
    stacked = np.vstack([forms.values, forms.gradient]) * 10**9
    matrix, basis = conditioned(stacked, lambda: 1.0)
    assert (matrix == rational.rounded(rational.product(stacked, basis))).all()
    assert matrix.shape[1] == rational.rank(stacked)
    assert np.abs(matrix).max() == 1
    assert np.linalg.cond(matrix) < 1e3
    assert conditioned(stacked, lambda: 0.0) is None


@needs_scip
def test_a_crash_of_scip_leaves_the_verdict_and_an_open_interval(monkeypatch):
    from cvxpy.reductions.solvers.conic_solvers.scip_conif import SCIP

    def crash(*_, **__):
        raise Exception("SCIP: error in LP solver!")

    answer = cvxmodels.solve_s3vm(tiny())
    monkeypatch.setattr(SCIP, "solve_via_data", crash)
    interval = cvxmodels.solve_s3vm_exactly(tiny(), 10, start=answer.w)
    assert (interval.lower, interval.status) == (0, Status.FAILED)


@needs_scip
def test_two_points_by_pencil():
    """b = 1 costs ½ and one coefficient's λ."""
    for l0 in (False, True):
        assert cvxmodels.solve_s3vm_exactly(pencil_problem(), l0=l0).upper == pytest.approx(0.52)


def test_derived_bounds_hold_at_any_point_for_its_own_objective():
    for seed in range(150):
        problem = nasty_subproblem(seed).problem
        lifted, _ = paper_matrices(problem)
        target = np.random.default_rng(seed).normal(size=problem.n_rows)
        w = np.linalg.lstsq(lifted, target)[0] * lifted.any(axis=0)
        known = objective(problem, w) * (1 + 1e-9)
        lowest, highest = value_bounds(problem, known, problem.X)
        f = decision_values(problem, w, problem.X)
        assert ((lowest <= f) & (f <= highest)).all()
        assert (np.abs(w) <= coefficient_bounds(problem, known) + 1e-9).all()


@needs_scip
def test_no_time_invents_no_solution():
    interval = cvxmodels.solve_s3vm_exactly(tiny(), 0)
    assert (interval.lower, interval.upper, interval.coefficients) == (0, math.inf, None)
    assert interval.status is Status.TIME_LIMIT
    with pytest.raises(InputError, match="time limit"):
        cvxmodels.solve_s3vm_exactly(tiny(), math.inf)


@needs_scip
def test_a_search_that_is_cut_short_gives_an_open_interval():
    problem = small_problem(labeled=10, unlabeled=150, features=5, c2=1)
    interval = cvxmodels.solve_s3vm_exactly(problem, 1)
    assert interval.status is Status.TIME_LIMIT
    assert 0 <= interval.lower < 0.9 * interval.upper
    assert interval.upper == pytest.approx(objective(problem, interval.coefficients))


@needs_scip
def test_a_bound_above_a_real_point_is_thrown_away(monkeypatch):
    honest = backends.solve

    def boastful(*arguments):
        outcome = honest(*arguments)
        return dataclasses.replace(outcome, bound=2 * outcome.bound)

    monkeypatch.setattr(backends, "solve", boastful)
    interval = cvxmodels.solve_s3vm_exactly(tiny())
    assert (interval.lower, interval.status) == (0, Status.FAILED)


def test_without_scip_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setattr(backends, "installed", lambda solver: solver != "SCIP")
    with pytest.raises(MissingExtraError, match=r"pip install .*\[exact\]"):
        cvxmodels.solve_s3vm_exactly(pencil_problem(), 1)


def test_the_audit_grades_local_and_global_minimisers():
    """The row at x = 2 belongs with +1, but a surface that bends down can hold it at −1."""
    problem = pencil_problem(unlabeled=[[2.0]], c1=10, c2=10)
    local = cvxmodels.solve_s3vm(problem, w0=[-2, 1, 1])
    audit = verify.audit(problem, local, exact=10)
    assert audit.verdict == "pass"
    assert audit.grade.startswith("local minimiser; within ")
    assert audit.lower_bound == audit.interval.lower < audit.objective
    best = verify.audit(problem, audit.better_point, exact=10)
    assert best.grade == "local minimiser; global"
    assert verify.audit(problem, local, exact=0).lower_bound < best.lower_bound


@needs_scip
def test_the_quality_benchmark_runs(capsys):
    s3vm_quality.main(["--cases", "1"])
    assert "1 of 1 optima proved" in capsys.readouterr().out
