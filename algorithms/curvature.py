"""How much a move can gain from an error e in the gradient, when G charges for the move.

About the rows' mean, ½ w'Gw is ½ tr(QΣQ) + ½ ‖Qx̄ + b‖², and along the axes of Σ that is a sum of
squares. So √(e'G⁺e) needs no factor of G, and does not lose the digits that G itself has lost.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from algorithms.lift import EPSILON, Lift
from svmproblems.problems import Surface
from svmproblems.validation import Array

# Below this share of the rows' size, an axis's spread is lost in the rounding of their squares.
_THIN = 2 * math.sqrt(EPSILON)


class Leverage(NamedTuple):
    """e'd is at most `norm` √(d'Gd) + `flat`'|d|, for the coefficients d of Q and b.

    `flat` has an entry for each coefficient of Q, and is None where G has no flat direction.
    """

    norm: float
    flat: Array | None


class RowAxes:
    """The rows' mean and axes. `thickness` is their spread along all the thin axes together."""

    def __init__(self, rows: Lift, surface: Surface) -> None:
        X = rows.Z[:-1]
        m, n = X.shape
        self.p, self.q, self.scale = rows.p[: -m - 1], rows.q[: -m - 1], rows.scale[: -m - 1]
        self.axes: Array | None = None
        self.thickness, self.singular = 0.0, False
        if surface == "linear":
            return
        # Taking one row away first leaves a constant column exactly zero.
        centred = X - X[:, :1]
        shift = centred.sum(axis=1) / n
        centred -= shift[:, None]
        self.mean = X[:, 0] + shift
        spread = np.sqrt(np.einsum("ij,ij->i", centred, centred) / n)
        size = spread + np.abs(self.mean)
        noise = np.zeros(m)
        if surface == "full":
            self.axes, spread, noise = _axes(centred, spread)
            size = size @ np.abs(self.axes)
        thin = spread <= _THIN * size + 10 * noise
        self.singular = bool(thin.any())
        if self.singular:
            self.thickness = float(np.linalg.norm((spread + noise)[thin]))
        variance, self.flat = spread**2, thin
        if surface == "full":
            variance, self.flat = (variance[:, None] + variance) / 2, thin[:, None] & thin
        self.weight = np.where(self.flat, np.inf, variance) ** -0.5

    def leverage(self, e: Array, *, signed: bool = True) -> Leverage:
        """Of e, whose entry for c is zero; unless `signed`, of anything as small in each entry."""
        p, q, count = self.p, self.q, len(self.p)
        on_b = e[count:-1]
        if not count:
            return Leverage(math.sqrt(on_b @ on_b), None)
        mean = -self.mean if signed else np.abs(self.mean)
        on_Q = e[:count] / (2 * self.scale) + (on_b[p] * mean[q] + on_b[q] * mean[p]) / 2
        flat = None
        if self.axes is None:
            E = on_Q
            if self.singular:
                flat = np.abs(E * self.flat)
        else:
            V, E = self.axes if signed else np.abs(self.axes), np.empty(self.axes.shape)
            E[p, q] = E[q, p] = on_Q
            E = V.T @ E @ V
            if self.singular:
                flat = 2 * self.scale * np.abs((V @ (E * self.flat) @ V.T)[p, q])
        E = (E * self.weight).ravel()
        return Leverage(math.sqrt(on_b @ on_b + E @ E), flat)


def _axes(centred: Array, spread: Array) -> tuple[Array, Array, Array]:
    """Σ's eigenvectors, the spread along each, and its rounding error.

    They come from the rows, since Σ holds half as many digits. Constant columns stay apart.
    """
    m, n = centred.shape
    axes, along, noise = np.eye(m), np.zeros(m), np.zeros(m)
    varying = np.argsort(-spread)[: np.count_nonzero(spread)]
    if k := len(varying):
        R = np.triu(lapack.dgeqrf(centred[varying].T, overwrite_a=True)[0][:k])
        _, values, turn = np.linalg.svd(R)
        axes[varying[:, None], varying] = turn.T
        along[varying[: len(values)]] = values / math.sqrt(n)
        noise[varying] = EPSILON * spread.max()
    return axes, along, noise
