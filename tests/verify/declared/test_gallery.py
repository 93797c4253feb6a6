"""The gallery, right and wrong, and a slice of the mutation self-test."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

import verify
from benchmarks.mutants import trials
from examples.gallery import __main__ as gallery
from examples.gallery import faults, total_variation
from svmproblems.exchange import containers

EXPECTED = {
    faults.wrong_sign_of_z: {"x": {"old z": -1}},
    faults.multiplier_assigned: {"u": {"dual": 0}},
    faults.not_rescaled: dict.fromkeys("xzu", "not rescaled"),
    faults.sigma_raised_early: {"Y": "next sigma"},
    faults.argument_scaled: {"z": {"l1": 6.25, "new z": 2.5}},
    faults.two_slips: {"t": {"hinge": 2.5}, "z": {"ridge": 0}},
    faults.norm_added: {"x": {"l2": -1}},
}


@pytest.mark.parametrize("example", gallery.WRONG, ids=lambda example: example.__name__)
def test_the_right_solver_passes_and_each_fault_is_named(example):
    assert gallery.replay(example, example.solve).verdict == "pass"
    for solve in gallery.WRONG[example]:
        audit = gallery.replay(example, solve)
        assert audit.verdict == "fail"
        assert {slip.block: slip.shape or slip.factors for slip in audit.slips} == EXPECTED[solve]
        assert [each.block for each in audit.departures] == list(EXPECTED[solve])


@pytest.mark.parametrize(("wrong", "slips"), [("false", []), ("true", [{"old z": -1}])])
def test_a_trace_that_octave_saved(require, tmp_path, wrong, slips):
    folder, file = Path(gallery.__file__).parent, tmp_path / "trace.mat"
    command = [require("octave-cli"), "--no-history", "--norc", "--path", folder, "--eval"]
    subprocess.run([*command, f"total_variation('{file}', {wrong})"], check=True)
    with containers.opened(file) as fields:
        declared = total_variation.declare(np.ravel(fields.array("b")), fields.number("lam"))
        audit = verify.replay(declared, fields.values)
    assert audit.verdict == ("fail" if slips else "pass")
    assert [slip.factors for slip in audit.slips] == slips


@pytest.mark.parametrize(("slips", "count", "share"), [(1, 48, 0.9), (2, 12, 0.75)])
def test_mutants_are_placed_and_explained(slips, count, share):
    scores = [trials.mutant(seed, slips) for seed in range(count)]
    assert all(score.placed or score.reread for score in scores)
    assert not any(score.false for score in scores)
    assert sum(score.explained for score in scores) >= share * count


def test_right_variants_pass():
    assert all(trials.right_variant(seed).audit for seed in range(18))


def test_the_self_test_sees_a_false_explanation(monkeypatch):
    from verify.declared import wording

    true = wording.factors
    monkeypatch.setattr(wording, "factors", lambda fit: {k: v + 0.01 for k, v in true(fit).items()})
    assert all(trials.mutant(seed, 1).false for seed in range(4))


def test_a_subgradient_that_stays_at_zero_is_not_called_frozen():
    score = trials.mutant(100_013, 1)
    assert (score.placed, score.audit.slips) == (True, ())
