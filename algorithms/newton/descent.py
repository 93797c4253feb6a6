"""Newton steps with an exact line search, over the free coefficients."""

from algorithms import cholesky, lift
from algorithms.blas import axpy, dot
from algorithms.compiled import kernel
from algorithms.lifted_step import LiftedStep
from algorithms.newton import hessian, line_search
from algorithms.newton.workspace import NewtonWorkspace

# A round ends after about this many multiplications, so that Ctrl-C is heard.
_WORK = 2e9
_MOST_STEPS = 500


@kernel
def descend(problem: LiftedStep, s: NewtonWorkspace) -> None:
    """Minimise the augmented Lagrangian; a coefficient that reaches zero stays there."""
    state = s.progress[0]
    state.settled = False
    work = 0.0
    for _ in range(_MOST_STEPS):
        if not state.factored:
            hessian.close_gaps(s)
            hessian.extend(problem.lift, s, state.size)
            work += 0.05 * state.size**3
        size = state.size
        for a in range(size):
            s.step[a] = -s.g[a]
        cholesky.solve(s.R, size, s.step)

        longest, blocker = 1.0, -1
        for a in range(size):
            j = s.free[a]
            if problem.slope[j] > 0 and s.side[a] * (s.w[j] + longest * s.step[a]) < 0:
                longest, blocker = -s.w[j] / s.step[a], a
        length = _move(problem, s, longest) if longest > 0 else 0.0
        blocked = blocker >= 0 and length >= longest
        if blocked:
            s.w[s.free[blocker]] = 0.0
            _retire_zeros(problem, s)
        moved = hessian.rezone(problem.lift, s) if length > 0 else 0

        state.settled = not blocked and not moved
        work += size * (size * min(moved + 3, 20) + len(s.t)) + 10 * len(s.t)
        if state.settled or work > _WORK:
            break
    hessian.close_gaps(s)


@kernel
def _move(problem: LiftedStep, s: NewtonWorkspace, longest: float) -> float:
    """Go to the least point along the step, through any number of the hinges' knots."""
    state = s.progress[0]
    size, sigma = state.size, state.sigma
    decrease = -dot(s.g[:size], s.step)
    if not decrease > 0:
        return 0.0
    for j in range(len(s.w)):
        s.direction[j] = s.step[s.place[j]] if s.place[j] >= 0 else 0.0
    df = s.row_scratch
    lift.values(problem.lift, s.direction, df)
    count = 0
    for i in range(len(s.t)):
        t, rate, was = s.t[i], -sigma * s.bend[i] * df[i], s.zone[i]
        zone = hessian.zone_of(t + longest * rate, s.low[i], s.high[i])
        if zone != was:
            if was != 0:
                s.knots[count] = ((s.high[i] if was > 0 else s.low[i]) - t) / rate
                s.bends[count] = -rate * df[i]
                count += 1
            if zone != 0:
                s.knots[count] = ((s.high[i] if zone > 0 else s.low[i]) - t) / rate
                s.bends[count] = rate * df[i]
                count += 1
    length = line_search.minimise(decrease, longest, s.knots, s.bends, count)
    axpy(length, s.direction, s.w)
    for i in range(len(s.t)):
        s.t[i] -= length * sigma * (s.bend[i] * df[i])
    for a in range(size):
        s.g[a] *= 1 - length
    return length


@kernel
def _retire_zeros(problem: LiftedStep, s: NewtonWorkspace) -> None:
    size = s.progress[0].size
    for a in range(size - 1, -1, -1):
        j = s.free[a]
        if problem.slope[j] > 0 and s.side[a] * s.step[a] < 0 and s.side[a] * s.w[j] <= 0:
            s.w[j] = s.side[a] = s.g[a] = 0.0
            s.place[j] = -1
            cholesky.retire(s.R, size, a, s.scratch)
