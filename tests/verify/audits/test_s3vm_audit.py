import dataclasses

import numpy as np
import pytest
import scipy.optimize

import cvxmodels
import verify
from svmproblems import InputError, S3VMProblem, Status, Subproblem
from tests.s3vm_cases import (
    VARIANTS,
    nasty_subproblem,
    paper_matrices,
    pencil_problem,
    random_linearisation,
    small_problem,
)
from verify.certificates.gap import Bracket
from verify.certificates.s3vm import objective, subproblem_objective

SUB = random_linearisation(small_problem())
PENCIL = Subproblem.labeled_only(pencil_problem())


@pytest.fixture(scope="module")
def right():
    return cvxmodels.solve_subproblem(SUB)


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_right_answers_pass_and_wrong_ones_fail_with_a_better_point(variant):
    sub = random_linearisation(small_problem(**variant))
    result = cvxmodels.solve_subproblem(sub, "SCS")
    own = verify.audit(sub, result)
    assert (own.verdict, own.references) == ("pass", ())
    assert max(own.facts.values()) < 1e-6
    assert verify.audit(sub, result.w[:, None].tolist())
    wrong = verify.audit(sub, dataclasses.replace(result, w=1.01 * result.w))
    assert wrong.verdict == "fail"
    assert subproblem_objective(sub, wrong.better_point) < wrong.objective


def test_hard_cases_are_settled_from_the_coefficients_alone():
    for seed in range(100, 160):
        sub = nasty_subproblem(seed)
        best = cvxmodels.solve_subproblem(sub)
        rescaled = cvxmodels.solve_subproblem(sub, scale=1 / best.objective)
        w = (rescaled if rescaled.objective < best.objective else best).w
        assert verify.audit(sub, w), seed
        if subproblem_objective(sub, 0.99 * w) > best.objective * (1 + 2e-6):
            assert verify.audit(sub, 0.99 * w).verdict == "fail", seed


@pytest.mark.parametrize("spread", [1, 1e3, 1e5])
def test_the_tolerance_is_relative_however_small_the_objective(spread):
    """The optimum is 1/(2 spread²), and b too large by a share s costs 2s of it."""
    problem = S3VMProblem([[spread], [-spread]], [1, -1], [], penalty="none", surface="linear")
    sub = Subproblem.labeled_only(problem)
    assert verify.audit(sub, [(1 + 4e-7) / spread, 0]).verdict == "pass"
    assert verify.audit(sub, [(1 + 6e-7) / spread, 0]).verdict == "fail"


def test_answers_that_differ_where_the_optimum_is_not_unique_both_pass():
    sub = Subproblem.labeled_only(pencil_problem(c1=0.3, penalise_intercept=False))
    verdicts = [verify.audit(sub, [0, 0.5, c]).verdict for c in (-0.5, 0.2, 0.6)]
    assert verdicts == ["pass", "pass", "fail"]


@pytest.mark.parametrize("problem", [PENCIL, PENCIL.problem], ids=["(18)", "(11)"])
def test_nan_overflow_and_cancellation_never_pass(problem):
    for w in ([0, np.nan, 0], [np.inf, 1, 0]):
        assert verify.audit(problem, w).verdict == "fail"
    for w in ([1e308, 1e308, -1e308], [2e200, 1, -1e200], [2e17, 1, -1e17]):
        assert verify.audit(problem, w).verdict != "pass"


def test_huge_coefficients_along_a_free_direction_do_not_pass_on_rounding():
    problem = S3VMProblem([[1.0, 1], [-1, -1]], [1, -1], [], penalty="none")
    sub, w = Subproblem.labeled_only(problem), np.array([0, 0, 0, 0.5, 0.5, 0])
    assert verify.audit(sub, w + 1e3 * np.array([1, -1, 1, 0, 0, 0]))
    audit = verify.audit(sub, 0.9 * w + 1e20 * np.array([1, -1, 1, 0, 0, 0]))
    assert audit.verdict == "fail"


@pytest.mark.parametrize(
    ("answer", "options"),
    [
        ([0, 1], {}),
        ([[0, 1], [0]], {}),
        (["a", "b", "c"], {}),
        ([0, 1j, 0], {}),
        (None, {}),
        ([0, 1, 0], {"tolerance": np.nan}),
        ([0, 1, 0], {"tolerance": 5}),
        ([0, 1, 0], {"solver": "GUROBI"}),
        ([0, 1, 0], {"time_limit": -1}),
    ],
)
def test_bad_input_is_an_input_error(answer, options):
    with pytest.raises(InputError):
        verify.audit(PENCIL, answer, **options)


def test_something_that_is_not_a_problem_is_an_input_error():
    with pytest.raises(InputError, match="not str"):
        verify.audit("heart", [0, 1, 0])


def test_a_result_that_did_not_converge_is_said_to_be_so(right):
    audit = verify.audit(SUB, dataclasses.replace(right, status=Status.ITERATION_LIMIT))
    assert [check.verdict for check in audit.checks] == ["inconclusive", "pass", "pass"]
    assert "did not converge" in audit.checks[0].note


def test_an_accurate_point_needs_neither_multipliers_nor_a_reference(right):
    audit = verify.audit(SUB, right.w)
    assert (audit.verdict, audit.references) == ("pass", ())


def test_without_a_reference_other_results_settle_it_or_nothing_does(right, monkeypatch):
    rough = right.w + 0.3 * np.random.default_rng(0).normal(size=len(right.w))
    assert verify.audit(SUB, rough, solver=None).verdict == "inconclusive"
    for helper in ({"candidates": [right]}, {"inner_solver": lambda sub: right}):
        assert verify.audit(SUB, rough, solver=None, **helper).verdict == "fail"
        assert verify.audit(SUB, 1.0001 * right.w, tolerance=1e-3, solver=None, **helper)
    assert verify.audit(SUB, rough, solver=None, candidates=[right.w]).verdict == "fail"
    no_time = verify.audit(SUB, rough, time_limit=0)
    monkeypatch.setenv("SVMVERIFY_MEMORY_GB", "1e-6")
    for audit in (no_time, verify.audit(SUB, rough)):
        assert audit.verdict == "inconclusive"
        assert [run.status for run in audit.references] == [None]


SABOTAGE = {
    "repeats the wrong answer": lambda r, wrong: {"w": wrong},
    "claims a low objective": lambda r, wrong: {"w": wrong, "objective": -1.0},
    "inflates its multipliers": lambda r, wrong: {"w": wrong, "mu": 1.01 * r.mu, "v": 0 * r.w},
    "has negative multipliers": lambda r, wrong: {"w": wrong, "mu": -r.mu},
    "has too few multipliers": lambda r, wrong: {"mu": r.mu[:3]},
    "returns NaN": lambda r, wrong: {"w": r.w * np.nan, "mu": r.mu * np.nan},
    "overflows": lambda r, wrong: {"w": r.w * 1e300},
}


@pytest.mark.parametrize("name", SABOTAGE)
def test_a_bad_reference_fails_no_right_answer_and_passes_no_wrong_one(name, right, monkeypatch):
    wrong = 1.001 * right.w
    assert verify.audit(SUB, wrong).verdict == "fail"
    bad = dataclasses.replace(right, **SABOTAGE[name](right, wrong))
    monkeypatch.setattr(cvxmodels, "solve_subproblem", lambda *_, **__: bad, raising=False)
    monkeypatch.setattr(Bracket, "guess", lambda bracket: None)  # or no reference would be asked
    assert verify.audit(SUB, right.w).verdict != "fail"
    assert verify.audit(SUB, wrong).verdict != "pass"


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_where_dca_rests_is_a_local_minimiser_and_beside_it_is_not(variant):
    problem = small_problem(c2=0.3, **variant)
    result = cvxmodels.solve_s3vm(problem)
    for answer in (result, result.w):
        audit = verify.audit(problem, answer)
        assert audit.verdict == "pass"
        assert audit.grade.startswith(("local minimiser", "critical"))
    wrong = verify.audit(problem, 1.01 * result.w)
    assert (wrong.verdict, wrong.grade) == ("fail", "not stationary")
    assert objective(problem, wrong.better_point) < wrong.objective
    assert not verify.audit(problem, dataclasses.replace(result, status=Status.TIME_LIMIT))


def test_a_minimiser_of_the_papers_model_fails_under_a_band():
    problem = pencil_problem(unlabeled=[[2.0], [3.0]], surface="linear", c2=1)
    assert verify.audit(problem, [1, 0]).grade == "local minimiser"
    assert verify.audit(dataclasses.replace(problem, balance=(0, 0.5)), [1, 0]).verdict == "fail"


def test_a_tie_makes_a_point_only_critical():
    """The hinges of x = ±1 hold c at 0 against the pull of the row at x = 0, where f = 0."""
    problem = pencil_problem(unlabeled=[[0.0]], surface="linear")
    audit = verify.audit(problem, [1, 0])
    assert (audit.verdict, audit.facts["tied rows"]) == ("pass", 1)
    assert audit.grade.startswith("critical")
    at_the_cap = verify.audit(pencil_problem(lam=0.1), [0, 1, 0])
    assert at_the_cap.grade == "critical (tied rows: 0, tied coefficients: 1)"


def test_a_point_that_is_critical_only_between_the_sides_of_a_tie_does_not_fail():
    problem = pencil_problem(unlabeled=[[0.0]], surface="linear", c2=5)
    audit = verify.audit(problem, [1, 0])
    assert audit.verdict == "pass"
    assert audit.grade.startswith("critical")
    assert objective(problem, audit.better_point) < audit.objective


def test_the_search_at_ties_finds_the_one_subgradient_that_fits(monkeypatch):
    """With c1 = 0.3, b = 0.6 − 0.1 t solves (18) for the share t of the slope at the cap."""
    problem = pencil_problem(c1=0.3, lam=0.0525, surface="linear")
    assert verify.audit(problem, [0.525, 0]).grade.startswith("critical")
    monkeypatch.setattr("verify.audits.s3vm._MOST_SUBGRADIENTS", 3)
    assert verify.audit(problem, [0.525, 0]).grade == "stationarity not settled"


@pytest.mark.parametrize("seed", range(12))
def test_a_point_at_which_every_row_ties_gets_a_verdict(seed):
    """w = 0 is critical if the shares t of the unlabeled rows can cancel the labeled ones' pull."""
    problem = small_problem(seed, 4, 8, 2, c2=1.5)
    lifted = paper_matrices(problem)[0]
    pull, rows = problem.y @ lifted[:4], problem.c2 * lifted[4:].T
    shares = scipy.optimize.linprog(
        np.zeros(8),
        A_ub=np.vstack([rows, -rows]),
        b_ub=np.concatenate([problem.lam1 - pull, problem.lam1 + pull]),
        bounds=(-1, 1),
    )
    words = "critical" if shares.success else "not stationary"
    assert f"; {words}" in verify.audit(problem, np.zeros(6)).grade


def test_a_constant_classifier_is_called_trivial_and_passes_only_if_nothing_beats_it():
    hopeless = S3VMProblem([[0.0]] * 3, [1, 1, -1], [[0.0]])
    audit = verify.audit(hopeless, [0, 0, 1])
    assert audit.verdict == "pass"
    assert audit.grade == "trivial (a constant classifier); local minimiser"

    separable = pencil_problem(unlabeled=[[1.0], [-1.0]] * 5, c2=1)
    audit = verify.audit(separable, [0, 0, 1])
    assert audit.verdict == "inconclusive"
    assert audit.grade == "trivial (a constant classifier); local minimiser"
    assert objective(separable, audit.better_point) == pytest.approx(0.52)
