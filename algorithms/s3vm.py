"""The S3VM's entry points: one subproblem, or a whole fit with annealing and restarts."""

import functools
import inspect
import itertools
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from algorithms import clock, dca, driver, lift
from algorithms.blas import single_thread
from algorithms.concave import Iterate
from algorithms.newton import Newton
from algorithms.restarts import perturbed
from algorithms.sgs_solver import SGSADMM
from svmproblems import (
    InputError,
    S3VMProblem,
    S3VMResult,
    Subproblem,
    SubproblemResult,
    validation,
)
from svmproblems.traces import DCAStep
from svmproblems.validation import Array

_METHODS: dict[str, type[Newton] | type[SGSADMM]] = {"newton": Newton, "sgs_admm": SGSADMM}
# Annealing starts at this share of c2.
_FIRST_SHARE = 0.01


def solve_subproblem(
    sub: Subproblem,
    method: str = "newton",
    *,
    warm_start: SubproblemResult | None = None,
    **options: Any,
) -> SubproblemResult:
    """Solve (18) with the fast solver ("newton") or with Algorithm 2 ("sgs_admm").

    Both take `tolerance`, `max_iterations`, `time_limit` (seconds) and `progress`. sGS-ADMM also
    takes `sigma`, `tau`, `adapt` and `trace`. An option that is None keeps its default.
    """
    with single_thread():
        return _inner(sub.problem, method, options)[1](sub, warm_start)


def solve_s3vm(
    problem: S3VMProblem,
    inner: str | dca.InnerSolver = "newton",
    *,
    w0: Array | None = None,
    max_iterations: int = 500,
    inner_options: Mapping[str, Any] | None = None,
    time_limit: float | None = None,
    anneal: int = 0,
    restarts: int = 0,
    ties: bool = True,
    seed: int = 0,
    trace: bool = True,
    progress: driver.Progress | None = None,
) -> S3VMResult:
    """Find a critical point of (11) by DCA. It need not be a global minimiser.

    Args:
        inner: "newton", "sgs_admm", or a function (subproblem, previous result) -> result.
        w0: the first iterate; by default, the solution of the labeled-only problem.
        max_iterations: the limit on the steps of each DCA run.
        inner_options: for the named inner solver, as in `solve_subproblem`.
        time_limit: in seconds, for the whole fit.
        anneal: the number of earlier runs, in which c2 rises from a hundredth of its value.
        restarts: the number of further runs from perturbed points. The lowest F wins.
        ties: whether to try the other side of a tie before stopping.
        seed: for the restarts.
        trace: whether to keep every step, at 32 bytes a row each, or only the last.
    """
    if min(anneal, restarts, seed) < 0:
        raise InputError("anneal, restarts and seed must be zero or positive")
    with single_thread():
        runs = _Runs(problem, inner, inner_options, ties, trace, time_limit)
        run = functools.partial(runs.run, max_iterations=max_iterations, progress=progress)
        point, start = runs.first_point(w0)
        last, passed = start, []
        for stage in range(anneal):
            passed.append((point, last))
            state = run(point, last, _FIRST_SHARE ** (1 - stage / anneal)).state
            point, last, start = state.point, state.inner, None
        best = run(point, last)
        for point, last in passed:  # annealing may have led away from a better point
            if _lower(point, best):
                best = run(point, last)

        for attempt in itertools.takewhile(lambda _: runs.time_left() != 0, range(restarts)):
            rng = np.random.default_rng([seed, attempt])
            jump = runs.solve(perturbed(best.state.point, attempt, rng), best.state.inner)
            if np.isfinite(jump.w).all():
                again = run(Iterate(problem, runs.rows, jump.w), jump)
                if _lower(again.state.point, best):
                    best, start = again, None

    end = best.state
    return S3VMResult(
        w=end.point.w,
        objective=end.point.objective(),
        assignment=np.where(end.point.positive, 1.0, -1.0),
        status=best.status,
        iterations=end.k,
        solver=f"DCA with {end.inner.solver}" if end.inner else "DCA",
        seconds=clock.now() - runs.started,
        start=start,
        trace=end.steps,
    )


def dca_steps(
    problem: S3VMProblem,
    inner: str | dca.InnerSolver = "newton",
    *,
    w0: Array | None = None,
    inner_options: Mapping[str, Any] | None = None,
    ties: bool = True,
) -> Iterator[DCAStep]:
    """The steps of `solve_s3vm`, each computed when it is asked for."""
    runs = _Runs(problem, inner, inner_options, ties, trace=False)
    for move in driver.transitions(runs.method, runs.method.start(*runs.first_point(w0))):
        if move.after.k > move.before.k:
            yield move.after.steps[-1]


def _lower(point: Iterate, best: driver.Run[dca.DCAState]) -> bool:
    return point.objective() < (1 - 1e-9) * best.state.point.objective()


@functools.cache
def _option_names(method: str) -> frozenset[str]:
    parameters = inspect.signature(_METHODS[method].solve).parameters.values()
    return frozenset(p.name for p in parameters if p.kind is p.KEYWORD_ONLY)


def _inner(
    problem: S3VMProblem, method: str, options: Mapping[str, Any]
) -> tuple[lift.Lift, functools.partial[SubproblemResult]]:
    validation.choice("the method", method, tuple(_METHODS))
    given = {name: value for name, value in options.items() if value is not None}
    if unknown := given.keys() - _option_names(method):
        raise InputError(f"{method} has no option {min(unknown)!r}")
    solver = _METHODS[method](problem)
    return solver.rows, functools.partial(solver.solve, **given)


class _Runs:
    """What the DCA runs of one fit share: the lift, the inner solver and the clock."""

    def __init__(
        self,
        problem: S3VMProblem,
        inner: str | dca.InnerSolver,
        options: Mapping[str, Any] | None,
        ties: bool,
        trace: bool,
        time_limit: float | None = None,
    ) -> None:
        self.started, self.problem, self.time_limit = clock.now(), problem, time_limit
        self.solve: dca.InnerSolver
        if callable(inner):
            self.rows, self.solve = lift.lift(problem), inner
        else:
            self.rows, solve = _inner(problem, inner, options or {})
            self.solve = solve
            if time_limit is not None and "time_limit" not in solve.keywords:
                self.solve = lambda sub, last: solve(sub, last, time_limit=self.time_left())
        self.method = dca.DCA(problem, self.rows, self.solve, ties, trace)

    def time_left(self) -> float | None:
        if self.time_limit is None:
            return None
        return max(0.0, self.started + self.time_limit - clock.now())

    def first_point(self, w0: Array | None) -> tuple[Iterate, SubproblemResult | None]:
        start = None
        if w0 is None:
            start = self.solve(Subproblem.labeled_only(self.problem), None)
            w0 = start.w
        w = validation.vector("the first iterate", w0, self.problem.n_coefficients)
        return Iterate(self.problem, self.rows, w), start

    def run(
        self,
        point: Iterate,
        last: SubproblemResult | None,
        share: float = 1.0,
        *,
        max_iterations: int,
        progress: driver.Progress | None,
    ) -> driver.Run[dca.DCAState]:
        method = replace(self.method, share=share)
        return driver.drive(
            method,
            method.start(point, last),
            max_iterations=max_iterations,
            time_limit=self.time_left(),
            progress=progress,
        )
