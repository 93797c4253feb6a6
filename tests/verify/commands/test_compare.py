import csv
import dataclasses
import json
import subprocess
import sys

import numpy as np
import pytest

import algorithms
from algorithms.estimators import QuadraticS3VM, quadratic_s3vm
from cvxmodels import backends
from svmproblems import Status, datasets
from tests.bad_days import BAD_DAYS, CLOUD, LABELS
from verify.commands.compare import limits, sample, zero_one


@pytest.fixture
def compare(run):
    return lambda line: run(f"compare {line}")


def save(X, y, name="data.csv"):
    with open(name, "w", newline="") as file:  # noqa: PTH123
        csv.writer(file).writerows([*x, label] for x, label in zip(X.tolist(), y, strict=True))
    return name


def gaps(report, subject):
    return [c["value"] for c in report["checks"] if subject in c["subject"] and "gap" in c["name"]]


def test_the_main_job(compare):
    code, out, err, report = compare("heart")
    assert (code, err, report["verdict"]) == (0, "", "pass")
    assert len(out.splitlines()) <= 71
    assert report["caveats"] == []
    for words in ("(24)-(33)", "DCA descent", "unlabeled error", "γ*", "no bound", "lower bound"):
        assert words in out
    sizes = [report["data"][name] for name in ("rows", "features", "labeled", "unlabeled")]
    assert sizes == [270, 13, 27, 243]
    assert max(gaps(report, "sGS-ADMM")) <= 1e-6
    assert max(gaps(report, "fast solver")) <= 1e-8
    s3vm = report["sections"][0]
    assert {run["solver"] for run in s3vm["runs"] if not run["ours"]} == {"CLARABEL", "OSQP", "SCS"}
    assert all(run["status"] == "converged" and run["nonzeros"] for run in s3vm["runs"])
    assert len(s3vm["descents"]) == 3


@pytest.mark.parametrize("name", [*datasets.BUNDLED, *datasets.GENERATED])
def test_every_offline_set_is_certified_without_a_reference(name, compare):
    code, out, *_ = compare(f"{name} --seed 1 --time-limit 0")
    assert code == 0
    assert "not run" in out
    assert "(--time-limit 0). Verdict: PASS" in " ".join(out.split())


@pytest.mark.parametrize("seed", range(5))
def test_seeds(seed, compare):
    assert compare(f"iris --seed {seed}").code == 0


@pytest.mark.parametrize(
    "words",
    [
        "--surface diagonal --penalty l1 --solver osqp",
        "--surface linear --penalty none --unpenalised-intercept --solver SCS",
        "--balance 0.4 0.6 --anneal 2 --restarts 2 --labeled 6",
        "--no-standardise --c1 2 --c2 0 --lam 0.1 --lam1 0.2 --labeled 100",
    ],
)
def test_options_reach_the_model(words, compare):
    code, _, _, report = compare(f"iris --model s3vm {words}")
    assert code == 0
    assert report["sections"][0]["settings"] != compare("iris").report["sections"][0]["settings"]


def test_the_same_seed_gives_the_same_numbers_in_a_fresh_process(compare, tmp_path):
    def numbers(report):
        runs = [run for section in report["sections"] for run in section["runs"]]
        return report["checks"], [(run["objective"], run["error"]) for run in runs]

    other, here = compare("glass --seed 1").report, compare("glass --seed 2").report
    line = [sys.executable, "-m", "verify.compare", "glass", "--seed", "2", "--json", "fresh.json"]
    subprocess.run(line, check=True, capture_output=True)
    assert numbers(json.loads((tmp_path / "fresh.json").read_text())) == numbers(here)
    assert numbers(other) != numbers(here)


def test_five_iterations_are_not_convergence(compare):
    code, out, *_ = compare("heart --model s3vm --sgs-max-iterations 5")
    assert code == 3
    assert "did not converge" in out
    assert "after 5 iterations (--sgs-max-iterations)" in out


def test_a_wrong_answer_fails(compare, monkeypatch):
    solve = algorithms.solve_s3vm

    def spoiled(problem, method, **options):
        fit = solve(problem, method, **options)
        return dataclasses.replace(fit, w=fit.w * 1.01) if method == "newton" else fit

    monkeypatch.setattr(algorithms, "solve_s3vm", spoiled)
    assert compare("iris --model s3vm").code == 1


def statuses(report):
    return [{run["solver"]: run["status"] for run in each["runs"]} for each in report["sections"]]


@pytest.mark.parametrize(
    ("words", "solver", "status"),
    [
        ("--model s3vm --sgs-time-limit 1e-9", "sGS-ADMM", "time limit"),
        ("--model s3vm --sgs-max-iterations 60", "sGS-ADMM", "iteration limit"),
        ("--model l01 --l01-max-iterations 30", "ADMM", "iteration limit"),
    ],
)
@pytest.mark.parametrize("large", [False, True])
def test_a_stopped_solver_is_inconclusive(words, solver, status, large, compare, monkeypatch):
    monkeypatch.setattr(limits, "is_large", lambda problem: large)
    code, _, _, report = compare(f"heart --time-limit 0 {words}")
    assert code == 3
    assert [each[solver] for each in statuses(report)] == [status]


def test_restarts_that_ran_out_of_time_are_inconclusive(compare):
    assert (
        compare("iris --model s3vm --restarts 1000 --sgs-time-limit 0.3 --time-limit 0").code == 3
    )


def test_a_stopped_start_is_not_hidden_by_later_steps(compare, monkeypatch):
    solve = algorithms.solve_s3vm

    def cut(*arguments, **options):
        fit = solve(*arguments, **options)
        start = dataclasses.replace(fit.start, status=Status.ITERATION_LIMIT)
        return dataclasses.replace(fit, start=start)

    monkeypatch.setattr(algorithms, "solve_s3vm", cut)
    code, _, _, report = compare("iris --model s3vm --time-limit 0")
    assert (code, report["sections"][0]["runs"][0]["status"]) == (3, "iteration limit")


@pytest.fixture
def heart_is_large(monkeypatch):
    monkeypatch.setattr(limits, "is_large", lambda problem: True)
    monkeypatch.setattr(limits, "sample_rows", lambda coefficients: 100)
    monkeypatch.setattr(limits, "SAMPLE_COEFFICIENTS", 30)


def test_on_a_large_set_the_slow_solvers_run_on_a_named_sample(compare, heart_is_large):
    outcome = compare("heart --seed 2")
    report = outcome.report
    assert outcome.code == 0
    assert "100 of the 270 rows and 6 of the 13 features (seed 2)" in report["caveats"][0]
    assert "sample of 100 of the 270 rows (seed 2)" in report["caveats"][1]
    assert " ".join([*report["caveats"], "Verdict: PASS"]) in outcome.text
    whole, part, *_ = found = statuses(report)
    assert (set(whole), part["sGS-ADMM"]) == ({"fast solver"}, "converged")
    assert {status for each in found for status in each.values()} == {"converged"}
    assert [each["settings"]["labeled"] for each in report["sections"]] == [27, 10, 270, 100]
    assert compare("heart --seed 2").report["checks"] == report["checks"]


def test_a_solver_that_is_stopped_on_the_sample_is_inconclusive(
    compare, heart_is_large, monkeypatch
):
    monkeypatch.setattr(limits, "SGS_SECONDS", 1e-9)
    assert compare("heart --model s3vm --time-limit 0").code == 3


def test_only_a_sample_stands_in_for_an_unfinished_zero_one_admm(
    compare, heart_is_large, monkeypatch
):
    monkeypatch.setattr(zero_one, "iteration_limit", lambda p: 30 if p.n_rows > 100 else 10**5)
    code, _, _, report = compare("heart --model l01 --time-limit 0")
    assert code == 0
    assert "did not converge in 30 iterations" in report["caveats"][0]
    assert [each["ADMM"] for each in statuses(report)] == ["iteration limit", "converged"]
    monkeypatch.setattr(limits, "is_large", lambda problem: False)
    assert compare("heart --model l01 --time-limit 0").code == 3


def test_a_sample_keeps_a_label_of_a_rare_class():
    y = np.append(np.ones(49_999), -1)
    data = datasets.Dataset("rare", np.arange(50_000.0)[:, None], y, ("x",), ("a", "b"))
    part = sample.sampled(datasets.split(data, 20_000), "full", seed=0)
    assert (len(part.labeled), len(part.unlabeled)) == (800, 1200)
    assert set(part.dataset.y[part.labeled]) == {-1, 1}


def test_exact_adds_the_interval_and_the_grade(compare):
    code, out, _, report = compare("iris --model l01 --exact 60")
    assert code == 0
    assert report["sections"][0]["audits"][-1]["grade"].endswith("; global")
    assert "search over rows (verified)" in " ".join(out.split())


def test_exact_encloses_both_models_without_scip(compare, monkeypatch):
    monkeypatch.setattr(backends, "installed", lambda solver: solver != "SCIP")
    iris = datasets.load("iris")
    name = save(iris.X[::8, :2], iris.y[::8])
    sections = compare(f"{name} --norm l2 --exact 20").report["sections"]
    for audit in (sections[0]["audits"][0], sections[-1]["audits"][-1]):
        assert 0 < audit["interval"]["verified"] == audit["lower_bound"] <= audit["objective"]
        assert audit["lower_claimed_by"] is None
        assert "witness" not in audit["interval"]


def test_exact_bounds_the_s3vm_where_no_run_converged(compare, monkeypatch):
    from verify.commands.compare import s3vm

    monkeypatch.setattr(
        s3vm, "_unfinished", lambda fit: dataclasses.replace(fit, status=Status.INACCURATE)
    )
    audits = compare("iris --model s3vm --exact 0 --time-limit 0").report["sections"][0]["audits"]
    assert [audit["verdict"] for audit in audits if audit["lower_bound"]] == ["inconclusive"]


@pytest.mark.parametrize("model", ["s3vm", "l01"])
def test_predictions_follow_the_file(model, compare, tmp_path):
    rows = ["-3,=a", "3,b", "0,c", "-2.5,", "?,b", "2.5,", "-2,=a", "2,b"]
    (tmp_path / "in.csv").write_text("\n".join(["x,kind", *rows]))
    words = "--classes =a b --drop-missing --surface linear --predictions out.csv"
    code, out, _, report = compare(f"in.csv --model {model} {words}")
    assert code == 0
    assert "6 rows, 1 feature " in out
    assert "'kind' (=a: 2, b: 2, unlabeled: 2)" in out
    assert (report["data"]["labeled"], report["data"]["unlabeled"]) == (4, 2)
    written = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert [row["predicted"] for row in written] == ["'=a", "b", "", "'=a", "", "b", "'=a", "b"]
    assert [row["given"] for row in written] == ["'=a", "b", "", "", "", "", "'=a", "b"]


def decision_values(path):
    return [float(row["decision_value"]) for row in csv.DictReader(path.read_text().splitlines())]


def test_predictions_are_the_audited_classifiers(compare, tmp_path):
    report = compare("heart --model s3vm --time-limit 0 --predictions out.csv").report
    data = datasets.load("heart")
    y = data.y.copy()
    y[datasets.split(data).unlabeled] = np.nan
    expected = QuadraticS3VM().fit(data.X, y).decision_function(data.X)
    assert decision_values(tmp_path / "out.csv") == pytest.approx(expected, abs=1e-6)
    assert [each["verdict"] for each in report["sections"][-1]["audits"]] == ["pass"]
    assert statuses(report)[-1] == {"QuadraticS3VM": "converged"}


def test_a_weight_that_is_given_chooses_the_model_even_at_its_default(compare, tmp_path):
    report = compare("heart --model s3vm --time-limit 0 --c1 1 --predictions out.csv").report
    (section,), X = report["sections"], datasets.load("heart").standardised().X
    Q, b, c = (np.array(section["surface"][name]) for name in "Qbc")
    expected = ((X @ Q) * X).sum(axis=1) / 2 + X @ b + c
    assert decision_values(tmp_path / "out.csv") == pytest.approx(expected)


def test_a_surface_that_is_given_reaches_the_classifier(compare):
    report = compare("heart --model s3vm --time-limit 0 --surface full --predictions o.csv").report
    assert report["sections"][-1]["settings"]["surface"] == "full"


@pytest.mark.parametrize(
    ("module", "words", "fields", "code"),
    [
        (quadratic_s3vm, "", {"w": np.ones(5)}, 1),
        (quadratic_s3vm, "", {"status": Status.ITERATION_LIMIT}, 3),
        (algorithms, "", {"w": np.ones(5)}, 1),
        (algorithms, "--c1 2", {"status": Status.INACCURATE}, 3),
    ],
)
def test_no_predictions_come_from_a_fit_that_did_not_pass(
    module, words, fields, code, compare, monkeypatch, tmp_path
):
    solve = module.solve_s3vm
    monkeypatch.setattr(
        module, "solve_s3vm", lambda *a, **k: dataclasses.replace(solve(*a, **k), **fields)
    )
    outcome = compare(f"iris --model s3vm --surface linear --predictions out.csv {words}")
    assert outcome.code == code
    assert "No predictions were written" in outcome.text
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("haert", "did you mean heart"),
        ("one.csv", "only one class"),
        ("nan.csv", "NaN"),
        ("heart --c1 -1", "--c1: must be a positive"),
        ("heart --lam nan", "--lam"),
        ("heart --balance 0.7 0.2", "balance"),
        ("heart --labeled 1", "one of each class"),
        ("heart --solver MOSEK", "CLARABEL"),
        ("haert --predictions nowhere/out.csv", "no folder"),
        ("one.csv --predictions one.csv", "is an input"),
        (".", "directory"),
    ],
)
def test_bad_input_gets_one_line(line, message, compare):
    save(np.eye(2), "aa", "one.csv")
    save(np.array([[1.0], [np.nan]]), "ab", "nan.csv")
    code, out, err, report = compare(line)
    assert (code, out, report, err.count("\n")) == (2, "", False, 1)
    assert message in err


@pytest.mark.parametrize("day", BAD_DAYS)
def test_bad_days(day, compare):
    X = BAD_DAYS[day]
    code, out, err, _ = compare(save(X, LABELS[: len(X)]))
    assert (code, err) == (0, ""), out


def test_huge_columns_in_their_own_units_get_advice_and_no_verdict(compare):
    code, out, err, _ = compare(f"{save(CLOUD * 1e300, LABELS)} --no-standardise --model s3vm")
    assert code in (2, 3)
    assert "standardise the columns" in out + err


@pytest.mark.parametrize("command", ["compare", "export --out case.mat"])
def test_too_many_features_names_the_surfaces_that_fit(command, run, monkeypatch):
    monkeypatch.setenv("SVMVERIFY_MEMORY_GB", "1")
    code, _, err, _ = run(f"{command} {save(np.eye(4, 10_000), 'abab')}")
    assert code == 2
    assert "'diagonal' or 'linear'" in err


def test_references_that_would_not_fit_in_memory_are_left_out(compare, monkeypatch):
    monkeypatch.setenv("SVMVERIFY_MEMORY_GB", "0.002")
    outcome = compare("heart --surface diagonal")
    assert outcome.code == 0
    assert "The relaxations were not run: a CVXPY model" in outcome.text
    assert "Not run: a CVXPY model" in outcome.text
