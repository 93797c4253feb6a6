"""Argmins in closed form, for a block whose Hessian is diagonal."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse

from cvxmodels.declarations import Values
from cvxmodels.pieces import Curved, Kinks, Nuclear
from svmproblems import InputError
from svmproblems.validation import Array
from verify.declared.formula import Layout


def closed_form(
    curved: Sequence[Curved], layout: Layout, values: Values, centre: Array, curvature: Array
) -> Array | None:
    """The argmin of the pieces + ½ Σ curvature (x − centre)², or None if no formula gives it."""
    kinks = [piece for piece in curved if isinstance(piece, Kinks)]
    norms = [piece for piece in curved if isinstance(piece, Nuclear)]
    if len(kinks) == len(curved):
        return _entry_by_entry(kinks, layout, values, centre, curvature)
    return _shrink_norms(norms, layout, centre, curvature) if len(norms) == len(curved) else None


def rows_in_block(piece: Kinks, layout: Layout, values: Values) -> tuple[sparse.csr_array, Array]:
    """M and c, where the piece's rows are M x + c with the other blocks held at `values`."""
    zeros = layout.split(np.zeros(layout.size))
    return sparse.csr_array(layout.widen(piece.inner.matrices)), piece.inner({**values, **zeros})


def _entry_by_entry(
    kinks: Sequence[Kinks], layout: Layout, values: Values, centre: Array, curvature: Array
) -> Array | None:
    size = layout.size
    lower, upper = np.full(size, -np.inf), np.full(size, np.inf)
    slope, places, jumps = np.zeros(size), [], []
    for piece in kinks:
        M, offset = rows_in_block(piece, layout, values)
        counts = np.diff(M.indptr)
        if counts.max(initial=0) > 1 or np.bincount(M.indices).max(initial=0) > 1:
            return None
        at, entry, weight = M.indices, M.data, piece.weight[counts == 1]
        place = -offset[counts == 1] / entry
        if piece.is_constraint:
            both, kept = piece.low < 0, weight != 0
            above, below = kept & (both | (entry > 0)), kept & (both | (entry < 0))
            np.minimum.at(upper, at[above], place[above])
            np.maximum.at(lower, at[below], place[below])
            continue
        slope[at] += weight * np.minimum(piece.low * entry, piece.high * entry)
        places.append(np.zeros(size))
        jumps.append(np.zeros(size))
        places[-1][at], jumps[-1][at] = place, weight * np.abs(entry) * (piece.high - piece.low)
    point = centre - slope / curvature
    if places:
        order = np.argsort(places, axis=0)
        # From the left, each kink holds the point until the whole of its jump is used up.
        for place, jump in zip(
            np.take_along_axis(np.array(places), order, 0),
            np.take_along_axis(np.array(jumps), order, 0) / curvature,
            strict=True,
        ):
            held = point - np.clip(point - place, 0, np.maximum(jump, 0))
            # A slip of sign makes the kink concave, and the point goes to the nearer side.
            repelled = point - jump * (1 + np.sign(point - jump / 2 - place)) / 2
            point = np.where(jump >= 0, held, repelled)
    return np.clip(point, lower, upper)


def _shrink_norms(
    norms: Sequence[Nuclear], layout: Layout, centre: Array, curvature: Array
) -> Array | None:
    point, taken = centre.copy(), np.zeros(layout.size, dtype=bool)
    for piece in norms:
        at = layout.places[piece.variable].start + piece.entries
        if taken[at].any() or not is_uniform(curvature[at]):
            return None
        taken[at] = True
        U, s, Vt = np.linalg.svd(centre[at], full_matrices=False)
        point[at] = U * np.maximum(s - piece.weight / curvature[at].mean(), 0) @ Vt
    return point


def is_uniform(curvature: Array) -> bool:
    return bool(np.ptp(curvature) <= 1e-12 * np.abs(curvature).max())


def by_declared_prox(
    prox: Callable[[Array, float], Array], layout: Layout, centre: Array, step: float, found: Array
) -> Array:
    """A nonconvex prox jumps at a tie, where either side is right, so the nearer one is taken."""
    ((name, shape),) = layout.shapes.items()
    answers = []
    for nudge in (1.0, 1 + 1e-11, 1 - 1e-11):
        answer = np.asarray(prox((nudge * centre).reshape(shape, order="F"), step), dtype=float)
        if answer.size != centre.size:
            raise InputError(f"the prox of {name} gave shape {answer.shape}, not {shape}")
        answers.append(answer.ravel(order="F"))
    return np.choose(np.abs(np.array(answers) - found).argmin(axis=0), answers)
