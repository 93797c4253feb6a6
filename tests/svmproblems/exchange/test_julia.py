"""Files laid out as MAT.jl's `matwrite` lays them out, written here with h5py alone."""

import h5py
import numpy as np

from svmproblems.exchange import read_answer, read_case


def matwrite(path, variables):
    """Julia's arrays go by columns, and its vectors and numbers have one axis."""

    def write(parent, name, value):
        if isinstance(value, dict):
            node, kind = parent.create_group(name), "struct"
            for field, item in value.items():
                write(node, field, item)
        elif isinstance(value, list):
            store = parent.file.require_group("#refs#")
            links = [write(store, str(len(store)), item).ref for item in value]
            node, kind = parent.create_dataset(name, data=links, dtype=h5py.ref_dtype), "cell"
        elif isinstance(value, str):
            codes = np.array([[ord(letter)] for letter in value], np.uint16)
            node, kind = parent.create_dataset(name, data=codes), "char"
            node.attrs["MATLAB_int_decode"] = np.int32(2)
        else:
            data = np.atleast_1d(np.asarray(value, float)).T
            node, kind = parent.create_dataset(name, data=data), "double"
        node.attrs["MATLAB_class"] = np.bytes_(kind)
        return node

    with h5py.File(path, "w", userblock_size=512) as file:
        for name, value in variables.items():
            write(file, name, value)
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124, b"\0") + b"\0\2IM")
    return path


def test_a_square_case_and_an_answer_with_a_trace(tmp_path):
    X, w = np.array([[1.0, 2], [3, 5]]), np.arange(6.0)
    data = {"X_labeled": X, "y": np.array([1, -1]), "X_unlabeled": X + 1}
    weights = {"c1": 2, "c2": 0.5, "lam": 0.25, "lam1": 0.125}
    case = read_case(matwrite(tmp_path / "case.mat", {"model": "s3vm", **data, **weights}))
    assert (case.problem.X.tolist(), case.notes) == ([[1, 2], [3, 5], [2, 3], [4, 6]], ())
    fields = {"w": w, "objective": 1.5, "trace": [{"w": -w}, {"w": w}]}
    answer = read_answer(matwrite(tmp_path / "answer.mat", fields), case.problem)
    assert (answer.coefficients.tolist(), answer.objective) == (w.tolist(), 1.5)
    assert answer.trace[0].w.tolist() == (-w).tolist()
