"""What `exact=` verifies, and how it keeps a solver's claim apart from that."""

import itertools
import signal
from dataclasses import replace

import numpy as np
import pytest

import algorithms
import cvxmodels
import verify
from cvxmodels import backends, zero_one_exact
from svmproblems import S3VMProblem, Status, Subproblem, ZeroOneProblem
from svmproblems.witness_tree import TreeWitness
from verify.audits import s3vm_global, zero_one_global
from verify.certificates import s3vm
from verify.certificates.penalties import PENALTIES
from verify.certificates.relaxation import Region
from verify.certificates.semidefinite import SemidefiniteDual, is_definite
from verify.certificates.tree import certify_tree
from verify.commands import console

LINE = ZeroOneProblem([[-2], [-1], [1], [2], [-4]], [-1, -1, 1, 1, 1], c=2)
SHAPES = {"capped": None, "l1": None, "scad": None, "mcp": 2, "log": 0.3, "exp": 0.3, "top_k": 1}


def small(seed=0, unlabeled=5, **settings):
    X = np.random.default_rng(seed).normal(size=(4 + unlabeled, 2))
    return S3VMProblem(X[:4], [1, -1, 1, -1], X[4:], 1, 0.5, 0.1, 0.3, surface="linear", **settings)


def enumerated(problem):
    """The optimum under a convex penalty: the best of CVXPY's, over all permitted classes."""
    least, most = problem.positive_range
    objectives = []
    for classes in map(np.array, itertools.product([0, 1], repeat=problem.n_unlabeled)):
        if least <= classes.sum() <= most:
            sub = Subproblem(problem, np.zeros(3), -0.5 * classes, -0.5 * (1 - classes))
            objectives.append(cvxmodels.solve_subproblem(sub).objective)
    return min(objectives)


def stop_after(calls):
    count = itertools.count(1)

    def progress(_):
        if next(count) == calls:
            raise KeyboardInterrupt

    return progress


@pytest.fixture
def no_scip(monkeypatch):
    monkeypatch.setattr(backends, "installed", lambda solver: solver != "SCIP")


@pytest.mark.parametrize(
    ("loss", "balance"),
    [("hinge", (0.75, 0.75)), ("squared_hinge", (0, 0.25)), ("squares", (0, 1))],
)
def test_the_regions_close_at_the_enumerated_optimum(no_scip, loss, balance):
    problem = small(unlabeled=4, penalty="l1", loss=loss, balance=balance)
    interval = verify.audit(problem, [0, 0, 1], exact=60).interval
    assert (interval.status, interval.is_verified) == (Status.CONVERGED, True)
    assert interval.verified == pytest.approx(enumerated(problem), rel=1e-6)


@pytest.mark.parametrize("penalty", SHAPES)
def test_every_penalty_has_a_bound_at_once_and_a_verified_optimum(no_scip, penalty):
    problem = small(1, penalty=penalty, shape=SHAPES[penalty])
    fit = algorithms.solve_s3vm(problem, restarts=10)
    first, last = (verify.audit(problem, fit, exact=seconds) for seconds in (0, 60))
    assert 0 < first.lower_bound < last.lower_bound <= fit.objective
    assert first.grade.endswith("% of global")
    assert last.interval.status is Status.CONVERGED
    assert last.interval.upper == pytest.approx(s3vm.objective(problem, last.interval.coefficients))


@pytest.mark.parametrize("penalty", SHAPES)
def test_the_minorants_of_any_splits_stay_below_the_penalty(penalty):
    problem, rng = small(penalty=penalty, shape=SHAPES[penalty]), np.random.default_rng(0)
    parts = [Region.whole(problem, 5.0).minorant]
    for _ in range(20):
        part, t = parts.pop(rng.integers(len(parts))), rng.uniform(0, 1.5, 3)
        gain = part.unpaid(t)
        parts += part.split(int(gain.argmax()), t) if gain.max() > 0 else [part]
    for t in rng.uniform(0, 3, (200, 3)):
        least = min(part.constant + part.slope @ t for part in parts)
        assert least <= PENALTIES(problem.penalty_term).value(t) * (1 + 1e-15)


def test_ctrl_c_keeps_the_bound_so_far():
    problem = small(unlabeled=30)
    audit = verify.audit(problem, algorithms.solve_s3vm(problem), exact=60, progress=stop_after(3))
    assert (audit.verdict, audit.interval.status) == ("pass", Status.INTERRUPTED)
    assert 0 < audit.lower_bound < audit.objective


@pytest.mark.parametrize(
    ("share", "status", "verdict", "ending"),
    [
        (1, Status.CONVERGED, "pass", "% of global; global (SCIP's claim)"),
        (0, Status.FAILED, "pass", "% of global"),
        (2, Status.CONVERGED, "inconclusive", "% of global"),
    ],
)
def test_scips_word_never_moves_the_verified_bound(monkeypatch, share, status, verdict, ending):
    problem = small(1)
    fit = algorithms.solve_s3vm(problem, restarts=10)
    first = verify.audit(problem, fit, exact=0).interval
    claim = replace(first, lower=share * fit.objective, solver="SCIP", status=status, verified=0)
    monkeypatch.setattr(backends, "installed", lambda _: True)
    monkeypatch.setattr(s3vm_global, "_MOST_OPEN_BYTES", 2000)  # room for one region
    monkeypatch.setattr(cvxmodels, "solve_s3vm_exactly", lambda *_, **__: claim)
    audit = verify.audit(problem, fit, exact=60)
    assert (audit.verdict, audit.lower_bound) == (verdict, first.verified)
    assert audit.grade.endswith(ending)
    assert ("SCIP's claim, and is not verified" in next(audit.remarks())) == (share == 1)
    assert ("SCIP gave no bound: it failed on this model." in audit.notes) == (share == 0)


def test_the_semidefinite_bound_is_stronger_and_no_proposal_breaks_it():
    problem, rng = small(2, 6, penalty="l1", loss="squares"), np.random.default_rng(0)
    search = s3vm_global.RegionSearch(problem, np.zeros(3), "CLARABEL", None)
    search.run(0)
    first, optimum = search.lower, enumerated(problem)
    assert "too large" in search.try_semidefinite(0)[0]
    assert search.try_semidefinite(60) == []
    assert 1.05 * first < search.lower <= optimum
    assert search.interval(Status.TIME_LIMIT).proof == "the semidefinite dual"
    dual = SemidefiniteDual(problem, Region.whole(problem, 9.0).minorant)
    proposals = [(rng.normal(size=6) * size, rng.normal(size=3)) for size in np.logspace(-2, 3, 40)]
    assert 0 < max(dual.bound(*proposal) for proposal in proposals) <= optimum
    assert dual.bound(np.full(6, np.nan), np.zeros(3)) == 0


def test_a_matrix_that_rounding_could_make_indefinite_is_not_definite():
    matrix, exact = np.array([[1e8, 1 - 1e-6], [1 - 1e-6, 1e-8]]), np.zeros((2, 2))
    assert is_definite(matrix, exact)
    assert not is_definite(matrix, 1e-5 * matrix)
    assert not is_definite(np.ones((2, 2)), exact)


@pytest.mark.parametrize(("norm", "optimum"), [("l1", 3), ("l2", 2.5)])
def test_a_checked_tree_earns_a_plain_grade(no_scip, norm, optimum):
    problem = replace(LINE, norm=norm)
    best, local = (verify.audit(problem, x, exact=20) for x in ([1, 0], [0.5, 0]))
    assert best.grade.endswith("; global")
    assert local.grade.endswith("% of global")
    assert local.better_point == pytest.approx([1, 0], abs=1e-6)
    assert certify_tree(problem, local.interval.witness).lower == pytest.approx(optimum)
    assert local.lower_bound == local.interval.lower == pytest.approx(optimum)


def test_a_point_just_inside_the_margin_does_not_refute_the_tree():
    problem = ZeroOneProblem([[-1], [1]], [-1, 1], c=5, norm="l2")
    audit = verify.audit(problem, [1 - 9e-7, 0], exact=20)
    assert all("consistent" not in check.name for check in audit.checks)
    assert audit.interval.witness is not None


def test_a_tree_that_proves_less_than_it_claims_earns_nothing(monkeypatch):
    weak = algorithms.solve_zero_one_exact(replace(LINE, c=0.5))
    boast = replace(weak, lower=3.0, witness=TreeWitness(3.0, weak.witness.pieces))
    monkeypatch.setattr(algorithms, "solve_zero_one_exact", lambda *_, **__: boast)
    audit = verify.audit(LINE, [1, 0], exact=20)
    assert (audit.verdict, audit.lower_bound, audit.interval.witness) == ("inconclusive", 0, None)
    assert audit.grade.endswith("); global (HIGHS's claim)")


def test_a_reference_that_disagrees_with_the_tree_is_a_finding(monkeypatch):
    honest = zero_one_exact.solve_zero_one_exact(LINE, 10)
    monkeypatch.setattr(zero_one_exact, "solve_zero_one_exact", lambda *_: replace(honest, lower=4))
    audit = verify.audit(LINE, [1, 0], exact=20)
    assert audit.verdict == "inconclusive"
    assert "HIGHS's claim that no point is below 4 is wrong" in audit.checks[-1].note
    assert audit.interval.lower == audit.lower_bound == pytest.approx(3)


def test_a_point_below_a_verified_bound_takes_the_grade_away(monkeypatch):
    wrong = algorithms.solve_zero_one_exact(replace(LINE, c=3))
    accepted = certify_tree(replace(LINE, c=3), wrong.witness)
    monkeypatch.setattr(algorithms, "solve_zero_one_exact", lambda *_, **__: wrong)
    monkeypatch.setattr(zero_one_global, "certify_tree", lambda *_: accepted)
    audit = verify.audit(LINE, [1, 0], exact=20)
    assert (audit.verdict, audit.lower_bound) == ("inconclusive", 0)
    assert "global" not in audit.grade


def test_too_many_features_leave_the_mixed_integer_models_claim():
    problem = replace(LINE, X=np.pad(LINE.X, ((0, 0), (0, 1000))))
    audit = verify.audit(problem, np.eye(1002)[0], exact=40)
    assert audit.grade.endswith("); global (HIGHS's claim)")
    assert "at most 1,000 features" in audit.notes[0]


def test_a_command_shows_the_interval_and_takes_ctrl_c_only_while_it_searches():
    shown = []
    with console.ctrl_c_ends_process():
        with console.watching_a_search(shown.append) as progress:
            assert signal.getsignal(signal.SIGINT) is signal.SIG_DFL
            verify.audit(LINE, [0.5, 0], exact=20, progress=progress)
            assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
        assert signal.getsignal(signal.SIGINT) is signal.SIG_DFL
    assert shown[-1].startswith("global optimum in [3, 3]")
