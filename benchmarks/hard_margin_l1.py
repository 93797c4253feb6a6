"""The exact search on the ℓ1 model, at C = 1 on standardised columns: against HiGHS, and its reach.

python -m benchmarks.hard_margin_l1 highs [--cpu]
python -m benchmarks.hard_margin_l1 reach [--cpu] [--seconds 3600 --sets heart]
"""

import argparse
import statistics
import sys
import time
from collections.abc import Callable

from benchmarks.hard_margin import measure
from cvxmodels.zero_one_exact import solve_zero_one_exact as solve_milp
from svmproblems import Status, ZeroOneProblem, datasets

_SETS = {
    "highs": ["heart:40", "heart:50", "heart:60", "heart:70", "hepatitis:40", "hepatitis:60",
              "hepatitis", "glass:40", "glass:50", "glass:60", "ionosphere:30", "ionosphere:40",
              "ionosphere:50", "sonar:20", "sonar:30", "iris"],
    "reach": ["heart:100", "heart:150", "heart:200", "hepatitis", "glass", "heart", "ionosphere",
              "sonar"],
}  # fmt: skip


def problem(name: str) -> ZeroOneProblem:
    """heart:60 is Heart's first 60 rows; of a set that is sorted by class, 60 evenly spaced."""
    name, _, count = name.partition(":")
    whole = datasets.load(name).standardised().zero_one_problem(1.0)
    size = int(count or whole.n_rows)
    rows = list(range(size))
    if len(set(whole.y[:10])) == 1:
        rows = [i * whole.n_rows // size for i in rows]
    return ZeroOneProblem(whole.X[rows], whole.y[rows], 1.0)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("table", choices=_SETS)
    parser.add_argument("--sets", nargs="+", help="such as heart:150 glass")
    parser.add_argument("--seconds", type=float, default=60.0)
    parser.add_argument("--cpu", action="store_true", help="count CPU seconds, not the wall's")
    arguments = parser.parse_args()
    clock: Callable[[], float] = time.process_time if arguments.cpu else time.perf_counter
    ratios, right = [], True
    for name in arguments.sets or _SETS[arguments.table]:
        case = problem(name)
        run = measure(case, arguments.seconds, clock)
        right &= not run["flaw"]
        line = (
            f"{name:14} [{run['lower']:.6f}, {run['upper']:.6f}] "
            f"{'proved' if run['closed'] else 'open'} in {run['search_s']:.3f} s, "
            f"checked in {run['check_s']:.3f} s {run['flaw']}"
        )
        if arguments.table == "highs":
            started = clock()
            milp = solve_milp(case, arguments.seconds)
            seconds = clock() - started
            line += f"| HiGHS [{milp.lower:.6f}, {milp.upper:.6f}] in {seconds:.2f} s"
            if milp.status is Status.CONVERGED:
                right &= run["closed"] and abs(milp.upper - run["upper"]) <= 1e-5 * milp.upper
                ratios.append(seconds / run["search_s"])
        print(line, flush=True)
    if ratios:
        mean = statistics.geometric_mean(ratios)
        print(
            f"HiGHS proved {len(ratios)}; the search is {mean:.0f} times as fast (geometric mean)"
        )
    return 0 if right else 1


if __name__ == "__main__":
    sys.exit(main())
