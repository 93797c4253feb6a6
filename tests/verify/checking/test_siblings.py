"""The sibling models in the suite: who is asked about them, and their multipliers."""

from dataclasses import replace

import numpy as np
import pytest

import cvxmodels
from svmproblems import ZeroOneProblem
from svmproblems.terms import Loss, Norm, Penalty
from verify import suite
from verify.audits.verdicts import Verdict
from verify.checking.findings import Skipped
from verify.checking.judge import Judge
from verify.checking.solvers import try_on_suite
from verify.testing import check

JUDGE = Judge(diagnose=False)
STEPS = ["squared_hinge", "squares", "row_costs", "slopes", "free_intercept"]


def attempt(solver, name, **options):
    return try_on_suite(solver, suite.case(f"subproblem_{name}"), JUDGE, **options)


def test_every_term_has_a_case_and_the_plain_suite_has_no_sibling():
    settings = [case.settings for case in suite.cases(family=True)]
    for role in (Penalty, Loss, Norm):
        assert {each[role.role] for each in settings if role.role in each} == set(role.choices)
    vectors = {name for each in settings for name, x in each.items() if isinstance(x, np.ndarray)}
    assert vectors == {"c", "c1", "c2", "lam1"}
    assert {case.settings.get("loss", "hinge") for case in suite.cases()} == {"hinge"}


@pytest.mark.parametrize("name", STEPS)
def test_each_sibling_of_18_tells_its_solver_from_the_papers(name):
    def papers(sub):
        paper = {"loss": "hinge", "penalise_intercept": True}
        paper |= {key: np.mean(getattr(sub.problem, key)) for key in ("c1", "lam1")}
        problem = replace(sub.problem, **paper)
        slope = problem.penalty_term.slope
        neighbour = replace(sub, problem=problem, w_bar=sub.w_bar.clip(-slope, slope))
        return cvxmodels.solve_subproblem(neighbour).w

    assert attempt(lambda sub: cvxmodels.solve_subproblem(sub), name, family=True).verdict == "pass"
    assert attempt(papers, name, family=True).verdict is Verdict.FAIL
    assert "only with --family" in attempt(papers, name).reason


def test_a_function_is_asked_only_what_it_can_be_told():
    def by_fields(G, c1):
        return np.zeros(len(G))

    def with_loss(G, loss, shape):
        assert (loss, shape) == ("squares", None)
        return np.zeros(len(G))

    def refusing(sub):
        raise NotImplementedError("hinges only")

    assert "'squares', and the function has no" in attempt(by_fields, "squares", family=True).reason
    assert "c1 = [12 values from 0 to 3]" in attempt(by_fields, "row_costs").reason
    assert "the objective is" in attempt(with_loss, "squares").summary
    assert isinstance(attempt(with_loss, "squares", variants=False), Skipped)
    assert "refuses: hinges only" in attempt(refusing, "squares", family=True).reason
    assert attempt(refusing, "easy", family=True).verdict is Verdict.FAIL


def judged(problem, w, name, values):
    finding = check(problem, {"w": w, name: values})
    assert finding.audits[0].verdict is Verdict.PASS
    return finding.verdict, [slip.key for slip in finding.slips]


@pytest.mark.parametrize("name", ["squared_hinge", "squares", "row_costs"])
def test_multipliers_of_the_losses(name):
    sub = suite.case(f"subproblem_{name}").problem
    result = cvxmodels.solve_subproblem(sub)
    w, mu = result.w, result.mu
    assert (mu.min() < -0.01) == (name == "squares")
    assert judged(sub, w, "mu", mu) == ("pass", [])
    assert judged(sub, w, "mu", -mu) == ("fail", ["multiplier-sign"])
    assert judged(sub, w, "mu", mu / 2) == ("fail", ["multiplier-scale"])
    assert judged(sub, w, "mu", np.roll(mu, 1)) == ("fail", [])


def test_multipliers_of_the_two_norm():
    # w = ½ and w = A'ρ = 4ρ. For the 1-norm, 4ρ would be 1. The third row costs nothing.
    problem = ZeroOneProblem([[-2.0], [2.0], [2.0]], [-1, 1, 1], [1.0, 1.0, 0.0], "l2")
    w, rho = [0.5, 0.0], np.array([1, 1, 0]) / 8
    assert judged(problem, w, "rho", rho) == ("pass", [])
    assert judged(problem, w, "lam", -rho) == ("pass", [])
    assert judged(problem, w, "rho", 2 * rho) == ("fail", ["multiplier-scale"])
    assert judged(problem, w, "rho", rho[[0, 2, 1]]) == ("fail", [])
    assert judged(replace(problem, norm="l1"), w, "rho", 2 * rho) == ("pass", [])
