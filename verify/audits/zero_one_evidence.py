"""Gather multipliers for an L0/1 answer and points against it. Every proposal is verified."""

import contextlib
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cvxmodels import backends
from svmproblems import GlobalInterval, Status, TooLargeError, rational
from svmproblems.rational import Rationals
from svmproblems.validation import Array
from svmproblems.zero_one_records import ZeroOneResult
from verify.audits.references import References
from verify.certificates import zero_one as certificates
from verify.certificates import zero_one_rational
from verify.certificates.zero_one import ZeroOnePoint

# On a small problem, a little branching finds better points that ramp descents miss.
_FEW_ROWS, _FEW_NODES, _FEW_SECONDS = 120, 200, 5.0
# The rational method is no reference, so it runs even when those have no time.
_LEAST_EXACT_SECONDS = 2.0


@dataclass(frozen=True, eq=False)
class Refutation:
    """A point that keeps the answer's rows with a smaller norm: in doubles, or else Fractions."""

    coefficients: NDArray[Any]
    norm: float


@dataclass(frozen=True, kw_only=True)
class PatternOpinion:
    """One solve of the fixed pattern, by the reference's own count and not the certificate's.

    Attributes:
        norm: the norm's term as the solver gave it.
        saving: the share of the answer's that this saves, once it keeps the same rows.
    """

    solver: str
    norm: float
    saving: float


class PatternEvidence:
    """What is known for and against one point.

    Attributes:
        certificate, source: from the best multipliers so far, and who proposed them.
        refutation: a point that keeps the same rows with a smaller norm, if one is in hand.
        best: the point with the least objective, of any pattern.
        opinions: every point that CVXPY gave for the fixed pattern, whether it agrees or not.
        disputed_rows: those that the reference and the certificate do not both keep or both lose.
        gamma_is_largest: whether γ* has been maximised over the multipliers.
        searched: whether a search for a point better than the constant came to its end.
        out_of_time: whether the rational method was stopped.
    """

    def __init__(self, point: ZeroOnePoint, tolerance: float, references: References) -> None:
        self.point, self.tolerance, self.references = point, tolerance, references
        self.certificate = certificates.certify(point, certificates.solve_multipliers(point))
        self.source, self.task = "the KKT equations", f"the fixed-pattern {point.term.program}"
        self.refutation: Refutation | None = None
        self.best = point
        self.opinions: list[PatternOpinion] = []
        self.disputed_rows = 0
        self._guide, self.out_of_time = point, False
        self.gamma_is_largest, self.searched = point.is_flat, False
        for b in (1.0, -1.0):
            self.offer_point(np.append(np.zeros_like(point.w), b))

    @property
    def is_stationary(self) -> bool:
        return self.certificate.worst <= self.tolerance and self.refutation is None

    @property
    def is_beaten(self) -> bool:
        return self.best.objective < self.point.objective * (1 - self.tolerance)

    @property
    def is_settled(self) -> bool:
        return self.is_stationary or self.refutation is not None

    def offer_multipliers(self, proposal: Array | Rationals, source: str) -> bool:
        """Keep the multipliers if they prove more. Return whether they prove stationarity."""
        offered, held = certificates.certify(self.point, proposal), self.certificate
        proves = offered.worst <= self.tolerance
        if held.worst <= self.tolerance:
            better = proves and offered.gamma > held.gamma * (1 + 1e-6)
        else:
            better = offered.worst < held.worst
        if better:
            self.certificate, self.source = offered, source
        return proves

    def offer_point(self, coefficients: Array) -> None:
        point = self.point
        if not np.isfinite(coefficients).all():
            return
        given = ZeroOnePoint(point.problem, coefficients, point.margin)
        for rival in filter(None, [given, certificates.tightened(point, coefficients)]):
            if rival.objective < self.best.objective:
                self.best = rival
            if rival.size < self._guide.size and rival.kept[point.kept].all():
                self._guide = rival
            least = self.refutation is None or rival.norm < self.refutation.norm
            if least and certificates.is_refuted_by(point, rival, self.tolerance):
                self.refutation = Refutation(rival.coefficients, rival.norm)

    def settle(self) -> None:
        """Ask the references, and then exact arithmetic, for what the verdict and grade need."""
        self.offer_point(self.point.coefficients)  # scaling alone may improve it
        if reference := self.references.solver:
            self._solve_fixed_pattern(reference)
        if not self.is_settled:
            self._solve_in_rationals()
        if reference:
            self._grade()

    def _solve_fixed_pattern(self, reference: str) -> None:
        from cvxmodels import zero_one
        from cvxmodels.zero_one_norms import norm_of

        point, problem = self.point, self.point.problem
        u = zero_one.violations(problem, point.coefficients)
        kept = (u <= point.margin) & (problem.costs > 0)
        disputed = (kept != point.kept) & ~(np.abs(u - point.margin) < 1e-10)
        self.disputed_rows = int(disputed.sum())
        if point.is_flat:
            return
        for solver in dict.fromkeys(
            zero_one.solver_for(problem, name) for name in (reference, None)
        ):
            fit = self.references.ask(
                self.task,
                lambda name, left: zero_one.solve_fixed_pattern(
                    problem, point.kept, name, left, point.coefficients
                ),
                self._take,
                solver=solver,
            )
            if fit is None or fit.rho is None or not np.isfinite(fit.coefficients).all():
                continue
            self.offer_multipliers(fit.rho, fit.solver)
            opinion = PatternOpinion(
                solver=fit.solver,
                norm=norm_of(problem).value(fit.w),
                saving=zero_one.saving(problem, point.kept, point.coefficients, fit.coefficients),
            )
            self.opinions.append(opinion)
            if self.is_settled and opinion.saving >= -2 * point.term.power * point.margin:
                return

    def _solve_in_rationals(self) -> None:
        left = backends.countdown(max(self.references.seconds_left / 2, _LEAST_EXACT_SECONDS))
        for vertex, coefficients, rho in zero_one_rational.proposals(self.point, self._guide, left):
            self.offer_point(coefficients)
            self.offer_multipliers(rho, "rational arithmetic")
            if not self.refutation and certificates.is_refuted_exactly(
                self.point, vertex, self.tolerance
            ):
                power = self.point.term.power
                norm = rational.nearest((np.abs(vertex[:-1]) ** power).sum() / power)
                self.refutation = Refutation(rational.fractions(vertex), norm)
            if self.is_settled:
                return
        self.out_of_time = left() == 0

    def _grade(self) -> None:
        """Maximise γ*, and look for a point that beats a constant classifier."""
        from cvxmodels import zero_one
        from cvxmodels.zero_one_norms import norm_of

        point, problem = self.point, self.point.problem
        if self.is_stationary and not point.is_flat:
            rho = self.certificate.rho
            rows = point.active | (rho > self.tolerance * rho.max())
            with contextlib.suppress(TooLargeError):
                left = self.references.seconds_left
                flattest = zero_one.flattest_multipliers(problem, rows, rho, left)
                self.gamma_is_largest = self.offer_multipliers(flattest, "HIGHS")
        if point.is_trivial and not self.is_beaten:
            fit = self.references.ask(
                "a point better than the constant",
                lambda name, left: zero_one.search(problem, name, left, point.objective),
                self._take,
                solver=zero_one.solver_for(problem),
            )
            if fit is None:
                return
            self.searched = fit.status is Status.CONVERGED
            can_branch = backends.installed(norm_of(problem).mixed_integer_solver)
            if not self.is_beaten and problem.n_rows <= _FEW_ROWS and can_branch:
                interval = self.enclose(
                    min(self.references.seconds_left, _FEW_SECONDS), max_nodes=_FEW_NODES
                )
                self.searched |= interval.status is Status.CONVERGED

    def enclose(self, seconds: float, **limits: int) -> GlobalInterval:
        from cvxmodels.zero_one_exact import solve_zero_one_exact

        problem, start = self.point.problem, self.best.coefficients
        interval = solve_zero_one_exact(problem, seconds, start, **limits)
        if interval.coefficients is not None:
            self.offer_point(interval.coefficients)
        self.references.record("the mixed-integer model", interval, interval.upper)
        return interval

    def _take(self, fit: ZeroOneResult) -> float:
        self.offer_point(fit.coefficients)
        finite = np.isfinite(fit.coefficients).all()
        return certificates.objective(self.point.problem, fit.coefficients) if finite else math.nan
