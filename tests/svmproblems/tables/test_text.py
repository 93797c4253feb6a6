import bz2
import gzip
import lzma

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from svmproblems import InputError, TooLargeError
from svmproblems.datasets import load

HEADER = "size,count,kind\n"
BODY = "1.5,2000,no\n-2.25,30,yes\n3.5,4,\n0.5,5,no\n6.75,6,yes\n"
CLEAN = HEADER + BODY
X = [[1.5, 2000], [-2.25, 30], [3.5, 4], [0.5, 5], [6.75, 6]]
Y = [-1, 1, 0, -1, 1]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")

SAME = {
    "no header": BODY,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "pipes": CLEAN.replace(",", " | "),
    "spaces after commas": CLEAN.replace(",", ", "),
    "decimal commas": GERMAN,
    "decimal commas, no header": GERMAN.partition("\n")[2],
    "decimal commas and tabs": GERMAN.replace(";", "\t"),
    "quoted decimal commas": '"' + GERMAN.replace(";", '","').replace("\n", '"\n"')[:-1],
    "thousands": CLEAN.replace("2000", '"2,000"'),
    "German thousands": GERMAN.replace("2000", "2.000"),
    "minus sign": CLEAN.replace("-", "−"),
    "byte-order mark": "\ufeff" + CLEAN,
    "UTF-16": CLEAN.encode("utf-16"),
    "cp1252": CLEAN.replace("size", "Größe").encode("cp1252"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "title": "Survey of 2024\n\n" + CLEAN,
    "title with a comma": "Survey, spring\n" + CLEAN,
    "padded title": "Survey,,\nYear,2024,\n,,\n" + CLEAN,
    "title, no header": "Survey\n" + BODY,
    "comments": "# made by me, today, 3\n" + CLEAN,
    "commented header": "# " + CLEAN,
    "units": HEADER + "cm,items,\n" + BODY,
    "Excel's separator line": "sep=;\n" + GERMAN,
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,\n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators, no header": BODY.replace("\n", ",,\n"),
    "some trailing separators": CLEAN.replace("yes\n", "yes,\n"),
    "an empty first column": "".join("," + line for line in CLEAN.splitlines(True)),
    "label spellings": CLEAN.replace("30,yes", "30, YES ").replace("5,no", "5,No"),
    "numeric labels": CLEAN.replace("30,yes", "30,+1").replace("yes", "1.0").replace("no", "-1"),
    "labels with spaces": BODY.replace(",", "\t").replace("no", "type 1").replace("yes", "type 2"),
    "NaN for unlabeled": CLEAN.replace("4,\n", "4,NaN\n"),
    "numbered names": "0,1,label\n" + BODY,
    "wavelengths as names": "400,402,class\n" + BODY,
    "only numbered names": "0,1,2\n" + BODY,
    "row names": "," + HEADER + "".join(f"{i},{r}" for i, r in enumerate(BODY.splitlines(True))),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "bzip2, level 1": bz2.compress(CLEAN.encode(), 1),
    "a title with a time": "Exported 12:30\n" + CLEAN,
    "totals": "id,"
    + HEADER
    + "".join(f"r{r[:2]},{r}" for r in BODY.splitlines(True))
    + "Total,1,2,",
    **{f"a header with {word}": word + CLEAN for word in ("MATLAB", "PAR1", "BZh9", "@data ")},
    "xz": lzma.compress(CLEAN.encode()),
    "LIBSVM": "-1 1:1.5 2:2000\n+1 1:-2.25 2:30 # a\nnan 1:3.5 2:4\n-1 1:.5 2:5\n1 1:6.75 2:6\n",
    "ARFF": "% a\n@RELATION r\n@attribute 'a b' real\n@attribute n integer\n"
    "@attribute kind {no, yes}\n@DATA\n% b\n" + BODY.replace("4,\n", "4,?\n").replace("no", "'no'"),
}


@pytest.mark.parametrize("form", SAME)
def test_a_file_as_people_save_it_gives_the_clean_result(form, read):
    data = read(SAME[form])
    assert (data.X.tolist(), data.y.tolist()) == (X, Y)


@pytest.mark.parametrize("form", ["title", "padded title", "comments", "units", "byte-order mark"])
def test_the_names_come_from_the_header(form, read):
    data = read(SAME[form])
    assert (*data.feature_names, data.label_name) == ("size", "count", "kind")
    assert data.class_counts == {"no": 2, "yes": 2}


@pytest.mark.parametrize("padding", ["  ", "\t\t", " \t"])
def test_padded_text(padding, read):
    text = CLEAN.replace("4,\n", "4,?\n").replace(",", padding[0] if padding[1] == "\t" else " ")
    data = read(text.replace("30", padding + "30"), unlabeled="?")
    assert (data.X.tolist(), data.y.tolist()) == (X, Y)


REFUSED = {
    "line 4 has 2 cells where 3": CLEAN.replace("4,\n", "4\n"),
    "line 1 has 2 cells where 3": "1.5,2\n" + BODY,
    "line 2 has 2 cells where 3": HEADER + "1.5,2\n" + BODY,
    "line 2 has 1 cells where 3": HEADER + "1.5\n" + BODY,
    "line 7 has 3 cells where 4": CLEAN.replace("\n", ",\n") + "1,2,\n",
    "line 3 has 2 cells": "1 2 a\n3 4 b\n5 6\n7 8 a\n",
    "line 2 has 2 cells": "1\t2\ta\n3\t4\n5\t6\tb\n7\t8\ta\n",
    "line 5 has 4 cells where 3": CLEAN.replace("0.5", "0,5"),
    "also the decimal mark": CLEAN.replace(".", ","),
    "line 2 .* quote is not closed": CLEAN.replace(",no", ',"no', 1),
    r"3 values .*'\?': 1.*--classes A B.*--unlabeled MARKER": CLEAN.replace("4,\n", "4,?\n"),
    "only one class": CLEAN.replace("yes", "NO"),
    r"only one class beside '\?'": CLEAN.replace("yes", "?"),
    "no labels": CLEAN.replace("yes", "").replace("no", ""),
    "line 3, column 'count' is missing .*--drop-missing": CLEAN.replace("30", "NaN"),
    "line 1, column 1 is missing": BODY.replace("1.5", "#N/A"),
    "line 3, column 'count' is infinite": CLEAN.replace("30", "1e999"),
    r"column 'count' is not numeric \('20_01'\)": CLEAN.replace("30", "20_01"),
    r"line 1, column 1 is not numeric \('l.5'\)": BODY.replace("1.5", "l.5"),
    "decimal mark is ','": GERMAN.replace("6,75", "6.75"),
    "holds 1,234, .*--decimal": "a;b\n1,234;x\n5;y\n",
    "holds 1.234, .*--decimal": "a;b\n1.234;x\n5;y\n",
    "line 1 may be names or data": "400,402,kind\n" + BODY,
    "its label 'yse' occurs nowhere else": "1,2,yse\n" + BODY,
    "it counts 0, 1, 2": "0,1,2\n" + BODY.replace("no", "1").replace("yes", "2"),
    "column 4 has values but no name": "a,b,c,\n1,2,x,\n3,4,y,see\n5,6,x,odd\n",
    "one column": "1.5\n2.5\n",
    "no rows": HEADER,
    "empty": "\n",
    "known format": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
    "cannot be read as a file": gzip.compress(CLEAN.encode())[:-12],
    "cannot be read as a LIBSVM": "1 1:2 2:3\n-1 1:x\n",
    "line 4 has 3 cells where 2": "@attribute a real\n@attribute b {x,y}\n@data\n1,x,2\n",
    "line 3 is not {index value": "@attribute a real\n@data\n{1 1}\n",
}


@pytest.mark.parametrize("message", REFUSED)
def test_a_doubtful_file_is_refused_with_the_cause(message, read):
    with pytest.raises(InputError, match=message):
        read(REFUSED[message])


def test_options_settle_what_is_ambiguous(read):
    assert read("a;b\n1,234;x\n5;y\n", decimal=",").X[0, 0] == 1.234
    assert read("a;b\n1,234;x\n5;y\n", decimal=".").X[0, 0] == 1234
    assert read("400,402,kind\n" + BODY, header=True).feature_names == ("400", "402")
    assert read("400,402,kind\n" + BODY, label="kind").feature_names == ("400", "402")
    assert read("0,1,2\n1,2,1\n3,4,2\n5,6,1\n", header=False).n_rows == 4
    assert read(CLEAN.replace("yes", "?"), classes=("no", "?")).class_names == ("no", "?")


def test_options_choose_columns_and_rows(read):
    text = 'id,Kind,x,note,z\n1,a,1,"two\nlines",2\n2,b,?,,3\n3,c,4,,5\n4,0,6,,7\n5,B,8,,TRUE\n'
    options = {"label": "kind", "classes": ("b", "A"), "unlabeled": "0.0", "drop_missing": True}
    data = read(text, drop=("1", "note"), **options)
    assert (data.X.tolist(), data.y.tolist()) == ([[1, 2], [6, 7], [8, 1]], [1, 0, -1])
    assert data.kept.tolist() == [True, False, False, True, True]
    assert "1 rows of other classes" in data.notes[0]
    assert "1 of 4 rows" in data.notes[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label": "knd"}, "no column 'knd'.*'kind'"),
        ({"drop": ("0",)}, "from 1 to 3"),
        ({"drop": ("size", "count")}, "no column is left"),
        ({"drop": ("kind",), "label": "kind"}, "same column"),
        ({"classes": ("no", "maybe")}, "two different values"),
        ({"classes": ("no", "NO")}, "two different values"),
    ],
)
def test_bad_options_are_refused(options, message, read):
    with pytest.raises(InputError, match=message):
        read(CLEAN, **options)


def test_minus_one_and_zero_are_classes_unless_named_as_markers(read):
    assert read("1,-1\n2,0\n").y.tolist() == [-1, 1]
    assert read("5,-1\n6,0\n7,1\n8,1\n", unlabeled="-1").y.tolist() == [0, -1, 1, 1]


def test_labels_may_start_far_down(read):
    assert read("1,2,\n" * 100 + BODY).y.tolist() == [0] * 100 + Y
    with pytest.raises(InputError, match="line 101 has 2 cells"):
        read("1,2,\n" * 100 + "1,2\n" + BODY)


def test_empty_cells_between_tabs_are_not_padding(read):
    with pytest.raises(InputError, match="line 1, column 2 is missing"):
        read("1\t\ta\n3\t4\t\n5\t\tb\n")


@pytest.mark.parametrize(
    ("ending", "message"),
    [
        ("1,2\n", "line 502 has 2 cells"),
        ("1,2,no,3\n", "line 502 has 4 cells"),
        ('"1,5",2\n', "line 502 has 2 cells"),
        ("1,2\n1,2,no,\n", "line 502 has 2 cells"),
        ("\n\n1,x,no\n", "line 504, column 'count' is not numeric"),
        ('1,2,"no\n1,2,no"\n', "line 502 .* quote is not closed"),
    ],
)
def test_a_fault_far_down_is_found_with_its_line(ending, message, read):
    with pytest.raises(InputError, match=message):
        read(HEADER + BODY * 100 + ending)


def test_a_dropped_column_does_not_settle_the_decimal_mark(read):
    assert read('codes,a,b\n"3,5",1.234,x\n7,5.678,y\n', drop=("codes",)).X[0, 0] == 1.234


def test_a_decimal_mark_may_be_settled_far_down(read):
    text = "a;b\n" + "1.234;x\n5;y\n" * 100
    assert read(text + "0,5;x\n").X[0, 0] == 1234
    assert read(text + "0.5;x\n").X[0, 0] == 1.234


@pytest.mark.parametrize(
    "content",
    [gzip.compress(CLEAN.encode() * 20_000), "1 1:1\n-1 900000000:1\n"],
    ids=["gzip", "LIBSVM"],
)
def test_a_small_file_that_unpacks_beyond_the_limit_is_refused(content, read, monkeypatch):
    monkeypatch.setenv("SVMVERIFY_MEMORY_GB", "0.005")
    with pytest.raises(TooLargeError):
        read(content)


@given(
    st.lists(st.tuples(*[st.floats(allow_nan=False, allow_infinity=False)] * 2), min_size=4),
    st.sampled_from([",", ";", "\t", " "]),
)
def test_every_float_comes_back_exactly(tmp_path_factory, rows, separator):
    lines = [
        separator.join([f"{a:.17e}", f"{b:.17e}", "ab"[i % 2]]) for i, (a, b) in enumerate(rows)
    ]
    (path := tmp_path_factory.mktemp("floats") / "table").write_text("\n".join(lines))
    np.testing.assert_array_equal(load(path).X, rows)
