"""The supervised model that counts the rows inside its margin."""

import numpy as np
from numpy.typing import NDArray

from svmproblems.models.model import Model, Setting
from svmproblems.problems import ZeroOneProblem
from svmproblems.terms import Norm


class ModelOfZeroOne(Model):
    key, record = "l01", ZeroOneProblem
    settings = (
        Setting("c", "weight", "price of a row inside the margin", may_be_zero=False, per="row"),
        Setting(
            "norm", "choice", "l1 is the sparse model, and l2 is model (9)", Norm.choices, since=2
        ),
    )
    points = ("X",)
    matrices = "A"
    parts = "wb"
    multipliers = "rho"

    def equation(self, problem: ZeroOneProblem | None = None) -> str:
        return self._norm(problem).equation

    def title(self, problem: ZeroOneProblem | None = None) -> str:
        return f"the {self._norm(problem).model} {self.equation(problem)}"

    def _norm(self, problem: ZeroOneProblem | None) -> type[Norm]:
        return Norm.named(self.default("norm") if problem is None else problem.norm)

    def places(self, problem: ZeroOneProblem, part: str) -> NDArray[np.intp]:
        return np.arange(problem.n_features) if part == "w" else np.array([problem.n_features])

    def layout(self, problem: ZeroOneProblem) -> str:
        return f"{problem.n_features} weights, then b"

    def paper_multipliers(self, problem: ZeroOneProblem) -> dict[str, int]:
        return {"lam": problem.n_rows}
