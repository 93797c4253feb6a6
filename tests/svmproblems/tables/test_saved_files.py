"""Small made-up files, each with one habit of the program that could have saved it."""

from pathlib import Path

import pytest
from scipy.io import loadmat

from svmproblems import InputError
from svmproblems.datasets import ReadOptions, load
from svmproblems.exchange import read_answer, read_case

FILES = Path(__file__).parents[2] / "faults" / "files"
X = [[1, 2.5], [1.5, 2], [0.5, 3], [6, 7.5], [7, 6.5], [6.5, 8]]


@pytest.mark.parametrize(
    ("name", "options", "label", "features", "note"),
    [
        ("keel_outputs_first.dat", {}, "State", 3, ""),
        ("keel_null.dat", {"drop_missing": True}, "State", 2, "Left out 1 of 7 rows"),
        ("escaped_quotes.arff", {}, "state", 2, ""),
        ("sparse.arff", {}, "state", 2, ""),
        ("row_names_column.csv", {}, "state", 2, "Left out column 'row.names'"),
        ("r_write_table.txt", {}, "state", 2, "Left out column 1"),
        ("label_first.csv", {}, "label", 3, ""),
        ("text_feature.csv", {}, "state", 3, "'sex=m'"),
        ("data_with_string.mat", {}, "y", 2, "and not note"),
        ("data_v4.mat", {}, "y", 2, ""),
        ("data_struct.mat", {}, "data.y", 2, ""),
        ("train_test.mat", {"label": "ytrain"}, "ytrain", 2, "Read Xtrain and ytrain"),
    ],
)
def test_the_same_six_rows(name, options, label, features, note):
    data = load(FILES / name, ReadOptions(**options))
    assert (data.X[:, :2].tolist(), data.n_features, data.label_name) == (X, features, label)
    assert (data.y * data.y[0]).tolist() == [1, 1, 1, -1, -1, -1]
    assert note in data.notes[0] if note else not data.notes


def test_values_and_names():
    assert load(FILES / "one_text_cell.xlsx").X[:, 0].tolist() == [1.234, 3.45, 5.678, 7.891]
    assert load(FILES / "escaped_quotes.arff").class_names == ("'ill'", "'well'")
    assert load(FILES / "header_says_matlab.csv").X.shape == (4, 2)
    turned = load(FILES / "unlabeled_transposed.mat")
    assert turned.X[4:].tolist() == loadmat(FILES / turned.name)["X_unlabeled"].T.tolist()
    assert "X_unlabeled with a row in each column" in turned.notes[0]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("uncached_formula.xlsx", "row 6, column 'y' is a formula with no stored value"),
        ("inline_comment.arff", "only one class"),
        ("train_test.mat", "--label NAME"),
    ],
)
def test_messages(name, message):
    with pytest.raises(InputError, match=message):
        load(FILES / name)


def test_answers():
    problem = read_case(FILES / "case.json").problem
    assert read_answer(FILES / "answer_value_first.csv", problem).coefficients.tolist() == [0.5, 0]
    with pytest.raises(InputError, match="line 1 holds 'NA', which is not a number"):
        read_answer(FILES / "answer_first_na.csv", problem)
    with pytest.raises(InputError, match="-v7"):
        read_answer(FILES / "answer_octave_binary.mat", problem)
