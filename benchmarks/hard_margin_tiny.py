"""The exact 0/1 search against enumeration in rational arithmetic, on tiny degenerate cases.

python -m benchmarks.hard_margin_tiny [--count 2000] [--units]

Exits with 1 if an interval misses the optimum or a tree is rejected, or, in plain units, if an
interval stays open.
"""

import argparse
import collections
import sys

import numpy as np
from flint import fmpq

from algorithms import solve_zero_one_exact
from benchmarks.oracle.enumeration import Option, cheapest, global_minimiser
from benchmarks.oracle.program import (
    ONE,
    ZERO,
    KinkedTerm,
    Program,
    rational,
    rationals,
    shortfall,
    unit,
)
from svmproblems import Status, ZeroOneProblem
from svmproblems.validation import Array
from verify.certificates.tree import certify_tree

EQUAL, OPEN = "equal", "true but open"


def case(seed: int, units: bool = False) -> ZeroOneProblem:
    """Ties, collinear rows, duplicates and opposite twins. `units` adds scales and offsets."""
    rng = np.random.default_rng(seed)
    m, d = rng.integers(2, 11), rng.integers(1, 5)
    X = rng.normal(size=(m, d)) if rng.random() < 0.4 else rng.integers(-2, 3, (m, d)) * 1.0
    y = rng.choice((-1.0, 1.0), m)
    if rng.random() < 0.3:
        X[: m - 1] = X[0] + rng.integers(-3, 4, (m - 1, 1)) * (X[-1] - X[0]) / 2
    for sign in (1, 1, -1, -1):
        if rng.random() < 0.3:
            i, j = rng.integers(m, size=2)
            X[i], y[i] = X[j], sign * y[j]
    if rng.random() < 0.2:
        X[:, -1] = X[:, 0] if rng.random() < 0.5 else 3.0
    if np.ptp(y) == 0:
        y[0] *= -1
    costs = np.full(m, rng.choice((0.1, 0.5, 1.0, 2.0, 10.0, 1000.0)))
    if rng.random() < 0.5:
        costs *= rng.integers(1, 4, m) if rng.random() < 0.5 else rng.lognormal(0, 1.5, m)
    if units:
        X = X + rng.choice((0, 2000, 1e5, 1.7e9), d) * (rng.random(d) < 0.5)
        X = X * rng.choice((1e-6, 1e-3, 1, 1, 1e3, 1e6), d)
    return ZeroOneProblem(X.astype(float), y, costs, norm=("l1", "l2")[seed % 2])


def truth(tiny: ZeroOneProblem, point: Array) -> tuple[fmpq, fmpq]:
    """The optimum, and the objective of a point."""
    size = tiny.X.shape[1] + 1
    axes = tuple(unit(j, size) for j in range(size - 1))
    norm = {
        "l1": Program(size, (), tuple(KinkedTerm(axis, ZERO, -ONE, ONE) for axis in axes)),
        "l2": Program(size, axes, ()),
    }[tiny.norm]
    choices = [
        [Option((shortfall(rationals(y * np.append(x, 1)), ONE),)), Option(constant=rational(cost))]
        for x, y, cost in zip(tiny.X, tiny.y, tiny.costs, strict=True)
    ]
    optimum, objective = (
        sum((cheapest(choice, w) for choice in choices), norm.at(w))
        for w in (global_minimiser(norm, choices), rationals(point))
    )
    return optimum, objective


def outcome(tiny: ZeroOneProblem) -> str:
    result = solve_zero_one_exact(tiny, seconds=10)
    certificate = certify_tree(tiny, result.witness)
    optimum, objective = truth(tiny, result.coefficients)
    if rational(max(result.lower, certificate.lower)) > optimum:
        return "lower bound above the optimum"
    if abs(rational(result.upper) - objective) > objective * rational(1e-12):
        return "upper end is not the point's objective"
    if not certificate.holds:
        return "tree rejected"
    return EQUAL if result.status is Status.CONVERGED else OPEN


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--units", action="store_true", help="scale and offset the columns")
    arguments = parser.parse_args()
    seeds = collections.defaultdict(list)
    for seed in range(arguments.first_seed, arguments.first_seed + arguments.count):
        seeds[outcome(case(seed, arguments.units))].append(seed)
    for name, found in seeds.items():
        print(f"{name}: {len(found)}", "" if name == EQUAL else f"(seeds {found[:20]})")
    return 0 if set(seeds) <= ({EQUAL, OPEN} if arguments.units else {EQUAL}) else 1


if __name__ == "__main__":
    sys.exit(main())
