"""The terms of each update of the L0/1 ADMM, and how far each shows in one right iteration."""

import functools
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from svmproblems import ZeroOneProblem
from svmproblems.validation import Array
from svmproblems.zero_one_records import ZeroOneState
from verify.certificates import zero_one_admm as exact
from verify.certificates.parts import Part, share, varies

# Rows this close to the threshold of (19), on both sides, tell √(2C/σ) from √(C/σ) and √(4C/σ).
_BRACKET = 0.75
_CENTRED = 1e-3
_NUDGE = 0.1


def terms(
    problem: ZeroOneProblem,
    old: ZeroOneState,
    new: ZeroOneState,
    rows: Mapping[str, NDArray[np.bool_]],
    scales: Mapping[str, Array | float],
) -> Iterator[Part]:
    """`rows` has T and the rows that w, b and lam read; `scales` each block's sizes."""
    sigma, T, h = old.sigma, rows["T"], exact.free_u(problem, old)
    shown = functools.partial(share, scale=scales["u"], where=~T)
    yield Part("u", "Aw", shown(problem.X @ old.w))
    yield Part("u", "by", shown(old.b))
    yield Part("u", "λ/σ", shown(old.lam / sigma), True)
    yield Part("u", "rows with h < 0", shown(np.minimum(h, 0)))
    ratio = h / np.sqrt(2 * problem.costs / sigma)
    of_sigma = max(_BRACKET, min(sigma, 1 / sigma) ** 0.5 * 1.001)
    for side, near in (("under", np.where(T, ratio, 0)), ("over", np.where(~T, 1 / ratio, 0))):
        yield Part("u", f"rows just {side} the threshold", share(h, scales["u"], near > _BRACKET))
        shows_sigma = (near > of_sigma) & (of_sigma < 1)
        yield Part("u", f"σ in rows just {side} the threshold", share(h, scales["u"], shows_sigma))
    if varies(problem.costs):  # one threshold for all could not keep a higher h than it lets go
        overlap = h.max(where=T, initial=0.0) - h.min(where=~T & (h > 0), initial=np.inf)
        yield Part("u", "each row's own cost", share(max(overlap, 0.0), np.max(scales["u"])))

    if "z" in scales:
        shown = functools.partial(share, scale=scales["z"], where=new.z != 0)
        depth = 1 / sigma - np.abs(old.w - old.v)
        yield Part("z", "w", shown(old.w))
        yield Part("z", "v", shown(old.v))
        yield Part("z", "the threshold 1/σ", shown(1 / sigma), True)
        yield Part("z", "its zeros", share(depth, scales["z"], (new.z == 0) & (old.w != old.v)))

    at_w = replace(old, u=new.u, z=new.z)

    def in_w(variable: str) -> float:
        if not np.any(value := getattr(at_w, variable)):
            return 0.0
        without = exact.best_w(problem, replace(at_w, **{variable: 0 * value}), rows["w"])[0]
        return share(new.w - without, scales["w"])

    for name, variable in (("z", "z"), ("v", "v"), ("by", "b"), ("λ/σ", "lam")):
        if variable in scales:
            yield Part("w", name, functools.partial(in_w, variable), variable == "lam")

    def ridge() -> float:
        """The slope of the argmin in the weight of I/σ, at a fixed λ/σ."""
        stiffer = replace(at_w, sigma=sigma * (1 - _NUDGE), lam=old.lam * (1 - _NUDGE))
        moved = exact.best_w(problem, stiffer, rows["w"])[0]
        return share(moved - exact.best_w(problem, at_w, rows["w"])[0], scales["w"]) / _NUDGE

    if "z" not in scales:
        yield Part("w", "I/σ", ridge, True)

    averaged = rows["b"] / max(rows["b"].sum(), 1)
    centred = np.all(np.abs(problem.X.mean(axis=0)) <= _CENTRED * np.abs(problem.X).max(axis=0))
    if not (centred and old.b_rows == "all"):  # else w drops out of (22)
        yield Part("b", "the new w", share(averaged @ (problem.X @ (new.w - old.w)), scales["b"]))
    pull = share(averaged @ (problem.y * old.lam) / sigma, scales["b"])
    # With (22) and (23) both over all rows, y'λ stays at zero.
    yield Part("b", "λ/σ", pull, True, is_optional=old.b_rows == old.lam_rows == "all")

    shown = functools.partial(share, scale=scales["lam"], where=rows["lam"])
    yield Part("lam", "the step ησ", shown(new.lam - old.lam), True)
    yield Part("lam", "its old value", shown(old.lam))
    if old.lam_rows != "all":
        yield Part("lam", "its zeros off T", share(old.lam, scales["lam"], ~T))

    if "v" in scales:
        yield Part("v", "the step η", share(old.eta * (new.z - new.w), scales["v"]))
        yield Part("v", "z", share(old.eta * new.z, scales["v"]))
        yield Part("v", "its old value", share(old.v, scales["v"]))
