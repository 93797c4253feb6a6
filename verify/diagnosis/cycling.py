"""Whether the L0/1 ADMM itself cycles at a trace's σ, found by carrying the trace on."""

import itertools
from dataclasses import dataclass

import numpy as np

from svmproblems import ZeroOneProblem
from svmproblems.exchange import Trace
from svmproblems.method import method_of
from svmproblems.validation import Array
from verify.audits.chain import checked
from verify.certificates.norms import NORMS
from verify.certificates.zero_one_admm import residuals
from verify.diagnosis.mistakes import iterates
from verify.diagnosis.updates import UPDATES

_ITERATIONS = (200, 2000)
_WORK = 2e9  # multiplications
_SAMPLES = 40


@dataclass(frozen=True, eq=False)
class Cycle:
    """`low` and `high` enclose the coefficients of the iterates."""

    sigma: float
    iterations: int
    switches: int
    residual: float
    low: Array
    high: Array
    program: str

    def passes_through(self, coefficients: Array) -> bool:
        """The iterates wander, so a later one need only lie about as far out as these."""
        room = (self.high - self.low) / 4
        return bool(np.all((self.low - room <= coefficients) & (coefficients <= self.high + room)))

    def __str__(self) -> str:
        return (
            f"Your recorded updates are right: the method cycles at the fixed σ = "
            f"{self.sigma:g}. We carried your trace on for {self.iterations:,} iterations: in the "
            f"last quarter rows still changed sides {self.switches:,} times, and the residual of "
            f"(17) was {self.residual:.2g} at best. Running longer is unlikely to help. Raise σ by "
            "0.2% an iteration while rows change sides, rescaling any v, and finish with the "
            f"fixed-pattern {self.program}."
        )


def find_cycle(problem: ZeroOneProblem, trace: Trace) -> Cycle | None:
    """For a right trace. None if σ changes, if the run settles, or if it is too large to try."""
    m, n = problem.X.shape
    count = min(int(_WORK / (n * (n + 50) * (m + n))), _ITERATIONS[1])
    sigmas = {state.sigma for step in trace for state in (step.before, step.after)}
    if count < _ITERATIONS[0] or len(sigmas) > 1:
        return None
    method = method_of(trace)
    last, quarter = checked(method, problem, trace[-1].after), count // 4
    points, switches, largest = [], [], []
    states = itertools.chain([last], iterates(UPDATES[method].FORMULAS, problem, last))
    try:
        for done, (old, new) in enumerate(itertools.islice(itertools.pairwise(states), count)):
            points += method.coefficients(old)
            switches.append(np.count_nonzero((old.u > 0) != (new.u > 0)))
            if done % (count // _SAMPLES) == 0:
                largest.append(max(residuals(problem, new).values()))
    except np.linalg.LinAlgError:
        return None
    earlier, late = (part.min() for part in np.array_split(largest, 4)[2:])
    if not (sum(switches[-quarter:]) and late > earlier / 10):
        return None
    low, high = np.min(points, axis=0), np.max(points, axis=0)
    program = NORMS(problem.norm_term).program
    return Cycle(last.sigma, count, int(sum(switches[-quarter:])), float(late), low, high, program)
