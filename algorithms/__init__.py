"""The hand-written solvers. They never use CVXPY, and never scale the data."""

from algorithms.branch.solver import solve_zero_one_exact
from algorithms.concave import linearise
from algorithms.s3vm import dca_steps, solve_s3vm, solve_subproblem
from algorithms.sgs_solver import sgs_admm_steps
from algorithms.zero_one import solve_zero_one

__all__ = [
    "dca_steps",
    "linearise",
    "sgs_admm_steps",
    "solve_s3vm",
    "solve_subproblem",
    "solve_zero_one",
    "solve_zero_one_exact",
]
