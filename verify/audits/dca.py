"""Replay a run of DCA (Algorithm 1) step by step, at the solver's own iterates."""

import dataclasses
import functools
import math
from collections.abc import Sequence

import numpy as np

from svmproblems import InputError, S3VMProblem, Subproblem
from svmproblems.method import DCA
from svmproblems.traces import DCAStep
from svmproblems.validation import Array
from verify.audits import answers
from verify.audits.blocks import block_check, compare_block, departures, first_departure
from verify.audits.chain import checked
from verify.audits.claims import objective_check
from verify.audits.display import counted
from verify.audits.references import DEFAULT_TIME_LIMIT
from verify.audits.s3vm_references import InnerSolver, S3VMReferences
from verify.audits.second_opinion import SecondOpinion
from verify.audits.subproblem import gap_check
from verify.audits.verdicts import Audit, BlockComparison, Check, Verdict
from verify.certificates.gap import Bracket
from verify.certificates.penalties import PENALTIES
from verify.certificates.s3vm import Enclosure, enclose_objective, enclose_subproblem
from verify.certificates.subgradients import Subdifferential

_FAR = 1e100  # a coefficient beyond the bend of any penalty


class _Bracket(Bracket):
    """It remembers the last point that it was offered, even one that it had no use for."""

    last: Array

    def offer(
        self, source: str, w: Array, mu: Array | None = None, v: Array | None = None
    ) -> Enclosure:
        self.last = w
        return super().offer(source, w, mu, v)


@dataclasses.dataclass(eq=False)
class _Solve:
    """Step 2 of one iteration: its subproblem, the solver's answer and the reference's."""

    number: int
    bracket: _Bracket
    w: Array
    objective: Enclosure
    reference: tuple[Array, Enclosure] | None = None

    @property
    def task(self) -> str:
        return f"DCA step {self.number}"


def audit_dca(
    problem: S3VMProblem,
    steps: Sequence[DCAStep],
    *,
    tolerance: float = 1e-6,
    solver: str | None = "CLARABEL",
    time_limit: float | None = DEFAULT_TIME_LIMIT,
    inner_solver: InnerSolver | None = None,
    reference_steps: Sequence[DCAStep] = (),
) -> Audit:
    """Is each linearisation a subgradient, is each (18) solved, and does F fall?

    The reference solves every step that `time_limit` allows, first those that their own
    multipliers and `inner_solver` leave unsettled. `references` lists the solves, run or not,
    `departure` is the first fault, and `facts` has F at each iterate. Whether the run came to rest
    is for `verify.audit` to say.

    `reference_steps` is the trace of a reference DCA on `solver`. Where a step of it posed the very
    same (18), its answer is verified in place of a second solve.
    """
    tolerance = answers.checked_tolerance(tolerance)
    references = S3VMReferences(solver, time_limit, inner_solver)
    steps = [checked(DCA, problem, step, f" of step {k}") for k, step in enumerate(steps, 1)]
    points = [step.w for step in steps[:1]] + [step.w_next for step in steps]
    F = [enclose_objective(problem, w) for w in points]

    chain, slopes, solves, descent, reported = [], [], [], [], []
    for k, step in enumerate(steps, 1):
        chain.append(compare_block(k, "w", "(Step 3)", points[k - 1], step.w, tolerance))
        chain.append(compare_block(k, "w_next", "(18)", step.w_next, step.w_next, tolerance))
        if not np.isfinite([step.w, step.w_next]).all():
            break
        at_w = Subdifferential(problem, step.w)
        subgradient = at_w.nearest(step.w_bar, step.eta_bar)
        slopes += _subgradient_comparisons(k, step, subgradient, at_w.resolved, tolerance)
        solves.append(_own_solve(k, step, subgradient, tolerance))
        descent.append(_descent(k, F[k - 1], F[k], tolerance))
        if step.objective is not None:
            claim = objective_check(step.objective, F[k].value, F[k].noise, tolerance, "(11)")
            reported.append(_in_objective(k, "objective", F[k].value, step.objective, claim))

    for solve, theirs in zip(solves, reference_steps, strict=False):
        _reuse(solve, theirs)
    _consult(references, solves)
    solved = [_solve_comparison(solve) for solve in solves]
    opinion = _second_opinion(solves, str(references.solver), tolerance)
    count = counted(len(steps), "step")
    checks = [
        block_check("each linearisation is a subgradient", "(15)-(17)", slopes, count),
        block_check("each step solves (18): certified gap", "(18)", solved, count),
        *opinion.check("CVXPY reaches the same optimum", "(18)"),
        block_check("F never rises", "(11)", descent),
    ]
    if any(each.verdict is not Verdict.PASS for each in chain + reported):
        checks.append(block_check("the trace is consistent", "(Step 3)", chain + reported))
    in_order = sorted(chain + slopes + solved + descent + reported, key=lambda each: each.iteration)
    return Audit(
        subject="the steps of DCA",
        checks=tuple(checks),
        objective=F[-1].value if F else None,
        departure=first_departure(in_order),
        departures=departures(in_order),
        references=tuple(references.runs),
        facts={f"F at iterate {k}": value.value for k, value in enumerate(F)},
        notes=(*_notes(steps, solves, references), *opinion.notes, *_idle(problem, steps)),
    )


def _subgradient_comparisons(
    number: int, step: DCAStep, nearest: Subproblem, resolved: bool, tolerance: float
) -> list[BlockComparison]:
    problem = nearest.problem
    costs, slope = problem.costs[problem.n_labeled :], problem.penalty_term.slope
    # Where a row is free or a coefficient unpenalised, an error is measured against the largest.
    for_rows, for_w = (np.where(x > 0, x, x.max(initial=0.0)) for x in (costs, slope))
    return [
        compare_block(
            number,
            name,
            equation,
            getattr(nearest, name),
            getattr(step, name),
            tolerance,
            scale=for_w if name == "w_bar" else for_rows,
            trusted=resolved or name == "w_bar",
        )
        for name, equation in DCA.blocks[1].items()
    ]


def _own_solve(number: int, step: DCAStep, nearest: Subproblem, tolerance: float) -> _Solve:
    """The solve is judged on the linearisation that it was given, if that makes a problem."""
    try:
        sub = Subproblem(nearest.problem, step.w_bar, step.eta_bar, step.gamma_bar)
    except InputError:
        sub = nearest
    bracket = _Bracket(sub, tolerance)
    objective = bracket.offer("the step", step.w_next)
    bracket.offer("the point before it", step.w)
    answers.offer_all(bracket, [step.inner])
    return _Solve(number, bracket, step.w_next, objective)


def _reuse(solve: _Solve, theirs: DCAStep) -> None:
    sub, inner = solve.bracket.sub, theirs.inner
    slopes = DCA.blocks[1]
    if inner and all(np.array_equal(getattr(sub, name), getattr(theirs, name)) for name in slopes):
        solve.reference = inner.w, solve.bracket.offer(inner.solver, inner.w, inner.mu, inner.v)


def _consult(references: S3VMReferences, solves: Sequence[_Solve]) -> None:
    for solve in solves:
        references.try_without_cvxpy(solve.bracket, solve.objective)
    for solve in sorted(solves, key=lambda each: each.bracket.settles(each.objective)):
        if solve.reference is None and (found := references.solve(solve.bracket, solve.task)):
            solve.reference = solve.bracket.last, found
        if solve.reference is not None:
            references.try_harder(solve.bracket, solve.objective, solve.task)


def _in_objective(
    number: int, block: str, expected: float, found: float, check: Check
) -> BlockComparison:
    return BlockComparison(
        iteration=number,
        block=block,
        equation=check.equation,
        expected=expected,
        found=found,
        error=check.value,
        tolerance=check.tolerance,
        verdict=check.verdict,
        quantity="objective",
    )


def _solve_comparison(solve: _Solve) -> BlockComparison:
    check = gap_check("", "(18)", solve.bracket, solve.objective)
    best, found = solve.bracket.best.value, solve.objective.value
    return _in_objective(solve.number, "w_next", best, found, check)


def _descent(number: int, before: Enclosure, after: Enclosure, tolerance: float) -> BlockComparison:
    check = Check.at_most("", "(11)", after.excess_over(before), tolerance)
    if (
        check.verdict is Verdict.PASS
        and not after.high <= before.value * (1 + tolerance) < math.inf
    ):
        check = dataclasses.replace(check, verdict=Verdict.INCONCLUSIVE)
    comparison = _in_objective(number, "w_next", before.value, after.value, check)
    return dataclasses.replace(comparison, quantity="F at most")


def _second_opinion(solves: Sequence[_Solve], solver: str, tolerance: float) -> SecondOpinion:
    """Where the two objectives differ, CVXPY's own statement of (18) is asked as well."""
    opinion = SecondOpinion(solver, "steps")
    for solve in solves:
        if solve.reference is not None:
            (w, theirs), ours = solve.reference, solve.objective
            apart = max(ours.excess_over(theirs), theirs.excess_over(ours))
            check = Check.at_most("", "(18)", apart, tolerance)
            comparison = _in_objective(solve.number, "w_next", theirs.value, ours.value, check)
            least = tolerance * theirs.value + ours.noise + theirs.noise
            values = functools.partial(_values, solve.bracket.sub)
            opinion.weigh(comparison, solve.w, w, values, least)
    return opinion


def _values(sub: Subproblem, w: Array) -> list[float]:
    from cvxmodels.s3vm import subproblem_objective

    with np.errstate(all="ignore"):
        return [enclose_subproblem(sub, w).value, subproblem_objective(sub, w)]


def _idle(problem: S3VMProblem, steps: Sequence[DCAStep]) -> list[str]:
    """DCA has no parameter whose choice could hide a slip, so this is for the reader alone."""
    idle = []
    if all(np.array_equal(step.w, step.w_next) for step in steps):
        idle.append("no step moves w")
    far_out = PENALTIES(problem.penalty_term).slopes(np.full(problem.n_coefficients, _FAR), float)
    for name, equation in DCA.blocks[1].items():
        possible = far_out.usual if name == "w_bar" else problem.costs[problem.n_labeled :]
        if possible.any() and not any(getattr(step, name).any() for step in steps):
            idle.append(f"{name} of {equation} is always zero")
    return [f"Another start would show more: {'; '.join(idle)}."] * bool(steps and idle)


def _notes(
    steps: Sequence[DCAStep], solves: Sequence[_Solve], references: S3VMReferences
) -> tuple[str, ...]:
    notes = []
    ran = sum(solve.reference is not None for solve in solves)
    if references.solver is not None and ran < len(solves):
        notes.append(f"{references.solver} was not run on {len(solves) - ran} of the DCA steps.")
    if steps and steps[0].eta_bar.size and not np.any([steps[0].eta_bar, steps[0].gamma_bar]):
        notes.append("The labeled-only solve is a start, not a step: a trace begins at its answer.")
    return tuple(notes)
