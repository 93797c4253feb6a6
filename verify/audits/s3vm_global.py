"""Enclose the S3VM's global optimum: by verified bounds on ever smaller regions, then by SCIP."""

import heapq
import itertools
import math
import time
from typing import NamedTuple

import numpy as np

import cvxmodels
from cvxmodels import backends
from cvxmodels.exact_terms import require_terms
from svmproblems import GlobalInterval, MissingExtraError, S3VMProblem, Status, TooLargeError
from svmproblems.errors import UnsupportedError
from svmproblems.global_results import GlobalProgress
from svmproblems.validation import Array
from verify.audits.answers import offer_all
from verify.audits.grades import CLOSED
from verify.audits.intervals import Watcher, combined
from verify.audits.s3vm_references import InnerSolver, S3VMReferences
from verify.certificates import s3vm
from verify.certificates.gap import Bracket
from verify.certificates.relaxation import Region

_MOST_OPEN_BYTES = 300e6
_FIRST_SECONDS = 10.0  # that references may spend on the first bound, however short the limit


class Enclosed(NamedTuple):
    """The interval, the points that were found, and why SCIP had no part, if it had none."""

    interval: GlobalInterval
    points: list[Array]
    notes: tuple[str, ...] = ()


def enclose(
    problem: S3VMProblem,
    seconds: float,
    start: Array,
    *,
    solver: str | None,
    proposer: InnerSolver | None,
    watcher: Watcher | None,
) -> Enclosed:
    """`proposer`, and then `solver`, are asked for the regions' multipliers."""
    obstacle = _obstacle(problem)
    search = RegionSearch(problem, start, solver, proposer)
    proved = search.run(seconds if obstacle else seconds / 2, watcher)
    if proved.status in (Status.CONVERGED, Status.INTERRUPTED) or not seconds:
        return Enclosed(proved, [search.point])
    if not obstacle:
        try:
            left = max(seconds - proved.seconds, 0.0)
            claimed = cvxmodels.solve_s3vm_exactly(problem, left, start=search.point)
        except TooLargeError as error:
            obstacle = str(error)
        except KeyboardInterrupt:
            return Enclosed(search.interval(Status.INTERRUPTED), [search.point])
        else:
            points = [x for x in (search.point, claimed.coefficients) if x is not None]
            notes = ("SCIP failed on this model.",) if claimed.status is Status.FAILED else ()
            return Enclosed(combined(proved, claimed), points, notes)
    return Enclosed(proved, [search.point], (f"SCIP gave no bound: {obstacle.rstrip('.')}.",))


def _obstacle(problem: S3VMProblem) -> str:
    try:
        require_terms(problem, False)
        backends.require("SCIP")
    except (UnsupportedError, MissingExtraError) as error:
        return str(error)
    return ""


class RegionSearch:
    """Always splits the region with the least bound, so that the least of all keeps rising.

    Attributes:
        point, upper: the best point so far, and a number that its objective is not above.
    """

    def __init__(
        self, problem: S3VMProblem, start: Array, solver: str | None, proposer: InnerSolver | None
    ) -> None:
        self.problem, self._solver, self._proposer = problem, solver, proposer
        self.point, self.upper = start, s3vm.enclose_objective(problem, start).high
        self._order, self._started = itertools.count(), time.perf_counter()
        # A region waits with its parent's bound, and stays until its own parts are in its place.
        self._open = [(0.0, next(self._order), Region.whole(problem))]
        self._least_closed, self._solved = math.inf, 0

    @property
    def lower(self) -> float:
        return min(self._least_closed, self._open[0][0] if self._open else math.inf)

    def run(self, seconds: float, watcher: Watcher | None = None) -> GlobalInterval:
        """The first region is bounded whatever the limit. At Ctrl-C it returns what it has."""
        left = backends.countdown(seconds)
        most = _MOST_OPEN_BYTES / (
            1000 + 8 * self.problem.n_rows + 32 * self.problem.n_coefficients
        )
        try:
            while self._open and not self._is_closed(self._open[0][0]):
                if self._solved and not left():
                    return self.interval(Status.TIME_LIMIT)
                if len(self._open) > most:
                    return self.interval(Status.ITERATION_LIMIT)
                self._advance(left() if self._solved else max(left(), _FIRST_SECONDS))
                if watcher is not None:
                    watcher(GlobalProgress(self.lower, self.upper, self._solved, self._seconds()))
        except KeyboardInterrupt:
            return self.interval(Status.INTERRUPTED)
        return self.interval(Status.INACCURATE)

    def interval(self, if_open: Status) -> GlobalInterval:
        closed = self.upper <= self.lower * (1 + CLOSED)
        proof = f"{self._solved:,} convex relaxations" if self._solved > 1 else "a relaxation"
        return GlobalInterval(
            lower=self.lower,
            upper=self.upper,
            coefficients=self.point,
            status=Status.CONVERGED if closed else if_open,
            solver="the search over regions",
            seconds=self._seconds(),
            verified=self.lower,
            proof=proof,
        )

    def _seconds(self) -> float:
        return time.perf_counter() - self._started

    def _is_closed(self, bound: float) -> bool:
        return self.upper <= bound * (1 + CLOSED / 2)

    def _advance(self, seconds: float) -> None:
        inherited, _, region = self._open[0]
        bracket = self._bracket(region, seconds)
        bound = max(inherited, region.bound(bracket.lower))
        parts: tuple[Region, ...] = ()
        if bracket.point is not None and not self._is_closed(bound):
            w = bracket.point.astype(float)
            if (objective := s3vm.enclose_objective(self.problem, w).high) < self.upper:
                self.point, self.upper = w, objective
            with np.errstate(all="ignore"):
                parts = () if self._is_closed(bound) else region.split(w)
        if not parts:
            self._least_closed = min(self._least_closed, bound)
        for part in parts:
            heapq.heappush(self._open, (bound, next(self._order), part))
        heapq.heappop(self._open)  # last, so that Ctrl-C never leaves a region uncovered
        self._solved += 1

    def _bracket(self, region: Region, seconds: float) -> Bracket:
        bracket = Bracket(region.subproblem(), CLOSED / 4)
        references = S3VMReferences(self._solver, seconds)
        if self._proposer is not None:
            offer_all(bracket, [self._proposer(bracket.sub)])
        if bracket.point is None:
            references.solve(bracket, "a region")
        if bracket.point is not None and not self._is_closed(region.bound(bracket.lower)):
            references.settle(bracket, bracket.best, "a region")
        return bracket
