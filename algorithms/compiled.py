"""The one way in which the solvers' inner loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from algorithms import kernel_cache

Function = TypeVar("Function", bound=Callable[..., Any])
# Numba compiles a callee anew for each literal argument. A NumPy scalar avoids that.
Flag = bool | np.bool_

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


def kernel(function: Function) -> Function:
    """Compile a loop that allocates nothing, and cache it on disk.

    Without reference counts (`_nrt`), passing a tuple of arrays to another kernel is free.
    """
    return kernel_cache.njit(function, fastmath={"contract", "nsz"}, **_OPTIONS)


def summing_kernel(function: Function) -> Function:
    """A kernel whose sums may be reordered, so that they vectorise. NaN keeps its meaning.

    Keep these to plain sums. Each caller gets its own optimised copy of a kernel, and which copy
    runs depends on what was compiled before, so other arithmetic would differ in its last digits.
    """
    return kernel_cache.njit(function, fastmath={"reassoc", "contract", "nsz"}, **_OPTIONS)
