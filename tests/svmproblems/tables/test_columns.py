"""Which columns become the label and the features, and how text is encoded."""

import pytest

from svmproblems import InputError


def table(rows=12, **columns):
    """A CSV in which each column repeats its cells."""
    body = (",".join(str(cells[k % len(cells)]) for cells in columns.values()) for k in range(rows))
    return "\n".join([",".join(columns), *body])


SIZES, KINDS = [1.5, 7, 3.25], ["no", "yes"]


def test_words_become_columns_with_readable_names(read):
    data = read(table(sex=["m", "f", " M"], colour=["red", "none", "blue"], kind=KINDS))
    assert data.feature_names == ("sex=m", "colour=blue", "colour=none", "colour=red")
    assert data.X[:3].tolist() == [[1, 0, 0, 1], [0, 0, 1, 0], [1, 1, 0, 0]]
    assert data.notes == (
        "Encoded text as 0/1 columns: 'sex=m', 'colour' ('blue', 'none', 'red').",
    )


def test_a_missing_word_is_no_category(read):
    text = table(sex=["m", "f", "?", "NA"], kind=KINDS)
    with pytest.raises(InputError, match="line 4, column 'sex' is missing"):
        read(text)
    assert read(text, drop_missing=True).X.tolist() == [[1], [0]] * 3


@pytest.mark.parametrize("separator", ",;\t ")
@pytest.mark.parametrize("top", ["", "cap,smell,kind\n", "Mushrooms\ncap,smell,kind\n"])
def test_a_table_of_words_loses_no_row(top, separator, read):
    data = read((top + "x,p,no\nb,a,yes\nx,a,no\nb,p,yes\n").replace(",", separator))
    assert (data.X.tolist(), data.y.tolist()) == ([[1, 1], [0, 0], [1, 0], [0, 1]], [-1, 1, -1, 1])


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([1, 2, "three"], r"line 4, column 'a' is not numeric \('three'\)"),
        (["<LOD"] * 9 + [0.5, 0.75, 1], "line 2, column 'a' is not numeric"),
        *(([cell, cell.replace("1", "2")], "not numeric") for cell in ("$1", "1%", "1 kg", "1.5m")),
        (["2024-01-05", "2024-01-06"], "not numeric"),
        ([f"Person {letter}" for letter in "abcdefghijk"], "line 2, column 'a' is free text"),
    ],
)
def test_what_is_neither_numbers_nor_categories_is_refused(cells, message, read):
    with pytest.raises(InputError, match=message):
        read(text := table(a=cells, kind=KINDS))
    assert set(read(text, categorical=("a",)).X.flat) == {0, 1}


def test_arff_declares_its_categories_and_what_a_sparse_row_omits(read):
    head = "@attribute doors {2,4,more}\n@attribute n real\n@attribute kind {no,yes}\n@data\n"
    data = read(head + "{0 4, 1 2.5}\n{2 yes}\n{0 more}\n")
    assert data.feature_names == ("doors=2", "doors=4", "doors=more", "n")
    assert (data.X.tolist(), data.y.tolist()) == (
        [[0, 1, 0, 2.5], [1, 0, 0, 0], [0, 0, 1, 0]],
        [-1, 1, -1],
    )


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("Id", [70, 3, 18, 4, 99, 1, 52, 8, 31, 6, 20, 11]),
        ("patient_id", [f"P{k}" for k in range(12)]),
        ("PassengerId", range(500, 512)),
        ("run", range(12)),
    ],
)
@pytest.mark.parametrize("is_last", [False, True])
def test_an_identifier_is_left_out_and_stated(name, cells, is_last, read):
    others = {"size": SIZES, "kind": KINDS}
    data = read(table(**(others | {name: cells} if is_last else {name: cells} | others)))
    assert (data.feature_names, data.label_name) == (("size",), "kind")
    assert f"Left out column '{name}'" in data.notes[0]


def test_a_counter_needs_no_header_and_can_be_kept(read):
    text = table(n=range(1, 13), size=SIZES, kind=KINDS).partition("\n")[2]
    assert (read(text).n_features, read(text, keep=(1,)).n_features) == (1, 2)


def test_a_measurement_is_no_identifier(read):
    text = table(lipid=range(50, 62), index=[k / 7 for k in range(12)], ward_id=[4, 9], kind=KINDS)
    assert read(text).feature_names == ("lipid", "index", "ward_id")
    assert "'ward_id' may be an identifier" in read(text).notes[0]


def test_a_declared_label_yields_only_to_the_option(read):
    text = table(Class=KINDS, size=SIZES, smokes=[0, 0, 1])
    assert (read(text).label_name, read(text, label="smokes").label_name) == ("Class", "smokes")
    assert read(table(**{"class": SIZES}, label=KINDS)).label_name == "label"
    with pytest.raises(InputError, match="could each be the label"):
        read(table(**{"class": KINDS}, label=KINDS, size=SIZES))
