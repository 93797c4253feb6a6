"""The suite's cases of the L0/1 models."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from svmproblems import ZeroOneProblem
from svmproblems.terms import Norm
from verify.models.small_rows import Entry, small_rows, uneven


def problems() -> Iterator[Entry]:
    def problem(seed: int, rows: int = 30, features: int = 3, c: float = 1.0) -> ZeroOneProblem:
        return ZeroOneProblem(*small_rows(seed, rows, features, bend=0.0), c)

    base = problem(31)
    X, y = base.X, base.y
    yield "easy", "30 rows, 3 features", problem(30), 0.5
    yield "separable", "no row need be given up", replace(base, X=X + 2 * y[:, None]), 0.5
    yield "large_c", "a row costs 10", problem(32, c=10), 4.0
    yield "duplicate_rows", "each row twice", ZeroOneProblem(np.tile(X, (2, 1)), np.tile(y, 2)), 0.5
    yield "duplicate_columns", "w is not unique", replace(base, X=np.tile(X, 2)), 0.5
    yield "wide", "25 features for 12 rows", problem(33, 12, 25), 0.5
    yield "bad_scaling", "columns of size 0.05 to 100", replace(base, X=X * [100, 1, 0.05]), 0.5
    yield "ties", "whole numbers: many rows on the margin", replace(base, X=X.round()), 0.5


def sibling_problems() -> Iterator[Entry]:
    # With few features, the rows on the margin fix the same point whatever the norm.
    X, y = small_rows(46, 30, 12, bend=0.0)
    for norm in Norm.choices:
        suffix = "" if norm == ZeroOneProblem.norm else f"_{norm}"
        if suffix:
            yield f"norm{suffix}", f"the norm {norm}", ZeroOneProblem(X, y, 2.0, norm), 0.5
        priced = ZeroOneProblem(X, y, 2 * uneven(30), norm)
        yield f"row_costs{suffix}", "a price for each row, some of them zero", priced, 0.5
