"""Data sets by name or from a file, and the problems that they make."""

import difflib
import os
from pathlib import Path

from svmproblems.datasets.catalogue import BUNDLED, GENERATED, NAMES, ON_DEMAND, load_named
from svmproblems.datasets.on_demand import UnavailableError, cache_folder
from svmproblems.datasets.record import Dataset, ReadOptions
from svmproblems.datasets.splits import Split, split
from svmproblems.errors import InputError

__all__ = [
    "BUNDLED",
    "GENERATED",
    "NAMES",
    "ON_DEMAND",
    "Dataset",
    "ReadOptions",
    "Split",
    "UnavailableError",
    "cache_folder",
    "load",
    "split",
]


def load(source: str | os.PathLike[str], options: ReadOptions | None = None) -> Dataset:
    """The set with this name, or else the table in this file. A Path is always a file."""
    options = options or ReadOptions()
    if isinstance(source, str) and source.lower() in NAMES:
        if options != ReadOptions():
            raise InputError(
                f"{source} is a built-in data set, and the options for reading files do not "
                f"apply to it; for a file of that name, write ./{source}"
            )
        return load_named(source.lower())
    path = Path(source)
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on an overlong name)
        if path.suffix or len(path.parts) > 1:
            raise InputError(f"there is no file {path}")
        close = difflib.get_close_matches(str(source).lower(), NAMES, n=1)
        hint = f"did you mean {close[0]}?" if close else f"the sets are {', '.join(NAMES)}"
        raise InputError(f"{str(source)!r} is neither a data set nor a file: {hint}")

    from svmproblems.tables.reading import read

    return read(path, options)
