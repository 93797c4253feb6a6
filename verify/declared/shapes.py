"""Slips that are no factor: the few changes of a formula's shape that occur."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from cvxmodels.pieces import Kinks, Nuclear
from svmproblems.validation import Array
from verify.declared import argmin
from verify.declared.formula import Block, Product, Slope, Step, identity
from verify.declared.quadratic import hessian
from verify.declared.symbols import number


@dataclass(frozen=True)
class Shape:
    """`predict` gives the block's value under it."""

    key: str
    sentence: str
    predict: Callable[[Step], Array]

    def gives(self, block: Block, step: Step, tolerance: float) -> bool:
        found, predicted = block.found(step), self.predict(step)
        return bool(np.abs(found - predicted).max() <= tolerance * np.abs(found).max())


def frozen(block: Block) -> Shape:
    said = "the update changes nothing: it keeps the value that it had"
    return Shape("frozen", said, lambda step: block.layout.join(step.ages[1]))


def candidates(block: Block, steps: Sequence[Step]) -> Iterator[Shape]:
    def solved(step: Step, factors: Array | None = None) -> Array:
        return argmin.solve(block, step, factors).point

    def clipped(lower: float, upper: float, step: Step) -> Array:
        return np.clip(solved(step), lower, upper)

    if block.found(steps[0]).any():
        yield frozen(block)
    constraints = [part for part in block.parts if part.role == "constraint"]
    for dropped in [[part] for part in constraints] + [constraints] * (len(constraints) > 1):
        kept = block.declared * [part not in dropped for part in block.parts]
        names = " and ".join(part.name for part in dropped)
        sentence = f"the projection is missing: it ignores {names}"
        yield Shape("missing projection", sentence, partial(solved, factors=kept))
    if constraints:
        yield _projected_afterwards(block)
    for part in block.parts:
        if isinstance(part, Slope) and part.role == "term" and part.age == 0:
            yield from _thresholds(block, part)
    values = np.concatenate([block.found(step) for step in steps])
    low, high = values.min(), values.max()
    for lower, upper in ((low, np.inf), (-np.inf, high), (low, high)):
        # A bound that is met once is only the extreme value.
        if low < high and all((values == b).sum() > 1 for b in (lower, upper) if np.isfinite(b)):
            sentence = f"its result is clipped to [{number(lower)}, {number(upper)}]"
            yield Shape("clip", sentence, partial(clipped, lower, upper))


def _projected_afterwards(block: Block) -> Shape:
    bounds = [part for part in block.parts if part.role == "constraint"]
    free = block.declared * [part not in bounds for part in block.parts]

    def predict(step: Step) -> Array:
        eye, layout = identity(block.layout.size), block.layout
        pulls = [
            Product(name="", owner="", role="term", source=name, left=eye, right=eye[:, place])
            for name, place in layout.places.items()
        ]
        centre = argmin.solve(block, step, free).point
        pulls.append(Product(name="", owner="", role="term", left=eye, right=-centre))
        return argmin.solve(Block("", layout, (*pulls, *bounds)), step).point

    sentence = "it minimises without the constraints and then projects, which is not the argmin"
    return Shape("projected afterwards", sentence, predict)


def _thresholds(block: Block, part: Slope) -> Iterator[Shape]:
    without = block.declared * [each is not part for each in block.parts]

    def centre(step: Step) -> Array:
        return argmin.solve(block, step, without).point

    def level(step: Step, weight: float) -> Array:
        return weight / hessian(block, step, block.declared).diagonal

    piece = part.piece
    if isinstance(piece, Kinks) and piece.kind == "l1":

        def hard(step: Step) -> Array:
            return np.where(argmin.solve(block, step).point != 0, centre(step), 0.0)

        def of_l0(step: Step) -> Array:
            v = centre(step)
            return v * (v**2 > 2 * level(step, piece.weight.max()))

        said = f"it thresholds hard, where the {part.name} term needs soft thresholding"
        yield Shape("hard threshold", said, hard)
        yield Shape("hard threshold", f"{said} (this is the prox of a count of nonzeros)", of_l0)
    elif isinstance(piece, Nuclear):

        def entrywise(step: Step) -> Array:
            v = centre(step)
            return np.sign(v) * np.maximum(np.abs(v) - level(step, piece.weight), 0)

        def truncated(step: Step) -> Array:
            v, at = centre(step), block.layout.places[piece.variable].start + piece.entries
            U, s, Vt = np.linalg.svd(v[at], full_matrices=False)
            v[at] = U * (s * (s > level(step, piece.weight)[at].mean())) @ Vt
            return v

        said = f"it thresholds each entry, where the {part.name} term is a {piece.kind}"
        yield Shape("entrywise threshold", said, entrywise)
        said = f"it thresholds hard, where the {part.name} term needs shrinking"
        yield Shape("hard threshold", said, truncated)
