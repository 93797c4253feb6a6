"""The replays of DCA and sGS-ADMM, and each erratum of the S3VM paper."""

import dataclasses

import cvxpy as cp
import numpy as np
import pytest

import cvxmodels
import verify
from cvxmodels import dca
from cvxmodels.lagrangians import CvxLagrangian
from cvxmodels.paper_splittings import sgs_admm
from svmproblems import InputError, Subproblem
from svmproblems.traces import DCAStep
from tests.s3vm_cases import (
    VARIANTS,
    nasty_subproblem,
    paper_matrices,
    paper_sgs_admm,
    pencil_problem,
    random_linearisation,
    small_problem,
    verdict_of_the_updates,
    with_after,
)
from verify.audits.dca import audit_dca
from verify.audits.sgs_admm import audit_inner_traces, audit_sgs_admm
from verify.certificates.s3vm import objective

PROBLEM = small_problem(c2=0.5)
SUB = dca.linearise(PROBLEM, np.eye(10)[6])
FIELDS = ["w_half", "xi", "eta", "gamma", "w", "r1", "r2", "r3", "z", "s1", "s2", "s3", "s4"]


@pytest.fixture(scope="module")
def run():
    result = cvxmodels.solve_s3vm(PROBLEM, w0=np.linspace(-1, 1, 10))
    assert result.iterations >= 2
    return result


def step_from(w, sub):
    w_next = cvxmodels.solve_subproblem(sub).w
    return DCAStep(
        w=w, w_bar=sub.w_bar, eta_bar=sub.eta_bar, gamma_bar=sub.gamma_bar, w_next=w_next
    )


def failed(audit):
    return [check.name for check in audit.checks if check.verdict == "fail"]


@pytest.mark.parametrize("variant", [*VARIANTS, {"unlabeled": 0}, {"c2": 0}, {"lam": 0}], ids=str)
def test_right_traces_pass(variant):
    problem = small_problem(**variant)
    result = cvxmodels.solve_s3vm(problem, "SCS")
    audit = audit_dca(problem, result.trace)
    assert (audit.verdict, len(audit.checks), audit.departure) == ("pass", 4, None)
    assert [run.status for run in audit.references] == ["converged"] * result.iterations
    sub = random_linearisation(problem)
    blocks = audit_sgs_admm(sub, paper_sgs_admm(sub, 30)[::29])
    assert (verdict_of_the_updates(blocks), len(blocks.checks)) == ("pass", 4)


def test_right_iterations_on_hard_cases_pass():
    for seed in range(60):
        sub = nasty_subproblem(seed)
        transitions = paper_sgs_admm(sub, 20, sigma=10.0 ** (seed % 5 - 2))
        audit = audit_sgs_admm(sub, transitions[::6], solver=None)
        assert verdict_of_the_updates(audit) == "pass", seed


@pytest.mark.parametrize("factor", [1.001, np.nan])
@pytest.mark.parametrize("field", FIELDS)
def test_a_fault_in_any_block_is_placed_there(field, factor):
    first, second, third = paper_sgs_admm(SUB, 3)
    value = getattr(second.after, field).copy()
    value[1] = factor * (abs(value[1]) + 0.01)
    audit = audit_sgs_admm(SUB, [first, with_after(second, **{field: value}), third], solver=None)
    assert audit.verdict == "fail"
    assert (audit.departure.iteration, audit.departure.block, audit.departure.index) == (
        2,
        field,
        1,
    )
    assert audit.departure.expected == pytest.approx(getattr(second.after, field)[1], abs=1e-7)


def test_a_wrong_argmin_from_cvxpy_is_refuted_by_the_lagrangian(monkeypatch):
    honest = CvxLagrangian.argmin

    def shifted(*arguments):
        found, outcome = honest(*arguments)
        return {name: value + 0.01 for name, value in found.items()}, outcome

    monkeypatch.setattr(CvxLagrangian, "argmin", shifted)
    (right,) = paper_sgs_admm(SUB, 1)
    audit = audit_sgs_admm(SUB, [right])
    assert verdict_of_the_updates(audit) == "pass"
    assert "at 9 both derivations find its point no better" in audit.notes[-1]
    assert audit_sgs_admm(SUB, [with_after(right, z=right.after.z + 0.01)]).departure.block == "z"


def test_inner_traces_say_in_which_dca_step_the_fault_lies(run):
    step = run.trace[1]
    sub = Subproblem(PROBLEM, step.w_bar, step.eta_bar, step.gamma_bar)
    inner = dataclasses.replace(step.inner, trace=paper_sgs_admm(sub, 2, misprint="threshold"))
    faulty = dataclasses.replace(run, trace=(run.trace[0], dataclasses.replace(step, inner=inner)))
    audit = audit_inner_traces(PROBLEM, faulty)
    assert str(audit.departure).startswith(
        "DCA step 2, iteration 1, the z update (33): expected z["
    )


def test_empty_traces_do_not_pass_and_malformed_ones_are_refused(run):
    assert audit_dca(PROBLEM, []).verdict == audit_sgs_admm(SUB, []).verdict == "inconclusive"
    with pytest.raises(InputError, match="z of iteration 1"):
        audit_sgs_admm(SUB, [with_after(paper_sgs_admm(SUB, 1)[0], z=np.zeros(3))])
    with pytest.raises(InputError, match="eta_bar of step 1"):
        audit_dca(PROBLEM, [dataclasses.replace(run.trace[0], eta_bar=np.zeros(3))])


@pytest.mark.parametrize(
    ("field", "factor"),
    [
        ("w", 1.001),
        ("w_bar", -1),
        ("w_bar", 2),
        ("eta_bar", -1),
        ("eta_bar", np.nan),
        ("gamma_bar", 0.5),
        ("w_next", 1.01),
        ("w_next", np.nan),
        ("objective", 1.001),
        ("objective", np.nan),
    ],
)
def test_a_fault_in_a_dca_step_is_placed_there(run, field, factor):
    first, second = run.trace[:2]
    wrong = dataclasses.replace(second, **{field: factor * getattr(second, field)})
    audit = audit_dca(PROBLEM, [first, wrong])
    assert audit.verdict == "fail"
    assert (audit.departure.iteration, audit.departure.block) == (2, field)


def test_a_step_that_climbs_fails_three_checks(run):
    step = dataclasses.replace(run.trace[-1], w_next=3 * run.w, objective=None, inner=None)
    assert failed(audit_dca(PROBLEM, [step])) == [
        "each step solves (18): certified gap",
        "CVXPY reaches the same optimum",
        "F never rises",
    ]


def test_references_that_were_not_run_are_shown_and_the_steps_are_still_certified(run):
    audit = audit_dca(PROBLEM, run.trace, time_limit=0)
    assert audit.verdict == "pass"
    assert [each.status for each in audit.references] == [None] * run.iterations
    assert "was not run" in audit.notes[0]
    first = run.trace[0]
    off = [dataclasses.replace(first, w_next=1.01 * first.w_next, objective=None, inner=None)]
    assert audit_dca(PROBLEM, off, time_limit=0).verdict == "inconclusive"
    helped = audit_dca(PROBLEM, off, solver=None, inner_solver=cvxmodels.solve_subproblem)
    assert helped.verdict == "fail"


def test_an_inaccurate_reference_decides_no_dca_step(run, monkeypatch):
    honest = cvxmodels.solve_subproblem

    def sloppy(*arguments, **options):
        result = honest(*arguments, **options)
        return dataclasses.replace(result, w=1.01 * result.w)

    monkeypatch.setattr(cvxmodels, "solve_subproblem", sloppy, raising=False)
    audit = audit_dca(PROBLEM, run.trace)
    assert audit.verdict == "pass"
    assert "both derivations find its point no better" in audit.notes[0]
    first = run.trace[0]
    same = dataclasses.replace(first, w_next=1.01 * first.w_next, objective=None, inner=None)
    assert audit_dca(PROBLEM, [same]).verdict == "fail"  # by the high-precision solver's point


def solved_with(lifted, G):
    """The labeled-only (18) on someone's own matrices."""
    w = cp.Variable(len(G))
    hinges = cp.pos(1 - cp.multiply(PROBLEM.y, lifted[:8] @ w))
    cost = cp.quad_form(w, cp.psd_wrap(G)) / 2 + PROBLEM.lam1 * cp.norm1(w) + cp.sum(hinges)
    cp.Problem(cp.Minimize(cost)).solve("CLARABEL")
    return verify.audit(Subproblem.labeled_only(PROBLEM), w.value).verdict


def test_erratum_f_needs_its_half():
    lifted, G = paper_matrices(PROBLEM)
    assert solved_with(lifted, G) == "pass"
    assert solved_with(lifted * np.repeat([2, 1], [6, 4]), G) == "fail"


def test_erratum_g_averages_over_all_rows():
    lifted, G = paper_matrices(PROBLEM)
    _, labeled_only = paper_matrices(dataclasses.replace(PROBLEM, X_unlabeled=[]))
    assert solved_with(lifted, labeled_only) == solved_with(lifted, G * 20 / 8) == "fail"


def test_erratum_15_16_give_no_subgradient_at_a_tie():
    problem, w = pencil_problem(unlabeled=[[0.0]]), np.array([0.0, 1, 0])
    for t in (0, 0.3, 1):
        sub = Subproblem(problem, [0, 0.1, 0], [-0.1 * t], [-0.1 * (1 - t)])
        assert audit_dca(problem, [step_from(w, sub)])
    printed = step_from(w, Subproblem(problem, [0, 0.1, 0], [0], [0]))
    assert failed(audit_dca(problem, [printed])) == ["each linearisation is a subgradient"]


def test_erratum_17_has_the_wrong_threshold_and_slope():
    for w in (np.linspace(-1, 1, 10), np.linspace(-20, 20, 10)):
        printed = PROBLEM.lam * np.sign(w) * (np.abs(w) > 1 / PROBLEM.lam1)
        sub = dataclasses.replace(dca.linearise(PROBLEM, w), w_bar=printed)
        assert audit_dca(PROBLEM, [step_from(w, sub)]).departure.equation == "(17)"


def test_erratum_34_misses_the_real_tie():
    """b = 0.5 solves (18) and is far from 1/λ1 = 10, but it sits at λ/λ1, and F falls beyond it."""
    problem = pencil_problem(c1=0.3, lam=0.05, surface="linear")
    assert verify.audit(problem, [0.5, 0]).grade.startswith("critical")
    assert objective(problem, np.array([0.5001, 0])) < objective(problem, np.array([0.5, 0]))


def test_erratum_algorithm_1_must_not_read_the_solvers_slacks():
    """An η that costs nothing is optimal at any size, and (15) then keeps the row negative."""
    problem = pencil_problem(unlabeled=[[0.5]], surface="linear")
    sub = Subproblem(problem, [0.1, 0], [0], [-0.1])
    w = cvxmodels.solve_subproblem(sub).w
    eta, gamma = 100.0, 1 + w @ [0.5, 1]
    assert w @ [0.5, 1] == pytest.approx(0.5)
    from_slacks = Subproblem(problem, sub.w_bar, [-0.1 * (eta < gamma)], [-0.1 * (gamma < eta)])
    assert audit_dca(problem, [step_from(w, from_slacks)]).departure.equation == "(15)"


def test_erratum_step_3_must_use_the_old_r_and_z():
    """r and z of Step 4 need w of Step 3. Taken from a finished iteration, they give another w."""
    step = paper_sgs_admm(SUB, 3)[-1]
    early = {name: getattr(step.after, name) for name in FIELDS[1:9]}
    found, _ = CvxLagrangian(sgs_admm(SUB), vars(step.before) | early).argmin(["w"])
    assert audit_sgs_admm(SUB, [with_after(step, w=found["w"])]).departure.equation == "(29)"


def test_erratum_step_4_at_the_half_step_converges_so_only_the_blocks_show_it():
    transitions = paper_sgs_admm(SUB, 2000, tau=1, misprint="half step")
    assert verify.audit(SUB, transitions[-1].after.z)
    audit = audit_sgs_admm(SUB, transitions[:3])
    assert audit.departure.equation in ("(30)", "(31)", "(32)")
    assert "CVXPY finds the same argmins" in failed(audit)


@pytest.mark.parametrize(("misprint", "verdict"), [(None, "pass"), ("threshold", "fail")])
def test_erratum_33_needs_the_threshold_over_sigma(misprint, verdict):
    transitions = paper_sgs_admm(SUB, 2000, misprint=misprint)
    assert verify.audit(SUB, transitions[-1].after.z).verdict == verdict
    departure = audit_sgs_admm(SUB, transitions[:3], solver=None).departure
    assert (departure and departure.equation) == (misprint and "(33)")


def test_erratum_step_5_updates_s4_not_z():
    transitions = paper_sgs_admm(SUB, 2000, misprint="step 5")
    assert verify.audit(SUB, transitions[-1].after.z).verdict == "fail"
    assert audit_sgs_admm(SUB, transitions[:3], solver=None).departure.block == "z"


def test_erratum_tau_must_stay_below_the_golden_ratio():
    transitions = paper_sgs_admm(SUB, 100, tau=3)
    assert np.abs(transitions[-1].after.w).max() > 1e6
    assert failed(audit_sgs_admm(SUB, transitions[:3])) == ["the dual step τ is below (1+√5)/2"]


def test_a_reference_step_is_reused_only_for_the_same_subproblem_and_is_not_trusted(run):
    def solves(steps, theirs):
        audit = audit_dca(PROBLEM, steps, reference_steps=theirs)
        return audit.verdict, len(audit.references)

    assert solves(run.trace, run.trace) == ("pass", 0)
    assert solves(run.trace[:1], run.trace[1:]) == ("pass", 1)
    w = 1.001 * run.trace[0].w_next
    wrong = dataclasses.replace(run.trace[0].inner, w=w, mu=None)
    spoiled = [dataclasses.replace(run.trace[0], w_next=w, objective=None, inner=wrong)]
    assert solves(spoiled, spoiled)[0] == "fail"
