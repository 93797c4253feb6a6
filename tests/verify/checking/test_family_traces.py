"""On each sibling model a right trace passes, and a planted bug or a neighbour's trace fails."""

import itertools
from dataclasses import asdict, replace
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.svm import LinearSVC

import algorithms
import cvxmodels
from algorithms import probe_cases
from cvxmodels import paper_splittings
from cvxmodels.lagrangians import CvxLagrangian
from svmproblems import InputError, S3VMProblem, Subproblem, ZeroOneProblem
from svmproblems.exchange import SUFFIXES, Answer, Case, answer_from, read_answer, write_answer
from svmproblems.terms import Loss
from svmproblems.zero_one_records import READINGS, ROWS
from verify import suite
from verify.audits import pinning
from verify.audits.dca import audit_dca
from verify.audits.sgs_admm import audit_sgs_admm
from verify.audits.zero_one_admm import audit_trace
from verify.certificates import zero_one_admm as certificate
from verify.certificates.starts import suggested_sigma, suggested_start
from verify.certificates.subgradients import Subdifferential
from verify.checking.judge import Judge
from verify.diagnosis.lifted import Lifted
from verify.diagnosis.updates import dca, sgs_admm
from verify.mutants import trials, updates

PAPER, L01 = suite.case("s3vm_moving_rows").problem, suite.case("l01_easy").problem
SHAPES = {"scad": None, "mcp": None, "log": 0.5, "exp": 0.5, "top_k": 1}


def uneven(count, zeros=False):
    return np.resize([0.5, 2.0, 1.25, 0.0 if zeros else 0.8, 3.0], count)


BY_ROW = {"c1": uneven(PAPER.n_labeled, True), "c2": PAPER.c2 * uneven(PAPER.n_unlabeled, True)}
BY_COEFFICIENT = {"lam1": PAPER.lam1 * uneven(PAPER.n_coefficients, True)}
HINGED = {name: {"penalty": name, "shape": shape} for name, shape in SHAPES.items()}
HINGED |= {"by row": BY_ROW, "by coefficient": BY_COEFFICIENT}
VARIANTS = HINGED | {name: {"loss": name} for name in ("squared_hinge", "squares")}
ZERO_ONE = {
    "l1 by row": replace(L01, c=uneven(L01.n_rows, True)),
    "l1 by class": replace(L01, c=np.where(L01.y > 0, 1.0, 2.0)),
    "l2": replace(L01, norm="l2"),
    "l2 by row": replace(L01, norm="l2", c=uneven(L01.n_rows, True)),
}
L2 = ZERO_ONE["l2"]


def step_of(**changes):
    problem = replace(PAPER, **changes)
    start = Lifted.of(Subproblem.labeled_only(PAPER)).solve()[0]
    return Subdifferential(problem, start).by_sign()


def traced(problem, formulas=(), **readings):
    """Ten iterations of an ADMM from the suggested start, or three steps of DCA."""
    start = suggested_start(problem, suggested_sigma(problem))
    start |= {"b": start["b"].item()} if "b" in start else {}
    return trials.trace(Case(problem), dict(formulas), 10 if start else 3, **start, **readings)


def judged(problem, w=None, trace=()):
    finding = Judge().check(Case(problem), Answer(w, trace=trace))
    return finding.verdict, [slip.key for slip in finding.slips]


def repeated_in_cvxpy(audit):
    return next(check for check in audit.checks if "CVXPY" in check.name).verdict


@pytest.mark.parametrize("name", HINGED)
def test_sgs_admm_on_each_variant(name):
    sub, bug = step_of(**HINGED[name]), sgs_admm.THRESHOLD
    assert judged(sub, trace=traced(sub)) == ("pass", [])
    assert judged(sub, trace=traced(sub, bug.formulas)) == ("fail", [bug.key])
    assert judged(sub, trace=traced(step_of()))[0] == "fail"


def test_cvxpy_repeats_sgs_admm_with_costs_by_row_and_slopes_by_coefficient():
    sub = step_of(**BY_ROW, **BY_COEFFICIENT)
    assert repeated_in_cvxpy(audit_sgs_admm(sub, traced(sub)[:1])) == "pass"
    flat = replace(sub, problem=replace(sub.problem, c1=1.0))
    assert repeated_in_cvxpy(audit_sgs_admm(sub, traced(flat)[:1])) == "fail"
    assert judged(sub, trace=traced(flat)) == ("fail", ["costs-by-row"])


def test_a_trace_that_never_meets_the_dear_row_says_so():
    sub = step_of()
    trace = trials.trace(Case(sub, sigma=0.25), {}, 3)
    idle = int(np.argmin(sum(each.after.xi for each in trace)))
    dear = replace(sub, problem=replace(PAPER, c1=1.0 + (np.arange(PAPER.n_labeled) == idle)))
    audit = audit_sgs_admm(dear, trace, solver=None)
    assert (audit.verdict, audit.departure) == ("inconclusive", None)
    assert "each row's own C1" in next(c.note for c in audit.checks if c.name == pinning.NAME)
    assert audit_sgs_admm(dear, traced(dear), solver=None)


def test_the_probe_pins_down_costs_by_row_and_slopes_by_coefficient():
    probe = algorithms.solve_subproblem(step_of(), "sgs_admm", trace=True).probe
    assert min(np.ptp(probe[0].problem.c1), np.ptp(probe[0].problem.lam1)) > 0
    audit = audit_sgs_admm(*probe, solver=None)
    assert (audit.verdict, "Never at work" in audit.notes[0]) == ("pass", False)


@pytest.mark.parametrize(("block", "dropped"), [("xi", "r1"), ("r1", "xi")])
def test_the_probe_and_the_suggested_start_show_a_slack_or_an_r_left_out(block, dropped):
    def without(model, old, new):
        old, new = (SimpleNamespace(**vars(each) | {dropped: 0.0}) for each in (old, new))
        return sgs_admm.FORMULAS[block](model, old, new)

    probe = Case(probe_cases.subproblem(), sigma=probe_cases.SIGMA)
    trace = trials.trace(probe, {block: without}, probe_cases.ITERATIONS)
    assert audit_sgs_admm(probe.problem, trace, solver=None).departure.block == block
    for case in suite.cases("subproblem"):
        trace = traced(case.problem, {block: without})[:2]
        assert audit_sgs_admm(case.problem, trace, solver=None).departure.block == block


def test_a_loss_that_sgs_admm_cannot_take_gets_one_line():
    sub, trace = step_of(loss="squares"), traced(step_of())
    assert suggested_start(sub, 0.1) == {}
    with pytest.raises(InputError, match=r"^sGS-ADMM cannot take the loss 'squares'$"):
        judged(sub, trace=trace)
    with pytest.raises(InputError, match="cannot take the loss 'squares'"):
        paper_splittings.sgs_admm(sub)


@pytest.mark.parametrize("name", VARIANTS)
def test_dca_on_each_variant(name):
    problem = replace(PAPER, **VARIANTS[name])
    audit = audit_dca(problem, traced(problem))
    assert (audit.verdict, repeated_in_cvxpy(audit)) == ("pass", "pass")
    bug = next(each for each in dca.MISTAKES if each.key == "w-bar-not-passed")
    assert judged(problem, trace=traced(problem, bug.formulas)) == ("fail", [bug.key])
    assert audit_dca(problem, traced(PAPER)).verdict == "fail"


@pytest.mark.parametrize(
    ("theirs", "slip"), [("mcp", "penalty-mcp"), ("squared_hinge", "loss-squared_hinge")]
)
def test_a_neighbours_dca_trace_is_named(theirs, slip):
    assert judged(PAPER, trace=traced(replace(PAPER, **VARIANTS[theirs]))) == ("fail", [slip])


@pytest.mark.parametrize("name", ZERO_ONE)
def test_the_zero_one_admm_on_each_variant(name):
    problem = ZERO_ONE[name]
    trace = traced(problem)
    assert judged(problem, trace=trace) == ("pass", [])
    assert repeated_in_cvxpy(audit_trace(problem, trace[:2])) == "pass"
    other = replace(problem, norm={"l1": "l2", "l2": "l1"}[problem.norm])
    assert judged(problem, trace=traced(other))[0] == "fail"
    if np.ndim(problem.c):
        flat = traced(replace(problem, c=1.0))
        assert judged(problem, trace=flat) == ("fail", ["costs-by-row"])
        assert repeated_in_cvxpy(audit_trace(problem, flat[:1])) == "fail"


@pytest.mark.parametrize("bug", updates.TWO_NORM_ADMM, ids=lambda bug: bug.key)
def test_a_bug_in_the_l2_admm_is_placed_and_named(bug):
    finding = Judge().check(Case(L2), Answer(None, trace=traced(L2, bug.formulas)))
    assert [finding.departure.block] == list(bug.formulas)
    assert trials.Trial(bug, finding).is_named


def test_each_reading_of_the_l2_admm_is_right():
    for rows in itertools.product(ROWS, repeat=3):
        assert audit_trace(L2, traced(L2, **dict(zip(READINGS, rows, strict=True))), solver=None)


def test_at_sigma_1_the_l2_admm_shows_nothing_of_its_ridge():
    trace = trials.trace(Case(L2, sigma=1.0), updates.TWO_NORM_ADMM[0].formulas)
    assert judged(L2, trace=trace) == ("inconclusive", [])


def test_cvxpy_objects_to_a_ridge_that_solver_and_certificate_share(monkeypatch):
    monkeypatch.setattr(certificate._Directly, "anchor", lambda _, state: (0 * state.w, 1.0))
    trace = traced(L2, updates.TWO_NORM_ADMM[0].formulas)[:2]
    audit = audit_trace(L2, trace)
    assert (audit.departure, repeated_in_cvxpy(audit)) == (None, "fail")
    state = trace[0].after
    stated = CvxLagrangian(
        paper_splittings.zero_one_admm(L2, state), vars(state), {"lam": L2.y > 0}
    )
    assert stated.value() + L2.costs[state.u > 0].sum() == pytest.approx(
        certificate.value(L2, trace[0].after, L2.y > 0)
    )


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_an_l2_trace_comes_back_from_a_file(suffix, tmp_path):
    trace, path = traced(L2), tmp_path / f"answer{suffix}"
    write_answer(path, L2, Answer(None, trace=trace))
    np.testing.assert_equal(*([asdict(t) for t in x] for x in (read_answer(path, L2).trace, trace)))


def test_an_l2_trace_needs_only_the_variables_of_its_authors_program():
    trace = traced(L2)
    states = [trace[0].before, *(each.after for each in trace)]
    bare = {name: [getattr(s, name) for s in states] for name in ("u", "w", "b", "lam", "sigma")}
    assert judged(L2, trace=answer_from(bare, L2).trace) == ("pass", [])


@pytest.mark.parametrize(("posed", "solved"), list(itertools.permutations(Loss.choices, 2)))
def test_an_answer_for_another_loss_is_told_so(posed, solved):
    w = cvxmodels.solve_subproblem(replace(sub := step_of(), problem=replace(PAPER, loss=solved))).w
    assert judged(replace(sub, problem=replace(PAPER, loss=posed)), w) == (
        "fail",
        [f"loss-{solved}"],
    )


@pytest.mark.parametrize(
    ("posed", "solved", "slip"),
    [
        ({}, {"loss": "squared_hinge"}, "loss-squared_hinge"),
        ({"c2": BY_ROW["c2"]}, {"c2": BY_ROW["c2"].mean()}, "costs-by-row"),
        (BY_COEFFICIENT, {"lam1": BY_COEFFICIENT["lam1"].mean()}, "slopes-by-coefficient"),
        (HINGED["log"], {}, "penalty-capped"),
    ],
)
def test_a_stationary_point_of_a_neighbouring_s3vm_is_told_so(posed, solved, slip):
    w = cvxmodels.solve_s3vm(replace(PAPER, **solved)).w
    assert judged(replace(PAPER, **posed), w) == ("fail", [slip])


@pytest.mark.parametrize("name", VARIANTS)
def test_on_each_variant_a_wrong_model_is_named_and_noise_is_not(name):
    sub = step_of(**VARIANTS[name])
    true = Lifted.of(sub)
    assert judged(sub, replace(true, G=2 * true.G).solve()[0]) == ("fail", ["weights: G × 2"])
    noisy = true.solve()[0] + 0.05 * np.cos(np.arange(len(true.G)))
    assert judged(sub, noisy) == judged(sub.problem, noisy) == ("fail", [])


def test_an_answer_that_ignores_the_costs_of_labeled_rows_is_told_so():
    sub = step_of(c1=uneven(PAPER.n_labeled) / 20)
    w = cvxmodels.solve_subproblem(replace(sub, problem=replace(sub.problem, c1=1.0))).w
    assert judged(sub, w) == ("fail", ["costs-by-row"])


def test_linear_svc_at_its_own_accuracy_is_told_that_it_squares_the_hinge():
    X, y = L01.X, L01.y
    fit = LinearSVC(intercept_scaling=1e3, dual=False).fit(X, y)
    problem = S3VMProblem(X, y, X[:0], surface="linear", penalty="none")
    assert judged(problem, np.append(fit.coef_, fit.intercept_)) == ("fail", ["loss-squared_hinge"])


@pytest.mark.parametrize(("posed", "solved"), [("l1", "l2"), ("l2", "l1")])
def test_an_answer_for_the_other_norm_or_for_the_hinge_is_told_so(posed, solved):
    """With few features, the rows on the margin may fix one point for both norms."""
    X = np.random.default_rng(0).normal(size=(20, 12))
    posed = ZeroOneProblem(X, np.sign(X[:, 0] + X[:, 1]), c=0.5, norm=posed)
    w = trials.reference_answer(Case(replace(posed, norm=solved))).coefficients
    assert judged(posed, w) == ("fail", [f"norm-{solved}"])
    assert judged(posed, cvxmodels.solve_hinge(posed).coefficients) == ("fail", ["hinge-loss"])


@pytest.mark.parametrize("case", suite.cases("l01", family=True), ids=lambda case: case.name)
def test_each_zero_one_cases_own_sigma_lets_a_right_trace_pass(case):
    start = suggested_start(case.problem, case.sigma)
    trace = trials.trace(case, {}, 10, **start | {"b": start["b"].item()})
    assert audit_trace(case.problem, trace, solver=None)


@pytest.mark.parametrize("name", ["l01_norm_l2", "l01_row_costs_l2"])
def test_the_suites_l2_cases_tell_an_l1_solver_so(name):
    (case,) = (each for each in suite.cases("l01", family=True) if each.name == name)
    w = trials.reference_answer(Case(replace(case.problem, norm="l1"))).coefficients
    assert judged(case.problem, w) == ("fail", ["norm-l1"])
