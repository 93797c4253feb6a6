"""The surface f(x) = ½ x'Qx + b'x + c as CVXPY expressions, on which every S3VM model is stated."""

import cvxpy as cp
import numpy as np

from cvxmodels.sizes import require_memory
from svmproblems import S3VMProblem
from svmproblems.validation import Array


class CvxSurface:
    """Q, b and c: variables, or constants if the coefficients are given.

    Attributes:
        w: the coefficient vector (free entries of Q, b, c).
    """

    def __init__(self, problem: S3VMProblem, coefficients: Array | None = None) -> None:
        self.problem = problem
        m, d = problem.n_features, problem.n_coefficients
        if coefficients is None:
            require_memory(problem)
        self.w = cp.Variable(d, name="w") if coefficients is None else cp.Constant(coefficients)
        self.b, self.c = self.w[d - m - 1 : d - 1], self.w[d - 1]
        self.Q: cp.Expression | None = None
        if problem.surface == "full":
            place = np.zeros((m, m), dtype=int)
            place[np.triu_indices(m)] = np.arange(d - m - 1)
            self.Q = cp.reshape(self.w[np.maximum(place, place.T).ravel()], (m, m), order="C")
        elif problem.surface == "diagonal":
            self.Q = self.w[:m]

    def f(self, X: Array) -> cp.Expression:
        """½ x'Qx + b'x + c at each row."""
        affine = X @ self.b + self.c
        if self.Q is None:
            return affine
        if self.Q.ndim == 1:
            return X**2 @ self.Q / 2 + affine
        return cp.sum(cp.multiply(X @ self.Q, X), axis=1) / 2 + affine

    def gradient_parts(self) -> list[cp.Expression]:
        """Vectors whose squares add up to (1/n) Σ ‖Q x_i + b‖² = tr(QΣQ) + ‖Q x̄ + b‖²."""
        if self.Q is None:
            return [self.b]
        X = self.problem.X
        mean = X.mean(axis=0)
        if self.Q.ndim == 1:
            return [cp.multiply(X.std(axis=0), self.Q), cp.multiply(mean, self.Q) + self.b]
        R = np.linalg.qr((X - mean) / np.sqrt(len(X)), mode="r")  # R'R = Σ
        return [cp.vec(R @ self.Q, order="C"), self.Q @ mean + self.b]

    def roughness(self) -> cp.Expression:
        """1/(2n) Σ ‖Q x_i + b‖², the paper's ½ w'Gw."""
        return cp.sum_squares(cp.hstack(self.gradient_parts())) / 2

    def l1(self, vector: cp.Expression) -> cp.Expression:
        """Σ slope_j |vector_j|, over the coefficients that the penalty covers."""
        slope = self.problem.penalty_term.slope
        covered = np.flatnonzero(slope)
        return slope[covered] @ cp.abs(vector[covered]) if covered.size else cp.Constant(0.0)


def decision_values(problem: S3VMProblem, w: Array, X: Array) -> Array:
    return np.asarray(CvxSurface(problem, w).f(X).value) if len(X) else np.zeros(0)
