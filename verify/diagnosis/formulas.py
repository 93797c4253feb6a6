"""Which wrong formula gives the block that departs, from the solver's own iterates."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from svmproblems import Problem, S3VMProblem, ZeroOneProblem
from svmproblems.exchange import Trace
from verify.audits.blocks import BlockComparison
from verify.audits.chain import CARRIED
from verify.diagnosis.slips import Slip, distinct
from verify.mutants import dca, lifted, models, sgs_admm, zero_one_admm
from verify.mutants.bugs import Formula
from verify.mutants.lifted import Lifted

_ITERATIONS_REPLAYED = 12
# A formula explains a block if it leaves at most this share of the block's error.
_SHARE_LEFT = 1e-3

_Pairs = Sequence[tuple[Any, Any]]


def wrong_formulas(problem: Problem, trace: Trace, departure: BlockComparison) -> list[Slip]:
    """A formula must reproduce the block at the departure, and at iterations all along the run."""
    block = departure.block
    method, model = _method(problem, block)
    if departure.equation == CARRIED or method is None or block not in method.FORMULAS:
        return []
    pairs = _pairs(problem, trace, departure.iteration)
    errors = list(_errors(method.FORMULAS[block], model, block, pairs))
    # Iterations at which the run has already overflowed have no say.
    allowed = [_SHARE_LEFT * max(error, errors[0]) for error in errors]
    order = list(method.FORMULAS)

    def reproduces(formulas: Mapping[str, Formula], model: Any) -> bool:
        """A bug that would have shown in an earlier block of that iteration is not the one."""
        earlier = [name for name in order[: order.index(block)] if name in formulas]
        return all(
            left <= limit or not np.isfinite(limit)
            for name in (block, *earlier)
            for left, limit in zip(
                _errors(formulas[name], model, name, pairs if name == block else pairs[:1]),
                allowed,
                strict=False,
            )
        )

    if not 0 < errors[0] < np.inf:
        return []
    found = [
        bug for bug in method.BUGS if block in bug.formulas and reproduces(bug.formulas, model)
    ]
    if block == "w_half":
        for bug in models.BUGS:
            found += [bug] * any(
                reproduces(method.FORMULAS, alter(model)) for alter in bug.variants
            )
    return distinct(Slip.of(bug, f"The trace's {block} is reproduced by") for bug in found)


def _method(problem: Problem, block: str) -> tuple[Any, Any]:
    """The module of formulas and the model that they read, or None if that would be too large."""
    if isinstance(problem, ZeroOneProblem):
        return zero_one_admm if problem.n_features <= lifted.LARGEST_ORDER else None, problem
    if isinstance(problem, S3VMProblem):
        return dca if block != "w_next" or lifted.fits(problem) else None, problem
    return (sgs_admm, Lifted.of(problem)) if lifted.fits(problem.problem) else (None, None)


def _pairs(problem: Problem, trace: Trace, iteration: int) -> _Pairs:
    """Old and new states, those of this iteration first."""
    if isinstance(problem, S3VMProblem):
        pairs = list(itertools.pairwise([dca.before_first(problem, trace[0].w), *trace]))
        at = iteration - 1
    else:
        pairs = [(each.before, each.after) for each in trace]
        at = [each.iteration for each in trace].index(iteration)
    spread = np.geomspace(1, len(pairs), _ITERATIONS_REPLAYED).round().astype(int) - 1
    return [pairs[k] for k in dict.fromkeys([at, *spread.tolist()])]


def _errors(formula: Formula, model: Any, block: str, pairs: _Pairs) -> Iterator[float]:
    for old, new in pairs:
        found = np.asarray(getattr(new, block))
        with np.errstate(all="ignore"):
            try:
                given = np.asarray(formula(model, old, new))
            except (ValueError, ArithmeticError):  # a run that has overflowed, or a zero weight
                given = np.full(found.shape, np.nan)
            size = np.abs([given, found]).max(initial=np.finfo(float).tiny)
            error = np.abs(given - found).max(initial=0.0) / size
        yield float(error)
