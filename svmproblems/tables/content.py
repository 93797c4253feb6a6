"""A file's bytes, as named arrays or as text. The format is never told from the file's name."""

import bz2
import codecs
import gzip
import io
import lzma
import math
import re
import tempfile
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import charset_normalizer
import numpy as np

from svmproblems import memory
from svmproblems.errors import InputError

# Each signature is more than a word, because a header may start with any word.
_COMPRESSED: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9]1AY&SY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_UNSUPPORTED = {
    rb"\xd0\xcf\x11\xe0": "an old .xls or a password-protected workbook: save it as .xlsx or CSV",
    rb"Octave-1-[LB][\0-\4]|# Created by Octave.*\n# name:": "in Octave's own format: "
    "save it again with save('-v7', ...)",
    rb"\x89HDF|HDF5-based Julia.*\0": "HDF5 or JLD2: save it as .mat (in Octave, with -v7)",
    rb"PAR1\x15": "a Parquet file: save it as CSV",
}
_MAT = rb"(?s).{124}(\0[\1\2]IM|[\1\2]\0MI)"
_MAT_V4 = rb"(?s)[\0-\x3f]\0{3}.{8}[\0\1]\0{3}.\0{3}\w|\0\0[\3\4].{9}\0{3}[\0\1]\0{3}.\w"
_MAT_DATA = re.compile(r"(complex )?(double|single|u?int\d+)|logical|sparse|char|cell|struct")
_ZIP = b"PK\x03\x04"
_MEMORY_PER_BYTE = 5
_CHUNK_BYTES = 1 << 24


def read_content(path: Path) -> bytes:
    """The unpacked bytes, unless they are too many or in a format that cannot be read."""
    with parsing("a file"), path.open("rb") as file:
        _require_room(size := path.stat().st_size)
        unpack = next((f for magic, f in _COMPRESSED.items() if re.match(magic, file.peek())), None)
        stream, chunks = unpack(file) if unpack else file, []
        while chunk := stream.read(max(size, _CHUNK_BYTES)):
            chunks.append(chunk)
            _require_room(sum(map(len, chunks)))
    content = b"".join(chunks)
    for magic, what in _UNSUPPORTED.items():
        if re.match(magic, content):
            raise InputError(f"it is {what}")
    return content


def is_verbatim(path: Path, content: bytes) -> bool:
    """Whether the file holds these very bytes, so that a library may be given its path."""
    if not path.is_file() or path.stat().st_size - len(content) not in (0, len(codecs.BOM_UTF8)):
        return False
    with path.open("rb") as file:
        return content.startswith(file.read(1000).removeprefix(codecs.BOM_UTF8))


def zipped_names(content: bytes) -> list[str]:
    if not content.startswith(_ZIP):
        return []
    with parsing("a workbook or an .npz file"), zipfile.ZipFile(io.BytesIO(content)) as archive:
        _require_room(sum(member.file_size for member in archive.infolist()))
        return archive.namelist()


def as_utf8(content: bytes) -> bytes:
    """The text, in which every line ends with a line feed."""
    content = content.removeprefix(codecs.BOM_UTF8)
    if not content.isascii():
        found = charset_normalizer.from_bytes(
            content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=9
        )
        # The library's own favourite can be cp1252 for a table of numbers that is valid UTF-8.
        best = min(found, key=lambda reading: reading.encoding == "cp1252", default="\0")
        content = str(best).encode()
    if b"\0" in content:
        raise InputError("it is not a table in a known format, nor UTF-8 or UTF-16 text")
    return re.sub(rb"\r(?!\n)", b"\n", content) if b"\r" in content else content


def as_arrays(content: bytes, path: Path) -> dict[str, Any] | None:
    """The variables of a MATLAB or NumPy file, or None for another kind of file."""
    if re.match(_MAT, content) or re.match(_MAT_V4, content):
        with parsing("a MATLAB file"):
            return _load_mat(content, path)
    if (names := zipped_names(content)) and not any(name.endswith(".npy") for name in names):
        raise InputError("it is a zip archive but not .npz: unpack it, or save it as CSV")
    if not names and not content.startswith(b"\x93NUMPY"):
        return None
    with parsing("a NumPy file"):
        try:
            stored = np.load(io.BytesIO(content), allow_pickle=False)
            return {"data": stored} if isinstance(stored, np.ndarray) else dict(stored)
        except ValueError as error:
            if "allow_pickle" not in str(error):
                raise
    raise InputError("it holds pickled objects, which are never loaded: use .astype(str)")


def _load_mat(content: bytes, path: Path) -> dict[str, Any]:
    """Any version. A MATLAB object, such as a table, is not loaded: `object()` holds its place."""
    import matio

    with ExitStack() as scratch:
        if not is_verbatim(path, content):
            path = Path(scratch.enter_context(tempfile.TemporaryDirectory()), "unpacked.mat")
            path.write_bytes(content)
        listed = matio.whosmat(path)
        for name, (shape, kind) in listed.items():
            if kind != "sparse":
                memory.require(8.0 * math.prod(shape), name, "leave it out of the file")
        data = [name for name, (_, kind) in listed.items() if _MAT_DATA.fullmatch(kind)]
        strings = [name for name, (_, kind) in listed.items() if kind == "string"]
        stored = matio.load_from_mat(path, variable_names=data + strings) if data else {}
    # A string that could not be decoded comes back as its numeric handle.
    data += [name for name in strings if name in stored and stored[name].dtype.kind == "T"]
    return {n: _plain(stored[n]) if n in data else object() for n in listed if n[:2] != "__"}


def _plain(value: Any) -> Any:
    """A struct as a dict, and a struct array or a cell array as a list. Matrices keep two axes."""
    if not isinstance(value, np.ndarray) or not (value.dtype.names or value.dtype == object):
        return value
    if names := value.dtype.names:
        items = [{name: _plain(record[name]) for name in names} for record in value.flat]
    elif value.ndim == 2 and min(value.shape) > 1:
        items = [_plain(row) for row in value]
    else:
        items = [_plain(item) for item in value.flat]
    return items[0] if len(items) == 1 else items


def _require_room(size: int) -> None:
    memory.require(size * _MEMORY_PER_BYTE, "reading it", "use fewer rows or columns")


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    """Libraries raise errors of every type on a damaged file."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (InputError, MemoryError, ImportError):
        raise
    except Exception as error:
        cause = getattr(error, "strerror", None) or str(error)[:160] or type(error).__name__
        raise InputError(f"it cannot be read as {kind} ({cause})") from None
