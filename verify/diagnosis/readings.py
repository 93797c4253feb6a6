"""Answers that are right, but written down in another way."""

import math
from collections.abc import Iterator
from decimal import Decimal

import numpy as np

from svmproblems import S3VMProblem
from svmproblems.exchange.conventions import ORDERS, PAPERS_ORDER, layout
from svmproblems.validation import Array
from verify.audits.slips import Slip
from verify.diagnosis.wrong_models import quadratic

_MOST_DIGITS = 10
# With fewer, the numbers that round to the answer include the optimum by mere chance.
_LEAST_DECIMALS = 2
_NEGATED = Slip(
    "negated",
    "the classes swapped",
    "The answer is right once its sign is changed: f must be positive where y = +1.",
)


def plane_readings(w: Array) -> Iterator[tuple[Slip, Array]]:
    """Each other way to read (w, b), and the coefficients that it would then mean."""
    yield _NEGATED, -w
    evidence = "The answer is right when it is read as (b, w). The intercept goes last."
    yield Slip("intercept-first", "coefficient order", evidence), np.roll(w, -1)
    evidence = "The answer is right when it is read as w'x − b. The model has w'x + b."
    yield Slip("intercept-sign", "the sign of b", evidence), np.append(w[:-1], -w[-1])


def surface_readings(model: S3VMProblem, w: Array) -> Iterator[tuple[Slip, Array]]:
    """The same for (Q, b, c)."""
    yield _NEGATED, -w
    for key, (words, _) in ORDERS.items():
        evidence = f"The answer is right when it is read as {words}. Right: {PAPERS_ORDER}."
        yield Slip(key, "coefficient order", evidence), w[np.argsort(layout(model, key))]
    for key, name, part, squares_only in (
        ("no-half-on-squares", "the missing ½ on squares", "Q's diagonal", True),
        ("no-half-in-f", "f without its ½", "Q", False),
    ):
        evidence = f"The answer is right once {part} is doubled: f = ½ x'Qx + b'x + c."
        yield Slip(key, name, evidence), w * (1 + quadratic(model, squares_only=squares_only))


def rounding(w: Array) -> tuple[Slip, Array] | None:
    """If the numbers look rounded, the slip, and how far each may have been moved."""
    advice = "and a point that rounds to them is right. Save doubles with 17 digits, as %.17g does."
    printed = [Decimal(repr(value)).normalize().as_tuple() for value in w.tolist() if value]
    digits = max((len(number.digits) for number in printed), default=0)
    decimals = max((-int(number.exponent) for number in printed), default=0)
    if decimals < _LEAST_DECIMALS:
        return None
    if digits <= _MOST_DIGITS:
        leading = np.floor(np.log10(np.abs(w), out=np.full(len(w), -math.inf), where=w != 0))
        radius = np.maximum(10.0**-decimals, 10.0 ** (leading + 1 - digits)) / 2
        evidence = f"The numbers have at most {digits} significant digits, {advice}"
    elif np.abs(w).max() < 1e38 and (w.astype(np.float32) == w).all():
        radius = np.abs(w) * np.finfo(np.float32).eps
        evidence = f"The numbers are in single precision, {advice}"
    else:
        return None
    return Slip("few-digits", "a file saved with too few digits", evidence), radius
