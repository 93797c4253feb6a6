"""The rules of the subproblem (18) and of the whole S3VM (11)."""

from functools import partial
from typing import Any, TypeVar

import numpy as np

from cvxmodels.sizes import first_iteration_seconds
from svmproblems import S3VMProblem, Subproblem, SubproblemResult
from svmproblems.problems import underlying
from svmproblems.validation import Array
from verify.audits.claims import assignment_check
from verify.audits.s3vm import audit_s3vm
from verify.audits.s3vm_global import enclose
from verify.audits.s3vm_references import InnerSolver, S3VMReferences
from verify.audits.subproblem import audit_subproblem
from verify.audits.verdicts import Audit, Check
from verify.certificates import s3vm, surface
from verify.certificates.kkt import kkt_residuals
from verify.certificates.subgradients import Subdifferential
from verify.models.rules import AuditOptions, MultiplierConditions, Rules
from verify.models.s3vm_suite import (
    sibling_problems,
    sibling_subproblems,
    subproblems,
    whole_problems,
)

# Beyond this estimate of CVXPY's first iteration, loading the compiled solver is the quicker way.
_SLOW_REFERENCE = 0.5

Quadratic = TypeVar("Quadratic", bound=S3VMProblem | Subproblem)


class _QuadraticRules(Rules[Quadratic]):
    matrices_equation = "(9)"

    def shapes(self) -> dict[str, tuple[int, int]]:
        rows = underlying(self.problem)
        d, labeled = rows.n_coefficients, rows.n_labeled
        return {"G": (d, d), "A": (labeled, d), "D": (labeled, labeled), "B": (rows.n_unlabeled, d)}

    def matrix(self, name: str) -> Array:
        rows = underlying(self.problem)
        if name == "G":
            return surface.gram(rows, rows.X)
        if name == "D":
            return np.diag(rows.y)
        X = rows.X_labeled if name == "A" else rows.X_unlabeled
        return surface.lifted_rows(rows, X, np.arange(rows.n_coefficients))

    def proposer(self) -> InnerSolver | None:
        is_slow = first_iteration_seconds(underlying(self.problem)) > _SLOW_REFERENCE
        return _solve_fast if is_slow else None


class SubproblemRules(_QuadraticRules[Subproblem]):
    is_convex = True
    suite = staticmethod(subproblems)
    siblings = staticmethod(sibling_subproblems)

    def audit(self, answer: Any, options: AuditOptions) -> Audit:
        tolerance, references = options.tolerance, _references(options)
        return audit_subproblem(self.problem, answer, tolerance, references, options.candidates)

    def stated_objective(self, w: Array, claimed: float, recounted: float) -> tuple[float, float]:
        return recounted, s3vm.enclose_subproblem(self.problem, w).noise

    def multiplier_conditions(self, w: Array) -> MultiplierConditions:
        residuals = partial(kkt_residuals, self.problem, w)
        return MultiplierConditions("(18)", residuals, partial(self._scale, w))

    def _scale(self, w: Array, mu: Array) -> float:
        """Right multipliers have μ'(margins) = w'Gw + λ1‖w‖₁ − w̄'w."""
        rows, step = self.problem.problem, self.problem.step
        margins = s3vm.margins(step, surface.decision_values(rows, w, rows.X))
        curvature = np.square(surface.gradients(rows, w, rows.X)).sum() / rows.n_rows
        return float(mu @ margins / (curvature + step.slope @ np.abs(w) - step.w_bar @ w))


class S3VMRules(_QuadraticRules[S3VMProblem]):
    suite = staticmethod(whole_problems)
    siblings = staticmethod(sibling_problems)

    def audit(self, answer: Any, options: AuditOptions) -> Audit:
        tolerance, references = options.tolerance, _references(options)
        bounded = None
        if options.exact is not None:
            bounded = partial(
                enclose,
                self.problem,
                options.exact,
                solver=options.solver,
                proposer=options.inner_solver or _solve_fast,
                watcher=options.progress,
            )
        return audit_s3vm(self.problem, answer, tolerance, references, options.candidates, bounded)

    def stated_objective(self, w: Array, claimed: float, recounted: float) -> tuple[float, float]:
        return recounted, s3vm.enclose_objective(self.problem, w).noise

    def multiplier_conditions(self, w: Array) -> MultiplierConditions | None:
        at_w = Subdifferential(self.problem, w)
        return None if at_w.has_ties else SubproblemRules(at_w.by_sign()).multiplier_conditions(w)

    def assignment_checks(self, w: Array, assignment: Array) -> list[Check]:
        if not self.problem.n_unlabeled:
            return []
        return [assignment_check(assignment, Subdifferential(self.problem, w))]


def _references(options: AuditOptions) -> S3VMReferences:
    return S3VMReferences(options.solver, options.time_limit, options.inner_solver)


def _solve_fast(sub: Subproblem) -> SubproblemResult:
    import algorithms

    return algorithms.solve_subproblem(sub)
