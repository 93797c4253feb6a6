"""A slip that explains a failure, and how well it has to."""

from collections.abc import Iterable
from dataclasses import dataclass

# An explanation leaves at most this share of the error, and at most this relative gap.
_SHARE_LEFT = 3e-3
_GAP_LEFT = 1e-3


@dataclass(frozen=True)
class Slip:
    key: str
    name: str
    evidence: str

    def __str__(self) -> str:
        return f"{self.name}. {self.evidence}"


def allowance(excess: float) -> float:
    """The relative gap that may remain once a slip has explained this one."""
    return min(_GAP_LEFT, _SHARE_LEFT * excess)


def distinct(slips: Iterable[Slip]) -> list[Slip]:
    first: dict[str, Slip] = {}
    for slip in slips:
        first.setdefault(slip.key, slip)
    return list(first.values())
