"""Plant a bug, and hand the result to the same judge that a stranger's solver meets."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import cvxmodels
from svmproblems import S3VMProblem, Subproblem, ZeroOneProblem
from svmproblems.exchange import Answer, Case, Trace
from svmproblems.traces import Transition
from verify import suite
from verify.audits.verdicts import Check
from verify.certificates.starts import suggested_sigma
from verify.checking.findings import Finding
from verify.checking.judge import Judge
from verify.mutants import dca, sgs_admm, zero_one_admm
from verify.mutants.bugs import AnswerBug, Bug, Formula, ModelBug, UpdateBug, iterates
from verify.mutants.lifted import Lifted

_ADMM_ITERATIONS = 20
_DCA_STEPS = 3


@dataclass(frozen=True, eq=False)
class Trial:
    bug: Bug
    finding: Finding

    @property
    def caught_by(self) -> Check | None:
        """The check that fails; for a trace, the one that holds the first departure."""
        return self.finding.first_failure

    @property
    def is_placed(self) -> bool:
        """Whether the block that is blamed, if any, is the one with the wrong formula."""
        departure = self.finding.departure
        planted = self.bug.block if isinstance(self.bug, UpdateBug) else None
        return (departure and departure.block) == planted

    @property
    def is_named(self) -> bool:
        """Whether the diagnosis names this bug. A wrong parameter has its own check instead."""
        if isinstance(self.bug, UpdateBug) and not self.bug.formulas:
            return not self.finding.slips
        return [slip.key for slip in self.finding.slips] == [self.bug.key]


def run(bug: Bug, *, diagnose: bool = True) -> Trial:
    """A bug in a method is judged by its trace alone, so that a short run is not what fails."""
    case = suite.case(bug.case)
    return Trial(bug, Judge(diagnose=diagnose).check(case, plant(bug, case)))


def plant(bug: Bug, case: Case) -> Answer:
    if isinstance(bug, UpdateBug):
        return Answer(None, trace=trace(case, bug.formulas, **bug.start))
    if isinstance(bug, AnswerBug):
        return bug.spoil(case, reference_answer(case))
    assert isinstance(bug, ModelBug)
    assert isinstance(case.problem, Subproblem)
    return Answer(bug.variants[0](Lifted.of(case.problem)).solve()[0])


def trace(case: Case, changes: Mapping[str, Formula], **start: Any) -> Trace:
    """The first iterations of the case's method, with some of its formulas replaced.

    An ADMM starts from zero, but for the fields in `start`.
    """
    problem, sigma = case.problem, case.sigma or suggested_sigma(case.problem)
    if isinstance(problem, S3VMProblem):
        steps = iterates({**dca.FORMULAS, **changes}, problem, dca.start(problem, **start))
        return tuple(itertools.islice(steps, _DCA_STEPS))
    first: Any
    if isinstance(problem, ZeroOneProblem):
        first = replace(zero_one_admm.start(problem, sigma), **start)
        states = iterates({**zero_one_admm.FORMULAS, **changes}, problem, first)
    else:
        model = Lifted.of(problem)
        first = replace(sgs_admm.start(model, sigma), **start)
        states = iterates({**sgs_admm.FORMULAS, **changes}, model, first)
    pairs = itertools.pairwise([first, *itertools.islice(states, _ADMM_ITERATIONS)])
    return tuple(Transition(k, *pair) for k, pair in enumerate(pairs, 1))


def reference_answer(case: Case) -> Answer:
    """A right answer from CVXPY, with its multipliers where it has some."""
    problem = case.problem
    if isinstance(problem, Subproblem):
        solved = cvxmodels.solve_subproblem(problem)
        return Answer(solved.w, solved.mu)
    if isinstance(problem, S3VMProblem):
        return Answer(cvxmodels.solve_s3vm(problem).w)
    from cvxmodels import zero_one

    fit = zero_one.polish(problem, zero_one.solve_ramp(problem).coefficients)
    return Answer(fit.coefficients, fit.rho, multipliers_name="rho")
