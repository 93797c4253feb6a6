import csv
import json
from pathlib import Path

import numpy as np
import pytest
import scipy.io

from examples.gallery import lasso
from verify.testing import assert_correct, check

DATA = lasso.data(np.random.default_rng(0))
MODEL = """
import json
import pathlib, cvxpy as cp, numpy as np, cvxmodels
data = json.loads(pathlib.Path("data.json").read_text())
A, b, lam = np.array(data["A"]), np.array(data["b"]), data["lam"]
x, z = cp.Variable(20, name="x"), cp.Variable(20, name="z")
terms = {"fit": cp.sum_squares(A @ x - b) / 2, "l1": lam * cp.norm1(z)}
lasso = cvxmodels.Splitting(terms, coupling={"u": x - z}, order=["x", "z", "u"])
same = cp.Problem(cp.Minimize(terms["fit"] + lam * cp.norm1(x)))
other = cp.Problem(cp.Minimize(terms["fit"] + 2 * lam * cp.norm1(x)))
print("loaded")
"""


def traced(times=1.0):
    start = dict(zip("xzu", np.random.default_rng(1).normal(size=(3, 20)), strict=True))
    return lasso.solve(**DATA | {"lam": times * DATA["lam"]}, start=start, sigma=2.5, count=10)


def save(path, times=1.0):
    columns = {name: np.transpose([each[name] for each in traced(times)]) for name in "xzu"}
    scipy.io.savemat(path, columns | {"rho": 2.5})


@pytest.fixture
def run(run):
    Path("model.py").write_text(MODEL)
    Path("data.json").write_text(json.dumps({k: np.array(v).tolist() for k, v in DATA.items()}))
    save("right.mat")
    save("wrong.mat", 2.5)
    return run


def test_a_trace_file_gets_the_usual_reports(run):
    assert run("check model.py:lasso right.mat --original same").code == 0
    assert run("check model.py:lasso right.mat --original other").code == 1
    outcome = run("check model.py:lasso wrong.mat --html page.html")
    said = "z: the l1 term is weighted 2.5 times, which is σ"
    assert (outcome.code, outcome.text.count(said), "loaded\n" in outcome.out) == (1, 1, False)
    assert said in Path("page.html").read_text(encoding="utf-8")
    assert outcome.report["sections"][0]["audits"][0]["slips"][0]["factors"] == {"l1": 2.5}


def test_a_folder_is_marked(run):
    Path("class").mkdir()
    save("class/ann.mat")
    save("class/bob.mat", 2.5)
    Path("class/cy.txt").write_text("1 2 3")
    for _ in range(2):
        assert run("check model.py:lasso class --csv class/marks.csv").code == 1
    rows = list(csv.reader(Path("class/marks.csv").read_text(encoding="utf-8").splitlines()))[1:]
    assert [row[1] for row in rows] == ["pass", "FAIL", "FAIL"]
    assert "which is σ" in rows[1][3]
    assert "lacks x, z, u" in rows[2][3]


@pytest.mark.parametrize("kept", ["model.py", "right.mat", "data.json"])
def test_no_output_replaces_what_was_read(run, kept):
    before = Path(kept).read_bytes()
    assert run(f"check model.py:lasso right.mat --html {kept}").code == 2
    assert Path(kept).read_bytes() == before


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("model.py right.mat", "model.py:NAME"),
        ("model.py:nothing right.mat", "has no attribute 'nothing'"),
        ("model.py:A right.mat", "needs a Splitting or a DCProgram, not ndarray"),
        ("absent.py:lasso right.mat", "there is no file absent.py"),
        ("model.py:lasso data.json", "data.json: the trace lacks x, z, u"),
        ("model.py:lasso right.mat --exact 1", "not for a declared method"),
        ("model.py:lasso right.mat --original none", "defines no none"),
    ],
)
def test_bad_input_gets_one_line(run, line, said):
    outcome = run(f"check {line}")
    assert (outcome.code, said in outcome.err) == (2, True)


def test_the_assertion(run):
    assert_correct(lasso.declare(**DATA), traced())
    assert check("model.py:lasso", "wrong.mat").slips[0].factors == {"l1": 2.5}
    with pytest.raises(AssertionError, match="the l1 term is weighted"):
        assert_correct(lasso.declare(**DATA), traced(2.5))
