from fractions import Fraction

import numpy as np
import pytest

from svmproblems import arithmetic


def exactly(x, w, b):
    return sum(Fraction(a) * Fraction(c) for a, c in zip(x, w, strict=True)) + Fraction(b)


@pytest.mark.parametrize("offset", [0, 1e5, 1.7e12, 1e30, 1e305])
def test_the_error_bound_holds_and_is_sharp_whatever_cancels(offset):
    rng = np.random.default_rng(0)
    X, w = rng.normal(size=(30, 4)), np.array([0.3, -0.3, 0, 1.7])
    X[:, :2] += offset
    value, error = arithmetic.affine(X, w, 0.1)
    for x, computed, bound in zip(X, value, error, strict=True):
        assert abs(exactly(x, w, 0.1) - Fraction(computed)) <= bound <= 1e-11 * (1 + abs(computed))


def test_overflow_has_no_finite_bound():
    _, error = arithmetic.affine(np.array([[1e200, 1e200]]), np.array([1e200, -1e200]), 0.0)
    assert not np.isfinite(error).any()


@pytest.mark.parametrize("seed", range(20))
def test_an_intercept_is_found_between_neighbouring_doubles(seed):
    rng = np.random.default_rng(seed)
    x, w = rng.normal(size=2) + np.array([1.7e12, 0]), rng.normal(size=2)
    *moved, b = arithmetic.with_intercept(w, x, 1.0)
    assert abs(exactly(x, w, 1 - x @ w) - 1) > 1e-7
    assert abs(exactly(x, moved, b) - 1) < 2e-9
    assert moved == pytest.approx(w, rel=1e-8)
