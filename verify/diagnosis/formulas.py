"""Which wrong formulas give the blocks that depart, from the solver's own iterates."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from svmproblems import Problem
from svmproblems.exchange import Trace
from svmproblems.method import DCA, method_of
from verify.audits.chain import CARRIED
from verify.audits.slips import Slip, distinct
from verify.audits.verdicts import Audit, BlockComparison
from verify.diagnosis import neighbours, wrong_models
from verify.diagnosis.fitted_blocks import fitted_slips
from verify.diagnosis.mistakes import Formula
from verify.diagnosis.updates import UPDATES, dca

_ITERATIONS_REPLAYED = 12
# A formula explains a block if it leaves at most this share of the block's error.
_SHARE_LEFT = 1e-3

_Pairs = Sequence[tuple[Any, Any]]


def wrong_formulas(
    problem: Problem, trace: Trace, failed: Audit, tolerance: float, seconds: float
) -> tuple[list[Slip], list[str]]:
    """The slips, and notes on blocks that several formulas fit. What is no factor is looked up."""
    method = UPDATES[method_of(trace)]
    wrong = [d for d in failed.departures if d.equation != CARRIED and d.block in method.FORMULAS]
    if not wrong or (model := method.model(problem)) is None:
        return [], []
    known = _known(problem, model, trace, wrong[0]) if wrong[0] is failed.departure else []
    if method_of(trace) is DCA:
        return known, []
    if known:  # a wrong model or a misprint accounts for the blocks that it changes
        keys = {slip.key for slip in known}
        covered = [name for each in method.MISTAKES if each.key in keys for name in each.formulas]
        wrong = [each for each in wrong if covered and each.block not in covered]
    fitted, doubts = fitted_slips(problem, trace, wrong, tolerance, seconds) if wrong else ([], [])
    return [*known, *fitted], doubts


def _known(problem: Problem, model: Any, trace: Trace, departure: BlockComparison) -> list[Slip]:
    """A formula must reproduce the block at the departure, and at iterations all along the run."""
    block, method = departure.block, UPDATES[method_of(trace)]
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
