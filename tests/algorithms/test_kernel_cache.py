"""Each run imports a small package afresh, as a new process would, and meets only its cache."""

import errno
import importlib
import os
import subprocess
import sys
import tempfile

import pytest

SOURCES = {
    "constants": "SCALE = 2.0\n",
    "records": "from typing import NamedTuple\nclass Pair(NamedTuple):\n  a: float\n  b: float\n",
    "inner": """
from algorithms.compiled import kernel
from toy import constants
@kernel
def scaled(x, shift=0.0):
    return constants.SCALE * x + shift
def unrelated():
    return 1
""",
    "outer": """
from algorithms.compiled import kernel
from toy.inner import scaled
@kernel
def run(pair):
    return scaled(pair.a) - pair.b
""",
}


class Toy:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        for name, source in SOURCES.items():
            (folder / f"{name}.py").write_text(source)

    def edit(self, name, old, new):
        path = self.folder / f"{name}.py"
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def forget(self):
        for name in [name for name in sys.modules if name.partition(".")[0] == "toy"]:
            del sys.modules[name]

    def load(self):
        self.forget()
        importlib.invalidate_caches()
        pair = importlib.import_module("toy.records").Pair(a=10.0, b=1.0)
        return importlib.import_module("toy.outer").run, pair

    def run(self):
        """The value, and whether its code came from the cache."""
        kernel, pair = self.load()
        return kernel(pair), bool(kernel.stats.cache_hits)


@pytest.fixture
def toy(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr("numba.config.CACHE_DIR", "")
    toy = Toy(tmp_path / "toy")
    yield toy
    toy.forget()


@pytest.mark.parametrize(
    ("name", "old", "new", "value"),
    [
        ("inner", "x + shift", "x * x + shift", 199),
        ("inner", "shift=0.0", "shift=5.0", 24),
        ("inner", "import kernel", "import summing_kernel as kernel", 19),
        ("constants", "2.0", "3.0", 29),
        ("records", "a: float\n  b", "b: float\n  a", 19),
    ],
)
def test_a_change_in_another_file_is_compiled(toy, name, old, new, value):
    assert toy.run() == (19, False)
    toy.edit(name, old, new)
    assert toy.run() == (value, False)
    assert toy.run() == (value, True)


def test_a_change_that_no_kernel_reads_keeps_the_cache(toy):
    toy.run()
    toy.edit("inner", "return 1", "return 2")
    toy.edit("constants", "SCALE", "OTHER = 1\nSCALE")
    assert toy.run() == (19, True)


def test_a_process_that_began_before_the_change_stores_nothing_stale(toy):
    kernel, pair = toy.load()
    toy.edit("constants", "2.0", "3.0")
    assert kernel(pair) == 19
    assert toy.run() == (29, False)


def refuse(code):
    def refused(*_, **__):
        raise OSError(code, os.strerror(code))

    return refused


def test_a_full_disk_neither_stops_a_kernel_nor_leaves_old_code_in_use(toy, monkeypatch):
    toy.run()
    toy.edit("constants", "2.0", "3.0")
    with monkeypatch.context() as full:
        full.setattr(os, "fsync", refuse(errno.ENOSPC))
        assert toy.run() == (29, False)
    assert toy.run() == (29, False)


def test_a_kernel_runs_with_no_writable_folder(toy, monkeypatch):
    monkeypatch.setattr(tempfile, "TemporaryFile", refuse(errno.EROFS))
    assert toy.run() == toy.run() == (19, False)


def test_a_damaged_file_is_compiled_again(toy):
    toy.run()
    for path in toy.folder.rglob("*.nbc"):
        path.write_bytes(path.read_bytes()[:-9])
    assert toy.run() == (19, False)


def test_another_process_finds_the_solvers_in_the_cache():
    # A digest that held an address or a set's order would be sound, and never match.
    script = """
import gc, numba, algorithms, svmproblems
algorithms.solve_zero_one(svmproblems.ZeroOneProblem([[0.0], [1], [2], [3]], [-1, -1, 1, 1]))
problem = svmproblems.S3VMProblem([[0.0], [1], [2], [3]], [-1, -1, 1, 1], [[0.5], [2.5]])
algorithms.solve_s3vm(problem)
next(iter(algorithms.sgs_admm_steps(svmproblems.Subproblem.labeled_only(problem))))
kernels = [k for k in gc.get_objects() if type(k) is numba.core.registry.CPUDispatcher]
print(sum(len(k.stats.cache_misses) for k in kernels), any(k.stats.cache_hits for k in kernels))
"""
    for seed in "12":
        printed = subprocess.check_output(
            [sys.executable, "-c", script], text=True, env={**os.environ, "PYTHONHASHSEED": seed}
        )
    assert printed.split() == ["0", "True"]
