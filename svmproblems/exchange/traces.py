"""Traces in files. A file that names no method in `trace_method` follows its case's usual one."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from svmproblems import files, validation
from svmproblems.errors import InputError
from svmproblems.exchange import containers, conventions, iterates
from svmproblems.exchange.fields import Fields, canonical
from svmproblems.exchange.iterates import Iterate
from svmproblems.method import DCA, METHODS, Method, method_of, usual_method
from svmproblems.problems import Problem, underlying
from svmproblems.traces import DCAStep, Transition
from svmproblems.validation import Array
from svmproblems.zero_one_records import ROWS

Trace = tuple[Any, ...]
"""Transitions of an ADMM's states, or DCASteps, whose linearisations may be None."""

_PREFIX, _DECLARED, _SCALING, _OTHER = "trace_", "trace_method", "trace_multipliers", "other"
_BY_COEFFICIENT = {"w", "w_half", "w_bar", "z", "s4"}
_LINEARISATION = tuple(DCA.blocks[1])


@dataclass(frozen=True, eq=False)
class Recorded:
    """What a file's trace gives.

    Attributes:
        trace: empty unless it is one of the papers' methods.
        path: for any other, each iterate's coefficients by its number, if they can be told.
        fault: why a trace with most of its method's variables cannot be replayed.
        notes: how it was read.
    """

    trace: Trace = ()
    path: Mapping[int, Array] = field(default_factory=dict)
    fault: str = ""
    notes: tuple[str, ...] = ()


def read_trace(path: files.PathLike, problem: Problem) -> Trace:
    with containers.opened(path) as fields:
        return _of_its_method(fields, problem).trace


def from_fields(outer: Fields, problem: Problem, *, has_answer: bool) -> Recorded:
    """Anyone's iterates may go with an answer, so a trace that is foreign is no error."""
    reason = ""
    if _DECLARED in outer and canonical(outer.text(_DECLARED)) != _OTHER:
        return _of_its_method(outer, problem)
    method = usual_method(problem)
    try:
        if _DECLARED not in outer:
            return _of_its_method(outer, problem)
    except InputError as error:
        reason = str(error)
        inner = _stored(outer)[1]
        named = conventions.names(outer, inner, _lengths(method, problem))
        held = [name for name in method.equations if name in inner or name in sum(named, ())]
        is_faulty = len(held) > len(method.equations) / 2 or (method is DCA and "w" in held)
        if is_faulty and not has_answer:
            raise
        if is_faulty:
            return Recorded(fault=reason)
    said = f", for they are not those of {method.key}" * bool(reason)
    notes = [
        f"The updates were not replayed{said}. To have another method's "
        "replayed, declare it as a cvxmodels.Splitting or DCProgram."
    ]
    try:
        sizes = {name: method.sizes(problem)[name] for name in _coefficients(method)}
        records, read = _records(outer, problem, sizes)
        path = {
            int(record.get("iteration", [k])[0]): np.concatenate([record[name] for name in sizes])
            for k, record in enumerate(records)
            if record.keys() >= sizes.keys()
        }
    except (InputError, ValueError, OverflowError):
        path, read = {}, []
    if not (path or has_answer):
        raise InputError(reason or "the trace holds no iterates of w")
    return Recorded(path=path, notes=(*read, *notes))


def _lengths(method: Method, problem: Problem) -> dict[str, int]:
    sizes = method.sizes(problem) | dict.fromkeys(method.parameters, 1)
    sizes.pop("w_next", None)  # in a file it is the next iterate's w
    return sizes


def _coefficients(method: Method) -> tuple[str, ...]:
    return ("w",) if method is DCA else method.answers[0]


def is_nested(fields: Fields) -> bool:
    """Whether there is a field `trace`, or fields such as `trace_w`, which suit .npz."""
    return any(name in fields for name in ("trace", f"{_PREFIX}w", f"{_PREFIX}x", f"{_PREFIX}z"))


def is_bare(fields: Fields, problem: Problem) -> bool:
    """Whether the file is a trace and nothing else: its w is a matrix of iterates."""
    if is_nested(fields) or "w" not in fields:
        return False
    # Without a second variable, a matrix is more likely to be a mistake than a trace.
    if not any(name in fields for name in ("z", "u", "w_bar", "iteration")):
        return False
    shape, length = fields.array("w").shape, _method(fields, problem).sizes(problem)["w"]
    return length in shape and int(np.prod(shape)) > max(length, underlying(problem).n_coefficients)


def _stored(outer: Fields) -> tuple[Sequence[Any] | None, Fields]:
    """The list of records, if that is the layout; and the last record, or else the matrices."""
    stored = outer.raw("trace") if "trace" in outer else None
    if isinstance(stored, list | tuple) and any(isinstance(each, Mapping) for each in stored):
        return stored, Fields(stored[-1] if isinstance(stored[-1], Mapping) else {})
    return None, _matrices(outer, stored)


def _records(
    outer: Fields, problem: Problem, sizes: Mapping[str, int]
) -> tuple[list[Iterate], list[str]]:
    """These variables of each iterate, in the paper's names and order."""
    listed, inner = _stored(outer)
    names = conventions.names(outer, inner, _lengths(_method(outer, problem), problem))
    names = {ours: hers for ours, hers in names.items() if sizes.keys() >= set(ours)}
    stacked = {name for ours in names for name in ours[1:]}
    lengths = {name: size for name, size in sizes.items() if name not in stacked}
    lengths |= {ours[0]: sum(sizes[name] for name in ours) for ours in names} | {"iteration": 1}

    def renamed(given: Any) -> Any:
        if not isinstance(given, Mapping):
            return given
        fields = Fields(given)
        taken = {fields.stored_name(hers) for hers in names.values()}
        kept = {name: values for name, values in given.items() if name not in taken}
        return kept | {ours[0]: fields.raw(hers) for ours, hers in names.items() if hers in fields}

    if listed is None:
        records = iterates.from_matrices(Fields(renamed(inner.values)), lengths, _LINEARISATION)
    else:
        records = iterates.from_records(list(map(renamed, listed)), lengths)
    order, said = conventions.declared_order(outer, problem)
    for record in records:
        for ours in (ours for ours in names if ours[0] in record):
            ends = np.cumsum([sizes[name] for name in ours[:-1]], dtype=int)
            record.update(zip(ours, np.split(record[ours[0]], ends), strict=True))
        for name in record.keys() & _BY_COEFFICIENT if said else ():
            record[name] = record[name][order]
    return records, [*conventions.in_words(names), *said]


def _of_its_method(outer: Fields, problem: Problem) -> Recorded:
    method, inner = _method(outer, problem), _stored(outer)[1]
    sizes = _lengths(method, problem)
    records, notes = _records(outer, problem, sizes)
    if len(records) < 2:
        raise InputError("a trace needs w at two iterates or more: the start, and what followed")
    if method is DCA:
        return Recorded(tuple(_dca_steps(records, sizes)), notes=tuple(notes))
    for name in method.parameters:
        given = (
            "rho" if name == "sigma" and name not in outer and _is_number(outer, "rho") else name
        )
        if (given in outer or name in method.defaults) and not any(name in r for r in records):
            value = outer.vector(given, 1) if given in outer else np.array([method.defaults[name]])
            records = [record | {name: value} for record in records]
    if "w_half" in sizes and not any("w_half" in record for record in records):
        sizes["w_half"] = 0  # it follows from the iterate before
    if _SCALING in outer:
        scaling = outer.choice(_SCALING, ("scaled", "unscaled"))
        records = [_as_in_the_paper(method, r, records[1], scaling) for r in records]
        notes.append(f"The multipliers were read as the file declares: {scaling}.")
    readings = {
        name: fields.choice(name, ROWS)
        for fields in (outer, inner)
        for name in method.readings
        if name in fields
    }
    trace = tuple(_transition(method, *pair, sizes, readings) for pair in _consecutive(records))
    return Recorded(trace, notes=tuple(notes))


def _is_number(fields: Fields, name: str) -> bool:
    return name in fields and np.size(fields.raw(name)) == 1


def _as_in_the_paper(method: Method, record: Iterate, first: Iterate, scaling: str) -> Iterate:
    """A start that has no σ has that of the first iteration."""
    sigma = validation.weight("sigma in the trace", (first | record).get("sigma", [1.0])[0])
    powers = {
        name: (scaling == "scaled") - (name in method.over_sigma) for name in method.blocks[-1]
    }
    return record | {name: record[name] * sigma ** powers[name] for name in powers.keys() & record}


def _method(fields: Fields, problem: Problem) -> Method:
    if _DECLARED not in fields or canonical(fields.text(_DECLARED)) == _OTHER:
        return usual_method(problem)
    return METHODS[fields.choice(_DECLARED, (*METHODS, _OTHER))].on(problem)


def _matrices(outer: Fields, stored: Any) -> Fields:
    if isinstance(stored, Mapping):
        return Fields(stored)
    if stored is not None:
        return Fields({"w": stored})
    declarations = {canonical(name) for name in (_DECLARED, _SCALING, "trace_names")}
    prefixed = [
        name
        for name in outer
        if name.lower().startswith(_PREFIX) and canonical(name) not in declarations
    ]
    return (
        Fields({name[len(_PREFIX) :]: outer.raw(name) for name in prefixed}) if prefixed else outer
    )


def _consecutive(records: Sequence[Iterate]) -> list[tuple[int, Iterate, Iterate]]:
    """Each iteration's number with the iterates before and after it. A sampled trace has gaps."""
    counts = [float(record.get("iteration", [k])[0]) for k, record in enumerate(records)]
    if not all(count.is_integer() for count in counts) or min(np.diff(counts)) < 1:
        raise InputError("iteration in the trace must be whole numbers that rise")
    pairs = [
        (int(counts[k]), records[k - 1], records[k])
        for k in range(1, len(records))
        if counts[k] == counts[k - 1] + 1
    ]
    if not pairs:
        raise InputError("the trace has no two consecutive iterates, so no step can be replayed")
    return pairs


def _complete(record: Iterate, sizes: Mapping[str, int], iteration: int) -> dict[str, Any]:
    if missing := [name for name, size in sizes.items() if size and name not in record]:
        raise InputError(f"iterate {iteration} of the trace lacks {', '.join(missing)}")
    return {name: record.get(name, np.zeros(0)) for name in sizes}


def _transition(
    method: Method,
    iteration: int,
    before: Iterate,
    after: Iterate,
    sizes: Mapping[str, int],
    readings: Mapping[str, str],
) -> Transition[Any]:
    """It ran with the parameters of the later iterate. A start may lack what no update reads."""
    new = _complete(after, sizes, iteration)
    lent = {name: new[name] for name in (*method.unread, *method.parameters)}
    old = _complete(lent | before, sizes, iteration - 1)
    for state in (old, new):
        state.update(readings, **{name: float(state[name][0]) for name in method.numbers})
    sigma = validation.weight("sigma in the trace", new["sigma"])
    for name in method.over_sigma:  # a change of σ leaves the multiplier itself alone
        old[name] = old[name] * (validation.weight("sigma in the trace", old["sigma"]) / sigma)
    old |= {name: new[name] for name in method.parameters}
    return Transition(iteration, method.record(**old), method.record(**new))


def _dca_steps(records: Sequence[Iterate], lengths: Mapping[str, int]) -> Iterator[DCAStep]:
    if len(_consecutive(records)) < len(records) - 1:
        raise InputError("a trace of DCA must hold every iterate")
    for k, (record, following) in enumerate(itertools.pairwise(records)):
        given: dict[str, Any] = dict.fromkeys(_LINEARISATION)
        wanted = lengths if any(name in record for name in given) else {"w": lengths["w"]}
        given |= _complete(record, wanted, k)
        yield DCAStep(**given, w_next=_complete(following, {"w": lengths["w"]}, k + 1)["w"])


def as_fields(trace: Trace) -> dict[str, Any]:
    """The trace as `trace_NAME` matrices, with a row an iterate."""
    if not trace:
        return {}
    method = method_of(trace)
    if method is DCA:
        names = () if trace[0].w_bar is None else _LINEARISATION
        series = {name: [getattr(step, name) for step in trace] for name in names}
        series["w"] = [trace[0].w, *(step.w_next for step in trace)]
    else:
        states: dict[int, Any] = {}
        for transition in trace:
            states.setdefault(transition.iteration - 1, transition.before)
            states[transition.iteration] = transition.after
        series = {"iteration": list(states)} | {
            name: [getattr(state, name) for state in states.values()]
            for name in (*method.equations, *method.parameters)
        }
    declared = {_PREFIX + name: getattr(trace[-1].after, name) for name in method.readings}
    matrices = {_PREFIX + name: np.array(rows) for name, rows in series.items()}
    return {_DECLARED: method.key} | matrices | declared
