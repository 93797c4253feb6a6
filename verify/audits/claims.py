"""What a result says about its own point. A false claim fails, however good the point is."""

import math

import numpy as np
from numpy.typing import ArrayLike

from verify.audits.verdicts import Check, Verdict
from verify.certificates.subgradients import Subdifferential


def objective_check(
    claimed: float, truth: float, noise: float, tolerance: float, equation: str
) -> Check:
    """`noise` is how far from the truth an honest evaluation in doubles may land."""
    name = "the stated objective is true"
    apart = abs(float(claimed) - truth)
    share = apart / truth if truth > 0 else math.inf
    if apart == 0 or share <= tolerance:
        return Check(name, equation, apart and share, tolerance, Verdict.PASS)
    note = f"it states {claimed:.10g}, but its coefficients have {truth:.10g}"
    if apart <= noise + tolerance * truth:
        note += "; on these columns rounding may explain that"
        return Check(name, equation, share, tolerance, Verdict.INCONCLUSIVE, note)
    return Check(name, equation, share, tolerance, Verdict.FAIL, note)


def assignment_check(claimed: ArrayLike, at_w: Subdifferential) -> Check:
    """The classes must be a cheapest permitted assignment at w. A tied row may go either way."""
    name, classes = "the stated assignment is true", np.ravel(claimed)
    if len(classes) != len(at_w.f) or not np.isin(classes, (-1, 1)).all():
        note = f"it must hold +1 or -1 for each of the {len(at_w.f)} unlabeled rows"
        return Check.at_most(name, "(11)", len(at_w.f), 0, note)
    positive, permitted = classes == 1, at_w.classes
    if (wrong := np.flatnonzero((positive < permitted.low) | (positive > permitted.high))).size:
        row = wrong[0]
        note = f"unlabeled row {row} is given {classes[row]:+.0f}, where f is {at_w.f[row]:.6g}"
        return Check.at_most(name, "(11)", len(wrong), 0, note)
    count = int(positive.sum())
    surplus = max(permitted.least - count, count - permitted.most, 0)
    note = f"positive rows: {count}, not {permitted.least} to {permitted.most}" if surplus else ""
    return Check.at_most(name, "(11)", surplus, 0, note)
