"""Convergent variants that the fitted factors suggest. Each is then replayed in full."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse.linalg import eigsh

from cvxmodels.declarations import dense
from cvxmodels.splitting import Splitting
from verify.declared.findings import BlockFinding
from verify.declared.fitting import Fitted
from verify.declared.quadratic import hessian

GOLDEN_RATIO = (1 + math.sqrt(5)) / 2


@dataclass(frozen=True)
class Variant:
    title: str
    arguments: Mapping[str, Any]
    line: str

    def __add__(self, other: "Variant") -> "Variant":
        arguments = {**self.arguments, **other.arguments}
        return Variant(f"{self.title} and {other.title}", arguments, f"{self.line}, {other.line}")


def of_splitting(splitting: Splitting, wrong: Sequence[BlockFinding]) -> Iterator[Variant]:
    if splitting.prox:
        return
    proximal = _proximal(splitting, wrong)
    yield from proximal
    for variant in _steps(splitting, wrong):
        yield variant
        yield from (variant + other for other in proximal)
    if len(splitting.order) == 3 and len(splitting.primal_visits) == 2:
        for order in list(itertools.permutations(splitting.order))[1:]:
            yield Variant(
                "another order", {"order": order}, f"order={list(order)}".replace("'", '"')
            )


def _steps(splitting: Splitting, wrong: Sequence[BlockFinding]) -> Iterator[Variant]:
    first = splitting.primal_visits[0].variables
    for fit in [each.fit for each in wrong if each.fit and each.block.is_explicit][:1]:
        read = [k for k, part in enumerate(fit.block.parts) if part.source in first]
        ratio = float(fit.ratios[read[0]]) if read else 1.0
        tau, alpha = ratio * splitting.dual_step, ratio * splitting.relaxation
        if 0 < tau < GOLDEN_RATIO and splitting.relaxation == 1:
            yield Variant("a dual step", {"dual_step": tau}, f"dual_step={tau:.9g}")
        if 0 < alpha < 2 and len(splitting.primal_visits) == 2 and splitting.dual_step == 1:
            title = "over-relaxation" if alpha > 1 else "under-relaxation"
            yield Variant(title, {"relaxation": alpha}, f"relaxation={alpha:.9g}")


def _proximal(splitting: Splitting, wrong: Sequence[BlockFinding]) -> list[Variant]:
    weights: dict[str, Any] = {}
    lines, linearised = [], {}
    for finding in wrong:
        fit, parts = finding.fit, finding.block.parts
        if not fit or fit.block is not finding.block or finding.block.is_explicit:
            continue
        name, weight, sigma = parts[-1].source, float(fit.factors[-1]), fit.symbols.sigma
        if parts[-1].declared or weight <= 0 or name is None:
            continue
        dropped = np.array([fit.block.is_own(part) for part in parts]) & (fit.factors == 0)
        if dropped.any():
            if weight < (1 - 1e-9) * _curvature(fit, finding, dropped):
                return []
            owners = (parts[k].owner.partition(" (")[0] for k in np.flatnonzero(dropped))
            linearised[name] = list(dict.fromkeys(owners))
        if np.broadcast_to(fit.powers, len(parts))[-1]:
            weights[name] = lambda now, multiple=weight / sigma: multiple * now
            lines.append(f'"{name}": lambda sigma: {weight / sigma:.9g} * sigma')
        else:
            weights[name] = weight
            lines.append(f'"{name}": {weight:.9g}')
    if not weights or splitting.proximal or splitting.linearised:
        return []
    line = f"proximal={{{', '.join(lines)}}}"
    line += f", linearised={linearised}".replace("'", '"') * bool(linearised)
    title = "a linearised ADMM" if linearised else "a proximal ADMM"
    return [Variant(title, {"proximal": weights, "linearised": linearised}, line)]


def _curvature(fit: Fitted, finding: BlockFinding, dropped: Any) -> float:
    """The largest eigenvalue of what was linearised, which the proximal weight must reach."""
    step = next(step for step in finding.steps if step.sigma == fit.symbols.sigma)
    H = hessian(fit.block, step, fit.block.declared * dropped).matrix
    if H.shape[0] <= 500:
        return float(np.linalg.eigvalsh(dense(H))[-1])
    start = np.random.default_rng(0).normal(size=H.shape[0])
    return float(eigsh(H, k=1, v0=start, tol=1e-4, return_eigenvectors=False)[0])
