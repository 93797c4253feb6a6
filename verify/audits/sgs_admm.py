"""Replay iterations of sGS-ADMM (Algorithm 2) block by block, from the solver's own states.

Each block is held against the argmin of (22) given the blocks that the solver really computed
before it, so that one wrong formula is blamed alone.
"""

import dataclasses
import functools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from cvxmodels.backends import Outcome
from cvxmodels.sizes import first_iteration_seconds
from svmproblems import S3VMProblem, S3VMResult, Subproblem
from svmproblems.method import SGS_ADMM
from svmproblems.traces import SGSState, Transition
from svmproblems.validation import Array
from verify.audits import answers, chain, pinning
from verify.audits.blocks import block_check, compare_block, departures, first_departure
from verify.audits.display import counted
from verify.audits.references import DEFAULT_TIME_LIMIT
from verify.audits.s3vm_references import S3VMReferences
from verify.audits.second_opinion import SecondOpinion, nudged, resolution
from verify.audits.verdicts import Audit, BlockComparison, Check, Verdict
from verify.certificates.sgs_blocks import Expected, Lagrangian
from verify.certificates.sgs_terms import terms

if TYPE_CHECKING:
    from cvxmodels.lagrangians import CvxLagrangian

GOLDEN_RATIO = (1 + math.sqrt(5)) / 2

# The part of (22) in which each of Algorithm 2's five steps moves.
_BLOCKS = ("w", "slacks", "w", "copies", "multipliers")
# CVXPY repeats up to three iterations, as far as this many estimated seconds go.
_CVXPY_WORK = 3.0

_Traced = tuple[Subproblem, Sequence[Transition[SGSState]]]
_Sample = tuple[str, Lagrangian, Transition[SGSState]]


def audit_sgs_admm(
    sub: Subproblem,
    transitions: Sequence[Transition[SGSState]],
    *,
    tolerance: float = 1e-6,
    solver: str | None = "CLARABEL",
    time_limit: float | None = DEFAULT_TIME_LIMIT,
) -> Audit:
    """Judge sampled iterations on one subproblem. `departure` is the first wrong block.

    Right iterations that leave an update or a factor idle are inconclusive.
    """
    return _audit({"": (sub, transitions)}, None, tolerance, S3VMReferences(solver, time_limit))


def audit_inner_traces(
    problem: S3VMProblem,
    result: S3VMResult,
    *,
    tolerance: float = 1e-6,
    solver: str | None = "CLARABEL",
    time_limit: float | None = DEFAULT_TIME_LIMIT,
) -> Audit:
    """The same for all the iterations that were sampled inside one DCA run.

    If they leave something idle, the probe that a solve recorded is judged too.
    """
    solves = {"the start, ": (Subproblem.labeled_only(problem), result.start)}
    for number, step in enumerate(result.trace, 1):
        sub = Subproblem(problem, step.w_bar, step.eta_bar, step.gamma_bar)
        solves[f"DCA step {number}, "] = sub, step.inner
    traced = {place: (sub, solve.trace) for place, (sub, solve) in solves.items() if solve}
    probe = next((solve.probe for _, solve in solves.values() if solve and solve.probe), None)
    return _audit(traced, probe, tolerance, S3VMReferences(solver, time_limit))


def _audit(
    solves: Mapping[str, _Traced],
    probe: _Traced | None,
    tolerance: float,
    references: S3VMReferences,
) -> Audit:
    replay = _Replay(answers.checked_tolerance(tolerance), leaps=probe is not None)
    for place, solve in solves.items():
        replay.add(place, *solve)
    own, helped = list(replay.samples), ""
    if probe and replay.ledger.idle and not first_departure(replay.comparisons):
        helped = (
            f"; {', '.join(replay.ledger.idle)} with {counted(len(probe[1]), 'iteration')} "
            "on a probe case"
        )
        replay.add("the probe, ", *probe)
    departure, count = first_departure(replay.comparisons), len(replay.samples)
    blocks = [each for each in replay.comparisons if each.equation != chain.CARRIED]
    note = f"{len(blocks)} updates in {counted(count, 'iteration')}, by optimality conditions"
    checks = [block_check("each sGS-ADMM block is its argmin", "(24)-(33)", blocks, note)]
    notes: list[str] = []
    if own:
        taus = [each.before.tau for _, _, each in replay.samples]
        checks += [_step_length_check(taus), *chain.chain_check(replay.comparisons)]
        if departure is None:
            checks.append(replay.ledger.check(own[0][1].sub))
            notes += replay.ledger.notes(helped)
            notes += pinning.unit_step("τ", taus)
        opinion = _repeat_in_cvxpy(own, replay.tolerance, references)
        checks += opinion.check("CVXPY finds the same argmins", "(22)")
        notes += opinion.notes
        if references.solver is not None and not opinion.asked:
            notes.append("No block was repeated in CVXPY: each rests on its optimality condition.")
    return Audit(
        subject="the iterations of sGS-ADMM",
        checks=tuple(checks),
        departure=departure,
        departures=departures(replay.comparisons),
        references=tuple(references.runs),
        facts={"iterations checked": count},
        notes=tuple(notes),
    )


class _Replay:
    """The comparisons of every iteration so far, in the solver's order, and what they pinned."""

    def __init__(self, tolerance: float, *, leaps: bool) -> None:
        self.leaps = leaps
        self.tolerance, self.ledger = tolerance, pinning.Ledger(tolerance)
        self.samples: list[_Sample] = []
        self.comparisons: list[BlockComparison] = []

    def add(self, place: str, sub: Subproblem, transitions: Sequence[Transition[SGSState]]) -> None:
        lagrangian, all_pinned = Lagrangian(sub), False
        steps = [chain.checked_transition(SGS_ADMM, sub, each) for each in transitions]
        for index, step in enumerate(steps):
            links = chain.links(SGS_ADMM, steps[index - 1], step, self.tolerance) if index else ()
            self.comparisons += [dataclasses.replace(link, place=place) for link in links]
            scales: dict[str, Array] = {}
            for block, equations, state, found in _steps(step):
                right = lagrangian.expected(state, block, self.tolerance)
                self.comparisons += _compare(place, step, equations, right, found, self.tolerance)
                scales |= {field: right[_variable(field)].scale for field in equations}
            if not all_pinned and _is_finite(step.after):
                shown = terms(lagrangian, step.before, step.after, scales, leaps=self.leaps)
                all_pinned = self.ledger.read(step.before.sigma, shown)
            self.samples.append((place, lagrangian, step))


def _steps(
    transition: Transition[SGSState],
) -> Iterator[tuple[str, Mapping[str, str], SGSState, dict[str, Array]]]:
    """Each step's block and equations, the state that it ran from, and the values it gave."""
    state = transition.before
    for block, equations in zip(_BLOCKS, SGS_ADMM.blocks, strict=True):
        found = {_variable(field): getattr(transition.after, field) for field in equations}
        if block == "w" and np.isfinite(found["w"]).all():  # only as the first guess of the argmin
            state = dataclasses.replace(state, w=found["w"])
        yield block, equations, state, found
        state = dataclasses.replace(state, **found)


def _variable(field: str) -> str:
    return "w" if field == "w_half" else field


def _compare(
    place: str,
    transition: Transition[SGSState],
    equations: Mapping[str, str],
    expected: Mapping[str, Expected],
    found: Mapping[str, Array],
    tolerance: float,
) -> list[BlockComparison]:
    comparisons = []
    for field, equation in equations.items():
        right, given = expected[_variable(field)], found[_variable(field)]
        comparison = compare_block(
            transition.iteration,
            field,
            equation,
            right.value,
            given,
            tolerance,
            scale=right.scale,
            trusted=right.trusted,
        )
        comparisons += [dataclasses.replace(comparison, place=place)] if given.size else []
    return comparisons


def _in_cvxpy(sub: Subproblem, state: SGSState) -> "CvxLagrangian":
    from cvxmodels.lagrangians import CvxLagrangian
    from cvxmodels.paper_splittings import sgs_admm

    return CvxLagrangian(sgs_admm(sub), vars(state))


def _argmin(
    references: S3VMReferences, task: str, sub: Subproblem, state: SGSState, blocks: Sequence[str]
) -> dict[str, Array] | None:
    found: dict[str, Array] = {}

    def solve(solver: str, seconds: float) -> Outcome:
        values, outcome = _in_cvxpy(sub, state).argmin(blocks, solver, seconds)
        found.update(values)
        return outcome

    return (
        found if references.ask(task, solve, needs=first_iteration_seconds(sub.problem)) else None
    )


def _repeat_in_cvxpy(
    samples: Sequence[_Sample], tolerance: float, references: S3VMReferences
) -> SecondOpinion:
    problem, opinion = samples[0][1].problem, SecondOpinion(str(references.solver))
    count = min(3, len(samples), int(_CVXPY_WORK / (2 * first_iteration_seconds(problem))))
    if references.solver is not None and not count:
        references.skip("the blocks of (22)", "too large to repeat in CVXPY")
    for place, lagrangian, transition in (samples[len(samples) * k // count] for k in range(count)):
        for block, equations, state, found in _steps(transition):
            task = f"{place}sGS-ADMM iteration {transition.iteration}, {', '.join(equations)}"
            if block == "multipliers" or not _is_finite(state):
                continue
            theirs = _argmin(references, task, lagrangian.sub, state, tuple(found))
            if theirs is None:
                return opinion
            # An interior-point method is accurate beside a block's largest entry, and no better.
            right = lagrangian.expected(state, block, tolerance)
            scales = {name: np.array(each.scale.max(initial=0.0)) for name, each in right.items()}
            as_right = {name: Expected(theirs[name], scales[name]) for name in theirs}
            least = resolution(lagrangian.size(state), tolerance)
            for comparison in _compare(place, transition, equations, as_right, found, tolerance):
                name = _variable(comparison.block)
                ours = nudged(found[name], theirs[name], tolerance * scales[name])
                values = functools.partial(_values, lagrangian, state, name)
                opinion.weigh(comparison, ours, theirs[name], values, least)
    return opinion


def _values(lagrangian: Lagrangian, state: SGSState, name: str, block: Array) -> list[float]:
    changes: dict[str, Any] = {name: block}
    state = dataclasses.replace(state, **changes)
    with np.errstate(all="ignore"):
        return [lagrangian.value(state), _in_cvxpy(lagrangian.sub, state).value()]


def _step_length_check(taus: Sequence[float]) -> Check:
    name = "the dual step τ is below (1+√5)/2"
    if outside := [tau for tau in taus if not 0 < tau < GOLDEN_RATIO]:
        note = "Theorem 3 needs 0 < τ < (1+√5)/2"
        return Check(name, "(Step 5)", outside[0], GOLDEN_RATIO, Verdict.FAIL, note)
    return Check(name, "(Step 5)", max(taus), GOLDEN_RATIO, Verdict.PASS)


def _is_finite(state: SGSState) -> bool:
    read = SGS_ADMM.equations.keys() - {"w_half"}
    return all(np.isfinite(getattr(state, name)).all() for name in read)
