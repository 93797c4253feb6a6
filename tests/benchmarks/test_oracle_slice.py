"""The first seeds of `python -m benchmarks.oracle`: each model on each kind of data."""

import itertools

import pytest

from benchmarks.oracle import cases, examine, report
from benchmarks.oracle.data import KINDS
from benchmarks.oracle.penalties import EXACT_PENALTIES

ONE_ROUND = 360
VARIANT_SEEDS = 144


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


@pytest.fixture(scope="module")
def variant_findings():
    return [examine(cases.FIRST_VARIANT + offset) for offset in range(VARIANT_SEEDS)]


def test_the_variants_slice_covers_every_trait(variant_findings):
    found = {trait for each in variant_findings for trait in each.traits}
    penalties = EXACT_PENALTIES.keys() - {"capped", "l1", "none"}
    assert found == {*penalties, "squared_hinge", "squares", "l2", "costs by row", "slopes"}


def test_no_variant_is_judged_wrongly_or_left_in_doubt(variant_findings):
    lines = report.listing(variant_findings, ["faults", "inconclusive"])
    assert not report.misses(variant_findings), "\n".join(lines)
