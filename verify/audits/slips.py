"""What explains a failure."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace


@dataclass(frozen=True)
class Slip:
    """A mistake that reproduces what a solver handed in.

    Attributes:
        key: the same for every solver that has this slip.
        name: the slip in a few words.
        block: the update that has it, if it was fitted to one.
        factors: those that are not as declared, each as a multiple of the declared one. For what
            the declaration does not read at all, such as "old x", it is the plain factor.
        shape: a change that is no factor, such as "hard threshold".
        declaration: if this is a convergent variant, the arguments that declare it.
    """

    key: str
    name: str
    evidence: str
    _: KW_ONLY
    block: str = ""
    factors: Mapping[str, float] = field(default_factory=dict, hash=False)
    shape: str = ""
    declaration: str = ""

    @property
    def headline(self) -> str:
        return f"{self.block}: {self.name}" if self.block else self.name

    def __str__(self) -> str:
        return f"{self.headline}. {self.evidence}"


def distinct(slips: Iterable[Slip]) -> list[Slip]:
    first: dict[str, Slip] = {}
    for slip in slips:
        first.setdefault(slip.key, slip)
    return list(first.values())


def merged(slips: Iterable[Slip]) -> list[Slip]:
    """For reading: one slip for all the blocks that have it alike."""
    alike: dict[object, list[Slip]] = {}
    for slip in slips:
        alike.setdefault(slip.name if slip.block else slip, []).append(slip)
    return [replace(each[0], block=", ".join(s.block for s in each)) for each in alike.values()]
