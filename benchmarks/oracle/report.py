"""The tables of a run, and its targets."""

from collections import Counter
from collections.abc import Iterator, Sequence

from benchmarks.oracle.cases import MODELS, VARIANT_ANSWERS
from benchmarks.oracle.data import KINDS, STANDARDISED, TIMESTAMPS
from benchmarks.oracle.faults import FAULTS, OUTCOMES, Examination

HOSTILE = tuple(kind for kind in KINDS if kind != STANDARDISED)
# The kinds of data in each group, and the share of inconclusive audits that it must stay under.
TARGETS = {
    STANDARDISED: ((STANDARDISED,), 0.001),
    "hostile": (HOSTILE, 0.05),
    TIMESTAMPS: ((TIMESTAMPS,), 0.05),
}
_NEAR = (5e-7, 2e-6)


def inconclusive_share(findings: Sequence[Examination]) -> float:
    return sum(each.outcome == "inconclusive" for each in findings) / max(len(findings), 1)


def on(findings: Sequence[Examination], kinds: Sequence[str]) -> list[Examination]:
    return [each for each in findings if each.label.data in kinds]


def misses(findings: Sequence[Examination]) -> list[str]:
    missed = [f"{count} x {name}" for name, count in _fault_counts(findings).items()]
    for name, (kinds, target) in TARGETS.items():
        if (share := inconclusive_share(on(findings, kinds))) >= target:
            missed.append(f"{share:.2%} inconclusive on {name} data, not under {target:.1%}")
    return missed


def tables(findings: Sequence[Examination]) -> Iterator[str]:
    groups = {kind: on(findings, [kind]) for kind in KINDS} | {"all hostile": on(findings, HOSTILE)}
    for model in MODELS:
        for name, (kinds, _) in TARGETS.items():
            groups[f"{model}, {name}"] = [x for x in on(findings, kinds) if x.label.model == model]
    for answer in VARIANT_ANSWERS:
        groups[f"answer: {answer}"] = [x for x in findings if x.label.answer == answer]
    for trait in sorted({trait for each in findings for trait in each.traits}):
        groups[f"variant: {trait}"] = [x for x in findings if trait in x.traits]
    groups["all"] = list(findings)

    headings = ["audits", "near", *OUTCOMES, "share", "faults"]
    yield _line("", headings, headings)
    yield from (_line(name, _cells(group), headings) for name, group in groups.items() if group)
    yield ""
    yield "near: the answer's true excess is between half and twice the tolerance."
    yield "share: of the column 'inconclusive'. These are inconclusive by rule, and counted apart:"
    yield "stopped: the solver said that it had not converged; trivial: a constant is beaten."
    yield ""
    yield _line("", list(MODELS), list(MODELS))
    counts = [_fault_counts([x for x in findings if x.label.model == model]) for model in MODELS]
    for name in FAULTS:
        yield _line(name, [each[name] for each in counts], list(MODELS))


def listing(findings: Sequence[Examination], wanted: Sequence[str]) -> Iterator[str]:
    """A line for each fault, and for each audit with one of the wanted outcomes."""
    for each in findings:
        where = f"seed {each.seed} ({', '.join((*each.label, *each.traits))})"
        if "faults" in wanted:
            yield from (f"{where}: {name}: {evidence}" for name, evidence in each.faults)
        if each.outcome in wanted:
            yield f"{where}: {each.outcome} at excess {each.excess:.3g}: {each.doubt}"


def _cells(group: Sequence[Examination]) -> list[object]:
    outcomes = Counter(each.outcome for each in group)
    return [
        len(group),
        sum(_NEAR[0] <= each.excess <= _NEAR[1] for each in group),
        *(outcomes[name] for name in OUTCOMES),
        f"{inconclusive_share(group):.2%}",
        sum(bool(each.faults) for each in group),
    ]


def _fault_counts(findings: Sequence[Examination]) -> Counter[str]:
    return Counter(name for each in findings for name in dict(each.faults))


def _line(name: str, cells: Sequence[object], headings: Sequence[str]) -> str:
    widths = (max(len(heading), 6) + 2 for heading in headings)
    return f"{name:26}" + "".join(map(str.rjust, map(str, cells), widths))
