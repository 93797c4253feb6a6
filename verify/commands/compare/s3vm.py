"""The S3VM: run DCA three ways, have ours audited, and gather the figures."""

import functools
import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

import algorithms
import cvxmodels
from algorithms import lift
from cvxmodels.sizes import first_iteration_seconds
from svmproblems import S3VMProblem, S3VMResult, Status, SubproblemResult, TooLargeError
from svmproblems.errors import UnsupportedError
from svmproblems.quadric import is_nonzero
from svmproblems.traces import DCAStep
from svmproblems.validation import Array
from verify.audits.dca import audit_dca
from verify.audits.display import counted
from verify.audits.sgs_admm import audit_inner_traces
from verify.audits.verdicts import Audit, Check
from verify.certificates.s3vm import objective, subproblem_objective
from verify.certificates.surface import decision_values
from verify.commands.compare import limits
from verify.commands.compare.job import (
    Compared,
    Comparison,
    brief,
    joined,
    shown_settings,
    stopped_as,
)
from verify.commands.compare.predictions import predicted_signs
from verify.reports import about
from verify.reports.record import DescentCurve, FittedSurface, ResidualHistory, RunRow, Section

_NAMES = {"sgs_admm": "sGS-ADMM", "newton": "fast solver"}
_LIMIT_OPTIONS = {
    Status.ITERATION_LIMIT: "--sgs-max-iterations",
    Status.TIME_LIMIT: "--sgs-time-limit",
}
_PEERS = ("CLARABEL", "OSQP", "SCS")
_WHOLE, _ONE_STEP = "DCA", "one (18)"
# A reference has no exact zeros, so its coefficients count above this share of the largest.
_REFERENCE_ZERO = 1e-6

Result = TypeVar("Result", S3VMResult, SubproblemResult)


def compare_s3vm(
    problem: S3VMProblem,
    job: Comparison,
    *,
    with_sgs: bool = True,
    cross_check: bool = True,
    exact: float | None = None,
) -> Compared:
    """Without `cross_check`, CVXPY is asked only about an answer that nothing else settles."""
    _warm_up()
    arguments, fast = job.arguments, _fit(problem, job, "newton")
    fits: dict[str, S3VMResult | RunRow] = {"fast solver": fast}
    paper = None
    if with_sgs:
        try:
            paper = _fit(problem, job, "sgs_admm", **_sgs_limits(job), trace=True)
        except UnsupportedError as error:
            job.leave_out(f"Left out: DCA with sGS-ADMM ({error}).")
        else:
            fits = {"sGS-ADMM": paper, **fits}
    if cross_check:
        solve = functools.partial(cvxmodels.solve_s3vm, problem)
        fits[arguments.solver] = _reference(problem, job, arguments.solver, _WHOLE, 0.45, solve)
    ended = {name: fit for name, fit in fits.items() if isinstance(fit, S3VMResult)}

    audits = []
    for fit in filter(None, (paper, fast)):
        audits.append(_audit(problem, job, fit, ended, exact, cross_check))
        exact = exact if _unfinished(fit) else None
    runs = [_run(problem, job, name, fit) for name, fit in fits.items()]
    timed = []
    if cross_check:
        timed = list(_one_subproblem(problem, job, fast, bool(paper and not _unfinished(paper))))
    stopped = [
        Check.converged(run.solver, run.status, run.iterations or 0)
        for run in timed
        if run.ours and run.status and run.status is not Status.CONVERGED
    ]
    cold = [Audit(subject="One subproblem, from cold", checks=tuple(stopped))] if stopped else []
    section = Section(
        title="S3VM",
        papers=about.PAPERS_OF_MODEL["s3vm"],
        settings=shown_settings(problem),
        audits=(*audits, *cold),
        runs=(*runs, *timed),
        error_on="unlabeled",
        descents=tuple(_descent(problem, name, fit) for name, fit in ended.items() if fit.trace),
        residuals=tuple(_residuals(paper)) if paper else (),
        surface=_surface(problem, fast.w, job),
    )
    return Compared(section, decision_values(problem, fast.w, job.split.dataset.X), audits[-1])


def _warm_up() -> None:
    """A solver's first call also loads libraries, which would dwarf a small problem's time."""
    tiny = S3VMProblem(np.eye(2), np.array([1.0, -1.0]), np.ones((1, 2)))
    for method in _NAMES:
        algorithms.solve_s3vm(tiny, method)


def _fit(
    problem: S3VMProblem,
    job: Comparison,
    method: str,
    time_limit: float | None = None,
    **inner: Any,
) -> S3VMResult:
    stage = "DCA with the fast solver" if method == "newton" else "DCA with sGS-ADMM"
    job.announce(stage)
    fit = algorithms.solve_s3vm(
        problem,
        method,
        inner_options=inner,
        time_limit=time_limit,
        anneal=job.arguments.anneal,
        restarts=job.arguments.restarts,
        seed=job.arguments.seed,
        progress=lambda step: job.announce(f"{stage}, step {step + 1}"),
    )
    # The best run may have converged, and yet the restarts that were asked for did not all run.
    cut_short = job.arguments.restarts and time_limit is not None and fit.seconds > time_limit
    return replace(fit, status=Status.TIME_LIMIT) if cut_short else fit


def _sgs_limits(job: Comparison) -> dict[str, Any]:
    return {
        "time_limit": job.arguments.sgs_time_limit or limits.SGS_SECONDS,
        "max_iterations": job.arguments.sgs_max_iterations,
    }


def _reference(
    problem: S3VMProblem,
    job: Comparison,
    solver: str,
    task: str,
    share: float,
    solve: Callable[[str, float], Result],
) -> Result | RunRow:
    """A CVXPY solve within a share of the time left, or the row that says why there is none."""
    job.announce(f"reference: {task} on {solver}")
    subject = "the whole of DCA" if task == _WHOLE else "one (18) from cold"
    reason = "too large for the time that was left" if job.account.seconds else "--time-limit 0"
    if first_iteration_seconds(problem) < job.seconds(share):
        try:
            result = solve(solver, job.seconds(share))
        except TooLargeError as error:
            reason = str(error)
        else:
            job.account.spent += result.seconds
            job.account.record(subject, result.status)
            return result
    job.account.record(subject, None, reason)
    return RunRow(task=task, solver=solver, ours=False, status=None, note=f"Not run: {reason}.")


def _audit(
    problem: S3VMProblem,
    job: Comparison,
    fit: S3VMResult,
    fits: dict[str, S3VMResult],
    exact: float | None,
    cross_check: bool,
) -> Audit:
    """The fast solver and the other fits only propose bounds and points, which are verified.

    A run that did not converge claims no answer. It is judged on the steps that it finished.
    """
    is_paper = any(solve.state is not None for solve in _solves(fit).values())
    subject = "DCA with sGS-ADMM" if is_paper else "DCA with the fast solver"
    job.announce(f"judging {subject}")
    if run := _unfinished(fit):
        check = Check.converged(run.solver, run.status, run.iterations)
        parts = [Audit(subject=subject, checks=(check,), notes=tuple(_stops(fit)))]
        if exact is not None and not is_paper:  # no later run will give the interval
            bounded = job.audit(problem, np.nan_to_num(fit.w), 0.3, exact=exact)
            parts[0] = replace(parts[0], interval=bounded.interval, lower_bound=bounded.lower_bound)
    else:
        answer = job.audit(
            problem,
            fit,
            0.3,
            candidates=[x for x in fits.values() if x is not fit and np.isfinite(x.w).all()],
            inner_solver=algorithms.solve_subproblem,
            exact=exact,
        )
        parts = [answer if is_paper else job.proved(problem, fit.w, answer)]
    if finished := list(itertools.takewhile(_was_solved, fit.trace)):
        job.announce(f"replaying the steps of {subject}")
        reference = fits.get(job.arguments.solver)
        steps = audit_dca(
            problem,
            finished,
            inner_solver=algorithms.solve_subproblem,
            reference_steps=reference.trace if reference else (),
            **job.judging(0.6, cross_check=cross_check),
        )
        parts.append(job.charged(steps))
    if is_paper:
        parts.append(_audit_blocks(problem, job, fit))
    return joined(subject, *parts)


def _was_solved(step: DCAStep) -> bool:
    return step.inner is not None and step.inner.status is Status.CONVERGED


def _unfinished(fit: S3VMResult) -> SubproblemResult | S3VMResult | None:
    """The first solve inside DCA that did not converge, or else DCA itself if it did not."""
    runs: list[SubproblemResult | S3VMResult] = [*_solves(fit).values(), fit]
    return next((run for run in runs if run.status is not Status.CONVERGED), None)


def _stops(fit: S3VMResult) -> Iterator[str]:
    for place, solve in _solves(fit).items():
        if solve.state is not None and (option := _LIMIT_OPTIONS.get(solve.status)):
            done = counted(solve.iterations, "iteration")
            yield f"In {place}, sGS-ADMM was stopped after {done} ({option})."


def _audit_blocks(problem: S3VMProblem, job: Comparison, fit: S3VMResult) -> Audit:
    job.announce("checking the blocks of sGS-ADMM")
    return brief(job.charged(audit_inner_traces(problem, fit, **job.judging(0.3))))


def _solves(fit: S3VMResult) -> dict[str, SubproblemResult]:
    steps = {f"DCA step {k}": step.inner for k, step in enumerate(fit.trace, 1)}
    return {name: solve for name, solve in {"the start": fit.start, **steps}.items() if solve}


def _run(problem: S3VMProblem, job: Comparison, solver: str, fit: S3VMResult | RunRow) -> RunRow:
    if isinstance(fit, RunRow):
        return fit
    row = _row(_WHOLE, solver, fit)
    if row.ours and (run := _unfinished(fit)):
        row = replace(row, status=run.status, stopped=stopped_as(run.status, run.iterations))
    if not np.isfinite(fit.w).all():
        return row
    error = job.split.error(predicted_signs(decision_values(problem, fit.w, problem.X_unlabeled)))
    return replace(row, objective=objective(problem, fit.w), error=error)


def _row(
    task: str,
    solver: str,
    result: S3VMResult | SubproblemResult,
    value: float | None = None,
) -> RunRow:
    ours, size = solver in _NAMES.values(), np.abs(result.w)
    nonzero = is_nonzero(size) if ours else size > _REFERENCE_ZERO * size.max()
    return RunRow(
        task=task,
        solver=solver,
        ours=ours,
        status=result.status,
        seconds=result.seconds,
        iterations=result.iterations,
        objective=value,
        stopped=stopped_as(result.status, result.iterations),
        nonzeros=int(nonzero.sum()) if np.isfinite(size).all() else None,
    )


def _one_subproblem(
    problem: S3VMProblem, job: Comparison, fit: S3VMResult, with_sgs: bool
) -> Iterator[RunRow]:
    """Every solver from cold on the first step's subproblem, for its time."""
    sub = algorithms.linearise(problem, fit.trace[0].w if fit.trace else fit.w)

    def row(solver: str, result: SubproblemResult) -> RunRow:
        finite = np.isfinite(result.w).all()
        value = subproblem_objective(sub, result.w) if finite else None
        return _row(_ONE_STEP, solver, result, value)

    job.announce("timing one subproblem")
    if with_sgs:
        yield row("sGS-ADMM", algorithms.solve_subproblem(sub, "sgs_admm", **_sgs_limits(job)))
    yield row("fast solver", algorithms.solve_subproblem(sub))
    solve = functools.partial(cvxmodels.solve_subproblem, sub)
    for solver in dict.fromkeys([job.arguments.solver, *_PEERS]):
        result = _reference(problem, job, solver, _ONE_STEP, 0.5, solve)
        yield result if isinstance(result, RunRow) else row(solver, result)


def _descent(problem: S3VMProblem, solver: str, fit: S3VMResult) -> DescentCurve:
    points = [fit.trace[0].w, *(step.w_next for step in fit.trace)]
    return DescentCurve(solver, tuple(objective(problem, w) for w in points))


def _residuals(fit: S3VMResult) -> Iterator[ResidualHistory]:
    for place, solve in _solves(fit).items():
        yield ResidualHistory.of(f"sGS-ADMM, {place}", solve.residuals)


def _surface(problem: S3VMProblem, w: Array, job: Comparison) -> FittedSurface:
    if problem.surface == "linear":
        Q, b, c = None, w[:-1], float(w[-1])
    else:
        Q, b, c = lift.unpack(problem, w)
    y = np.append(problem.y, np.zeros(problem.n_unlabeled))
    truth = np.append(problem.y, job.split.dataset.y[job.split.unlabeled])
    caption = "The answer of DCA with the fast solver."
    return FittedSurface(Q=Q, b=b, c=c, X=problem.X, y=y, truth=truth, caption=caption)
