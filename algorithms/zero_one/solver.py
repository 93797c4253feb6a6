"""The whole solver: ADMM, finish, search."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from algorithms import clock
from algorithms.blas import single_thread
from algorithms.driver import Progress
from algorithms.zero_one.admm import TOLERANCE, run_admm
from algorithms.zero_one.margin_search import MarginSearch
from algorithms.zero_one.objective import objective
from algorithms.zero_one.ramp_search import RampSearch
from algorithms.zero_one.search import PatternSearch
from svmproblems import Status, ZeroOneProblem, terms, validation
from svmproblems.zero_one_records import ZeroOneResult

_SEARCHES = terms.Registry[Callable[[ZeroOneProblem], PatternSearch]]("The L0/1 solver")
_SEARCHES.implements(terms.OneNorm)(lambda _: RampSearch)
_SEARCHES.implements(terms.TwoNorm)(lambda _: MarginSearch)


def solve_zero_one(
    problem: ZeroOneProblem,
    *,
    effort: float = 1.0,
    seed: int = 0,
    sigma: float | None = None,
    eta: float = 1.0,
    tolerance: float = TOLERANCE,
    max_iterations: int | None = None,
    time_limit: float | None = None,
    trace: bool = False,
    progress: Progress | None = None,
) -> ZeroOneResult:
    """A local minimiser of (12) or (9), never worse than the constant, or for (12) the hinge LP.

    It has converged only if multipliers prove that to a relative 1e-6, rounding included. The
    ADMM's own status is `result.admm.status`.

    Args:
        effort: scales the search, which is counted in work so that results repeat. 0 skips it.
        seed: of the search.
        sigma: fixes the ADMM's σ, as in the paper. By default it rises.
        eta, tolerance, max_iterations, trace: the ADMM's dual step, stop, limit and sampled trace.
        time_limit: seconds, for the ADMM and the search. The finish runs in any case.
        progress: called with the number of ADMM iterations and steps of the search done.
    """
    effort = validation.weight("effort", effort, may_be_zero=True)
    seed = int(validation.weight("seed", seed, may_be_zero=True))
    if time_limit is not None and time_limit != math.inf:
        time_limit = validation.weight("time_limit", time_limit, may_be_zero=True)
    started = clock.now()
    rows, priced = problem.costs > 0, problem
    if not rows.all():
        priced = replace(problem, X=problem.X[rows], y=problem.y[rows], c=problem.costs[rows])
    with single_thread():
        search = _SEARCHES(problem.norm_term)(priced)  # first, as it may refuse the size
        admm = run_admm(
            problem,
            sigma=sigma,
            eta=eta,
            tolerance=tolerance,
            max_iterations=max_iterations,
            time_limit=time_limit,
            trace=trace,
            progress=progress,
        )
        stages = {"admm": admm.residuals[-1].objective}
        search.finish(np.append(admm.state.w, admm.state.b))
        search.finish(admm.best)
        stages["finish"] = search.objective
        stages |= dict.fromkeys(search.other_starts(), search.objective)

        done, timed_out = admm.iterations, admm.status is Status.TIME_LIMIT

        def stop() -> bool:
            nonlocal done, timed_out
            done += 1
            if progress is not None:
                progress(done)
            timed_out = time_limit is not None and clock.now() - started > time_limit
            return timed_out

        if effort > 0 and not timed_out:
            search.explore(effort, seed, stop)
            stages["search"] = search.objective
    status = Status.CONVERGED if search.is_proved() else Status.INACCURATE
    rho = np.zeros(problem.n_rows)
    rho[rows] = search.rho
    return ZeroOneResult(
        w=search.coefficients[:-1],
        b=float(search.coefficients[-1]),
        objective=objective(problem, search.coefficients),
        status=Status.TIME_LIMIT if timed_out else status,
        solver=search.name,
        seconds=clock.now() - started,
        rho=rho,
        admm=admm,
        stages=stages,
    )
