"""A CVXPY term taken apart into pieces whose gradients and kinks are plain arrays.

The pieces are held against the term's own value. What is not recognised stays a CVXPY expression.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import cvxpy as cp
import numpy as np
from cvxpy.atoms.affine.affine_atom import AffAtom
from cvxpy.atoms.elementwise.power import Power
from cvxpy.atoms.pnorm import Pnorm
from cvxpy.atoms.quad_form import QuadForm
from cvxpy.constraints import Equality, Inequality
from numpy.typing import NDArray
from scipy import sparse

from cvxmodels.declarations import Values, dense, evaluate, substitute
from svmproblems import InputError
from svmproblems.validation import Array

Matrix = Any
"""A NumPy array or a SciPy sparse array."""

_AT_KINK = 1e-7


@dataclass(frozen=True, eq=False)
class Affine:
    matrices: Mapping[str, Matrix]
    constant: Array

    def __call__(self, values: Mapping[str, Any]) -> Any:
        return sum((M @ values[name] for name, M in self.matrices.items()), start=0) + self.constant

    def size(self, values: Values) -> float:
        """The largest sum of magnitudes in a row, against which a row counts as zero."""
        rows = sum(abs(M) @ np.abs(values[name]) for name, M in self.matrices.items())
        return float(np.max(rows + np.abs(self.constant), initial=0.0))


@dataclass(frozen=True, eq=False)
class Linear:
    variable: str
    slope: Array
    kind = "linear"

    @property
    def variables(self) -> set[str]:
        return {self.variable}

    def value(self, values: Values) -> float:
        return float(self.slope @ values[self.variable])


@dataclass(frozen=True, eq=False)
class Square:
    """½ r'Wr, with r affine."""

    inner: Affine
    weight: Matrix
    kind = "quadratic"

    @property
    def variables(self) -> set[str]:
        return set(self.inner.matrices)

    def value(self, values: Values) -> float:
        r = self.inner(values)
        return float(r @ (self.weight @ r)) / 2


@dataclass(frozen=True, eq=False)
class Kinks:
    """Σ weight · max(low · r, high · r), with r affine. An infinite slope makes a constraint."""

    inner: Affine
    weight: Array
    low: float
    high: float
    kind: str

    @property
    def variables(self) -> set[str]:
        return set(self.inner.matrices)

    @property
    def is_constraint(self) -> bool:
        return bool(np.isinf(self.high))

    def at_kink(self, values: Values) -> NDArray[np.bool_]:
        close = np.abs(self.inner(values)) <= _AT_KINK * self.inner.size(values)
        return close & (self.weight != 0)

    def slopes(self, values: Values) -> Array:
        """For each row. It is 0 at a kink, which is always a subgradient."""
        if self.is_constraint:
            return np.zeros(len(self.weight))
        r = self.inner(values)
        return self.weight * np.select([r > 0, r < 0], [self.high, self.low])

    def value(self, values: Values) -> float:
        return float(self.slopes(values) @ self.inner(values))

    def gradient(self, values: Values) -> dict[str, Array]:
        slopes = self.slopes(values)
        return {name: M.T @ slopes for name, M in self.inner.matrices.items()}

    def model(self, flat: Mapping[str, Any]) -> Any:
        r = self.inner(flat)
        if self.is_constraint:
            return r <= 0 if self.low == 0 else r == 0
        return self.weight @ cp.maximum(self.low * r, self.high * r)


@dataclass(frozen=True, eq=False)
class Nuclear:
    """The sum of the singular values of some entries. For one column it is their 2-norm."""

    variable: str
    entries: NDArray[np.intp]
    weight: float
    kind: str
    is_constraint = False

    @property
    def variables(self) -> set[str]:
        return {self.variable}

    def frames(self, values: Values) -> tuple[Array, Array]:
        """The singular vectors whose singular values are not zero."""
        U, s, Vt = np.linalg.svd(values[self.variable][self.entries], full_matrices=False)
        kept = s > _AT_KINK * np.abs(values[self.variable]).max()
        return U[:, kept], Vt[kept].T

    def value(self, values: Values) -> float:
        return self.weight * float(np.linalg.norm(values[self.variable][self.entries], "nuc"))

    def gradient(self, values: Values) -> dict[str, Array]:
        U, V = self.frames(values)
        gradient = np.zeros(len(values[self.variable]))
        gradient[self.entries] = self.weight * U @ V.T
        return {self.variable: gradient}

    def model(self, flat: Mapping[str, Any]) -> Any:
        chosen = flat[self.variable][self.entries.ravel()]
        if 1 in self.entries.shape:
            return self.weight * cp.norm2(chosen)
        return self.weight * cp.normNuc(cp.reshape(chosen, self.entries.shape, order="C"))


@dataclass(frozen=True, eq=False)
class Opaque:
    """Any other convex term or constraint, which only CVXPY can evaluate."""

    source: Any
    kind: str
    weight: float = 1.0

    @property
    def variables(self) -> set[str]:
        return {variable.name() for variable in self.source.variables()}

    @property
    def is_constraint(self) -> bool:
        return not isinstance(self.source, cp.Expression)

    def value(self, values: Values) -> float:
        return 0.0 if self.is_constraint else self.weight * evaluate(self.source, values).item()

    def gradient(self, values: Values) -> dict[str, Array]:
        """One subgradient, or NaN outside the domain."""
        if self.is_constraint:
            return {}
        return {
            name: self.weight * dense(M).ravel()
            for name, M in _jacobians(self.source, values).items()
        }

    def model(self, flat: Mapping[str, Any]) -> Any:
        stated = substitute(self.source, flat)
        return stated if self.is_constraint else self.weight * cp.sum(stated)


Curved = Kinks | Nuclear | Opaque
Piece = Linear | Square | Curved


def affine(expression: cp.Expression) -> Affine:
    zeros = {variable.name(): np.zeros(variable.size) for variable in expression.variables()}
    matrices = {name: _stored(M) for name, M in _jacobians(expression, zeros).items()}
    found = Affine(matrices, evaluate(expression, zeros))
    probe = _probe(expression, 0)
    finite = np.isfinite(found.constant)
    error = np.abs(found(probe)[finite] - evaluate(expression, probe)[finite]).max(initial=0.0)
    if np.isnan(found.constant).any() or not error <= 1e-9 * found.size(probe):
        raise InputError("an affine expression of the declaration holds NaN, or cannot be read")
    return found


def of_term(term: cp.Expression) -> list[Piece]:
    pieces = list(_pieces(term, np.ones(1)))
    if len(pieces) == 1 and isinstance(pieces[0], Opaque):
        return [Opaque(term, pieces[0].kind)]
    points = [_probe(term, seed) for seed in (1, 2)]
    sums = [[piece.value(at) for piece in pieces] for at in points]
    offsets = [evaluate(term, at).item() - sum(each) for at, each in zip(points, sums, strict=True)]
    if abs(offsets[0] - offsets[1]) <= 1e-9 * (np.abs(sums).sum() + abs(offsets[0])):
        return pieces
    return [Opaque(term, "term")]


def of_constraint(constraint: Any) -> Curved:
    if not (isinstance(constraint, Inequality | Equality) and constraint.expr.is_affine()):
        return Opaque(constraint, "constraint")
    inner = affine(constraint.expr)
    kept = np.flatnonzero(np.isfinite(inner.constant))
    inner = Affine({name: M[kept] for name, M in inner.matrices.items()}, inner.constant[kept])
    low = 0.0 if isinstance(constraint, Inequality) else -np.inf
    return Kinks(inner, np.ones(len(kept)), low, np.inf, "constraint")


def weighted(piece: Curved, factor: Any) -> Curved:
    return replace(piece, weight=piece.weight * factor)


def _pieces(node: Any, weight: Array) -> Iterator[Piece]:
    """The pieces of Σ weight · node, over the node's entries."""
    if node.is_constant() or not weight.any():
        return
    if node.is_affine():
        yield from (Linear(name, M.T @ weight) for name, M in affine(node).matrices.items())
    elif isinstance(node, AffAtom):
        # Sums, multiples and indices pass their weights down to their arguments.
        stand_ins = [
            each if each.is_constant() else cp.Variable(each.shape, name=str(place))
            for place, each in enumerate(node.args)
        ]
        for place, M in affine(node.copy(stand_ins)).matrices.items():
            yield from _pieces(node.args[int(place)], M.T @ weight)
    elif known := _recognised(node, weight):
        yield from known
    else:
        total = weight @ cp.vec(node, order="F")
        yield Opaque(total, type(node).__name__.lower().removesuffix("approx"))


def _recognised(node: Any, weight: Array) -> list[Piece]:
    first = node.args[0]
    squared = isinstance(node, Power) and float(getattr(node.p, "value", node.p)) == 2
    if squared and _is_two_norm(first) and first.args[0].is_affine():
        return [_square(first.args[0], 2 * weight)]
    if not all(argument.is_affine() for argument in node.args):
        return []
    if squared:
        return [_square(first, 2 * weight)]
    if isinstance(node, cp.quad_over_lin) and node.size == 1 and node.args[1].is_constant():
        return [_square(first, 2 * weight / dense(node.args[1].value))]
    if isinstance(node, QuadForm) and node.args[1].is_constant():
        P: Matrix = node.args[1].value
        return [Square(affine(first), _stored(weight.item() * (P + P.T)))]
    if isinstance(node, cp.abs) or (isinstance(node, cp.norm1) and np.ptp(weight) == 0):
        return [Kinks(affine(first), np.resize(weight, first.size), -1.0, 1.0, "l1")]
    if isinstance(node, cp.maximum | cp.minimum) and len(node.args) == 2:
        sign = 1 if isinstance(node, cp.maximum) else -1
        varying, base = sorted(node.args, key=lambda each: each.is_constant())
        hinge = Kinks(affine(sign * (varying - base)), sign * weight, 0.0, 1.0, "hinge")
        return [hinge, *_pieces(base + np.zeros(node.shape), weight)]
    if isinstance(node, cp.normNuc) or _is_two_norm(node):
        return _norm_of_entries(first, weight.item(), isinstance(node, cp.normNuc))
    return []


def _is_two_norm(node: Any) -> bool:
    return isinstance(node, Pnorm) and node.p == 2 and node.size == 1


def _square(inner: cp.Expression, weight: Array) -> Square:
    return Square(affine(inner), sparse.diags_array(np.resize(weight, inner.size), format="csr"))


def _norm_of_entries(argument: cp.Expression, weight: float, nuclear: bool) -> list[Piece]:
    inner = affine(argument)
    if len(inner.matrices) != 1 or inner.constant.any():
        return []
    ((name, matrix),) = inner.matrices.items()
    M = sparse.csr_array(matrix)
    if (np.diff(M.indptr) != 1).any() or (M.data != 1).any() or len(set(M.indices)) < M.nnz:
        return []
    entries = M.indices.reshape(argument.shape if nuclear else (-1, 1), order="F")
    return [Nuclear(name, entries, weight, "nuclear norm" if nuclear else "2-norm")]


def _jacobians(expression: cp.Expression, values: Values) -> dict[str, Matrix]:
    copies = {each.name(): cp.Variable(each.size) for each in expression.variables()}
    for name, copy in copies.items():
        copy.value = values[name]
    stated = substitute(expression, copies)
    try:
        with np.errstate(all="ignore"):
            gradients = stated.grad
    except ValueError:  # outside the domain, most atoms give None and log_det raises
        gradients = dict.fromkeys(copies.values())
    found = {}
    for name, copy in copies.items():
        M = gradients[copy]
        shape = (copy.size, expression.size)
        M = np.full(shape, np.nan) if M is None else M
        found[name] = (M if sparse.issparse(M) else np.reshape(M, shape)).T
    return found


def _stored(matrix: Matrix) -> Matrix:
    M = sparse.csr_array(matrix)
    M.eliminate_zeros()
    return M.toarray() if M.nnz > M.shape[0] * M.shape[1] / 4 else M


def _probe(expression: cp.Expression, seed: int) -> dict[str, Array]:
    rng = np.random.default_rng(seed)
    return {each.name(): rng.normal(size=each.size) for each in expression.variables()}
