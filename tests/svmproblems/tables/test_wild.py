"""Public files as they are distributed."""

import numpy as np
import pytest

from svmproblems import InputError
from svmproblems.datasets import ReadOptions, load

CANCER = "breast-cancer-wisconsin.data"


@pytest.mark.parametrize(
    ("name", "options", "features", "counts"),
    [
        ("heart_scale", {}, 13, {"-1": 150, "1": 120}),
        ("heart.dat", {}, 13, {"1": 150, "2": 120}),
        ("heart.csv", {}, 13, {"0": 138, "1": 165}),
        ("hepatitis.data", {"label": 1, "drop_missing": True}, 19, {"1": 13, "2": 67}),
        ("seeds_dataset.txt", {"classes": ("1", "2")}, 7, {"1": 70, "2": 70}),
        (CANCER, {"drop": (1,), "drop_missing": True}, 9, {"2": 444, "4": 239}),
        ("ionosphere.arff", {}, 34, {"b": 126, "g": 225}),
        ("vote.arff", {"drop_missing": True}, 16, {"democrat": 124, "republican": 108}),
        ("winequality-red.csv", {"classes": ("5", "6")}, 11, {"5": 681, "6": 638}),
    ],
)
def test_shapes_and_classes(name, options, features, counts, shared):
    data = load(shared / "wild" / name, ReadOptions(**options))
    assert (data.n_features, data.class_counts) == (features, counts)
    assert data.n_rows == sum(counts.values())


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("hepatitis.data", "75 of 155 rows lack a feature"),
        ("seeds_dataset.txt", "--classes A B"),
        (CANCER, "16 of 699 rows"),
        ("vote.arff", "203 of 435 rows"),
    ],
)
def test_messages(name, message, shared):
    with pytest.raises(InputError, match=message):
        load(shared / "wild" / name)


def test_values_and_names(shared):
    wild = shared / "wild"
    np.testing.assert_array_equal(load(wild / "heart.dat").X, load("heart").X)
    np.testing.assert_array_equal(load(wild / "ionosphere.arff").X, load("ionosphere").X)
    assert (
        "column 1 may be an identifier"
        in load(wild / CANCER, ReadOptions(drop_missing=True)).notes[0]
    )
    assert load(wild / "heart.csv").feature_names[0] == "age"
