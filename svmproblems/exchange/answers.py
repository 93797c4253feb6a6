"""An answer: coefficients, perhaps multipliers, perhaps a trace. All of it is a claim."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from svmproblems import files
from svmproblems.errors import InputError
from svmproblems.exchange import containers, conventions, traces
from svmproblems.exchange.fields import Fields, flat
from svmproblems.exchange.traces import Trace
from svmproblems.models import MODELS, model_of
from svmproblems.models.model import ABSENT
from svmproblems.problems import Problem, underlying
from svmproblems.validation import Array

_RESULT_ATTRIBUTES = ("w", "b", "mu", "rho", "objective", "assignment")
# Two copies of one value may differ by the rounding of single precision.
_ROUNDING = 1e-6


@dataclass(frozen=True, eq=False)
class Answer:
    """What a solver handed in.

    Attributes:
        coefficients: intercept last; None if there is only a trace.
        multipliers: μ of (18) or ρ of (14), which are nonnegative if they are right.
        multipliers_name: what the file called them.
        objective: the value that the solver says its coefficients have.
        assignment: for (11), the class, +1 or -1, that it says each unlabeled row is charged for.
        path, trace_fault, notes: as `Recorded` describes them.
    """

    coefficients: Array | None
    multipliers: Array | None = field(default=None, repr=False)
    trace: Trace = field(default=(), repr=False)
    multipliers_name: str = "mu"
    objective: float | None = None
    assignment: Array | None = field(default=None, repr=False)
    path: Mapping[int, Array] = field(default_factory=dict, repr=False)
    trace_fault: str = ""
    notes: tuple[str, ...] = ()


def with_trace(answer: Answer, path: files.PathLike, problem: Problem) -> Answer:
    """The answer with the trace of another file."""
    with containers.opened(path) as fields:
        return _traced(answer, fields, problem)


def _traced(answer: Answer, fields: Fields, problem: Problem) -> Answer:
    w = answer.coefficients
    read = traces.from_fields(fields, problem, has_answer=w is not None)
    notes = list(dict.fromkeys((*answer.notes, *read.notes)))
    if w is None and read.path:
        w = list(read.path.values())[-1]
        notes.append("The last iterate was taken as the answer.")
    traced = replace(answer, trace=read.trace, path=read.path, trace_fault=read.fault)
    return replace(traced, coefficients=w, notes=tuple(notes))


def read_answer(path: files.PathLike, problem: Problem) -> Answer:
    with containers.opened(path) as fields:
        return _answer(fields, problem)


def answer_from(returned: Any, problem: Problem) -> Answer:
    """From what a Python solver returns: a vector, (w, b), a dict of the fields, or a result."""
    if isinstance(returned, Answer):
        return returned
    if returned is None:
        raise InputError("the answer is None")
    if isinstance(returned, Mapping):
        values = returned
    elif hasattr(returned, "w"):
        values = {name: getattr(returned, name, None) for name in _RESULT_ATTRIBUTES}
    elif isinstance(returned, tuple) and len(returned) == 2 and np.ndim(returned[0]):
        if len(parts := model_of(problem).parts) != 2:
            raise InputError("the answer is a pair: return the coefficients alone, or a dict")
        values = dict(zip(parts, returned, strict=True))
    else:
        values = {"w": returned}
    return _answer(Fields(values), problem)


def write_answer(path: files.PathLike, problem: Problem, answer: Answer) -> None:
    fields: dict[str, Any] = {"model": model_of(problem).key}
    if answer.coefficients is not None:
        fields["w"] = answer.coefficients
    if answer.multipliers is not None:
        fields[model_of(problem).multipliers] = answer.multipliers
    claims = {"objective": answer.objective, "assignment": answer.assignment}
    fields |= {name: value for name, value in claims.items() if value is not None}
    containers.write(path, fields | traces.as_fields(answer.trace))


def _answer(fields: Fields, problem: Problem) -> Answer:
    posed = model_of(problem)
    if "model" in fields and (its := MODELS[fields.choice("model", tuple(MODELS))]) is not posed:
        raise InputError(f"it answers {its.title()}, but the case poses {posed.title(problem)}")
    if traces.is_bare(fields, problem):
        return _traced(Answer(None), fields, problem)
    is_nested = traces.is_nested(fields)
    order, notes = conventions.declared_order(fields, problem)
    objective, assignment = _objective(fields), _assignment(fields, problem)
    coefficients = _coefficients(fields, problem, order, is_nested)
    if coefficients is None:
        if not is_nested:
            raise InputError(f"it has no field w (it holds: {fields.listing})")
        return _traced(Answer(None), fields, problem)
    if not np.isfinite(coefficients).all():
        bad = np.flatnonzero(~np.isfinite(coefficients))
        raise InputError(
            f"the answer has NaN or infinite coefficients ({len(bad)} of {len(coefficients)}, "
            f"the first at index {bad[0]}, counting from 0)"
        )
    _require_one_point(fields, problem, coefficients)
    name, multipliers = _multipliers(fields, problem)
    answer = Answer(coefficients, multipliers, (), name, objective, assignment, notes=tuple(notes))
    return _traced(answer, fields, problem) if is_nested else answer


def _given(fields: Fields, name: str, size: int) -> Array | None:
    """The field, if it has this many numbers. A workspace may use the name for something else."""
    with suppress(InputError):
        if (values := fields.array(name)).size == size:
            return values.ravel()
    return None


def _objective(fields: Fields) -> float | None:
    value = _given(fields, "objective", 1)
    return None if value is None else float(value[0])


def _assignment(fields: Fields, problem: Problem) -> Array | None:
    if not model_of(problem).assigns or "assignment" not in fields:
        return None
    given = fields.vector("assignment", underlying(problem).n_unlabeled)
    if not (np.isin(given, (-1, 1)).all() or np.isin(given, (0, 1)).all()):
        raise InputError("assignment must hold +1 or -1 (or 1 or 0) for each unlabeled row")
    return np.where(given > 0, 1.0, -1.0)


def _require_one_point(fields: Fields, problem: Problem, w: Array) -> None:
    """Only one point is judged, so every copy of it in the file must be that point."""
    model, copies = model_of(problem), {"coefficients": w}
    # Beside w, a capital B is the paper's matrix and a capital C is a weight.
    for name in model.parts.replace("w", ""):
        if name in (fields if name.isupper() else fields.values):
            copies[name] = np.append(w, 0.0)[model.places(problem, name).ravel()]
    for name, expected in copies.items():
        given = _given(fields, name, expected.size)
        slack = 1e-12 * np.abs(w).max()
        if given is not None and not np.allclose(given, expected, rtol=_ROUNDING, atol=slack):
            order = ", in which Q's upper triangle goes row by row" * (name == "Q")
            raise InputError(f"it contradicts itself: {name} differs from w{order}; keep one")


def _coefficients(fields: Fields, problem: Problem, order: Any, is_nested: bool) -> Array | None:
    model, length = model_of(problem), underlying(problem).n_coefficients
    name = next(filter(fields.__contains__, ("w", "coefficients")), None)
    if name is None and model.parts[0] in fields:
        return _packed(fields, problem)
    others = [each for each in fields.unused if not (is_nested and each.lower()[:5] == "trace")]
    if (
        name is None
        and len(others) == 1
        and not (is_nested and _given(fields, others[0], length) is None)
    ):
        name = others[0]
    if name is None:
        return None
    w = fields.array(name)
    if model.parts[0] == "w" and w.size == length - 1 and model.parts[-1] in fields:
        return np.append(flat(name, w, length - 1), fields.number(model.parts[-1]))
    try:
        return flat("the answer", w, length)[order]
    except InputError as error:
        raise InputError(f"{error} ({model.layout(problem)}){_hint(w, length)}") from None


def _hint(w: Array, length: int) -> str:
    if w.size == length + 1 and w.flat[0] == 0:
        return "; if the first 0 is the header that pandas writes, save with header=False"
    return ""


def _packed(fields: Fields, problem: Problem) -> Array:
    """w from Q, b and c. The free entries must be all that Q has."""
    model = model_of(problem)
    places, Q = model.places(problem, "Q"), fields.array("Q")
    m = len(places)
    if Q.size != m * m:
        raise InputError(f"Q must be {m} x {m}, not of shape {Q.shape}")
    Q, free = Q.reshape(m, m), places != ABSENT
    if np.abs(Q - Q.T * free).max() > 1e-9 * np.abs(Q).max():
        surface = model.settings_of(problem)["surface"]
        raise InputError(f"Q must be symmetric, and zero outside a {surface} surface")
    return np.concatenate([Q[np.triu(free)], fields.vector("b", m), [fields.number("c")]])


def _multipliers(fields: Fields, problem: Problem) -> tuple[str, Array | None]:
    name, lengths = model_of(problem).multipliers, model_of(problem).paper_multipliers(problem)
    if name in fields:
        return name, fields.vector(name, sum(lengths.values()))
    if next(iter(lengths)) in fields:
        parts = [fields.vector(part, length) for part, length in lengths.items() if length]
        return ", ".join(lengths), -np.concatenate(parts)
    return name, None
