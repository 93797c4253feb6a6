"""Many answers: a class's to one case, or one solver's to a folder of cases."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

from svmproblems import InputError
from svmproblems.exchange import SUFFIXES, Case, read_answer
from verify.audits.verdicts import Verdict
from verify.checking import declared
from verify.checking.findings import DeclaredCase, Finding
from verify.checking.judge import Judge

_ANSWER_SUFFIXES = (*SUFFIXES, ".npy", ".txt", ".csv", ".tsv", ".dat", ".out", ".gz", "")
_LITTER = (
    *(".DS_Store", "__MACOSX", "Thumbs.db", "desktop.ini", ".~lock.*#"),
    *(".git", ".gitignore", ".gitkeep", ".ipynb_checkpoints", "__pycache__"),
)
# macOS's "._name" and Office's "~$name" lie beside the file that they are about.
_COMPANIONS = ("._", "~$")


def entries(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Every file in and below the folder, and every folder that has none to show."""
    try:
        names = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"cannot read {folder}: {error.strerror}") from None
    above = (*above, folder.resolve())
    for path in names:
        inside: list[Path] = []
        if os.path.isdir(path) and not is_litter(path) and path.resolve() not in above:  # noqa: PTH112
            with suppress(InputError):
                inside = list(entries(path, above))
        yield from inside or [path]


def is_litter(path: Path) -> bool:
    """What a file manager or a tool leaves in any folder."""
    if path.name.startswith(_COMPANIONS):
        return os.path.lexists(path.parent / path.name[2:])
    return any(fnmatch(path.name, pattern) for pattern in _LITTER)


def case_files(folder: Path, is_report: Callable[[Path], bool]) -> list[Path]:
    found = [path for path in sorted(folder.iterdir()) if path.suffix.lower() in SUFFIXES]
    if not (found := [path for path in found if not (path.name[0] == "." or is_report(path))]):
        raise InputError(f"{folder} holds no cases ({', '.join(SUFFIXES)})")
    return found


def answered_cases(path: Path, cases: list[Path]) -> list[Path]:
    """The cases whose stem is the file's name, less as few of its suffixes as possible."""
    name = path.name.lower()
    while name:
        if found := [case for case in cases if case.stem.lower() == name]:
            return found
        name = name.rpartition(".")[0]
    return []


def has_answer_suffix(path: Path) -> bool:
    return path.suffix.lower() in _ANSWER_SUFFIXES


def is_readable(case: Case, path: Path) -> bool:
    try:
        read_answer(_ordinary(path), case.problem)
    except InputError:
        return False
    return True


def check_file(case: Case | DeclaredCase, path: Path, judge: Judge) -> Finding:
    """No one file keeps the others from being marked."""
    try:
        if isinstance(case, DeclaredCase):
            return declared.check_file(case, _ordinary(path), judge)
        return judge.mark(case, read_answer(_ordinary(path), case.problem))
    except InputError as error:
        return Finding.without_answer(case, str(error).removeprefix(f"{path}: "))
    except Exception as error:
        cause = f"internal error, so there is no verdict: {type(error).__name__}: {error}"
        return Finding.without_answer(case, cause, Verdict.INCONCLUSIVE)


def _ordinary(path: Path) -> Path:
    if os.path.isdir(path):  # noqa: PTH112  (Path.is_dir raises where permission is denied)
        raise InputError("a folder with no file that can be read")
    if not os.path.isfile(path):  # noqa: PTH113  (reading a pipe would never end)
        raise InputError("a broken link, or not an ordinary file")
    return path
