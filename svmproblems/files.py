"""Write files whole or not at all, and keep users' text from becoming a formula."""

import csv
import os
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from svmproblems.errors import InputError

PathLike = str | os.PathLike[str]

_FORMULA_START = re.compile(r"[\t\r]|\s*[=+\-@]")
_SIGNED_NUMBER = re.compile(r"[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def identity(path: PathLike) -> object:
    """Equal for all names of one file: links of both kinds, mounts, another letter case."""
    target = Path(os.path.realpath(path))
    try:
        status = target.stat()
    except OSError:
        # A file that is yet to be written. Many disks ignore letter case.
        return target.parent == target or (identity(target.parent), target.name.casefold())
    return (status.st_dev, status.st_ino) if status.st_ino else target


def check_writable(*paths: PathLike | None, inputs: Iterable[PathLike] = ()) -> None:
    """Raise InputError now if an output could not be written later, or would replace an input."""
    taken = {identity(path): "it is an input of this command" for path in inputs}
    for path in (Path(path) for path in paths if path is not None):
        with _reporting(path):
            if _is_stream(path):
                continue
            target = identity(path)
            if target in taken:
                raise InputError(f"cannot write {path}: {taken[target]}")
            taken[target] = "it is named for two outputs"
            probe = _scratch_beside(path)
            probe.touch(exist_ok=False)
            probe.unlink()


@contextmanager
def atomic_write(path: PathLike, *, binary: bool = False) -> Iterator[IO[Any]]:
    """Open a file that replaces `path` only if the block ends normally. Text is UTF-8."""
    path = Path(path)
    text: dict[str, Any] = {"encoding": "utf-8", "errors": "backslashreplace", "newline": ""}
    mode, options = ("wb", {}) if binary else ("w", text)
    with _reporting(path):
        if _is_stream(path):
            with path.open(mode, **options) as stream:
                yield stream
            return
        scratch, target = _scratch_beside(path), os.path.realpath(path)
        try:
            with scratch.open(mode, **options) as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if path.exists():
                shutil.copymode(path, scratch)
            scratch.replace(target)
        finally:
            scratch.unlink(missing_ok=True)


def write_text(path: PathLike, text: str) -> None:
    with atomic_write(path) as file:
        file.write(text)


def write_csv(path: PathLike, rows: Iterable[Sequence[object]]) -> None:
    """Write rows, the header among them, that a spreadsheet opens without running any."""
    with atomic_write(path) as file:
        csv.writer(file).writerows(
            [text_cell(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
        )


def text_cell(text: str) -> str:
    """The text, behind an apostrophe if a spreadsheet would take it for a formula."""
    is_formula = _FORMULA_START.match(text) and not _SIGNED_NUMBER.fullmatch(text)
    return f"'{text}" if is_formula else text


def _is_stream(path: Path) -> bool:
    """A pipe or a device, which is written in place because renaming would destroy it."""
    return path.is_char_device() or path.is_fifo()


def _scratch_beside(path: Path) -> Path:
    if path.is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    if path.exists() and not os.access(path, os.W_OK):
        raise InputError(f"cannot write {path}: it is read-only")
    folder = Path(os.path.realpath(path)).parent
    if not folder.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")
    return folder / f".svmverify-{secrets.token_hex(8)}.tmp"


@contextmanager
def _reporting(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None
