"""The rules of the L0/1 models."""

from typing import Any, Protocol

import numpy as np

from svmproblems import ZeroOneProblem, terms
from svmproblems.global_results import GlobalResult
from svmproblems.models import model_of
from svmproblems.validation import Array
from verify.audits.verdicts import Audit
from verify.audits.zero_one import audit_zero_one
from verify.certificates import zero_one
from verify.certificates.prox import soft
from verify.models.rules import AuditOptions, MultiplierConditions, Rules
from verify.models.zero_one_suite import problems, sibling_problems


class _Condition(Protocol):
    def misfit(self, point: zero_one.ZeroOnePoint, pull: Array) -> float:
        """How far A'ρ is from a subgradient of what w is charged, free of units."""


_CONDITIONS = terms.Registry[_Condition]("The check of multipliers")


@_CONDITIONS.implements(terms.OneNorm)
class _OneNormCondition:
    def __init__(self, _: terms.Norm) -> None: ...

    def misfit(self, point: zero_one.ZeroOnePoint, pull: Array) -> float:
        w = point.w / (np.abs(point.w).max() or 1.0)
        return float(np.abs(w - soft(w + pull, 1.0)).max())


@_CONDITIONS.implements(terms.TwoNorm)
class _TwoNormCondition:
    def __init__(self, _: terms.Norm) -> None: ...

    def misfit(self, point: zero_one.ZeroOnePoint, pull: Array) -> float:
        return float(np.linalg.norm(point.w - pull) / np.sqrt(2 * point.scale))


class ZeroOneRules(Rules[ZeroOneProblem]):
    suite = staticmethod(problems)
    siblings = staticmethod(sibling_problems)

    def audit(self, answer: Any, options: AuditOptions) -> Audit:
        wanted = {name: x for name, x in options._asdict().items() if name != "inner_solver"}
        return audit_zero_one(self.problem, answer, search=_search, **wanted)

    @property
    def matrices_equation(self) -> str:
        return model_of(self.problem).equation(self.problem)

    def shapes(self) -> dict[str, tuple[int, int]]:
        return {"A": (self.problem.n_rows, self.problem.n_features)}

    def matrix(self, name: str) -> Array:
        return self.problem.y[:, None] * self.problem.X

    def stated_objective(self, w: Array, claimed: float, recounted: float) -> tuple[float, float]:
        # She cannot know that the tolerance has widened the margin within which a row is kept.
        either = recounted, zero_one.objective(self.problem, w)
        return min(either, key=lambda value: abs(claimed - value)), 0.0

    def multiplier_conditions(self, w: Array) -> MultiplierConditions:
        problem, point = self.problem, zero_one.ZeroOnePoint(self.problem, w)
        condition = _CONDITIONS(problem.norm_term)

        def residuals(rho: Array) -> dict[str, float]:
            total = np.abs(rho).sum() or 1.0
            return {
                "their sign": float(np.maximum(-rho, 0).sum() / total),
                "u": float(np.abs(rho) @ np.minimum(np.abs(point.u), 1) / total),
                "b": float(abs(rho @ problem.y) / total),
                "w": condition.misfit(point, (rho * problem.y) @ problem.X),
                "the rows that cost nothing": float(np.abs(rho) @ (problem.costs == 0) / total),
            }

        # Right multipliers sum to ‖w‖^p.
        right = point.term.power * point.norm
        return MultiplierConditions(point.term.kkt, residuals, lambda rho: rho.sum() / right)


def _search(problem: ZeroOneProblem, seconds: float, **options: Any) -> GlobalResult:
    import algorithms

    return algorithms.solve_zero_one_exact(problem, seconds, **options)
