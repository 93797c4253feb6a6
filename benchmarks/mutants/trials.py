"""One seeded trial: a mutant or a right variant, its audit, and the score."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np

import verify
from benchmarks.mutants import mutator, reading
from benchmarks.mutants.mutator import Edit
from examples.gallery import (
    consensus_svm,
    l1_minus_l2,
    lasso,
    least_deviations,
    robust_pca,
    total_variation,
)
from verify.audits.slips import Slip
from verify.audits.verdicts import Audit

EXAMPLES = (lasso, total_variation, least_deviations, consensus_svm, robust_pca, l1_minus_l2)
_SCALED = (lasso, least_deviations, consensus_svm)
_ITERATIONS = 10


@dataclass(frozen=True)
class Score:
    """Attributes:
    placed: it did not pass, and the blocks blamed are the ones edited.
    reread: the edits are another method's in another convention, and those blocks were blamed.
    """

    seed: int
    example: str
    edits: tuple[Edit, ...]
    audit: Audit
    placed: bool = False
    reread: bool = False
    explained: bool = False
    false: bool = False

    @property
    def variant(self) -> bool:
        return any(slip.declaration for slip in self.audit.slips)


class _Case:
    def __init__(self, example: ModuleType, rng: np.random.Generator) -> None:
        self.example, self.rng, self.name = example, rng, example.__name__.rpartition(".")[2]
        self.data = example.data(rng)
        self.declared = example.declare(**self.data)
        self.sigma = float(np.exp(rng.choice([-1, 1]) * rng.uniform(0.2, 1.3)))
        self.multipliers = list(getattr(self.declared, "coupling", ()))

    def start(self, size: float) -> dict[str, np.ndarray]:
        names = [*self.declared.variables, *self.multipliers]
        return {name: size * self.rng.normal(size=self.declared.shapes[name]) for name in names}

    def run(self, solve: Callable, start: dict, count: int = _ITERATIONS) -> list[dict[str, Any]]:
        options = {"sigma": self.sigma} if self.multipliers else {}
        with np.errstate(all="ignore"):
            return solve(**self.data, **options, start=start, count=count)

    def differs(self, edits: Sequence[Edit], start: dict) -> bool:
        """Whether the mutant runs, and each edit changes its iterates."""
        try:
            trace = self.run(mutator.mutated(self.example, edits), start)
            for edit in edits:
                rest = mutator.mutated(self.example, [each for each in edits if each is not edit])
                pairs = list(zip(trace[1:], self.run(rest, start)[1:], strict=True))
                if any(np.shape(a[name]) != np.shape(b[name]) for a, b in pairs for name in a):
                    return False
                if all(np.allclose(a[edit.block], b[edit.block], 1e-5, 1e-8) for a, b in pairs):
                    return False
        except (ValueError, TypeError, np.linalg.LinAlgError):
            return False
        return True

    def is_true(self, slip: Any, audit: Audit, solve: Callable) -> bool:
        trace = self.run(solve, self.start(1.0), 4)
        said = next((note for note in audit.notes if note.startswith("The trace was read")), "")
        units = {}
        for name in self.multipliers:
            form = re.findall(rf"\b{name} is ([^;]*)", said)[0]
            units[name] = (-1 if "opposite" in form else 1) * (1 if "unsc" in form else self.sigma)
        flat = [
            {name: units.get(name, 1) * np.ravel(v) for name, v in each.items() if name != "sigma"}
            for each in trace
        ]
        for k in (2, 3, 4):
            f, three = reading.Factors(slip.factors), flat[k - 2 : k + 1]
            if slip.shape:
                told = three[1][slip.block] if slip.shape == "frozen" else np.nan
            elif self.multipliers:
                told = reading.admm_update(self.name, self.data, slip.block, f, three, self.sigma)
            else:
                told = reading.dca_update(self.data, slip.block, f, three)
            got = flat[k][slip.block]
            size = max(np.abs(each).max() for each in flat[k].values())
            if f.unread or not np.abs(told - got).max() <= 1e-5 * np.abs(got).max() + 1e-9 * size:
                return False
        return True


def mutant(seed: int, slips: int) -> Score:
    rng = np.random.default_rng([seed, slips])
    case = _Case(EXAMPLES[seed % len(EXAMPLES)], rng)
    start = case.start(float(rng.integers(2)))
    while True:
        edits = tuple(mutator.random_edit(case.example, rng) for _ in range(slips))
        if len({edit.block for edit in edits}) == slips and case.differs(edits, start):
            break
    solve = mutator.mutated(case.example, edits)
    audit = verify.replay(case.declared, case.run(solve, start))
    blamed = {departure.block for departure in audit.departures}
    truths = [case.is_true(slip, audit, solve) for slip in audit.slips]
    placed = not audit and blamed == {edit.block for edit in edits}
    explained = bool(blamed) and len(truths) == len(blamed) and all(truths)
    # Blame elsewhere is right only if every other block is as declared from a fresh start too.
    others = [name for name in case.declared.shapes if name not in blamed and case.multipliers]
    plain = [Slip("", "", "", block=name) for name in others]
    reread = not placed and explained and all(case.is_true(each, audit, solve) for each in plain)
    explained = explained and (placed or reread)
    return Score(seed, case.name, edits, audit, placed, reread, explained, not all(truths))


def right_variant(seed: int) -> Score:
    """The gallery's solver with a σ that may change, recorded in any convention, to 12 digits."""
    rng = np.random.default_rng([seed, 0])
    case = _Case(EXAMPLES[seed % len(EXAMPLES)], rng)
    state = case.start(float(rng.integers(2)))
    forms = {name: (rng.choice([-1, 1]), rng.integers(2)) for name in case.multipliers}
    growth, keep_subgradient = rng.choice([1.0, 1.0, 1.15, 0.9]), rng.integers(2)
    scaled = case.example in _SCALED

    def recorded(state: dict[str, Any]) -> dict[str, Any]:
        record = {name: v for name, v in state.items() if keep_subgradient or name != "x_bar"}
        for name, (sign, scale) in forms.items():
            record[name] = sign * state[name] * case.sigma ** (int(scaled) - int(scale))
        record |= {"sigma": case.sigma} if forms else {}
        return {k: v * (1 + 1e-12 * rng.normal(size=np.shape(v))) if k != "sigma" else v
                for k, v in record.items()}  # fmt: skip

    trace = [recorded(state)]
    for _ in range(_ITERATIONS):
        state = case.run(case.example.solve, state, 1)[1]
        trace.append(recorded(state))
        case.sigma *= growth
        state |= {name: state[name] / growth for name in case.multipliers if scaled}
    return Score(seed, case.name, (), verify.replay(case.declared, trace))
