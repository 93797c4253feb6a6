"""Options that give each row its own cost, and each coefficient its own slope."""

import argparse
import difflib
import math
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from svmproblems import InputError, S3VMProblem
from svmproblems.datasets import Dataset
from svmproblems.datasets.record import ClassWeights
from svmproblems.models import model_of
from svmproblems.models.model import ABSENT
from svmproblems.tables.table import listing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("costs by row, and slopes by coefficient").add_argument
    add("--weights", metavar="COLUMN", help="a column of a file that multiplies each row's cost")
    add(
        "--class-weights",
        type=_class_weights,
        metavar="balanced|A:B",
        help="multiply the labeled rows' costs: so that both classes weigh the same, or by A in "
        "the negative class and B in the positive",
    )
    add(
        "--penalty-factor",
        type=_penalty_factor,
        action="append",
        default=[],
        metavar="FEATURE=FACTOR",
        help="multiply λ1 of the coefficients that involve this feature; repeatable",
    )


def _amount(word: str) -> float:
    """NaN unless it is finite, and zero or positive."""
    try:
        return float(word) if 0 <= float(word) < math.inf else math.nan
    except ValueError:
        return math.nan


def _class_weights(word: str) -> ClassWeights:
    if word.lower() == "balanced":
        return "balanced"
    negative, positive = map(_amount, word.partition(":")[::2])
    if not (negative > 0 and positive > 0):
        raise argparse.ArgumentTypeError(f"must be balanced, or positive like 1:3, not {word}")
    return negative, positive


def _penalty_factor(word: str) -> tuple[str, float]:
    name, _, factor = word.rpartition("=")
    if not name or math.isnan(_amount(factor)):
        raise argparse.ArgumentTypeError(f"must be like age=2, zero or positive, not {word}")
    return name, _amount(factor)


def _is_called(feature: str, name: str) -> bool:
    """A column of words gave features such as sex=m, and its name stands for them all."""
    return name.casefold() in (feature.casefold(), feature.casefold().partition("=")[0])


def require_features(data: Dataset, names: Iterable[str]) -> None:
    for name in names:
        if not any(_is_called(feature, name) for feature in data.feature_names):
            close = difflib.get_close_matches(name, data.feature_names) or data.feature_names
            raise InputError(f"there is no feature {name!r}: try {listing(map(repr, close))}")


def with_factors(problem: S3VMProblem, data: Dataset, factors: Mapping[str, float]) -> S3VMProblem:
    """b_j gets its feature's factor and Q_ij the product of two, as if the columns were scaled."""
    each = np.ones(data.n_features)
    for name, factor in factors.items():
        each[[_is_called(feature, name) for feature in data.feature_names]] = factor
    model, slopes = model_of(problem), np.full(problem.n_coefficients, problem.lam1)
    slopes[model.places(problem, "b")] *= each
    if problem.surface != "linear":
        places = model.places(problem, "Q")
        i, j = np.nonzero(np.triu(places != ABSENT))
        slopes[places[i, j]] *= each[i] * each[j]
    return replace(problem, lam1=slopes)
