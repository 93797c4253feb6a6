import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import io as matlab

from svmproblems import InputError
from svmproblems.exchange import SUFFIXES, Case, read_answer, read_case, write_case
from svmproblems.problems import underlying
from verify import suite
from verify.certificates.starts import suggested_start

HANDWRITTEN = {
    "model": "s3vm",
    "X_labeled": [[1, 2, 3], [4, 5, 7]],
    "y": [1, -1],
    "X_unlabeled": [[0, 1, 0]],
    "c1": 2,
    "c2": 0.5,
    "lam": 0.25,
    "lam1": 0.125,
}


def read(fields, tmp_path):
    (tmp_path / "case.json").write_text(json.dumps(fields))
    return read_case(tmp_path / "case.json")


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_every_case_of_the_suite_comes_back_bit_for_bit(suffix, tmp_path):
    for case in suite.cases(family=True):
        case = replace(case, start=suggested_start(case.problem, 0.5))
        write_case(tmp_path / f"case{suffix}", case)
        back = read_case(tmp_path / f"case{suffix}")
        assert back.notes == ()
        np.testing.assert_equal(back.fields, case.fields, err_msg=case.name)


def test_a_case_written_by_hand_gets_the_papers_variants(tmp_path):
    problem = read(HANDWRITTEN, tmp_path).problem
    assert (problem.c1, problem.lam, problem.n_coefficients) == (2, 0.25, 10)
    assert (problem.penalty, problem.penalise_intercept) == ("capped", True)


def test_spelling_and_julias_columns_do_not_change_the_case(tmp_path):
    fields = dict(HANDWRITTEN)
    for usual, hers in (("c1", "C1"), ("lam", "lambda"), ("lam1", "Lambda_1")):
        fields[hers] = fields.pop(usual)
    fields["XLabelled"] = np.transpose(fields.pop("X_labeled")).tolist()
    fields["X_unlabeled"] = np.transpose(fields["X_unlabeled"]).tolist()
    np.testing.assert_equal(read(fields, tmp_path).fields, read(HANDWRITTEN, tmp_path).fields)


def test_a_matlab_struct_with_sparse_matrices_is_a_case(tmp_path):
    from scipy.sparse import eye_array

    matlab.savemat(tmp_path / "case.mat", {"p": {**HANDWRITTEN, "G": eye_array(10).tocsc()}})
    case = read_case(tmp_path / "case.mat")
    assert case.problem.y.shape == (2,)
    assert (case.matrices["G"] == np.eye(10)).all()


SQUARE = {"model": "l01", "X": [[1, 2], [3, 4]], "y": [1, -1], "c": 1}


def test_a_square_matrix_in_json_is_never_turned_or_assumed_in_silence(tmp_path):
    assert '"layout": "columns"' in read(SQUARE, tmp_path).notes[0]
    declared = read(SQUARE | {"layout": "columns", "A": [[1, -2], [3, -4]]}, tmp_path)
    assert (declared.problem.X.tolist(), declared.notes) == ([[1, 3], [2, 4]], ())
    assert declared.matrices["A"].tolist() == [[1, 3], [-2, -4]]
    columns = {"X_labeled": SQUARE["X"], "X_unlabeled": [[5, 6, 7], [8, 9, 0]]}
    settled = read(HANDWRITTEN | columns, tmp_path).problem
    assert settled.X.tolist() == [[1, 3], [2, 4], [5, 8], [6, 9], [7, 0]]


@pytest.mark.parametrize(
    ("name", "version"),
    {
        **dict.fromkeys(["s3vm_easy", "s3vm_balance", "s3vm_penalty_l1", "l01_easy"], 1),
        **dict.fromkeys(["s3vm_squares", "s3vm_penalty_scad", "subproblem_slopes"], 2),
        **dict.fromkeys(["l01_norm_l2", "l01_row_costs"], 2),
    }.items(),
)
def test_only_a_case_that_version_1_cannot_hold_is_of_version_2(name, version, tmp_path):
    write_case(path := tmp_path / "case.json", suite.case(name))
    assert json.loads(path.read_text())["format_version"] == version


def test_a_stored_file_of_version_2_opens_whole():
    problem = read_case(Path(__file__).with_name("version_2") / "s3vm.json").problem
    assert (problem.loss, problem.penalty, problem.shape) == ("squared_hinge", "mcp", 2.5)
    assert problem.costs.tolist() == [2, 3, 0.5, 0]
    assert problem.penalty_term.slope.tolist() == [0.25, 0, 1]


@pytest.mark.parametrize("name", ["subproblem.mat", "s3vm.json", "l01.npz"])
def test_files_of_version_1_open_whole(name):
    case = read_case(path := Path(__file__).with_name("version_1") / name)
    assert (case.model, case.sigma) == (path.stem, 0.5 if case.model == "l01" else 0.1)
    assert underlying(case.problem).X[:3].tolist() == [[1, 2, 0.5], [3, -1, 2], [-2, 0.25, 4]]
    assert "".join(case.matrices) == ("A" if case.model == "l01" else "GADB")
    answer = read_answer(path.with_stem(f"{path.stem}.answer"), case.problem)
    assert answer.coefficients[:3].tolist() == [0, 0.25, 0.5]
    assert set(answer.multipliers) == {1}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"model": None}, "which model it poses"),
        ({"model": "svm"}, "model must be one of"),
        ({"lam1": None}, "no field lam1"),
        ({"c1": [1, 2, 3]}, "c1"),
        ({"lam": [1, 2]}, "lam must be one number"),
        ({"norm": "l2"}, "has no field norm"),
        ({"surfase": "linear"}, "has no field surfase"),
        ({"loss": "squared_hinge", "class_weight": [1, 2]}, "has no field class_weight"),
        ({"c1": -1}, "c1"),
        ({"y": [1, 0]}, "y"),
        ({"X_labeled": [[1, 2, 3], [4]]}, "array of real numbers"),
        ({"model": "subproblem"}, "no field w_bar"),
        ({"format_version": 3}, "upgrade svmverify"),
        ({"penalise_intercept": 2}, "true or false"),
    ],
)
def test_a_faulty_case_is_refused_with_its_name(change, message, tmp_path):
    with pytest.raises(InputError, match=rf"case\.json: .*{message}"):
        read(HANDWRITTEN | change, tmp_path)


def test_an_unknown_ending_writes_nothing(tmp_path):
    with pytest.raises(InputError, match=r"\.mat, \.npz, \.json"):
        write_case(tmp_path / "case.txt", Case(suite.case("l01_easy").problem))
    assert not list(tmp_path.iterdir())
