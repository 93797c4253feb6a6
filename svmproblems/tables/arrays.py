"""MATLAB and NumPy files: a matrix with a vector of labels, or one matrix that holds both."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from svmproblems.datasets.record import ReadOptions
from svmproblems.errors import InputError
from svmproblems.tables.table import RawTable, listing, require_room, spelled

_LABEL_NAMES = ("y", "label", "labels", "target", "targets", "class", "gnd", "ylabeled")


def read(stored: Mapping[str, Any], options: ReadOptions) -> RawTable:
    found = dict(_flattened(stored))
    arrays = {name: a for name, a in found.items() if a.dtype.kind in "biufUST" and a.ndim}
    extra, named = _one(arrays, "xunlabeled"), _one(arrays, "featurenames")
    rest = {name: a for name, a in arrays.items() if name not in (extra, named)}
    vectors = {name: a.ravel() for name, a in rest.items() if 1 < a.size == max(a.shape)}
    matrices = [name for name, a in rest.items() if a.ndim == 2 and min(a.shape) > 1]

    label = _one(vectors, str(options.label)) or _one(vectors, *_LABEL_NAMES)
    if label and len(matrices) > 1:
        matrices = [name for name in matrices if len(vectors[label]) in rest[name].shape]
    matrix = _one(rest, "xlabeled", "x") or (matrices[0] if len(matrices) == 1 else None)
    if matrix and not label:
        fitting = [n for n, v in vectors.items() if n != matrix and len(v) in rest[matrix].shape]
        label = fitting[0] if len(fitting) == 1 else None
    # Labels may be in an object that was not loaded, so the last column is then no safe guess.
    if not matrix or (not label and found.keys() - {matrix, named}):
        held = (f"{n} {'x'.join(map(str, a.shape)) or '(no array)'}" for n, a in found.items())
        raise InputError(
            f"it needs a numeric matrix X and a vector y, but holds: {listing(held) or 'none'}; "
            "--label NAME chooses the vector"
        )

    X, notes = rest[matrix].reshape(len(rest[matrix]), -1), []
    y = vectors[label] if label else None
    if y is not None and len(X) != len(y):
        if X.shape[1] != len(y):
            raise InputError(f"{matrix} has {len(X):,} rows, but {label} has {len(y):,} labels")
        X = X.T
        notes.append(f"Read {matrix} with a row in each column, to match {label}.")
    if extra and arrays[extra].size:
        more = np.atleast_2d(arrays[extra])
        if more.shape[1] != X.shape[1] or (notes and len(more) == X.shape[1]):
            more = more.T
            notes.append(f"Read {extra} with a row in each column, to match {matrix}.")
        if more.shape[1:] != X.shape[1:]:
            raise InputError(f"{extra} must have {X.shape[1]} columns like {matrix}")
        X = np.vstack([X, more])
    if unread := [name for name in found if name not in (matrix, label, extra, named)]:
        notes.append(f"Read {matrix} and {label}, and not {listing(unread)}.")
    table = table_of(X, y, label)
    names = [name.strip() for name in arrays[named].astype("T").flat] if named else []
    if len(names) == X.shape[1]:
        table = replace(table, names=[*names, label] if label else names)
    return replace(table, notes=tuple(notes))


def table_of(X: np.ndarray, y: np.ndarray | None, label: str | None) -> RawTable:
    """Rows beyond the end of y are unlabeled."""
    require_room(*X.shape)
    frame, names = pd.DataFrame(_cells(X), copy=False), [f"x{j + 1}" for j in range(X.shape[1])]
    if y is not None:
        frame[X.shape[1]] = pd.Series(_cells(y))
    frame.index += 1
    return RawTable(frame, [*names, label] if label else names, label=X.shape[1] if label else None)


def dense(matrix: Any) -> np.ndarray:
    require_room(*matrix.shape)
    return np.asarray(matrix.toarray())


def _flattened(stored: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, np.ndarray]]:
    """Every variable and every field of a struct, with a cell array as text."""
    for name, value in stored.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{name}.")
        elif hasattr(value, "toarray"):
            yield prefix + name, dense(value)
        else:
            is_array = isinstance(value, list | np.ndarray)
            words = _words(value) if isinstance(value, list) else value
            yield prefix + name, np.asarray(words if is_array else None)


def _words(cell: Any) -> Any:
    """None unless each cell holds one word, one number or nothing."""
    if isinstance(cell, np.ndarray):
        return "".join(map(spelled, cell.ravel().tolist())) if cell.size <= 1 else None
    words: list[Any] = list(map(_words, cell)) if isinstance(cell, list) else [None]
    return None if None in words or len(set(map(np.shape, words))) != 1 else words


def _one(arrays: Mapping[str, Any], *wanted: str) -> str | None:
    """The first of these names that is stored, in any letter case, or else inside one struct."""

    def plain(name: str) -> str:
        return name.lower().replace("_", "").replace("labelled", "labeled")

    for word in map(plain, wanted):
        inside = [name for name in arrays if plain(name).endswith(f".{word}")]
        if found := [name for name in arrays if plain(name) == word] or inside[: len(inside) == 1]:
            return found[0]
    return None


def _cells(array: np.ndarray) -> np.ndarray:
    return array.astype("T").astype(object) if array.dtype.kind in "UST" else array.astype(float)
