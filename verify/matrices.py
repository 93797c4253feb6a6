"""The papers' matrices, from their definitions. No verdict on an answer rests on them."""

from svmproblems import Problem, memory
from svmproblems.validation import Array
from verify.models import rules_for


def shapes(problem: Problem) -> dict[str, tuple[int, int]]:
    return rules_for(problem).shapes()


def entries(problem: Problem) -> int:
    return sum(rows * columns for rows, columns in shapes(problem).values())


def paper_matrices(problem: Problem) -> dict[str, Array]:
    """G, A, D and B of (9), or the L0/1 paper's A, whose row i is y_i x_i'."""
    return {name: paper_matrix(problem, name) for name in shapes(problem)}


def paper_matrix(problem: Problem, name: str) -> Array:
    rows, columns = shapes(problem)[name]
    memory.require(32 * rows * columns, f"The matrix {name}", "use fewer rows or features")
    return rules_for(problem).matrix(name)
