"""Enclose the S3VM's global optimum: by verified bounds on ever smaller regions, then by SCIP."""

import heapq
import itertools
import math
import time
from dataclasses import replace
from typing import NamedTuple

import numpy as np

import cvxmodels
from cvxmodels import backends
from cvxmodels.exact_terms import require_terms
from cvxmodels.semidefinite import propose, setup_seconds
from svmproblems import GlobalInterval, MissingExtraError, S3VMProblem, Status, TooLargeError
from svmproblems.errors import UnsupportedError
from svmproblems.global_results import GlobalProgress
from svmproblems.validation import Array
from verify.audits.answers import offer_all
from verify.audits.grades import CLOSED
from verify.audits.intervals import Watcher, combined
from verify.audits.s3vm_references import InnerSolver, S3VMReferences
from verify.certificates import s3vm, semidefinite
from verify.certificates.gap import Bracket
from verify.certificates.relaxation import Region

_MOST_OPEN_BYTES = 300e6
_MOST_SEMIDEFINITE_ENTRIES = 1e6  # CVXPY needs about 300 bytes for each
_SCIP_SHARE = 0.25  # of the time: its claim is seldom above what the regions verify
_MOST_SETTLINGS = 4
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
    obstacle, notes = _obstacle(problem), list[str]()
    search = RegionSearch(problem, start, solver, proposer)
    left = backends.countdown(seconds)
    ours = backends.countdown(seconds if obstacle else seconds * (1 - _SCIP_SHARE))
    claimed = None
    try:
        if semidefinite.applies(problem) and solver is not None and seconds:
            search.run(ours() / 10, watcher)
            notes += [] if search.is_closed else search.try_semidefinite(ours() * 2 / 3)
        status = search.run(ours(), watcher)
        if not (search.is_closed or obstacle) and seconds:
            try:
                claimed = cvxmodels.solve_s3vm_exactly(problem, left(), start=search.point)
            except TooLargeError as error:
                obstacle = str(error)
    except KeyboardInterrupt:
        status = Status.INTERRUPTED
    if claimed is not None and claimed.status is Status.FAILED:
        obstacle = "it failed on this model"
    if obstacle and not search.is_closed:
        notes.append(f"SCIP gave no bound: {obstacle.rstrip('.')}.")
    found = [] if claimed is None or claimed.coefficients is None else [claimed.coefficients]
    interval = replace(combined(search.interval(status), claimed), seconds=search.seconds)
    return Enclosed(interval, [search.point, *found], tuple(notes))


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
        self._whole = Region.whole(problem, self.upper)
        # A region waits with its parent's bound, and stays until its own parts are in its place.
        self._open = [(0.0, next(self._order), self._whole)]
        self._least_closed, self._solved, self._semidefinite = math.inf, 0, 0.0

    @property
    def lower(self) -> float:
        waiting = self._open[0][0] if self._open else math.inf
        return max(min(self._least_closed, waiting), self._semidefinite)

    @property
    def is_closed(self) -> bool:
        return self.upper <= self.lower * (1 + CLOSED)

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._started

    def run(self, seconds: float, watcher: Watcher | None = None) -> Status:
        """Go on, and say why it stopped. The first region is bounded whatever the limit."""
        left, problem = backends.countdown(seconds), self.problem
        most = _MOST_OPEN_BYTES / (1000 + 8 * problem.n_rows + 32 * problem.n_coefficients)
        while self._open and not self._is_closed(self._open[0][0]):
            if self._solved and not left():
                return Status.TIME_LIMIT
            if len(self._open) > most:
                return Status.ITERATION_LIMIT
            self._advance(left() if self._solved else max(left(), _FIRST_SECONDS))
            if watcher is not None:
                watcher(GlobalProgress(self.lower, self.upper, self._solved, self.seconds))
        return Status.INACCURATE

    def try_semidefinite(self, seconds: float) -> list[str]:
        """Raise the bound by the dual SDP, or say why not."""
        problem, penalty = self.problem, self._whole.minorant
        entries = (problem.n_unlabeled + 20) * problem.n_coefficients**2
        if entries > _MOST_SEMIDEFINITE_ENTRIES:
            return ["The semidefinite bound was left out: too large."]
        if (setup := setup_seconds(problem)) >= seconds:
            return ["The semidefinite bound was left out: too large for the time limit."]
        with np.errstate(all="ignore"):
            dual = semidefinite.SemidefiniteDual(problem, penalty)
            matrices = dual.curvature, dual.pull, dual.B, dual.costs, penalty.slope
            if (proposal := propose(*matrices, seconds - setup / 2)) is not None:
                self._semidefinite = dual.bound(*proposal)
        return [] if self._semidefinite else ["The semidefinite bound could not be verified."]

    def interval(self, if_open: Status) -> GlobalInterval:
        proof = f"{self._solved:,} convex relaxations" if self._solved > 1 else "a relaxation"
        return GlobalInterval(
            lower=self.lower,
            upper=self.upper,
            coefficients=self.point,
            status=Status.CONVERGED if self.is_closed else if_open,
            solver="the search over regions",
            seconds=self.seconds,
            verified=self.lower,
            proof="the semidefinite dual" if 0 < self._semidefinite == self.lower else proof,
        )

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
        # `settle` also stops at a better point, and the bound should be close to that one too.
        for _ in range(_MOST_SETTLINGS):
            if bracket.point is None or self._is_closed(region.bound(bracket.lower)):
                break
            references.settle(bracket, best := bracket.best, "a region")
            if bracket.best is best:
                break
        return bracket
