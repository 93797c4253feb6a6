"""The one picture of an answer: its surface if there are two features, or else its sparsity."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from svmproblems import Problem, S3VMProblem, ZeroOneProblem, validation
from svmproblems.problems import underlying
from svmproblems.quadric import Quadric
from svmproblems.validation import Array
from verify.certificates.surface import split
from verify.plots.coefficients import sparsity
from verify.plots.surfaces import surface


def fit(
    problem: Problem,
    answer: Any,
    *,
    names: Sequence[str] | None = None,
    ax: Axes | None = None,
    **options: Any,
) -> Figure:
    """Draw a result, or coefficients with the intercept last. `options` go to `surface`."""
    model = underlying(problem)
    found = getattr(answer, "coefficients", getattr(answer, "w", answer))
    w = validation.vector("the answer", found, model.n_coefficients)
    y = np.append(model.y, np.zeros(model.n_rows - len(model.y)))
    return picture(quadric(model, w), model.X, y, names=names, ax=ax, **options)


def picture(
    f: Quadric,
    X: Array,
    y: Array,
    *,
    names: Sequence[str] | None = None,
    ax: Axes | None = None,
    **options: Any,
) -> Figure:
    if len(f.b) == 2:
        return surface(f, X, y, names=names, ax=ax, **options)
    return sparsity(f, names, ax=ax)


def quadric(problem: S3VMProblem | ZeroOneProblem, w: Array) -> Quadric:
    if isinstance(problem, ZeroOneProblem) or problem.surface == "linear":
        return Quadric(None, w[:-1], float(w[-1]))
    Q, b, c = split(problem, w)
    return Quadric(Q if Q.ndim == 2 else np.diag(Q), b, float(c))
