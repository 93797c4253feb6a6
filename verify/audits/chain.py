"""Consecutive iterations must chain: each starts from what the one before it ended with."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from svmproblems.traces import Transition
from verify.audits.blocks import BlockComparison, block_check, compare_block
from verify.audits.verdicts import Check

CARRIED = "(carried over)"


def links(
    earlier: Transition[Any],
    later: Transition[Any],
    carried: Iterable[str],
    tolerance: float,
    factors: Mapping[str, float] | None = None,
) -> Iterator[BlockComparison]:
    """Nothing, if iterations were left out between the two. `factors` rescale some variables."""
    if later.iteration != earlier.iteration + 1:
        return
    for name in carried:
        ended = getattr(earlier.after, name) * (factors or {}).get(name, 1.0)
        if np.size(ended) and np.isfinite(ended).all():  # else its own block has failed
            began = getattr(later.before, name)
            link = compare_block(later.iteration, name, CARRIED, ended, began, tolerance)
            entry = name if link.index is None else f"{name}[{link.index}]"
            yield replace(link, quantity=f"to start from iteration {earlier.iteration}'s {entry}")


def chain_check(comparisons: Sequence[BlockComparison]) -> list[Check]:
    """A trace with no two consecutive iterations has no such check."""
    found = [each for each in comparisons if each.equation == CARRIED]
    note = f"{len({(each.place, each.iteration) for each in found})} links"
    return [block_check("each iteration starts where the last ended", "", found, note)] * bool(
        found
    )
