"""The outer loop: measure the error, free more coefficients, update the multipliers, descend."""

import math

from algorithms import lift, lifted_step
from algorithms.blas import dot
from algorithms.compiled import kernel
from algorithms.lift import EPSILON
from algorithms.lifted_step import LiftedStep
from algorithms.newton import hessian
from algorithms.newton.descent import descend
from algorithms.newton.workspace import NewtonWorkspace
from algorithms.terms.losses import complementarity

_LEAST_RIDGE = 1e-14
# The first sigma, as a multiple of the cheapest row's cost.
_COLD_SIGMA, _WARM_SIGMA = 3.0, 30.0
_SIGMA_GROWTH = 10.0
# Sigma stays below this multiple of the largest multiplier, or G would drown in the Hessian.
_SIGMA_CEILING = 1e6
# Early updates of the multipliers need not wait until every coefficient is priced out.
_EAGER_UPDATES = 10
_PATIENCE = 25


@kernel
def _start(problem: LiftedStep, s: NewtonWorkspace) -> None:
    """Begin at s.w, with the multipliers μ in s.multiplier."""
    state, cheapest = s.progress[0], math.inf
    for i in range(len(problem.cost)):
        cheapest = min(cheapest, problem.cost[i])
    sigma = (_WARM_SIGMA if state.warm else _COLD_SIGMA) * cheapest
    state.sigma, state.ridge, state.started = sigma, _LEAST_RIDGE, True
    state.error = state.best_error = state.objective = state.lowest = state.gap = math.inf
    for j in range(len(s.w)):
        s.place[j] = -1
        if s.norm[j] == 0:  # it multiplies a column of zeros
            s.w[j] = 0.0
        elif s.w[j] != 0 or problem.slope[j] == 0:
            _free(s, j, s.w[j])
    lift.values(problem.lift, s.w, s.f)
    for i in range(len(s.t)):
        sign, cost, loss = problem.sign[i], problem.cost[i], problem.loss
        least, most = loss.least * cost, loss.most * cost
        s.low[i], s.high[i] = (least, most) if sign > 0 else (-most, -least)
        s.bend[i] = cost / (loss.softness * sigma) if loss.softness else 1.0
        mu = min(s.multiplier[i], most) if s.multiplier[i] > 0 and not loss.softness else 0.0
        s.t[i] = sign * mu + sigma * s.bend[i] * (sign - s.f[i])
        s.zone[i] = hessian.zone_of(s.t[i], s.low[i], s.high[i])


@kernel
def run(problem: LiftedStep, s: NewtonWorkspace, rounds: int, tolerance: float) -> bool:
    """Do so many rounds, or finish sooner. False means that R must first be made larger."""
    state = s.progress[0]
    if not state.started:
        _start(problem, s)
    for _ in range(rounds):
        quota = 10 + state.size // 2
        if min(state.size + quota, len(s.w)) > len(s.R):
            return False
        previous = state.error
        gap, violators = _measure(problem, s)
        state.rounds += 1
        # Within the tolerance, go on only while each round still gains a digit.
        stalled = state.best_error <= tolerance and state.error > 0.1 * previous
        # Only a screened problem that lacks rows can fall below zero, and it may fall for ever.
        if stalled or state.error <= 1e-3 * tolerance or state.idle > _PATIENCE or state.lowest < 0:
            state.finished = True
            break

        old = state.size
        eager = state.updates < _EAGER_UPDATES
        ready = state.settled and violators <= (quota // 3 if eager else 0)
        if state.settled or state.rounds == 1:
            _free_the_steepest(s, quota, violators)
        for a in range(state.size):
            s.g[a] = s.gradient[s.free[a]] + s.side[a] * problem.slope[s.free[a]]
        if ready:
            if not problem.loss.softness:
                _retune_sigma(s, gap, violators, tolerance)
            state.updates += 1
            _update_multipliers(problem, s)
        if state.factored:
            hessian.extend(problem.lift, s, old)
        if ready:
            hessian.rezone(problem.lift, s)
        descend(problem, s)
    return True


@kernel
def _free(s: NewtonWorkspace, j: int, side: float) -> None:
    state = s.progress[0]
    s.free[state.size], s.side[state.size], s.place[j] = j, math.copysign(1.0, side), state.size
    state.size += 1


@kernel
def _measure(problem: LiftedStep, s: NewtonWorkspace) -> tuple[float, int]:
    """Recompute the gradient and the error, and keep the point if it is the best.

    Returns the losses' relative complementarity gap, and the number of zero coefficients that
    should move.
    """
    state = s.progress[0]
    lift.values(problem.lift, s.w, s.f)
    lift.gram_product(problem.lift, s.w, s.gradient, s.scratch)
    objective = lifted_step.objective(problem, s.w, s.f, 0.5 * dot(s.w, s.gradient))
    gap = mass = 0.0
    for i in range(len(s.t)):
        s.multiplier[i], sign = min(max(s.t[i], s.low[i]), s.high[i]), problem.sign[i]
        shortfall, mu = 1 - sign * s.f[i], sign * s.multiplier[i]
        gap += complementarity(problem.loss, problem.cost[i], shortfall, mu)
        mass += abs(s.multiplier[i])
    lift.subtract_adjoint(problem.lift, s.multiplier, s.gradient)

    drift = steepest = 0.0
    violators = 0
    unit = 1 / math.sqrt(abs(objective))
    for j in range(len(s.w)):
        s.gradient[j] -= problem.w_bar[j]
        gradient, slope, w = s.gradient[j], problem.slope[j], s.w[j]
        excess = abs(gradient + math.copysign(slope, w)) if w != 0 else abs(gradient) - slope
        drift += excess * abs(w)
        excess -= 4 * EPSILON * slope
        s.urge[j] = 0.0
        if excess > 16 * EPSILON * mass * s.norm[j] > 0:
            # The gain from a move that changes f by 1, or that G would charge the objective for.
            gain = excess / max(s.norm[j], unit * s.stiffness[j])
            steepest = max(steepest, gain)
            if s.place[j] < 0:
                s.urge[j] = gain
                violators += 1

    state.error = (gap + drift + steepest) / abs(objective)
    state.idle += 1
    if state.error < 0.9 * state.best_error or objective < (1 - 1e-6) * state.lowest:
        state.idle = 0
    state.lowest = min(state.lowest, objective)
    # Far from the optimum the error is no guide, so the objective decides.
    if state.error < state.best_error or objective < (1 - 1e-6) * state.objective:
        state.best_error, state.objective = state.error, objective
        for j in range(len(s.w)):
            s.best_w[j] = s.w[j]
        for i in range(len(s.t)):
            s.best_multiplier[i] = s.multiplier[i]
    return gap / objective, violators


@kernel
def _free_the_steepest(s: NewtonWorkspace, quota: int, violators: int) -> None:
    state, urge = s.progress[0], s.urge
    low = high = 0.0
    if violators > quota:
        for j in range(len(urge)):
            high = max(high, urge[j])
        for _ in range(30):
            middle, count = 0.5 * (low + high), 0
            for j in range(len(urge)):
                count += urge[j] > middle
            low, high = (middle, high) if count >= 0.9 * quota else (low, middle)
            if 0.9 * quota <= count <= quota:
                break
    limit = state.size + quota
    for threshold in (high, low):
        for j in range(len(urge)):
            if urge[j] > threshold and s.place[j] < 0 and state.size < limit:
                _free(s, j, -s.gradient[j])


@kernel
def _retune_sigma(s: NewtonWorkspace, gap: float, violators: int, tolerance: float) -> None:
    state = s.progress[0]
    largest = 0.0
    for i in range(len(s.t)):
        largest = max(largest, abs(s.multiplier[i]))
    ceiling = _SIGMA_CEILING * largest if largest > 0 else math.inf
    # When Newton's steps leave more error than the multipliers do, the Hessian has lost its digits.
    drowned = violators == 0 and state.error > max(100 * gap, tolerance)
    sigma = state.sigma
    if drowned or sigma > 10 * ceiling:
        sigma /= _SIGMA_GROWTH
    elif gap > 0.1 * tolerance and sigma * _SIGMA_GROWTH <= ceiling:
        sigma *= _SIGMA_GROWTH if gap > 0.01 * state.gap or state.updates == 0 else 1.0
    state.factored &= sigma == state.sigma
    state.sigma, state.gap = sigma, gap


@kernel
def _update_multipliers(problem: LiftedStep, s: NewtonWorkspace) -> None:
    state, change, pull = s.progress[0], s.row_scratch, s.scratch
    # Aim a rounding error outside the margin: inside it, a heavy hinge would charge for the error.
    margin = 1.0
    for j in range(len(s.w)):
        margin += 4 * EPSILON * abs(s.w[j]) * s.norm[j]
    for i in range(len(s.t)):
        centre = 0.0 if problem.loss.softness else s.multiplier[i]
        s.t[i] = centre + state.sigma * s.bend[i] * (margin * problem.sign[i] - s.f[i])
        change[i] = s.t[i] - s.multiplier[i] if s.zone[i] == 0 else 0.0
    for j in range(len(s.w)):
        pull[j] = 0.0
    lift.subtract_adjoint(problem.lift, change, pull)
    for a in range(state.size):
        s.g[a] += pull[s.free[a]]
