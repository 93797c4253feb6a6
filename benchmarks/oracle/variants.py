"""Turn one of the papers' problems into a sibling, and a sibling into its neighbour."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from benchmarks.oracle import data
from benchmarks.oracle.data import Rng
from benchmarks.oracle.penalties import EXACT_PENALTIES
from benchmarks.oracle.s3vm import EXACT_LOSSES
from svmproblems import Problem, S3VMProblem, Subproblem, ZeroOneProblem
from svmproblems.problems import underlying
from svmproblems.validation import Array

_SHAPES: dict[str, Callable[[Rng, int], float | None]] = {
    "capped": lambda rng, size: None,
    "l1": lambda rng, size: None,
    "scad": lambda rng, size: None if rng.random() < 0.3 else 2 + 10 ** rng.uniform(-1, 1.5),
    "mcp": lambda rng, size: None if rng.random() < 0.3 else 10 ** rng.uniform(-0.5, 1.5),
    "log": lambda rng, size: 10 ** rng.uniform(-2, 1),
    "exp": lambda rng, size: 10 ** rng.uniform(-2, 1),
    "top_k": lambda rng, size: int(rng.integers(1, size + 1)),
}
_PAPERS = {"capped", "l1", "none", "hinge"}


def traits(problem: Problem) -> tuple[str, ...]:
    """How a problem differs from the papers' models."""
    model = underlying(problem)
    by_row: tuple[Any, ...]
    if isinstance(model, ZeroOneProblem):
        names, by_row, slopes = [model.norm], (model.c,), False
    else:
        names, by_row = [model.penalty, model.loss], (model.c1, model.c2)
        slopes = bool(np.ndim(model.lam1))
    found = [name for name in names if name not in _PAPERS]
    return (*found, *["costs by row"] * any(map(np.ndim, by_row)), *["slopes"] * slopes)


def sibling(problem: Problem, rng: Rng, enumerable: bool) -> Problem:
    """The same rows, under a model with at least one trait."""
    while not traits(varied := _varied(problem, rng, enumerable)):
        pass
    return varied


def neighbour(problem: Problem, rng: Rng) -> Problem:
    """The problem with one thing changed: a term, or its uneven weights made even."""
    if isinstance(problem, ZeroOneProblem):
        # Costs alone do not move a stationary point, so only the norm makes a neighbour.
        return replace(problem, norm="l1" if problem.norm == "l2" else "l2")
    model = problem.problem if isinstance(problem, Subproblem) else problem
    changes: list[dict[str, Any]] = [{"loss": x} for x in EXACT_LOSSES if x != model.loss]
    changes += [
        {name: float(np.max(value))}
        for name in ("c1", "lam1")
        if np.ndim(value := getattr(model, name))
    ]
    if isinstance(problem, Subproblem):  # its linearisation stands for the penalty and for C2
        return replace(problem, problem=replace(model, **changes[rng.integers(len(changes))]))
    if np.ndim(model.c2) and model.n_unlabeled:
        changes.append({"c2": float(np.max(model.c2))})
    others = [name for name in _SHAPES if name != model.penalty]
    changes += [_penalty(str(name), model, rng) for name in rng.choice(others, 3)]
    return replace(model, **changes[rng.integers(len(changes))])


def _varied(problem: Problem, rng: Rng, enumerable: bool) -> Problem:
    if isinstance(problem, Subproblem):
        model = _varied(problem.problem, rng, enumerable)
        assert isinstance(model, S3VMProblem)
        return data.linearised(model, rng)
    if isinstance(problem, ZeroOneProblem):
        c = _uneven(problem.c, len(problem.y), rng, spared=2) if rng.random() < 0.5 else problem.c
        return replace(problem, c=c, norm="l2" if rng.random() < 0.7 else "l1")
    changes: dict[str, Any] = {"loss": str(rng.choice(list(EXACT_LOSSES), p=[0.4, 0.3, 0.3]))}
    if problem.penalty != "none":
        names = [x for x in _SHAPES if EXACT_PENALTIES[x].polyhedral or not enumerable]
        changes |= _penalty(str(rng.choice(names)), problem, rng)
    if rng.random() < 0.4:
        changes["c1"] = _uneven(problem.c1, problem.n_labeled, rng, spared=2)
        changes["c2"] = _uneven(problem.c2, problem.n_unlabeled, rng)
    if rng.random() < 0.3:
        changes["lam1"] = _uneven(problem.lam1, problem.n_coefficients, rng)
    return replace(problem, **changes)


def _penalty(name: str, problem: S3VMProblem, rng: Rng) -> dict[str, Any]:
    return {"penalty": name, "shape": _SHAPES[name](rng, problem.n_coefficients)}


def _uneven(weight: float | Array, count: int, rng: Rng, spared: int = 0) -> Array:
    """Weights over two decades, some of them zero, but not the first `spared`."""
    kept = (rng.random(count) > rng.choice([0, 0.3])) | (np.arange(count) < spared)
    return np.asarray(weight * 10 ** rng.uniform(-1, 1, count) * kept)
