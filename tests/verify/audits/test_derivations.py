"""One bug, planted in every choice of the three derivations. What is left unplanted must object."""

import itertools
from dataclasses import replace

import pytest

import algorithms
from algorithms.zero_one import steps
from cvxmodels import paper_splittings
from cvxmodels.surface import CvxSurface
from cvxmodels.terms.losses import CvxHinge
from tests.s3vm_cases import paper_sgs_admm
from tests.zero_one_cases import plain_trace
from verify import suite
from verify.audits.dca import audit_dca
from verify.audits.sgs_admm import audit_sgs_admm
from verify.audits.zero_one_admm import audit_trace
from verify.certificates import sgs_blocks, zero_one_admm
from verify.certificates.prox import soft

SIGMA = 0.3
# Where the threshold lacks its 1/σ, and what the certificate's and CVXPY's checks then say.
PLANTINGS = [
    ("", "pass", "pass"),
    ("solver", "fail", "fail"),
    ("certificate", "fail", "pass"),
    ("cvxpy", "pass", "inconclusive"),
    ("solver certificate", "pass", "fail"),
    ("solver cvxpy", "fail", "pass"),
    ("certificate cvxpy", "fail", "inconclusive"),
]


def verdict_of(audit, words):
    (verdict,) = (check.verdict for check in audit.checks if words in check.name)
    return verdict


def soft_without_sigma(x, threshold):
    return soft(x, SIGMA * threshold)


@pytest.mark.parametrize(("planted", "certificate", "cvxpy"), PLANTINGS)
def test_misprint_33(planted, certificate, cvxpy, monkeypatch):
    sub = suite.case("subproblem_sparse").problem
    trace = paper_sgs_admm(sub, 12, SIGMA, misprint="threshold")
    if "solver" not in planted:
        trace = list(itertools.islice(algorithms.sgs_admm_steps(sub, sigma=SIGMA, adapt=False), 12))
    if "certificate" in planted:
        monkeypatch.setattr(sgs_blocks, "soft", soft_without_sigma)
    if "cvxpy" in planted:
        l1 = CvxSurface.l1
        monkeypatch.setattr(CvxSurface, "l1", lambda self, z: SIGMA * l1(self, z))
    audit = audit_sgs_admm(sub, trace)
    assert (verdict_of(audit, "its argmin"), verdict_of(audit, "CVXPY")) == (certificate, cvxpy)
    assert bool(audit) == (not planted)


def test_a_bug_in_the_certificates_lagrangian_too_is_a_disagreement(monkeypatch):
    sub, honest = suite.case("subproblem_sparse").problem, sgs_blocks.Lagrangian.__init__

    def with_flatter_slopes(self, sub):
        honest(self, sub)
        self.step = replace(self.step, slope=SIGMA * self.step.slope)

    monkeypatch.setattr(sgs_blocks.Lagrangian, "__init__", with_flatter_slopes)
    audit = audit_sgs_admm(sub, paper_sgs_admm(sub, 12, SIGMA, misprint="threshold"))
    assert (audit.departure, audit.checks[-1].verdict) == (None, "inconclusive")
    assert audit.checks[-1].note.startswith("the derivations disagree at iteration")
    assert "the z update (33)" in audit.checks[-1].note


@pytest.mark.parametrize(("planted", "certificate", "cvxpy"), PLANTINGS)
def test_a_threshold_without_sigma_in_20(planted, certificate, cvxpy, monkeypatch):
    problem = suite.case("l01_easy").problem
    trace = plain_trace(problem, 12, "no sigma", SIGMA)
    if "solver" not in planted:
        trace = list(itertools.islice(steps(problem, sigma=SIGMA), 12))
    if "certificate" in planted:
        monkeypatch.setattr(zero_one_admm, "soft", soft_without_sigma)
    if "cvxpy" in planted:
        term = paper_splittings._sparsity_term
        monkeypatch.setattr(paper_splittings, "_sparsity_term", lambda *of: SIGMA * term(*of))
    audit = audit_trace(problem, trace)
    assert (verdict_of(audit, "z update"), verdict_of(audit, "CVXPY")) == (certificate, cvxpy)
    assert bool(audit) == (not planted)


def test_cvxpy_chooses_the_branch_of_19_by_itself(monkeypatch):
    problem, honest = suite.case("l01_easy").problem, zero_one_admm.cheaper_branch
    halved = replace(problem, c=problem.c / 2)
    monkeypatch.setattr(zero_one_admm, "cheaper_branch", lambda _, *rest: honest(halved, *rest))
    audit = audit_trace(problem, plain_trace(problem, 6, "no 2 in the threshold", SIGMA))
    assert (verdict_of(audit, "u update"), verdict_of(audit, "CVXPY")) == ("pass", "fail")


def test_dca_heeds_a_reference_that_only_cvxpys_own_objective_prefers(monkeypatch):
    """The solver and the certificate agree on the costs, and CVXPY has three times as much."""
    problem = suite.case("s3vm_easy").problem
    trace = algorithms.solve_s3vm(problem).trace
    assert audit_dca(problem, trace)

    stated, value = CvxHinge.stated, CvxHinge.value

    def thrice_stated(self, shortfall):
        slack, constraint = stated(self, shortfall)
        return 3 * slack, constraint

    monkeypatch.setattr(CvxHinge, "stated", thrice_stated)
    monkeypatch.setattr(CvxHinge, "value", lambda self, shortfall: 3 * value(self, shortfall))
    audit = audit_dca(problem, trace)
    assert (verdict_of(audit, "certified gap"), audit.verdict) == ("pass", "inconclusive")
    assert verdict_of(audit, "CVXPY") == "inconclusive"
