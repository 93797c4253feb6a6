"""python -m benchmarks.mutants: how many mutants are placed and explained. Exits 1 on a miss."""

import argparse
import sys
from collections import Counter
from collections.abc import Sequence

from benchmarks.mutants import trials
from benchmarks.mutants.trials import Score


def _list(scores: Sequence[Score], why: str) -> None:
    for score in scores:
        print(f"  {why}: seed {score.seed}, {score.example}: {'; '.join(map(str, score.edits))}")
        for line in [check.note for check in score.audit.checks[-1:]] + list(score.audit.notes):
            print(f"      {line}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=200_000)
    parser.add_argument("--single", type=int, default=500, help="mutants with one slip")
    parser.add_argument("--double", type=int, default=100, help="mutants with two")
    parser.add_argument("--right", type=int, default=200, help="right variants")
    parser.add_argument("--list", action="store_true", help="also list the unexplained")
    options = parser.parse_args()

    def seeds(count: int) -> range:
        return range(options.first_seed, options.first_seed + count)

    met = True
    for slips, count, target in ((1, options.single, 0.9), (2, options.double, 0.75)):
        scores = [trials.mutant(seed, slips) for seed in seeds(count)]
        misplaced = [each for each in scores if not (each.placed or each.reread)]
        false, explained = [each for each in scores if each.false], sum(s.explained for s in scores)
        verdicts = Counter(str(each.audit.verdict) for each in scores)
        print(
            f"{count} mutants with {slips} slip{'s' * (slips > 1)}: {dict(verdicts)}, "
            f"{sum(each.variant for each in scores)} named as convergent variants; "
            f"{sum(each.placed for each in scores)} in the edited blocks, "
            f"{sum(each.reread for each in scores)} equivalent in another convention, "
            f"{len(misplaced)} misplaced; {explained} explained, {len(false)} falsely"
        )
        _list(misplaced, "misplaced")
        _list(false, "false")
        _list([each for each in scores if options.list and not each.explained], "unexplained")
        met = met and not misplaced and not false and explained >= target * count
    scores = [trials.right_variant(seed) for seed in seeds(options.right)]
    print(f"{len(scores)} right variants: {dict(Counter(str(s.audit.verdict) for s in scores))}")
    failed = [each for each in scores if each.audit.verdict == "fail"]
    _list([each for each in scores if not each.audit] if options.list else failed, "not passed")
    return 0 if met and not failed else 1


if __name__ == "__main__":
    sys.exit(main())
