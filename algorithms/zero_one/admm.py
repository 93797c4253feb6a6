"""The L0/1 models' ADMM by itself: its start, its rule for σ, and when it stops.

At a fixed σ < 2C rows tend to enter and leave the violated set for ever, and at σ > 2C the first
iteration stops at w = 0. So σ starts at C/2, and rises for as long as rows change sides. Once
they have settled, w moves at a pace of 1/σ, so σ eases back to what their pattern needs, or
rises if only the constraints lag. Rarely, kept rows still circle through T; a shorter η ends that.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from algorithms import clock, driver, probe_cases
from algorithms.zero_one.admm_steps import iterate, working_set
from algorithms.zero_one.norms import REGULARISERS
from algorithms.zero_one.objective import cost
from svmproblems import InputError, Status, ZeroOneProblem, memory, validation
from svmproblems.traces import Transition
from svmproblems.validation import Array
from svmproblems.zero_one_records import ROWS, ADMMRun, Probe, Rows, ZeroOneResiduals, ZeroOneState

TOLERANCE = 1e-4
_GROWTH = (0.002, 0.05)  # of σ in an iteration, on the smallest problems and on the largest
_MOST_GROWTH = 1.3  # at one review
_SPAN, _RISING_WORK = 1e4, 4e9  # σ can rise by this factor within so many multiplications
_EASING, _CALM_REVIEWS, _DUAL_LAG, _PRIMAL_LAG = 1.2, 4, 30, 3
_FIRST_STRIDE, _LONGEST_STRIDE = 25, 200
_SETTLING_WORK = 3e10
_LEAST_ITERATIONS = 120
_REVIEWS_TO_CYCLE, _REVIEWS_TO_DAMP = 80, 120
_DAMPING, _LEAST_ETA = 0.7, 0.3
_ROUNDING = 1e-15  # a residual is no smaller than this share of its terms, whatever it shows
_PROBE_COSTS = (1.0, 0.6, 1.5)
_GOLDEN_RATIO = (1 + math.sqrt(5)) / 2


def iteration_limit(problem: ZeroOneProblem) -> int:
    """The default: a fixed amount of work. Once σ has risen, T holds about a row a feature."""
    m, n = problem.X.shape
    side = min(m, n)
    settling = side * (n + 10) * (4 + side / 25) + m * (n + 10) / _LONGEST_STRIDE * 4
    most = REGULARISERS(problem.norm_term).most_iterations(m)
    return int(np.clip(_SETTLING_WORK / settling, _LEAST_ITERATIONS, most))


class ZeroOneADMM:
    """The iteration and its review, for `driver`. It remembers the residuals and the best point."""

    def __init__(
        self,
        problem: ZeroOneProblem,
        sigma: float | None,
        eta: float,
        tolerance: float,
        b_rows: Rows,
    ) -> None:
        m, n = problem.X.shape
        memory.require(
            8 * (6 * m * n + min(m, n) ** 2), "The L0/1-SSVM", "use fewer rows or features"
        )
        if not 0 < validation.weight("eta", eta) < _GOLDEN_RATIO:
            raise InputError(f"eta must lie between 0 and 1.618, not {eta:g}")
        validation.choice("b_rows", b_rows, ROWS)
        self._A, self._y, self._costs = problem.X * problem.y[:, None], problem.y, problem.costs
        self._rises, self._tolerance = sigma is None, validation.weight("tolerance", tolerance)
        self._space = working_set(self._A)
        self._norm, reach = REGULARISERS(problem.norm_term), float(np.abs(problem.X).max())
        self._unit = 1 / max(reach, problem.costs.max() ** (-1 / self._norm.power))
        priced = problem.y * (problem.costs > 0)
        C = min(float(np.median(problem.costs[priced == label])) for label in (-1, 1))
        self.start = self._norm.start(
            np.zeros(n),
            u=np.zeros(m),
            b=0.0,
            lam=np.zeros(m),
            sigma=C / 2 if sigma is None else validation.weight("sigma", sigma),
            eta=float(eta),
            b_rows=b_rows,
        )
        # Early iterations read most rows. Large problems afford fewer, so their σ rises faster.
        affordable = _RISING_WORK / (m * (n + 10) * (1 + min(m, n) / 100))
        self._growth = float(np.clip(math.log(_SPAN) / affordable, *_GROWTH))
        self.stride = int(np.clip(affordable // 80, 1, _FIRST_STRIDE))
        self.residuals: list[ZeroOneResiduals] = []
        self.best, self._best_objective = np.zeros(n + 1), math.inf
        self._switches, self._least_residual, self._idle_reviews = 0, math.inf, 0
        self._calm_reviews = 0

    def advance(self, state: ZeroOneState, iterations: int) -> ZeroOneState:
        u, z, w, lam, v = (x.copy() for x in (state.u, state.z, state.w, state.lam, state.v))
        ridge = self._norm.ridge(state.sigma)
        method = self._A, self._y, self._thresholds(state), ridge, state.sigma, state.eta
        b, switches = iterate(
            *method, state.b_rows == "all", u, z, w, state.b, lam, v, iterations, self._space
        )
        self._switches += switches
        return replace(state, u=u, z=z, w=w, b=b, lam=lam, v=v)

    def _thresholds(self, state: ZeroOneState) -> Array:
        with np.errstate(over="ignore"):
            return np.sqrt(2 * self._costs / state.sigma)

    def review(self, state: ZeroOneState, iteration: int) -> tuple[ZeroOneState, Status | None]:
        with np.errstate(all="ignore"):
            residuals = self._measure(state, iteration)
        self.residuals.append(residuals)
        largest, switched, self._switches = residuals.largest, self._switches > 0, 0
        if not math.isfinite(largest):
            return state, Status.FAILED
        if residuals.objective < self._best_objective:
            self.best, self._best_objective = np.append(state.w, state.b), residuals.objective
        if largest <= self._tolerance:
            return state, Status.CONVERGED
        if largest < self._least_residual / 2 or (switched and self._rises):
            self._least_residual, self._idle_reviews = largest, 0
        if not self._rises:
            self._idle_reviews += switched
            return state, Status.CYCLING if self._idle_reviews >= _REVIEWS_TO_CYCLE else None
        self._calm_reviews = 0 if switched else self._calm_reviews + 1
        self._idle_reviews += 1
        if self._idle_reviews == _REVIEWS_TO_DAMP and state.eta > _LEAST_ETA:
            state, self._idle_reviews = replace(state, eta=_DAMPING * state.eta), 0
        growth = min(math.exp(self._growth * self.stride), _MOST_GROWTH)
        factor = growth if switched else self._easing(state, residuals)
        self._lengthen_stride(state, iteration)
        return replace(state, sigma=state.sigma * factor, v=state.v / factor), None

    def _lengthen_stride(self, state: ZeroOneState, iteration: int) -> None:
        """A review reads every row, and an iteration only those near T, which shrinks."""
        longer = 2 * self.stride
        cheap = self.stride * np.count_nonzero(state.lam) < len(state.lam) / 4
        if cheap and longer <= _LONGEST_STRIDE and iteration % longer == 0:
            self.stride = longer

    def _easing(self, state: ZeroOneState, residuals: ZeroOneResiduals) -> float:
        """The factor for σ while no row changes sides. The pattern rests only if σ ≥ 1/γ*."""
        primal, dual = max(residuals.margin, residuals.copy), max(residuals.dual, residuals.prox)
        if self._calm_reviews < _CALM_REVIEWS:
            return 1.0
        if primal > _PRIMAL_LAG * dual:
            return _EASING
        if residuals.dual <= _DUAL_LAG * primal:
            return 1.0
        with np.errstate(all="ignore"):
            twice = 2 * self._costs
            needed = np.nanmax(np.where(state.u > 0, twice / state.u**2, state.lam**2 / twice))
        return 1 / _EASING if state.sigma > _EASING**2 * needed > 0 else 1.0

    def _measure(self, state: ZeroOneState, iteration: int) -> ZeroOneResiduals:
        """The residuals of (17), each at its worst entry: a mean would hide T among many rows.

        Margins have no units. `unit` is the least weight that matters, to a margin or to the
        objective. Signs are tested apart from σ, whose rise would hide them.
        """
        norm, w, sigma, unit = self._norm, state.w, state.sigma, self._unit
        true_u = 1 - self._A @ w - state.b * self._y
        T = np.flatnonzero(state.lam)  # elsewhere u is its own prox, as (19) left it
        lam, weight = state.lam[T], np.float64(norm.size(w) + unit)
        h, shares = -lam / sigma, lam / norm.multiplier_unit(unit, weight)
        copy, dual, prox = norm.misfits(state, lam @ self._A[T], weight)
        return ZeroOneResiduals(
            iteration=iteration,
            sigma=sigma,
            margin=_largest(state.u - true_u) + _ROUNDING * (weight / unit + abs(state.b)),
            copy=float(copy),
            dual=_largest(dual, self._y[T] @ shares)
            + _ROUNDING * np.abs(lam).sum() / (unit * weight ** (norm.power - 1)),
            prox=_largest(
                prox, np.maximum(shares, 0), h[(h <= 0) | (h > np.sqrt(2 * self._costs[T] / sigma))]
            ),
            objective=cost(norm.value(w), true_u, self._costs),
        )


def _largest(*parts: Array | float) -> float:
    return float(np.abs(np.concatenate(parts, axis=None)).max())


def run_admm(
    problem: ZeroOneProblem,
    *,
    sigma: float | None = None,
    eta: float = 1.0,
    tolerance: float = TOLERANCE,
    b_rows: Rows = "working_set",
    max_iterations: int | None = None,
    time_limit: float | None = None,
    trace: bool = False,
    progress: driver.Progress | None = None,
) -> ADMMRun:
    """Run the ADMM with no finish. A number for `sigma` fixes it and η, as the paper does.

    `b_rows="all"` averages (22) over all rows, as printed: b then moves by only |T|/m a step.
    """
    started = clock.now()
    method = ZeroOneADMM(problem, sigma, eta, tolerance, b_rows)
    run = driver.drive(
        method,
        method.start,
        max_iterations=iteration_limit(problem) if max_iterations is None else max_iterations,
        time_limit=time_limit,
        trace=trace,
        progress=progress,
    )
    return ADMMRun(
        state=run.state,
        best=method.best,
        status=run.status,
        iterations=run.iterations,
        tolerance=tolerance,
        seconds=clock.now() - started,
        residuals=tuple(method.residuals),
        # What follows a breakdown, which the status reports, is no iteration.
        trace=tuple(step for step in run.trace if math.isfinite(step.after.b)),
        probe=_probe(problem, b_rows) if trace else None,
    )


def _probe(problem: ZeroOneProblem, b_rows: Rows) -> Probe:
    case = replace(probe_cases.zero_one_problem(), norm=problem.norm)
    if np.ptp(problem.costs):
        case = replace(case, c=case.costs * np.resize(_PROBE_COSTS, case.n_rows))
    iterations = steps(case, sigma=probe_cases.SIGMA, eta=1.2, b_rows=b_rows)
    return case, tuple(itertools.islice(iterations, probe_cases.ITERATIONS))


def steps(
    problem: ZeroOneProblem,
    *,
    sigma: float | None = None,
    eta: float = 1.0,
    tolerance: float = TOLERANCE,
    b_rows: Rows = "working_set",
) -> Iterator[Transition[ZeroOneState]]:
    """The iterations of `run_admm`, one at a time, with no limit."""
    method = ZeroOneADMM(problem, sigma, eta, tolerance, b_rows)
    return driver.transitions(method, method.start)
