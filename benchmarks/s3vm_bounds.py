"""How much of the S3VM's optimum `exact=` verifies, and how much SCIP claims beyond that.

python -m benchmarks.s3vm_bounds [NAME ...] [--seconds 50] [--rows 30] [--penalty l1]
"""

import argparse
from dataclasses import replace

import algorithms
import verify
from svmproblems import datasets


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", default=["iris", "hepatitis", "glass", "heart"])
    add("--seconds", type=float, default=50.0)
    add("--rows", type=int, help="keep only this many unlabeled rows")
    add("--surface", default="full")
    add("--penalty", default="capped")
    add("--loss", default="hinge")
    arguments = parser.parse_args()
    settings = {name: getattr(arguments, name) for name in ("surface", "penalty", "loss")}
    print("| Set | Unlabeled | Coefficients | At once | Verified | Claimed | Best | s | By |")
    for name in arguments.names:
        problem = datasets.split(datasets.load(name).standardised()).s3vm_problem(**settings)
        problem = replace(problem, X_unlabeled=problem.X_unlabeled[: arguments.rows])
        fit = algorithms.solve_s3vm(problem)
        first, last = (verify.audit(problem, fit, exact=s).interval for s in (0, arguments.seconds))
        assert first is not None
        assert last is not None
        claimed = "" if last.is_verified else f"{last.lower:.4g}"
        print(
            f"| {name} | {problem.n_unlabeled} | {problem.n_coefficients} | {first.verified:.4g} "
            f"| {last.verified:.4g} | {claimed} | {last.upper:.4g} | {last.seconds:.1f} | "
            f"{last.proof} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
