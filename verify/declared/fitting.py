"""Find the factors that a wrong block really uses: the fewest changes that leave no residual.

The regression only proposes. Factors count once the block, solved with them, gives the trace.
"""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from cvxmodels.pieces import Opaque
from svmproblems.validation import Array
from verify.declared import argmin, columns
from verify.declared.columns import Move
from verify.declared.formula import Block, Product, Slope, Step
from verify.declared.symbols import Symbols

_MOST_MOVES, _MOST_SUBSETS, _MOST_CANDIDATES = 4, 40_000, 40
_SPARE_EQUATIONS = 3


@dataclass(frozen=True, eq=False)
class Fitted:
    """A block's factors at one σ. `powers` says how each goes with σ, where σ changes."""

    block: Block
    factors: Array
    symbols: Symbols
    moves: int
    powers: Array | float = 0.0

    def at(self, step: Step) -> Array:
        return self.factors * (step.sigma / self.symbols.sigma) ** self.powers

    def gives(self, step: Step, tolerance: float, *, uniquely: bool = False) -> bool:
        return argmin.reproduces(self.block, step, self.at(step), tolerance, uniquely=uniquely)

    @property
    def changed(self) -> NDArray[np.intp]:
        return np.flatnonzero(self.factors != self.block.declared)

    @property
    def ratios(self) -> Array:
        return self.factors / np.where(self.block.declared, self.block.declared, 1.0)

    @property
    def oddness(self) -> int:
        """How many of its numbers nobody would write."""
        return sum(self.symbols.snapped(v) is None for v in set(self.ratios[self.changed]))


def fits(
    block: Block,
    steps: Sequence[Step],
    wrong: Step,
    tolerance: float,
    others: Mapping[str, float],
    groups: Mapping[str, Array],
) -> list[Fitted]:
    """The simplest formulas that give every step. Several mean that the trace cannot tell."""
    symbols = Symbols(wrong.sigma, others)
    level = [step for step in steps if step.sigma == wrong.sigma]
    search = _Search(steps, level, tolerance, symbols, argmin.solve(block, wrong).unique)
    moves = columns.moves(block)
    if block.has_prox:
        return search.confirmed(search.by_trial(block, moves))
    if found := search.by_regression(block, moves, _MOST_MOVES):
        return found
    if found := search.by_regression(*_by_groups(block, moves, groups), 2):
        return found
    if found := search.by_regression(*_by_mix_ups(block, moves, wrong), 2):
        return found
    cones = [p.piece for p in block.parts if isinstance(p, Slope) and p.role == "constraint"]
    if any(isinstance(piece, Opaque) for piece in cones):
        return search.confirmed(search.by_trial(block, moves))
    return []


@dataclass(frozen=True)
class _Search:
    steps: Sequence[Step]
    level: Sequence[Step]
    tolerance: float
    symbols: Symbols
    unique: bool

    def by_regression(self, block: Block, moves: Sequence[Move], most: int) -> list[Fitted]:
        R, equations = columns.triangle(block, self.level)
        norms = np.linalg.norm(R, axis=0)
        D = np.column_stack([move.direction for move in moves])
        lengths = np.linalg.norm(R @ D, axis=0)
        seen = lengths > 1e-9 * (norms @ np.abs(block.declared))
        D = D[:, seen] / lengths[seen]
        A, target = R @ D, -R @ block.declared
        for size in range(1, min(most, equations - _SPARE_EQUATIONS, D.shape[1]) + 1):
            if math.comb(D.shape[1], size) > _MOST_SUBSETS or size > len(R):
                break
            subsets = np.array(list(itertools.combinations(range(D.shape[1]), size)))
            Q, T = np.linalg.qr(A[:, subsets].transpose(1, 0, 2))
            apart = np.abs(np.diagonal(T, axis1=1, axis2=2)).min(axis=1) > 1e-7
            amounts = np.linalg.solve(T[apart], (target @ Q[apart])[..., None])[..., 0]
            factors = block.declared + np.einsum("pks,ks->kp", D[:, subsets[apart]], amounts)
            sizes = np.abs(factors) @ norms
            fitting = np.linalg.norm(factors @ R.T, axis=1) <= self.tolerance * sizes
            # With every factor zero nothing is left, and nothing is explained.
            fitting &= sizes > 1e-6 * (norms @ np.abs(block.declared))
            proposed = [self._tidied(block, each, size) for each in factors[fitting]]
            if found := self.confirmed(proposed):
                return found
        return []

    def by_trial(self, block: Block, moves: Sequence[Move]) -> list[Fitted]:
        """For a block with no gradient to fit, each move is tried at the likely amounts."""
        proposed = []
        for move in moves:
            if move.stale or block.declared[move.direction != 0].all():
                amounts = [1.0] if move.stale else [v - 1 for v in self.symbols.likely()]
                for amount in amounts:
                    fit = self._tidied(block, block.declared + amount * move.direction, 1)
                    proposed += [fit] if self._gives(fit, self.level) else []
        return proposed

    def _tidied(self, block: Block, factors: Array, moves: int) -> Fitted:
        units = np.where(block.declared, block.declared, 1.0)
        snapped = [(self.symbols.snapped(v), v) for v in factors / units]
        ratios = np.array([float(f"{v:.10g}") if known is None else known for known, v in snapped])
        return Fitted(block, ratios * units, self.symbols, moves)

    def confirmed(self, proposed: Sequence[Fitted]) -> list[Fitted]:
        proposed = [fit for fit in proposed if len(fit.changed)]
        if not proposed:
            return []
        G = columns.generic(proposed[0].block, self.level[0])
        tried: list[Array] = []
        found: list[Fitted] = []
        for fit in sorted(
            proposed, key=lambda fit: (fit.oddness, len(set(fit.ratios[fit.changed])))
        ):
            if (found and fit.oddness > found[0].oddness) or len(tried) == _MOST_CANDIDATES:
                break
            formula = G @ fit.factors
            formula /= np.linalg.norm(formula) or 1.0
            if fit.block.has_prox:
                formula = fit.factors / np.linalg.norm(fit.factors)
            if any(min(np.abs(formula - s * old).max() for s in (1, -1)) < 1e-7 for old in tried):
                continue
            tried.append(formula)
            found += itertools.islice(filter(self._gives_all, self._laws(fit)), 1)
        return found

    def _laws(self, fit: Fitted) -> Iterator[Fitted]:
        """The ways in which the changed factors may go with σ."""
        if len(self.level) == len(self.steps):
            yield fit
            return
        values = list(set(fit.ratios[fit.changed]) - {0.0})[:3]
        for powers in itertools.product((0, 1, -1, 2), repeat=len(values)):
            law, by_value = np.zeros(len(fit.factors)), dict(zip(values, powers, strict=True))
            law[fit.changed] = [by_value.get(v, 0) for v in fit.ratios[fit.changed]]
            yield replace(fit, powers=law)

    def _gives_all(self, fit: Fitted) -> bool:
        return self._gives(fit, self.steps)

    def _gives(self, fit: Fitted, steps: Sequence[Step]) -> bool:
        return all(fit.gives(step, self.tolerance, uniquely=self.unique) for step in steps)


def _by_mix_ups(block: Block, moves: Sequence[Move], step: Step) -> tuple[Block, list[Move]]:
    """The block with parts that read another variable of the same size, and the moves to them."""
    twins, origins = [], []
    for place, part in enumerate(block.parts):
        if isinstance(part, Product) and part.declared and part.source and not block.is_own(part):
            for other, values in step.ages[0].items():
                alike = len(values) == len(step.ages[0][part.source])
                if alike and other not in (part.source, *block.layout.places):
                    where = "".join(part.name.partition(" in ")[1:])
                    name = f"{other} for {part.source}{where}"
                    twins.append(replace(part, source=other, declared=0.0, name=name))
                    origins.append((place, (part.source, other)))
    swaps = np.zeros((len(twins), len(block.parts) + len(twins)))
    for k, (place, _) in enumerate(origins):
        swaps[k, [place, len(block.parts) + k]] = np.array([-1, 1]) * block.declared[place]
    pairs = [pair for _, pair in origins]
    shared = (pair for pair in dict.fromkeys(pairs) if pairs.count(pair) > 1)
    everywhere = [swaps[[each == pair for each in pairs]].sum(axis=0) for pair in shared]
    wider = [Move(np.pad(move.direction, (0, len(twins)))) for move in moves]
    return block.with_parts([*block.parts, *twins]), wider + list(map(Move, [*swaps, *everywhere]))


def _by_groups(
    block: Block, moves: Sequence[Move], groups: Mapping[str, Array]
) -> tuple[Block, list[Move]]:
    """The block with a twin of each part for each group of its rows, and the moves on those."""
    masks = {f"the {name} rows": (mask, False) for name, mask in groups.items()}
    for count in {part.row_count for part in block.parts if part.role == "term"} - {0, 1}:
        # An intercept is the usual entry to be treated apart.
        masks[f"the last of {count} rows"] = (np.arange(count) == count - 1, True)
        masks[f"the first of {count} rows"] = (np.arange(count) == 0, True)
    twins, origins = [], []
    for name, (mask, only_terms) in masks.items():
        for place, part in enumerate(block.parts):
            wanted = (
                part.role == "term" if only_terms else part.role not in ("result", "constraint")
            )
            if wanted and part.row_count == len(mask):
                twins.append(replace(part, mask=mask, declared=0.0, name=f"{part.name} on {name}"))
                origins.append((name, place))
    none = np.zeros(len(twins))
    wider = [Move(np.concatenate([move.direction, none])) for move in moves]
    for name, move in itertools.product(masks, moves):
        confined = np.array([move.direction[place] * (group == name) for group, place in origins])
        if np.count_nonzero(confined) == np.count_nonzero(move.direction):
            wider.append(Move(np.concatenate([0 * move.direction, confined])))
    return block.with_parts([*block.parts, *twins]), wider
