"""Which known mistake, or which factors, give a case's own G, A or B."""

import itertools
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from svmproblems import S3VMProblem, Subproblem
from svmproblems.problems import underlying
from svmproblems.validation import Array
from verify.audits.slips import Slip
from verify.diagnosis import lifted, weights, wrong_models
from verify.matrices import paper_matrix, shapes


def wrong_matrices(
    problem: Any, given: Mapping[str, Array], same: Callable[[str, Array], bool]
) -> Iterator[Slip]:
    """`same` says whether the given matrix of a name equals this one."""
    model = underlying(problem)
    wrong = [name for name in given if not same(name, paper_matrix(problem, name))]
    if "A" in wrong and same("A", model.y[:, None] * paper_matrix(problem, "A")):
        evidence = "In the L0/1 paper row i of A is y_i x_i'. In the S3VM paper D holds the labels."
        yield Slip("labels-in-a", "the labels in A", evidence)
    if "G" not in shapes(problem) or not lifted.fits(model):
        return
    true = lifted.Lifted.of(Subproblem.labeled_only(model))
    for mistake in wrong_models.MISTAKES:
        for altered in (vars(variant(true)) for variant in mistake.variants):
            changed = [k for k in "GAB" if k in given and np.any(altered[k] != getattr(true, k))]
            if changed and all(k in wrong and same(k, altered[k]) for k in changed):
                yield mistake.slip(f"The case's {', '.join(changed)} is reproduced by")
                wrong = [name for name in wrong if name not in changed]
    for name in (name for name in "GAB" if name in wrong and np.isfinite(given[name]).all()):
        for factors, fitted in _fitted(model, name, getattr(true, name), given[name]):
            if factors and same(name, fitted):
                known = weights.names(model)
                said = " and ".join(f"{k} {weights.times(x, known)}" for k, x in factors.items())
                evidence = f"With these factors, the defined {name} gives the case's."
                yield Slip(f"{name}: {said}", f"in {name}, {said}", evidence, factors=factors)
                break


def _fitted(
    problem: S3VMProblem, name: str, right: Array, given: Array
) -> Iterator[tuple[dict[str, float], Array]]:
    """A factor for each part of the matrix, from the coarsest division on."""
    kinds, known = wrong_models.kinds(problem), weights.names(problem)
    divisions: list[dict[str, Any]] = [{"every entry": np.ones(right.shape, dtype=bool)}]
    if name == "G":
        diagonal = np.eye(len(right), dtype=bool)
        divisions.append({"the diagonal": diagonal, "what is off the diagonal": ~diagonal})
        divisions.append(
            {
                f"{a} with {b}": np.outer(kinds[a], kinds[b]) | np.outer(kinds[b], kinds[a])
                for a, b in itertools.combinations_with_replacement(kinds, 2)
            }
        )
    else:
        divisions.append({kind: np.broadcast_to(mask, right.shape) for kind, mask in kinds.items()})
    for parts in divisions:
        factors, fitted = {}, right.copy()
        for part, mask in parts.items():
            # On centred columns some parts of G are zero but for rounding.
            if (size := right[mask] @ right[mask]) > 1e-20 * np.sum(right**2):
                factor = float(given[mask] @ right[mask] / size)
                plain = weights.snapped(factor, known, 1e-6)
                factors[part] = factor if plain is None else plain
                fitted[mask] *= factors[part]
        yield {part: factor for part, factor in factors.items() if factor != 1}, fitted
