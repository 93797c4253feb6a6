"""Turn what a caller passed into finite, read-only arrays and numbers, or say what is wrong."""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from svmproblems.errors import InputError

Array: TypeAlias = NDArray[np.float64]


def finite_array(name: str, values: ArrayLike, *, copy: bool = True) -> Array:
    """A private read-only copy, so that a record cannot change under a solver or a judge."""
    try:
        given = np.asarray(values)
        if given.dtype.kind == "c":
            raise TypeError("complex")
        array = np.array(given, dtype=np.float64, order="C", copy=copy or None)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be a dense array of real numbers") from None
    if not np.isfinite(array).all():
        position = np.argwhere(~np.isfinite(np.atleast_1d(array)))[0].tolist()
        raise InputError(f"{name} has a NaN or infinite entry at index {position}")
    array.flags.writeable = False
    return array


def matrix(name: str, values: ArrayLike, *, copy: bool = True) -> Array:
    array = finite_array(name, values, copy=copy)
    if array.ndim != 2 or 0 in array.shape:
        raise InputError(f"{name} must be a rows x features table, not of shape {array.shape}")
    return array


def vector(name: str, values: ArrayLike, length: int) -> Array:
    """A flat vector. One row or one column, as MATLAB stores vectors, is accepted."""
    array = finite_array(name, values)
    if array.size != length or sum(side > 1 for side in array.shape) > 1:
        raise InputError(f"{name} must be a vector of {length} entries, not of shape {array.shape}")
    return array.reshape(length)


def labels(values: ArrayLike, length: int) -> Array:
    y = vector("y", values, length)
    positive, negative = int((y == 1).sum()), int((y == -1).sum())
    if positive + negative != length:
        raise InputError(f"y must hold only +1 and -1, but it holds {y[np.abs(y) != 1][0]:g}")
    if not positive or not negative:
        raise InputError(
            f"both classes need a labeled row, but there are {positive} positive "
            f"and {negative} negative"
        )
    return y


def number(name: str, value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        raise InputError(f"{name} must be a number, not {value!r}") from None


def weight(name: str, value: Any, *, may_be_zero: bool = False) -> float:
    given = number(name, value)
    if not math.isfinite(given) or given < 0 or (given == 0 and not may_be_zero):
        kind = "zero or positive" if may_be_zero else "positive"
        raise InputError(f"{name} must be finite and {kind}, not {given:g}")
    return given


def weights(name: str, value: Any, length: int, *, may_be_zero: bool = False) -> float | Array:
    """One weight for all, or one each. Of those, any may be zero."""
    if value is None or np.isscalar(value):
        return weight(name, value, may_be_zero=may_be_zero)
    if (given := finite_array(name, value)).size == 1:
        return weight(name, given.item(), may_be_zero=may_be_zero)
    each = vector(name, given, length)
    if (each < 0).any():
        raise InputError(f"{name} must be zero or positive, not {each.min():g}")
    return each


def both_classes_cost(name: str, costs: float | Array, y: Array) -> None:
    for label in (1, -1):
        if not np.any(costs * (y == label)):
            raise InputError(f"{name} is zero on every row of class {label:+d}")


def choice(name: str, value: Any, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
