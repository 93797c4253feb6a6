"""The default ℓ2 fit against the published upper bounds on Brooks's hard-margin instances.

python -m benchmarks.two_norm FOLDER [--sample 40]

FOLDER holds instances.npz (a matrix an instance, with the label first in each row) and bounds.csv
(instance, C, best_upper, best_lower). Objectives are recounted and certified by `verify`.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd

from algorithms.zero_one import solve_zero_one
from svmproblems import Status, ZeroOneProblem
from verify.certificates.zero_one import ZeroOnePoint, certify

NEAR = 0.01


def measure(problem: ZeroOneProblem) -> dict[str, float]:
    started = time.process_time()
    fit = solve_zero_one(problem)
    seconds, point = time.process_time() - started, ZeroOnePoint(problem, fit.coefficients)
    assert fit.rho is not None
    assert fit.admm is not None
    return {
        "objective": point.objective,
        "finish": fit.stages["finish"],
        "seconds": seconds,
        "converged": fit.status is Status.CONVERGED,
        "certified": certify(point, fit.rho).worst <= 1e-6,
        "admm_converged": fit.admm.status is Status.CONVERGED,
        "admm_iterations": fit.admm.iterations,
    }


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sample", type=int, help="so many problems, drawn with a fixed seed")
    parser.add_argument("--csv", type=Path, help="where to write each problem's figures")
    arguments = parser.parse_args(argv)
    table = pd.read_csv(arguments.folder / "bounds.csv")
    if arguments.sample:
        table = table.iloc[np.random.default_rng(0).permutation(len(table))[: arguments.sample]]
    with np.load(arguments.folder / "instances.npz") as instances:
        problems = [
            ZeroOneProblem((rows := instances[name])[:, 1:], rows[:, 0], c, "l2")
            for name, c in zip(table.instance, table.C, strict=True)
        ]
    measure(problems[0])  # compiles, or loads the cache
    table = table.join(pd.DataFrame(map(measure, problems), index=table.index))
    if arguments.csv:
        table.to_csv(arguments.csv, index=False)
    above, finish = (table[name] / table.best_upper - 1 for name in ("objective", "finish"))
    print(
        f"{len(table)} problems: {(above <= NEAR).sum()} ({(above <= NEAR).mean():.1%}) within "
        f"{NEAR:.0%} of the published upper bound, {(above < -1e-4).sum()} below it; "
        f"the worst is {above.max():.1%} above\n"
        f"below the published lower bound: {(table.objective < table.best_lower * 0.9999).sum()}\n"
        f"CPU seconds: mean {table.seconds.mean():.2f}, most {table.seconds.max():.2f}\n"
        f"converged {table.converged.sum()}, certified {table.certified.sum()}\n"
        f"the ADMM converged on {table.admm_converged.sum()}; with its finish alone it is a "
        f"median of {finish.median():.1%} above"
    )


if __name__ == "__main__":
    main()
