"""A fixed pattern's least norm in rationals, for data on which doubles settle nothing.

It only proposes: the functions of `zero_one` decide what its output shows.
"""

from collections.abc import Callable, Iterator

import numpy as np
from flint import fmpq

from svmproblems import arithmetic
from svmproblems.rational import Rationals, rounded
from svmproblems.validation import Array
from verify.certificates.zero_one import ZeroOnePoint

_ROWS_AT_A_TIME = 50
_MOST_ENTRIES = 2_000_000


def proposals(
    point: ZeroOnePoint, guide: ZeroOnePoint, left: Callable[[], float]
) -> Iterator[tuple[Rationals, Array, Rationals]]:
    """For ever more of the kept rows: the solution, doubles close to it, and its multipliers.

    It starts from the rows that `guide` suggests, and stops when no seconds are `left`.
    """
    problem, rows, waiting = point.problem, np.zeros(0, int), point.kept.copy()
    if len(np.unique(problem.y[waiting])) < 2:
        return
    while waiting.any() and left() > 0:
        support = list(map(int, np.flatnonzero(guide.support)))
        for label in (-1, 1):
            index = np.flatnonzero(waiting & (problem.y == label))
            batch = _ROWS_AT_A_TIME + len(support)
            rows = np.append(rows, index[np.argsort(-guide.u[index], kind="stable")[:batch]])
        if len(rows) * problem.n_coefficients > _MOST_ENTRIES:
            return
        rows = rows[np.argsort(np.abs(guide.u[rows]), kind="stable")]
        method = point.term.exact_method(problem.X[rows], problem.y[rows], support, point.size)
        while method.pivot():
            if left() == 0:
                return
        rho = np.full(problem.n_rows, fmpq(0))
        rho[rows], held = method.rho, rows[method.held[0]]
        found = arithmetic.with_intercept(rounded(method.x[1:]), problem.X[held], problem.y[held])
        yield np.roll(method.x, -1), found, rho
        guide = ZeroOnePoint(problem, found)
        waiting = point.kept & (guide.u > 1e-10)
        waiting[rows] = False
