"""`check --solver`: which function is judged, and on which cases."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import algorithms
from svmproblems import S3VMProblem, Subproblem
from svmproblems.exchange import write_case
from verify import suite
from verify.testing import assert_solves

ROOT = Path(__file__).parents[3]
RIGHT = "from cvxmodels import solve_subproblem\n"
WRONG = "def solve_subproblem(sub):\n    return sub.w_bar\n"
PAPERS = """
from cvxmodels import solve_subproblem
from svmproblems import S3VMProblem, Subproblem

def solve(X_labeled, y, X_unlabeled, c1, c2, lam, lam1, w_bar, eta_bar, gamma_bar):
    problem = S3VMProblem(X_labeled, y, X_unlabeled, c1=c1, c2=c2, lam=lam, lam1=lam1)
    return solve_subproblem(Subproblem(problem, w_bar, eta_bar, gamma_bar)).w

def deaf(sub):
    p = sub.problem
    weights = p.c1, p.c2, p.lam, p.lam1
    return solve(p.X_labeled, p.y, p.X_unlabeled, *weights, sub.w_bar, sub.eta_bar, sub.gamma_bar)
"""


@pytest.fixture
def write(run):
    write_case("case.json", suite.case("subproblem_easy"))

    def write(name, source):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(source)

    return write


@pytest.fixture
def short_suite(monkeypatch):
    cases = [suite.case(f"subproblem_{name}") for name in ("easy", "diagonal", "linear")]
    monkeypatch.setattr(suite, "cases", lambda _, family: cases)


@pytest.mark.parametrize("name", ["no_such_folder/solver.py", "algorithms.py", "cvxmodels.py"])
def test_a_file_that_is_not_there_is_not_found_elsewhere(name, run, write, monkeypatch):
    write("solver.py", RIGHT)
    monkeypatch.syspath_prepend(Path.cwd())
    outcome = run(f"check case.json --solver {name}:solve_subproblem")
    assert (outcome.code, f"there is no file {name}" in outcome.err) == (2, True)


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("hers/algorithms.py", "hers/algorithms.py"),
        ("hers/json.py", "hers/json.py"),
        ("hers/v1.2.py", "hers/v1.2.py"),
        ("algorithms.py", "algorithms"),
        ("algorithms/s3vm.py", "algorithms.s3vm"),
    ],
)
def test_her_file_is_judged_whatever_it_is_called(file, name, run, write):
    write(file, WRONG)
    path = list(sys.path)
    outcome = run(f"check case.json --solver {name}:solve_subproblem")
    assert outcome.code == 1
    assert str(Path(file).resolve()) in outcome.report["caveats"][0]
    assert (sys.modules["algorithms"], sys.path) == (algorithms, path)


def test_her_own_imports_find_her_own_files(run, write):
    write("hers/algorithms.py", WRONG)
    lazy = "def solve(sub):\n    import algorithms\n    return algorithms.solve_subproblem(sub)\n"
    write("hers/main.py", lazy)
    assert run("check case.json --solver hers/main.py:solve").code == 1
    write("ours/main.py", lazy)
    assert run("check case.json --solver ours/main.py:solve").code == 0


def test_an_edit_within_the_same_second_is_seen(run, write):
    for source, code in ((RIGHT, 0), (WRONG, 1)):
        write("solver.py", source.ljust(100))
        os.utime("solver.py", (0, 0))
        assert run("check case.json --solver solver.py:solve_subproblem").code == code


def test_her_algorithms_file_does_not_replace_our_solvers(write):
    write("algorithms.py", "raise SystemExit(7)")
    command = [sys.executable, "-m", "verify.compare", "iris", "--model", "l01"]
    done = subprocess.run(command, capture_output=True, env={**os.environ, "PYTHONPATH": str(ROOT)})
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize("name", ["keep.py", "keep"])
@pytest.mark.parametrize("target", ["keep.py", "kept_early.py", "kept_late.py"])
def test_no_output_replaces_her_code(name, target, run, write):
    keep = "import kept_early\ndef solve(sub):\n    import kept_late\n    return sub.w_bar\n"
    sources = {"keep.py": keep, "kept_early.py": "# early", "kept_late.py": "# late"}
    for file, source in sources.items():
        write(file, source)
        sys.modules.pop(file.removesuffix(".py"), None)
    outcome = run(f"check case.json --solver {name}:solve --html {target}")
    assert (outcome.code, "is an input" in outcome.err) == (2, True)
    assert Path(target).read_text() == sources[target]


def test_a_solver_that_changes_folder_does_not_move_the_outputs(run, write):
    write("hers/solver.py", f"import os\nos.chdir('hers')\n{RIGHT}")
    assert run("check case.json --solver hers/solver.py:solve_subproblem --csv out.csv").code == 0
    assert Path("out.csv").exists()


def test_a_solver_of_the_papers_model_passes_the_suite(run, write):
    write("papers.py", PAPERS)
    outcome = run("check --solver papers.py:solve")
    assert (outcome.code, outcome.text.endswith("pass, 7 skipped)")) == (0, True)
    assert "subproblem_diagonal skipped - surface = 'diagonal'" in outcome.text


def test_a_function_that_is_told_of_a_variant_is_judged_on_it(run, write, short_suite):
    write("papers.py", PAPERS.replace("eta_bar, gamma_bar):", "eta_bar, gamma_bar, surface=''):"))
    for function in ("solve", "deaf"):
        outcome = run(f"check --solver papers.py:{function}")
        assert "(1 pass, 2 fail)" in outcome.text
        assert "add --paper-only" in outcome.text
    assert "(1 pass, 2 skipped)" in run("check --solver papers.py:deaf --paper-only").text


def test_a_case_that_she_names_is_never_skipped(run, write):
    write("papers.py", PAPERS)
    write_case("linear.json", suite.case("subproblem_linear"))
    outcome = run("check linear.json --solver papers.py:solve")
    assert (outcome.code, "with surface = 'linear'" in outcome.text) == (1, True)


def test_the_assertion_skips_the_same_cases(short_suite, capsys):
    def solve(X_labeled, y, X_unlabeled, w_bar, eta_bar, gamma_bar):
        problem = S3VMProblem(X_labeled, y, X_unlabeled)
        return algorithms.solve_subproblem(Subproblem(problem, w_bar, eta_bar, gamma_bar))

    assert_solves(solve)
    assert capsys.readouterr().out.count("Skipped") == 2
