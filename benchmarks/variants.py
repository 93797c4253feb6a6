"""Each sibling model on the fast solver: one (18) against the paper's, and DCA's steps.

python -m benchmarks.variants [SET ...] [--repeats 7] [--fits]
"""

import argparse
import math
import time
from dataclasses import replace

import numpy as np

import algorithms
import verify
from benchmarks.cases import PAPER_SETS, paper_problem
from svmproblems import S3VMProblem, Subproblem
from svmproblems.terms import Loss, Penalty

# For a penalty whose shape has no default: a whole number, or any.
_COUNT, _SIZE = 5, 0.2


def siblings(paper: S3VMProblem) -> dict[str, S3VMProblem]:
    """The problem itself, then with each other penalty and loss, and with uneven weights."""
    found = {"paper": paper}
    for name, kind in Penalty.choices.items():
        rule = kind.shape_rule
        shape = rule and (rule.default or (_COUNT if rule.whole else _SIZE))
        if rule is not None:
            found[name] = replace(paper, penalty=name, shape=shape)
    found |= {name: replace(paper, loss=name) for name in Loss.choices if name != paper.loss}

    rng = np.random.default_rng(0)
    costs, slopes = (
        even * rng.lognormal(-0.5, 1, len(even)) for even in (paper.costs, paper.penalty_term.slope)
    )
    costs[9::10] = 0
    c1, c2 = np.split(costs, [paper.n_labeled])
    return found | {
        "costs": replace(paper, c1=c1, c2=c2),
        "slopes": replace(paper, lam1=slopes),
        "zero slopes": replace(paper, lam1=slopes * (rng.random(len(slopes)) > 0.1)),
    }


def first_step(problem: S3VMProblem) -> Subproblem:
    start = algorithms.solve_subproblem(Subproblem.labeled_only(problem))
    return algorithms.linearise(problem, start.w)


def least_seconds(subs: dict[str, Subproblem], repeats: int) -> dict[str, float]:
    """CPU time of a cold solve. The models take turns, so that all meet the same machine."""
    least = dict.fromkeys(subs, math.inf)
    for _ in range(repeats):
        for name, sub in subs.items():
            started = time.process_time()
            algorithms.solve_subproblem(sub)
            least[name] = min(least[name], time.process_time() - started)
    return least


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=PAPER_SETS)
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument("--fits", action="store_true", help="count DCA's steps, and audit its ends")
    arguments = parser.parse_args()
    for number, name in enumerate(arguments.sets):
        problems = siblings(paper_problem(name))
        if not number:
            print("| Data | " + " | ".join(problems) + " |\n|---|" + "--:|" * len(problems))
        cells = []
        if arguments.fits:
            for problem in problems.values():
                fit = algorithms.solve_s3vm(problem, trace=False)
                audit = verify.audit(problem, fit, solver=None)
                cells.append(f"{fit.iterations}{'' if audit else f' ({audit.verdict})'}")
        else:
            subs = {variant: first_step(problem) for variant, problem in problems.items()}
            paper, *others = least_seconds(subs, arguments.repeats).values()
            cells = [f"{1000 * paper:.3g} ms", *(f"{each / paper:.1f}" for each in others)]
        print(f"| {name} | " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    main()
