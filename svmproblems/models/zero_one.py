"""The supervised model that counts the rows inside its margin."""

import numpy as np
from numpy.typing import NDArray

from svmproblems.models.model import Model, Setting
from svmproblems.problems import ZeroOneProblem


class ModelOfZeroOne(Model):
    key, name, record = "l01", "the L0/1-SSVM", ZeroOneProblem
    settings = (Setting("c", "weight", "price of a row inside the margin", may_be_zero=False),)
    points = ("X",)
    matrices = "A"
    starts = "u z w b lam v"
    parts = "wb"
    multipliers = "rho"

    def equation(self, problem: ZeroOneProblem | None = None) -> str:
        return "(12)"

    def places(self, problem: ZeroOneProblem, part: str) -> NDArray[np.intp]:
        return np.arange(problem.n_features) if part == "w" else np.array([problem.n_features])

    def layout(self, problem: ZeroOneProblem) -> str:
        return f"{problem.n_features} weights, then b"

    def paper_multipliers(self, problem: ZeroOneProblem) -> dict[str, int]:
        return {"lam": problem.n_rows}
