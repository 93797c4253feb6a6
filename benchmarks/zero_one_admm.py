"""Does the L0/1 ADMM converge at its defaults, on many small problems and on large ones?

python -m benchmarks.zero_one_admm [random] [large] [units]

A run counts only if the certificate's own residuals confirm its status.
"""

import argparse
import time

import numpy as np

from algorithms.blas import single_thread
from algorithms.zero_one import run_admm
from benchmarks.zero_one import random_case, standardised
from svmproblems import Status, ZeroOneProblem, datasets
from svmproblems.zero_one_records import ADMMRun
from verify.certificates.zero_one_admm import residuals

# The rule for σ was developed on other seeds.
FIRST_SEED = 9_000_000
SHAPES = ((10_000, 20), (100_000, 20), (2_000, 300), (100, 5_000))


def small_case(seed: int) -> ZeroOneProblem:
    """20 to 2,000 rows, 2 to 40 features, and C from 0.1 to 10, each log-uniform."""
    rng = np.random.default_rng(seed)
    rows, features, c = np.exp(rng.uniform(np.log([20, 2, 0.1]), np.log([2001, 41, 10])))
    return random_case(rng, int(rows), int(features), float(c))


def outcome(problem: ZeroOneProblem, run: ADMMRun) -> str:
    claimed = run.status is Status.CONVERGED
    if claimed and not max(residuals(problem, run.state).values()) <= run.tolerance:
        return "FALSELY converged"
    return str(run.status)


def count(problems: dict[int, ZeroOneProblem]) -> None:
    seeds: dict[str, list[int]] = {}
    iterations = []
    for seed, problem in problems.items():
        run = run_admm(problem)
        seeds.setdefault(outcome(problem, run), []).append(seed)
        iterations.append(run.iterations)
    for name, found in seeds.items():
        listed = f" (seeds {found})" if len(found) <= 10 else ""
        print(f"{len(found):5} of {len(problems)}  {name}{listed}")
    print(f"iterations: median {np.median(iterations):,.0f}, most {max(iterations):,}")


def on_random_cases(seeds: range) -> None:
    count({seed: small_case(seed) for seed in seeds})


def in_other_units(seeds: range) -> None:
    """A tenth as many cases, with each column multiplied by 1e-3 to 1e3."""
    problems = {}
    for seed in seeds[::10]:
        plain = small_case(seed)
        units = 10 ** np.random.default_rng(seed).uniform(-3, 3, plain.n_features)
        problems[seed] = ZeroOneProblem(plain.X * units, plain.y, plain.c)
    count(problems)


def on_large_cases(seeds: range) -> None:
    rng = np.random.default_rng(seeds.start)
    problems = {f"{m:,} x {n:,}": random_case(rng, m, n, 1.0) for m, n in SHAPES}
    try:
        problems["skin"] = standardised("skin")
    except datasets.UnavailableError as error:
        print(f"skin is not run: {error}")
    print("| data | status | iterations | seconds | CPU seconds |\n|---|---|--:|--:|--:|")
    for name, problem in problems.items():
        started = time.process_time()
        run = run_admm(problem)
        busy, status = time.process_time() - started, outcome(problem, run)
        print(f"| {name} | {status} | {run.iterations:,} | {run.seconds:.1f} | {busy:.1f} |")


PARTS = {"random": on_random_cases, "large": on_large_cases, "units": in_other_units}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; default all")
    parser.add_argument("--cases", type=int, default=1000)
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()!r}")
    run_admm(standardised("iris"))  # compiles, or loads the cache
    with single_thread():
        for part in arguments.parts or PARTS:
            PARTS[part](range(arguments.first_seed, arguments.first_seed + arguments.cases))
            print(flush=True)


if __name__ == "__main__":
    main()
