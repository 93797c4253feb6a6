"""The whole S3VM (11), and its subproblem (18)."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from svmproblems.models.model import ABSENT, Model, Setting
from svmproblems.problems import SURFACES, S3VMProblem, Subproblem, underlying
from svmproblems.terms import Loss, Penalty
from svmproblems.validation import Array


class _QuadraticModel(Model):
    settings = (
        Setting("c1", "weight", "cost of a labeled row's loss", may_be_zero=False, per="row"),
        Setting("c2", "weight", "cost of an unlabeled row's loss", per="row"),
        Setting("lam", "weight", "cap λ of the penalty"),
        Setting("lam1", "weight", "slope λ1 of the penalty", per="coefficient"),
        Setting("surface", "choice", "the free entries of Q", SURFACES),
        Setting("penalty", "choice", "the price of a coefficient", Penalty.choices),
        Setting("shape", "number", "the penalty's own parameter, if it has one", since=2),
        Setting("loss", "choice", "the price of a row's margin", Loss.choices, since=2),
        Setting("penalise_intercept", "flag", "leave c out of the penalty"),
        Setting("balance", "band", "band for the share of unlabeled rows in the positive class"),
    )
    points = ("X_labeled", "X_unlabeled")
    matrices = "GADB"
    parts = "Qbc"
    multipliers = "mu"

    def default(self, name: str) -> Any:
        return getattr(S3VMProblem, name)

    def settings_of(self, problem: S3VMProblem | Subproblem) -> dict[str, Any]:
        """With the shape spelled out, so that no other program needs to know its default."""
        settings, term = super().settings_of(problem), underlying(problem).penalty_term
        settings["shape"] = term.shape if term.shape_rule else None
        return settings

    def places(self, problem: S3VMProblem | Subproblem, part: str) -> NDArray[np.intp]:
        rows = underlying(problem)
        m, last = rows.n_features, rows.n_coefficients - 1
        if part != "Q":
            return np.arange(last - m, last) if part == "b" else np.array([last])
        places = np.full((m, m), ABSENT)
        if rows.surface != "linear":
            i, j = np.triu_indices(m) if rows.surface == "full" else np.diag_indices(m)
            places[i, j] = places[j, i] = np.arange(last - m)
        return places

    def layout(self, problem: S3VMProblem | Subproblem) -> str:
        features = underlying(problem).n_features
        return f"{underlying(problem).n_coefficients - features - 1} of Q, {features} of b, then c"

    def paper_multipliers(self, problem: S3VMProblem | Subproblem) -> dict[str, int]:
        rows = underlying(problem)
        return {"s1": rows.n_labeled, "s2": rows.n_unlabeled, "s3": rows.n_unlabeled}


class ModelOfS3VM(_QuadraticModel):
    key, name, record = "s3vm", "the whole S3VM", S3VMProblem
    assigns = True

    def equation(self, problem: Any = None) -> str:
        return "(11)"


class ModelOfSubproblem(_QuadraticModel):
    key, name, record = "subproblem", "the subproblem", Subproblem
    vectors = ("y", "w_bar", "eta_bar", "gamma_bar")

    def equation(self, problem: Any = None) -> str:
        return "(18)"

    def pose(self, arrays: Mapping[str, Array], settings: Mapping[str, Any]) -> Subproblem:
        whole = S3VMProblem(arrays["X_labeled"], arrays["y"], arrays["X_unlabeled"], **settings)
        return Subproblem(whole, arrays["w_bar"], arrays["eta_bar"], arrays["gamma_bar"])
