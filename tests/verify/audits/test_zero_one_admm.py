import itertools
import math
from dataclasses import replace

import numpy as np
import pytest

from algorithms.zero_one import run_admm, solve_zero_one, steps
from cvxmodels.lagrangians import CvxLagrangian
from svmproblems import InputError, Status, ZeroOneProblem
from svmproblems.traces import Transition
from svmproblems.zero_one_records import READINGS, ROWS
from tests.s3vm_cases import verdict_of_the_updates
from tests.zero_one_cases import nasty, noisy, plain_step, plain_trace, standardised
from verify.audits.zero_one import audit_zero_one
from verify.audits.zero_one_admm import audit_admm, audit_trace

PROBLEM = ZeroOneProblem(noisy(0).X, np.where(noisy(0).X[:, 0] > 0.4, -1, noisy(0).y))
CONFIRMED = "the blocks match CVXPY's argmins"


def failed(audit):
    return [check.name for check in audit.checks if check.verdict == "fail"]


def departure(slip):
    found = audit_trace(PROBLEM, plain_trace(PROBLEM, slip=slip), solver=None).departure
    return found.iteration, found.block, found.equation


@pytest.mark.parametrize("rows", list(itertools.product(ROWS, repeat=3)), ids=str)
def test_every_declared_variant_passes_and_cvxpy_confirms_it(rows):
    audit = audit_trace(PROBLEM, plain_trace(PROBLEM, **dict(zip(READINGS, rows, strict=True))))
    assert verdict_of_the_updates(audit) == "pass"
    assert audit.checks[-1].name == CONFIRMED
    assert audit.checks[-1].note == "32 of 32 argmins, on CLARABEL"


@pytest.mark.parametrize("block", ["w", "b", "lam"])
def test_an_undeclared_variant_fails_and_is_named(block):
    field = f"{block}_rows"
    trace = [
        replace(step, before=replace(step.before, **{field: "working_set"}))
        for step in plain_trace(PROBLEM, **{field: "all"})
    ]
    audit = audit_trace(PROBLEM, trace, solver=None)
    assert audit.departure.block == block
    assert f'declare {field} = "all"' in audit.notes[0]


def test_erratum_16_has_s_for_e():
    # From s = 0 nothing pulls w away from zero.
    assert departure("s for e") == (1, "w", "(21)")


def test_erratum_19_has_plus_by():
    assert departure("+by") == (2, "u", "(19)")


def test_erratum_18_updates_v_with_w_minus_z():
    assert departure("w - z") == (1, "v", "(24)")


def test_erratum_24_updates_v_with_w_plus_z():
    assert departure("w + z") == (1, "v", "(24)")


@pytest.mark.parametrize(
    ("slip", "block"),
    [
        ("no 2 in the threshold", "u"),
        ("no sigma", "z"),
        ("-v", "w"),
        ("m + 1", "b"),
        ("no eta", "lam"),
        ("w - z", "v"),
    ],
)
def test_a_slip_is_placed_in_its_block(slip, block):
    audit = audit_trace(PROBLEM, plain_trace(PROBLEM, 20, slip))
    assert audit.departure.block == block
    assert failed(audit) == [f"{block} update", *[CONFIRMED] * (block in ("u", "z", "w", "b"))]


def test_the_finish_hides_a_broken_admm_from_the_audit_of_the_answer():
    problem = standardised("heart")
    fit = solve_zero_one(problem, effort=0, max_iterations=5, trace=True)
    assert audit_zero_one(problem, fit)
    assert audit_admm(problem, fit.admm).verdict == "inconclusive"


def test_a_false_claim_of_convergence_fails():
    run = replace(run_admm(PROBLEM, max_iterations=5), status=Status.CONVERGED)
    assert failed(audit_admm(PROBLEM, run)) == ["the ADMM's own residuals"]


def test_both_branches_are_right_at_the_threshold_only():
    # From zero, h = 1 on every row, and the threshold is 1 at σ = 2C.
    (step,) = plain_trace(PROBLEM, 1, sigma=2.0)
    paying = plain_step(PROBLEM, replace(step.before, sigma=2.0 + 1e-12))
    assert not step.after.u.any()
    assert paying.u.all()
    either = audit_trace(PROBLEM, [step, replace(step, after=paying)])
    assert verdict_of_the_updates(either) == "pass"
    below = replace(step.before, sigma=1.99)
    assert audit_trace(PROBLEM, [Transition(1, below, paying)]).departure.block == "u"


def test_a_change_of_sigma_must_rescale_v():
    first, second = plain_trace(PROBLEM, 2)
    for factor, verdict in ((0.5, "pass"), (1, "fail")):
        before = replace(second.before, sigma=1.4, v=factor * second.before.v)
        trace = [first, Transition(2, before, plain_step(PROBLEM, before))]
        for told in (trace, [replace(first, after=before)]):
            assert verdict_of_the_updates(audit_trace(PROBLEM, told, solver=None)) == verdict


@pytest.mark.parametrize("block", ["u", "z", "w", "b", "lam", "v"])
def test_nan_fails_in_its_block(block):
    first, second = plain_trace(PROBLEM, 2)
    broken = replace(first.after, **{block: getattr(first.after, block) * math.nan})
    audit = audit_trace(PROBLEM, [replace(first, after=broken), replace(second, before=broken)])
    assert (audit.departure.iteration, audit.departure.block) == (1, block)


@pytest.mark.parametrize("seed", range(40))
def test_a_right_trace_never_fails_on_nasty_data(seed):
    problem = nasty(seed)
    run = run_admm(problem, max_iterations=1000, trace=True)
    assert audit_admm(problem, run, solver=None).verdict != "fail"


def test_a_wrong_reference_does_not_fail_a_right_trace(monkeypatch):
    honest = CvxLagrangian.argmin

    def with_a_wrong_z(self, *arguments):
        found, outcome = honest(self, *arguments)
        return found | {"z": self.state["w"] + 1}, outcome

    monkeypatch.setattr(CvxLagrangian, "argmin", with_a_wrong_z)
    audit = audit_trace(PROBLEM, list(itertools.islice(steps(PROBLEM), 3)))
    assert verdict_of_the_updates(audit) == "pass"
    assert audit.checks[-1].note.startswith("9 of 12 argmins, on CLARABEL; at 3 both derivations")
    assert audit.references[0].status is Status.INACCURATE


def test_an_empty_trace_does_not_pass_and_a_malformed_one_is_refused():
    assert audit_trace(PROBLEM, []).verdict == "inconclusive"
    (step,) = plain_trace(PROBLEM, 1)
    for change in ({"u": np.zeros(3)}, {"sigma": 0}, {"w_rows": "some"}):
        with pytest.raises(InputError):
            audit_trace(PROBLEM, [replace(step, before=replace(step.before, **change))])
