"""The certificates on the papers' siblings, against pencil values, enumeration and differences."""

import itertools
import math

import numpy as np
import pytest

import verify
from svmproblems import Subproblem
from tests.s3vm_cases import pencil_problem, random_linearisation, small_problem
from verify.certificates import gap, precise, s3vm
from verify.certificates.penalties import PENALTIES
from verify.certificates.subgradients import Subdifferential

SMOOTH = {"scad": 3.0, "mcp": 2.0, "log": 0.5, "exp": 0.5}


def penalty(name, shape, **options):
    return PENALTIES(pencil_problem(penalty=name, shape=shape, lam1=1.0, **options).penalty_term)


@pytest.mark.parametrize(
    ("name", "shape", "value"),
    [
        ("scad", 3, 0.5 + 1.75 + 2),
        ("mcp", 2, 0.4375 + 1 + 1),
        ("log", 0.5, math.log(2 * 5 * 11) / 2),
        ("exp", 0.5, (3 - math.exp(-1) - math.exp(-4) - math.exp(-10)) / 2),
        ("top_k", 1, 2.5),
        ("top_k", 7, 0),
    ],
)
def test_penalties_by_pencil(name, shape, value):
    assert penalty(name, shape).value(np.array([0.5, 2, 5])) == pytest.approx(value)


@pytest.mark.parametrize("name", SMOOTH)
def test_w_bar_is_what_the_penalty_lacks_of_the_slope(name):
    term, w = penalty(name, SMOOTH[name]), np.array([0.5, -1.7, 5])
    t, step = np.abs(w), 1e-6 * np.eye(3)
    slope = np.array([term.value(t + each) - term.value(t - each) for each in step]) / 2e-6
    slopes = term.slopes(w, lambda: 1.0)
    assert slopes.usual == pytest.approx(np.sign(w) * (1 - slope), abs=1e-8)
    assert slopes.ties == 0


def test_top_k_ties_at_equal_sizes_and_at_a_zero_among_the_largest():
    def slopes(k, *w):
        return penalty("top_k", k).slopes(np.array(w), lambda: 1.0)

    assert slopes(2, 3, -2, 0).ties == 0
    equal = slopes(2, 3, -2, 2)
    assert equal.ties == 2
    assert equal.nearest(np.array([1, -0.25, 0.75])).tolist() == [1, -0.25, 0.75]
    assert equal.nearest(np.array([0, -1, 1])).tolist() == [1, -0.5, 0.5]
    assert equal.least_along(np.array([1, 1, 1])).tolist() == [1, -1, 0]
    zeros = slopes(2, 3, 1e-12, 0)
    assert zeros.ties == 2
    assert zeros.nearest(np.array([1, -0.2, 0.1])) == pytest.approx([1, -0.2, 0.1])
    assert zeros.nearest(np.array([1, -1, 1])).tolist() == [1, -0.5, 0.5]
    assert zeros.least_along(np.array([1, 2, -3])).tolist() == [1, 0, 1]


@pytest.mark.parametrize("loss", ["hinge", "squared_hinge", "squares"])
def test_f_charges_the_cheapest_permitted_assignment_under_costs_by_row(loss):
    rng = np.random.default_rng(0)
    every = np.array(list(itertools.product((-1, 1), repeat=5)))
    every = every[np.isin((every > 0).sum(axis=1), (3, 4))]
    for f, c2 in zip(rng.normal(size=(20, 5)) * 2, rng.random((20, 5)) ** 3, strict=True):
        problem = pencil_problem(
            unlabeled=np.c_[f], c2=c2, balance=(0.6, 0.8), surface="linear", loss=loss
        )
        shortfall = 1 - every * f if loss == "squares" else np.maximum(1 - every * f, 0)
        cost = shortfall ** (1 if loss == "hinge" else 2) @ c2
        assert s3vm.objective(problem, np.array([1.0, 0])) == pytest.approx(0.52 + cost.min())
        at_w = Subdifferential(problem, np.array([1.0, 0]))
        assert (at_w.by_sign().eta_bar < 0).tolist() == (every[cost.argmin()] > 0).tolist()
        assert not at_w.has_ties


@pytest.mark.parametrize("loss", ["squared_hinge", "squares"])
def test_smooth_losses_by_pencil(loss):
    """For f = bx, (18) is ½b² + 0.1 b + 2 (1 − b)², which is least at b = 0.78."""
    sub = Subproblem.labeled_only(pencil_problem(loss=loss))
    audit = verify.audit(sub, [0, 0.78, 0], solver=None)
    assert (audit.verdict, audit.lower_bound) == ("pass", pytest.approx(0.479))
    assert verify.audit(sub, [0, 1, 0], solver=None, candidates=[[0, 0.78, 0]]).verdict == "fail"


@pytest.mark.parametrize("loss", ["hinge", "squared_hinge", "squares"])
@pytest.mark.parametrize("seed", range(4))
def test_both_bounds_close_on_the_optimum_and_no_proposal_passes_it(loss, seed):
    rng = np.random.default_rng(seed)
    c1, c2 = rng.random(8) + 0.1, rng.random(12) * (rng.random(12) < 0.8)
    problem = small_problem(seed, loss=loss, c1=c1, c2=c2, lam1=0.3 * (rng.random(10) < 0.7))
    sub = random_linearisation(problem, seed)
    bracket = gap.Bracket(sub, 1e-6)
    precise.settle(bracket, s3vm.Enclosure(1.0, 0.0, np.inf), lambda: 1.0)
    w, mu, optimum = bracket.witness.point, bracket.witness.multipliers, bracket.best.high
    assert bracket.gap(bracket.best) < 1e-9
    assert verify.audit(sub, w, solver=None)
    for size in (1e-7, 1e-2, 3):
        shaken = mu * (1 + size * rng.normal(size=len(mu)))
        assert (size < 1e-6) * optimum * (1 - 1e-6) <= gap.lower_bound(sub, w, shaken) <= optimum


def test_only_a_polyhedral_penalty_earns_the_grade_local_minimiser():
    def grade(**options):
        return verify.audit(pencil_problem(surface="linear", **options), [1, 0], solver=None).grade

    assert grade(penalty="scad") == grade(penalty="log", shape=1) == "stationary"
    assert grade(penalty="top_k", shape=1) == "local minimiser"
    assert grade(penalty="top_k", shape=2).startswith("critical")


def test_a_cheap_row_ties_with_a_dear_one_that_is_near_the_threshold():
    options = {"surface": "linear", "penalty": "none", "balance": (0.5, 0.5)}
    problem = pencil_problem(unlabeled=[[0.0050003], [0.5]], c2=[10, 0.1], **options)
    assert verify.audit(problem, [1, 0]).grade.startswith("critical")


def test_a_rival_must_win_by_the_tolerance_under_every_subgradient():
    """b is at the cap, so the two subgradients give objectives of 1 and of ½."""
    problem = pencil_problem(c1=5, c2=0, lam=0.5, lam1=0.5, surface="linear")
    assert verify.audit(problem, [1 + 1e-9, 1.5e-7]).verdict == "pass"
