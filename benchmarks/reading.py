"""Time and peak memory of reading a large CSV, against pandas.read_csv with its defaults.

python -m benchmarks.reading [--rows N] [--forms NAME ...]
"""

import argparse
import multiprocessing
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks import timing
from svmproblems.datasets import ReadOptions
from svmproblems.tables.reading import read

_COLUMNS, _BLOCK, _REPEATS = 20, 10_000, 3
_FORMS: dict[str, dict[str, Any]] = {
    "plain": {},
    "17-digits": {"float_format": "%.17g"},
    "partly-labeled": {},
    "excel-utf8": {"encoding": "utf-8-sig", "lineterminator": "\r\n"},
    "decimal-commas": {"sep": ";", "decimal": ","},
    "empty-lines": {"lineterminator": "\n\n"},
    "uneven": {},
}


def _write(path: Path, form: str, rows: int) -> None:
    """One block of random rows, repeated."""
    rng = np.random.default_rng(0)
    block = pd.DataFrame(rng.normal(size=(_BLOCK, _COLUMNS - 1))).add_prefix("x")
    block["kind"] = rng.choice(["no", "yes", *[""] * 18 * (form == "partly-labeled")], _BLOCK)
    block.to_csv(path, index=False, **{"float_format": "%.6f"} | _FORMS[form])
    body = path.read_bytes().partition(b"\n")[2]
    with path.open("ab") as file:
        file.writelines(body for _ in range(rows // _BLOCK - 1))
        if form == "uneven":
            file.write(b",,\n")


def _cost(path: Path, form: str, is_ours: bool) -> tuple[float, float, float]:
    """Wall and CPU seconds, and the megabytes by which the peak grew after the imports."""

    def meters() -> np.ndarray:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
        return np.array([time.perf_counter(), time.process_time(), peak])

    dialect = {name: value for name, value in _FORMS[form].items() if name in ("sep", "decimal")}
    before = meters()
    _ = read(path, ReadOptions()) if is_ours else pd.read_csv(path, **dialect)
    return tuple(meters() - before)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--forms", nargs="+", choices=_FORMS, default=list(_FORMS))
    arguments = parser.parse_args()
    print(timing.machine())
    print("| ours / pandas | wall seconds | CPU seconds | MB |\n|---|---|---|---|")
    fresh = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1)
    with tempfile.TemporaryDirectory() as folder, fresh:
        for form in arguments.forms:
            _write(path := Path(folder, "table.csv"), form, arguments.rows)
            runs = [fresh.submit(_cost, path, form, k % 2 == 0) for k in range(2 * _REPEATS)]
            costs = np.array([run.result() for run in runs])
            ours, theirs = np.median(costs[::2], axis=0), np.median(costs[1::2], axis=0)
            cells = (f"{a:.4g} / {b:.4g} = {a / b:.2f}" for a, b in zip(ours, theirs, strict=True))
            print(f"| {form} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
