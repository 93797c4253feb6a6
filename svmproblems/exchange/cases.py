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
from svmproblems.method import usual_method
from svmproblems.models import MODELS, Setting, model_of
from svmproblems.problems import Problem
from svmproblems.tables.table import listing
from svmproblems.validation import Array

_LAYOUTS = ("rows", "columns")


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
        return model_of(self.problem).key

    @property
    def title(self) -> str:
        return model_of(self.problem).title(self.problem)

    @property
    def settings(self) -> dict[str, Any]:
        """The hyperparameters that have a value."""
        settings = model_of(self.problem).settings_of(self.problem)
        return {name: value for name, value in settings.items() if value is not None}

    @property
    def fields(self) -> dict[str, Any]:
        """Everything that its file holds, by name."""
        data = model_of(self.problem).arrays_of(self.problem)
        sigma = {} if self.sigma is None else {"sigma": self.sigma}
        start = {f"start_{name}": values for name, values in self.start.items()}
        about = {"model": self.model, "description": self.description}
        return {**about, **self.settings, **sigma, **data, **self.matrices, **start}


def write_case(path: files.PathLike, case: Case) -> None:
    is_json = containers.check_suffix(path) == ".json"
    fields = {"layout": "rows", **case.fields} if is_json else case.fields
    containers.write(path, fields, model_of(case.problem).format_version(case.problem))


def read_case(path: files.PathLike) -> Case:
    """Weights have no defaults, and no field is ignored, so a slip cannot pose another problem."""
    with containers.opened(path) as fields:
        if "model" not in fields:
            raise InputError(
                f"a case must say which model it poses: add the field model, one of "
                f"{', '.join(MODELS)} (it holds: {fields.listing})"
            )
        model = MODELS[fields.choice("model", tuple(MODELS))]
        layout = fields.choice("layout", _LAYOUTS) if "layout" in fields else None
        points, notes = _points(fields, model.points, layout)
        stated = [each for each in model.settings if each.kind == "weight" or each.name in fields]
        problem = model.pose(
            points | {name: fields.array(name) for name in model.vectors},
            {each.name: _setting(fields, each) for each in stated},
        )
        sigma = validation.weight("sigma", fields.number("sigma")) if "sigma" in fields else None
        description = fields.text("description") if "description" in fields else ""
        matrices = _matrices(fields, model.matrices)
        if layout == "columns":
            matrices = {name: matrix.T for name, matrix in matrices.items()}
        named = (name for name in usual_method(problem).equations if f"start_{name}" in fields)
        start = {name: fields.array(f"start_{name}").ravel() for name in named}
        if fields.unused:
            raise InputError(
                f"the model {model.key!r} has no field {listing(fields.unused)}, and ignoring one "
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
    fields: Fields, names: tuple[str, ...], layout: str | None
) -> tuple[dict[str, Array], tuple[str, ...]]:
    """The labeled and the unlabeled points as rows. Julia's JSON writers store them as columns."""
    name, *others = names
    X, labels = fields.array(name), fields.array("y").size
    more = fields.array(others[0]) if others else np.empty(0)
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
    return dict(zip(names, (X, more), strict=False)), notes


def _setting(fields: Fields, setting: Setting) -> Any:
    name = setting.name
    if setting.kind == "choice":
        return fields.choice(name, tuple(setting.choices))
    if setting.kind == "flag" and (flag := fields.number(name)) not in (0, 1):
        raise InputError(f"{name} must be true or false, not {flag:g}")
    return fields.array(name) if setting.per or setting.kind == "band" else fields.number(name)


def _matrices(fields: Fields, names: str) -> dict[str, Array]:
    """In lower case, a, b and d are the paper's vectors and a count, unless they are matrices."""
    found = {}
    for name in filter(fields.__contains__, names):
        matrix = fields.array(name)
        if fields.stored_name(name) == name or (matrix.ndim == 2 and min(matrix.shape) > 1):
            found[name] = matrix
    return found
