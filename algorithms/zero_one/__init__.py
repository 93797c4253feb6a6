"""The L0/1 models (12) and (9): their ADMM, an exact finish, and a search for better patterns."""

from algorithms.zero_one.admm import iteration_limit, run_admm, steps
from algorithms.zero_one.solver import solve_zero_one

__all__ = ["iteration_limit", "run_admm", "solve_zero_one", "steps"]
