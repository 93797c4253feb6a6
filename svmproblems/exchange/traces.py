"""Traces in files. A file that names no method in `trace_method` follows its case's usual one."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from svmproblems import files, validation
from svmproblems.errors import InputError
from svmproblems.exchange import containers, iterates
from svmproblems.exchange.fields import Fields
from svmproblems.exchange.iterates import Iterate
from svmproblems.method import DCA, METHODS, Method, method_of, usual_method
from svmproblems.problems import Problem, underlying
from svmproblems.traces import DCAStep, Transition
from svmproblems.zero_one_records import ROWS

Trace = tuple[Any, ...]
"""Transitions of an ADMM's states, or DCASteps, whose linearisations may be None."""

_PREFIX, _DECLARED = "trace_", "trace_method"
_LINEARISATION = tuple(DCA.blocks[1])


def read_trace(path: files.PathLike, problem: Problem) -> Trace:
    with containers.opened(path) as fields:
        return from_fields(fields, problem)


def is_nested(fields: Fields) -> bool:
    """Whether there is a field `trace`, or fields such as `trace_w`, which suit .npz."""
    return "trace" in fields or f"{_PREFIX}w" in fields


def is_bare(fields: Fields, problem: Problem) -> bool:
    """Whether the file is a trace and nothing else: its w is a matrix of iterates."""
    if is_nested(fields) or "w" not in fields:
        return False
    # Without a second variable, a matrix is more likely to be a mistake than a trace.
    if not any(name in fields for name in ("z", "u", "w_bar", "iteration")):
        return False
    shape, length = fields.array("w").shape, _method(fields, problem).sizes(problem)["w"]
    return length in shape and int(np.prod(shape)) > max(length, underlying(problem).n_coefficients)


def from_fields(outer: Fields, problem: Problem) -> Trace:
    method = _method(outer, problem)
    sizes = method.sizes(problem) | dict.fromkeys(method.parameters, 1)
    sizes.pop("w_next", None)  # in a file it is the next iterate's w
    lengths = sizes | {"iteration": 1}
    stored = outer.raw("trace") if "trace" in outer else None
    if isinstance(stored, list | tuple):
        records = iterates.from_records(stored, lengths)
        inner = Fields(stored[-1] if stored else {})
    else:
        inner = _matrices(outer, stored)
        records = iterates.from_matrices(inner, lengths, _LINEARISATION)
    if len(records) < 2:
        raise InputError("a trace needs w at two iterates or more: the start, and what followed")
    if method is DCA:
        return tuple(_dca_steps(records, sizes))
    for name in method.parameters:
        if (name in outer or name in method.defaults) and not any(name in r for r in records):
            value = outer.vector(name, 1) if name in outer else np.array([method.defaults[name]])
            records = [record | {name: value} for record in records]
    readings = {
        name: fields.choice(name, ROWS)
        for fields in (outer, inner)
        for name in method.readings
        if name in fields
    }
    return tuple(_transition(method, *pair, sizes, readings) for pair in _consecutive(records))


def _method(fields: Fields, problem: Problem) -> Method:
    if _DECLARED not in fields:
        return usual_method(problem)
    return METHODS[fields.choice(_DECLARED, tuple(METHODS))].on(problem)


def _matrices(outer: Fields, stored: Any) -> Fields:
    if isinstance(stored, Mapping):
        return Fields(stored)
    if stored is not None:
        return Fields({"w": stored})
    prefixed = [name for name in outer if name.lower().startswith(_PREFIX)]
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
