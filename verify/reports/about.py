"""What a report says of itself: whose equations it cites, and what a pass means."""

from collections.abc import Iterable
from typing import NamedTuple


class Paper(NamedTuple):
    authors: str
    year: int
    title: str
    doi: str


# By the initials that also label the equations of the lesson.
PAPERS = {
    "SQ": Paper(
        "Sun and Qu",
        2022,
        "DCA for Sparse Quadratic Kernel-Free Least Squares Semi-Supervised Support Vector Machine",
        "10.3390/math10152714",
    ),
    "YG": Paper(
        "Yang and Gao",
        2024,
        "Optimality conditions and algorithms for sparse support vector machines with ℓ₁ regular "
        "terms (in Chinese)",
        "10.48014/fcpm.20240411001",
    ),
}
PAPERS_OF_MODEL = {"subproblem": ("SQ",), "s3vm": ("SQ",), "l01": ("YG",)}

_STATIONARY = "A pass means that the answer is stationary, not that it is optimal: see its grade."
_MEANINGS = {
    "subproblem": "A pass means that the answer is optimal for this convex problem, by a bound "
    "that was verified to the tolerance shown.",
    "s3vm": _STATIONARY,
    "l01": _STATIONARY,
    "trace": "A pass of a trace means that the updates that were replayed are right. It says "
    "nothing about where the run would end.",
}


def meaning(judged: Iterable[str]) -> str:
    """What a pass means, for answers to these models, and for a "trace" that has no answer."""
    return " ".join(dict.fromkeys(_MEANINGS[each] for each in judged))
