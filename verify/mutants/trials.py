"""Plant a bug, and hand the result to the same judge that a stranger's solver meets."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

import cvxmodels
from svmproblems import S3VMProblem, Subproblem
from svmproblems.exchange import Answer, Case, Trace
from svmproblems.method import DCA, usual_method
from svmproblems.traces import Transition
from verify import suite
from verify.audits.verdicts import Check
from verify.certificates.starts import suggested_sigma
from verify.checking.findings import Finding
from verify.checking.judge import Judge
from verify.diagnosis.lifted import Lifted
from verify.diagnosis.mistakes import Formula, iterates
from verify.diagnosis.updates import UPDATES, dca
from verify.mutants.bugs import Bug

_ADMM_ITERATIONS = 20
_DCA_STEPS = 3
_NUMBERS = {"tau": 1.6, "eta": 1.0}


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
        return (departure and departure.block) == next(iter(self.bug.formulas), None)

    @property
    def is_named(self) -> bool:
        """Whether the diagnosis names this bug. A wrong parameter has its own check instead."""
        if self.bug.start and not self.bug.formulas:
            return not self.finding.slips
        if self.bug.fits:
            told = {slip.block: slip.shape or slip.factors for slip in self.finding.slips}
            return _rounded(told) == _rounded(self.bug.fits)
        return [slip.key for slip in self.finding.slips] == [self.bug.key]


def _rounded(fits: Mapping[str, Any]) -> dict[str, Any]:
    return {
        block: fit if isinstance(fit, str) else {name: f"{x + 0.0:.6g}" for name, x in fit.items()}
        for block, fit in fits.items()
    }


def run(bug: Bug, *, diagnose: bool = True) -> Trial:
    """A bug in a method is judged by its trace alone, so that a short run is not what fails."""
    case = suite.case(bug.case)
    return Trial(bug, Judge(diagnose=diagnose).check(case, plant(bug, case)))


def plant(bug: Bug, case: Case) -> Answer:
    if bug.spoil:
        return bug.spoil(case, reference_answer(case))
    if bug.variants:
        assert isinstance(case.problem, Subproblem)
        return Answer(bug.variants[0](Lifted.of(case.problem)).solve()[0])
    return Answer(None, trace=trace(case, bug.formulas, **bug.start))


def trace(case: Case, changes: Mapping[str, Formula], count: int = 0, **start: Any) -> Trace:
    """The first iterations of the case's method, with some of its formulas replaced.

    An ADMM starts from zero, but for the fields in `start`.
    """
    method = usual_method(case.problem)
    model, formulas = UPDATES[method].model(case.problem), UPDATES[method].FORMULAS | changes
    if method is DCA:
        steps = iterates(formulas, model, dca.start(model, **start))
        return tuple(itertools.islice(steps, count or _DCA_STEPS))
    zeros: dict[str, Any] = {name: np.zeros(n) for name, n in method.sizes(case.problem).items()}
    zeros |= {name: _NUMBERS.get(name, 0.0) for name in method.numbers}
    first = method.record(**zeros | {"sigma": case.sigma or suggested_sigma(case.problem)} | start)
    states = itertools.islice(iterates(formulas, model, first), count or _ADMM_ITERATIONS)
    return tuple(Transition(k, *p) for k, p in enumerate(itertools.pairwise([first, *states]), 1))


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
