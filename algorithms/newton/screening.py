"""With far more rows than coefficients, solve on the rows near the margin and check the others.

A hinge that is known to be active is linear, and one that is known not to be is zero. Taking them
so gives a lower bound on (18) that is exact wherever the guess holds, so a minimiser at which it
holds solves (18). The idea is Portnoy and Koenker's (Statist. Sci. 12, 1997).
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from algorithms import lift, lifted_step
from algorithms.lift import Indices, Mask
from algorithms.lifted_step import LiftedStep
from svmproblems import Status
from svmproblems.validation import Array

_FEWEST_ROWS = 4000
_ROWS_PER_COEFFICIENT = 5
# A cold solve starts from the answer on every so-manyth row.
_THINNING = 7


@dataclass(frozen=True, eq=False)
class StepSolution:
    """w, with μ for each hinge."""

    w: Array
    mu: Array
    objective: float = np.inf
    status: Status = Status.CONVERGED


Solve = Callable[[LiftedStep, StepSolution | None], StepSolution]


def solve_screened(problem: LiftedStep, guess: StepSolution | None, solve: Solve) -> StepSolution:
    n = len(problem.sign)
    count = max(2 * n ** (2 / 3), _ROWS_PER_COEFFICIENT * len(problem.slope))
    if n < max(_FEWEST_ROWS, 3 * count):
        return solve(problem, guess)
    if guess is None:
        thinned = _rows(problem, np.arange(0, n, _THINNING))
        rough = solve_screened(thinned._replace(cost=_THINNING * thinned.cost), None, solve)
        guess = StepSolution(rough.w, np.zeros(n))

    shortfall, mu = np.empty(n), np.empty(n)
    best = replace(guess, objective=_evaluate(problem, guess.w, shortfall))
    kept, active = _nearest(shortfall, count), shortfall > 0
    while len(near := np.flatnonzero(kept)) < n / 2:
        np.multiply(problem.cost, active & ~kept, out=mu)
        pull = -problem.w_bar
        lift.subtract_adjoint(problem.lift, np.multiply(mu, problem.sign, out=shortfall), pull)
        reduced = _rows(problem, near)._replace(w_bar=-pull, constant=float(mu.sum()))
        found = solve(reduced, StepSolution(best.w, best.mu[near]))

        mu[near] = found.mu
        objective = _evaluate(problem, found.w, shortfall)
        wrong = ((shortfall > 0) != active) & ~kept
        if not wrong.any() and found.objective > 0:
            return replace(found, mu=mu)
        if objective < best.objective:
            best, active = StepSolution(found.w, mu.copy(), objective), shortfall > 0
        else:
            _evaluate(problem, best.w, shortfall)
        if found.status in (Status.ITERATION_LIMIT, Status.TIME_LIMIT):
            return replace(best, status=found.status)
        if 0 < np.count_nonzero(wrong) < len(near):
            kept |= wrong
        else:
            count *= 2
        kept |= _nearest(shortfall, count)
    return solve(problem, best)


def _rows(problem: LiftedStep, chosen: Indices) -> LiftedStep:
    rows = problem.lift._replace(Z=problem.lift.Z.take(chosen, axis=1))
    return problem._replace(lift=rows, sign=problem.sign[chosen], cost=problem.cost[chosen])


def _evaluate(problem: LiftedStep, w: Array, shortfall: Array) -> float:
    """The objective at w; each row's 1 - sign · f is written to `shortfall`."""
    w = np.array(w)
    lift.values(problem.lift, w, shortfall)
    value = lifted_step.objective(problem, w, shortfall, lift.quadratic_form(problem.lift, w)[0])
    np.subtract(1, np.multiply(problem.sign, shortfall, out=shortfall), out=shortfall)
    return value


def _nearest(shortfall: Array, count: float) -> Mask:
    """A mask of about `count` rows that lie nearest to the margin."""
    sample = np.abs(shortfall[::_THINNING])
    rank = min(int(count / _THINNING), len(sample) - 1)
    reach = np.partition(sample, rank)[rank]
    return (shortfall <= reach) & (shortfall >= -reach)
