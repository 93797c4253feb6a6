"""A case: one problem, which says which model it poses, and what may come with it."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from svmproblems import files, validation
from svmproblems.errors import InputError
from svmproblems.exchange import containers
from svmproblems.exchange.fields import Fields
from svmproblems.problems import (
    SURFACES,
    Problem,
    S3VMProblem,
    Subproblem,
    ZeroOneProblem,
    underlying,
)
from svmproblems.tables.table import listing
from svmproblems.terms import Penalty
from svmproblems.validation import Array

MODELS = {
    "subproblem": "the subproblem (18)",
    "s3vm": "the whole S3VM (11)",
    "l01": "the L0/1-SSVM (12)",
}
_DATA = ("X_labeled", "y", "X_unlabeled")
_WEIGHTS = ("c1", "c2", "lam", "lam1")
_VARIANTS = ("surface", "penalty", "penalise_intercept", "balance")
_STARTS = {
    "subproblem": "xi eta gamma w r1 r2 r3 z s1 s2 s3 s4",
    "s3vm": "",
    "l01": "u z w b lam v",
}
_LAYOUTS = ("rows", "columns")
_LINEARISATION = ("w_bar", "eta_bar", "gamma_bar")


def model_of(problem: Problem) -> str:
    if isinstance(problem, Subproblem):
        return "subproblem"
    return "s3vm" if isinstance(problem, S3VMProblem) else "l01"


@dataclass(frozen=True, eq=False)
class Case:
    """A problem as it is exchanged.

    Attributes:
        sigma: a suggestion for an ADMM. It is no part of the problem.
        start: a suggested iterate 0 for that σ, by the variables' names in a trace.
        matrices: any of the papers' G, A, D and B. They are claims: the problem is the raw data.
        notes: what the reader of a file left out or assumed.
    """

    problem: Problem
    _: KW_ONLY
    name: str = "case"
    description: str = ""
    sigma: float | None = None
    start: Mapping[str, Array] = field(default_factory=dict, repr=False)
    matrices: Mapping[str, Array] = field(default_factory=dict, repr=False)
    notes: tuple[str, ...] = ()

    @property
    def model(self) -> str:
        return model_of(self.problem)

    @property
    def settings(self) -> dict[str, Any]:
        """The hyperparameters."""
        problem = underlying(self.problem)
        names = ("c",) if isinstance(problem, ZeroOneProblem) else (*_WEIGHTS, *_VARIANTS)
        return {name: getattr(problem, name) for name in names}

    @property
    def fields(self) -> dict[str, Any]:
        """Everything that its file holds, by name."""
        problem = self.problem
        if isinstance(problem, ZeroOneProblem):
            data = {"X": problem.X, "y": problem.y}
        elif isinstance(problem, S3VMProblem):
            data = {name: getattr(problem, name) for name in _DATA}
        else:
            data = {name: getattr(problem.problem, name) for name in _DATA}
            data |= {name: getattr(problem, name) for name in _LINEARISATION}
        sigma = {} if self.sigma is None else {"sigma": self.sigma}
        start = {f"start_{name}": values for name, values in self.start.items()}
        about = {"model": self.model, "description": self.description}
        return {**about, **self.settings, **sigma, **data, **self.matrices, **start}


def write_case(path: files.PathLike, case: Case) -> None:
    is_json = containers.check_suffix(path) == ".json"
    containers.write(path, {"layout": "rows", **case.fields} if is_json else case.fields)


def read_case(path: files.PathLike) -> Case:
    """Weights have no defaults, and no field is ignored, so a slip cannot pose another problem."""
    with containers.opened(path) as fields:
        if "model" not in fields:
            raise InputError(
                f"a case must say which model it poses: add the field model, one of "
                f"{', '.join(MODELS)} (it holds: {fields.listing})"
            )
        model = fields.choice("model", tuple(MODELS))
        layout = fields.choice("layout", _LAYOUTS) if "layout" in fields else None
        X, unlabeled, notes = _points(fields, "X" if model == "l01" else "X_labeled", layout)
        problem: Problem
        if unlabeled is None:
            problem = ZeroOneProblem(X, fields.array("y"), fields.number("c"))
        else:
            problem = S3VMProblem(X, fields.array("y"), unlabeled, **_settings(fields))
            if model == "subproblem":
                problem = Subproblem(problem, *map(fields.array, _LINEARISATION))
        sigma = validation.weight("sigma", fields.number("sigma")) if "sigma" in fields else None
        description = fields.text("description") if "description" in fields else ""
        matrices = _matrices(fields, "A" if model == "l01" else "GADB")
        if layout == "columns":
            matrices = {name: matrix.T for name, matrix in matrices.items()}
        named = (name for name in _STARTS[model].split() if f"start_{name}" in fields)
        start = {name: fields.array(f"start_{name}").ravel() for name in named}
        if fields.unused:
            raise InputError(
                f"the model {model!r} has no field {listing(fields.unused)}, and ignoring one "
                "could judge another problem than you mean: correct its name, or leave it out"
            )
        return Case(
            problem,
            name=Path(path).name,
            description=description,
            sigma=sigma,
            start=start,
            matrices=matrices,
            notes=notes,
        )


def _points(
    fields: Fields, name: str, layout: str | None
) -> tuple[Array, Array | None, tuple[str, ...]]:
    """The labeled and the unlabeled points as rows. Julia's JSON writers store them as columns."""
    X, labels = fields.array(name), fields.array("y").size
    more = fields.array("X_unlabeled") if name == "X_labeled" else np.empty(0)
    X = X[:, None] if X.ndim == 1 else X
    notes: tuple[str, ...] = ()
    if layout is None and X.ndim == 2 and X.shape[1] == labels:
        # A square matrix fits both ways, unless the unlabeled points fit only one.
        as_columns, as_rows = (more.ndim == 2 and more.shape[k] == labels for k in (0, 1))
        if len(X) != labels or (as_columns and not as_rows):
            layout, notes = "columns", (f"Read {name} with a point in each column.",)
        elif as_columns == as_rows and isinstance(fields.raw(name), list) and labels > 1:
            notes = (
                f"{name} is square, and each inner list was read as a point. If they are columns, "
                'as Julia writes them, add the field "layout": "columns".',
            )
    if layout == "columns" and fields.array(name).ndim == 2:
        X = X.T
    if more.ndim == 1:
        more = more[:, None] if X.shape[1:] == (1,) else more[None, :]
    elif layout == "columns" and more.shape[:1] == X.shape[1:]:
        more = more.T
    return X, more if name == "X_labeled" else None, notes


def _settings(fields: Fields) -> dict[str, Any]:
    options: dict[str, Any] = {name: fields.number(name) for name in _WEIGHTS}
    for name, choices in (("surface", SURFACES), ("penalty", tuple(Penalty.choices))):
        if name in fields:
            options[name] = fields.choice(name, choices)
    if "penalise_intercept" in fields:
        if (flag := fields.number("penalise_intercept")) not in (0, 1):
            raise InputError(f"penalise_intercept must be true or false, not {flag:g}")
        options["penalise_intercept"] = bool(flag)
    if "balance" in fields:
        options["balance"] = fields.array("balance")
    return options


def _matrices(fields: Fields, names: str) -> dict[str, Array]:
    """In lower case, a, b and d are the paper's vectors and a count, unless they are matrices."""
    found = {}
    for name in filter(fields.__contains__, names):
        matrix = fields.array(name)
        if fields.stored_name(name) == name or (matrix.ndim == 2 and min(matrix.shape) > 1):
            found[name] = matrix
    return found
