"""How often a proof is found, and what it costs.

    python -m benchmarks.proofs suite sets oracle

`oracle` tries the pass and fail verdicts of benchmarks.oracle. `sets` proves our own answers on the
bundled sets at seeds 0 to 4, and checks each proof again in a process of its own.
"""

import argparse
import collections
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import algorithms
import verify
from benchmarks import oracle
from svmproblems import Problem, S3VMProblem, Subproblem, datasets
from verify import proof, suite
from verify.proving import NoProofError, Proof, prove

SETS = ("2circles", "hyperbola", "iris", "glass", "hepatitis", "heart", "ionosphere", "sonar")


def our_answer(problem: Problem) -> tuple[Any, Any]:
    """Our solver's result, and its coefficients."""
    if isinstance(problem, Subproblem):
        return (result := algorithms.solve_subproblem(problem)), result.w
    if isinstance(problem, S3VMProblem):
        return (fit := algorithms.solve_s3vm(problem)), fit.w
    return (line := algorithms.solve_zero_one(problem)), line.coefficients


def proved(problem: Problem) -> tuple[Proof, float]:
    """The proof of our answer, and the seconds that finding it took after the audit."""
    result, w = our_answer(problem)
    audit, started = verify.audit(problem, result), time.perf_counter()
    return prove(problem, w, audit), time.perf_counter() - started


def _suite(_: argparse.Namespace) -> None:
    cases, found = suite.cases(family=True), 0
    for case in cases:
        try:
            found += proved(case.problem)[0].fields["claim"] == "pass"
        except NoProofError as error:
            print(f"{case.name}: {error}")
    print(f"suite: {found} of {len(cases)} proved")


def _sets(arguments: argparse.Namespace) -> None:
    print("set          model  proved  most seconds to write  to check  most kB")
    for name in arguments.sets:
        data = datasets.load(name).standardised()
        splits = [datasets.split(data, seed=seed).s3vm_problem() for seed in range(arguments.seeds)]
        models: dict[str, list[Any]] = {"s3vm": splits, "l01": [data.zero_one_problem()]}
        for model, problems in models.items():
            figures = [each for each in map(_written_and_checked, problems) if each]
            write, check, size = map(max, zip((0, 0, 0), *figures, strict=True))
            share = f"{len(figures)} of {len(problems)}"
            print(f"{name:12} {model:5} {share:>7} {write:22.2f} {check:9.2f} {size / 1e3:8.0f}")


def _written_and_checked(problem: Problem) -> tuple[float, float, int] | None:
    try:
        found, seconds = proved(problem)
    except NoProofError:
        return None
    with tempfile.TemporaryDirectory() as folder:
        found.write(path := Path(folder) / "proof.json")
        command = [sys.executable, "-I", "-S", proof.__file__, *found.companions(path), path]
        started = time.perf_counter()
        subprocess.run(list(map(str, command)), check=True, capture_output=True)
        return seconds, time.perf_counter() - started, path.stat().st_size


def _oracle(arguments: argparse.Namespace) -> None:
    tried, found = collections.Counter[str](), collections.Counter[str]()
    for seed in range(arguments.first_seed, arguments.first_seed + arguments.count):
        case = oracle.case(seed)
        audit, answer = case.audit(), case.answer
        if not (audit or (audit.verdict == "fail" and audit.better_point is not None)):
            continue
        kind = "standardised" if case.label.data == "standardised" else "hostile"
        tried[group := f"{audit.verdict}, {kind}"] += 1
        try:
            prove(
                case.problem, getattr(answer, "coefficients", getattr(answer, "w", answer)), audit
            )
            found[group] += 1
        except NoProofError as error:
            print(f"seed {seed} ({group}): {error}")
    for group, count in sorted(tried.items()):
        print(f"{group:20} {found[group]:5} of {count:5} proved ({found[group] / count:.1%})")


def main() -> None:
    parts = {"suite": _suite, "sets": _sets, "oracle": _oracle}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--sets", nargs="+", default=SETS)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=2000)
    arguments = parser.parse_args()
    for part in arguments.parts:
        parts[part](arguments)


if __name__ == "__main__":
    main()
