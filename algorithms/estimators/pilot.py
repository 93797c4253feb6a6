"""A closed-form first look at the labels, which picks the S3VM's surface and its start.

With few labels, cross-validation is too noisy to choose a model. Instead, the ±1 labels are
regressed under several Gaussian priors on f, and the fits are averaged with weights proportional
to their marginal likelihoods. Unlabeled rows enter only through the features' moments.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from svmproblems.problems import SURFACES, Surface
from svmproblems.scaling import Scaler
from svmproblems.validation import Array

MOST_LABELS = 400
"""The pilot reads a sample of this many, since its cost grows with their cube."""
_MOST_UNLABELED = 1000
_BLOCK = 2048

_NOISES = (0.1, 0.3, 1.0)
_INTERCEPT_VARIANCE = 0.3
_WHITENING_RIDGE = 0.05
# Each prior: the surface that can follow it, and the shares of its variance by kind of term.
_PRIORS: tuple[tuple[Surface, dict[str, float]], ...] = (
    ("linear", {"plain": 1.0}),
    ("linear", {"principal": 1.0}),
    ("linear", {"whitened": 1.0}),
    ("diagonal", {"plain": 0.5, "squares": 0.5}),
    ("diagonal", {"plain": 0.25, "squares": 0.25, "radius": 0.5}),
    ("full", {"plain": 0.3, "products": 0.7}),
)


class Pilot:
    """The averaged regression, over the priors that need no more than the `largest` surface.

    Attributes:
        surface: the smallest surface that holds half of the weight.
    """

    def __init__(
        self, labeled: Array, y: Array, unlabeled: Array, largest: Surface, seed: int
    ) -> None:
        rng = np.random.default_rng(seed)
        chosen = _sample(len(y), MOST_LABELS, rng)
        labeled, y = labeled[chosen], y[chosen]
        rows = np.vstack([labeled, unlabeled[_sample(len(unlabeled), _MOST_UNLABELED, rng)]])
        self._scaler = Scaler.fit(rows)
        self._terms = _Terms(self._scaler.transform(rows), len(y))

        nested = SURFACES[SURFACES.index(largest) :][::-1]
        priors = [(surface, shares) for surface, shares in _PRIORS if surface in nested]
        kernels = self._terms.kernels(self._scaler.transform(labeled))
        fits = [
            _regress(np.sum([share * kernels[kind] for kind, share in shares.items()], axis=0), y)
            for _, shares in priors
        ]
        weights = softmax([fit.log_evidence for fit in fits])

        self._duals = {kind: np.zeros(len(y)) for kind in kernels}
        self._intercept, held = 0.0, dict.fromkeys(nested, 0.0)
        for (surface, shares), fit, weight in zip(priors, fits, weights, strict=True):
            dual = fit.duals @ weight
            self._intercept += _INTERCEPT_VARIANCE * dual.sum()
            held[surface] += weight.sum()
            for kind, share in shares.items():
                self._duals[kind] += share * dual
        self.surface = nested[int(np.argmax(np.cumsum(list(held.values())) >= 0.5))]

    def values(self, X: Array) -> Array:
        """The averaged fit at each row. Its sign is the pilot's guess at the class."""
        f = np.full(len(X), self._intercept)
        for start in range(0, len(X), _BLOCK):
            block = slice(start, start + _BLOCK)
            for kind, kernel in self._terms.kernels(self._scaler.transform(X[block])).items():
                f[block] += kernel @ self._duals[kind]
        return f


def _sample(count: int, most: int, rng: np.random.Generator) -> slice | np.ndarray:
    return slice(None) if count <= most else rng.choice(count, most, replace=False)


@dataclass(frozen=True, eq=False)
class _Regression:
    """One prior's dual coefficients (labels, noises), and its evidence at each noise."""

    duals: Array
    log_evidence: Array


def _regress(kernel: Array, y: Array) -> _Regression:
    """Gaussian-process regression, with the overall scale of the prior integrated out."""
    eigenvalues, vectors = np.linalg.eigh(kernel + _INTERCEPT_VARIANCE)
    variances = np.maximum(eigenvalues, 0)[:, None] + _NOISES
    duals = vectors @ ((y @ vectors)[:, None] / variances)
    return _Regression(duals, -0.5 * (len(y) * np.log(y @ duals) + np.log(variances).sum(axis=0)))


class _Terms:
    """A kernel for each kind of term, centred and of variance 1 on a standardised sample."""

    def __init__(self, sample: Array, labeled: int) -> None:
        _, singular, self._axes = np.linalg.svd(sample, full_matrices=False)
        self._variances = singular**2 / len(sample)
        self._labeled = sample[:labeled]
        self._means, self._weighted = {}, {}
        for kind, terms in self._explicit(sample).items():
            self._means[kind] = terms.mean(axis=0)
            variance = terms.var(axis=0).sum()
            self._weighted[kind] = (terms[:labeled] - self._means[kind]).T * _inverse(variance)
        self._labeled_products = self._mean_products(self._labeled)
        self._overall_product = np.sum(self._variances**2)
        fourth_moment = np.mean(np.sum(sample**2, axis=1) ** 2)
        self._product_weight = _inverse(fourth_moment - self._overall_product)

    def kernels(self, Z: Array) -> dict[str, Array]:
        """(rows of Z, labeled rows), by kind."""
        kernels = {
            kind: (terms - self._means[kind]) @ self._weighted[kind]
            for kind, terms in self._explicit(Z).items()
        }
        products = (Z @ self._labeled.T) ** 2 - self._mean_products(Z)[:, None]
        products += self._overall_product - self._labeled_products
        return kernels | {"products": self._product_weight * products}

    def _explicit(self, Z: Array) -> dict[str, Array]:
        along_axes = Z @ self._axes.T
        return {
            "plain": Z,
            "principal": along_axes * np.sqrt(self._variances),
            "whitened": along_axes / np.sqrt(self._variances + _WHITENING_RIDGE),
            "squares": Z**2,
            "radius": np.linalg.norm(Z, axis=1, keepdims=True),
        }

    def _mean_products(self, Z: Array) -> Array:
        """The mean of (z's)² over the sample's rows s."""
        return (Z @ self._axes.T) ** 2 @ self._variances


def _inverse(variance: float) -> float:
    """Terms that vary by rounding alone, such as the squares of ±1, are left out."""
    return 1 / variance if variance > 1e-9 else 0.0
