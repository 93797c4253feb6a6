"""The S3VM as exact linear forms in w, and variables in which a solver can be trusted with them.

A solver's tolerances hide whatever is small beside its neighbours: the spread of a column near
100,000, or the difference between two nearly equal columns. Centring and scaling cure the first.
Elimination in rational arithmetic cures both, and each number is rounded only once it is over.
"""

import math
from collections.abc import Callable

import numpy as np
from flint import fmpq

from cvxmodels.dca import assign
from cvxmodels.exact_terms import penalty_value
from cvxmodels.terms.losses import LOSSES
from svmproblems import S3VMProblem, rational
from svmproblems.rational import Rationals, exact
from svmproblems.validation import Array

# Forms whose singular values lie between these are left in the model's own coefficients.
_TAME = 3e-2, 1e3
_BYTES_PER_ENTRY = 200


class Forms:
    """Matrices that act on w.

    Attributes:
        values: gives f at each row, the labeled ones first.
        gradient: gives numbers whose squares add up to (1/n) Σ ‖Q x_i + b‖².
    """

    def __init__(self, problem: S3VMProblem) -> None:
        problem.require_memory(_BYTES_PER_ENTRY * entries(problem), "the mixed-integer model")
        self.problem, m, d = problem, problem.n_features, problem.n_coefficients
        X, in_q = exact(problem.X), np.arange(d - m - 1)
        i, j = np.triu_indices(m) if problem.surface == "full" else (in_q, in_q)
        ones = exact(np.ones((len(X), 1)))
        self.values = np.hstack([X[:, i] * X[:, j] * exact(np.where(i == j, 0.5, 1)), X, ones])

        # Entry k of Qx + b is (b_k, row k of Q) times (1, x), of which a surface uses a part.
        roots: dict[bytes, Rationals] = {}
        blocks = []
        for k in range(m):
            places = np.flatnonzero((i == k) | (j == k))
            columns = (i + j - k)[places]
            if (key := columns.tobytes()) not in roots:
                roots[key] = _root_of_mean_square(np.hstack([ones, X[:, columns]]))
            blocks.append(np.full((len(roots[key]), d), fmpq(0)))
            blocks[-1][:, [len(in_q) + k, *places]] = roots[key]
        self.gradient = np.vstack(blocks)

    def f(self, w: Rationals) -> Rationals:
        return _times(self.values, w)

    def classes(self, f: Rationals) -> Array:
        """A cheapest permitted class for each unlabeled row, from f at all rows."""
        with np.errstate(all="ignore"):
            return assign(self.problem, rational.rounded(f[self.problem.n_labeled :]))

    def objective(self, w: Array, l0: bool) -> float:
        """(11), or with `l0` (10). Nothing is rounded until only nonnegative terms are left."""
        problem, point = self.problem, exact(w)
        f = self.f(point)
        shortfall = rational.rounded(1 - exact(np.append(problem.y, self.classes(f))) * f)
        with np.errstate(all="ignore"):
            return float(
                np.square(rational.rounded(_times(self.gradient, point))).sum() / 2
                + problem.costs @ LOSSES(problem.loss_term).value(shortfall)
                + penalty_value(problem, w, l0)
            )

    def nearby_doubles(self, w: Rationals) -> list[Array]:
        """w rounded; and with c making up for that, as it must far from the origin."""
        plain = rational.rounded(w)
        if not np.isfinite(plain).all():
            return []
        lost = self.values[0, :-1] @ (w - exact(plain))[:-1]
        return [plain, np.append(plain[:-1], rational.nearest(w[-1] + lost))]


def entries(problem: S3VMProblem) -> int:
    """How many rationals the forms hold."""
    m, d = problem.n_features, problem.n_coefficients
    return (problem.n_rows + m * {"full": m + 1, "diagonal": 2, "linear": 1}[problem.surface]) * d


def _times(matrix: Rationals, vector: Rationals) -> Rationals:
    return rational.product(matrix, vector[:, None])[:, 0]


def _root_of_mean_square(Z: Rationals) -> Rationals:
    """R with R'R = Z'Z / n: an exact LDL' factorisation, with only √D rounded, to 100 bits."""
    left, rows = rational.product(Z.T, Z) / len(Z), []
    for k in range(len(left)):
        if pivot := left[k, k]:
            row, p, q = left[k] / pivot, int(pivot.p), int(pivot.q)
            left[k:, k:] -= np.outer(left[k:, k], row[k:])
            shift = max(0, 100 + (q.bit_length() - p.bit_length()) // 2)
            row[:k] = fmpq(0)
            rows.append(row * fmpq(math.isqrt((p << 2 * shift) // q), 1 << shift))
    return np.array(rows)


def conditioned(forms: Rationals, left: Callable[[], float]) -> tuple[Array, Rationals] | None:
    """(forms @ B, rounded, and B), for a B that makes it well conditioned; None if time runs out.

    B's columns span all that the forms can see. After elimination, no entry exceeds 1, and each
    variable has a form in which it has a 1 and the later variables have 0.
    """
    used = (forms != 0).any(axis=0)
    forms, basis = forms[:, used], exact(np.eye(len(used))[:, used])
    plain, (least, most) = rational.rounded(forms), _TAME
    if len(plain) >= used.sum() and np.abs(plain).max(initial=0) <= most:
        values = np.linalg.svd(plain, compute_uv=False)
        if ((least <= values) & (values <= most)).all():
            return plain, basis
    both, seen = np.vstack([forms, basis]), []
    for k in range(both.shape[1]):
        row = np.abs(both[: len(forms), k]).argmax()
        if both[row, k]:
            seen.append(k)
            both[:, k] /= both[row, k]
            for later in k + 1 + np.flatnonzero(both[row, k + 1 :]):
                if left() == 0:
                    return None
                both[:, later] -= both[row, later] * both[:, k]
    return rational.rounded(both[: len(forms), seen]), both[len(forms) :, seen]
