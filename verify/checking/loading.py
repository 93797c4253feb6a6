"""Load the solver or the declaration that a command names, and no other of that name."""

import functools
import importlib
import importlib.util
import os
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from dataclasses import dataclass
from importlib.machinery import PathFinder, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from svmproblems import InputError

_OUR_PACKAGES = ("svmproblems", "algorithms", "cvxmodels", "verify")
_OUR_FOLDER = Path(__file__).resolve().parents[2]

_READ: list[set[str]] = []


@functools.cache
def _watch_reading() -> None:
    """Her code may load its data from any file, and no output may replace that."""

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if _READ and event == "open":
            path, _, flags = arguments
            if not (isinstance(path, int) or flags & os.O_WRONLY):
                _READ[-1].add(str(Path(os.fsdecode(path)).absolute()))

    sys.addaudithook(note)


class Surroundings:
    """The imports that her code would see if it ran alone, kept apart from the judge's.

    Her `algorithms.py` must not be taken for our package, nor stand in for it.
    """

    def __init__(self, folder: Path, own_names: list[str]) -> None:
        self._folder, self._names = str(folder), set(own_names)
        self._working_folder = Path.cwd()
        self._read: set[str] = set()
        self._aside: dict[str, ModuleType] = {}
        for name in _OUR_PACKAGES if folder != _OUR_FOLDER else ():
            spec = PathFinder.find_spec(name, [self._folder])
            if spec and spec.origin:
                self._names.add(name)
            elif spec and any((folder / name).glob("*.py")):
                # With no __init__.py, Python would prefer the installed package.
                self._names.add(name)
                self._aside[name] = importlib.util.module_from_spec(spec)

    @contextmanager
    def entered(self) -> Iterator[None]:
        self._swap()
        _watch_reading()
        _READ.append(self._read)
        sys.path.insert(0, self._folder)
        try:
            # If her code moved, our outputs would land beside it, unchecked.
            with chdir(self._working_folder):
                yield
                self._working_folder = Path.cwd()
        finally:
            _READ.pop()
            with suppress(ValueError):
                sys.path.remove(self._folder)
            self._swap()

    def source_files(self) -> list[Path]:
        """Every file that her code has read, and every module loaded so far."""
        modules = [*self._aside.values(), *sys.modules.values()]
        names = (getattr(module, "__dict__", {}).get("__file__") for module in modules)
        return [Path(name) for name in (*names, *self._read) if isinstance(name, str)]

    def _swap(self) -> None:
        names = [name for name in sys.modules if name.partition(".")[0] in self._names]
        leaving = {name: sys.modules.pop(name) for name in names}
        sys.modules.update(self._aside)
        self._aside = leaving


@dataclass(frozen=True)
class Loaded:
    found: Any
    module: ModuleType
    file: str
    surroundings: Surroundings

    def beside(self, name: str) -> Any:
        if not hasattr(self.module, name):
            raise InputError(f"{self.file} defines no {name}")
        return getattr(self.module, name)


def load(name: str) -> Loaded:
    """From "folder/file.py:function", or "module:function" with the current folder searched."""
    where, _, function = name.rpartition(":")
    if not (where and function):
        raise InputError(
            f"--solver takes module:function, not {name!r} (--reference names CVXPY's solver)"
        )
    importlib.invalidate_caches()
    path = Path(where)
    is_file = where.lower().endswith(".py") or path.name != where
    if is_file:
        if not path.is_file():
            raise InputError(f"cannot load {name}: there is no file {path}")
        module_name = path.stem.replace(".", "_")
        surroundings = Surroundings(path.resolve().parent, [module_name])
    else:
        here, top = Path.cwd().resolve(), where.partition(".")[0]
        spec = None if top in _OUR_PACKAGES else PathFinder.find_spec(top, [str(here)])
        surroundings = Surroundings(here, [top] if spec and spec.origin else [])
    try:
        with surroundings.entered():
            module = _execute(path, module_name) if is_file else importlib.import_module(where)
            found: Any = module
            for attribute in function.split("."):
                found = getattr(found, attribute)
    except InputError as error:  # a declaration that says what is wrong with it
        raise InputError(f"cannot load {name}: {error}") from None
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot load {name}: {type(error).__name__}: {error}") from None
    return Loaded(found, module, getattr(module, "__file__", None) or where, surroundings)


def _execute(path: Path, name: str) -> ModuleType:
    """From the text itself: cached bytecode misses an edit made within the same second."""
    loader = SourceFileLoader(name, str(path.resolve()))
    spec = importlib.util.spec_from_file_location(name, loader.path, loader=loader)
    assert spec is not None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    exec(loader.source_to_code(path.read_bytes(), loader.path), vars(module))
    return module
