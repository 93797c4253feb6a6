"""Rows that are equal, label and costs included, have equal iterates. So each is iterated once."""

from typing import NamedTuple

import numpy as np

from algorithms.lift import Indices, Lift
from svmproblems import Subproblem
from svmproblems.validation import Array

# On fewer rows, sorting would cost a small solve more than merging saves it.
_FEWEST_ROWS = 2000


class Repeats(NamedTuple):
    """The distinct rows of a subproblem, the labeled ones first.

    Attributes:
        rows, y: those rows, and the labels of the labeled ones.
        copies: how many of the problem's rows each stands for.
        kept: their constraints' places in the stack (s1, s2, s3).
        source: for each constraint of the whole stack, its place among the kept ones.
    """

    rows: Lift
    y: Array
    copies: Array
    kept: Indices | slice
    source: Indices | slice


def merged(sub: Subproblem, rows: Lift) -> Repeats:
    problem = sub.problem
    labeled, n = problem.n_labeled, problem.n_rows
    # Wide problems are left whole: their linear system has a row for each row of the data.
    if n < max(_FEWEST_ROWS, problem.n_coefficients):
        return Repeats(rows, problem.y, np.ones(n), slice(None), slice(None))
    cost, unlabeled = sub.step.cost, np.arange(n) >= labeled
    keys = np.vstack([rows.Z[:-1], np.append(problem.y, -cost[n:]), cost[:n], unlabeled])
    order = np.lexsort(keys)
    is_first = np.append(True, np.diff(keys[:, order]).any(axis=0))
    first, place = order[is_first], np.empty(n, dtype=np.int64)
    place[order] = np.cumsum(is_first) - 1
    known = int(np.count_nonzero(first < labeled))
    return Repeats(
        rows=rows._replace(Z=rows.Z.take(first, axis=1)),
        y=problem.y[first[:known]],
        copies=np.bincount(place).astype(float),
        kept=np.append(first, first[known:] + problem.n_unlabeled),
        source=np.append(place, place[labeled:] + len(first) - known),
    )
