"""The formulas that the wrong blocks of a paper's ADMM really follow, fitted to its trace."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from svmproblems.exchange import Trace
from svmproblems.method import SGS_ADMM, Method, method_of
from svmproblems.validation import Array
from verify.audits.slips import Slip
from verify.audits.verdicts import BlockComparison
from verify.diagnosis.updates.sgs_admm import THRESHOLD
from verify.diagnosis.weights import ratios

# Iterations are read from the first on, and from each block's departure on.
_RUN = 12


def fitted_slips(
    problem: Any,
    trace: Trace,
    departures: Collection[BlockComparison],
    tolerance: float,
    seconds: float,
) -> tuple[list[Slip], list[str]]:
    """A slip for each block that one formula explains, and a note where several do."""
    from cvxmodels import paper_splittings
    from verify.declared.admm import explain_blocks

    method, like = method_of(trace), trace[0].before
    step = getattr(like, method.parameters[1])
    if not step > 0:
        return [], []
    if method is SGS_ADMM:
        splitting = paper_splittings.sgs_admm(problem, step)
        numbers = {"τ": step, **ratios(problem.problem)}
    else:
        splitting, numbers = paper_splittings.zero_one_admm(problem, like), {"η": step}
    starts = {trace[0].iteration, *(each.iteration for each in departures)}
    chosen = [t for t in trace if any(0 <= t.iteration - start < _RUN for start in starts)]
    found = explain_blocks(
        splitting,
        records(method, chosen, splitting.shapes),
        blocks={each.block for each in departures},
        scaled=method.over_sigma,
        numbers=numbers,
        tolerance=tolerance,
        seconds=seconds,
    )
    slips = [_as_known(each.slip, like.sigma) for each in found if each.slip]
    return slips, [each.doubt for each in found if each.doubt]


def records(method: Method, trace: Sequence[Any], shapes: Any) -> list[dict[str, Array]]:
    """The iterates as a declared method's are recorded, each with the σ that computed it."""

    def record(state: Any, iteration: int, sigma: float) -> dict[str, Array]:
        values = {name: np.reshape(getattr(state, name), shape) for name, shape in shapes.items()}
        values |= {name: values[name] * (state.sigma / sigma) for name in method.over_sigma}
        return values | {"iteration": np.array(float(iteration)), "sigma": np.array(sigma)}

    found: dict[int, dict[str, Array]] = {}
    for each in trace:
        k, sigma = each.iteration, each.before.sigma
        found.setdefault(k - 1, record(each.before, k - 1, sigma))
        found[k] = record(each.after, k, sigma)
    return list(found.values())


def _as_known(slip: Slip, sigma: float) -> Slip:
    """The slip that the first paper prints keeps its name."""
    if slip.block == "z" and slip.factors == {"l1": sigma}:
        evidence = f"In it {slip.name}. {slip.evidence}"
        return replace(slip, key=THRESHOLD.key, name=THRESHOLD.name, evidence=evidence)
    return slip
