"""The quadratic part of a block's objective, with its factorisation kept between iterations."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import splu

from cvxmodels.declarations import dense
from cvxmodels.pieces import Matrix
from svmproblems.validation import Array
from verify.declared.formula import Block, Product, Step

_SINGULAR = 1e-12
_DENSE_UP_TO = 150


@dataclass(frozen=True, eq=False)
class Hessian:
    matrix: Matrix

    @cached_property
    def diagonal(self) -> Array:
        return np.asarray(self.matrix.diagonal())

    @cached_property
    def is_diagonal(self) -> bool:
        off = np.asarray(abs(self.matrix).sum(axis=1)).ravel() - np.abs(self.diagonal)
        return bool((off <= 1e-14 * np.abs(self.diagonal)).all())

    @cached_property
    def solve(self) -> Callable[[Array], Array] | None:
        """None if the matrix is singular. LU, since a slip's matrix need not be definite."""
        if not self.diagonal.all():
            return None
        if self.is_diagonal:
            return lambda right: right / self.diagonal
        unit = 1 / np.sqrt(np.abs(self.diagonal))
        if sparse.issparse(self.matrix):
            D = sparse.diags_array(unit)
            try:
                lu = splu(sparse.csc_array(D @ self.matrix @ D))
            except RuntimeError:
                return None
            pivots, inverse = lu.U.diagonal(), lu.solve
        else:
            with warnings.catch_warnings(action="ignore", category=linalg.LinAlgWarning):
                factors = linalg.lu_factor(unit[:, None] * self.matrix * unit, check_finite=False)
            pivots = factors[0].diagonal()

            def inverse(right: Array) -> Array:
                return linalg.lu_solve(factors, right, check_finite=False)

        if not np.abs(pivots).min() > _SINGULAR * len(pivots):
            return None
        return lambda right: unit * inverse(unit * right)

    def plus(self, diagonal: Array) -> "Hessian":
        return Hessian(self.matrix + sparse.diags_array(diagonal, format="csr"))

    @cached_property
    def anchor(self) -> Array:
        """Weights small beside the curvature, where there is any."""
        return 1e-4 * np.abs(self.diagonal)

    @cached_property
    def anchored(self) -> "Hessian":
        return self.plus(self.anchor)


def hessian(block: Block, step: Step, factors: Array) -> Hessian:
    own = [
        (part, factor * part.scale(step.sigma), part.rows(step))
        for part, factor in zip(block.parts, factors, strict=True)
        if factor and isinstance(part, Product) and block.is_own(part)
    ]
    key = [(part, weight, None if rows is None else rows.tobytes()) for part, weight, rows in own]
    if block.cache.get("key") != key:
        size = block.layout.size
        total = np.zeros((size, size)) if size <= _DENSE_UP_TO else sparse.csr_array((size, size))
        for part, weight, rows in own:
            if rows is None and part not in block.cache:
                block.cache[part] = _gram(block, part, None)
            total = total + weight * (
                block.cache[part] if rows is None else _gram(block, part, rows)
            )
        block.cache.update(key=key, hessian=Hessian(total))
    return block.cache["hessian"]


def _gram(block: Block, part: Product, rows: Array | None) -> Matrix:
    right = block.layout.widen({str(part.source): part.right})
    if rows is not None:
        right = sparse.diags_array(rows.astype(float)) @ right
    gram = part.left.T @ right
    return dense(gram) if block.layout.size <= _DENSE_UP_TO else gram
