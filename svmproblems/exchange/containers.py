"""Fields to and from .mat, .npz and .json, and a bare vector from .npy or text."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from svmproblems import files
from svmproblems.errors import InputError
from svmproblems.exchange.fields import Fields, canonical
from svmproblems.tables.content import as_arrays, as_utf8, parsing, read_content

SUFFIXES = (".mat", ".npz", ".json")


@contextmanager
def opened(path: files.PathLike) -> Iterator[Fields]:
    """The file's fields, told by its content. Errors inside the block get the file's name."""
    try:
        stored = _decoded(Path(path))
        # MATLAB users often keep everything in one struct.
        if len(stored) == 1 and canonical(name := next(iter(stored))) != "trace":
            stored = stored[name] if isinstance(stored[name], Mapping) else stored
        fields = Fields(stored)
        fields.check_version()
        yield fields
    except InputError as error:
        raise type(error)(f"{path}: {error}") from None


def _decoded(path: Path) -> Mapping[str, Any]:
    content = read_content(path)
    if (variables := as_arrays(content, path)) is not None:
        return variables
    text = as_utf8(content).decode()
    if not (start := text.lstrip()[:1]):
        raise InputError("it is empty")
    if re.search(r"(?m)^[ \t]*\{", text) and start != "[":
        with parsing("JSON"):
            return dict(json.loads(text, object_pairs_hook=_without_repeats))
    if start == "[":
        with suppress(ValueError, RecursionError):
            stored = json.loads(text)
            return {"trace" if stored and isinstance(stored[0], dict) else "w": stored}

    from svmproblems.exchange import columns  # it imports pandas, which is slow to start

    return {"w": columns.read_printed(text) if start == "[" else columns.read(text)}


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    for name, value in pairs:
        if value is not fields[name] and value != fields[name]:
            raise InputError(f"it gives {name} twice, with different values: keep one")
    return fields


def check_suffix(path: files.PathLike) -> str:
    if (suffix := Path(path).suffix.lower()) not in SUFFIXES:
        raise InputError(f"cannot write {path}: its name must end in {', '.join(SUFFIXES)}")
    return suffix


def write(path: files.PathLike, fields: Mapping[str, Any], version: int = 1) -> None:
    """Write numbers, text and arrays with all their digits, in the format of the suffix."""
    suffix = check_suffix(path)
    stored = {"format_version": version, **fields}
    with files.atomic_write(path, binary=suffix != ".json") as file:
        if suffix == ".json":
            lines = (
                f" {json.dumps(name)}: {json.dumps(np.asarray(value).tolist())}"
                for name, value in stored.items()
            )
            file.write("{\n" + ",\n".join(lines) + "\n}\n")
        elif suffix == ".npz":
            np.savez_compressed(file, **stored)
        else:
            from scipy import io as matlab

            doubles = {name: _for_matlab(value) for name, value in stored.items()}
            matlab.savemat(file, doubles, do_compression=True)


def _for_matlab(value: Any) -> Any:
    """Integers would make MATLAB's arithmetic integer, and an empty vector must stay a column."""
    if isinstance(value, str):
        return value
    array = np.asarray(value, dtype=float)
    return array.reshape(-1, 1) if array.ndim < 2 else array
