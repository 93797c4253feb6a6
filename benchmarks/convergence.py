"""How often do the papers' two ADMMs converge at their defaults, on standardised problems?

python -m benchmarks.convergence [sgs] [l01] [--cases 1000] [--first-seed N]
"""

import argparse
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

import algorithms
import verify
from algorithms.zero_one.admm import run_admm
from svmproblems import S3VMProblem, Status, Subproblem, ZeroOneProblem
from svmproblems.problems import SURFACES
from svmproblems.scaling import Scaler
from svmproblems.validation import Array
from verify.audits.verdicts import Verdict
from verify.audits.zero_one_admm import audit_admm

# The rules for σ were developed on other seeds.
FIRST_SEED = 11_000_000

Rng = np.random.Generator
_COLUMNS: dict[str, Callable[[Array, Rng], Array]] = {
    "two features": lambda X, rng: X[:, :2],
    "two features, uniform": lambda X, rng: rng.random((len(X), 2)),
    "Gaussian": lambda X, rng: X,
    "correlated": lambda X, rng: X + rng.uniform(1, 4) * rng.normal(size=(len(X), 1)),
    "skewed": lambda X, rng: np.exp(X),
    "integers": lambda X, rng: np.round(X),
    "one-hot": lambda X, rng: np.column_stack([X[:, 2:], np.eye(3)[np.digitize(X[:, 0], [-1, 0])]]),
}


def _log_uniform(rng: Rng, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def random_rows(seed: int) -> tuple[Array, Array, Rng]:
    """20 to 500 standardised rows, split by a plane or a quadric, with or without noise."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(int(_log_uniform(rng, 20, 500)), rng.integers(2, 13)))
    X = list(_COLUMNS.values())[seed % len(_COLUMNS)](X, rng)
    X = Scaler.fit(X).transform(X)
    slope, bend = rng.normal(size=(2, X.shape[1]))
    score = X @ slope + rng.choice([0, 1]) * X**2 @ bend
    score += rng.choice([0, 0.3, 1]) * score.std() * rng.normal(size=len(X))
    y = np.where(score > np.quantile(score, rng.uniform(0.2, 0.8)), 1.0, -1.0)
    y[:2] = 1, -1
    return X, y, rng


def random_subproblem(seed: int) -> Subproblem:
    """Any one of the subproblems that a DCA run poses, the labeled-only start included."""
    X, y, rng = random_rows(seed)
    labeled = int(_log_uniform(rng, 4, len(X) / 2))
    c1, lam1 = _log_uniform(rng, 0.1, 30), _log_uniform(rng, 0.02, 2)
    problem = S3VMProblem(
        X[:labeled], y[:labeled], X[labeled:],
        c1, c1 * _log_uniform(rng, 0.005, 1), lam1 * _log_uniform(rng, 0.1, 2), lam1,
        surface=SURFACES[rng.choice(3, p=[0.8, 0.1, 0.1])],
        penalty=("capped", "l1", "none")[rng.choice(3, p=[0.8, 0.1, 0.1])],
        penalise_intercept=rng.random() < 0.8,
    )  # fmt: skip
    steps = algorithms.solve_s3vm(problem).trace
    if (k := rng.integers(len(steps) + 1)) == len(steps):
        return Subproblem.labeled_only(problem)
    return Subproblem(problem, steps[k].w_bar, steps[k].eta_bar, steps[k].gamma_bar)


class Trial(NamedTuple):
    status: Status
    iterations: int
    verdict: Verdict


def sgs_trial(seed: int) -> Trial:
    sub = random_subproblem(seed)
    result = algorithms.solve_subproblem(sub, "sgs_admm")
    audit = verify.audit(sub, result, candidates=[algorithms.solve_subproblem(sub)])
    return Trial(result.status, result.iterations, audit.verdict)


def zero_one_trial(seed: int) -> Trial:
    X, y, rng = random_rows(seed)
    problem = ZeroOneProblem(X, y, _log_uniform(rng, 0.1, 10))
    run = run_admm(problem)
    return Trial(run.status, run.iterations, audit_admm(problem, run, solver=None).verdict)


_TRIALS = {"sgs": sgs_trial, "l01": zero_one_trial}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", default=list(_TRIALS), help="sgs, l01 or both")
    parser.add_argument("--cases", type=int, default=1000)
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED)
    arguments = parser.parse_args()
    for method in arguments.methods:
        started, trials = time.process_time(), []
        for seed in range(arguments.first_seed, arguments.first_seed + arguments.cases):
            trials.append(trial := _TRIALS[method](seed))
            if trial.verdict is not Verdict.PASS:
                print(f"{method}, seed {seed}: {trial.status}; {trial.verdict}", flush=True)
        converged = [trial for trial in trials if trial.status is Status.CONVERGED]
        confirmed = sum(trial.verdict is Verdict.PASS for trial in converged)
        median, high = np.quantile([trial.iterations for trial in trials], [0.5, 0.99])
        print(
            f"{method}: {len(converged)} of {len(trials)} converged, and the audit confirms "
            f"{confirmed}. Iterations: median {median:,.0f}, 99th percentile {high:,.0f}. "
            f"{time.process_time() - started:.0f} s of CPU."
        )


if __name__ == "__main__":
    main()
