"""The fast solver for (18): an augmented Lagrangian method with active-set Newton steps.

With a multiplier μ_i and a penalty σ, each hinge becomes a smooth function that is quadratic only
near the margin. The ℓ1 term is kept exact: a coefficient is either zero, or free with a fixed
sign. Newton's system then has one row a free coefficient, and its Cholesky factor is updated as
rows and coefficients come and go. σ rises until the multipliers converge.

A squared loss is such a function already. It needs no σ, and its multipliers follow from w.

The method of multipliers is Rockafellar's (Math. Oper. Res. 1, 1976).
"""

from algorithms.newton.solver import Newton, steps

__all__ = ["Newton", "steps"]
