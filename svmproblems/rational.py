"""Exact arithmetic on NumPy arrays. Every double is a rational, so nothing is lost."""

import math
import sys
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from flint import fmpq, fmpq_mat
from numpy.typing import ArrayLike, NDArray

from svmproblems.validation import Array

Rationals: TypeAlias = NDArray[Any]
"""An array of `flint.fmpq`. It mixes with integers and refuses floats."""


def exact(values: ArrayLike | Sequence[Fraction]) -> Rationals:
    """The same numbers as rationals. They may be finite doubles, integers or Fractions."""
    given = np.asarray(values)
    result = np.empty(given.size, dtype=object)
    result[:] = [
        x if type(x) is fmpq else fmpq(*x.as_integer_ratio()) for x in given.ravel().tolist()
    ]
    return result.reshape(given.shape)


def fractions(values: Rationals) -> NDArray[Any]:
    """A vector in the standard library's type, for callers."""
    return np.array([Fraction(int(x.p), int(x.q)) for x in values], dtype=object)


def nearest(value: fmpq) -> float:
    try:
        return int(value.p) / int(value.q)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def rounded(values: Rationals) -> Array:
    return np.array([nearest(x) for x in values.ravel()], dtype=float).reshape(values.shape)


def round_down(value: fmpq) -> float:
    near = min(nearest(value), sys.float_info.max)
    if near == -math.inf or fmpq(*near.as_integer_ratio()) <= value:
        return near
    return math.nextafter(near, -math.inf)


def round_up(value: fmpq) -> float:
    return 0.0 - round_down(-value)


def _matrix(values: Rationals) -> fmpq_mat:
    return fmpq_mat(values.shape[0], values.shape[1], values.ravel().tolist())


def _array(matrix: fmpq_mat) -> Rationals:
    result = np.empty(matrix.nrows() * matrix.ncols(), dtype=object)
    result[:] = matrix.entries()
    return result.reshape(matrix.nrows(), matrix.ncols())


def product(left: Rationals, right: Rationals) -> Rationals:
    """left @ right for two matrices, many times faster than NumPy does it entry by entry."""
    return _array(_matrix(left) * _matrix(right))


def rank(matrix: Rationals) -> int:
    return int(_matrix(matrix).rank())


def solve(matrix: Rationals, right: Rationals) -> Rationals | None:
    """Some x with matrix @ x = right, whatever its shape and rank; None if there is none."""
    reduced, count = _matrix(np.column_stack([matrix, right])).rref()
    rows, x = _array(reduced)[:count], exact(np.zeros(matrix.shape[1]))
    pivots = (rows != 0).argmax(axis=1)
    if len(x) in pivots:
        return None
    x[pivots] = rows[:, -1]
    return x
