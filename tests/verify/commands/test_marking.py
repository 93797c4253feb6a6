"""A folder of submissions: every file has a row, and no output replaces one of them."""

import csv
import json
import os
import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from svmproblems.exchange import Answer, write_answer, write_case
from verify import suite
from verify.checking.judge import Judge
from verify.diagnosis.updates import sgs_admm
from verify.mutants import trials

CASE = suite.case("subproblem_small_sigma")


@pytest.fixture
def submit(run):
    """Hand in the right answer to case.json under these names, in the folder `class`."""
    write_case("case.json", CASE)
    w = trials.reference_answer(CASE).coefficients

    def submit(*names):
        for name in names:
            (path := Path("class", name)).parent.mkdir(parents=True, exist_ok=True)
            path.write_text("\n".join(map(str, w)))

    return submit


def verdicts(outcome):
    return {row[0]: row[1] for row in outcome.report["sections"][-1]["tables"][0]["rows"]}


def marks(path="marks.csv"):
    return list(csv.reader(Path(path).read_text("utf-8-sig").splitlines()))[1:]


def test_every_file_has_a_row_in_every_output(run, submit):
    right = ["__rob__.txt", "vic v1.2", ".una.txt", "__team/w.txt", "~$am.txt", "Zoë 王.m"]
    submit(*right)
    Path("class/tess.pdf").write_bytes(b"%PDF-1.7\n\xe2\xe3\x00\x01")
    Path("class/.DS_Store").write_bytes(b"\0\0\0\1Bud1")
    Path("class/._vic v1.2").write_bytes(b"\0\5\26\7")
    Path("class/nothing").mkdir()
    Path("class/gone.txt").symlink_to("nowhere")
    Path("class/loop").symlink_to(".")
    os.mkfifo("class/pipe")
    shutil.move("case.json", "class")
    outcome = run("check class/case.json class --csv marks.csv --html marks.html")
    expected = (
        dict.fromkeys(right, "pass")
        | dict.fromkeys(["tess.pdf", "nothing", "gone.txt", "loop", "pipe"], "FAIL")
        | dict.fromkeys([".DS_Store", "._vic v1.2", "case.json"], "skipped")
    )
    assert verdicts(outcome) == {row[0]: row[1] for row in marks()} == expected
    page = Path("marks.html").read_text("utf-8")
    for name, verdict in expected.items():
        assert f"{name} {verdict}" in outcome.text
        assert f">{name}</" in page
    assert "(6 pass, 5 fail, 3 skipped)" in outcome.text


def test_each_file_for_a_folder_of_cases_has_a_row(run, submit):
    Path("cases").mkdir()
    for name in ("a", "a.b"):
        shutil.copy("case.json", f"cases/{name}.json")
    submit("A.txt", "a.v2.sol", "a.b.txt", "other.txt")
    Path("class/a.log").write_text("converged after a while")
    outcome = run("check cases class")
    passed = dict.fromkeys(["A.txt", "a.v2.sol", "a.b.txt"], "pass")
    assert verdicts(outcome) == passed | {"a.log": "skipped", "other.txt": "skipped"}
    assert outcome.code == 0
    shutil.copy("report.json", "cases")
    assert verdicts(run("check cases class")) == verdicts(outcome)


def test_a_trace_with_no_answer_is_not_a_pass(run, submit):
    submit("ann.txt")
    for name, formulas in (("right", {}), ("wrong", sgs_admm.THRESHOLD.formulas)):
        trace = trials.trace(CASE, formulas)
        write_answer(f"class/{name}.npz", CASE.problem, Answer(None, trace=trace))
    outcome = run("check case.json class")
    assert verdicts(outcome) == {
        "ann.txt": "pass",
        "right.npz": "INCONCLUSIVE",
        "wrong.npz": "FAIL",
    }
    assert "no final coefficients" in outcome.text


def test_an_internal_error_on_one_file_leaves_the_others_marked(run, submit, monkeypatch):
    submit("ann.txt")
    np.savetxt("class/bob.txt", np.zeros(10))
    real = Judge.check
    monkeypatch.setattr(
        Judge, "check", lambda *args: real(*args) if args[2].coefficients.any() else 1 / 0
    )
    assert verdicts(run("check case.json class")) == {"ann.txt": "pass", "bob.txt": "INCONCLUSIVE"}


@pytest.mark.parametrize("table", ["marks.csv", "marks.xlsx"])
def test_the_marks_may_be_written_inside_the_folder_twice(table, run, submit):
    submit("ann.txt", "zoë.txt")
    line = f"check case.json class --csv class/{table} --html class/marks.html"
    first, second = run(line), run(line)
    assert (first.code, second.code) == (0, 0)
    assert verdicts(first) == verdicts(second) == {"ann.txt": "pass", "zoë.txt": "pass"}
    Path("class/old.json").write_bytes(Path("report.json").read_bytes())
    later = run("check case.json class")
    assert later.code == 0
    assert {verdicts(later)[name] for name in (table, "marks.html", "old.json")} == {"skipped"}


def test_marks_that_she_has_added_to_are_not_replaced(run, submit):
    submit("ann.txt")
    assert run("check case.json class --csv class/marks.csv").code == 0
    path = Path("class/marks.csv")
    path.write_bytes(hers := path.read_bytes().replace(b"finding", b"finding,points"))
    assert run("check case.json class --csv class/marks.csv").code == 2
    assert path.read_bytes() == hers


def test_a_spreadsheet_shows_each_name_as_it_is(run, submit):
    submit("007", "=1+1", "may1", "zoë.txt")
    run("check case.json class --csv marks.csv")
    assert Path("marks.csv").read_bytes().startswith(b"\xef\xbb\xbfanswer,")
    assert [row[0] for row in marks()] == ["./007", "'=1+1", "./may1", "zoë.txt"]
    run("check case.json class --csv marks.xlsx")
    names, _, objectives, _ = openpyxl.load_workbook("marks.xlsx").active.iter_cols(min_row=2)
    assert [cell.value for cell in names] == ["007", "=1+1", "may1", "zoë.txt"]
    assert {cell.data_type for cell in names} == {"s"}
    assert {cell.data_type for cell in objectives} == {"n"}


def test_a_name_that_is_not_text_is_marked(run, submit):
    submit(os.fsdecode(b"ren\xe9.txt"), "bell\a\nbob.txt")
    outcome = run("check case.json class --csv marks.xlsx --html marks.html")
    assert (outcome.code, len(verdicts(outcome))) == (0, 2)
    assert "bell\\x07\\nbob.txt pass" in outcome.text


@pytest.mark.parametrize(
    "line",
    [
        "check case.json class --csv class/ann.txt",
        "check case.json class --html class/essay.html",
        "check case.json class/ann.txt --html class/../case.json",
        "check case.json class/ann.txt --csv hard",
        "check case.json class --csv soft",
        "check case.json class --csv new --html alias/../new",
        "check case.json class --csv class/new --html alias/new",
        "compare data.csv --predictions hard.csv",
        "compare data.csv --html ./data.csv",
        "export data.json --out soft.json",
        "reproduce data.csv --markdown hard.csv",
        "reproduce iris --journal trials --csv ./trials",
        "selftest --html report.json",
    ],
)
def test_no_output_replaces_an_input_or_another_output(line, run, submit):
    submit("ann.txt")
    Path("class/essay.html").write_text("<!DOCTYPE html><p>My essay")
    Path("data.csv").write_text("1,2,a\n2,1,b\n3,3,a\n0,1,b\n")
    Path("data.json").write_text(json.dumps({"X": [[1], [2]], "y": [1, -1]}))
    for name, target in (("hard", "class/ann.txt"), ("hard.csv", "data.csv")):
        Path(name).hardlink_to(target)
    for name, target in (("soft", "class/ann.txt"), ("soft.json", "data.json"), ("alias", "class")):
        Path(name).symlink_to(target)

    def contents():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    before, outcome = contents(), run(line)
    assert outcome.code == 2
    assert "is an input" in outcome.err or "two outputs" in outcome.err
    assert contents() == before
