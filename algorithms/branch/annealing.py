"""Good points, quickly: rounds of simulated annealing over the sets of kept rows."""

from collections.abc import Callable, Generator, Iterator

import numpy as np

from algorithms.branch import guesses, walk
from algorithms.branch.active_set import new_basis
from algorithms.branch.frame import System
from algorithms.branch.walk import BEST, CURRENT, TRIAL, Walk
from svmproblems.validation import Array

_STAGES = 12
_HOT, _COLD = 1.5, 0.2  # temperatures, in units of a row's cost
_FIRST_MOVES, _MOST_MOVES, _GROWTH = 15, 1500, 1.25  # of a stage
_WORK_A_CALL = 2e8
_SLIDING = 0.5
_LARGE = 10_000  # entries, from which a smooth descent is cheap beside the walk


class Annealing:
    """The best point so far, which starts as the better constant classifier.

    It depends only on the seed and on the work asked for, never on a clock.
    """

    def __init__(self, system: System, seed: int = 0) -> None:
        (m, width), self._system = system.A.shape, system
        self._rng = np.random.default_rng(seed)
        self._walk = Walk(
            new_basis(system),
            new_basis(system),
            np.zeros((4, m)),
            np.full(2, np.inf),
            np.zeros(width),
            np.zeros(width),
            np.zeros(width),
            np.zeros(walk.BINS + 1),
            self._rng.integers(1, 2**31 - 1, 1),
        )
        self._d = len(system.penalty) - 1
        self._y = system.A[:, self._d]
        for sign in (1.0, -1.0):
            self.offer(sign * np.eye(width)[self._d])
        self._ceiling = self.objective
        self._calls = self._rounds()

    @property
    def objective(self) -> float:
        return float(self._walk.objectives[BEST])

    @property
    def point(self) -> Array:
        return self._walk.best.copy()

    def offer(self, x: Array) -> None:
        """Keep a point from elsewhere, if it is better."""
        if (objective := walk.recount(self._system, x)) < self.objective:
            self._walk.objectives[BEST], self._walk.best[:] = objective, x

    def run(self, work: float) -> Iterator[None]:
        """Spend about so much of `System.work`, pausing every few hundredths of a second."""
        end = self._system.work[0] + work
        while self._system.work[0] < end and self.objective > 0:
            yield next(self._calls)

    def improve(self, work: float, patience: float, stop: Callable[[], bool]) -> None:
        """Run until the work is spent, `patience` of it has gained nothing, or `stop` says so."""
        done = self._system.work
        record, gained = self.objective, done[0]
        for _ in self.run(work):
            if self.objective < record:
                record, gained = self.objective, done[0]
            if done[0] - gained > patience or stop():
                return

    def _rounds(self) -> Iterator[None]:
        system, rng, moves, number = self._system, self._rng, float(_FIRST_MOVES), 0
        price = float(np.median(system.costs[system.costs > 0]))
        batch = 1
        while True:
            self._start((yield from self._guess(number)))
            yield
            sliding = _SLIDING * rng.uniform(0.2, 1.8)
            for heat in np.geomspace(_HOT * rng.uniform(0.5, 1.5), _COLD, _STAGES):
                left = int(moves)
                while left > 0:
                    before, count = system.work[0], min(left, batch)
                    temperature = heat * min(price, self.objective)
                    walk.advance(system, self._walk, count, temperature, sliding)
                    left -= count
                    each = (system.work[0] - before) / count
                    batch = int(np.clip(_WORK_A_CALL / each, 1, 4 * batch))
                    batch = min(batch, _MOST_MOVES)
                    yield
            moves, number = min(moves * _GROWTH, _MOST_MOVES), number + 1

    def _guess(self, number: int) -> Generator[None, None, Array]:
        """Where a round starts: a fit of all rows, later of a random few, or the best point."""
        system, rng, m = self._system, self._rng, len(self._system.A)
        if number % 3 == 2:
            return self.point
        size = m if number == 0 else int(min(m, 4) * (m / min(m, 4)) ** rng.random())
        x = guesses.least_squares(system, rng.permutation(m)[:size])
        if (system.A.size > _LARGE and number % 3 == 0) or number % 6 == 4:
            for width in guesses.widths(rng):
                yield
                x = guesses.smoothed(system, x, width)
        return x

    def _start(self, x: Array) -> None:
        """Scale x as suits it best, and go to the solution of the rows that it then keeps."""
        system, state = self._system, self._walk
        margins = system.A @ x
        order = np.argsort(margins, kind="stable")
        size = system.penalty * x[: self._d + 1]
        with np.errstate(all="ignore"):
            ordered, costs = margins[order], system.costs[order]
            norms = size @ size / 2 / ordered**2 if system.squared else np.abs(size).sum() / ordered
            totals = np.where(ordered > 1e-9, norms + np.cumsum(costs) - costs, np.inf)
        least = int(totals.argmin())
        state.objectives[CURRENT] = np.inf
        if np.isfinite(totals[least]):
            self.offer(x / ordered[least])
            state.rows[TRIAL] = margins >= ordered[least]
            walk.settle(system, state, 2 * totals[least] + self._ceiling)
        if state.objectives[CURRENT] == np.inf:
            state.rows[TRIAL] = self._y == self._rng.choice((-1, 1))
            walk.settle(system, state, self._ceiling)
