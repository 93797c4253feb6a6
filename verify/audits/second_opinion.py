"""A solver's blocks against CVXPY's argmins. Where the two differ, the Lagrangian decides.

It is evaluated at both points twice, by the certificate and by CVXPY's model, so that a bug in
either derivation shows as a disagreement and cannot excuse or condemn the solver.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from svmproblems.validation import Array
from verify.audits.blocks import block_check
from verify.audits.display import counted
from verify.audits.verdicts import BlockComparison, Check, Verdict

_ROUNDING = 1e-13

Values = Callable[[Array], Iterable[float]]
"""What is minimised, with one block at this value: by the certificate, and by CVXPY."""


def nudged(found: Array, theirs: Array, slack: Array | float) -> Array:
    """The solver's block, moved towards CVXPY's as far as its tolerance allows."""
    return found + np.clip(theirs - found, -slack, slack)


def resolution(size: float, tolerance: float) -> float:
    """The least difference that counts, in a Lagrangian whose terms add up to `size`."""
    return (_ROUNDING + tolerance**2) * size


@dataclass(eq=False)
class SecondOpinion:
    """Every argmin that CVXPY was asked for is counted here."""

    solver: str
    what: str = "argmins"
    compared: list[BlockComparison] = field(default_factory=list)
    no_better: int = 0
    unsolved: int = 0
    disputes: list[str] = field(default_factory=list)

    def weigh(
        self, comparison: BlockComparison, ours: Array, theirs: Array, values: Values, least: float
    ) -> None:
        """`comparison` is of the solver's block with `theirs`; `least` is the `resolution`."""
        if not np.isfinite(theirs).all():
            self.unsolved += 1
            return
        if comparison.verdict is Verdict.PASS or not np.isfinite(ours).all():
            self.compared.append(comparison)
            return
        drops = [a - b for a, b in zip(values(ours), values(theirs), strict=True)]
        if all(drop <= least for drop in drops):
            self.no_better += 1
        elif all(drop > least for drop in drops):
            self.compared.append(comparison)
        else:
            self.compared.append(replace(comparison, verdict=Verdict.INCONCLUSIVE))
            self.disputes.append(
                f"the derivations disagree at {comparison}; from the solver's point to CVXPY's the "
                f"value falls by {drops[0]:.3g} in the certificate and {drops[1]:.3g} in CVXPY"
            )

    @property
    def asked(self) -> int:
        return len(self.compared) + self.no_better + self.unsolved

    def check(self, name: str, equation: str) -> list[Check]:
        """Nothing if CVXPY neither confirmed nor contradicted anything: see `notes`."""
        if not self.compared:
            return []
        check = block_check(name, equation, self.compared, self._tally)
        if check.verdict is Verdict.INCONCLUSIVE and self.disputes:
            check = replace(check, note=self.disputes[0])
        return [check]

    @property
    def notes(self) -> list[str]:
        return [f"CVXPY confirmed {self._tally}."] if self.asked and not self.compared else []

    @property
    def _tally(self) -> str:
        asked = counted(self.asked, self.what.removesuffix("s"))
        said = f"{len(self.compared)} of {asked}, on {self.solver}"
        if self.no_better:
            said += f"; at {self.no_better} both derivations find its point no better"
        if self.unsolved:
            said += f"; for {self.unsolved} it gave no point"
        return said
