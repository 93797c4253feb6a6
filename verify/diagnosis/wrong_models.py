"""Ways to solve the wrong problem correctly, other than by a wrong weight, which is fitted."""

import functools
from dataclasses import replace
from typing import Any

import numpy as np

from svmproblems import S3VMProblem
from svmproblems.exchange.conventions import ORDERS, PAPERS_ORDER, layout
from verify.certificates import surface
from verify.certificates.surface import gram
from verify.diagnosis.lifted import Lifted
from verify.diagnosis.mistakes import Mistake
from verify.diagnosis.updates.dca import tangent


def quadratic(problem: S3VMProblem, *, squares_only: bool) -> np.ndarray:
    """Which coefficients belong to Q, or to its diagonal."""
    i, j = surface.positions(problem)
    return (j < problem.n_features) & ((i == j) | (not squares_only))


def kinds(problem: S3VMProblem) -> dict[str, np.ndarray]:
    """The coefficients that a lift treats alike."""
    squares, all_of_q = (quadratic(problem, squares_only=only) for only in (True, False))
    last = np.arange(problem.n_coefficients) == problem.n_coefficients - 1
    masks = squares, all_of_q & ~squares, ~all_of_q & ~last, last
    return dict(zip(("the squares", "the cross terms", "b", "c"), masks, strict=True))


def _reordered(key: str, m: Lifted) -> Lifted:
    """The case's w̄ is still read in the paper's order, unless it was made from the answer."""
    order = layout(m.problem, key)
    G, A, B = m.G[np.ix_(order, order)], m.A[:, order], m.B[:, order]
    return replace(m, G=G, A=A, B=B, slope=m.slope[order])


def _doubled(m: Lifted, *, squares_only: bool, in_g: bool = False) -> Lifted:
    return _scaled(m, 1.0 + quadratic(m.problem, squares_only=squares_only), in_g)


def _halved(m: Lifted, *, in_g: bool) -> Lifted:
    return _scaled(m, 1 - kinds(m.problem)["the cross terms"] / 2, in_g)


def _scaled(m: Lifted, factor: np.ndarray, in_g: bool) -> Lifted:
    G = m.G * np.outer(factor, factor) if in_g else m.G
    return replace(m, G=G, A=m.A * factor, B=m.B * factor)


def _printed_tangent(m: Lifted) -> Lifted:
    p = m.problem
    if m.at is None or not np.all(p.lam1):
        return m
    return replace(m, w_bar=np.nan_to_num(tangent(p, m.at, p.lam, 1 / p.lam1)))


def _last_zeroed(m: Lifted, *names: str) -> Lifted:
    zeroed: dict[str, Any] = {name: np.append(getattr(m, name)[:-1], 0.0) for name in names}
    return replace(m, **zeroed)


MISTAKES = (
    Mistake(
        key="no-half-in-f",
        name="f without its ½",
        place="f, (1)",
        printed="f = x'Qx + b'x + c",
        correct="f = ½ x'Qx + b'x + c",
        misprint=True,
        variants=tuple(
            functools.partial(_doubled, squares_only=False, in_g=in_g) for in_g in (False, True)
        ),
    ),
    Mistake(
        key="no-half-on-squares",
        name="the missing ½ on squares",
        place="A, B",
        printed="a lifted row holds x_j²",
        correct="it holds ½ x_j²",
        variants=tuple(
            functools.partial(_doubled, squares_only=True, in_g=in_g) for in_g in (False, True)
        ),
    ),
    Mistake(
        key="g-of-labeled-rows",
        name="G from the labeled rows alone",
        place="G",
        printed="G is a mean over the labeled rows",
        correct="it is a mean over all rows",
        variants=(lambda m: replace(m, G=gram(m.problem, m.problem.X_labeled)),),
    ),
    Mistake(
        key="free-intercept",
        name="an unpenalised intercept",
        place="(18)",
        printed="the penalty leaves c out",
        correct="the penalty covers c too",
        variants=(lambda m: _last_zeroed(m, "slope"), lambda m: _last_zeroed(m, "slope", "w_bar")),
    ),
    Mistake(
        key="w-bar-as-printed",
        name="w_bar as (17) prints it",
        place="(17), (18)",
        printed="w̄ = λ sign(w) only where |w| > 1/λ1",
        correct="for the capped penalty, w̄ = λ1 sign(w) where |w| > λ/λ1",
        variants=(_printed_tangent,),
    ),
    Mistake(
        key="cross-terms-halved",
        name="cross terms halved",
        place="A, B",
        printed="a lifted row holds ½ x_i x_j",
        correct="it holds x_i x_j for i < j",
        variants=tuple(functools.partial(_halved, in_g=in_g) for in_g in (False, True)),
    ),
    Mistake(
        key="sides-swapped",
        name="eta_bar and gamma_bar swapped",
        place="(18)",
        printed="η̄ prices the slack of −Bw",
        correct="η̄ prices the slack of Bw",
        variants=(lambda m: replace(m, eta_bar=m.gamma_bar, gamma_bar=m.eta_bar),),
    ),
    *(
        Mistake(
            key=key,
            name=f"coefficient order: {words}",
            place="w",
            printed=words,
            correct=PAPERS_ORDER,
            variants=(functools.partial(_reordered, key),),
        )
        for key, (words, _) in ORDERS.items()
    ),
)
