"""With far more rows than coefficients, solve on the rows near the margin and check the others.

A loss that is known to be active is linear or quadratic, and one that is known not to be is zero.
Taking them so changes nothing near a point at which the guess holds, so a minimiser at which it
holds solves (18). The idea is Portnoy and Koenker's (Statist. Sci. 12, 1997).
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from algorithms import lift, lifted_step
from algorithms.compiled import kernel
from algorithms.lift import Indices, Mask
from algorithms.lifted_step import LiftedStep
from svmproblems import Status
from svmproblems.validation import Array

_FEWEST_ROWS = 4000
_ROWS_PER_COEFFICIENT = 5
# With more coefficients, summing the squared losses' Hessian costs more than screening saves.
_MOST_SUMMED = 200
# A cold solve starts from the answer on every so-manyth row.
_THINNING = 7


@dataclass(frozen=True, eq=False)
class StepSolution:
    """w, with μ for each row."""

    w: Array
    mu: Array
    objective: float = np.inf
    status: Status = Status.CONVERGED


Solve = Callable[[LiftedStep, StepSolution | None], StepSolution]


def solve_screened(problem: LiftedStep, guess: StepSolution | None, solve: Solve) -> StepSolution:
    n = len(problem.sign)
    count = max(2 * n ** (2 / 3), _ROWS_PER_COEFFICIENT * len(problem.slope))
    softness = problem.loss.softness
    if n < max(_FEWEST_ROWS, 3 * count) or (softness and len(problem.slope) > _MOST_SUMMED):
        return solve(problem, guess)
    if guess is None:
        thinned = _rows(problem, np.arange(0, n, _THINNING))
        rough = solve_screened(thinned._replace(cost=_THINNING * thinned.cost), None, solve)
        guess = StepSolution(rough.w, np.zeros(n))

    shortfall, mu = np.empty(n), np.empty(n)
    best = replace(guess, objective=_evaluate(problem, guess.w, shortfall))
    kept, active = _nearest(shortfall, count), _active(problem, shortfall)
    while len(near := np.flatnonzero(kept)) < n / 2:
        np.multiply(problem.cost, active & ~kept, out=mu)
        reduced = _rows(_summed(problem, mu, shortfall), near)
        found = solve(reduced, StepSolution(best.w, best.mu[near]))

        objective = _evaluate(problem, found.w, shortfall)
        if softness:
            mu *= shortfall / softness
        mu[near] = found.mu
        wrong = (_active(problem, shortfall) != active) & ~kept
        if not wrong.any() and found.objective > 0:
            return replace(found, mu=mu)
        if objective < best.objective:
            best, active = StepSolution(found.w, mu.copy(), objective), _active(problem, shortfall)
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


def _active(problem: LiftedStep, shortfall: Array) -> Mask:
    return shortfall > (-np.inf if problem.loss.least else 0.0)


def _summed(problem: LiftedStep, cost: Array, scratch: Array) -> LiftedStep:
    """The step with active losses of these costs added to its G, its w̄ and its constant."""
    rows, softness, d = problem.lift, problem.loss.softness, len(problem.slope)
    pull = np.zeros(d)
    lift.subtract_adjoint(rows, np.multiply(cost, problem.sign, out=scratch), pull)
    if not softness:
        return problem._replace(w_bar=problem.w_bar - pull, constant=float(cost.sum()))
    H, active = np.zeros((d, d)), np.flatnonzero(cost > 0)
    every, block, roots = np.arange(d), np.empty((d, lift.ROW_BLOCK)), scratch
    lift.add_outer_products(rows, active, 1 / softness, cost, every, 0, H, block, roots)
    H = np.triu(H) + np.triu(H, 1).T
    # A lift whose one row of slots holds every coefficient has its moments for G.
    G = lift.gram(rows).toarray() + H
    return problem._replace(
        lift=rows._replace(slots=np.arange(d)[None], moments=G[None]),
        w_bar=problem.w_bar - pull / softness,
        constant=float(cost.sum()) / (2 * softness),
    )


def _rows(problem: LiftedStep, chosen: Indices) -> LiftedStep:
    rows = problem.lift._replace(Z=problem.lift.Z.take(chosen, axis=1))
    return problem._replace(lift=rows, sign=problem.sign[chosen], cost=problem.cost[chosen])


@kernel
def _evaluate(problem: LiftedStep, w: Array, shortfall: Array) -> float:
    """The objective at w; each row's 1 - sign · f is written to `shortfall`."""
    lift.values(problem.lift, w, shortfall)
    value = lifted_step.objective(problem, w, shortfall, lift.quadratic_form(problem.lift, w)[0])
    for i in range(len(shortfall)):
        shortfall[i] = 1 - problem.sign[i] * shortfall[i]
    return value


def _nearest(shortfall: Array, count: float) -> Mask:
    """A mask of about `count` rows that lie nearest to the margin."""
    sample = np.abs(shortfall[::_THINNING])
    rank = min(int(count / _THINNING), len(sample) - 1)
    reach = np.partition(sample, rank)[rank]
    return (shortfall <= reach) & (shortfall >= -reach)
