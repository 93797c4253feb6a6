"""From an audit to a proof that the checker has accepted."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cvxmodels import backends
from svmproblems import Problem, files
from svmproblems.exchange import Case
from svmproblems.models import model_of
from svmproblems.witness_tree import TreeWitness
from verify import proof as checker
from verify.audits.verdicts import Audit, Verdict
from verify.audits.zero_one import margin_band
from verify.models.dispatch import audit as run_audit
from verify.proving import s3vm, zero_one
from verify.proving.numbers import stored, vector

# A row of a conflict, with its multiplier, takes at least this much as text.
_BYTES_AN_ENTRY = 20


class NoProofError(Exception):
    """No proof was found. The message says why; the verdict stands on its certificate."""


@dataclass(frozen=True, eq=False)
class Proof:
    """The three documents that the checker reads, and what it says of them."""

    case: dict[str, Any]
    answer: dict[str, Any]
    fields: dict[str, Any]
    statements: tuple[str, ...]

    @staticmethod
    def companions(path: files.PathLike) -> tuple[Path, Path]:
        """Where the case and the answer go, beside a proof."""
        folder, stem = Path(path).parent, Path(path).stem
        return folder / f"{stem}.case.json", folder / f"{stem}.answer.json"

    def is_about(self, case: files.PathLike, answer: files.PathLike) -> bool:
        """Whether the checker reads these two files as the proof's own case and answer."""
        try:
            found = checker.read(checker.load(str(case)), checker.load(str(answer)))[2]
        except (ValueError, LookupError, TypeError, OSError):
            return False
        return bool(found == self.fields["fingerprint"])

    def write(self, path: files.PathLike, *, companions: bool = True) -> None:
        documents = dict(zip(self.companions(path), (self.case, self.answer), strict=True))
        for name, document in (
            (documents if companions else {}) | {Path(path): self.fields}
        ).items():
            with files.atomic_write(name) as file:
                file.write(_text(document))


def _plain(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: np.asarray(value).tolist() for name, value in fields.items()}


def _text(document: dict[str, Any]) -> str:
    lines = (
        f" {json.dumps(k)}: {json.dumps(x, separators=(',', ':'))}" for k, x in document.items()
    )
    return "{\n" + ",\n".join(lines) + "\n}\n"


def prove(
    problem: Problem,
    coefficients: ArrayLike,
    audit: Audit | None = None,
    *,
    tolerance: float = 1e-6,
    tree: TreeWitness | None = None,
    time_limit: float | None = 60.0,
) -> Proof:
    """Prove the verdict on these coefficients in rationals, or raise NoProofError.

    Args:
        audit: theirs, at this tolerance, if it is already in hand.
        tree: for an L0/1 model, a search tree whose global bound is to be proved as well.
        time_limit: seconds for the search in high precision, where doubles do not suffice.
    """
    audit = audit if audit is not None else run_audit(problem, coefficients, tolerance=tolerance)
    version = model_of(problem).format_version(problem)
    case = _plain({"format_version": version, "layout": "rows", **Case(problem).fields})
    given = np.ravel(np.asarray(coefficients, dtype=float))
    answer = _plain({"w": given})
    why = "the audit left nothing to prove, neither multipliers nor a better point"
    try:
        model, w, fingerprint = checker.read(case, answer)
        head = {"format": "svmverify proof", "format_version": 1, "fingerprint": fingerprint}
        head |= {"tolerance": tolerance}
        branches = {} if tree is None else {"tree": _nodes(tree)}
        for fields in _proposals(problem, model, w, audit, tolerance, time_limit):
            try:
                said = checker.statements(case, answer, head | fields | branches)
            except ValueError as error:
                why = str(error)
                continue
            return _within_limits(Proof(case, answer, head | fields | branches, tuple(said)))
    except ValueError as error:
        why = str(error)
    except KeyError as error:
        why = f"the checker does not know {error}"
    raise NoProofError(why)


def _proposals(
    problem: Any,
    model: Any,
    w: checker.Vector,
    audit: Audit,
    tolerance: float,
    seconds: float | None,
) -> Iterator[dict[str, Any]]:
    left, is_zero_one = backends.countdown(seconds), isinstance(model, checker.ZeroOne)
    band = margin_band(tolerance)
    common = {"band": band} if is_zero_one else {}
    if audit.verdict is Verdict.FAIL and audit.better_point is not None:
        rival = vector(audit.better_point)
        rival = zero_one.tightened(model, w, rival, band) if is_zero_one else rival
        yield common | {"claim": "fail", "better_point": stored(rival)}
    elif audit.verdict is Verdict.PASS and audit.witness is not None:
        if is_zero_one:
            found = zero_one.passes(problem, audit.witness, band, left)
        else:
            found = s3vm.passes(model, w, audit.witness, tolerance, left)
        yield from (common | {"claim": "pass"} | fields for fields in found)


def _nodes(tree: TreeWitness) -> list[Any]:
    if _BYTES_AN_ENTRY * sum(len(piece.rows) for piece in tree.pieces) > checker.MOST_BYTES:
        raise ValueError("the search tree is too large for a proof file")
    return list(zero_one.nodes(tree))


def _within_limits(proof: Proof) -> Proof:
    for name in ("case", "fields"):
        checker.parse(_text(getattr(proof, name)).encode(), "the proof or its case")
    return proof
