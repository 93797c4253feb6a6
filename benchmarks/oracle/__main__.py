"""Hold seeded audits against an exact oracle. The exit status is 1 if a target is missed.

    python -m benchmarks.oracle
    python -m benchmarks.oracle --model l01 --data timestamps --count 200 --list inconclusive
    python -m benchmarks.oracle --variants --count 1000
    python -m benchmarks.oracle --seed 1234 1240

In Python, `benchmarks.oracle.case(1234)` has `.problem`, `.answer`, `.audit()` and `.truth`.
"""

import argparse
import itertools
import sys
import time

import joblib

from benchmarks.oracle import cases, report
from benchmarks.oracle.data import KINDS
from benchmarks.oracle.faults import OUTCOMES, Examination, examine

_BATCH = 50


def _at_least(least: int, text: str) -> int:
    if (number := int(text)) < least:
        raise argparse.ArgumentTypeError(f"must be at least {least}")
    return number


def seed(text: str) -> int:
    return _at_least(0, text)


def count(text: str) -> int:
    return _at_least(1, text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.oracle",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("--count", type=count, default=10_000, help="audits to run (default: 10,000)")
    add("--first-seed", type=seed, default=0, help="where to start (default: 0)")
    add("--seed", type=seed, nargs="+", help="run just these, and print each outcome")
    add("--model", nargs="+", choices=cases.MODELS, default=list(cases.MODELS))
    add("--data", nargs="+", choices=[*KINDS, "hostile"], default=list(KINDS))
    add("--answer", nargs="+", choices=cases.VARIANT_ANSWERS, default=cases.VARIANT_ANSWERS)
    add("--variants", action="store_true", help="the other penalties, losses, norm and costs")
    add("--exact", action="store_true", help="only the audits that ask for a global interval")
    add("--list", nargs="+", choices=OUTCOMES, default=[], help="list these as well as the faults")
    add("--jobs", type=count, default=1, help="processes (default: 1)")
    return parser


def _examine_all(seeds: list[int]) -> list[Examination]:
    return [examine(each) for each in seeds]


def main(argv: list[str] | None = None) -> int:
    parser = _parser()
    options = parser.parse_args(argv)
    if options.exact and set(options.model) == {"subproblem"}:
        parser.error("--exact needs a nonconvex model")
    first = options.first_seed
    if options.variants and first < cases.FIRST_VARIANT:
        first += cases.FIRST_VARIANT
    if first < cases.FIRST_VARIANT and set(options.answer) == {"neighbour"}:
        parser.error("--answer neighbour needs --variants")
    kinds = [*options.data, *(report.HOSTILE if "hostile" in options.data else ())]
    matching = cases.seeds(first, options.model, kinds, options.answer)
    chosen = filter(cases.asks_for_exact, matching) if options.exact else matching
    seeds = options.seed or list(itertools.islice(chosen, options.count))
    wanted = ["faults", *(OUTCOMES if options.seed else options.list)]

    started, findings = time.perf_counter(), []
    batches = (seeds[k : k + _BATCH] for k in range(0, len(seeds), _BATCH))
    run = joblib.Parallel(options.jobs, return_as="generator")
    for batch in run(joblib.delayed(_examine_all)(each) for each in batches):
        findings += batch
        for line in report.listing(batch, wanted):
            print(line, flush=True)
    if options.seed:
        return int(any(each.faults for each in findings))

    print("", *report.tables(findings), "", sep="\n")
    print(
        f"Seeds {seeds[0]} to {seeds[-1]} took {time.perf_counter() - started:.0f} s, with "
        f"{sum(each.seconds for each in findings):.0f} s of CPU time in solvers and audits."
    )
    missed = report.misses(findings)
    print("Missed: " + "; ".join(missed) if missed else "Every target is met.")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
