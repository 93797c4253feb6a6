"""The papers' matrices, from their definitions. No verdict on an answer rests on them."""

import numpy as np

from svmproblems import Problem, ZeroOneProblem, memory
from svmproblems.problems import underlying
from svmproblems.validation import Array
from verify.certificates import surface


def shapes(problem: Problem) -> dict[str, tuple[int, int]]:
    if isinstance(problem, ZeroOneProblem):
        return {"A": (problem.n_rows, problem.n_features)}
    model = underlying(problem)
    d, labeled = model.n_coefficients, model.n_labeled
    return {"G": (d, d), "A": (labeled, d), "D": (labeled, labeled), "B": (model.n_unlabeled, d)}


def entries(problem: Problem) -> int:
    return sum(rows * columns for rows, columns in shapes(problem).values())


def paper_matrices(problem: Problem) -> dict[str, Array]:
    """G, A, D and B of (9), or the L0/1 paper's A, whose row i is y_i x_i'."""
    return {name: paper_matrix(problem, name) for name in shapes(problem)}


def paper_matrix(problem: Problem, name: str) -> Array:
    rows, columns = shapes(problem)[name]
    memory.require(32 * rows * columns, f"The matrix {name}", "use fewer rows or features")
    if isinstance(problem, ZeroOneProblem):
        return problem.y[:, None] * problem.X
    model = underlying(problem)
    if name == "G":
        return surface.gram(model, model.X)
    if name == "D":
        return np.diag(model.y)
    X = model.X_labeled if name == "A" else model.X_unlabeled
    return surface.lifted_rows(model, X, np.arange(columns))
