"""Rationals as a proof file holds them."""

import decimal
import math
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from verify.proof import Vector


def vector(values: Iterable[Any]) -> Vector:
    """Doubles or Fractions, exactly."""
    return [Fraction(x) for x in values]


def stored(values: Vector) -> dict[str, Any]:
    under = math.lcm(*{x.denominator for x in values})
    over = [x.numerator * (under // x.denominator) for x in values]
    # Python's own str refuses a whole number of over 4,300 digits.
    under_text, *texts = (format(decimal.Decimal(x), "f") for x in (under, *over))
    return {"denominator": under_text, "numerators": texts}
