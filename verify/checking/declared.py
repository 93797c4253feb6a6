"""A method that its author declares in CVXPY, in the place of a case."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from svmproblems import InputError
from svmproblems.exchange import containers
from verify.audits.references import DEFAULT_TIME_LIMIT
from verify.checking import loading
from verify.checking.findings import DeclaredCase, Finding
from verify.checking.judge import Judge


@dataclass(frozen=True)
class LoadedDeclaration:
    case: DeclaredCase
    sources: list[loading.Loaded]


def names_one(case: object) -> bool:
    """Whether it reads FILE.py:NAME. No case file ends in .py."""
    if not isinstance(case, str | os.PathLike):
        return False
    return any(
        text.lower().endswith(".py") for text in (str(case), str(case).rpartition(":")[0])
    ) and not str(case).lower().endswith((".mat", ".npz", ".json"))


def load(name: str, original: str | None = None) -> LoadedDeclaration:
    """`original` is a second name in the same file, or FILE.py:NAME."""
    if name.lower().endswith(".py"):
        raise InputError(f"say which declaration of the file is meant: {name}:NAME")
    sources, problem = [loading.load(name)], None
    if original is not None and ":" in original:
        sources.append(loading.load(original))
        problem = sources[1].found
    elif original is not None:
        problem = sources[0].beside(original)
    return LoadedDeclaration(posed(sources[0].found, name, problem), sources)


def posed(method: Any, name: str = "the declared method", original: Any = None) -> DeclaredCase:
    from verify.declared.dispatch import require_replayable

    try:
        require_replayable(method, original)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    return DeclaredCase(method, name, original)


def check(case: DeclaredCase, trace: Any, judge: Judge) -> Finding:
    from verify.declared.dispatch import replay

    audit = replay(
        case.method,
        trace,
        original=case.original,
        tolerance=judge.tolerance,
        time_limit=judge.time_limit or DEFAULT_TIME_LIMIT,
    )
    told = set(map(str, audit.slips))
    audit = replace(audit, notes=tuple(note for note in audit.notes if note not in told))
    return Finding(case, (audit,), audit.slips)


def check_file(case: DeclaredCase, path: Path, judge: Judge) -> Finding:
    with containers.opened(path) as fields:
        # A file of one bare matrix does not name it.
        bare = list(fields) == ["w"] and len(case.method.variables) == 1
        return check(case, {"trace": fields.raw("w")} if bare else fields.values, judge)
