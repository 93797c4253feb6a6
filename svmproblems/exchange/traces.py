"""Traces in files. The case's model says which method ran: sGS-ADMM, DCA or the L0/1 ADMM."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from svmproblems import files, validation
from svmproblems.errors import InputError
from svmproblems.exchange import containers, iterates
from svmproblems.exchange.fields import Fields
from svmproblems.exchange.iterates import Iterate
from svmproblems.problems import Problem, S3VMProblem, Subproblem, ZeroOneProblem, underlying
from svmproblems.traces import DCAStep, SGSState, Transition
from svmproblems.zero_one_records import READINGS, ROWS, ZeroOneState

Trace = tuple[Any, ...]
"""Transitions of SGSState or of ZeroOneState, or DCASteps, whose linearisations may be None."""

_PREFIX = "trace_"
_LINEARISATION = ("w_bar", "eta_bar", "gamma_bar")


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
    if not any(name in fields for name in ("z", "w_bar", "iteration")):
        return False
    shape, length = fields.array("w").shape, _lengths(problem)["w"]
    return length in shape and int(np.prod(shape)) > max(length, underlying(problem).n_coefficients)


def from_fields(outer: Fields, problem: Problem) -> Trace:
    lengths = _lengths(problem) | {"iteration": 1}
    stored = outer.raw("trace") if "trace" in outer else None
    if isinstance(stored, list | tuple):
        records = iterates.from_records(stored, lengths)
        inner = Fields(stored[-1] if stored else {})
    else:
        inner = _matrices(outer, stored)
        records = iterates.from_matrices(inner, lengths, _LINEARISATION)
    if len(records) < 2:
        raise InputError("a trace needs w at two iterates or more: the start, and what followed")
    if isinstance(problem, S3VMProblem):
        return tuple(_dca_steps(records, lengths))

    step = "tau" if isinstance(problem, Subproblem) else "eta"
    for name in ("sigma", step):
        if name in outer and not any(name in record for record in records):
            records = [record | {name: outer.vector(name, 1)} for record in records]
    pairs = _consecutive(records)
    if isinstance(problem, Subproblem):
        return tuple(_sgs_transition(*pair, lengths) for pair in pairs)
    variants = {
        name: fields.choice(name, ROWS)
        for fields in (outer, inner)
        for name in READINGS
        if name in fields
    }
    return tuple(_zero_one_transition(*pair, lengths, variants) for pair in pairs)


def _matrices(outer: Fields, stored: Any) -> Fields:
    if isinstance(stored, Mapping):
        return Fields(stored)
    if stored is not None:
        return Fields({"w": stored})
    prefixed = [name for name in outer if name.lower().startswith(_PREFIX)]
    return (
        Fields({name[len(_PREFIX) :]: outer.raw(name) for name in prefixed}) if prefixed else outer
    )


def _lengths(problem: Problem) -> dict[str, int]:
    if isinstance(problem, ZeroOneProblem):
        groups = {"u lam": problem.n_rows, "z w v": problem.n_features, "b sigma eta": 1}
    elif isinstance(problem, S3VMProblem):
        groups = {"w w_bar": problem.n_coefficients, "eta_bar gamma_bar": problem.n_unlabeled}
    else:
        groups = {
            "w_half w z s4": problem.problem.n_coefficients,
            "xi r1 s1": problem.problem.n_labeled,
            "eta gamma r2 r3 s2 s3": problem.problem.n_unlabeled,
            "sigma tau": 1,
        }
    return {name: length for names, length in groups.items() for name in names.split()}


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


def _complete(record: Iterate, lengths: Mapping[str, int], iteration: int) -> dict[str, Any]:
    wanted = {name: length for name, length in lengths.items() if name != "iteration"}
    if missing := [name for name, length in wanted.items() if length and name not in record]:
        raise InputError(f"iterate {iteration} of the trace lacks {', '.join(missing)}")
    return {name: record.get(name, np.zeros(0)) for name in wanted}


def _both(
    iteration: int, before: Iterate, after: Iterate, lengths: Mapping[str, int], unread: str
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The earlier iterate may lack what no update reads from it, as a start often does."""
    new = _complete(after, lengths, iteration)
    old = _complete({name: new[name] for name in unread.split()} | before, lengths, iteration - 1)
    for state in (old, new):
        state["sigma"] = validation.weight("sigma in the trace", state["sigma"][0])
    return old, new


def _sgs_transition(
    iteration: int, before: Iterate, after: Iterate, lengths: Mapping[str, int]
) -> Transition[SGSState]:
    # σ and τ are those with which the later iterate was computed.
    before = {name: values for name, values in before.items() if name != "sigma"}
    old, new = _both(iteration, before, after, lengths, "w_half sigma tau")
    old["tau"] = new["tau"] = float(new["tau"][0])
    return Transition(iteration, SGSState(**old), SGSState(**new))


def _zero_one_transition(
    iteration: int,
    before: Iterate,
    after: Iterate,
    lengths: Mapping[str, int],
    variants: Mapping[str, Any],
) -> Transition[ZeroOneState]:
    old, new = _both(iteration, before, after, lengths, "u z sigma eta")
    eta = validation.weight("eta in the trace", new["eta"][0])
    for state in (old, new):
        state.update(variants, b=float(state["b"][0]), eta=eta)
    start, end = ZeroOneState(**old), ZeroOneState(**new)
    # v is λ1/σ, and λ1 is what a change of σ leaves alone.
    start = replace(start, v=start.v * (start.sigma / end.sigma), sigma=end.sigma)
    return Transition(iteration, start, end)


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
    if isinstance(trace[0], DCAStep):
        names = () if trace[0].w_bar is None else _LINEARISATION
        series = {name: [getattr(step, name) for step in trace] for name in names}
        series["w"] = [trace[0].w, *(step.w_next for step in trace)]
        return {_PREFIX + name: np.array(rows) for name, rows in series.items()}
    states: dict[int, dict[str, Any]] = {}
    for transition in trace:
        states.setdefault(transition.iteration - 1, asdict(transition.before))
        states[transition.iteration] = asdict(transition.after)
    last = states[trace[-1].iteration]
    return {f"{_PREFIX}iteration": np.array(list(states))} | {
        _PREFIX + name: value if name in READINGS else np.array([s[name] for s in states.values()])
        for name, value in last.items()
    }
