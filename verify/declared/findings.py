"""What the replay of any declared method gathers for a block, and the audit made of it."""

import itertools
import math
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np

from svmproblems import memory
from svmproblems.errors import TooLargeError
from svmproblems.validation import Array
from verify.audits.blocks import block_check, first_departure
from verify.audits.display import counted
from verify.audits.slips import Slip
from verify.audits.verdicts import Audit, BlockComparison, Check, Verdict
from verify.declared import argmin, fitting, pinning, shapes, wording
from verify.declared.fitting import Fitted
from verify.declared.formula import Block, Product, Step

Item = TypeVar("Item")

_STEPS_TO_FIT = 16
_SECONDS_TO_CONFIRM = 10.0
_FLOPS_A_SECOND = 2e10
_SMALL_ERROR = 1e-3


@dataclass(eq=False)
class BlockFinding:
    """One block over the trace. Comparisons end at its first departure; steps do not."""

    block: Block
    steps: list[Step] = field(default_factory=list)
    comparisons: list[BlockComparison] = field(default_factory=list)
    by_solver: bool = False
    slip: Slip | None = None
    fit: Fitted | None = None
    doubt: str = ""

    @property
    def departure(self) -> BlockComparison | None:
        return first_departure(self.comparisons[-1:])

    def tell(self, name: str, evidence: str, **found: Any) -> None:
        block = self.block.name
        self.slip = Slip(f"{block}: {name}", name, evidence, block=block, **found)

    def usable_steps(self) -> list[Step]:
        """Some from the first on, where most happens, some from the departure on, and a spread."""
        steps = [step for step in self.steps if is_tame(step)]
        start = self.departure.iteration if self.departure else 0
        half = _STEPS_TO_FIT // 2
        near = [step for step in steps if step.iteration >= start][:half]
        chosen = {*near, *steps[: half // 2], *steps[:: len(steps) // half + 1]}
        return near + [step for step in steps if step in chosen and step not in near]

    def holds_throughout(self, gives: Callable[[Step], bool]) -> str:
        """The evidence for an explanation, or nothing if any step speaks against it."""
        count = 0
        for step in within_time([*filter(is_tame, self.steps)], _SECONDS_TO_CONFIRM):
            if not gives(step):
                return ""
            count += 1
        tried = "the one iteration" if count == 1 else f"all {count} iterations"
        return f"Solved that way, it gives the trace's values in {tried} tried."

    def explain_by_shape(self, candidates: Iterable[shapes.Shape], tolerance: float) -> bool:
        steps = self.usable_steps()
        for shape in candidates:
            gives = partial(shape.gives, self.block, tolerance=tolerance)
            if steps and all(map(gives, steps)) and (evidence := self.holds_throughout(gives)):
                self.tell(shape.sentence, evidence, shape=shape.key)
                return True
        return False

    def explain(
        self, tolerance: float, numbers: Mapping[str, float], groups: Mapping[str, Array]
    ) -> None:
        steps = self.usable_steps()
        if self.slip or not steps or not self.departure:
            return
        # The iterates obey so many identities that some formula fits any one wrong step.
        declared = self.block.declared
        wrong = (s for s in steps if not argmin.reproduces(self.block, s, declared, tolerance))
        if len(wrong_steps := list(itertools.islice(wrong, 3))) < min(2, len(self.steps)):
            self.doubt = f"{self.block.name}: too few of its steps are wrong to fit a formula to."
            return
        if not any(self.block.found(step).any() for step in steps):
            is_multiplier = self.block.is_explicit and any(
                part.role == "dual" for part in self.block.parts
            )
            if is_multiplier and self.explain_by_shape([shapes.frozen(self.block)], 0):
                return
            self.doubt = (
                f"{self.block.name}: it stays at zero, as many wrong formulas would. "
                "A run from random values would tell them apart."
            )
            return
        if self.explain_by_shape(shapes.candidates(self.block, steps), tolerance):
            return
        # A first iteration often reads zeros, so a later one at its own σ shows more.
        at = max(wrong_steps[::-1], key=lambda s: sum(other.sigma == s.sigma for other in steps))
        evidence = {
            fit: self.holds_throughout(partial(fit.gives, tolerance=tolerance))
            for fit in fitting.fits(self.block, steps, at, tolerance, numbers, groups)
        }
        fits = [fit for fit in evidence if evidence[fit]]
        if len(fits) == 1:
            self.fit = fits[0]
            sentence = wording.sentence(self.fit)
            self.tell(sentence, evidence[self.fit], factors=wording.factors(self.fit))
        elif fits:
            rivals = "; or else ".join(wording.sentence(fit) for fit in fits[:3])
            self.doubt = (
                f"{self.block.name}: this trace fits {len(fits)} formulas alike: {rivals}. "
                "A run from random values would tell them apart."
            )

    def check(self) -> Check:
        name = f"the {self.block.name} update is as declared"
        source = "CLARABEL's argmins" if self.by_solver else "their exact values"
        note = f"{counted(len(self.comparisons), 'iteration')}, against {source}"
        return block_check(name, "", self.comparisons, note)

    def remark(self) -> str:
        if self.slip or not self.departure:
            return str(self.slip or "")
        said = f"{self.block.name}: no change of its factors, and no usual shape, gives its values."
        said = self.doubt or said
        if self.departure.error < _SMALL_ERROR:
            said += (
                f" The error is only {self.departure.error:.0e}: if the block is solved "
                "inexactly, or was saved with few digits, pass a larger tolerance."
            )
        return said


def is_tame(step: Step, but: Iterable[str] = ()) -> bool:
    """Whether a step's numbers can still be squared. A diverging run leaves that range."""
    values = [v for name, v in step.ages[0].items() if name not in but]
    return all(np.abs(v).max(initial=0.0) < 1e100 for v in (*values, *step.ages[1].values()))


def within_time(items: Sequence[Item], seconds: float) -> Iterator[Item]:
    """The first three, and then as even a sample as the time allows at the pace so far."""
    started, place, done = time.perf_counter(), 0, 0
    while place < len(items):
        yield items[place]
        done += 1
        spent, left = time.perf_counter() - started, len(items) - 1 - place
        affordable = max(1.0, (seconds - spent) * done / max(spent, 1e-9))
        place += 1 if done < 3 else max(1, math.ceil(left / affordable))


def refuse_if_too_large(blocks: Iterable[Block], seconds: float) -> None:
    for block in blocks:
        own = [part for part in block.parts if isinstance(part, Product) and block.is_own(part)]
        if rows := sum(part.row_count for part in own if isinstance(part.left, np.ndarray)):
            n, job = block.layout.size, f"the {block.name} update, a dense system of order"
            remedy = "replay the same code on a smaller instance, which has the same slips"
            memory.require(40.0 * n * n, f"{job} {n:,},", remedy)
            if (estimate := n * n * (2 * rows + n) / _FLOPS_A_SECOND) > seconds:
                raise TooLargeError(
                    f"{job} {n:,}, needs about {estimate:,.1f} s to factorise, over the "
                    f"time_limit of {seconds:g} s: {remedy}"
                )


def numbers_of(holders: Iterable[Any]) -> dict[str, float]:
    """The named parameters and the sizes, by which a factor may be called."""
    parameters, sizes = {}, {}
    for holder in holders:
        for each in holder.parameters():
            if each.size == 1 and each.name() != f"param{each.id}":
                parameters[each.name()] = np.asarray(each.value).item()
        for each in holder.constants():
            if each.ndim == 2 and each.shape[0] > 2:
                sizes[f"the row count {each.shape[0]}"] = float(each.shape[0])
        sizes |= {
            f"the size of {v.name()}": float(v.size) for v in holder.variables() if v.size > 2
        }
    return parameters | sizes


def pinning_check(
    findings: Sequence[BlockFinding], tolerance: float, first: Sequence[str] = ()
) -> Check:
    name = "the trace pins down every factor"
    loose = list(first)
    if wild := [step.iteration for each in findings for step in each.steps if not is_tame(step)]:
        note = f"iteration {min(wild)} holds numbers that are not finite, or too large to judge"
        return Check(name, "", math.inf, 0.0, Verdict.INCONCLUSIVE, note)
    for finding in findings:
        steps = finding.usable_steps()
        clauses = pinning.loose(finding.block, steps, tolerance) if steps else []
        if clauses and len(steps) < len(finding.steps):  # what is missing may be in the others
            more = [step for step in finding.steps if is_tame(step)]
            clauses = pinning.loose(finding.block, more[:: len(more) // 200 + 1], tolerance)
        loose += [f"in {finding.block.name}, {clause}" for clause in clauses]
    if not loose:
        return Check(name, "", 0.0, 0.0, Verdict.PASS)
    note = "; ".join(loose)
    if len(loose) > len(first):
        note += (
            ". Start every variable and multiplier from random values, record ten iterations or "
            "more, and choose weights and bounds at which some entries are held and others are not"
        )
    return Check(name, "", float(len(loose)), 0.0, Verdict.INCONCLUSIVE, note)


def as_variant(findings: Sequence[BlockFinding], title: str, line: str) -> None:
    """The departures are a convergent method, but not the declared one: no pass, and no fail."""
    for finding in findings:
        if finding.departure:
            finding.tell(
                f"this is {title}, a convergent variant. Declare it with {line}",
                "With that, every update agrees.",
                factors=finding.slip.factors if finding.slip else {},
                declaration=line,
            )


def audit(
    subject: str,
    findings: Sequence[BlockFinding],
    more: Sequence[Check],
    notes: Sequence[str],
    available: int,
) -> Audit:
    checks = []
    for finding in findings:
        check = finding.check()
        if finding.slip and finding.slip.declaration:
            check = replace(check, verdict=Verdict.INCONCLUSIVE)
        checks.append(check)
    departures = sorted(
        (finding.departure for finding in findings if finding.departure),
        key=lambda departure: departure.iteration,
    )
    slips = {finding.block.name: finding.slip for finding in findings}
    remarks = [*filter(None, map(BlockFinding.remark, findings)), *notes]
    replayed = max(len(finding.steps) for finding in findings)
    if replayed < available:
        remarks.append(
            f"A sample of {replayed:,} of the {available:,} iterations was replayed, "
            "to keep within time_limit."
        )
    if solved := [finding.block.name for finding in findings if finding.by_solver]:
        remarks.append(
            f"That no point is better in {' and '.join(solved)} is CLARABEL's word, not a "
            "certificate. A failure there rests on a better point."
        )
    return Audit(
        subject=subject,
        checks=(*checks, *more),
        departure=departures[0] if departures else None,
        departures=tuple(departures),
        slips=tuple(slip for each in departures if (slip := slips[each.block])),
        facts={"iterations checked": replayed},
        notes=tuple(remarks),
    )
