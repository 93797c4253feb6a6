"""A right DCA on the S3VM whose steps are not Algorithm 1's own: boosted, or proximal."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from cvxmodels import backends
from svmproblems import InputError, S3VMProblem, Subproblem
from svmproblems.traces import DCAStep
from svmproblems.validation import Array
from verify.audits.verdicts import Audit, Check, Verdict, claim
from verify.certificates import s3vm
from verify.diagnosis import lifted

_SOLVES = "each step solves (18): certified gap"
_GOLDEN = (5**0.5 - 1) / 2
# A fitted weight must leave at most this share of the gap that the plain step shows.
_SHARE_LEFT = 1e-3

Auditor = Callable[[Sequence[DCAStep]], Audit]


def as_variant(
    problem: S3VMProblem,
    steps: Sequence[DCAStep],
    plain: Audit,
    audit_steps: Auditor,
    tolerance: float,
    solver: str,
    time_limit: float | None,
) -> Audit | None:
    """The audit as a variant, if all that is wrong is that steps do not end at (18)'s minimum."""
    if [each.block for each in plain.departures] != ["w_next"]:
        return None
    if not all(np.isfinite([step.w, step.w_next]).all() for step in steps):
        return None
    try:
        subs = [Subproblem(problem, s.w_bar, s.eta_bar, s.gamma_bar) for s in steps]
    except InputError:
        return None
    found = _boosted(subs, steps, audit_steps, tolerance)
    if found is None and lifted.fits(problem):
        found = _proximal(subs, steps, plain, tolerance, solver, backends.countdown(time_limit))
    if found is None:
        return None
    checks, note = found
    kept = [c for c in plain.checks if c.name != _SOLVES and "CVXPY" not in c.name]
    if any(check.verdict is Verdict.FAIL for check in (*kept, *checks)):
        return None
    notes = (note, *plain.notes)
    return replace(plain, checks=(*checks, *kept), departure=None, departures=(), notes=notes)


def _boosted(
    subs: Sequence[Subproblem], steps: Sequence[DCAStep], audit_steps: Auditor, tolerance: float
) -> tuple[list[Check], str] | None:
    """The step's own end lies between the iterates, and is certified like any other."""
    solved, rises = [], []
    for sub, step in zip(subs, steps, strict=True):
        end = _best_between(sub, step.w, step.w_next)
        if _is_no_boost(sub, step, end, tolerance):
            return None
        alone = audit_steps([replace(step, w_next=end, objective=None, inner=None)])
        solved += [check for check in alone.checks if check.name == _SOLVES]
        if solved[-1].verdict is Verdict.FAIL:
            return None
        there, beyond = (s3vm.objective(sub.problem, w) for w in (end, step.w_next))
        rises.append((beyond - there) / (there or 1.0))
    worst = max(solved, key=lambda check: (check.verdict is not Verdict.PASS, check.value))
    descent = Check.at_most("no boost raises F", "(11)", max(0.0, *rises), tolerance)
    said = "This is a boosted DCA: each step solves (18), and then goes on in its own direction."
    return [replace(worst, note=f"{len(steps)} steps, before their boosts"), descent], said


def _is_no_boost(sub: Subproblem, step: DCAStep, end: Array, tolerance: float) -> bool:
    """A step that ends where it starts has no direction in which to leave (18)'s minimum."""
    there, beyond = (s3vm.subproblem_objective(sub, w) for w in (end, step.w_next))
    stays = np.linalg.norm(end - step.w) <= 1e-4 * np.linalg.norm(step.w_next - step.w)
    return bool(stays and beyond > (1 + tolerance) * there)


def _best_between(sub: Subproblem, start: Array, end: Array) -> Array:
    """By golden sections, which reach a kink to the last digit."""
    low, high = 0.0, 1.0
    for _ in range(70):
        shares = high - _GOLDEN * (high - low), low + _GOLDEN * (high - low)
        near, far = (s3vm.subproblem_objective(sub, start + t * (end - start)) for t in shares)
        low, high = (low, shares[1]) if near < far else (shares[0], high)
    return start + high * (end - start)


def _proximal(
    subs: Sequence[Subproblem],
    steps: Sequence[DCAStep],
    plain: Audit,
    tolerance: float,
    solver: str,
    seconds_left: Callable[[], float],
) -> tuple[list[Check], str] | None:
    """ρ is the price of keeping the first wrong step as short as it is."""
    assert plain.departure is not None
    first = plain.departure.iteration - 1
    w, following = steps[first].w, steps[first].w_next
    if not (radius := float(np.linalg.norm(following - w))):
        return None
    ball = w, radius
    rho = lifted.Lifted.of(subs[first]).solve(solver, seconds_left(), ball=ball)[1][0] / radius
    if not rho > 0:
        return None

    def gaps(rho: float) -> Iterator[float]:
        for sub, step in zip(subs, steps, strict=True):
            model = lifted.Lifted.of(sub)
            G, pull = model.G + rho * np.eye(len(w)), model.w_bar + rho * step.w
            best = replace(model, G=G, w_bar=pull).solve(solver, seconds_left())[0]
            ours, theirs, before = (
                s3vm.subproblem_objective(sub, x) + rho / 2 * np.sum((x - step.w) ** 2)
                for x in (step.w_next, best, step.w)
            )
            # A run that barely moves would fit any large ρ.
            explains = step is not steps[first] or ours - theirs <= _SHARE_LEFT * (before - theirs)
            yield abs(ours - theirs) / theirs if explains else np.inf

    for weight in dict.fromkeys((float(f"{rho:.3g}"), rho)):
        within = list(itertools.takewhile(lambda gap: gap <= tolerance, gaps(weight)))
        if len(within) == len(steps):
            name = "each step solves (18) with a proximal term"
            note = f"{len(steps)} steps; that no point is better is {claim(solver)}"
            said = f"This is a proximal DCA: each step adds (ρ/2)‖w − old w‖², ρ = {weight:.4g}."
            return [Check.at_most(name, "(18)", max(within), tolerance, note)], said
    return None
