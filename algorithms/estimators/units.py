"""The way from the caller's units to a problem's, and a fitted surface's way back."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from algorithms import lift
from svmproblems.problems import Surface
from svmproblems.quadric import Quadric
from svmproblems.scaling import Scaler
from svmproblems.validation import Array


@dataclass(frozen=True, eq=False)
class Units:
    """z = (x - mean) / scale. Without a scaler, z = x."""

    features: int
    scaler: Scaler | None = None
    divisor: float = 1.0

    @classmethod
    def fit(cls, X: Array, *, standardise: bool, unit_rows: bool = False) -> Self:
        """`unit_rows` also divides by √(varying columns), for rows of mean square length 1."""
        if not standardise:
            return cls(X.shape[1])
        scaler = Scaler.fit(X)
        varying = max(1, int(np.isfinite(scaler.spread).sum()))
        return cls(X.shape[1], scaler, math.sqrt(varying) if unit_rows else 1.0)

    @property
    def mean(self) -> Array:
        return self.scaler.mean if self.scaler else np.zeros(self.features)

    @property
    def scale(self) -> Array:
        return self.scaler.scale * self.divisor if self.scaler else np.ones(self.features)

    def transform(self, X: Array) -> Array:
        return self.scaler.transform(X) / self.divisor if self.scaler else X


class Polynomial:
    """A fitted f, as c plus its nonzero terms in x - mean. Centred, a sparse fit stays sparse.

    Term k is weight[k] · d[left[k]] · d[right[k]], where d = (x - mean, 1).
    """

    def __init__(self, w: Array, surface: Surface, units: Units) -> None:
        p, q, factor, _ = lift.layout(units.features, surface)
        used = np.flatnonzero(w[:-1])
        used = used[np.argsort(q[used] < units.features, kind="stable")]
        scale = np.append(units.scale, 1.0)
        self.units, self.c, self.left, self.right = units, float(w[-1]), p[used], q[used]
        self.weight = w[used] * factor[used] / scale[self.left] / scale[self.right]

    def features_used(self) -> NDArray[np.intp]:
        return np.setdiff1d(np.union1d(self.left, self.right), [self.units.features])

    def linear_part(self) -> tuple[Array, float]:
        """b and c, with no need for Q."""
        d = np.append(-self.units.mean, 1.0)
        b = np.zeros(len(d))
        np.add.at(b, self.left, self.weight * d[self.right])
        np.add.at(b, self.right, self.weight * d[self.left])
        return b[:-1], self.c + float(np.sum(self.weight * d[self.left] * d[self.right]))

    def expanded(self) -> Quadric:
        m = self.units.features
        Q, quadratic = np.zeros((m, m)), self.right < m
        for rows, columns in ((self.left, self.right), (self.right, self.left)):
            np.add.at(Q, (rows[quadratic], columns[quadratic]), self.weight[quadratic])
        return Quadric(Q, *self.linear_part())

    def text(self, names: Sequence[str], digits: int) -> str:
        units = self.units
        factors = [
            _centred(name, mean, scale, digits)
            for name, mean, scale in zip(names, units.mean, units.scale, strict=True)
        ]
        lines = [f"f = {self.c:.{digits}g}"]
        for weight, i, j in zip(self.weight, self.left, self.right, strict=True):
            second = "" if j == units.features else "^2" if i == j else f" * {factors[j]}"
            sign = "+" if weight > 0 else "-"
            lines.append(f"  {sign} {abs(weight):.{digits}g} * {factors[i]}{second}")
        return "\n".join(lines)


def _centred(name: str, mean: float, scale: float, digits: int) -> str:
    """A mean far from zero gets more digits, so that it is accurate against the column's spread."""
    size = abs(mean) / scale
    if size < 10.0**-digits:
        return name
    shown = digits + max(0, math.floor(math.log10(size)))
    return f"({name} {'-' if mean > 0 else '+'} {abs(mean):.{shown}g})"
