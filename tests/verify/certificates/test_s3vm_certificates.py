import dataclasses
import itertools
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest

import cvxmodels
from svmproblems import S3VMProblem, Subproblem
from tests.s3vm_cases import (
    VARIANTS,
    nasty_subproblem,
    paper_matrices,
    pencil_problem,
    random_linearisation,
    small_problem,
)
from verify.certificates import repair, s3vm, surface
from verify.certificates.curvature import Curvature
from verify.certificates.gap import lower_bound
from verify.certificates.kkt import kkt_residuals
from verify.certificates.subgradients import Subdifferential

SURFACES = ["full", "diagonal", "linear"]
# Doubles prove nothing here: twin columns with no penalty, and a null direction that w̄ makes free.
ONLY_EXACTLY = (22, 39)


def test_objectives_by_pencil():
    """f = x² + ½x − 1 at 1, −1, 0 and 2 is ½, −½, −1 and 4; its slopes are 2.5, −1.5, ½, 4.5."""
    problem = pencil_problem(unlabeled=[[0.0], [2.0]], c2=0.5, lam=0.15)
    w = np.array([2, 0.5, -1])
    smooth = (6.25 + 2.25 + 0.25 + 20.25) / 8 + 0.5 + 0.5
    for options, rest in [
        ({}, 0.15 + 0.05 + 0.1),
        ({"penalty": "l1"}, 0.35),
        ({"penalty": "none"}, 0),
        ({"penalise_intercept": False}, 0.2),
        ({"balance": (1, 1)}, 0.3 + 0.5 * 2),
        ({"balance": (0, 0)}, 0.3 + 0.5 * 5),
    ]:
        assert s3vm.objective(dataclasses.replace(problem, **options), w) == pytest.approx(
            smooth + rest
        )
    sub = Subproblem(problem, [0.1, 0, 0], [-0.5, 0], [0, -0.5])
    assert s3vm.subproblem_objective(sub, w) == pytest.approx(smooth + 0.15 + 1 + 2.5)


@pytest.mark.parametrize("kind", SURFACES)
def test_matrix_forms_equal_the_papers_matrices(kind):
    problem = small_problem(unlabeled=300, surface=kind)
    (lifted, G), X, rng = paper_matrices(problem), problem.X, np.random.default_rng(0)
    w, weights = rng.normal(size=len(G)), rng.normal(size=len(X))
    some, curvature = rng.permutation(len(G))[:-1], Curvature(problem)
    Y = surface.gradients(problem, w, X)
    for ours, theirs in [
        (surface.decision_values(problem, w, X), lifted @ w),
        (surface.values_transposed(problem, weights, X), lifted.T @ weights),
        (surface.gradients_transposed(problem, Y, X) / len(X), G @ w),
        (surface.lifted_rows(problem, X, some), lifted[:, some]),
        (curvature.times(w), G @ w),
        (curvature.diagonal, G.diagonal()),
        (surface.gram(problem, X, some), G[np.ix_(some, some)]),
        (G @ curvature.solve(G @ w), G @ w),
    ]:
        np.testing.assert_allclose(ours, theirs, atol=1e-11)


@pytest.mark.parametrize("kind", SURFACES)
def test_reach_bounds_every_coefficient_by_the_quadratic_term(kind):
    problem = small_problem(surface=kind)
    G = paper_matrices(problem)[1]
    inverse = np.linalg.inv(G[:-1, :-1])
    assert (inverse.diagonal() ** 0.5 <= Curvature(problem).reach[:-1]).all()
    assert np.isfinite(Curvature(problem).reach[:-1]).all()


@pytest.mark.parametrize("apart", [0, 1e-15, 1e-11])
def test_no_coefficient_has_a_reach_where_the_rank_is_in_doubt(apart):
    X = np.random.default_rng(0).normal(size=(9, 3))
    X[:, 1] = X[:, 0] + apart * X[:, 1]
    curvature = Curvature(S3VMProblem(X[:2], [1, -1], X[2:]))
    with np.errstate(all="ignore"):
        assert np.isinf(curvature.reach).all()
        assert np.isfinite(curvature.reach_of_a_representative[:-1]).all() == (apart == 0)


@pytest.mark.parametrize("shape", ["one-hot", "wide", "constant"])
def test_a_representative_bounds_every_functional_that_ignores_the_null_space(shape):
    rng = np.random.default_rng(0)
    X = {
        "one-hot": np.c_[np.eye(3)[rng.integers(3, size=12)] * [1, 50, 0.01], rng.normal(size=12)],
        "wide": rng.normal(size=(3, 5)),
        "constant": np.c_[rng.normal(size=(8, 2)), np.full(8, 3.0)],
    }[shape]
    problem = S3VMProblem(X[:2], [1, -1], X[2:])
    G, kappa = paper_matrices(problem)[1], Curvature(problem).reach_of_a_representative
    for w in rng.normal(size=(50, len(G))) * 10.0 ** rng.integers(-4, 4, size=(50, len(G))):
        assert np.abs(G @ w)[:-1] @ kappa[:-1] >= np.sqrt(w @ G @ w)


def test_the_enclosure_holds_the_exact_value_where_terms_cancel():
    x = [1e7 + 1, 1e7 - 1]
    problem = S3VMProblem(np.c_[x], [1, -1], [], penalty="none")
    w = np.array([0.1, 1 - 1e6, 0.05e14 - 1e7])
    q, b, c = map(Fraction, w)
    exact = sum(
        (q * t + b) ** 2 / 4 + max(0, 1 - y * (q * t * t / 2 + b * t + c))
        for t, y in zip(map(Fraction, x), (1, -1), strict=True)
    )
    enclosure = s3vm.enclose_objective(problem, w)
    assert enclosure.low <= exact <= enclosure.high
    assert enclosure.high - enclosure.low < 1e-13 * exact < 1e-4 < enclosure.noise


def test_the_bound_and_kkt_residuals_by_pencil():
    sub = Subproblem.labeled_only(pencil_problem())
    w, mu = np.array([0.0, 1, 0]), np.array([0.55, 0.55])
    assert 0.6 - 1e-12 < lower_bound(sub, w, mu) <= 0.6
    assert max(kkt_residuals(sub, w, mu).values()) < 1e-15
    assert kkt_residuals(sub, w, 1.1 * mu) == pytest.approx(
        {"w": 0.11 / 1.21, "xi": 0, "eta": 0, "gamma": 0}
    )
    assert kkt_residuals(sub, 1.2 * w, mu)["xi"] == pytest.approx(0.2)


@pytest.mark.parametrize("first", [0, 30, 60])
def test_no_proposal_lifts_the_bound_above_a_real_point_and_near_ones_are_repaired(first):
    for seed in range(first, first + 30):
        sub, rng = nasty_subproblem(seed), np.random.default_rng(seed)
        best = cvxmodels.solve_subproblem(sub)
        optimum = s3vm.enclose_subproblem(sub, best.w).high

        def shaken(x, by, rng=rng):
            return x * (1 + by * rng.normal(size=len(x)))

        enough = optimum * (1 - 1e-6)
        near = lower_bound(sub, best.w, shaken(best.mu, 1e-7), shaken(best.w, 1e-7), enough=enough)
        assert near == 0 if seed in ONLY_EXACTLY else enough <= near <= optimum
        for mu, v in [
            (best.mu, best.w),
            (1.001 * best.mu, 0.999 * best.w),
            (sub.step.cost, 0 * best.w),
            (shaken(best.mu, 3), shaken(best.w, 1e12)),
            (best.mu + 1e300, best.w + 1e300),
        ]:
            assert 0 <= lower_bound(sub, 0 * best.w, mu, v) <= optimum


@pytest.mark.parametrize("offset", [1e3, 1e6, 1e9, 1e12])
def test_rounding_cannot_hide_the_curvature_of_far_away_rows(offset):
    """Without a penalty the optimum ignores a shift. Far out, A'μ ≈ Gv looks true for any μ."""
    x, y = np.c_[[-2.0, 0, 0, 2]], [1, -1, -1, 1]
    near, far = (
        Subproblem.labeled_only(S3VMProblem(x + shift, y, [], penalty="none"))
        for shift in (0, offset)
    )
    optimum = cvxmodels.solve_subproblem(near).objective
    assert lower_bound(far, np.zeros(3), np.ones(4)) <= optimum < 4


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_conjugate_gradients_repair_where_a_dense_system_is_too_large(variant, monkeypatch):
    monkeypatch.setattr(repair, "_LARGEST_DENSE_SYSTEM", 0)
    monkeypatch.setattr(repair, "_spread", lambda dual, point: ())
    sub = random_linearisation(small_problem(0, 4, 2, 8, **variant))
    best = cvxmodels.solve_subproblem(sub)
    v = best.w + 1e-7 * np.random.default_rng(0).normal(size=len(best.w))
    assert lower_bound(sub, best.w, best.mu, v) == pytest.approx(best.objective, rel=1e-6)


def test_a_wide_problem_is_bounded_without_a_matrix_of_coefficients():
    """With μ = C1 and no penalty, v = G⁺A'μ is the optimum as long as all margins stay below 1."""
    problem = small_problem(0, 100, 200, 241, c1=1e-5, penalty="none")
    sub = Subproblem.labeled_only(problem)
    mu = sub.step.cost
    tracemalloc.start()
    w = Curvature(problem).solve(
        surface.values_transposed(problem, 1e-5 * problem.y, problem.X[:100])
    )
    optimum = s3vm.subproblem_objective(sub, w)
    bound = lower_bound(sub, w, mu, w * (1 + 1e-6), enough=optimum * (1 - 1e-8))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert optimum * (1 - 1e-8) <= bound <= optimum
    assert peak < 50e6  # G alone would take 7 GB


@pytest.mark.parametrize(
    "band", [(0, 1), (0.6, 0.6), (0, 0.2), (0.8, 1), (0.4, 0.8), (0, 0), (1, 1)]
)
def test_the_subdifferential_holds_exactly_the_cheapest_permitted_assignments(band):
    rng = np.random.default_rng(0)
    for f in rng.integers(-2, 3, size=(25, 5)).astype(float):
        problem = pencil_problem(unlabeled=np.c_[f], c2=1, balance=band, surface="linear")
        least, most = problem.positive_range
        every = np.array(list(itertools.product((0, 1), repeat=5)))
        cost = np.maximum(1 - (2 * every - 1) * f, 0).sum(axis=1)
        cost[(every.sum(axis=1) < least) | (every.sum(axis=1) > most)] = np.inf
        cheapest = cost == cost.min()
        at_w = Subdifferential(problem, np.array([1.0, 0]))
        kept = [(at_w.nearest(np.zeros(2), -1.0 * t).eta_bar == -t).all() for t in every]
        assert kept == cheapest.tolist()
        assert at_w.has_ties == (cheapest.sum() > 1)

        rival = rng.normal(size=2)
        rival_cost = np.maximum(1 - (2 * every - 1) * (rival[0] * f + rival[1]), 0).sum(axis=1)
        chosen = (every == -at_w.least_favourable_to(rival).eta_bar).all(axis=1)
        assert rival_cost[chosen & cheapest] == pytest.approx([rival_cost[cheapest].max()])


def test_the_penaltys_subgradients_by_pencil():
    at_w = Subdifferential(small_problem(features=2), np.array([0.3, 0.2, 0.1, 0, -0.2, -0.3]))
    assert at_w.slopes.least_along(np.ones(6)).tolist() == [0.1, 0, 0, 0, -0.1, -0.1]
    assert at_w.slopes.least_along(-np.ones(6)).tolist() == [0.1, 0.1, 0, 0, 0, -0.1]
    assert at_w.tied_coefficients == 2
    assert not Subdifferential(
        small_problem(features=2, penalty="l1"), np.ones(6)
    ).slopes.usual.any()
