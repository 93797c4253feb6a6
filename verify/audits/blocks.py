"""Place a fault: the first iteration and block of a trace that departs from what it must be."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from verify.audits.verdicts import BlockComparison, Check, Verdict


def compare_block(
    iteration: int,
    block: str,
    equation: str,
    expected: ArrayLike,
    found: ArrayLike,
    tolerance: float,
    *,
    scale: ArrayLike | None = None,
    trusted: bool = True,
) -> BlockComparison:
    """Compare two arrays of one shape, relative to `scale` (by default the largest expected entry).

    NaN in `found` fails. With `trusted=False`, for an argmin that could not be verified, the
    comparison neither passes nor fails; nor does it where `expected` is not finite.
    """
    wanted, got = np.asarray(expected, dtype=float), np.asarray(found, dtype=float)
    if wanted.shape != got.shape:
        raise ValueError(f"{block} has shape {got.shape}, where {wanted.shape} is expected")
    is_scalar = wanted.ndim == 0
    wanted, got = (np.ravel(side) if side.size else np.zeros(1) for side in (wanted, got))
    size = np.abs(wanted).max() if scale is None or not np.size(scale) else np.ravel(scale)
    with np.errstate(all="ignore"):
        errors = np.where(wanted == got, 0.0, np.abs(got - wanted) / size)
    errors[~np.isfinite(got) | np.isnan(errors)] = math.inf
    worst = int(np.argmin(np.isfinite(got)) if not np.isfinite(got).all() else errors.argmax())
    if not np.isfinite(got).all():
        verdict = Verdict.FAIL
    elif not (trusted and np.isfinite(wanted).all() and np.isfinite(size).all()):
        verdict = Verdict.INCONCLUSIVE
    else:
        verdict = Verdict.PASS if errors[worst] <= tolerance else Verdict.FAIL
    return BlockComparison(
        iteration=iteration,
        block=block,
        equation=equation,
        expected=float(wanted[worst]),
        found=float(got[worst]),
        error=float(errors[worst]),
        tolerance=tolerance,
        verdict=verdict,
        index=None if is_scalar else worst,
    )


def first_departure(comparisons: Iterable[BlockComparison]) -> BlockComparison | None:
    """The first failure, of comparisons listed in the order in which the solver ran."""
    return next((each for each in comparisons if each.verdict is Verdict.FAIL), None)


def departures(comparisons: Iterable[BlockComparison]) -> tuple[BlockComparison, ...]:
    """The first failure of each block."""
    first: dict[str, BlockComparison] = {}
    for each in comparisons:
        if each.verdict is Verdict.FAIL:
            first.setdefault(each.block, each)
    return tuple(first.values())


def block_check(
    name: str, equation: str, comparisons: Sequence[BlockComparison], note: str = ""
) -> Check:
    """One check for many comparisons. It names the first departure, and is inconclusive on none."""
    if not comparisons:
        return Check(name, equation, math.nan, math.nan, Verdict.INCONCLUSIVE, "nothing to compare")
    if first := first_departure(comparisons):
        return Check(name, first.equation, first.error, first.tolerance, Verdict.FAIL, str(first))
    doubtful = [each for each in comparisons if each.verdict is Verdict.INCONCLUSIVE]
    if doubtful:
        shown = doubtful[0]
        note = f"the {shown.block} update of iteration {shown.iteration} could not be settled"
    else:
        shown = max(comparisons, key=lambda each: each.error)
    return Check(name, equation, shown.error, shown.tolerance, shown.verdict, note)
