"""How far one part of an update shows in that update's result."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from svmproblems.validation import Array

_UNEVEN = 1.2


class Part(NamedTuple):
    """A term, factor or branch of an update, in one iteration.

    Attributes:
        effect: by how much the result depends on it, in the units of the block's tolerance.
            It is a function where it is costly.
        has_sigma: whether it carries a factor σ or 1/σ.
        is_optional: whether the problem, or a right run from zero, does without it. It is then
            reported, but decides no verdict.
    """

    update: str
    name: str
    effect: float | Callable[[], float]
    has_sigma: bool = False
    is_optional: bool = False


def share(term: Array | float, scale: Array | float, where: ArrayLike = True) -> float:
    """The largest entry of a term beside its scale, among the entries that it can reach."""
    ratios = np.where(where, np.abs(term) / scale, 0.0)
    return float(np.max(ratios, where=np.isfinite(ratios), initial=0.0))


def spread(term: Array, scale: Array, where: NDArray[np.bool_]) -> float:
    """How far the entries that can be reached differ. One number for them all would miss by it."""
    return share(np.ptp(term[where]) / 2, scale[where].max()) if where.any() else 0.0


def varies(weights: Array) -> bool:
    """Whether the weights differ enough that a trace must tell them from one number."""
    return bool(weights.size) and bool(weights.max() > _UNEVEN * weights.min())
