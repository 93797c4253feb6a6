"""A disk cache of compiled kernels that is never stale, and never stops a solver.

Numba's own watches only the kernel's file, although the machine code also holds its callees, their
constants and the field order of its named tuples. It also writes an index before the code, so that
a full disk leaves a new index on old code. Here one file holds both the code and a digest of all
that went into it, taken from the loaded objects: the sources may have changed since the import.
"""

import contextlib
import dis
import enum
import functools
import hashlib
import inspect
import pickle
import sys
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import caching, serialize
from numba.core.dispatcher import Dispatcher

from svmproblems import InputError, files

_TOOLS = sys.version, numba.__version__, llvmlite.__version__, np.__version__
_LIBRARIES = {"numba", "llvmlite", "numpy", "scipy", *sys.stdlib_module_names}


def njit(function: Any, **options: Any) -> Any:
    """`numba.njit`, cached in the first of Numba's folders that is writable, if any is."""
    function.numba_options = options  # a function's attributes are part of its digest
    kernel = numba.njit(**options)(function)
    with contextlib.suppress(RuntimeError):
        kernel._cache = _KernelCache(function)
    return kernel


class _KernelCache(caching.FunctionCache):
    def __init__(self, function: FunctionType) -> None:
        super().__init__(function)
        self._function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        path, digest = self._entry(signature, context.codegen())
        try:
            stored = path.read_bytes()
        except OSError:
            return None
        seal, code = stored[: len(digest)], stored[len(digest) :]
        if seal != _digest(digest, code):
            return None
        return self._impl.rebuild(context, pickle.loads(code))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if not self._impl.check_cachable(compiled):
            return
        path, digest = self._entry(signature, compiled.codegen)
        code = serialize.dumps(self._impl.reduce(compiled))
        with contextlib.suppress(InputError), files.atomic_write(path, binary=True) as file:
            file.write(_digest(digest, code) + code)

    def _entry(self, signature: Any, codegen: Any) -> tuple[Path, bytes]:
        """The file for these argument types, and the digest of what its code must come from."""
        given = _Ingredients(numba.core.sigutils.normalize_signature(signature)[0])
        variant = _digest(repr((_TOOLS[0], codegen.magic_tuple(), str(signature))).encode())
        name = f"{self._function.__module__}.{self._function.__qualname__}.{variant.hex()[:16]}.nbc"
        reached = [given, _ingredients(self._function)]
        for each in reached:
            reached += [new for new in map(_ingredients, each.kernels) if new not in reached]
        text = repr((_TOOLS, [each.words for each in reached]))
        return Path(self.cache_path, name), _digest(variant, text.encode())


class _Ingredients:
    """What Numba reads from an object as it compiles, in words, and the kernels that it names."""

    def __init__(self, root: Any) -> None:
        self.kernels: list[FunctionType] = []
        self._opened: list[Any] = []
        self.words = self._describe(root)

    def _describe(self, value: Any, names: tuple[str, ...] = ()) -> Any:
        """`names` are the attributes that the code in hand may look up."""
        match value:
            case Dispatcher():
                self.kernels.append(value.py_func)
                return value.py_func.__module__, value.py_func.__qualname__
            case tuple() | list():
                return [self._describe(each, names) for each in (type(value), *value)]
            case set() | frozenset():
                return sorted(repr(self._describe(each)) for each in value)
            case dict():
                return self._describe(sorted(value.items()), names)
            case np.ndarray():
                return str(value.dtype), value.shape, value.strides, value.tobytes()
            case enum.Enum():
                return repr(value), self._describe(type(value))
            case CodeType():
                fields = "code", "consts", "names", "varnames", "freevars", "exceptiontable"
                return self._describe([getattr(value, f"co_{field}") for field in fields])
            case numba.types.BaseTuple():
                return self._describe(
                    [getattr(value, k, None) for k in ("instance_class", "types")]
                )
            case numba.types.EnumMember():
                return self._describe(value.instance_class)
            case numba.types.Dispatcher():
                return self._describe(value.dispatcher)
            case numba.core.extending._Intrinsic():
                return self._describe(value._defn)
            case ModuleType() | FunctionType() | type():
                return self._open(value, names)
        if hasattr(value, "__wrapped__"):
            return self._describe(value.__wrapped__)
        # An address in here would be sound, but the kernel would never be found again.
        return repr(value)

    def _open(self, value: Any, names: tuple[str, ...]) -> Any:
        home = value.__name__ if isinstance(value, ModuleType) else value.__module__
        title = home, value.__name__
        if home.partition(".")[0] in _LIBRARIES or (value, names) in self._opened:
            return title
        self._opened.append((value, names))
        if isinstance(value, FunctionType):
            steps = list(_instructions(value.__code__))
            names = tuple(step.argval for step in steps if step.opcode in dis.hasname)
            read = [step.argval for step in steps if step.opname == "LOAD_GLOBAL"]
            closure = [cell.cell_contents for cell in value.__closure__ or ()]
            parts = [value.__code__, value.__defaults__, closure, vars(value)]
            scope = {name: value.__globals__.get(name) for name in read}
        else:
            members = [(k, v.value) for k, v in getattr(value, "__members__", {}).items()]
            parts = [members, *(getattr(value, k, None) for k in ("_fields", "_field_defaults"))]
            scope = vars(value) if isinstance(value, ModuleType) else {}
        used = {name: scope[name] for name in names if name in scope}
        return title, self._describe([*parts, used], names)


_ingredients = functools.cache(_Ingredients)


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in filter(inspect.iscode, code.co_consts):
        yield from _instructions(inner)


def _digest(*parts: bytes) -> bytes:
    return hashlib.sha256(b"".join(parts)).digest()
