"""`verify.replay`."""

from typing import Any

import cvxpy as cp
import numpy as np

from cvxmodels.dc_program import DCProgram
from cvxmodels.splitting import Splitting
from svmproblems import InputError, validation
from verify.audits.verdicts import Audit
from verify.declared import original as originals
from verify.declared.admm import replay_splitting
from verify.declared.dca import replay_dca
from verify.declared.iterates import read_iterates

_LARGEST_TOLERANCE = 1e-2


def require_replayable(declared: Any, original: Any) -> None:
    if not isinstance(declared, Splitting | DCProgram):
        raise InputError(f"replay needs a Splitting or a DCProgram, not {type(declared).__name__}")
    if original is not None:
        originals.require_comparable(declared, original)


def replay(
    declared: Splitting | DCProgram,
    trace: Any,
    *,
    original: cp.Problem | None = None,
    tolerance: float = 1e-6,
    time_limit: float = 60.0,
) -> Audit:
    """Judge each update in a trace against its declaration, and name what the wrong ones do.

    Args:
        trace: a record an iterate, the start first; or named arrays, as a file holds them.
        original: the problem from which a splitting was derived, to compare their optima.
        tolerance: the error allowed in an update, relative to its largest entry.
        time_limit: seconds for a pass over the trace. A longer one is sampled.
    """
    require_replayable(declared, original)
    if validation.weight("tolerance", tolerance) > _LARGEST_TOLERANCE:
        raise InputError(f"a tolerance above {_LARGEST_TOLERANCE} would pass wrong updates")
    seconds = validation.weight("time_limit", time_limit)
    records = read_iterates(declared, trace)
    # A wrong method may well overflow, and that is judged, not warned of.
    with np.errstate(all="ignore"):
        if isinstance(declared, DCProgram):
            return replay_dca(declared, records, tolerance, seconds)
        audit = replay_splitting(declared, records, tolerance, seconds)
        if original is None:
            return audit
        return originals.compared(audit, declared, original, records[-1], tolerance, seconds)
