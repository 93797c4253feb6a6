"""The whole search: good points by annealing, in turn with passes for ever higher lower bounds."""

import functools
import math
import time
from collections.abc import Callable, Generator, Iterator

import numpy as np

from algorithms.blas import single_thread
from algorithms.branch.annealing import Annealing
from algorithms.branch.descent import GAP
from algorithms.branch.frame import Frame
from algorithms.branch.passes import Pass, Replay
from algorithms.branch.targets import Targets
from svmproblems import Status, ZeroOneProblem, validation
from svmproblems.global_results import GlobalProgress, GlobalResult
from svmproblems.validation import Array
from svmproblems.witness_tree import LEAF, TreePiece, TreeWitness

TOLERANCE = 1e-6
"""The search has converged when its interval is within this share of its upper end."""

_MOST_BYTES = 200e6  # of a tree that is held; a larger one is replayed
_EVEN_WORK = 3e9  # annealing matches the passes' work up to here, and then falls behind


def solve_zero_one_exact(
    problem: ZeroOneProblem,
    seconds: float = 60.0,
    *,
    start: Array | None = None,
    seed: int = 0,
    progress: Callable[[GlobalProgress], None] | None = None,
    clock: Callable[[], float] = time.perf_counter,
) -> GlobalResult:
    """The global minimum of the 0/1 objective, or an interval around it, with a witness.

    The clock decides only where the search stops. At Ctrl-C it returns what it has.

    Args:
        seconds: the time limit, which may be infinite. Compiling and sorting the rows come first.
        start: a known (w, b). None is needed.
        seed: of the annealing.
        progress: called every few hundredths of a second.
        clock: `time.process_time` makes the limit one of CPU seconds.
    """
    if seconds != math.inf:
        seconds = validation.weight("seconds", seconds, may_be_zero=True)
    seed = int(validation.weight("seed", seed, may_be_zero=True))
    if start is not None:
        start = validation.vector("start", start, problem.n_coefficients)
    frame = Frame(problem)
    _compile()
    started, status = clock(), Status.INACCURATE
    with single_thread():
        ladder = _Ladder(frame, seed)
        if start is not None:
            ladder.points.offer(frame.point(start))
        try:
            for _ in ladder.climb():
                elapsed = clock() - started
                if progress is not None:
                    lower, upper = ladder.witness.lower, ladder.points.objective
                    progress(GlobalProgress(lower, upper, ladder.nodes, elapsed))
                if elapsed >= seconds:
                    status = Status.TIME_LIMIT
                    break
        except KeyboardInterrupt:
            status = Status.INTERRUPTED
        coefficients, upper = frame.answer(ladder.points.point)
    lower = ladder.witness.lower
    return GlobalResult(
        lower=lower,
        upper=upper,
        coefficients=coefficients,
        status=Status.CONVERGED if upper - lower <= TOLERANCE * upper else status,
        witness=ladder.witness,
        nodes=ladder.nodes,
        seconds=clock() - started,
    )


@functools.cache
def _compile() -> None:
    """Load or compile the kernels, so that the time limit is spent on the search."""
    frame = Frame(ZeroOneProblem(np.array([[0.0], [1.0]]), np.array([1.0, -1.0])))
    points = Annealing(frame.system)
    for _ in range(2):  # a start, and then a move
        list(points.run(1))
    next(iter(Pass(frame, 0.5, 1.0)))


class _Ladder:
    """The state of the search.

    Attributes:
        witness: the tree of the best finished pass. At first it is one leaf, which proves 0.
    """

    def __init__(self, frame: Frame, seed: int) -> None:
        self.frame, self.points, self.nodes = frame, Annealing(frame.system, seed), 0
        none, root = np.zeros(0, np.int32), np.array([LEAF], np.int32)
        leaf = TreePiece(
            root, np.zeros(1, np.int32), none, np.zeros(0), none, np.zeros(0, np.int64)
        )
        self.witness = TreeWitness(0.0, (leaf,))
        costs = frame.system.costs
        self._targets = Targets(float(np.median(costs[costs > 0])))

    def climb(self) -> Iterator[None]:
        """Run until the last pass is done, pausing every few hundredths of a second."""
        work, targets, annealed = self.frame.system.work, self._targets, 0.0
        while self.witness.lower < self.points.objective * (1 - 2 * GAP):
            before = int(work[0])
            due = min(targets.aim, _EVEN_WORK * (targets.aim / _EVEN_WORK) ** 0.4)
            yield from self.points.run(due - annealed)
            annealed += work[0] - before
            before = int(work[0])
            target, patience = targets.next(self.witness.lower, self.points.objective * (1 - GAP))
            finished = yield from self._prove(target, patience)
            if finished and target >= self.points.objective * (1 - GAP):
                return
            targets.record(target, float(work[0] - before), finished)

    def _prove(self, target: float, patience: float) -> Generator[None, None, bool]:
        """One pass. False if it is given up."""
        upper, nodes, size = self.points.objective, self.nodes, 0
        run = Pass(self.frame, target, upper, patience)
        held: list[TreePiece] = []
        for piece in run:
            if run.upper < self.points.objective:
                self.points.offer(run.point)
            if piece is not None:
                size += sum(array.nbytes for array in piece)
                held.append(piece)
            if size > _MOST_BYTES:
                held.clear()
            self.nodes = nodes + run.nodes
            if run.done and run.lower > self.witness.lower:
                pieces = tuple(held) or Replay(self.frame, target, upper)
                self.witness = TreeWitness(run.lower, pieces)
            yield
        return run.done
