"""The first seeds of `python -m benchmarks.oracle`: each model on each kind of data."""

import itertools

import pytest

from benchmarks.oracle import cases, examine, report
from benchmarks.oracle.data import KINDS

ONE_ROUND = 360


@pytest.fixture(scope="module")
def findings():
    return [examine(seed) for seed in range(ONE_ROUND)]


def test_the_slice_covers_every_model_kind_and_answer():
    labels = set(map(cases.label, range(ONE_ROUND)))
    assert labels == set(itertools.product(cases.MODELS, KINDS, cases.ANSWERS))


def test_nothing_is_wrong(findings):
    assert not list(report.listing(findings, ["faults"]))


@pytest.mark.parametrize("group", report.TARGETS)
def test_few_audits_are_inconclusive(findings, group):
    kinds, target = report.TARGETS[group]
    chosen = report.on(findings, kinds)
    doubts = "\n".join(report.listing(chosen, ["inconclusive"]))
    assert report.inconclusive_share(chosen) < target, doubts


@pytest.mark.parametrize("model", ["s3vm", "l01"])
@pytest.mark.parametrize("kind", ["standardised", "timestamps", "offsets", "twins"])
def test_global_grades_are_right(model, kind):
    seeds = filter(cases.asks_for_exact, cases.seeds(0, [model], [kind], ["optimum"]))
    assert not list(report.listing([examine(s) for s in itertools.islice(seeds, 2)], ["faults"]))
