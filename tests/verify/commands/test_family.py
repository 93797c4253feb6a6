"""The sibling models through export, check and compare."""

import json
from pathlib import Path

import numpy as np
import pytest

from svmproblems.exchange import read_case
from verify.models.small_rows import small_rows

QUICK = "--time-limit 0 --effort 0.05"


@pytest.fixture
def table(run):
    X, y = small_rows(0, 40, 3)
    y[:4], weights = 1, np.resize([1, 2, 0.5], 40)
    rows = [
        f"{a},{b},{w},{c},{label:+.0f}" for (a, b, c), w, label in zip(X, weights, y, strict=True)
    ]
    Path("t.csv").write_text("\n".join(["a,b,Weight,c,class", *rows]))
    return X, y, weights


def exported(run, options):
    outcome = run(f"export t.csv --out case.json --no-standardise {options}")
    assert outcome.code == 0, outcome.err
    return read_case("case.json").problem


def test_a_column_of_weights_and_class_weights_become_costs(run, table):
    X, y, weights = table
    problem = exported(run, "--model l01 --weights weight --c 2 --class-weights 1:3")
    np.testing.assert_array_equal(problem.X, X)
    np.testing.assert_allclose(problem.c, 2 * weights * np.where(y > 0, 3, 1))
    balanced = exported(run, "--model l01 --weights 3 --class-weights balanced").c
    assert [balanced[y > 0].sum(), balanced[y < 0].sum()] == pytest.approx([weights.sum() / 2] * 2)


def test_weights_follow_their_rows_and_hidden_classes_set_no_cost(run, table):
    X, _, weights = table
    problem = exported(run, "--model s3vm --weights Weight --class-weights 1:3")
    of_rows = weights[[X[:, 0].tolist().index(a) for a in problem.X[:, 0]]]
    factors = np.append(np.where(problem.y > 0, 3, 1), np.full(problem.n_unlabeled, 0.1))
    np.testing.assert_allclose(problem.costs, of_rows * factors)


def test_penalty_factors_become_slopes(run, table):
    options = "--model s3vm --drop weight --lam1 1 --penalty-factor A=0 --penalty-factor c=2"
    assert exported(run, options).lam1.tolist() == [0, 0, 0, 1, 2, 4, 0, 1, 2, 1]
    assert exported(run, f"{options} --surface diagonal").lam1.tolist() == [0, 1, 4, 0, 1, 2, 1]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("export t.csv --out c.json --norm l2", "--norm is not a setting of the subproblem (18)"),
        ("compare t.csv --model l01 --loss squares", "--loss is not a setting of the L0/1"),
        ("compare t.csv --model l01 --penalty-factor a=2", "the S3VM alone"),
        ("compare t.csv --penalty log", "needs shape"),
        ("compare t.csv --shape 3", "takes no shape"),
        ("compare t.csv --weights a", "column 'a' is no weight"),
        ("compare t.csv --weights wieght", "there is no column"),
        ("compare t.csv --weights class --label class", "is the label"),
        ("compare t.csv --penalty-factor z=2", "there is no feature 'z'"),
        ("compare heart --weights age", "built-in data set"),
        ("export --suite cases --loss squares", "pass --family"),
        ("check case.json w.txt --family", "chooses from the suite"),
    ],
)
def test_an_option_that_cannot_be_followed_is_one_line(run, table, line, message):
    outcome = run(line)
    assert outcome.code == 2
    assert message in outcome.err


def test_the_two_norm_is_exported_and_checked_under_its_own_name(run):
    case = {"model": "l01", "X": [[-2], [2], [3]], "y": [-1, 1, 1], "c": [1, 2, 3], "norm": "l2"}
    Path("case.json").write_text(json.dumps(case))
    Path("answer.json").write_text('{"w": [0.5, 0], "objective": 0.125}')
    outcome = run("check case.json answer.json --html report.html")
    assert outcome.code == 0
    assert "(9), in Yang and Gao's numbering: c=[3 values from 1 to 3], norm=l2" in outcome.text
    assert "(12)" not in outcome.text
    assert "[3 values from 1 to 3]" in Path("report.html").read_text("utf-8")
    written = run("export iris --model l01 --norm l2 --out c.mat")
    assert "which poses the ℓ2 L0/1-SVM (9)" in written.text


def test_compare_says_what_cannot_take_a_variant_and_judges_the_rest(run, table):
    options = "--weights weight --penalty scad --loss squared_hinge --norm l2 --exact 1"
    outcome = run(f"compare t.csv {options} --effort 0.05 --predictions p.csv")
    assert outcome.code == 0, outcome.out
    caveats = " ".join(outcome.report["caveats"])
    assert "Left out: DCA with sGS-ADMM" in caveats
    assert outcome.report["sections"][0]["audits"][0]["lower_bound"] > 0
    assert "the classifier does not take" in caveats
    assert "follow --norm, add --model l01" in caveats
    assert [section["title"] for section in outcome.report["sections"]] == ["S3VM", "ℓ2 L0/1-SVM"]
    assert "(12)" not in outcome.text
    assert "penalty=scad, shape=3.7, loss=squared_hinge" in outcome.text
    assert len(Path("p.csv").read_text().splitlines()) == 41


@pytest.mark.parametrize(
    ("options", "setting", "value"),
    [("--model s3vm --loss squares", "loss", "squares"), ("--model l01 --norm l2", "norm", "l2")],
)
def test_the_predictions_come_from_the_variant(run, table, options, setting, value):
    outcome = run(f"compare t.csv --drop weight {options} {QUICK} --predictions p.csv")
    assert outcome.code == 0, outcome.out
    assert outcome.report["sections"][-1]["settings"][setting] == value
