import csv
import json
import sys
from pathlib import Path

import numpy as np
import pytest

from svmproblems.exchange import Answer, read_case, write_answer, write_case
from verify import suite
from verify.diagnosis.updates import sgs_admm
from verify.mutants import trials

EXAMPLE = Path(__file__).parents[3] / "examples" / "my_solver.py"


@pytest.fixture
def w(run, monkeypatch):
    """The right answer to case.json, which is in the current folder."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    case = suite.case("subproblem_small_sigma")
    write_case("case.json", case)
    return trials.reference_answer(case).coefficients


@pytest.mark.parametrize("suffix", ["mat", "npz", "json"])
@pytest.mark.parametrize("model", ["subproblem", "s3vm", "l01"])
def test_an_exported_case_passes_its_answer_and_fails_another(model, suffix, run):
    assert run(f"export iris --model {model} --out case.{suffix}").code == 0
    case = read_case(f"case.{suffix}")
    assert set(case.matrices) == ({"A"} if model == "l01" else set("GADB"))
    right = trials.reference_answer(case).coefficients
    np.savetxt("right.txt", right)
    np.save("wrong.npy", 1.02 * right)
    passed, failed = run(f"check case.{suffix} right.txt"), run(f"check case.{suffix} wrong.npy")
    assert (passed.code, passed.report["verdict"], passed.report["data"]["rows"]) == (
        0,
        "pass",
        100,
    )
    assert (failed.code, failed.report["verdict"]) == (1, "fail")


def test_a_trace_gets_its_iteration_block_equation_and_values(run, w):
    case = read_case("case.json")
    trace = trials.trace(case, sgs_admm.THRESHOLD.formulas)
    write_answer("trace.npz", case.problem, Answer(None, trace=trace))
    np.savetxt("w.txt", w)
    outcome = run("check case.json w.txt --trace trace.npz --html page.html")
    assert outcome.code == 1
    assert "iteration 1, the z update (33): expected z[" in outcome.text
    assert "a threshold without 1/σ" in outcome.text
    assert "a threshold without 1/σ" in Path("page.html").read_text("utf-8")


def test_exact_grades_the_answer(run):
    write_case("line.json", case := suite.case("l01_separable"))
    np.savetxt("w.txt", trials.reference_answer(case).coefficients)
    audit = run("check line.json w.txt --exact 20").report["sections"][0]["audits"][0]
    assert audit["grade"].endswith("; global")


def test_a_class_is_marked_in_one_table(run, w):
    Path("class").mkdir()
    np.savetxt("class/ann.txt", w)
    np.savetxt("class/=bob.csv", w.round(3))
    np.savetxt("class/cy.txt", w[1:])
    Path("class/essay.pdf").touch()
    outcome = run("check case.json class --csv marks.csv")
    marks = {row[0]: row[1:] for row in csv.reader(Path("marks.csv").read_text().splitlines())}
    assert outcome.code == 1
    assert marks["ann.txt"][0] == "pass"
    assert marks["'=bob.csv"][::2] == ["FAIL", "a file saved with too few digits"]
    assert "9 entries" in marks["cy.txt"][2]
    assert "essay.pdf" in outcome.out


def test_a_suite_passes_only_when_every_case_is_answered(run):
    assert run("export --suite cases --model s3vm --format npz").code == 0
    Path("answers").mkdir()
    for path in Path("cases").iterdir():
        np.save(f"answers/{path.stem}", trials.reference_answer(read_case(path)).coefficients)
    assert run("check cases answers").code == 0
    Path("answers/s3vm_wide.npy").unlink()
    outcome = run("check cases answers")
    assert (outcome.code, "no answer file" in outcome.text) == (1, True)


def test_the_example_solver_passes_the_suite(run, w):
    Path("copied_solver.py").write_text(EXAMPLE.read_text())
    outcome = run("check --solver copied_solver:solve")
    assert (outcome.code, outcome.err) == (0, "")
    assert f"{len(suite.cases('subproblem'))} pass" in outcome.out


@pytest.mark.parametrize(
    ("name", "body", "finding"),
    [
        ("raises", "1 / 0", "raised ZeroDivisionError: division by zero (raises.py, line 2)"),
        ("exits", "raise SystemExit(0)", "raised SystemExit"),
        ("short", "return [1.0]", "1 entries"),
        ("silent", "pass", "the answer is None"),
        ("wordy", "return 'done'", "real numbers"),
        ("overflows", "return [float('nan')] * 10", "NaN"),
    ],
)
def test_a_broken_solver_is_a_finding(name, body, finding, run, w):
    Path(f"{name}.py").write_text(f"def solve(sub):\n    {body}\n")
    outcome = run(f"check case.json --solver {name}.py:solve")
    assert (outcome.code, outcome.err) == (1, "")
    assert finding in outcome.text


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("check case.json short.txt", "9 entries, but the case needs 10"),
        ("check case.json nan.json", "NaN"),
        ("check case.json missing.txt", "missing.txt"),
        ("check short.txt case.json", "which model it poses"),
        ("check case.json", "name a CASE and an ANSWER"),
        ("check case.json w.txt --csv w.txt", "is an input"),
        ("check --solver CLARABEL", "module:function"),
        ("check --solver no_such_module:solve", "cannot load"),
        ("export iris", "--out FILE"),
        ("export iris --out case.csv", ".mat, .npz, .json"),
        ("export iris --out nowhere/case.mat", "no folder"),
        ("export --suite w.txt", "cannot make the folder"),
    ],
)
def test_bad_input_gets_one_line(line, message, run, w):
    np.savetxt("w.txt", w)
    np.savetxt("short.txt", w[1:])
    Path("nan.json").write_text(json.dumps({"w": [np.nan, *w[1:]]}))
    code, out, err, report = run(line)
    assert (code, out, report, err.count("\n")) == (2, "", False, 1)
    assert message in err
