"""The rules of the L0/1 models."""

from typing import Any

import numpy as np

from svmproblems import ZeroOneProblem
from svmproblems.models import model_of
from svmproblems.validation import Array
from verify.audits.verdicts import Audit
from verify.audits.zero_one import audit_zero_one
from verify.certificates import zero_one
from verify.certificates.prox import soft
from verify.models.rules import AuditOptions, MultiplierConditions, Rules
from verify.models.zero_one_suite import problems


class ZeroOneRules(Rules[ZeroOneProblem]):
    suite = staticmethod(problems)

    def audit(self, answer: Any, options: AuditOptions) -> Audit:
        wanted = {name: x for name, x in options._asdict().items() if name != "inner_solver"}
        return audit_zero_one(self.problem, answer, **wanted)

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

        def residuals(rho: Array) -> dict[str, float]:
            total = np.abs(rho).sum() or 1.0
            step = np.abs(point.w).max() or 1.0
            moved = soft(point.w / step + (rho * problem.y) @ problem.X, 1.0)
            return {
                "their sign": float(np.maximum(-rho, 0).sum() / total),
                "u": float(np.abs(rho) @ np.minimum(np.abs(point.u), 1) / total),
                "b": float(abs(rho @ problem.y) / total),
                "w": float(np.abs(point.w / step - moved).max()),
            }

        return MultiplierConditions("(14)", residuals, lambda rho: rho.sum() / point.norm)
