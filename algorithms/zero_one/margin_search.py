"""The ℓ2 model's finish, which is a hard-margin SVM, and its search by simulated annealing."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from algorithms.branch import active_set
from algorithms.branch.annealing import Annealing
from algorithms.branch.frame import MOST_FEATURES, Frame
from algorithms.lift import Mask
from algorithms.zero_one.duality import has_least_norm
from algorithms.zero_one.search import PatternSearch
from svmproblems import ZeroOneProblem, arithmetic, rational
from svmproblems.rational import Rationals, exact
from svmproblems.validation import Array

# What an effort of 1 buys: this much of `System.work`, or so much an entry of X with no gain.
_WORK, _PATIENCE, _LEAST_PATIENCE = 2.5e9, 2e5, 1e8
_WIDE = 100


class MarginSearch(PatternSearch):
    """The search for ½‖w‖². The best w lies in the span of the rows, so wide data are rotated."""

    name = "ADMM with QP finish"

    def __init__(self, problem: ZeroOneProblem) -> None:
        super().__init__(problem)
        self._axes: Array | None = None
        if problem.n_features > max(problem.n_rows, _WIDE) and problem.n_rows <= MOST_FEATURES:
            self._axes, R = np.linalg.qr((problem.X - problem.X[0]).T)
            problem = replace(problem, X=R.T)
        self._frame = Frame(problem)
        self._basis = active_set.new_basis(self._frame.system)
        self._best: Array | None = None

    def is_proved(self) -> bool:
        problem, rows = self._problem, np.flatnonzero(self.rho)

        def exact_rho() -> Rationals | None:
            """From AA'ρ + by = e and y'ρ = 0 on the rows that are held."""
            A, y = exact(problem.X[rows] * problem.y[rows, None]), exact(problem.y[rows])
            system = np.vstack([np.column_stack([rational.product(A, A.T), y]), exact([*y, 0])])
            solved = rational.solve(system, exact([1] * len(rows) + [0]))
            return None if solved is None else solved[:-1]

        return has_least_norm(problem, self.coefficients, self.rho, rows, exact_rho)

    def explore(self, effort: float, seed: int, stop: Callable[[], bool]) -> None:
        system = self._frame.system
        annealing = Annealing(system, seed)
        if self._best is not None:
            annealing.offer(self._best)
        patience = effort * max(_PATIENCE * system.A.size, _LEAST_PATIENCE)
        annealing.improve(effort * _WORK, patience, stop)
        x = annealing.point
        self._fix_pattern(1 - (system.A @ x)[self._frame.position], active_set.norm(system, x))

    def _solve_pattern(self, kept: Mask, bound: float) -> float:
        frame, system, basis = self._frame, self._frame.system, self._basis
        active_set.reset(system, basis)
        cutoff = min(2 * bound + self.objective, 1e290)
        if not active_set.solve(system, basis, kept[frame.index].astype(float), cutoff):
            return np.inf
        x, held = basis.vectors[active_set.POINT].copy(), basis.held[: basis.counts[0]]
        rho, coefficients = np.zeros(len(kept)), frame.coefficients(x)
        rho[frame.index[held]] = np.maximum(basis.vectors[active_set.DUAL, : len(held)], 0)
        if self._axes is not None:
            w = self._axes @ coefficients[:-1]
            coefficients = arithmetic.with_intercept(w, self._problem.X[0], coefficients[-1])
        if self._keep(coefficients, rho, kept):
            self._best = x[: system.A.shape[1]]
        return self.objective
