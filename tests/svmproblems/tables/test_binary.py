import gzip
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import savemat

from svmproblems import InputError

X = np.array([[1.5, 0, 3], [4, 5, 0], [7, 8, 9], [0, 1, 2]])
Y = np.array([-1, 1, np.nan, 1])
WORDS = np.array(["no", "yes", "", "yes"])
ROWS = [["a", "b", "c", "kind"], *([*x, w or None] for x, w in zip(X, WORDS, strict=True))]


def saved(save, **arrays):
    buffer = io.BytesIO()
    save(buffer, arrays) if save is savemat else save(buffer, **arrays)
    return buffer.getvalue()


def workbook(merge=None, **sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    if merge:
        sheet.merge_cells(merge)
    book.save(buffer)
    return buffer.getvalue()


def assert_clean(data):
    assert (data.X.tolist(), data.y.tolist()) == (X.tolist(), [-1, 1, 0, 1])


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed, savemat])
@pytest.mark.parametrize(
    "arrays",
    [
        {"X": X, "y": Y},
        {"X": X, "y": Y[:, None], "weights": np.ones(4)},
        {"X": X.T, "Y": Y},
        {"fea": X, "outcome": WORDS},
        {"table": np.column_stack([X, Y])},
    ],
)
def test_arrays(save, arrays, read):
    assert_clean(read(saved(save, **arrays)))


def test_other_layouts(read):
    assert_clean(read(saved(savemat, X=sparse.csc_array(X), y=WORDS.astype(object))))
    assert_clean(read(saved(np.save, arr=np.column_stack([Y, X])), label=1))
    assert_clean(read(saved(np.savez, X=X, y=np.ones(4), truth=Y), label="truth"))
    named = read(saved(np.savez, X=X, y=WORDS.astype("S"), feature_names=["a", "b", "c"]))
    assert named.feature_names == ("a", "b", "c")
    case = read(saved(savemat, X_labeled=X[:2], y=Y[:2], X_unlabeled=X[2:]))
    assert case.y.tolist() == [-1, 1, 0, 0]


@pytest.mark.parametrize("unlabeled", [X[:2], X[:2].T])
@pytest.mark.parametrize("name", ["X", "X_labeled"])
def test_unlabeled_rows_follow_the_labeled_ones(name, unlabeled, read):
    data = read(saved(savemat, **{name: X}, y=WORDS.astype(object), XUnlabelled=unlabeled))
    assert (data.X.tolist(), data.y.tolist()) == (
        [*X.tolist(), *X[:2].tolist()],
        [-1, 1, 0, 1, 0, 0],
    )
    assert bool(data.notes) == (unlabeled.shape[1] != 3)


def test_arrays_that_are_not_read_are_named(read):
    assert read(saved(np.savez, X=X, y=Y, X_test=X)).notes == ("Read X and y, and not X_test.",)


@pytest.mark.filterwarnings("ignore:.*infer_string")  # when matio is imported
@pytest.mark.parametrize("version", ["v7", "v7.3"])
@pytest.mark.parametrize(
    "variables",
    [
        {"X": X, "y": Y},
        {"X": sparse.csc_array(X), "y": WORDS.astype("T")},
        {"data": {"X": X, "y": Y}, "note": np.array(["a string"], dtype="T")},
        {"X": X, "y": Y, "results": pd.DataFrame({"error": [0.5, 0.25]})},
    ],
)
def test_matlabs_versions_and_objects(version, variables, read, tmp_path):
    import matio

    matio.save_to_mat(tmp_path / "data.mat", variables, version=version)
    assert_clean(read(gzip.compress((tmp_path / "data.mat").read_bytes())))


def test_a_formula_matters_only_where_it_is_used_and_has_no_value(read):
    with_sums = workbook(data=[[*ROWS[0], "sum"], *([*row, "=A2+B2"] for row in ROWS[1:])])
    assert_clean(read(with_sums, drop=("sum",)))
    # As Excel stores a formula that gave empty text.
    source = zipfile.ZipFile(io.BytesIO(workbook(data=[*ROWS[:3], [*X[2], '=""'], ROWS[4]])))
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b'<c r="D4"', b'<c r="D4" t="str"'))
    assert_clean(read(buffer.getvalue()))


def test_workbooks(read):
    assert_clean(read(workbook(data=ROWS)))
    assert_clean(read(workbook(notes=[["About"], ["this"]], data=[["Title"], [], *ROWS])))
    assert_clean(read(workbook("A1:D1", data=[["Title"], *ROWS])))
    assert_clean(read(workbook(old=ROWS[:3], new=ROWS), sheet="New"))


def test_a_merged_label_holds_for_all_its_rows(read):
    assert read(workbook("D3:D4", data=ROWS)).y.tolist() == [-1, 1, 1, 1]


def other_zip():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("content.xml", "")
    return buffer.getvalue()


REFUSED = {
    "several sheets .*'old', 'new'": workbook(old=ROWS, new=ROWS),
    "row 6, column 'a' is a formula": workbook(data=[*ROWS, ["=1+1", 2, 3, "no"]]),
    "pickled objects": saved(np.savez, X=X, y=WORDS.astype(object)),
    "holds: X_train 4x3, X_test 4x3": saved(np.savez, X_train=X, X_test=X),
    "needs a numeric matrix": saved(np.savez, X=X * 1j, y=Y),
    "4 rows, but y has 2 labels": saved(np.savez, X=X, y=Y[:2]),
    "cannot be read as a workbook or an .npz": saved(np.savez, X=X, y=Y)[:200],
    "cannot be read as a MATLAB": saved(savemat, X=X, y=Y)[:200],
    "X_unlabeled must have 3 columns": saved(np.savez, X=X, y=Y, X_unlabeled=np.ones((2, 4))),
    "holds: a.X 4x3, a.y 1x4, b.X": saved(savemat, a={"X": X, "y": Y}, b={"X": X, "y": Y}),
    "old .xls": b"\xd0\xcf\x11\xe0\xa1\xb1",
    "zip archive": other_zip(),
}


@pytest.mark.parametrize("message", REFUSED)
def test_unusable_files_are_refused_with_the_cause(message, read):
    with pytest.raises(InputError, match=message):
        read(REFUSED[message])
