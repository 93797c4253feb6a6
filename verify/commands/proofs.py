"""The option --proof of check and compare."""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from svmproblems import Problem
from svmproblems.validation import Array
from verify.audits.verdicts import Audit
from verify.commands import console

if TYPE_CHECKING:
    from verify.proving import Proof


def add_argument(group: argparse._ArgumentGroup) -> None:
    group.add_argument(
        "--proof", metavar="FILE", help="prove the verdict in exact arithmetic, for verify/proof.py"
    )


def with_companions(path: str | Path) -> list[Path]:
    """The proof, and where its case and answer may go."""
    from verify.proving import Proof

    return [Path(path), *Proof.companions(path)]


@dataclass
class ProofFiles:
    """The proofs of one command. They are written last, and `caveats` go beside its verdict."""

    tolerance: float
    caveats: list[str] = field(default_factory=list)
    _found: list[tuple["Proof", Path, bool]] = field(default_factory=list)

    def attach(
        self, path: Path, problem: Problem, w: Array, audit: Audit, own_files: Sequence[str] = ()
    ) -> Audit:
        """The audit, with what was proved. `own_files` are the user's case and answer."""
        from verify.proving import NoProofError, prove

        found, causes = None, []
        for tree in dict.fromkeys([audit.interval.witness if audit.interval else None, None]):
            try:
                found = prove(problem, w, audit, tolerance=self.tolerance, tree=tree)
                break
            except NoProofError as error:
                causes.append(str(error))
        if found is None:
            stale = f" {path} is from an earlier run." * path.exists()
            self.caveats.append(f"No proof was written for {audit.subject}: {causes[-1]}.{stale}")
            return audit
        readable = bool(own_files) and found.is_about(*own_files)
        case, answer = own_files if readable else found.companions(path)
        self._found.append((found, path, not readable))
        self.caveats.append(
            f"Proved in exact arithmetic: the coefficients {found.fields['claim']} for "
            f"{audit.subject}. To check that, run verify/proof.py on {case}, {answer} and {path}."
        )
        self.caveats += [f"The proof leaves out the global bound: {why}." for why in causes]
        return replace(audit, proved=True, notes=(*audit.notes, " ".join(found.statements)))

    def write(self) -> None:
        with console.ctrl_c_raises():
            for proof, path, companions in self._found:
                proof.write(path, companions=companions)
