"""Which wrong formula gives the block that departs, from the solver's own iterates."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from svmproblems import Problem
from svmproblems.exchange import Trace
from svmproblems.method import DCA, method_of
from verify.audits.chain import CARRIED
from verify.audits.slips import Slip, distinct
from verify.audits.verdicts import BlockComparison
from verify.diagnosis import neighbours, wrong_models
from verify.diagnosis.mistakes import Formula
from verify.diagnosis.updates import UPDATES, dca

_ITERATIONS_REPLAYED = 12
# A formula explains a block if it leaves at most this share of the block's error.
_SHARE_LEFT = 1e-3

_Pairs = Sequence[tuple[Any, Any]]


def wrong_formulas(problem: Problem, trace: Trace, departure: BlockComparison) -> list[Slip]:
    """A formula must reproduce the block at the departure, and at iterations all along the run."""
    block, method = departure.block, UPDATES[method_of(trace)]
    model = method.model(problem)
    if departure.equation == CARRIED or model is None or block not in method.FORMULAS:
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
        bug for bug in method.MISTAKES if block in bug.formulas and reproduces(bug.formulas, model)
    ]
    if block == "w_half":
        for bug in wrong_models.MISTAKES:
            found += [bug] * any(
                reproduces(method.FORMULAS, alter(model)) for alter in bug.variants
            )
    evidence = f"The trace's {block} is reproduced by"
    nearby = itertools.chain(
        neighbours.by_loss_norm_or_weights(problem, evidence),
        neighbours.by_penalty(problem, evidence) if block == "w_bar" else (),
    )
    return distinct(bug.slip(evidence) for bug in found) or distinct(
        slip for slip, other in nearby if reproduces(method.FORMULAS, method.model(other))
    )


def _pairs(problem: Any, trace: Trace, iteration: int) -> _Pairs:
    """Old and new states, those of this iteration first."""
    if method_of(trace) is DCA:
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
