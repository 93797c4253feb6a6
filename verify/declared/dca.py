"""Replay a declared DCA: the subgradient, the step, the boost and the descent."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import cvxpy as cp
import numpy as np

from cvxmodels import declarations, pieces
from cvxmodels.dc_program import DCProgram
from cvxmodels.declarations import Values
from svmproblems import InputError
from svmproblems.validation import Array
from verify.audits.blocks import block_check
from verify.audits.verdicts import Audit, BlockComparison, Check, Verdict
from verify.declared import argmin, columns, findings, formula, programs
from verify.declared.findings import BlockFinding
from verify.declared.formula import Block, Layout, Product, Slope, Step, Summand
from verify.declared.iterates import Iterate, flat

_ROUNDING = 1e-9


@dataclass(eq=False)
class _Replay:
    program: DCProgram
    records: Sequence[Iterate]
    tolerance: float
    descents: list[BlockComparison] = field(default_factory=list)

    def __post_init__(self) -> None:
        program, first = self.program, self.records[0]
        self.layout = layout = Layout({name: v.shape for name, v in program.variables.items()})
        if missing := [name for name in layout.places if name not in first]:
            raise InputError(f"the start lacks {', '.join(missing)}")
        self.has_bar, self.has_half = map(self._is_recorded, ("_bar", "_half"))
        # A subgradient is stored with the point at which it was taken, or with the step it led to.
        self.bar_offset = int(all(f"{name}_bar" in first for name in layout.places))
        constraints = declarations.named_constraints(program.constraints, program.variables)
        self.g = self._parts(program.convex) + formula.constraint_parts(
            {name: pieces.of_constraint(each) for name, each in constraints.items()}, layout
        )
        self.g += [
            formula.proximal_part(x, program.proximal or None, layout) for x in layout.places
        ]
        self.h = self._parts(program.subtracted, subtracted=True)
        results = [formula.result_part(name, layout) for name in layout.places]
        self.subgradient = BlockFinding(Block(self._name("_bar"), layout, (*results, *self.h)))
        given = [
            Product(
                name="subgradient" + f" ({name})" * (len(results) > 1),
                owner="subgradient" + f" ({name})" * (len(results) > 1),
                role="term",
                source=f"{name}_bar",
                left=-result.left,
                right=result.right,
            )
            for name, result in zip(layout.places, results, strict=True)
        ]
        parts = (*(given if self.has_bar else self.h), *self.g)
        self.step = BlockFinding(Block(self._name("_half" * self.has_half), layout, parts))
        self.boost = BlockFinding(Block(self._name(""), layout, ()))

    def _name(self, suffix: str) -> str:
        return ", ".join(name + suffix for name in self.layout.places)

    def _is_recorded(self, suffix: str) -> bool:
        names = [name + suffix for name in self.layout.places]
        lacking = [k for k, record in enumerate(self.records) if not set(names) <= record.keys()]
        if not any(name in record for record in self.records for name in names):
            return False
        if lacking not in ([], [0]) and (suffix == "_half" or lacking != [len(self.records) - 1]):
            raise InputError(f"record {max(lacking)} of the trace lacks {', '.join(names)}")
        return True

    def _parts(self, terms: dict[str, cp.Expression], subtracted: bool = False) -> list[Summand]:
        def label(name: str, age: int) -> str:
            return f"{('new', 'old', 'older')[age]} {name}"

        return [
            part
            for name, term in terms.items()
            for part in formula.term_parts(
                name,
                pieces.of_term(term),
                self.layout,
                label,
                tangent=subtracted,
                sign=-1 if subtracted else 1,
            )
        ]

    def objective(self, values: Values) -> tuple[float, float]:
        """g − h from the declared expressions, and the size of what was subtracted."""
        g, h = (
            sum(declarations.evaluate(term, values).item() for term in terms.values())
            for terms in (self.program.convex, self.program.subtracted)
        )
        return g - h, abs(g) + abs(h)

    def iteration(self, k: int) -> None:
        older, old, new = (flat(self.records[max(k - age, 0)]) for age in (2, 1, 0))
        names, number = self.layout.places, int(self.records[k]["iteration"])
        old, older = ({name: each[name] for name in names} for each in (old, older))
        end: Values = {name: new[name + "_half" * self.has_half] for name in names}
        bars = {}
        if self.has_bar:
            bars = {f"{x}_bar": flat(self.records[k - self.bar_offset])[f"{x}_bar"] for x in names}
            given = {name: bars[f"{name}_bar"] for name in names}
            self._judge_subgradient(Step(number, (given, old, older)))
        step = Step(number, ({**end, **bars}, old, older))
        if not findings.is_tame(step, but=names):
            self.step.steps.append(step)
            return
        if self.program.boosted and not self.has_half:
            end = self._judge_boosted_step(step)
        else:
            self._judge_step(step)
        if self.has_half:
            self._judge_boost(Step(number, (new, old, older)), end)
        self._judge_descent(number, old, end, {name: new[name] for name in names})

    def at_kink(self, step: Step) -> bool:
        slopes = [part for part in self.h if isinstance(part, Slope) and part.declared]
        return not all(columns.is_smooth(part.piece, step.ages[1], self.layout) for part in slopes)

    def _judge_subgradient(self, step: Step) -> None:
        finding = self.subgradient
        finding.steps.append(step)
        if finding.departure or not findings.is_tame(step, but=self.layout.places):
            return
        best = argmin.solve(finding.block, step)
        comparison = argmin.compare(finding.block, step, best, self.tolerance)
        if comparison.verdict is not Verdict.PASS and findings.is_tame(step) and self.at_kink(step):
            comparison = replace(comparison, verdict=self._some_subgradient(finding, step))
        finding.comparisons.append(comparison)

    def _judge_step(self, step: Step) -> None:
        finding, allowance = self.step, self.program.allowance(step.iteration)
        finding.steps.append(step)
        if finding.departure:
            return
        best = argmin.solve(finding.block, step, gain=allowance > 0)
        finding.by_solver |= not best.exact
        comparison = argmin.compare(finding.block, step, best, self.tolerance)
        if comparison.verdict is not Verdict.PASS and findings.is_tame(step):
            if allowance and best.converged and best.gain <= allowance:
                comparison = replace(comparison, verdict=Verdict.PASS, error=0.0)
            elif not self.has_bar and self.at_kink(step):
                verdict = self._some_subgradient(finding, step)
                if allowance and verdict is Verdict.FAIL:
                    verdict = Verdict.INCONCLUSIVE
                comparison = replace(comparison, verdict=verdict)
        if comparison.verdict is Verdict.PASS:
            comparison = replace(comparison, error=min(comparison.error, self.tolerance))
        finding.comparisons.append(comparison)

    def _some_subgradient(self, finding: BlockFinding, step: Step) -> Verdict:
        """Whether any subgradient of h would do, and not only the one that was tried.

        ∂g(new) and ∂h(old) meet exactly if d = 0 minimises g(new + d) + h(old − d). A recorded
        subgradient y is the case g = y'x.
        """
        layout, new, old = self.layout, step.ages[0], self.layout.join(step.ages[1])
        unit = (
            max(np.abs(old).max(), np.abs(layout.join(new)).max() * (finding is self.step)) or 1.0
        )
        move = cp.Variable(layout.size)

        def total(d: Any) -> tuple[Any, list[Any]]:
            def at(terms: Sequence[Any], point: Any) -> list[Any]:
                return [declarations.substitute(term, layout.split(point)) for term in terms]

            cost = sum(at(list(self.program.subtracted.values()), old - unit * d))
            if finding is self.subgradient:
                return cost + unit * layout.join(new) @ d, []
            point = layout.join(new) + unit * d
            cost += sum(at(list(self.program.convex.values()), point))
            cost += self.program.proximal / 2 * cp.sum_squares(point - old)
            named = declarations.named_constraints(self.program.constraints, self.program.variables)
            return cost, at(list(named.values()), point)

        finding.by_solver = True
        here = float(np.asarray(total(np.zeros(layout.size))[0].value).item())
        size = abs(here) + self.objective(step.ages[1])[1] or 1.0
        if finding is self.subgradient:
            size += unit * np.abs(layout.join(new)).sum()
        cost, constraints = total(move)
        best, converged = programs.minimise(cost / size + cp.sum_squares(move), constraints, move)
        if best is None:
            return Verdict.INCONCLUSIVE
        gain = (here - float(np.asarray(total(best)[0].value).item())) / size
        curved = argmin.curved_pieces(finding.block, finding.block.declared)
        feasible = argmin.violation(curved, new) <= self.tolerance
        if converged and feasible and (np.abs(best).max() <= self.tolerance or gain <= 1e-13):
            return Verdict.PASS
        return Verdict.FAIL if not feasible or not gain <= _ROUNDING else Verdict.INCONCLUSIVE

    def _on_the_ray(self, step: Step, end: Array) -> Array:
        """The nearest point to the trace's that a boost from `end` can reach."""
        direction = end - self.layout.join(step.ages[1])
        length = (self.layout.join(step.ages[0]) - end) @ direction / (direction @ direction or 1.0)
        return end + max(float(length), 0.0) * direction

    def _judge_boosted_step(self, step: Step) -> Values:
        """With the step's end not recorded, ours is used."""
        finding, best = self.step, argmin.solve(self.step.block, step)
        finding.by_solver |= not best.exact
        boosted = replace(best, point=self._on_the_ray(step, best.point), exact=True)
        comparison = argmin.compare(finding.block, step, boosted, self.tolerance)
        inexact = self.program.allowance(step.iteration) or not best.unique
        unsure = inexact or (not self.has_bar and self.at_kink(step))
        unsure = unsure or (not best.exact and comparison.error < 1e-3)
        if comparison.verdict is Verdict.FAIL and unsure and findings.is_tame(step):
            comparison = replace(comparison, verdict=Verdict.INCONCLUSIVE)
        finding.comparisons += [] if finding.departure else [comparison]
        if comparison.verdict is not Verdict.PASS:
            finding.steps.append(step)
            return step.ages[0]
        end = self.layout.split(best.point)
        finding.steps.append(replace(step, ages=({**step.ages[0], **end}, *step.ages[1:])))
        return end

    def _judge_boost(self, step: Step, end: Values) -> None:
        point = self.layout.join(end)
        point = self._on_the_ray(step, point) if self.program.boosted else point
        best = argmin.Argmin(point, np.abs(point).max())
        if not self.boost.departure:
            comparison = argmin.compare(self.boost.block, step, best, self.tolerance)
            self.boost.comparisons.append(replace(comparison, equation="(boost)"))

    def _judge_descent(self, iteration: int, old: Values, end: Values, new: Values) -> None:
        """A step does not rise from a feasible point, and a boost does not undo the step."""
        bounds = argmin.curved_pieces(self.step.block, self.step.block.declared)
        rises = [(end, new, 0.0)] * self.program.boosted
        if argmin.violation(bounds, old) <= self.tolerance:
            rises.append((old, new, self.program.allowance(iteration)))
        for before, after, allowance in rises:
            (was, size), (now, _) = self.objective(before), self.objective(after)
            if not math.isfinite(was):
                continue
            if argmin.violation(bounds, after) > self.tolerance:
                now = math.inf
            rise = (
                max(now - was - allowance, 0.0) / (size or 1.0) if math.isfinite(now) else math.inf
            )
            self.descents.append(
                BlockComparison(
                    iteration=iteration,
                    block=self._name(""),
                    equation="(descent)",
                    quantity="g − h at most",
                    expected=was + allowance,
                    found=now,
                    error=rise,
                    tolerance=self.tolerance,
                    verdict=Verdict.PASS if rise <= self.tolerance else Verdict.FAIL,
                )
            )

    def run(self, seconds: float) -> list[BlockFinding]:
        findings.refuse_if_too_large([self.step.block], seconds)
        for k in findings.within_time(self.places, seconds):
            self.iteration(k)
        return [*[self.subgradient] * self.has_bar, self.step, *[self.boost] * self.has_half]

    @property
    def places(self) -> list[int]:
        counts = [record["iteration"] for record in self.records]
        return [k for k in range(1, len(counts)) if counts[k] == counts[k - 1] + 1]

    def explain(self, finding: BlockFinding) -> None:
        """At a kink of h her subgradient need not be ours, so smooth steps are used if they err."""
        holders = [*self.program.convex.values(), *self.program.subtracted.values()]
        smooth = [s for s in finding.steps if findings.is_tame(s) and not self.at_kink(s)]
        declared = finding.block.declared
        errs = not all(
            argmin.reproduces(finding.block, s, declared, self.tolerance) for s in smooth
        )
        chosen = replace(finding, steps=smooth if errs else finding.steps)
        chosen.explain(self.tolerance, findings.numbers_of(holders), self.program.groups)
        finding.slip, finding.fit, finding.doubt = chosen.slip, chosen.fit, chosen.doubt

    def variants(self) -> Iterator[tuple[str, str, DCProgram]]:
        slip, program = self.step.slip, self.program
        weights = {v for k, v in (slip.factors if slip else {}).items() if k.startswith("proximal")}
        for weight in (weight * (program.proximal or 1) for weight in weights):
            if weight >= 0:
                yield "a proximal DCA", f"proximal={weight:.9g}", replace(program, proximal=weight)
        if not program.boosted:
            yield "a boosted DCA", "boosted=True", replace(program, boosted=True)

    def agrees(self, seconds: float) -> bool:
        checks = [finding.check() for finding in self.run(seconds)] + [self.descent_check()]
        return Verdict.of_all(check.verdict for check in checks) is Verdict.PASS

    def descent_check(self) -> Check:
        return block_check("g − h descends", "", self.descents)


def replay_dca(
    program: DCProgram, records: Sequence[Iterate], tolerance: float, seconds: float
) -> Audit:
    replay = _Replay(program, records, tolerance)
    found = replay.run(seconds)
    formulas = [finding for finding in found if finding is not replay.boost]
    more, notes = [replay.descent_check()], []
    if any(finding.departure for finding in found):
        for finding in formulas:
            if finding.departure:
                replay.explain(finding)
        for title, line, variant in replay.variants():
            if _Replay(variant, records, tolerance).agrees(seconds):
                findings.as_variant(found, title, line)
                break
    else:
        more.append(findings.pinning_check(formulas, tolerance))
    if any(finding.check().verdict is Verdict.INCONCLUSIVE for finding in formulas):
        notes.append(
            f"Record the subgradient as {replay.subgradient.block.name}, and the end of a step "
            "before its boost as NAME_half: each is then judged alone."
        )
    if program.inexact:
        notes.append("A slip that costs a step less than `inexact` cannot be seen.")
    subject = "the iterations of a declared DCA"
    audit = findings.audit(subject, found, more, notes, len(replay.places))
    rise = next((each for each in replay.descents if each.verdict is Verdict.FAIL), None)
    if rise and not audit.departure:
        audit = replace(audit, departure=rise, departures=(rise,))
    return replace(audit, objective=replay.objective(flat(records[-1]))[0])
