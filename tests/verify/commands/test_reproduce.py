import csv
from pathlib import Path

import pytest


def test_it_writes_the_tables_and_figures_beside_the_published_ones(run):
    files = "--csv all.csv --markdown all.md --html all.html --figures figures"
    outcome = run(f"reproduce hepatitis 2circles --trials 2 {files}")
    assert (outcome.code, outcome.err) == (0, "")
    rows = list(csv.DictReader(Path("all.csv").read_text("utf-8").splitlines()))
    found = {row["method"]: row for row in rows if row["set"] == "hepatitis"}
    assert (found["DCA"]["source"], found["DCA"]["error"]) == ("published", "21.4")
    assert (found["defaults"]["labeled"], found["defaults"]["trials"]) == ("8", "2")
    best = found["best of a grid, chosen on the scored rows"]
    assert float(best["error"]) <= float(found["defaults"]["error"])
    for page in (outcome.text, *(Path(name).read_text("utf-8") for name in ("all.md", "all.html"))):
        for words in ("Table 1", "Table 3", "SSQSSVM", "optimistic bound", "16.25%", "flipped"):
            assert words in page
        assert f"{float(found['defaults']['error']):.2f} ±" in page
    for number in (1, 2):
        assert Path(f"figures/figure{number}.png").read_bytes().startswith(b"\x89PNG")


def test_a_second_run_reads_the_journal_unless_it_is_fresh(run):
    line = "reproduce iris --trials 2 --only defaults"
    assert "journal" not in run(line).text
    assert "The journal gave 2 fits" in run(line).text
    assert "journal" not in run(f"{line} --fresh").text


def test_a_set_that_cannot_be_had_is_left_out_with_its_remedy(run, monkeypatch):
    monkeypatch.delenv("SVMVERIFY_DATA", raising=False)
    outcome = run("reproduce seeds iris --trials 1 --only defaults")
    assert outcome.code == 0
    assert "seeds_dataset.txt" in outcome.err
    assert "Left out" in outcome.report["caveats"][0]
    assert run("reproduce seeds").code == 2


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("haert", "did you mean heart"),
        ("partly.csv", "a label in every row"),
        ("iris --trials 0", "--trials"),
        ("iris --csv nowhere/all.csv", "no folder"),
        ("iris --journal partly.csv", "--journal"),
    ],
)
def test_bad_input_gets_one_line(words, message, run):
    Path("partly.csv").write_text(content := "x,kind\n1,a\n2,b\n3,\n4,a\n")
    code, out, err, _ = run(f"reproduce {words}")
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert Path("partly.csv").read_text() == content


def test_a_file_is_read_as_every_command_reads_it(run):
    rows = (f"{k},{'ab'[k > 20]},{k * 7 % 5},{k % 3}" for k in range(1, 41))
    Path("sorted.csv").write_text("\n".join(["Id,kind,x,z", *rows]))
    outcome = run("reproduce sorted.csv iris --label kind --drop z --trials 1 --only defaults")
    exported = run("export sorted.csv --label kind --drop z --model l01 --out case.npz")
    said = exported.text.partition(" Wrote")[0]
    assert "1 feature " in said
    assert "Left out column 'Id'" in said
    assert said in outcome.text


def test_it_runs_where_the_default_journal_cannot_be_kept(run):
    Path("cache").write_text("a file in the folder's place")
    outcome = run("reproduce iris --trials 1 --only defaults")
    assert outcome.code == 0
    assert "No trial was kept" in outcome.text
