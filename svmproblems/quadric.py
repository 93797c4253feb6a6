"""A fitted surface, as estimators return it and plots take it."""

from typing import NamedTuple

import numpy as np

from svmproblems.validation import Array


class Quadric(NamedTuple):
    """f(x) = ½ x'Qx + b'x + c. Q may be None for a hyperplane."""

    Q: Array | None
    b: Array
    c: float

    def __call__(self, X: Array) -> Array:
        slope = self.b if self.Q is None else X @ self.Q / 2 + self.b
        return np.asarray((X * slope).sum(axis=-1) + self.c)
