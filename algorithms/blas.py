"""BLAS for the kernels: in place on parts of a matrix, and on one thread.

Matrices are row-major here, so each call hands Fortran the transposed problem. Numba's own
`np.dot` and `np.linalg` would copy every block and take seconds to compile.
"""

import ctypes
import functools
import threading
from typing import Any

import llvmlite.binding
import llvmlite.ir
import numpy as np
import scipy.linalg  # noqa: F401  (loads the BLAS that the kernels call)
import threadpoolctl
from numba import types
from numba.core import cgutils
from numba.extending import get_cython_function_address, intrinsic

from algorithms.compiled import Flag, kernel, summing_kernel
from svmproblems.validation import Array


def _address(module: str, name: str) -> int:
    return get_cython_function_address(f"scipy.linalg.cython_{module}", name)


def _integer_type(ilaver: int) -> Any:
    """SciPy's BLAS has 32- or 64-bit integers: see how many bytes LAPACK's version fills."""
    version = [ctypes.c_int64(-1) for _ in range(3)]
    ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 3)(ilaver)(*map(ctypes.byref, version))
    return types.int64 if 0 <= version[0].value < 2**31 else types.int32


_INTEGER = _integer_type(_address("lapack", "ilaver"))


def _fortran(name: str, address: int, integer: Any = _INTEGER) -> Any:
    """A routine that takes one tuple, and is passed its members by reference.

    The call gives what the routine left in its last argument, which is LAPACK's `info`.
    """
    symbol = f"svmverify_{name}"
    llvmlite.binding.add_symbol(symbol, address)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointers = []
        members = cgutils.unpack_tuple(builder, values[0])
        for kind, value in zip(signature.args[0], members, strict=True):
            if isinstance(kind, types.Array):
                pointer = context.make_array(kind)(context, builder, value).data
            else:
                if isinstance(kind, types.Integer):
                    small = types.int8 if kind == types.uint8 else integer
                    value = context.cast(builder, value, kind, small)
                pointer = cgutils.alloca_once_value(builder, value)
            pointers.append(builder.bitcast(pointer, cgutils.voidptr_t))
        shape = llvmlite.ir.FunctionType(llvmlite.ir.VoidType(), [p.type for p in pointers])
        builder.call(cgutils.get_or_insert_function(builder.module, shape, symbol), pointers)
        return builder.load(pointer)

    return intrinsic(lambda _, arguments: (integer(arguments), generate))


_dgemm, _dsyrk, _dtrsm = (_fortran(n, _address("blas", n)) for n in ("dgemm", "dsyrk", "dtrsm"))
_dpotrf = _fortran("dpotrf", _address("lapack", "dpotrf"))
_N, _T, _L, _R = (np.uint8(ord(letter)) for letter in "NTLR")


@kernel
def add_outer(H: Array, old: int, size: int, weight: float, B: Array, count: int) -> None:
    """Add weight · BB' to columns old:size of H's upper triangle, for B[:size, :count]."""
    ldh, ldb, new = H.shape[1], B.shape[1], size - old
    _dsyrk((_L, _T, new, count, weight, B[old], ldb, 1.0, H[old, old:], ldh))
    if old:
        _dgemm((_T, _N, new, old, count, weight, B[old], ldb, B, ldb, 1.0, H[0, old:], ldh))


@kernel
def extend_cholesky(R: Array, old: int, size: int) -> bool:
    """Given R'R = H in the first `old` columns and H itself in the rest, factor the rest."""
    ld, new = R.shape[1], size - old
    if old:
        _dtrsm((_R, _L, _T, _N, new, old, 1.0, R, ld, R[0, old:], ld))
        _dsyrk((_L, _N, new, old, -1.0, R[0, old:], ld, 1.0, R[old, old:], ld))
    return bool(_dpotrf((_L, new, R[old, old:], ld, 0)) == 0)


@kernel
def multiply(A: Array, transpose_a: Flag, B: Array, transpose_b: Flag, out: Array) -> None:
    """out = AB for square matrices, either of them transposed."""
    n = len(A)
    a, b = _T if transpose_a else _N, _T if transpose_b else _N
    _dgemm((b, a, n, n, n, 1.0, B, n, A, n, 0.0, out, n))


@summing_kernel
def dot(x: Array, y: Array) -> float:
    total = 0.0
    for i in range(len(x)):
        total += x[i] * y[i]
    return total


@kernel
def axpy(scale: float, x: Array, y: Array) -> None:
    """y += scale · x."""
    for i in range(len(x)):
        y[i] += scale * x[i]


@functools.cache
def _pools() -> list[Any]:
    return list(threadpoolctl.ThreadpoolController().select(user_api="blas").lib_controllers)


class single_thread:
    """Hold BLAS to one thread: NumPy's and SciPy's pools otherwise fight over the cores.

    threadpoolctl's own context costs more than a whole small solve, and does not nest across
    Python threads.
    """

    _lock = threading.Lock()
    _users = 0
    _before: tuple[int, ...] = ()

    def __enter__(self) -> None:
        with self._lock:
            if not single_thread._users:
                single_thread._before = tuple(pool.get_num_threads() for pool in _pools())
                for pool in _pools():
                    pool.set_num_threads(1)
            single_thread._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            single_thread._users -= 1
            if not single_thread._users:
                for pool, threads in zip(_pools(), self._before, strict=True):
                    pool.set_num_threads(threads)
