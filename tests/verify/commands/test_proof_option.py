import json
from pathlib import Path

from verify import proof as checker

CASE = {"model": "l01", "X": [[-2.0], [2.0]], "y": [-1, 1], "c": 1.0}


def saved(**documents):
    for name, document in documents.items():
        Path(f"{name}.json").write_text(json.dumps(document))


def proved(report):
    return [audit["proved"] for section in report["sections"] for audit in section["audits"]]


def test_check_proves_a_pass_and_a_fail_about_the_users_own_files(run, capsys):
    saved(case=CASE, right={"w": [0.5], "b": 0}, wrong=[0.6, 0])
    for name, code, word in (("right", 0, "PASS"), ("wrong", 1, "FAIL")):
        done = run(f"check case.json {name}.json --proof proof.json")
        assert (done.code, proved(done.report)) == (code, [True])
        assert "Proved in exact arithmetic" in done.text
        assert checker.main(["case.json", f"{name}.json", "proof.json"]) == 0
        assert word in capsys.readouterr().out
    assert checker.main(["case.json", "right.json", "proof.json"]) == 1
    assert not Path("proof.case.json").exists()


def test_files_that_the_checker_cannot_read_are_written_again_beside_the_proof(run):
    saved(case=CASE)
    Path("w.txt").write_text("0.5\n0\n")
    assert "proof.answer.json" in run("check case.json w.txt --proof proof.json").text
    assert checker.main(["proof.case.json", "proof.answer.json", "proof.json"]) == 0


def test_no_proof_is_written_where_none_is_found_and_none_replaces_an_input(run):
    saved(case=CASE, right={"w": [0.5], "b": 0}, **{"p.case": CASE})
    saved(constant=[0, 1])
    done = run("check case.json constant.json --proof proof.json")
    assert (done.code, Path("proof.json").exists()) == (3, False)
    assert "No proof was written" in done.text
    assert run("check case.json right.json --proof case.json").code == 2
    assert run("check p.case.json right.json --proof p.json").code == 2
    assert run("check case.json . --proof proof.json").code == 2


def test_compare_proves_both_models(run):
    done = run("compare iris --proof proof.json")
    assert (done.code, sum(proved(done.report))) == (0, 2)
    for stem in ("proof", "proof.l01"):
        assert checker.main([f"{stem}.{part}json" for part in ("case.", "answer.", "")]) == 0
        assert run(f"check {stem}.case.json {stem}.answer.json").code == 0


def test_a_tree_is_proved_too_unless_it_is_too_large_for_a_file(run, capsys, monkeypatch):
    saved(case=CASE, right=[0.5, 0])
    files = ["case.json", "right.json", "proof.json"]
    run("check case.json right.json --exact 5 --proof proof.json")
    assert checker.main(files) == 0
    assert "The global optimum is at least" in capsys.readouterr().out
    monkeypatch.setattr("verify.proving.writer._BYTES_AN_ENTRY", checker.MOST_BYTES)
    done = run("check case.json right.json --exact 5 --proof proof.json")
    assert "leaves out the global bound: the search tree is too large" in done.text
    assert checker.main(files) == 0
    assert "global" not in capsys.readouterr().out
