"""Replay a declared splitting. Each block is solved from what the trace itself had computed before
it, so that one wrong formula is blamed alone."""

import math
import time
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cvxmodels.splitting import Splitting
from svmproblems import InputError
from svmproblems.validation import Array
from verify.audits.verdicts import Audit, Check, Verdict
from verify.declared import argmin, conventions, findings, lagrangian, variants
from verify.declared.conventions import SCALED, UNSCALED, Reading
from verify.declared.findings import BlockFinding
from verify.declared.formula import Block, Step
from verify.declared.iterates import Iterate
from verify.declared.shapes import Shape

_OPENING = 6


@dataclass(frozen=True, eq=False)
class _Run:
    reading: Reading
    findings: list[BlockFinding]
    always_wrong: int

    @property
    def wrong(self) -> list[BlockFinding]:
        return [finding for finding in self.findings if finding.departure]

    @property
    def agrees(self) -> bool:
        return all(finding.check().verdict is Verdict.PASS for finding in self.findings)

    @property
    def rank(self) -> float:
        """A wrong convention makes blocks wrong throughout. One bad iterate does not."""
        return (self.always_wrong + len(self.wrong)) / 2

    @property
    def complexity(self) -> tuple[int, int]:
        unexplained = sum(finding.slip is None for finding in self.wrong)
        return unexplained, sum(finding.fit.moves if finding.fit else 1 for finding in self.wrong)


@dataclass(frozen=True)
class _Replayer:
    tolerance: float
    seconds: float

    def run(self, reading: Reading, most_wrong: float = math.inf) -> _Run | None:
        """None as soon as more blocks than that are wrong in most of the opening iterations."""
        found: dict[Block, BlockFinding] = {}
        together = {block: visit.variables for visit, blocks in reading.plan for block in blocks}
        misses: Counter[Block] = Counter()
        most, always_wrong = min(_OPENING, len(reading.places) + 1) // 2, 0
        for place in findings.within_time(reading.places, self.seconds):
            for block, step in reading.steps(place):
                finding = found.setdefault(block, BlockFinding(block))
                finding.steps.append(step)
                counted = len(finding.steps) <= _OPENING and misses[block] < most
                settled = finding.departure and not counted
                if settled or not findings.is_tame(step, but=together[block]):
                    continue
                best = argmin.solve(block, step)
                finding.by_solver |= not best.exact
                comparison = argmin.compare(block, step, best, self.tolerance)
                if not finding.departure:
                    finding.comparisons.append(comparison)
                if counted and comparison.verdict is Verdict.FAIL:
                    misses[block] += 1
                    always_wrong += misses[block] == most
                if always_wrong > most_wrong:
                    return None
        return _Run(reading, list(found.values()), always_wrong) if found else None

    def wrong_multipliers(self, reading: Reading) -> set[str]:
        """In the first iterations. They cost nothing, and tell most conventions apart."""
        plan = [(visit, [b for b in blocks if b.is_explicit]) for visit, blocks in reading.plan]
        return {
            name
            for place in reading.places[:3]
            for block, step in replace(reading, plan=plan).steps(place)
            for name in block.layout.places
            if not argmin.reproduces(block, step, block.declared, self.tolerance)
        }

    def readings(self, first: Reading) -> list[Reading]:
        """The likeliest first. Each multiplier may have a convention of its own."""
        multipliers = list(first.splitting.coupling)
        options = conventions.uniform(multipliers, first.records)
        readings = [replace(first, convention=convention) for convention in options]
        wrong = {reading: self.wrong_multipliers(reading) for reading in readings}
        ordered = sorted(readings, key=lambda reading: len(wrong[reading]))
        mixed = ordered[0]
        for name in sorted(wrong[ordered[0]]):
            if fitting := next((each for each in ordered if name not in wrong[each]), None):
                mixed = mixed.with_form(name, fitting.convention.forms[name])
        # A multiplier whose own step is wrong shows its convention only in the other blocks.
        unknown = sorted(set.intersection(*wrong.values())) if len(multipliers) > 1 else []
        others = [
            mixed.with_form(name, option.forms[name])
            for name in unknown
            for option in options
            if option.late == mixed.convention.late
        ]
        candidates = (ordered[0], mixed, *ordered[1:], *others)
        return list({str(each.convention): each for each in candidates}.values())

    def best_runs(self, first: Reading) -> list[_Run]:
        """The readings in which fewest blocks are wrong."""
        runs: list[_Run] = []
        for reading in self.readings(first):
            if run := self.run(reading, runs[0].rank if runs else math.inf):
                if not run.wrong:
                    return [run]
                best = min(each.rank for each in (*runs, run))
                runs = [each for each in (*runs, run) if each.rank == best]
        return runs

    def by_timing(self, run: _Run, finding: BlockFinding) -> bool:
        """Slips in when σ changes, which a σ that stays hides."""
        block, forms = finding.block, run.reading.convention.forms
        scaled = [name for name, (scaling, _) in forms.items() if scaling == SCALED]
        if all(step.sigmas == (step.sigma, step.sigma) for step in finding.steps):
            return False

        def shapes() -> Iterator[Shape]:
            if scaled:
                yield Shape(
                    "not rescaled",
                    f"σ changed, and the scaled multiplier {', '.join(scaled)} was not rescaled "
                    "by old σ / new σ",
                    lambda step: solved(conventions.without_rescaling(step, scaled, block)),
                )
            said = "it uses the next iteration's σ: σ is changed before this update, not after it"
            yield Shape("next sigma", said, lambda step: at_sigma(step, 1))
            said = "it uses the previous iteration's σ"
            yield Shape("previous sigma", said, lambda step: at_sigma(step, 0))

        def solved(step: Step) -> Array:
            return argmin.solve(block, step).point

        def at_sigma(step: Step, which: int) -> Array:
            return solved(replace(step, sigma=step.sigmas[which]))

        # The σ that follows the last record is not known.
        only_last = finding.comparisons[-1].iteration == finding.steps[-1].iteration
        shortened = replace(finding, steps=finding.steps if only_last else finding.steps[:-1])
        explained = shortened.explain_by_shape(shapes(), self.tolerance)
        finding.slip = shortened.slip
        return explained

    def forgot_to_rescale(self, first: Reading) -> _Run | None:
        """That one slip makes every block wrong, and so it would lose a count of wrong blocks."""
        for sign, late in ((1, False), (-1, False), (1, True), (-1, True)):
            forms = dict.fromkeys(first.splitting.coupling, (SCALED, sign))
            run = self.run(replace(first, convention=conventions.Convention(forms, late)))
            if run and all(
                self.by_timing(run, each) and each.slip and each.slip.shape == "not rescaled"
                for each in run.wrong
            ):
                return run
        return None


def replay_splitting(
    splitting: Splitting, records: Sequence[Iterate], tolerance: float, seconds: float
) -> Audit:
    compiled = lagrangian.Compiled.of(splitting)
    plan = lagrangian.blocks(splitting, compiled)
    first = Reading(splitting, plan, records, conventions.Convention({}))
    findings.refuse_if_too_large(first.blocks, seconds)
    if missing := _missing_at_start(first):
        raise InputError(f"the start lacks {', '.join(missing)}, which the first iteration reads")
    replayer = _Replayer(tolerance, seconds)
    runs = replayer.best_runs(first)
    if runs[0].wrong and conventions.sigma_changes(records):
        forgot = replayer.forgot_to_rescale(first)
        runs = [forgot] if forgot else runs
    holders = [*splitting.terms.values(), *splitting.coupling.values()]
    for run in runs:
        for finding in run.wrong:
            if not finding.slip and not replayer.by_timing(run, finding):
                finding.explain(tolerance, findings.numbers_of(holders), splitting.groups)
    run = min(runs, key=lambda each: each.complexity)

    more = list(_parameter_checks(splitting))
    if run.wrong:
        for variant in variants.of_splitting(splitting, run.wrong):
            changed = replace(splitting, **variant.arguments)
            other = Reading(
                changed, lagrangian.blocks(changed, compiled), records, first.convention
            )
            again = (replayer.run(each, 0) for each in replayer.readings(other))
            if any(each and each.agrees for each in again):
                findings.as_variant(run.findings, variant.title, variant.line)
                break
    else:
        used = [step.sigma for step in run.findings[0].steps]
        at_one = all(abs(sigma - 1) < max(1e-2, 100 * tolerance) for sigma in used)
        said = "at σ = 1 a missing or misplaced σ changes nothing: run it with another, such as 2.5"
        more.append(findings.pinning_check(run.findings, tolerance, [said] * at_one))
    notes = [f"The trace was read so: {run.reading.convention}.", *_cautions(splitting, run)]
    subject = "the iterations of a declared ADMM"
    return findings.audit(subject, run.findings, more, notes, len(run.reading.places))


@np.errstate(all="ignore")
def explain_blocks(
    splitting: Splitting,
    records: Sequence[Iterate],
    *,
    blocks: Collection[str],
    scaled: Collection[str],
    numbers: Mapping[str, float],
    tolerance: float,
    seconds: float,
) -> list[BlockFinding]:
    """Fit the blocks that another check has failed, under its reading of the multipliers."""
    plan = [
        (visit, [block for block in found if block.name in blocks])
        for visit, found in lagrangian.blocks(splitting, lagrangian.Compiled.of(splitting))
    ]
    forms = {name: (SCALED if name in scaled else UNSCALED, 1) for name in splitting.coupling}
    replayer, ends = _Replayer(tolerance, seconds), time.perf_counter() + seconds
    run = replayer.run(Reading(splitting, plan, records, conventions.Convention(forms)))
    for finding in run.wrong if run else ():
        if run and time.perf_counter() < ends and not replayer.by_timing(run, finding):
            finding.explain(tolerance, numbers, splitting.groups)
    return run.wrong if run else []


def _missing_at_start(reading: Reading) -> list[str]:
    needed: dict[str, None] = {}
    updates = dict.fromkeys(reading.splitting.shapes, 0)
    for visit, blocks in reading.plan:
        updates |= {name: updates[name] + 1 for name in visit.variables}
        for part in (part for block in blocks for part in block.parts):
            age = part.age + (part.role == "proximal")
            if part.declared and part.source and age >= updates[part.source]:
                needed[part.source] = None
    return [name for name in needed if name not in reading.records[0]]


def _parameter_checks(splitting: Splitting) -> Iterator[Check]:
    limits = {"dual_step": variants.GOLDEN_RATIO, "relaxation": 2.0}
    for name, limit in limits.items():
        if (value := getattr(splitting, name)) >= limit and not splitting.prox:
            verdict = Verdict.FAIL if value >= 2 else Verdict.INCONCLUSIVE
            note = "the usual proof of convergence needs that"
            yield Check(f"{name} is below {limit:.4g}", "", value, limit, verdict, note)


def _cautions(splitting: Splitting, run: _Run) -> Iterator[str]:
    replayed = {finding.block for finding in run.findings}
    if hidden := [block.name for block in run.reading.blocks if block not in replayed]:
        yield (
            f"The trace does not record {', '.join(hidden)}, so its exact value was used: "
            "a slip in it would be blamed on the updates that read it."
        )
    visits = splitting.primal_visits
    if len(visits) > 2 and len({visit.variables for visit in visits}) == len(visits):
        yield "With three blocks or more, each visited once, even a right ADMM need not converge."
