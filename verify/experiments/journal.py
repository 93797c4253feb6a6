"""Finished trials, kept on disk so that an interrupted run resumes."""

import functools
import hashlib
import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from importlib import metadata, resources
from pathlib import Path

from svmproblems import InputError
from svmproblems.datasets import Dataset
from verify.experiments.records import Measurement, TrialJob

_OUR_CODE = ("svmproblems", "algorithms", "cvxmodels", "verify.experiments")
_LIBRARIES = ("numpy", "scipy", "numba", "scikit-learn", "cvxpy", "clarabel", "highspy")
_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS trials"
    " (fingerprint TEXT, job TEXT, measurement TEXT, PRIMARY KEY (fingerprint, job))"
)


class Journal:
    """An SQLite file. A trial is reused only for the same data, code and library versions.

    With no path, nothing is kept.
    """

    def __init__(self, path: Path | None) -> None:
        self.path = path
        with self._transaction():
            pass  # so that a bad path is reported before the work

    def read(self, dataset: Dataset) -> dict[TrialJob, Measurement]:
        with self._transaction() as database:
            query = "SELECT job, measurement FROM trials WHERE fingerprint = ?"
            rows = database.execute(query, [_fingerprint(dataset)]).fetchall()
        return {TrialJob(*json.loads(job)): Measurement(*json.loads(found)) for job, found in rows}

    def write(self, dataset: Dataset, results: Mapping[TrialJob, Measurement]) -> None:
        key = _fingerprint(dataset)
        rows = [(key, json.dumps(job), json.dumps(found)) for job, found in results.items()]
        with self._transaction() as database:
            database.executemany("INSERT OR REPLACE INTO trials VALUES (?, ?, ?)", rows)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            if self.path is not None:
                self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path or ":memory:")) as database, database:
                database.execute(_SCHEMA)
                yield database
        except (OSError, sqlite3.Error) as error:
            raise InputError(
                f"cannot keep the trials in {self.path} ({error}): name another file with --journal"
            ) from None


@functools.lru_cache(maxsize=32)
def _fingerprint(dataset: Dataset) -> str:
    protocol = (dataset.X.shape, dataset.labeled_count, dataset.stratified)
    digest = hashlib.sha256(repr((code_fingerprint(), protocol)).encode())
    digest.update(dataset.X.data)
    digest.update(dataset.y.data)
    return digest.hexdigest()


@functools.cache
def code_fingerprint() -> str:
    digest = hashlib.sha256(repr([metadata.version(name) for name in _LIBRARIES]).encode())
    for package in _OUR_CODE:
        for source in sorted(Path(str(resources.files(package))).rglob("*.py")):
            digest.update(source.read_bytes())
    return digest.hexdigest()
