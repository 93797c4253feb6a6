import ctypes

import numba
import numpy as np
import pytest

from algorithms import blas


@pytest.mark.parametrize(
    ("c_type", "integer"), [(ctypes.c_int32, numba.int32), (ctypes.c_int64, numba.int64)]
)
def test_integers_are_bound_at_the_size_of_the_library(c_type, integer):
    routine = ctypes.CFUNCTYPE(None, *[ctypes.POINTER(c_type)] * 3)

    @routine
    def ilaver(major, minor, patch):
        major[0], minor[0], patch[0] = 3, 12, 0

    @routine
    def subtract(a, b, info):
        info[0] = a[0] - b[0]

    version, address = (ctypes.cast(each, ctypes.c_void_p).value for each in (ilaver, subtract))
    assert blas._integer_type(version) == integer
    bound = blas._fortran(f"subtract_{integer}", address, integer)
    large = 2 ** (integer.bitwidth - 3)
    assert numba.njit(lambda a, b: bound((a, b, 0)))(-large, 7) == -large - 7


def test_a_failed_factorisation_is_reported():
    assert blas.extend_cholesky(np.array([[4.0, 2.0], [0.0, 2.0]]), 0, 2)
    assert not blas.extend_cholesky(np.array([[4.0, 2.0], [0.0, -2.0]]), 0, 2)
