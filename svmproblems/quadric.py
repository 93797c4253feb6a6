"""A fitted surface, as estimators return it and plots take it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from svmproblems.validation import Array

_ZERO = 1e-8  # as a share of the largest coefficient


def is_nonzero(coefficients: ArrayLike) -> NDArray[np.bool_]:
    """The coefficients that pictures draw, and that they and the tables beside them count."""
    size = np.nan_to_num(np.abs(coefficients), posinf=0.0)
    return np.asarray(size > _ZERO * size.max())


class Quadric(NamedTuple):
    """f(x) = ½ x'Qx + b'x + c. Q may be None for a hyperplane."""

    Q: Array | None
    b: Array
    c: float

    def __call__(self, X: Array) -> Array:
        slope = self.b if self.Q is None else X @ self.Q / 2 + self.b
        return np.asarray((X * slope).sum(axis=-1) + self.c)
