"""The exact 0/1 search on the published hard-margin instances, from no given bound.

python -m benchmarks.hard_margin FOLDER --journal runs.jsonl [--sample 50] [--cpu]

FOLDER holds instances.npz (a matrix an instance, with the label first in each row) and bounds.csv
(instance, C, best_upper, best_lower, proved). A problem counts as proved only if its tree is
checked. Exits with 1 if a tree is rejected or an interval contradicts a published one.
"""

import argparse
import json
import math
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from algorithms.branch.annealing import Annealing
from algorithms.branch.frame import Frame
from algorithms.branch.solver import TOLERANCE, solve_zero_one_exact
from svmproblems import ZeroOneProblem
from verify.certificates.tree import certify_tree

# The published values come from a solver with tolerances, and are printed to six decimals.
_PUBLISHED_SHARE, _PUBLISHED_DIGITS = 1e-5, 1e-6


def measure(problem: ZeroOneProblem, seconds: float, clock: Callable[[], float]) -> dict[str, Any]:
    """Search, and then check the tree. `lower` is the checker's."""
    result = solve_zero_one_exact(problem, seconds, clock=clock)
    started = clock()
    certificate = certify_tree(problem, result.witness)
    return {
        "lower": certificate.lower,
        "upper": result.upper,
        "closed": certificate.holds and certificate.lower >= result.upper * (1 - TOLERANCE),
        "flaw": certificate.flaw,
        "nodes": result.nodes,
        "search_s": result.seconds,
        "check_s": clock() - started,
    }


def measure_point(
    problem: ZeroOneProblem, seconds: float, clock: Callable[[], float]
) -> dict[str, Any]:
    """The annealing alone."""
    solve_zero_one_exact(problem, 0)  # compiles
    started, frame = clock(), Frame(problem)
    points = Annealing(frame.system)
    for _ in points.run(math.inf):
        if clock() - started >= seconds:
            break
    return {"upper": frame.answer(points.point)[1]}


def _slack(runs: pd.DataFrame) -> pd.Series:
    return _PUBLISHED_SHARE * runs.best_upper + _PUBLISHED_DIGITS


def report_points(runs: pd.DataFrame) -> None:
    over, slack = runs.upper - runs.best_upper, _slack(runs)
    print(
        f"Of {len(runs)} points, {(over < -slack).sum()} are better than the published one and "
        f"{(over > slack).sum()} worse; {(over <= runs.best_upper / 100 + slack).mean():.1%} are "
        "at most 1% above it"
    )


def report(runs: pd.DataFrame) -> bool:
    """Print the figures. False if anything is wrong."""
    slack = _slack(runs)
    wrong = (runs.lower > runs.best_upper + slack) | (runs.upper < runs.best_lower - slack)
    published, rejected = runs.proved == 1, runs.flaw != ""
    size = runs.instance.str.extract(r"^n(\d+)d")[0].fillna("UCI")
    counts = pd.DataFrame({"problems": 1, "published": published, "proved here": runs.closed})
    table = counts.groupby(size.rename("rows")).sum()
    table.loc["all"] = table.sum()
    print(table.to_string())
    columns = ["instance", "C", "lower", "upper", "best_lower", "best_upper", "search_s"]
    for title, which in (
        ("New optima", runs.closed & ~published),
        ("Published optima not proved here", published & ~runs.closed),
        ("Intervals that contradict a published one", wrong),
        ("Rejected trees", rejected),
    ):
        print(f"\n{title}: {which.sum()}")
        if which.any():
            print(runs.loc[which, columns].to_string(index=False, float_format="{:.6f}".format))
    left, ratio = runs[~runs.closed], runs.check_s / runs.search_s
    if len(left):
        ours, theirs = 1 - left.lower / left.upper, 1 - left.best_lower / left.best_upper
        print(
            f"\nOpen: {len(left)}; median gap {ours.median():.1%}, published {theirs.median():.1%}"
        )
    print(f"Checking over searching time: median {ratio.median():.2f}, most {ratio.max():.2f}")
    return not (wrong | rejected).any()


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seconds", type=float, default=10.0, help="for each problem")
    parser.add_argument("--cpu", action="store_true", help="count CPU seconds, not the wall's")
    parser.add_argument("--sample", type=int, help="run a random sample of this size")
    parser.add_argument("--seed", type=int, default=0, help="of the sample")
    parser.add_argument("--only", help='a pandas query, such as "proved == 1"')
    parser.add_argument("--points", action="store_true", help="run only the annealing")
    parser.add_argument("--journal", type=Path, help="keep the runs here, and resume from it")
    arguments = parser.parse_args(argv)
    problems = pd.read_csv(arguments.folder / "bounds.csv")
    if arguments.only:
        problems = problems.query(arguments.only)
    if arguments.sample:
        problems = problems.sample(
            min(arguments.sample, len(problems)), random_state=arguments.seed
        )
    journal, done = arguments.journal, {}
    runs: list[dict[str, Any]] = []
    if journal and journal.exists():
        done = dict(json.loads(line) for line in journal.read_text().splitlines())
    clock = time.process_time if arguments.cpu else time.perf_counter
    run = measure_point if arguments.points else measure
    settings = f"{run.__name__} {arguments.seconds:g} s {clock.__name__}"
    with np.load(arguments.folder / "instances.npz") as instances:
        for problem in problems.sort_index().to_dict("records"):
            key = f"{problem['instance']} C={problem['C']} {settings}"
            if key not in done:
                table = instances[problem["instance"]]
                case = ZeroOneProblem(table[:, 1:], table[:, 0], problem["C"], norm="l2")
                done[key] = run(case, arguments.seconds, clock)
                print(f"{len(runs) + 1}/{len(problems)} {key}", file=sys.stderr)
                if journal:
                    with journal.open("a") as file:
                        print(json.dumps([key, done[key]]), file=file)
            runs.append(problem | done[key])
    report_points(pd.DataFrame(runs))
    return 0 if arguments.points or report(pd.DataFrame(runs)) else 1


if __name__ == "__main__":
    sys.exit(main())
