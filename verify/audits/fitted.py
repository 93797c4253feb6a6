"""The formula that a wrong block really follows."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class FittedSlip:
    """One block's slip.

    Attributes:
        name: the slip in a sentence, in the declaration's own names.
        factors: those that are not as declared, each as a multiple of the declared one. For what
            the declaration does not read at all, such as "old x", it is the plain factor.
        shape: a change that is no factor, such as "hard threshold".
        declaration: if this is a convergent variant, the arguments that declare it.
    """

    block: str
    name: str
    evidence: str
    factors: Mapping[str, float] = field(default_factory=dict)
    shape: str = ""
    declaration: str = ""

    def __str__(self) -> str:
        return f"{self.block}: {self.name}. {self.evidence}"
