"""Sums of products in doubles that survive cancellation. It knows nothing of the models."""

import math
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from svmproblems.rational import exact, rounded
from svmproblems.validation import Array

EPSILON = float(np.finfo(float).eps)
_UNDERFLOW = 1e-300
_SHARP = 1e-11
# The most units in the last place by which `with_intercept` moves a weight: a relative 4e-9.
_MOST_STEPS = 2**24


def affine(X: Array, w: Array, b: float) -> tuple[Array, Array]:
    """X @ w + b, and a bound on each entry's error, which is below 1e-11 (1 + its size).

    A row whose terms overflow has an infinite or NaN error.
    """
    if not w.all():
        X, w = X[:, w != 0], w[w != 0]
    share = (len(w) + 2) * EPSILON
    with np.errstate(all="ignore"):
        value, size = X @ w + b, np.abs(X) @ np.abs(w) + abs(b)
        error = share * size + _UNDERFLOW

        def blunt() -> NDArray[np.bool_]:
            return np.isfinite(size) & ~(error <= _SHARP * (1 + np.abs(value)))

        if (rows := blunt()).any():
            value[rows] = _compensated(X[rows], w, b)
            error[rows] = EPSILON * np.abs(value[rows]) + share**2 * size[rows] + _UNDERFLOW
        if (rows := blunt()).any():
            value[rows] = rounded(exact(X[rows]) @ exact(w) + exact(b))
            error[rows] = EPSILON * np.abs(value[rows]) + _UNDERFLOW
    return value, error


def _compensated(X: Array, w: Array, b: float) -> Array:
    """As if in twice the precision: Ogita, Rump and Oishi's Dot2."""

    def halves(a: Array) -> tuple[Array, Array]:
        spread = (2.0**27 + 1) * a
        high = spread - (spread - a)
        return high, a - high

    total, lost = np.full(len(X), b), np.zeros(len(X))
    for x, weight in zip(X.T, w, strict=True):
        (x1, x2), (w1, w2), product = halves(x), halves(weight), x * weight
        before, total = total, total + product
        added = total - before
        lost += ((before - (total - added)) + (product - added)) + (
            x2 * w2 - (((product - x1 * w1) - x2 * w1) - x1 * w2)
        )
    return total + lost


def with_intercept(w: Array, x: Array, value: float) -> Array:
    """(w, b) in doubles with w'x + b = value, as nearly as moving w's last digits allows.

    Where x is a timestamp, b is so large that neighbouring doubles are 1e-5 or more apart. A step
    in a weight's last place moves w'x by a different amount, and some count of each nearly cancels.
    """
    w = w.copy()
    with np.errstate(all="ignore"):
        b, terms = float(value - x @ w), np.abs(x * w)
        if not _SHARP < EPSILON * terms.sum() < 1e280:
            return np.append(w, b)
    wanted = Fraction(value) - sum(Fraction(a) * Fraction(c) for a, c in zip(x, w, strict=True))
    for j in np.argsort(-terms)[: min(3, np.count_nonzero(terms))]:
        if not (grid := Fraction(math.ulp(float(wanted)))) > _SHARP:
            break
        step = math.ulp(w[j])
        moved = w[j] + step * _steps(Fraction(step) * Fraction(x[j]) / grid, wanted / grid)
        wanted -= (Fraction(moved) - Fraction(w[j])) * Fraction(x[j])
        w[j] = moved
        if abs(wanted - Fraction(float(wanted))) <= _SHARP:
            break
    return np.append(w, float(wanted))


def _steps(step: Fraction, target: Fraction) -> int:
    """A small k for which k · step − target is nearly whole, by Euclid's algorithm."""
    k, miss = 0, target - round(target)
    (count, size), (next_count, next_size) = (0, Fraction(1)), (1, step - round(step))
    while next_size:
        times = round(miss / next_size)
        if abs(k + times * next_count) > _MOST_STEPS:
            break
        k, miss = k + times * next_count, miss - times * next_size
        times = round(size / next_size)
        count, next_count = next_count, count - times * next_count
        size, next_size = next_size, size - times * next_size
    return k
