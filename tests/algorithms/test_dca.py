import itertools
from dataclasses import replace

import numpy as np
import pytest

import algorithms
import cvxmodels
import verify
from svmproblems import InputError, S3VMProblem, Status, datasets
from svmproblems.problems import SURFACES
from verify.audits.dca import audit_dca


def problem_of(name, seed=0, **options):
    return datasets.split(datasets.load(name).standardised(), seed=seed).s3vm_problem(**options)


def test_the_linearisation_by_pencil():
    """f(x) = x - 0.1 and the cap is at 0.2, so only b is beyond it."""
    problem = S3VMProblem([[1], [-1]], [1, -1], [[-2], [0], [3]], c2=0.5)
    sub = algorithms.linearise(problem, [0, 1, -0.1])
    assert sub.w_bar.tolist() == [0, 0.1, 0]
    assert (sub.eta_bar.tolist(), sub.gamma_bar.tolist()) == ([0, 0, -0.5], [-0.5, -0.5, 0])
    banded = algorithms.linearise(replace(problem, balance=(2 / 3, 1)), [0, 1, -0.1])
    assert banded.eta_bar.tolist() == [0, -0.5, -0.5]


@pytest.mark.parametrize("inner", ["newton", "sgs_admm"])
def test_dca_descends_to_the_references_end(inner):
    problem = problem_of("heart")
    result = algorithms.solve_s3vm(problem, inner)
    values = [step.objective for step in result.trace]
    assert len(values) > 1
    assert all(later < earlier for earlier, later in itertools.pairwise(values))
    assert result.objective == pytest.approx(cvxmodels.solve_s3vm(problem).objective, rel=1e-6)
    assert verify.audit(problem, result)


def test_any_inner_solver_will_do():
    problem = problem_of("iris")
    result = algorithms.solve_s3vm(problem, lambda sub, _: cvxmodels.solve_subproblem(sub))
    assert result.solver == "DCA with CLARABEL"
    assert result.objective == pytest.approx(algorithms.solve_s3vm(problem).objective, rel=1e-8)


@pytest.mark.parametrize("surface", SURFACES)
@pytest.mark.parametrize("penalty", ["capped", "l1", "none"])
@pytest.mark.parametrize("inner", ["newton", "sgs_admm"])
def test_every_variant_ends_critical(surface, penalty, inner):
    problem = problem_of(
        "2circles" if surface != "linear" else "iris",
        surface=surface,
        penalty=penalty,
        penalise_intercept=False,
        balance=(0.55, 0.6),
    )
    result = algorithms.solve_s3vm(problem, inner)
    audit = verify.audit(problem, result)
    assert audit, audit.checks
    assert result.objective == pytest.approx(audit.objective, rel=1e-9)
    low, high = problem.positive_range
    assert low <= (result.assignment > 0).sum() <= high


def test_the_other_side_of_a_tie_leads_further_down():
    """Charged as negative, the row at 0 stays at f = 0; as positive it pulls f up with it."""
    lopsided = S3VMProblem([[1], [1], [-1]], [1, 1, -1], [[0]], c1=0.05, c2=0.1, lam=1, lam1=0.12)
    stuck = algorithms.solve_s3vm(lopsided, w0=np.zeros(3), ties=False)
    freed = algorithms.solve_s3vm(lopsided, w0=np.zeros(3))
    assert stuck.w[-1] == 0 < freed.w[-1]
    assert freed.objective < stuck.objective - 0.01
    assert audit_dca(lopsided, freed.trace)


def test_restarts_find_a_lower_point_and_repeat():
    problem = problem_of("glass")
    plain = algorithms.solve_s3vm(problem)
    first, second = (algorithms.solve_s3vm(problem, restarts=10, seed=3) for _ in range(2))
    assert first.objective < 0.99 * plain.objective
    assert np.array_equal(first.w, second.w)
    assert audit_dca(problem, first.trace)


def test_annealing_ends_on_the_problems_own_c2():
    problem, costs = problem_of("heart"), []

    def inner(sub, previous):
        costs.append(-(sub.eta_bar + sub.gamma_bar).min())
        return algorithms.solve_subproblem(sub, warm_start=previous)

    result = algorithms.solve_s3vm(problem, inner, anneal=2)
    assert costs == sorted(costs)
    assert sorted(set(costs)) == pytest.approx([0, 0.001, 0.01, 0.1])
    assert audit_dca(problem, result.trace)


def test_steps_come_one_at_a_time_and_the_trace_is_optional():
    problem = problem_of("glass")
    whole, brief = algorithms.solve_s3vm(problem), algorithms.solve_s3vm(problem, trace=False)
    steps = list(algorithms.dca_steps(problem))
    assert [step.objective for step in steps] == [step.objective for step in whole.trace]
    assert len(brief.trace) == 1 < brief.iterations == len(steps)
    assert verify.audit(problem, brief, solver=None)


def test_statuses_tell_the_truth():
    problem = problem_of("glass")
    assert algorithms.solve_s3vm(problem, max_iterations=1).status is Status.ITERATION_LIMIT
    assert algorithms.solve_s3vm(problem, time_limit=0).status is Status.TIME_LIMIT
    cut = algorithms.solve_s3vm(problem, "sgs_admm", inner_options={"max_iterations": 5})
    assert cut.status is Status.ITERATION_LIMIT

    def broken(sub, previous):
        return replace(algorithms.solve_subproblem(sub), w=np.full(len(sub.w_bar), np.nan))

    failed = algorithms.solve_s3vm(problem, broken, w0=np.zeros(problem.n_coefficients))
    assert failed.status is Status.FAILED


@pytest.mark.parametrize("options", [{"w0": [1.0]}, {"restarts": -1}, {"inner": "osqp"}])
def test_bad_options_are_refused(options):
    with pytest.raises(InputError):
        algorithms.solve_s3vm(problem_of("iris"), **options)


@pytest.mark.parametrize("status", [Status.TIME_LIMIT, Status.INACCURATE])
def test_a_step_that_raises_f_is_not_taken(status):
    problem = problem_of("glass")
    start = algorithms.solve_s3vm(problem, max_iterations=1)

    def astray(sub, previous):
        return replace(algorithms.solve_subproblem(sub), w=5 * start.w, status=status)

    result = algorithms.solve_s3vm(problem, astray, w0=start.w)
    assert (result.status, result.objective) == (status, start.objective)
    assert np.array_equal(result.w, start.w)
    assert np.array_equal(result.trace[-1].w_next, start.w)


def test_an_untried_tie_is_not_convergence():
    lopsided = S3VMProblem([[1], [1], [-1]], [1, 1, -1], [[0]], c1=0.05, c2=0.1, lam=1, lam1=0.12)
    stuck = algorithms.solve_s3vm(lopsided, w0=np.zeros(3), ties=False)
    cut, beyond = (
        algorithms.solve_s3vm(lopsided, w0=np.zeros(3), max_iterations=stuck.iterations + more)
        for more in (0, 1)
    )
    assert (cut.status, cut.iterations) == (Status.ITERATION_LIMIT, stuck.iterations)
    assert beyond.objective < cut.objective - 0.01


def test_annealing_never_ends_above_its_start():
    problem = problem_of("glass")
    best = algorithms.solve_s3vm(problem, restarts=10, seed=3)
    assert algorithms.solve_s3vm(problem, w0=best.w, anneal=3).objective <= best.objective
