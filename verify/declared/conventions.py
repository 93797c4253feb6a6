"""The ways in which right code may keep its multipliers and its σ, and a trace's steps in each."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cvxmodels.splitting import Splitting, Visit
from svmproblems import InputError
from svmproblems.validation import Array
from verify.declared import argmin
from verify.declared.formula import Block, Step
from verify.declared.iterates import Iterate, flat

UNSCALED, SCALED, RESCALED = "unscaled", "scaled by 1/σ", "scaled by 1/σ of the next iteration"


@dataclass(frozen=True)
class Convention:
    """How a trace's multipliers and σ are to be read.

    Attributes:
        forms: for each multiplier, its scaling and its sign.
        late: whether a record's `sigma` is the one that the next iteration will use.
    """

    forms: Mapping[str, tuple[str, int]]
    late: bool = False

    def __str__(self) -> str:
        read = [
            f"{name} is {scaling}" + ", with the opposite sign" * (sign < 0)
            for name, (scaling, sign) in self.forms.items()
        ]
        return "; ".join(read + ["each record's sigma is the next iteration's"] * self.late)


def sigma_changes(records: Sequence[Iterate]) -> bool:
    return len({float(record["sigma"]) for record in records if "sigma" in record}) > 1


def uniform(multipliers: Sequence[str], records: Sequence[Iterate]) -> list[Convention]:
    changes = sigma_changes(records)
    scalings = (UNSCALED, SCALED, RESCALED) if changes else (UNSCALED, SCALED)
    return [
        Convention(dict.fromkeys(multipliers, (scaling, sign)), late)
        for late, sign, scaling in itertools.product(
            (False, True)[: 1 + changes], (1, -1), scalings
        )
    ]


@dataclass(frozen=True, eq=False)
class Reading:
    """A trace under one convention."""

    splitting: Splitting
    plan: Sequence[tuple[Visit, list[Block]]]
    records: Sequence[Iterate]
    convention: Convention

    @property
    def blocks(self) -> list[Block]:
        return [block for _, blocks in self.plan for block in blocks]

    @cached_property
    def places(self) -> list[int]:
        """The records that end an iteration which can be replayed."""
        first = 1 + (self.convention.late and "sigma" not in self.records[0])
        return [k for k in range(first, len(self.records)) if self._follows(k)]

    def _follows(self, k: int) -> bool:
        if not 0 < k < len(self.records):
            return False
        return bool(self.records[k]["iteration"] == self.records[k - 1]["iteration"] + 1)

    def sigma(self, k: int) -> float:
        """The one with which record k was computed."""
        first = int("sigma" not in self.records[0])
        place = min(max(k - self.convention.late, first), len(self.records) - 1)
        return float(self.records[place]["sigma"])

    def _values(self, k: int) -> Iterate:
        values = flat(self.records[k])
        for visit in self.splitting.visits:
            for name, record in zip(visit.variables, visit.records, strict=True):
                if name in self.convention.forms and record in values:
                    scaling, sign = self.convention.forms[name]
                    sigma = 1.0 if scaling == UNSCALED else self.sigma(k + (scaling == RESCALED))
                    values[record] = sign * sigma * values[record]
        return values

    def steps(self, k: int) -> Iterator[tuple[Block, Step]]:
        """Each recorded block of the iteration that ends in record k, with what it really read."""
        before, after = self._values(k - 1), self._values(k)
        earlier = self._values(k - 2) if self._follows(k - 1) else before
        history: dict[str, list[Array]] = {}
        for name in (*self.splitting.variables, *self.splitting.coupling):
            start = before.get(name, 0 * after[name])
            history[name] = [earlier.get(name, start)] * 2 + [start]
        old = {name: versions[-1] for name, versions in history.items()}
        iteration = int(self.records[k]["iteration"])
        sigmas = (self.sigma(k - 1), self.sigma(k + 1))
        for visit, blocks in self.plan:
            records = dict(zip(visit.variables, visit.records, strict=True))
            latest = {name: versions[-1] for name, versions in history.items()}
            for name, record in records.items():
                history[name].append(after.get(record, history[name][-1]))
            a, b, c = ({name: v[-age] for name, v in history.items()} for age in (1, 2, 3))
            for block in blocks:
                if not self._is_known(block, k):
                    continue
                rows = self._rows(block, old, latest, self.sigma(k))
                step = Step(iteration, (a, b, c), self.sigma(k), rows, sigmas)
                if all(records[name] in after for name in block.layout.places):
                    yield block, step
                else:  # a visit that the trace leaves out is taken to be right
                    for name, entries in block.layout.split(
                        argmin.solve(block, step).point
                    ).items():
                        history[name][-1] = entries

    def _is_known(self, block: Block, k: int) -> bool:
        """A multiplier that was rescaled for a σ which the trace does not hold cannot be read."""
        if self.convention.late or self._follows(k + 1) or not block.is_explicit:
            return True
        return all(self.convention.forms[name][0] != RESCALED for name in block.layout.places)

    def _rows(self, block: Block, old: Iterate, new: Iterate, sigma: float) -> dict[str, Array]:
        shapes, masks = self.splitting.shapes, {}
        for name in block.layout.places:
            for u, choose in self.splitting.rows.get(name, {}).items():
                shaped = (
                    {key: v.reshape(shapes[key], order="F") for key, v in each.items()}
                    | {"sigma": sigma}
                    for each in (old, new)
                )
                mask = np.asarray(choose(*shaped))
                if mask.dtype != bool or mask.size != len(old[u]):
                    raise InputError(f"rows[{name!r}][{u!r}] must give True or False for each row")
                masks[u] = mask.ravel(order="F")
        return masks

    def with_form(self, name: str, form: tuple[str, int]) -> "Reading":
        forms = {**self.convention.forms, name: form}
        return replace(self, convention=replace(self.convention, forms=forms))


def without_rescaling(step: Step, multipliers: Sequence[str], block: Block) -> Step:
    """The step as it is for code that changes σ and leaves its scaled multipliers as they were."""
    ages = [dict(values) for values in step.ages]
    for name in multipliers:
        age = int(name in block.layout.places)
        ages[age][name] = ages[age][name] * step.sigma / step.sigmas[0]
    return replace(step, ages=(ages[0], ages[1], ages[2]))
