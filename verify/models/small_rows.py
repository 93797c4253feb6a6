"""Rows for the suite.

Nearly all cases have three features or more: with two, the usual orders of Q's entries agree.
"""

from typing import Any

import numpy as np

from svmproblems.validation import Array

Entry = tuple[str, str, Any, float]
"""A case's name, its description, its problem and a σ to suggest."""


def small_rows(seed: int, count: int, features: int, bend: float = 0.6) -> tuple[Array, Array]:
    """Two overlapping classes in turn, off centre, with a curved boundary between them."""
    # Unlike Generator's, RandomState's stream is the same in every release of NumPy.
    random = np.random.RandomState(seed)
    y = np.resize([1.0, -1.0], count)
    X = random.normal(size=(count, features)) * (1 + bend * y[:, None] / 2)
    return (X + y[:, None] * np.linspace(0.9, 0.2, features) + 0.3).round(3), y


def uneven(count: int) -> Array:
    """Weights with a period of five, so that both classes get each of them."""
    return np.resize([1.0, 0.25, 3.0, 0.0, 0.5], count)
