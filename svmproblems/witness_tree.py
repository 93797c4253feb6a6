"""The record of a search over rows: a claim of a lower bound on the 0/1 objective, with evidence.

Rows that are equal in x and y count as one, the first of them, with the sum of their costs. Each
inner node splits on a row that is still free: its first child *loses* it (margin < 1), and its
second *keeps* it (margin ≥ 1). Each leaf lists conflicts. docs/global.md says what they prove.
"""

import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from svmproblems import files
from svmproblems.errors import InputError
from svmproblems.validation import Array

LEAF = -1
_VERSION = "svmverify search tree 1"


class TreePiece(NamedTuple):
    """Consecutive nodes of a tree, in preorder, with the conflicts of the leaves among them.

    Attributes:
        nodes: the row on which a node splits, or LEAF.
        counts: a leaf's number of conflicts.
        sizes: a conflict's number of rows.
        weights: the cost that a conflict claims from each of its free rows.
        rows, multipliers: the conflicts' entries, end to end. Multipliers are whole numbers, so
            that Σ μ_i y_i = 0 holds exactly. Those of lost rows are negative.
    """

    nodes: NDArray[np.int32]
    counts: NDArray[np.int32]
    sizes: NDArray[np.int32]
    weights: Array
    rows: NDArray[np.int32]
    multipliers: NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class TreeWitness:
    """A search's claim. Nothing in it is trusted until `verify` has checked it.

    Attributes:
        lower: no point is said to have a smaller objective.
        pieces: the tree. It can be read many times, and need not be in memory.
    """

    lower: float
    pieces: Iterable[TreePiece]

    def save(self, path: files.PathLike) -> None:
        """Write an .npz file, one piece at a time."""
        with files.atomic_write(path, binary=True) as file, zipfile.ZipFile(file, "w") as archive:

            def put(name: str, array: np.ndarray) -> None:
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.lib.format.write_array(member, array, allow_pickle=False)

            put("format", np.array(_VERSION))
            put("lower", np.array(float(self.lower)))
            for number, piece in enumerate(self.pieces):
                for name, array in piece._asdict().items():
                    put(f"{name}_{number}", array)

    @classmethod
    def load(cls, path: files.PathLike) -> "TreeWitness":
        """Open a saved tree. Its pieces stay on the disk until they are read."""
        stored = _StoredPieces(Path(path))
        version, lower = next(stored.read([("format", "lower")]))
        if str(version) != _VERSION or lower.shape != () or lower.dtype != float:
            raise InputError(f"{path} is not a search tree that this release can read")
        return cls(float(lower), stored)


@dataclass(frozen=True)
class _StoredPieces:
    path: Path

    def __iter__(self) -> Iterator[TreePiece]:
        return map(TreePiece._make, self.read())

    def read(self, groups: Iterable[Iterable[str]] = ()) -> Iterator[list[np.ndarray]]:
        """The arrays of each group of names; by default, of each piece."""
        fields = TreePiece._fields
        try:
            with self.path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
                numbers = range(len(archive.files) // len(fields))
                for names in groups or ([f"{name}_{k}" for name in fields] for k in numbers):
                    yield [archive[name] for name in names]
        except (OSError, ValueError, KeyError, EOFError, MemoryError, zipfile.BadZipFile) as error:
            raise InputError(f"cannot read a search tree from {self.path}: {error}") from None
