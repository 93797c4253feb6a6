"""Take an explanation at its word: the update that its factors describe, written out by hand.

An explanation is true if that update is what the mutant computes from a start that the diagnosis
never saw. A name that is not understood here makes it false.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from examples.gallery.steps import hinge_prox, shrink_singular_values, soft

Coupling = tuple[dict[str, np.ndarray], np.ndarray]


class Factors:
    def __init__(self, given: Mapping[str, float]) -> None:
        self.given, self.unread = given, set(given)

    def __call__(self, name: str, default: float = 1.0) -> float:
        self.unread.discard(name)
        return self.given.get(name, default)


def _model(example: str, data: Mapping[str, Any]) -> tuple[dict[str, Coupling], dict[str, tuple]]:
    """Each coupling as matrices and a constant; each variable's term, a square or a prox."""
    if example == "lasso":
        eye = np.eye(data["A"].shape[1])
        terms = {"x": ("fit", data["A"], -data["b"]), "z": ("l1", soft, data["lam"])}
        return {"u": ({"x": eye, "z": -eye}, 0 * eye[0])}, terms
    if example == "total_variation":
        eye = np.eye(len(data["b"]))
        terms = {"x": ("fit", eye, -data["b"]), "z": ("tv", soft, data["lam"])}
        return {"y": ({"x": np.diff(eye, axis=0), "z": -eye[1:, 1:]}, 0 * eye[0, 1:])}, terms
    if example == "least_deviations":
        matrices = {"x": data["A"], "z": -np.eye(len(data["b"]))}
        return {"u": (matrices, -data["b"])}, {"z": ("l1", soft, 1.0)}
    M = data["M"]
    if example == "consensus_svm":
        E = data["E"]
        terms = {"t": ("hinge", hinge_prox, data["C"]), "z": ("ridge", E[: E.shape[1]], 0 * E[0])}
        u = ({"w": M, "t": np.eye(len(M))}, -np.ones(len(M)))
        return {"u": u, "v": ({"w": np.eye(len(E)), "z": -E}, 0 * E[:, 0])}, terms

    def low_rank(v: np.ndarray, k: float) -> np.ndarray:
        return shrink_singular_values(v.reshape(M.shape), k).ravel()

    terms = {"L": ("rank", low_rank, 1.0), "S": ("l1", soft, data["lam"])}
    return {"Y": ({"L": -np.eye(M.size), "S": -np.eye(M.size)}, M.ravel())}, terms


def admm_update(
    example: str,
    data: Mapping[str, Any],
    block: str,
    f: Factors,
    iterates: Sequence[Mapping[str, np.ndarray]],
    sigma: float,
) -> np.ndarray:
    """`iterates` are three in a row, flat, with unscaled multipliers. This gives the last one's."""
    couplings, terms = _model(example, data)
    older, old, new = iterates
    order = [name for name in new if name not in couplings]
    done = order if block in couplings else order[: order.index(block) + 1]

    def others(name: str, suffix: str) -> np.ndarray:
        matrices, constant = couplings[name]
        total = f("constant" + suffix) * constant
        for v, M in matrices.items():
            if v in done:
                total = total + f(f"old {v}{suffix}", 0) * M @ old[v]
                total = total + (f(f"new {v}{suffix}") * M @ new[v] if v != block else 0)
            else:
                total = total + M @ (f(f"old {v}{suffix}") * old[v])
                total = total + M @ (f(f"older {v}{suffix}", 0) * older[v])
        return total

    def dual(name: str, suffix: str) -> np.ndarray:
        return f("dual" + suffix) * old[name] + f("old dual" + suffix, 0) * older[name]

    if block in couplings:
        return dual(block, "") + f("step") * sigma * others(block, "")
    H, right = f("proximal", 0) * np.eye(len(old[block])), f("proximal", 0) * old[block]
    held = [name for name, (matrices, _) in couplings.items() if block in matrices]
    for name in held:
        M, suffix = couplings[name][0][block], f" in {name}" * (len(held) > 1)
        penalty = f("penalty" + suffix) * sigma
        H = H + f(f"new {block}{suffix}") * penalty * M.T @ M
        right = right - M.T @ (dual(name, suffix) + penalty * others(name, suffix))
    if block in terms:
        name, what, number = terms[block]
        if callable(what):
            return what(right / H[0, 0], f(name) * number / H[0, 0])
        H = H + f(name) * f(f"new {block} in {name}") * what.T @ what
        shift = (
            f(f"constant in {name}") * number + f(f"old {block} in {name}", 0) * what @ old[block]
        )
        right = right - f(name) * what.T @ shift
    return np.linalg.solve(H, right)


def dca_update(
    data: Mapping[str, Any], block: str, f: Factors, iterates: Sequence[Mapping[str, np.ndarray]]
) -> np.ndarray:
    A, b, lam, L = (data[name] for name in ("A", "b", "lam", "L"))
    older, old = (each["x"] for each in iterates[:2])
    if block == "x":
        curvature = f("square") * L + f("proximal", 0)
        pull = f("subgradient") * iterates[2]["x_bar"]
        pull += (f("proximal", 0) - f("old x in square", 0) * L) * old
        return soft(pull / curvature, f("l1") * lam / curvature)
    unit: Callable = lambda x: x / (np.linalg.norm(x) or 1.0)  # noqa: E731
    read = f("rest") * old + f("older x in rest", 0) * older
    norm = f("l2") * unit(old) + f("l2 at the older x", 0) * unit(older)
    return L * read - A.T @ (A @ read) + f("data") * A.T @ b + lam * norm
