"""All the planted bugs, and the papers' misprints among them."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from verify.diagnosis import wrong_models
from verify.diagnosis.mistakes import Mistake
from verify.diagnosis.updates import dca
from verify.mutants import answers, updates, weights
from verify.mutants.bugs import Bug

# What a mistake needs in order to show.
_NEEDS: dict[str, dict[str, Any]] = {
    "free-intercept": {"case": "subproblem_sparse"},
    "nothing-at-a-tie": {"start": {"from_zero": True}},
}


def _planted(mistakes: Iterable[Mistake], case: str = Bug.case) -> list[Bug]:
    return [replace(Bug(**vars(each), case=case), **_NEEDS.get(each.key, {})) for each in mistakes]


BUGS = (
    *_planted(each for each in wrong_models.MISTAKES if each.key != "w-bar-as-printed"),
    *weights.BUGS,
    *_planted(dca.MISTAKES, "s3vm_moving_rows"),
    *updates.SGS_ADMM,
    Bug(
        key="long-dual-step",
        name="a dual step τ of 1.9",
        place="Algorithm 2",
        printed="any τ in (0, ∞)",
        correct="0 < τ < (1+√5)/2",
        misprint=True,
        start={"tau": 1.9},
    ),
    *updates.ZERO_ONE_ADMM,
    *answers.BUGS,
)
MISPRINTS = tuple(bug for bug in BUGS if bug.misprint)

UNRUNNABLE = {
    "Step 3, (28), (29)": "uses r and z of iteration l+1 before they exist",
    "(34)": "repeats the threshold of (17), in a theorem",
    "L0/1 (16)": "has an undefined s for e",
    "L0/1 Theorem 1": "bounds C where it must bound b",
}
"""The misprints that no program can follow."""
