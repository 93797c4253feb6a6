"""The references: each model stated in CVXPY so that it reads like its equation.

CVXPY takes a second to import, so it is loaded when a solver is first asked for.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cvxmodels.dc_program import DCProgram as DCProgram
    from cvxmodels.dca import solve_s3vm as solve_s3vm
    from cvxmodels.exact import solve_s3vm_exactly as solve_s3vm_exactly
    from cvxmodels.s3vm import solve_subproblem as solve_subproblem
    from cvxmodels.splitting import Splitting as Splitting
    from cvxmodels.zero_one import solve_fixed_pattern as solve_fixed_pattern
    from cvxmodels.zero_one import solve_hinge as solve_hinge
    from cvxmodels.zero_one import solve_ramp as solve_ramp
    from cvxmodels.zero_one_exact import solve_zero_one_exact as solve_zero_one_exact

_HOMES = {
    "DCProgram": "dc_program",
    "Splitting": "splitting",
    "solve_fixed_pattern": "zero_one",
    "solve_hinge": "zero_one",
    "solve_ramp": "zero_one",
    "solve_s3vm": "dca",
    "solve_s3vm_exactly": "exact",
    "solve_subproblem": "s3vm",
    "solve_zero_one_exact": "zero_one_exact",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
