import io
import json

import numpy as np
import pytest
from scipy import io as matlab

from svmproblems import InputError, S3VMProblem, ZeroOneProblem
from svmproblems.exchange import answer_from, read_answer, write_answer

LINE = ZeroOneProblem([[1.0, 0.0], [0.0, 1.0]], [1, -1])
SURFACE = S3VMProblem(np.eye(3)[:2], [1, -1], np.ones((1, 3)))
W = [0.5, -1.25, 0.003]


def saved(save, *arguments, **fields):
    save(buffer := io.BytesIO(), *arguments, **fields)
    return buffer.getvalue()


def read(content, tmp_path, problem=LINE):
    (tmp_path / "answer").write_bytes(content.encode() if isinstance(content, str) else content)
    return read_answer(tmp_path / "answer", problem)


FORMS = {
    "column": "0.5\n-1.25\n3e-3\n",
    "row": "0.5,-1.25,0.003",
    "MATLAB -ascii": "   5.0000000e-01\r\n  -1.2500000e+00\r\n   3.0000000e-03\r\n",
    "title, header and gaps": "\ufeffMy answer\n\nw\n0.5\n\n-1.25\n0.003\n\n",
    "decimal commas": "0,5\n-1,25\n0,003\n",
    "decimal commas in a row": "0,5;-1,25;0,003;\n",
    "pandas": ",0\n0,0.5\n1,-1.25\n2,0.003\n",
    "R": '"","x"\n"1",0.5\n"2",-1.25\n"3",0.003\n',
    "names on the right": "value,name\n0.5,w1\n-1.25,w2\n0.003,b\n",
    "counter on the right": "w;k\n0,5;1\n-1,25;2\n0,003;3\n",
    "comments": "# name: w\n# type: matrix\n# rows: 3\n# columns: 1\n 0.5\n -1.25\n 0.003\n",
    "printed": "[ 0.5   -1.25\n  0.003]",
    "JSON list": json.dumps(W),
    "JSON w and b": json.dumps({"w": W[:2], "b": W[2]}),
    "npy": saved(np.save, W),
    "npz": saved(np.savez, x=W),
    "mat row": saved(matlab.savemat, {"w": W}),
    "mat column": saved(matlab.savemat, {"W": W, "iterations": 7}, oned_as="column"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_usual_form_gives_the_same_vector(form, tmp_path):
    assert read(FORMS[form], tmp_path).coefficients.tolist() == W


V73 = b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM" + bytes(400)
FAULTS = {
    "short": ("0.5\n1\n", "2 entries, but the case needs 3"),
    "matrix": (saved(np.save, np.ones((3, 3))), "must be a vector"),
    "NaN": ("0.5\nNaN\n1\n", "NaN or infinite"),
    "infinite": ("0.5\n-Inf\n1\n", "NaN or infinite"),
    "null": ("[0.5, null, 1]", "NaN or infinite"),
    "complex": (saved(np.save, np.array(W) * 1j), "real numbers"),
    "words": ("0.5\nten\n1\n", "line 2 holds"),
    "two columns": ("0.5 2\n1.5 3\n7 4\n", "2 columns"),
    "first is missing": ("#N/A\n0.5\n1\n2\n", "line 1 holds '#N/A'"),
    "intercept first": ("(Intercept),1\nx1,0.5\nx2,4\n", "must come last"),
    "w twice": ('{"w": [1, 2, 3], "w": [3, 2, 1]}', "gives w twice"),
    "empty": (" \n", "empty"),
    "cut mat": (FORMS["mat row"][:-9], "MATLAB file"),
    "cut npz": (FORMS["npz"][:-30], "an .npz file"),
    "cut npy": (FORMS["npy"][:-3], "NumPy file"),
    "cut JSON": (FORMS["JSON w and b"][:-3], "JSON"),
    "cut list": ("[0.5, -1.25, 0.0", "cut short"),
    "cut v7.3": (V73, "MATLAB file"),
    "pickle": (saved(np.save, np.array(W, dtype=object)), "NumPy file|object"),
    "no w": ('{"x": [1, 2, 3], "z": [1, 2, 3]}', "no field w"),
    "another model": (json.dumps({"model": "s3vm", "w": W}), "but the case poses"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_answer_is_refused_in_one_line(fault, tmp_path):
    content, message = FAULTS[fault]
    with pytest.raises(InputError, match=message) as raised:
        read(content, tmp_path)
    assert "\n" not in str(raised.value)


def test_a_surface_is_packed_row_by_row():
    given = {"Q": [[1, 2, 3], [2, 4, 5], [3, 5, 6]], "b": [7, 8, 9], "c": 10}
    assert answer_from(given, SURFACE).coefficients.tolist() == list(range(1, 11))
    with pytest.raises(InputError, match="symmetric"):
        answer_from(given | {"Q": np.triu(given["Q"])}, SURFACE)


def test_the_papers_multipliers_change_sign():
    surface = answer_from({"w": np.ones(10), "s1": [-1, -2], "s2": [-3], "s3": [0]}, SURFACE)
    assert surface.multipliers.tolist() == [1, 2, 3, 0]
    assert answer_from({"w": W, "lambda": [-1, -2]}, LINE).multipliers.tolist() == [1, 2]


PARTS = {"Q": [[1, 2, 3], [2, 4, 5], [3, 5, 6]], "b": [7, 8, 9], "c": 10}


@pytest.mark.parametrize(
    ("problem", "given", "name"),
    [
        (SURFACE, {"w": [1, 2, 4, 3, 5, 6, 7, 8, 9, 10], **PARTS}, "Q"),
        (SURFACE, {"w": [1, 2, 3, 4, 5, 6, 7, 8, 0, 10], **PARTS}, "b"),
        (SURFACE, {"w": np.ones(10), "c": -1}, "c"),
        (LINE, {"w": W, "b": 1.0}, "b"),
        (LINE, {"w": W, "coefficients": W[::-1]}, "coefficients"),
    ],
)
def test_an_answer_that_contradicts_itself_is_refused(problem, given, name):
    with pytest.raises(InputError, match=f"contradicts itself: {name} differs"):
        answer_from(given, problem)


def test_copies_that_agree_and_a_workspaces_other_variables_are_accepted():
    w = np.arange(1.0, 11)
    assert answer_from({"w": w, **PARTS}, SURFACE).coefficients.tolist() == w.tolist()
    assert answer_from({"w": w, "C": 5, "B": np.ones(3)}, SURFACE).coefficients[-1] == 10


def test_the_objective_and_the_assignment_are_kept_as_claims(tmp_path):
    claimed = answer_from({"x": np.ones(10), "Objective": 2.5, "assignment": [False]}, SURFACE)
    write_answer(tmp_path / "answer.mat", SURFACE, claimed)
    back = read_answer(tmp_path / "answer.mat", SURFACE)
    assert (back.objective, back.assignment.tolist()) == (2.5, [-1])
    assert answer_from({"w": W, "objective": [3, 2, 1]}, LINE).objective is None
    with pytest.raises(InputError, match="assignment must hold"):
        answer_from({"w": np.ones(10), "assignment": [2]}, SURFACE)
