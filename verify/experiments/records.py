"""What a trial asks for, and what it measures."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from svmproblems.datasets import Split
from svmproblems.validation import Array


class TrialJob(NamedTuple):
    """One method on one seeded split of one set. Only supervised jobs have a `flipped` share."""

    dataset: str
    method: str
    seed: int
    flipped: float | None = None


@dataclass(frozen=True, eq=False)
class Prediction:
    """A method's answer. The class of each unlabeled row is +1 where its `value` is positive."""

    values: Array
    nonzeros: int | None = None
    support_vectors: int | None = None
    converged: bool = True


class Measurement(NamedTuple):
    """`error` is in percent, and `seconds` is the CPU time to fit and to predict."""

    error: float
    seconds: float
    nonzeros: int | None
    support_vectors: int | None
    converged: bool


Learner = Callable[[Split], Prediction]
"""It gets a standardised set from which the labels to be scored have been removed."""
