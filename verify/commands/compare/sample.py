"""A seeded part of a large data set, on which the papers' ADMMs and CVXPY can run to the end."""

from dataclasses import replace

import numpy as np

from svmproblems.datasets import Split
from svmproblems.problems import Surface, coefficient_count
from verify.commands.compare import limits

# Where labels are rare, they may take this share of the sample.
_LABELED_SHARE = 0.1


def sampled(split: Split, surface: Surface, seed: int) -> Split:
    """Both classes keep a label. Columns are left out only where the coefficients are too many."""
    data, rng = split.dataset, np.random.default_rng(seed)
    widths = range(1, data.n_features + 1)
    width = max(m for m in widths if coefficient_count(m, surface) <= limits.SAMPLE_COEFFICIENTS)
    columns = np.sort(rng.choice(data.n_features, width, replace=False))

    rows = len(split.labeled) + len(split.unlabeled)
    size = min(rows, limits.sample_rows(coefficient_count(width, surface)))
    labels = max(size * len(split.labeled) // rows, round(_LABELED_SHARE * size))
    shuffled = rng.permutation(split.labeled)
    if data.weights is not None:  # a row that costs nothing cannot stand for its class
        shuffled = shuffled[np.argsort(data.weights[shuffled] == 0, kind="stable")]
    one_of_each = np.unique(data.y[shuffled], return_index=True)[1]
    labeled = np.append(shuffled[one_of_each], np.delete(shuffled, one_of_each))[: max(labels, 2)]
    unlabeled = rng.permutation(split.unlabeled)[: size - len(labeled)]

    chosen = np.sort(np.append(labeled, unlabeled))
    names = tuple(data.feature_names[j] for j in columns)
    X = data.X[np.ix_(chosen, columns)]
    weights = None if data.weights is None else data.weights[chosen]
    part = replace(data, X=X, y=data.y[chosen], feature_names=names, kept=None, weights=weights)
    is_labeled = np.isin(chosen, labeled)
    return Split(part, np.flatnonzero(is_labeled), np.flatnonzero(~is_labeled))


def named(part: Split, whole: Split, seed: int) -> str:
    """Such as "a sample of 2,000 of the 245,057 rows (seed 0)"."""
    rows = [len(each.labeled) + len(each.unlabeled) for each in (part, whole)]
    features = [each.dataset.n_features for each in (part, whole)]
    sizes = [
        f"{some:,} of the {total:,} {noun}"
        for noun, (some, total) in (("rows", rows), ("features", features))
        if some < total
    ]
    return f"a sample of {' and '.join(sizes) or 'every row'} (seed {seed})"
