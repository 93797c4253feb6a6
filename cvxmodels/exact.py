"""The S3VM's global optimum, for a polyhedral penalty as in (11) or the ℓ0 of (10), as a MIQP."""

import heapq
import itertools
import math
import time
from collections.abc import Callable

import numpy as np

from cvxmodels import backends, dca
from cvxmodels.exact_forms import Forms, entries
from cvxmodels.exact_model import Choices, MixedIntegerModel
from cvxmodels.exact_terms import penalty_value, require_terms
from cvxmodels.s3vm import unpenalised_objective
from cvxmodels.sizes import first_iteration_seconds, model_entries
from svmproblems import GlobalInterval, S3VMProblem, Status, validation
from svmproblems.rational import Rationals, exact
from svmproblems.validation import Array

# The relative width at which an interval counts as closed.
CLOSED = 1e-6
# Where the objective is tiny, a margin that is missed by a rounding error outweighs it.
_STRETCHES = 1.0, 1 + 1e-9, 1 + 1e-7
_SMALLEST_OBJECTIVE = 1e-250


def solve_s3vm_exactly(
    problem: S3VMProblem, time_limit: float = 60.0, *, l0: bool = False, start: Array | None = None
) -> GlobalInterval:
    """Enclose the global optimum of the problem, or with `l0` that of (10), on SCIP.

    The lower end is the solver's claim, and is not verified. `start` is any known point; a good one
    tightens the big-M values. With no time and no start there is no point, and the interval is
    [0, ∞].
    """
    require_terms(problem, l0)
    backends.require("SCIP")
    time_limit = validation.weight("the exact solver's time limit", time_limit, may_be_zero=True)
    started, left = time.perf_counter(), backends.countdown(time_limit)
    if start is not None:
        start = validation.vector("start", start, problem.n_coefficients)
    w, lower, status, solvers = start, 0.0, Status.TIME_LIMIT, set[str]()
    if first_iteration_seconds(problem) + _loading(problem) + 2e-6 * entries(problem) < left():
        search = _Search(problem, l0, left)
        with np.errstate(all="ignore"):
            search.offer(dca.solve_s3vm(problem, time_limit=left() / 4).w if w is None else w)
        for c in (-1.0, 0.0, 1.0):
            search.offer(np.append(np.zeros(problem.n_coefficients - 1), c))
        lower, status = search.run()
        w, upper, solvers = search.w, search.objective, search.solvers
    else:
        upper = math.inf if w is None else _objective_in_doubles(problem, w, l0)
    return GlobalInterval(
        lower=lower,
        upper=upper,
        coefficients=w,
        status=status,
        solver=" and ".join(sorted(solvers, reverse=True)) or "SCIP",
        seconds=time.perf_counter() - started,
    )


def _objective_in_doubles(problem: S3VMProblem, w: Array, l0: bool) -> float:
    """For when there is no time to state the model exactly."""
    with np.errstate(all="ignore"):
        value = unpenalised_objective(dca.linearise(problem, w), w) + penalty_value(problem, w, l0)
    return math.inf if math.isnan(value) else value


def _loading(problem: S3VMProblem) -> float:
    """Roughly the seconds that CVXPY takes to hand SCIP a model, before SCIP's clock starts."""
    return 5e-6 * model_entries(problem)


class _Search:
    """One MIQP; or, where some choices have no big-M, a best-first tree of them.

    Attributes:
        w, objective: the best point so far, and its objective, recounted exactly.
        solvers: those on whose bounds the lower end rests.
    """

    def __init__(self, problem: S3VMProblem, l0: bool, left: Callable[[], float]) -> None:
        self.forms, self.l0, self.left = Forms(problem), l0, left
        self.w: Array | None = None
        self.objective = math.inf
        self.solvers: set[str] = set()
        self._polished: list[Choices] = []

    def offer(self, w: Array) -> None:
        if np.isfinite(w).all() and (value := self.forms.objective(w, self.l0)) < self.objective:
            self.w, self.objective = w, value

    def run(self) -> tuple[float, Status]:
        """The lower bound and the status."""
        order, loading = itertools.count(), _loading(self.forms.problem)
        open_nodes = [(0.0, next(order), Choices())]
        leaves, endings = math.inf, set[Status]()
        while (
            open_nodes
            and open_nodes[0][0] < self.objective * (1 - CLOSED / 2)
            and _SMALLEST_OBJECTIVE < self.objective < math.inf
            and Status.TIME_LIMIT not in endings
        ):
            (bound, _, choices), known = heapq.heappop(open_nodes), self.objective
            model = MixedIntegerModel(self.forms, known, self.l0, choices)
            outcome, w = model.solve(lambda: max(0.0, self.left() - loading))
            self.solvers.add(outcome.solver)
            if outcome.infeasible and choices != Choices():
                continue  # this branch holds nothing as good as the incumbent
            endings.add(outcome.status)
            if w is not None:
                self._polish(model, w)
            if self.objective < known / 10 and outcome.status is not Status.TIME_LIMIT:
                children = [choices]  # it was scaled for an objective that is far too large
            else:
                bound = max(bound, outcome.bound)
                children = [] if w is None else model.branches(w)
            for child in children:
                heapq.heappush(open_nodes, (bound, next(order), child))
            if not children:
                leaves = min(leaves, bound)
        lower = min([leaves, *(node[0] for node in open_nodes)])
        if lower > self.objective * (1 + CLOSED):  # a bound above a real point is worthless
            return 0.0, Status.FAILED
        lower = min(lower, self.objective)
        if self.objective <= lower * (1 + CLOSED):
            return lower, Status.CONVERGED
        causes = (status for status in (Status.TIME_LIMIT, Status.FAILED) if status in endings)
        return lower, next(causes, Status.INACCURATE)

    def _polish(self, model: MixedIntegerModel, w: Rationals) -> None:
        """SCIP's point is only as good as its cutting planes: solve its convex piece again."""
        self._offer_rounded(w)
        if (piece := model.piece_at(w)) in self._polished or self.objective < _SMALLEST_OBJECTIVE:
            return
        convex, known = (
            MixedIntegerModel(self.forms, self.objective, self.l0, piece),
            self.objective,
        )
        if (polished := convex.solve(backends.countdown(max(self.left(), 0.5)))[1]) is not None:
            self._offer_rounded(polished)
        if self.objective >= known / 10:
            self._polished.append(piece)

    def _offer_rounded(self, w: Rationals) -> None:
        for stretch in exact(_STRETCHES):
            for point in self.forms.nearby_doubles(stretch * w):
                self.offer(point)
