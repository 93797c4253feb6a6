import functools
from dataclasses import replace

import numpy as np
import pytest

import algorithms
from svmproblems.exchange import Answer, read_answer, write_answer
from verify import suite
from verify.checking.claims import audit_claims
from verify.checking.judge import Judge
from verify.checking.solvers import try_solver
from verify.testing import check

SOLVERS = {
    "subproblem": algorithms.solve_subproblem,
    "s3vm": algorithms.solve_s3vm,
    "l01": algorithms.solve_zero_one,
}


@functools.cache
def solved(model):
    case = suite.case(f"{model}_easy")
    result = SOLVERS[model](case.problem)
    return case, result, getattr(result, "coefficients", result.w)


@pytest.mark.parametrize("model", SOLVERS)
def test_a_result_with_a_false_objective_fails(model):
    case, result, _ = solved(model)
    assert try_solver(lambda _: result, case, Judge())
    for false in (result.objective * (1 - 1e-4), np.nan, np.inf, 0.0):
        finding = try_solver(lambda _, x=false: replace(result, objective=x), case, Judge())
        assert (finding.verdict, finding.summary[:9]) == ("fail", "it states")


@pytest.mark.parametrize("model", SOLVERS)
def test_a_file_may_round_its_objective_but_not_misstate_it(model, tmp_path):
    case, result, w = solved(model)
    rounded = round(result.objective, 2)
    for stated, verdict in ((rounded, "pass"), (round(rounded + 0.11, 2), "fail")):
        write_answer(tmp_path / "a.mat", case.problem, Answer(w, objective=stated))
        assert check(case, read_answer(tmp_path / "a.mat", case.problem)).verdict == verdict


def test_a_false_assignment_fails():
    case, result, w = solved("s3vm")
    assert check(case, {"w": w, "assignment": result.assignment})
    flipped = np.append(-result.assignment[0], result.assignment[1:])
    for answer in ({"w": w, "assignment": flipped}, replace(result, assignment=flipped)):
        assert check(case, answer).summary.startswith("unlabeled row 0 is given")


@pytest.mark.parametrize(
    ("stated", "truth", "true"),
    [
        (6.8533, 6.85326, True),
        (6.8532, 6.85326, False),
        (6.9, 6.85326, True),
        (0.0022, 0.00221688, True),
        (1230.0, 1234.0, True),
        (1200.0, 1234.0, False),
        (20.0, 20.053, False),
        (0.0, 0.001, False),
        (float(np.float32(6.85326)), 6.85326, True),
        (6.853260123456, 6.85326, False),
    ],
)
def test_a_claim_is_judged_to_the_digits_that_it_shows(stated, truth, true):
    problem, w = suite.case("l01_easy").problem, np.zeros(4)
    assert bool(audit_claims(problem, w, Answer(w, objective=stated), truth, 1e-9)) is true
