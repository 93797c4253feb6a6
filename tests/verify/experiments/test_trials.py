from dataclasses import replace

import numpy as np
import pytest

from algorithms.estimators import QuadraticS3VM
from svmproblems import InputError, datasets
from verify.experiments import baselines, journal, label_noise, ours, runner, spot_checks, trials
from verify.experiments.records import Measurement, Prediction, TrialJob
from verify.experiments.summary import BEST_OF_GRID, summarise

SETS = {name: datasets.load(name) for name in ("iris", "heart")}
PLAN = trials.TrialPlan(trials=3, zero_one_trials=1, parts=("baselines", "zero-one"))


def numbers(results):
    return {job: found._replace(seconds=0) for job, found in results.measurements.items()}


@pytest.fixture(scope="module")
def serial():
    return runner.run(SETS, PLAN)


def test_every_method_but_the_majority_learns_iris(serial):
    errors = {
        key[1]: each.error
        for key, each in summarise(serial.measurements).items()
        if key[0] == "iris" and not key[2]
    }
    assert errors.pop("majority") >= 50
    assert errors.keys() >= {*baselines.SCIKIT_LEARN, "Laplacian SVM", *label_noise.METHODS}
    assert max(errors.values()) < 10


def test_a_method_cannot_see_the_labels_that_it_is_scored_on(monkeypatch):
    monkeypatch.setitem(
        trials._METHODS, "peek", lambda split: Prediction(split.dataset.y[split.unlabeled])
    )
    job = TrialJob("heart", "peek", 0)
    assert trials.measure(SETS["heart"], [job])[job].error > 40


def test_only_training_labels_are_flipped():
    heart, split = SETS["heart"], label_noise.noisy_split(SETS["heart"], 0, 0.2)
    flipped = np.flatnonzero(split.dataset.y != heart.y)
    assert (len(split.labeled), len(flipped)) == (189, 38)
    assert set(flipped) <= set(split.labeled)


def test_the_summary_by_pencil():
    first, *others = ours.GRID
    errors = {ours.DEFAULTS: (10, 20), first: (0, 24)} | dict.fromkeys(others, (13, 13))
    found = summarise(
        {
            TrialJob("set", method, seed): Measurement(error, 1.0, 4, None, seed == 0)
            for method, both in errors.items()
            for seed, error in enumerate(both)
        }
    )
    defaults, best = found["set", ours.DEFAULTS, None], found["set", BEST_OF_GRID, None]
    assert (defaults.error, defaults.standard_error, defaults.not_converged) == (15, 5, 1)
    assert (best.error, best.setting) == (12, first)


def test_an_interrupted_run_resumes_with_the_same_numbers(serial, tmp_path):
    def interrupt(_):
        raise KeyboardInterrupt

    kept = journal.Journal(tmp_path / "trials.sqlite")
    with pytest.raises(KeyboardInterrupt):
        runner.run(SETS, PLAN, kept, progress=interrupt)
    resumed = runner.run(SETS, PLAN, kept)
    assert 0 < resumed.reused < len(serial.measurements)
    assert numbers(resumed) == numbers(serial)
    assert kept.read(SETS["iris"])
    assert not kept.read(replace(SETS["iris"], y=-SETS["iris"].y))


def test_worker_processes_give_the_same_numbers(serial):
    assert numbers(runner.run(SETS, PLAN, workers=2)) == numbers(serial)


def test_a_dask_cluster_gives_the_same_numbers(serial):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, **options) as cluster:
        results = runner.run(SETS, PLAN, scheduler=cluster.scheduler_address)
        assert cluster.scheduler.n_tasks > 0
    assert numbers(results) == numbers(serial)


def test_a_cluster_with_no_workers_is_refused(monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(runner, "_CONNECT_SECONDS", 1)
    with (
        distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster,
        pytest.raises(InputError, match="no workers"),
    ):
        runner.run(SETS, PLAN, scheduler=cluster.scheduler_address)


def test_the_spot_check_fails_a_spoiled_fit():
    model = QuadraticS3VM().fit(SETS["iris"].X, SETS["iris"].y)
    assert spot_checks.check("iris", "(11)", model).verdict == "pass"
    model.result_ = replace(model.result_, w=1.1 * model.result_.w)
    assert spot_checks.check("iris", "(11)", model).verdict == "fail"
