"""The student's data, cut to a size that a slider can refit, on its way to the notebook."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from svmproblems import datasets
from svmproblems.datasets import Dataset, Split

MOST_ROWS, MOST_LABELS, MOST_COLUMNS = 300, 100, 200
_VARIABLE = "SVMVERIFY_LESSON_DATA"


@dataclass(frozen=True, eq=False)
class OwnData:
    """A data set in its own units, with the number of labels and the draw that scene 3 opens on."""

    dataset: Dataset
    labels: int
    draw: int
    note: str = ""
    standardise: bool = True

    @classmethod
    def of(cls, split: Split, seed: int, *, standardise: bool = True) -> Self:
        data, labels, notes = split.dataset, len(split.labeled), []
        rows = np.arange(data.n_rows)
        if data.n_rows > MOST_ROWS:
            labels = min(labels, MOST_LABELS)
            first = datasets.split(data, labels, seed)
            rest = np.random.default_rng(seed).permutation(first.unlabeled)
            rows = np.sort(np.append(first.labeled, rest[: MOST_ROWS - labels]))
            notes.append(f"This is a sample of {MOST_ROWS} of the {data.n_rows:,} rows.")
        if data.n_features > MOST_COLUMNS:
            notes.append(f"The first {MOST_COLUMNS} of {data.n_features:,} columns are offered.")
        X, names = data.X[rows, :MOST_COLUMNS], data.feature_names[:MOST_COLUMNS]
        sample = replace(data, X=X, y=data.y[rows], feature_names=names, kept=None)
        return cls(sample, labels, seed, " ".join(notes), standardise)


@contextmanager
def handed_over(data: OwnData | None) -> Iterator[None]:
    """Let `received` find the data, in this process and in the editor's separate one."""
    if data is None:
        yield
        return
    with tempfile.TemporaryDirectory(prefix="svmverify-") as folder:
        path = Path(folder, "data.json")
        path.write_text(json.dumps(asdict(data), default=lambda array: array.tolist()))
        os.environ[_VARIABLE] = str(path)
        try:
            yield
        finally:
            del os.environ[_VARIABLE]


def received() -> OwnData | None:
    if _VARIABLE not in os.environ:
        return None
    fields = json.loads(Path(os.environ[_VARIABLE]).read_text())
    return OwnData(Dataset(**fields.pop("dataset")), **fields)
