"""The papers' two ADMMs, declared as anyone's would be."""

from dataclasses import asdict, replace

import numpy as np
import pytest

import verify
from algorithms import probe_cases
from algorithms.sgs_solver import SGSADMM
from cvxmodels.paper_splittings import sgs_admm, zero_one_admm
from svmproblems import ZeroOneProblem
from svmproblems.zero_one_records import ZeroOneState
from tests import s3vm_cases, zero_one_cases
from verify import suite
from verify.audits.sgs_admm import audit_sgs_admm
from verify.certificates.starts import suggested_start
from verify.mutants import trials, updates

SUB = s3vm_cases.random_linearisation(s3vm_cases.small_problem(c1=0.3, c2=0.2, lam1=0.05))


def records(transitions):
    """A transition ran with the σ of its `before`."""
    found = {}
    for each in transitions:
        found.setdefault(each.iteration - 1, asdict(each.before))
        found[each.iteration] = asdict(each.after) | {"sigma": each.before.sigma}
    return [record | {"iteration": number} for number, record in found.items()]


def test_our_own_sgs_admm_passes():
    sub, rng = probe_cases.subproblem(), np.random.default_rng(0)
    solver = SGSADMM(sub.problem)
    cold = solver.solve(sub, trace=True)
    declared = sgs_admm(sub, cold.state.tau)
    audit = verify.replay(declared, records(cold.trace))
    assert {check.verdict for check in audit.checks[:-1]} == {"pass"}

    # From far away, rows cross their margins, which is when ξ and r1 read each other.
    start = replace(cold, w=5 * rng.normal(size=len(cold.w)), mu=rng.random(len(cold.mu)))
    trace = solver.solve(sub, start, sigma=0.6, adapt=False, trace=True).trace
    audit = verify.replay(declared, records(trace))
    assert audit.verdict == audit_sgs_admm(sub, trace).verdict == "pass"


def test_a_run_from_zero_does_not_show_that_r1_reads_xi():
    transitions = s3vm_cases.paper_sgs_admm(SUB, 30)
    assert not any((each.after.xi * each.after.r1).any() for each in transitions)
    audit = verify.replay(sgs_admm(SUB, 1.5), records(transitions))
    assert audit.verdict == "inconclusive"
    assert "in r1, the weights of new xi" in audit.checks[-1].note


@pytest.mark.parametrize("misprint", ["half step", "threshold", "step 5"])
def test_sgs_admm_as_printed_gets_the_verdict_of_the_built_in_check(misprint):
    transitions = s3vm_cases.paper_sgs_admm(SUB, 30, misprint=misprint)
    audit = verify.replay(sgs_admm(SUB, 1.5), records(transitions))
    built_in = audit_sgs_admm(SUB, transitions)
    assert audit.verdict == built_in.verdict == "fail"
    ours, theirs = audit.departure, built_in.departure
    assert (ours.iteration, ours.block) == (theirs.iteration, theirs.block)
    factors = {slip.block: slip.factors for slip in audit.slips}
    if misprint == "threshold":
        assert factors == {"z": {"l1": 0.3}}
    if misprint == "half step":
        stale = {"new w": 0, "new w_half": 1}
        assert factors == dict.fromkeys(("r1", "r2", "r3", "z"), stale)


def test_a_visit_that_is_not_recorded_is_solved():
    trace = records(s3vm_cases.paper_sgs_admm(SUB, 30))
    trace = [{name: v for name, v in each.items() if name != "w_half"} for each in trace]
    audit = verify.replay(sgs_admm(SUB, 1.5), trace)
    assert audit.departure is None
    assert "does not record w_half" in audit.notes[-1]


@pytest.mark.parametrize(
    "bug", [None, *updates.SGS_ADMM], ids=lambda bug: bug.key if bug else "right"
)
def test_declared_and_built_in_agree_on_the_verdict_and_on_every_wrong_block(bug):
    case = suite.case("subproblem_small_sigma")
    start = suggested_start(case.problem, case.sigma)
    transitions = trials.trace(case, bug.formulas if bug else {}, 10, **start)
    declared = verify.replay(sgs_admm(case.problem, 1.6), records(transitions))
    built_in = audit_sgs_admm(case.problem, transitions, solver=None)
    assert declared.verdict == built_in.verdict == ("fail" if bug else "pass")
    ours, theirs = ({(d.block, d.iteration) for d in a.departures} for a in (declared, built_in))
    assert ours == theirs


@pytest.mark.parametrize(
    ("slip", "told"),
    [
        (None, {}),
        ("no 2 in the threshold", {"u": {"prox": 0.5}}),
        ("no sigma", {"z": {"l1": 3.0}}),
        ("-v", {"w": {"dual in v": -1}}),
        ("no eta", {"lam": {"step": pytest.approx(1 / 1.2)}}),
    ],
)
def test_the_zero_one_admm(slip, told):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 6))
    problem = ZeroOneProblem(X, np.sign(X[:, 0] - X[:, 1] + rng.normal(size=60)), c=4.0)
    start = suggested_start(problem, 3.0) | {"b": 0.3}
    rows = dict.fromkeys(("w_rows", "b_rows", "lam_rows"), "working_set")
    states = [ZeroOneState(**start, sigma=3.0, eta=1.2, **rows)]
    for _ in range(12):
        states.append(zero_one_cases.plain_step(problem, states[-1], slip))
    audit = verify.replay(zero_one_admm(problem, states[0]), [asdict(state) for state in states])
    assert audit.verdict == ("fail" if slip else "pass")
    assert {each.block: each.factors for each in audit.slips} == told
