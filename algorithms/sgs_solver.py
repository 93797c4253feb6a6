"""Algorithm 2 under the driver: its start, its residuals, its stop and its choice of σ."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from algorithms import clock, driver, lift, probe_cases, repeats, sgs_admm
from algorithms.blas import single_thread
from algorithms.duality_gap import Gap, GapTest
from algorithms.lifted_step import lifted
from algorithms.sgs_admm import Data, Scratch, Variables
from algorithms.sgs_system import Systems
from algorithms.terms.losses import LOSSES, Hinge
from svmproblems import InputError, S3VMProblem, Status, Subproblem, SubproblemResult, validation
from svmproblems.errors import UnsupportedError
from svmproblems.results import Probe
from svmproblems.traces import SGSResiduals, SGSState, Transition
from svmproblems.validation import Array

TOLERANCE = 3e-7
MAX_ITERATIONS = 500_000
TAU = 1.6
_GOLDEN_RATIO = (1 + math.sqrt(5)) / 2
# Convergence needs σ to change only finitely often.
_MOST_CHANGES = 60
_TUNING_INTERVAL, _LEAST_CHANGE, _LARGEST_CHANGE = 1.3, 1.2, 5.0
# Reviews in a row at which rounding alone keeps the gap open.
_PATIENCE = 20


@dataclass(frozen=True, eq=False)
class _SGSIterate:
    v: Variables
    sigma: float


class SGSADMM:
    """Solves any number of subproblems of one problem; they all share the matrix of (24)."""

    def __init__(self, problem: S3VMProblem) -> None:
        if not isinstance(LOSSES(problem.loss_term), Hinge):  # (25)-(27) are for linear slacks
            raise UnsupportedError(
                f"sGS-ADMM cannot take the loss {problem.loss!r}: use the fast solver"
            )
        self.rows = lift.lift(problem)
        self.systems = Systems(problem, self.rows)
        self.gap = GapTest(problem, self.rows)

    def solve(
        self,
        sub: Subproblem,
        warm_start: SubproblemResult | None = None,
        *,
        tolerance: float = TOLERANCE,
        max_iterations: int = MAX_ITERATIONS,
        time_limit: float | None = None,
        progress: driver.Progress | None = None,
        sigma: float | None = None,
        tau: float = TAU,
        adapt: bool = True,
        trace: bool = False,
    ) -> SubproblemResult:
        started = clock.now()
        method = _Iterations(self, sub, tolerance, tau, adapt)
        start = method.start(warm_start, sigma)
        run = driver.drive(
            method,
            start,
            max_iterations=max_iterations,
            time_limit=time_limit,
            trace=trace,
            progress=progress,
        )
        if run.status is not Status.CONVERGED:
            method.consider(start.v)
        v, objective = method.answer, method.objective
        return SubproblemResult(
            w=v.z,
            objective=objective,
            status=self.gap.vouched(run.status, method.step),
            iterations=run.iterations,
            solver="sGS-ADMM",
            seconds=clock.now() - started,
            mu=method.multipliers(v)[method.source],
            v=v.w,
            state=method.record(run.state),
            trace=tuple(method.recorded(step) for step in run.trace),
            residuals=tuple(method.residuals),
            probe=_probe() if trace else None,
        )


def sgs_admm_steps(
    sub: Subproblem,
    *,
    tolerance: float = TOLERANCE,
    sigma: float | None = None,
    tau: float = TAU,
    adapt: bool = True,
) -> Iterator[Transition[SGSState]]:
    """The iterations of a cold solve, one at a time, until the gap meets the tolerance."""
    method = _Iterations(SGSADMM(sub.problem), sub, tolerance, tau, adapt)
    return map(method.recorded, driver.transitions(method, method.start(None, sigma)))


def _probe() -> Probe:
    case = probe_cases.subproblem()
    steps = sgs_admm_steps(case, sigma=probe_cases.SIGMA, adapt=False)
    return case, tuple(itertools.islice(steps, probe_cases.ITERATIONS))


class _Iterations:
    def __init__(
        self, solver: SGSADMM, sub: Subproblem, tolerance: float, tau: float, adapt: bool
    ) -> None:
        problem = sub.problem
        self.problem, self.systems, self.adapt = problem, solver.systems, adapt
        self.tolerance = validation.weight("tolerance", tolerance)
        self.tau = validation.weight("tau", tau)
        if self.tau >= _GOLDEN_RATIO:
            raise InputError(f"tau must be below (1 + √5)/2 = 1.618, not {tau:g}")
        self.rows, y, copies, self.kept, self.source = repeats.merged(sub, solver.rows)
        step, n = sub.step, len(copies)
        self.data = Data(y, copies, step.cost[self.kept], step.slope, step.w_bar)
        # The stopping test sees each distinct row once, at the cost of all its copies.
        row, sign = np.r_[:n, len(y) : n], step.sign[self.kept]
        self.weight, self.gap = copies[row], solver.gap
        step = replace(step, row=row, sign=sign, cost=self.weight * self.data.cost)
        self.step, self.costly = lifted(step, self.rows)
        self.scratch = Scratch(*map(np.empty, (problem.n_coefficients, n, n, len(self.weight))))
        # A review costs as much as several iterations, and Ctrl-C is heard only between calls.
        self.stride = 50 if n * problem.n_coefficients < 5e6 else 10
        self.residuals: list[SGSResiduals] = []
        self.objective = math.inf  # of self.answer
        self.changes, self.next_tuning = 0, self.stride
        self.broken, self.blurred_reviews = False, 0

    def start(self, warm: SubproblemResult | None, sigma: float | None) -> _SGSIterate:
        d, hinges = len(self.data.slope), len(self.data.cost)
        v = Variables(*np.zeros((4, d)), *np.zeros((3, hinges)))
        cost = self.data.cost
        natural = float(cost[cost > 0].min())
        if warm is not None:
            v.w[:] = v.z[:] = validation.vector("the warm start", warm.w, d)
            if (last := warm.state) is not None:
                v.s4[:], natural = last.s4, last.sigma
            if warm.mu is not None:
                length = self.problem.n_rows + self.problem.n_unlabeled
                v.s[:] = -np.minimum(validation.vector("its mu", warm.mu, length)[self.kept], cost)
            shortfall = 1 - self._margins(v.z)
            v.slack[:], v.r[:] = np.maximum(shortfall, 0), np.maximum(-shortfall, 0)
        self.answer = self.at_last_tuning = v
        return _SGSIterate(v, natural if sigma is None else validation.weight("sigma", sigma))

    def advance(self, state: _SGSIterate, iterations: int) -> _SGSIterate:
        v = Variables(*(part.copy() for part in state.v))
        with single_thread():
            try:
                system = self.systems.at(state.sigma)._replace(rows=self.rows)
            except np.linalg.LinAlgError:
                self.broken = True
                return state
            sgs_admm.iterate(self.data, system, v, self.scratch, state.sigma, self.tau, iterations)
        return _SGSIterate(v, state.sigma)

    def consider(self, v: Variables) -> Gap:
        """Keep the best point: the objective does not fall steadily, and rounding can wreck it."""
        with np.errstate(all="ignore"):
            gap = self.gap(self.step, v.z, (self.weight * self.multipliers(v))[self.costly])
        if gap.objective < self.objective or gap.relative <= self.tolerance:
            self.answer, self.objective = v, gap.objective
        return gap

    def review(self, state: _SGSIterate, iteration: int) -> tuple[_SGSIterate, Status | None]:
        gap = self.consider(state.v)
        with np.errstate(all="ignore"):
            now = self._measure(state, iteration, gap)
        self.residuals.append(now)
        if not math.isfinite(gap.objective + now.labeled + now.copy + now.dual):
            return state, Status.INACCURATE
        if gap.relative <= self.tolerance:
            return state, Status.CONVERGED
        blurred = gap.rounding > max(self.tolerance / 2, gap.relative / 4)
        self.blurred_reviews = self.blurred_reviews + 1 if blurred else 0
        if self.broken or self.blurred_reviews >= _PATIENCE:
            return state, Status.INACCURATE
        if self.adapt and iteration >= self.next_tuning and self.changes < _MOST_CHANGES:
            self.next_tuning = int(iteration * _TUNING_INTERVAL)
            return self._retuned(state), None
        return state, None

    def _retuned(self, state: _SGSIterate) -> _SGSIterate:
        """Move σ halfway to the ratio of the distances that the multipliers and the copies went.

        The method contracts σ‖copies‖² + ‖multipliers‖²/σ, which that ratio makes least. Unlike a
        ratio of residuals, it does not run away when one of them happens to be zero. The rule is
        that of Applegate and others' PDLP (NeurIPS 2021).
        """
        v, old, self.at_last_tuning = state.v, self.at_last_tuning, state.v
        margins = (v.r - v.slack) - (old.r - old.slack)
        primal = math.sqrt(self.weight @ margins**2 + _norm(v.z - old.z) ** 2)
        dual = math.sqrt(self.weight @ (v.s - old.s) ** 2 + _norm(v.s4 - old.s4) ** 2)
        factor = math.sqrt(dual / primal / state.sigma) if primal else math.inf if dual else 1.0
        if 1 / _LEAST_CHANGE < factor < _LEAST_CHANGE:
            return state
        self.changes += 1
        factor = min(max(factor, 1 / _LARGEST_CHANGE), _LARGEST_CHANGE)
        return replace(state, sigma=state.sigma * factor)

    def _margins(self, w: Array) -> Array:
        """Pw, valid until the next call."""
        lift.values(self.rows, w, self.scratch.f)
        sgs_admm.unfold(self.data.y, self.scratch.f, self.scratch.Pw)
        return self.scratch.Pw

    def multipliers(self, v: Variables) -> Array:
        return np.minimum(np.maximum(-v.s, 0), self.data.cost)

    def _measure(self, state: _SGSIterate, iteration: int, gap: Gap) -> SGSResiduals:
        """The residuals are only for the record, since they depend on the columns' units."""
        v, data = state.v, self.data
        z, mu = v.z, self.multipliers(v)

        # At the optimum, w̄ + P'μ - Gw is a subgradient of the ℓ1 term at z.
        Gw, pull = np.empty(len(z)), np.zeros(len(z))
        lift.gram_product(self.rows, v.w, Gw, np.empty(self.rows.slots.shape[1]))
        sgs_admm.fold(data, -mu, self.scratch.rho)
        lift.subtract_adjoint(self.rows, self.scratch.rho, pull)
        wanted = data.w_bar + pull - Gw
        excess = wanted - np.where(z, np.sign(z) * data.slope, wanted.clip(-data.slope, data.slope))
        force = max(_norm(pull), _norm(Gw), math.sqrt(self.weight @ mu**2), 1e-300)

        broken = self._margins(v.w) + v.slack - v.r - 1
        groups = _groups(len(data.y), len(data.copies))
        labeled, positive, negative = (np.abs(broken[g]).max(initial=0) for g in groups)
        return SGSResiduals(
            iteration=iteration,
            sigma=state.sigma,
            labeled=float(labeled),
            positive=float(positive),
            negative=float(negative),
            copy=_norm(v.w - z) / max(_norm(v.w), 1.0),
            dual=_norm(excess) / force,
            gap=gap.relative,
        )

    def record(self, state: _SGSIterate) -> SGSState:
        v, (one, two, three) = state.v, _groups(self.problem.n_labeled, self.problem.n_rows)
        slack, r, s = (stack[self.source] for stack in (v.slack, v.r, v.s))
        return SGSState(
            w_half=v.w_half, w=v.w, z=v.z, s4=v.s4,
            xi=slack[one], eta=slack[two], gamma=slack[three],
            r1=r[one], r2=r[two], r3=r[three],
            s1=s[one], s2=s[two], s3=s[three],
            sigma=state.sigma, tau=self.tau,
        )  # fmt: skip

    def recorded(self, step: Transition[_SGSIterate]) -> Transition[SGSState]:
        return Transition(step.iteration, self.record(step.before), self.record(step.after))


def _groups(labeled: int, rows: int) -> tuple[slice, slice, slice]:
    """Where the constraints of DA, B and -B lie in the stack."""
    return slice(labeled), slice(labeled, rows), slice(rows, None)


def _norm(x: Array) -> float:
    return math.sqrt(x @ x)
