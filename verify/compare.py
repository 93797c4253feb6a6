"""`python -m verify.compare DATA`: cross-check both papers' solvers against CVXPY."""

import gc
import sys

from verify.commands.compare import COMMAND

if __name__ == "__main__":
    # Walking Numba's and CVXPY's objects, as they load and at exit, takes a tenth of a small run.
    gc.set_threshold(100_000)
    code = COMMAND.main()
    gc.freeze()
    sys.exit(code)
