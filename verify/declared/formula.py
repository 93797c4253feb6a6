"""A block's update as a formula: at the argmin, the gradients of its parts sum to zero.

Each part has a factor. The declaration gives one set of factors, and a slip is another.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from cvxmodels import pieces
from cvxmodels.declarations import Values
from cvxmodels.pieces import Curved, Kinks, Matrix
from svmproblems.validation import Array


@dataclass(frozen=True, eq=False)
class Step:
    """What one update read and gave.

    Attributes:
        ages: each variable's latest value, and the two before it. For the block's own variables
            the latest is what the update gave. Multipliers are unscaled.
        rows: for a coupling of which the update sees only some rows, their mask.
        sigmas: σ in the iterations before and after this one.
    """

    iteration: int
    ages: tuple[Values, Values, Values]
    sigma: float = 1.0
    rows: Mapping[str, Array] = field(default_factory=dict)
    sigmas: tuple[float, float] = (1.0, 1.0)


@dataclass(frozen=True, eq=False)
class Layout:
    """Where each of a block's variables lies in the block's one vector."""

    shapes: Mapping[str, tuple[int, ...]]

    @cached_property
    def places(self) -> dict[str, slice]:
        ends = np.cumsum([0, *(np.prod(shape, dtype=int) for shape in self.shapes.values())])
        return {name: slice(ends[k], ends[k + 1]) for k, name in enumerate(self.shapes)}

    @cached_property
    def size(self) -> int:
        return int(max(place.stop for place in self.places.values()))

    def join(self, values: Values) -> Array:
        joined = np.zeros(self.size)
        for name in self.places.keys() & values.keys():
            joined[self.places[name]] = values[name]
        return joined

    def split(self, vector: Any) -> dict[str, Any]:
        return {name: vector[place] for name, place in self.places.items()}

    def widen(self, matrices: Mapping[str, Matrix]) -> Matrix:
        """One matrix that acts on the block's vector."""
        if len(self.places) == 1:
            return matrices[next(iter(self.places))]
        rows = next(iter(matrices.values())).shape[0]
        return sparse.hstack(
            [
                sparse.csr_array(matrices.get(name, (rows, place.stop - place.start)))
                for name, place in self.places.items()
            ],
            format="csr",
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class Summand:
    """One summand of a block's gradient.

    Attributes:
        name: its key in a slip's factors.
        owner: the term, coupling or constraint that it comes from.
        role: "term", "constraint", "penalty", "dual", "proximal", or "result" for the left side of
            an explicit formula.
        declared: its factor in the declaration. It is 0 for what only a slip would read.
        source, age: the variable that it reads, and how many updates ago.
        mask: the group of rows to which it is confined.
    """

    name: str
    owner: str
    role: str
    declared: float = 1.0
    source: str | None = None
    age: int = 0
    mask: Array | None = None

    @property
    def row_count(self) -> int:
        return 0

    def gradient(self, step: Step, layout: Layout) -> Array:
        raise NotImplementedError


@dataclass(frozen=True, eq=False, kw_only=True)
class Product(Summand):
    """scale(σ) · left' (right @ source), or with no source, scale(σ) · left' right."""

    left: Matrix
    right: Matrix
    scale: Callable[[float], float] = lambda sigma: 1.0

    @property
    def row_count(self) -> int:
        return int(self.left.shape[0])

    @cached_property
    def _transposed(self) -> Matrix:
        return self.left.T

    def rows(self, step: Step) -> Array | None:
        masks = [mask for mask in (self.mask, step.rows.get(self.owner)) if mask is not None]
        return np.logical_and.reduce(masks) if masks and self.role != "result" else None

    def gradient(self, step: Step, layout: Layout) -> Array:
        if self.source is None:
            read = self.right
        elif self.role == "proximal":
            read = self.right @ (step.ages[0][self.source] - step.ages[1][self.source])
        else:
            read = self.right @ step.ages[self.age][self.source]
        rows = self.rows(step)
        return self.scale(step.sigma) * (self._transposed @ (read if rows is None else rows * read))


@dataclass(frozen=True, eq=False, kw_only=True)
class Slope(Summand):
    """The gradient of a piece that is not quadratic: at the new point, or a tangent at an old one.

    `reads` are the variables that it takes at that age.
    """

    piece: Curved
    reads: tuple[str, ...] = ()
    sign: float = 1.0

    @property
    def row_count(self) -> int:
        return len(self.piece.weight) if isinstance(self.piece, Kinks) else 0

    def point(self, step: Step) -> Values:
        return {**step.ages[0], **{name: step.ages[self.age][name] for name in self.reads}}

    def gradient(self, step: Step, layout: Layout) -> Array:
        piece = self.piece if self.mask is None else pieces.weighted(self.piece, self.mask)
        return self.sign * layout.join(piece.gradient(self.point(step)))


@dataclass(frozen=True, eq=False, kw_only=True)
class Proximable(Summand):
    """A term known only by its prox. It has no gradient to fit."""

    prox: Callable[[Array, float], Array]

    def gradient(self, step: Step, layout: Layout) -> Array:
        return np.zeros(layout.size)


@dataclass(frozen=True, eq=False)
class Block:
    """One update. `name` is what the trace calls its result."""

    name: str
    layout: Layout
    parts: tuple[Summand, ...]
    cache: dict[Any, Any] = field(default_factory=dict, repr=False)

    @cached_property
    def declared(self) -> Array:
        return np.array([part.declared for part in self.parts])

    @property
    def is_explicit(self) -> bool:
        return any(part.role == "result" for part in self.parts)

    @property
    def has_prox(self) -> bool:
        return any(isinstance(part, Proximable) for part in self.parts)

    def is_own(self, part: Summand) -> bool:
        """Whether the part is linear in the block's new value, and so belongs to the Hessian."""
        return isinstance(part, Product) and part.source in self.layout.places and part.age == 0

    def found(self, step: Step) -> Array:
        return self.layout.join(step.ages[0])

    def gradients(self, step: Step) -> Array:
        """A column for each part."""
        return np.column_stack([part.gradient(step, self.layout) for part in self.parts])

    def with_parts(self, parts: Iterable[Summand]) -> "Block":
        return replace(self, parts=tuple(parts))


def identity(size: int) -> Matrix:
    return sparse.eye_array(size, format="csr")


def term_parts(
    owner: str,
    found: Sequence[pieces.Piece],
    layout: Layout,
    label: Callable[[str, int], str],
    *,
    tangent: bool = False,
    sign: float = 1.0,
) -> list[Summand]:
    """The parts that a term gives a block. As a `tangent`, it reads the block's old value."""
    own = tuple(layout.places)
    parts: list[Summand] = []
    used = [piece for piece in found if piece.variables & set(own)]
    kinds = [piece.kind for piece in used]
    for place, piece in enumerate(used):
        number = f" {kinds[: place + 1].count(piece.kind)}" * (kinds.count(piece.kind) > 1)
        name = owner if len(used) == 1 else f"{owner} ({piece.kind}{number})"
        common: dict[str, Any] = {"owner": name, "role": "term"}
        if isinstance(piece, pieces.Linear):
            left = sign * layout.widen(
                {piece.variable: sparse.diags_array(piece.slope, format="csr")}
            )
            ones = np.ones(len(piece.slope))
            parts.append(Product(name=name, left=left, right=ones, **common))
        elif isinstance(piece, pieces.Square):
            left = sign * piece.weight @ layout.widen(piece.inner.matrices)
            for source, right in piece.inner.matrices.items():
                first = int(tangent and source in own)
                parts += [
                    Product(
                        name=f"{label(source, age)} in {name}",
                        declared=float(age == first),
                        source=source,
                        age=age,
                        left=left,
                        right=right,
                        **common,
                    )
                    for age in (first, first + 1)
                ]
            if (constant := piece.inner.constant).any():
                title = f"constant in {name}"
                parts.append(Product(name=title, left=left, right=constant, **common))
        else:
            parts += [
                Slope(
                    name=name if age < 2 else f"{name} at the {label(own[0], age)}",
                    declared=float(age < 2),
                    sign=sign,
                    source=own[0],
                    age=age,
                    piece=piece,
                    reads=own,
                    **common,
                )
                for age in ((1, 2) if tangent else (0,))
            ]
    return parts


def constraint_parts(constraints: Mapping[str, Curved], layout: Layout) -> list[Summand]:
    return [
        Slope(name=name, owner=name, role="constraint", piece=piece)
        for name, piece in constraints.items()
        if piece.variables & layout.places.keys()
    ]


def proximal_part(variable: str, weight: Any, layout: Layout) -> Summand:
    """½‖x − old x‖² with a weight. With none it is a part that only an undeclared variant has."""
    eye = identity(layout.places[variable].stop - layout.places[variable].start)
    is_matrix = np.ndim(weight) == 2
    number = 1.0 if weight is None or is_matrix else weight
    return Product(
        name="proximal" if len(layout.places) == 1 else f"proximal in {variable}",
        owner="proximal",
        role="proximal",
        declared=float(weight is not None),
        source=variable,
        left=layout.widen({variable: eye}),
        right=weight if is_matrix else eye,
        scale=number if callable(number) else lambda sigma: float(number),
    )


def result_part(variable: str, layout: Layout) -> Product:
    eye = identity(layout.places[variable].stop - layout.places[variable].start)
    left = layout.widen({variable: eye})
    return Product(name=variable, owner="", role="result", source=variable, left=left, right=eye)
