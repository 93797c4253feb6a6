"""How often is the fast solver certified on random and degenerate subproblems?

python -m benchmarks.robustness [--cases 2000] [--first-seed N] [--variants]
"""

import argparse
import collections
from collections.abc import Callable
from dataclasses import replace

import numpy as np

import algorithms
import verify
from svmproblems import S3VMProblem, Status, Subproblem
from svmproblems.problems import SURFACES
from svmproblems.terms import Loss
from svmproblems.validation import Array

ACCURACY = 1e-8
# The solver was developed on other seeds.
FIRST_SEED = 7_000_000

Rng = np.random.Generator
_DISTORTIONS: dict[str, Callable[[Array, Rng], Array]] = {
    "plain": lambda X, rng: X,
    "duplicate rows": lambda X, rng: X[rng.integers(max(2, len(X) // 3), size=len(X))],
    "integer grid": lambda X, rng: np.round(X),
    "constant column": lambda X, rng: np.column_stack([X, np.full(len(X), rng.integers(3))]),
    "duplicate column": lambda X, rng: np.column_stack([X, X[:, 0]]),
    "low rank": lambda X, rng: X[:, :2] @ rng.normal(size=(X[:, :2].shape[1], X.shape[1])),
    "unscaled columns": lambda X, rng: X * 10 ** rng.uniform(-3, 3, X.shape[1]),
    "unscaled, off centre": lambda X, rng: (
        (X + rng.uniform(-10, 10, X.shape[1])) * 10 ** rng.uniform(-2, 2, X.shape[1])
    ),
}


def random_subproblem(seed: int) -> tuple[str, Subproblem]:
    """A case and its kind. Each weight is log-uniform between 1e-4 and 1e4."""
    rng = np.random.default_rng(seed)
    n, m = int(np.exp(rng.uniform(np.log(4), np.log(300)))), int(rng.integers(1, 13))
    X = rng.normal(size=(n, m))
    score = X[:, 0] + 0.5 * (X[:, -1] ** 2 - 1) + rng.choice([0, 0.3, 3]) * rng.normal(size=n)
    sides = np.where(score > 0, 1.0, -1.0)
    sides[:2] = 1, -1
    kind = list(_DISTORTIONS)[seed % len(_DISTORTIONS)]
    X = _DISTORTIONS[kind](X, rng)
    labeled = int(rng.integers(2, n + 1))
    c1, c2, lam1 = 10 ** rng.uniform(-4, 4, 3)
    problem = S3VMProblem(
        X[:labeled], sides[:labeled], X[labeled:], c1, c2, 0.2 * lam1, lam1,
        surface=SURFACES[rng.choice(3, p=[0.8, 0.1, 0.1])],
        penalty=("capped", "l1", "none")[rng.choice(3, p=[0.8, 0.1, 0.1])],
        penalise_intercept=rng.random() < 0.8,
    )  # fmt: skip
    d = problem.n_coefficients
    flat = rng.choice([-1, 1], d) * (rng.random(d) < rng.choice([0, 0.1, 0.5]))
    flat[-1] *= problem.penalise_intercept
    share = (sides[labeled:] > 0).astype(float)
    share[rng.random(len(share)) < rng.choice([0, 0, 0.2])] = 0.5  # ties
    w_bar = lam1 * flat * (problem.penalty == "capped")
    return kind, Subproblem(problem, w_bar, -c2 * share, -c2 * (1 - share))


def random_variant(seed: int) -> tuple[str, Subproblem]:
    """The same with any loss, and each cost and slope scaled by up to 100 either way, or zero."""
    kind, sub = random_subproblem(seed)
    problem, rng = sub.problem, np.random.default_rng([seed, 1])
    labeled, unlabeled, slopes = (
        10 ** (rng.choice([0, 0.5, 2]) * rng.uniform(-1, 1, count))
        * (rng.random(count) >= rng.choice([0, 0.2]))
        for count in (problem.n_labeled, problem.n_unlabeled, problem.n_coefficients)
    )
    labeled[:2] = 1.0
    loss = list(Loss.choices)[rng.integers(len(Loss.choices))]
    c1, c2, lam1 = problem.c1 * labeled, problem.c2 * unlabeled, problem.lam1 * slopes
    varied = replace(problem, c1=c1, c2=c2, lam1=lam1, loss=loss)
    bars = sub.w_bar * slopes, sub.eta_bar * unlabeled, sub.gamma_bar * unlabeled
    return f"{kind}, {loss}", Subproblem(varied, *bars)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=2000)
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED)
    parser.add_argument("--variants", action="store_true", help="any loss, uneven costs and slopes")
    arguments = parser.parse_args()
    draw = random_variant if arguments.variants else random_subproblem
    counts: collections.Counter[str] = collections.Counter()
    for seed in range(arguments.first_seed, arguments.first_seed + arguments.cases):
        kind, sub = draw(seed)
        result = algorithms.solve_subproblem(sub)
        usual = verify.audit(sub, result, time_limit=5)
        strict = verify.audit(sub, result.w, tolerance=ACCURACY, candidates=[result], time_limit=5)
        counts["converged and certified at 1e-6"] += bool(usual)
        counts[f"certified at {ACCURACY:g}"] += bool(strict)
        counts[f"status '{result.status}'"] += 1
        wrong = result.status is Status.CONVERGED and strict.verdict == "fail"
        counts[f"called converged, but beaten by over {ACCURACY:g}"] += wrong
        if wrong or not usual:
            gap = strict.checks[-1]
            print(f"seed {seed} ({kind}): {result.status}; {gap.verdict} at {gap.value:.1e}")
    for name, count in counts.items():
        print(f"{count:5} of {arguments.cases}  {name}")


if __name__ == "__main__":
    main()
