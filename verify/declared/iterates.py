"""A declared method's iterates, from named arrays in any layout of docs/file-formats.md."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from cvxmodels.dc_program import DCProgram
from cvxmodels.splitting import Splitting
from svmproblems import InputError, validation
from svmproblems.exchange.fields import Fields, numbers
from svmproblems.validation import Array

Iterate = dict[str, Array]
Shapes = Mapping[str, tuple[int, ...]]

_PREFIX = "trace_"


def read_iterates(declared: Splitting | DCProgram, source: Any) -> list[Iterate]:
    """A record an iterate, the start first, with each array in its declared shape.

    `source` is a list of records, or a file's named arrays. Every record has its `iteration`, and
    after a splitting's start its `sigma`, which may be stored as `rho`.
    """
    shapes = {**declared.shapes, "iteration": ()}
    states = list(declared.variables)
    if isinstance(declared, Splitting):
        shapes["sigma"] = ()
        states += declared.coupling
    outer = _fields(source if isinstance(source, Mapping) else {"trace": source})
    stored = outer.raw("trace") if "trace" in outer else _prefixed(outer)
    if isinstance(stored, Sequence) and all(isinstance(each, Mapping) for each in stored):
        _refuse_shared_arrays(stored, states)
        records = [_record(_fields(each), shapes, number) for number, each in enumerate(stored)]
    elif isinstance(stored, Mapping):
        records = _from_series(_fields(stored), shapes, states)
    elif len(states) == 1:
        records = _from_series(Fields({states[0]: stored}), shapes, states)
    else:
        raise InputError(f"a trace is a list of records, each with {', '.join(states)} and sigma")
    if len(records) < 2:
        raise InputError("a trace needs two iterates or more: the start, and what followed")
    for number, record in enumerate(records):
        record.setdefault("iteration", np.array(float(number)))
        if number and (missing := [name for name in states if name not in record]):
            raise InputError(f"record {number} of the trace lacks {', '.join(missing)}")
    counts = np.array([record["iteration"] for record in records])
    if (counts != np.round(counts)).any() or np.diff(counts).min() < 1:
        raise InputError("iteration in the trace must be whole numbers that rise")
    if np.diff(counts).min() > 1:
        raise InputError("the trace has no two consecutive iterates, so no step can be replayed")
    if "sigma" in shapes:
        _settle_sigma(records, outer, shapes)
    return records


def flat(record: Iterate) -> Iterate:
    return {name: np.ravel(values, order="F") for name, values in record.items()}


def _fields(values: Mapping[str, Any]) -> Fields:
    return Fields({name: values[name] for name in values})


def _prefixed(outer: Fields) -> Mapping[str, Any]:
    names = [name for name in outer if name.lower().startswith(_PREFIX)]
    return {name[len(_PREFIX) :]: outer.raw(name) for name in names} or outer.values


def _given(fields: Fields, name: str, shapes: Shapes) -> Array | None:
    """Spelling is free, unless that would take one declared name for another, as U for u."""
    for spelling in (name, "rho") if name == "sigma" else (name,):
        stored = fields.stored_name(spelling)
        if stored is not None and (stored == name or stored not in shapes):
            values = numbers(f"{name} in the trace", fields.raw(stored))
            return values if values.size else None
    return None


def _sides(shape: Sequence[int]) -> tuple[int, ...]:
    return tuple(side for side in shape if side != 1)


def _record(fields: Fields, shapes: Shapes, number: int) -> Iterate:
    record = {}
    for name, shape in shapes.items():
        if (values := _given(fields, name, shapes)) is None:
            continue
        if _sides(values.shape) != _sides(shape):
            raise InputError(
                f"{name} in record {number} of the trace has shape {values.shape}, "
                f"but is declared with shape {shape}"
            )
        record[name] = values.reshape(shape)
    return record


def _refuse_shared_arrays(records: Sequence[Mapping[str, Any]], states: Sequence[str]) -> None:
    for name in states:
        last = records[-1].get(name) if len(records) > 2 else None
        shared = isinstance(last, np.ndarray) and all(r.get(name) is last for r in records[1:])
        if shared and np.any(last):
            raise InputError(
                f"every record holds the very same array {name}: "
                f"if it is updated in place, record {name}.copy()"
            )


def _from_series(fields: Fields, shapes: Shapes, states: Sequence[str]) -> list[Iterate]:
    """One array a variable, whose first or last axis counts the iterates."""
    arrays = {name: a for name in shapes if (a := _given(fields, name, shapes)) is not None}
    if missing := [name for name in states if name not in arrays]:
        raise InputError(f"the trace lacks {', '.join(missing)} (it holds: {fields.listing})")
    axes = {name: _axes(name, values, shapes[name]) for name, values in arrays.items()}
    agreed = {each[0] for each in axes.values() if len(each) == 1}
    series = {}
    for name, values in arrays.items():
        if len(axes[name]) == 2 and len(agreed) != 1:
            raise InputError(
                f"{name} in the trace is square, so its rows or its columns may be the iterates: "
                "save one iterate more or less"
            )
        last = (axes[name] if len(axes[name]) < 2 else list(agreed)) == [-1]
        ordered = np.moveaxis(values.squeeze(), -1, 0) if last else values
        series[name] = ordered.reshape(-1, *shapes[name])
    count = len(series[states[0]])
    records: list[Iterate] = [{} for _ in range(count)]
    for name, rows in series.items():
        if name == "sigma" and len(rows) == 1:
            rows = np.repeat(rows, count)
        if len(rows) != count and (name in (*states, "iteration") or len(rows) != count - 1):
            raise InputError(
                f"the trace has {count} iterates of {states[0]}, but {len(rows)} of {name}"
            )
        # What is computed during an iteration has no value at the start.
        for record, row in zip(records[count - len(rows) :], rows, strict=True):
            record[name] = row
    return records


def _axes(name: str, values: Array, shape: tuple[int, ...]) -> list[int]:
    """Which of the first and the last axis may count the iterates. None need for a scalar."""
    sides, wanted = _sides(values.shape), _sides(shape)
    if sides == wanted or (not wanted and len(sides) == 1):
        return []
    axes = [axis for axis, rest in ((0, sides[1:]), (-1, sides[:-1])) if rest == wanted]
    if not axes:
        raise InputError(
            f"{name} in the trace has shape {values.shape}, but is declared with shape {shape}, "
            f"which is {math.prod(shape)} entries an iterate"
        )
    return axes


def _settle_sigma(records: Sequence[Iterate], outer: Fields, shapes: Shapes) -> None:
    stated = [record["sigma"] for record in records if "sigma" in record]
    if not stated:
        if (given := _given(outer, "sigma", shapes)) is None:
            raise InputError("the trace lacks sigma, the penalty with which each iterate was found")
        if given.size not in (1, len(records) - 1, len(records)):
            raise InputError(f"the trace has {len(records)} iterates, but {given.size} of sigma")
        stated = list(given.ravel())
        for record, sigma in zip(reversed(records), reversed(stated), strict=False):
            record["sigma"] = np.array(sigma)
    for number, record in enumerate(records):
        if number and len(stated) > 1 and "sigma" not in record:
            raise InputError(f"record {number} of the trace lacks sigma")
        if number or "sigma" in record:
            used = float(record.get("sigma", stated[0]))
            record["sigma"] = np.array(validation.weight("sigma in the trace", used))
