"""The L0/1-SSVM: run it, have its ADMM and its answer audited, and climb the ladder."""

import functools
import math

import numpy as np

import algorithms
from algorithms.zero_one import iteration_limit
from svmproblems import Status, TooLargeError, ZeroOneProblem
from svmproblems.errors import UnsupportedError
from svmproblems.quadric import is_nonzero
from svmproblems.zero_one_records import ZeroOneResult
from verify.audits.display import counted
from verify.audits.verdicts import Audit
from verify.audits.zero_one_admm import audit_admm, audit_trace
from verify.audits.zero_one_ladder import Rung, ladder
from verify.certificates.norms import NORMS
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
from verify.reports.record import Cell, FittedSurface, ResidualHistory, RunRow, Section, Table

_LADDER = "the L0/1 relaxations"
_BOUNDS = {"lower": "lower bound", "upper": "upper bound", "none": "no bound"}


def compare_zero_one(
    problem: ZeroOneProblem,
    job: Comparison,
    *,
    sample_follows: bool = False,
    cross_check: bool = True,
    exact: float | None = None,
) -> Compared:
    """If a sample follows, the ADMM may leave it to that run to show that it converges."""
    arguments = job.arguments
    # Keep the loading of libraries out of the time that is reported.
    algorithms.solve_zero_one(ZeroOneProblem(np.eye(2), np.array([1.0, -1.0]), 9.0, problem.norm))
    job.announce(f"solving the {problem.norm_term.model}")
    usual = iteration_limit(problem) * (1 if sample_follows else limits.ZERO_ONE_PATIENCE)
    fit = algorithms.solve_zero_one(
        problem,
        effort=arguments.effort,
        seed=arguments.seed,
        max_iterations=arguments.l01_max_iterations or usual,
        trace=True,
    )
    assert fit.admm is not None

    job.announce("judging the L0/1 answer")
    answer = job.proved(problem, fit.coefficients, job.audit(problem, fit, 0.6, exact=exact))
    job.announce("checking the blocks of the L0/1 ADMM")
    judging, caveats = job.judging(0.4, cross_check=cross_check), []
    if sample_follows and fit.admm.status is Status.ITERATION_LIMIT:
        admm = audit_trace(problem, fit.admm.trace, probe=fit.admm.probe, **judging)
        caveats.append(
            "On all rows the L0/1 ADMM did not converge in "
            f"{counted(fit.admm.iterations, 'iteration')} "
            "(see --l01-max-iterations), so its convergence is judged on the sample."
        )
    else:
        admm = audit_admm(problem, fit.admm, **judging)
    job.charged(admm)
    tables, notes = _ladder(problem, fit, answer, job) if cross_check else ((), ())

    section = Section(
        title=problem.norm_term.model,
        papers=about.PAPERS_OF_MODEL["l01"],
        settings=shown_settings(problem),
        audits=(joined("The ADMM, before its finish", brief(admm)), joined("The answer", answer)),
        runs=_runs(problem, fit, answer),
        error_on="training",
        residuals=(ResidualHistory.of("L0/1 ADMM", fit.admm.residuals),),
        tables=tables,
        notes=notes,
        surface=FittedSurface(
            Q=None,
            b=fit.w,
            c=fit.b,
            X=problem.X,
            y=problem.y,
            caption="Our answer, after its finish.",
        ),
    )
    return Compared(section, job.split.dataset.X @ fit.w + fit.b, answer, tuple(caveats))


def _runs(problem: ZeroOneProblem, fit: ZeroOneResult, answer: Audit) -> tuple[RunRow, RunRow]:
    """A row each, because the finish converges whether or not the ADMM did."""
    assert fit.admm is not None
    row = functools.partial(RunRow, task=problem.norm_term.equation, ours=True)
    admm = fit.admm
    return (
        row(
            solver="ADMM",
            status=admm.status,
            seconds=admm.seconds,
            iterations=admm.iterations,
            stopped=stopped_as(admm.status, admm.iterations),
        ),
        row(
            solver=f"{NORMS(problem.norm_term).program} finish",
            status=fit.status,
            stopped=stopped_as(fit.status),
            seconds=fit.seconds - admm.seconds,
            objective=answer.objective,
            error=float(np.mean(predicted_signs(problem.X @ fit.w + fit.b) != problem.y)),
            nonzeros=int(is_nonzero(fit.coefficients).sum()),
        ),
    )


def _ladder(
    problem: ZeroOneProblem, fit: ZeroOneResult, answer: Audit, job: Comparison
) -> tuple[tuple[Table, ...], tuple[str, ...]]:
    """The table, or the note that says why there is none."""
    job.announce(f"reference: {_LADDER}")
    # On dense rows Clarabel stalls short of its tolerance on these LPs, and is slower.
    is_slow = job.arguments.solver == "CLARABEL" and NORMS(problem.norm_term).program == "LP"
    solver = "HIGHS" if is_slow else job.arguments.solver
    try:
        rungs = ladder(
            problem, fit, solver=solver, time_limit=job.seconds(), interval=answer.interval
        )
    except UnsupportedError as error:
        job.leave_out(f"Left out: the ladder of relaxations ({error}).")
        return (), ()
    except TooLargeError as error:
        job.account.record(_LADDER, None, str(error))
        return (), (f"The relaxations were not run: {error}",)
    for rung in rungs:
        if not rung.kind.startswith(("MI", "tree")):  # --exact has its own time
            job.account.spent += rung.seconds
            job.account.record(_LADDER, rung.status)
    there = f"{problem.norm_term.equation} there"
    header = ("relaxation or point", "kind", "value", "which is", there, "seconds", "status")
    return (Table("The ladder of relaxations", header, list(map(_rung_row, rungs))),), ()


def _rung_row(rung: Rung) -> tuple[Cell, ...]:
    value, objective = (x if math.isfinite(x) else None for x in (rung.value, rung.objective))
    seconds, status = float(f"{rung.seconds:.2g}") or None, rung.status
    if rung.kind == "point":
        return rung.name, rung.kind, value, _BOUNDS[rung.bound], objective, None, None
    return rung.name, rung.kind, value, _BOUNDS[rung.bound], objective, seconds, status
