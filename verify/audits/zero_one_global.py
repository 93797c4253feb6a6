"""Enclose an L0/1 model's global optimum: a search proposes a tree, and the checker decides."""

import time
from dataclasses import replace
from typing import Protocol

from cvxmodels import backends
from svmproblems import GlobalInterval, Status, TooLargeError, ZeroOneProblem
from svmproblems.global_results import GlobalResult
from svmproblems.validation import Array
from verify.audits.intervals import Watcher, combined
from verify.audits.verdicts import Check, Verdict
from verify.audits.zero_one_evidence import PatternEvidence
from verify.certificates.tree import certify_tree

SEARCH = "the search over rows"
# The mixed-integer model closes problems of this size in about a second.
_FEW_ROWS, _FEW_SECONDS = 60, 3.0


class TreeSearch(Protocol):
    def __call__(
        self, problem: ZeroOneProblem, seconds: float, *, start: Array, progress: Watcher | None
    ) -> GlobalResult: ...


def enclose(
    evidence: PatternEvidence, seconds: float, search: TreeSearch | None, watcher: Watcher | None
) -> tuple[GlobalInterval, list[Check], list[str]]:
    """The interval, what speaks against the search, and notes. The evidence gets every point."""
    problem = evidence.point.problem
    if search is None:
        return evidence.enclose(seconds), [], []
    # The reference goes first, so that it does not start from the search's point.
    is_small = problem.n_rows <= _FEW_ROWS and seconds > 0
    claimed = _reference(evidence, min(seconds / 4, _FEW_SECONDS)) if is_small else None
    left = max(seconds - (claimed.seconds if claimed else 0.0), seconds / 2)
    try:
        result = search(problem, left, start=evidence.best.coefficients, progress=watcher)
    except TooLargeError as error:
        nothing = _unproved(evidence, 0.0, Status.FAILED, 0.0)
        if claimed is None or claimed.status is not Status.CONVERGED:
            claimed = _reference(evidence, left)
        return combined(nothing, claimed), [], [f"No bound is verified: {error}."]
    evidence.offer_point(result.coefficients)
    proved, checks = _checked(evidence, result)
    return combined(proved, claimed), checks, []


def _reference(evidence: PatternEvidence, seconds: float) -> GlobalInterval | None:
    """The mixed-integer model, if its solver is installed."""
    from cvxmodels.zero_one_norms import norm_of

    if not backends.installed(norm_of(evidence.point.problem).mixed_integer_solver):
        return None
    return evidence.enclose(seconds)


def _checked(evidence: PatternEvidence, result: GlobalResult) -> tuple[GlobalInterval, list[Check]]:
    started = time.perf_counter()
    try:
        certificate = certify_tree(evidence.point.problem, result.witness)
    except KeyboardInterrupt:
        return _unproved(evidence, result.lower, Status.INTERRUPTED, result.seconds), []
    seconds = result.seconds + time.perf_counter() - started
    if not certificate.holds:
        name, note = "the search's tree proves its bound", f"it is rejected: {certificate.flaw}"
        check = Check(name, evidence.point.term.equation, 1.0, 0.0, Verdict.INCONCLUSIVE, note)
        return _unproved(evidence, 0.0, Status.FAILED, seconds), [check]
    lower, leaves = max(result.witness.lower, 0.0), certificate.leaves
    interval = _unproved(evidence, lower, result.status, seconds)
    proof = f"a tree of {leaves:,} leaves" if leaves > 1 else "a tree of one leaf"
    return replace(interval, verified=lower, proof=proof, witness=result.witness), []


def _unproved(
    evidence: PatternEvidence, lower: float, status: Status, seconds: float
) -> GlobalInterval:
    return GlobalInterval(
        lower=lower,
        upper=evidence.best.objective,
        coefficients=evidence.best.coefficients,
        status=status,
        solver=SEARCH,
        seconds=seconds,
    )
