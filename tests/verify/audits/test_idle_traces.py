"""A trace passes only if it chains, and if a slip in any update or factor would have shown."""

from dataclasses import replace

import numpy as np
import pytest

import algorithms
from algorithms.zero_one import run_admm
from svmproblems import ZeroOneProblem
from svmproblems.exchange import Answer
from tests.zero_one_cases import plain_trace, standardised
from verify import suite
from verify.audits import pinning
from verify.audits.dca import audit_dca
from verify.audits.sgs_admm import audit_inner_traces, audit_sgs_admm
from verify.audits.zero_one_admm import audit_admm, audit_trace
from verify.certificates.starts import suggested_sigma, suggested_start
from verify.checking.judge import Judge
from verify.mutants import trials, updates

SGS, L01 = suite.case("subproblem_small_sigma"), suite.case("l01_easy")
ADMM_CASES = [*suite.cases("subproblem"), *suite.cases("l01")]


def audited(case, trace):
    audit = audit_trace if isinstance(case.problem, ZeroOneProblem) else audit_sgs_admm
    return audit(case.problem, trace, solver=None)


def pinned(audit):
    return next(check for check in audit.checks if check.name == pinning.NAME)


def test_above_2c_a_wrong_z_update_does_not_pass():
    audit = audited(L01, plain_trace(L01.problem, 20, "no sigma", sigma=4.0))
    assert (audit.verdict, audit.departure) == ("inconclusive", None)
    assert "all of u, z, w, b, lam, v" in pinned(audit).note
    assert "σ = 0.5 from the suggested start" in pinned(audit).note


@pytest.mark.parametrize("case", [SGS, L01], ids=["sgs", "l01"])
def test_at_sigma_1_the_factors_sigma_alone_are_idle(case):
    trace = trials.trace(replace(case, sigma=1.0), {}, **suggested_start(case.problem, 1.0))
    audit = audited(case, trace)
    assert audit.verdict == "inconclusive"
    assert "would not show: every factor σ. Pinned down" in pinned(audit).note


def test_at_a_fixed_point_the_steps_are_idle():
    last = list(algorithms.sgs_admm_steps(SGS.problem, tolerance=1e-12))[-5:]
    audit = audited(SGS, last)
    assert audit.verdict == "inconclusive"
    assert "s1, s2, s3, s4. Pinned down: no update" in pinned(audit).note


def test_a_block_that_never_leaves_zero_is_idle():
    case = suite.case("subproblem_wide")
    never = {"xi": lambda model, old, new: 0 * old.xi}
    assert "C1/σ" in pinned(audited(case, trials.trace(case, never))).note
    start = suggested_start(case.problem, case.sigma)
    assert audited(case, trials.trace(case, never, **start)).departure.block == "xi"


@pytest.mark.parametrize("case", ADMM_CASES, ids=lambda case: case.name)
def test_the_suggestions_pin_everything_down_in_ten_iterations(case):
    for sigma in (case.sigma, suggested_sigma(case.problem)):
        start = suggested_start(case.problem, sigma)
        audit = audited(case, trials.trace(replace(case, sigma=sigma), {}, **start)[:10])
        assert audit, pinned(audit).note


@pytest.mark.parametrize("c", [0.01, 1.5, 2, 2.7, 100])
def test_the_suggested_sigma_is_neither_near_1_nor_above_2c(c):
    sigma = suggested_sigma(replace(L01.problem, c=c))
    assert sigma < 2 * c
    assert not 0.7 < sigma < 1.4


@pytest.mark.parametrize(
    ("case", "bug"),
    [(SGS, bug) for bug in updates.SGS_ADMM if bug.formulas]
    + [(L01, bug) for bug in updates.ZERO_ONE_ADMM],
    ids=lambda each: getattr(each, "key", ""),
)
def test_no_planted_bug_passes_at_any_sigma_or_length(case, bug):
    for sigma in (0.01, 1.0, 4.0):
        trace = trials.trace(replace(case, sigma=sigma), bug.formulas)
        for length in (1, 2, 8):
            assert not audited(case, trace[:length]), (sigma, length)


@pytest.mark.parametrize("lam_rows", ["working_set", "all"])
def test_a_term_that_the_problem_or_the_reading_cancels_is_not_asked_for(lam_rows):
    """On centred columns w drops out of (22) over all rows, and so may λ."""
    problem = standardised("heart")
    trace = plain_trace(problem, 30, sigma=0.5, eta=1.0, lam_rows=lam_rows)
    assert audit_trace(problem, trace, solver=None)


def test_what_the_problem_lacks_is_named():
    case = suite.case("subproblem_labeled_only")
    audit = audited(case, trials.trace(case, {}))
    assert audit
    assert "eta_bar/σ in eta" in audit.notes[0].partition("Never at work")[2]


def test_a_dual_step_of_1_is_noted_and_passes():
    audit = audited(L01, trials.trace(L01, {}))
    assert audit
    assert audit.notes[0].endswith("factors σ: u, z, w, b, lam, v.")
    assert audit.notes[1].startswith("η is 1 throughout")


@pytest.mark.parametrize("case", [SGS, L01], ids=["sgs", "l01"])
def test_one_step_repeated_does_not_chain(case):
    step = trials.trace(case, {}, **suggested_start(case.problem, case.sigma))[1]
    repeated = tuple(replace(step, iteration=k) for k in range(1, 51))
    finding = Judge().check(case, Answer(None, trace=repeated))
    assert (finding.verdict, finding.departure.iteration, finding.slips) == ("fail", 2, ())
    assert finding.first_failure.name == "each iteration starts where the last ended"


@pytest.mark.parametrize("case", [SGS, L01], ids=["sgs", "l01"])
def test_a_sampled_trace_chains_only_between_neighbours(case):
    trace = trials.trace(case, {})
    assert audited(case, trace[:12] + trace[15:])


def test_our_sgs_admm_on_separable_rows_needs_its_probe_and_the_probe_is_judged():
    problem = suite.case("s3vm_wide").problem
    fit = algorithms.solve_s3vm(problem, "sgs_admm", inner_options={"trace": True})
    audit = audit_inner_traces(problem, fit, solver=None)
    assert audit
    assert "on a probe case" in audit.notes[0]

    def with_probe(probe):
        start = replace(fit.start, probe=probe)
        return audit_inner_traces(problem, replace(fit, start=start, trace=()), solver=None)

    assert with_probe(None).verdict == "inconclusive"
    sub, (first, *_) = fit.start.probe
    wrong = replace(first, after=replace(first.after, xi=first.after.xi + 0.1))
    assert str(with_probe((sub, (wrong,))).departure).startswith("the probe, iteration 1, the xi")


def test_our_l01_admm_at_rest_needs_its_probe_and_the_probe_is_judged():
    problem = standardised("iris")
    run = run_admm(problem, sigma=4.0, trace=True)
    assert audit_admm(problem, run, solver=None)
    assert audit_admm(problem, replace(run, probe=None), solver=None).verdict == "inconclusive"
    case = run.probe[0]
    wrong = replace(run, probe=(case, plain_trace(case, 12, "no sigma")))
    assert audit_admm(problem, wrong, solver=None).departure.block == "z"


def test_dca_says_what_its_start_left_idle():
    problem = replace(suite.case("s3vm_easy").problem, lam=1e3)
    audit = audit_dca(problem, algorithms.solve_s3vm(problem).trace, solver=None)
    assert "w_bar of (17) is always zero" in audit.notes[-1]


@pytest.mark.parametrize("recorded", [30, 300])
def test_a_right_run_that_cycles_is_told_so(recorded):
    case = replace(L01, problem=standardised("heart"))
    trace = plain_trace(case.problem, 300, sigma=0.5, eta=1.0)
    answer = np.append(trace[-1].after.w, trace[-1].after.b)
    finding = Judge().check(case, Answer(answer, trace=tuple(trace[:recorded])))
    assert (finding.verdict, [slip.key for slip in finding.slips]) == ("fail", ["cycling"])
    assert "updates are right: the method cycles" in finding.sentences[0]
    negated = Judge().check(case, Answer(-answer, trace=tuple(trace[:recorded])))
    assert "cycling" not in [slip.key for slip in negated.slips]


def test_a_right_run_that_would_settle_has_stopped_early():
    case = suite.case("l01_separable")
    trace = trials.trace(case, {})[:4]
    answer = np.append(trace[-1].after.w, trace[-1].after.b)
    assert [slip.key for slip in Judge().check(case, Answer(answer, trace=trace)).slips] == [
        "stopped-early"
    ]
