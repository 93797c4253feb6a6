import pickle
from dataclasses import replace

import numpy as np
import pytest

from algorithms import solve_zero_one_exact
from algorithms.branch import solver
from algorithms.branch.passes import Replay
from benchmarks import hard_margin_tiny
from svmproblems import InputError, Status, ZeroOneProblem
from tests.branch_cases import NORMS, heart, overlapping, ticks
from tests.zero_one_cases import line, noisy
from verify.certificates.tree import certify_tree


def proved(problem):
    result = solve_zero_one_exact(problem)
    certificate = certify_tree(problem, result.witness)
    assert result.status is Status.CONVERGED
    assert certificate.holds, certificate.flaw
    assert result.upper * (1 - 1e-6) <= result.lower <= certificate.lower <= result.upper
    return result


def flat(witness):
    return [np.concatenate(arrays).tolist() for arrays in zip(*witness.pieces, strict=True)]


@pytest.mark.parametrize(
    ("norm", "c", "optimum", "w"),
    [("l1", 2.0, 3.0, 1.0), ("l2", 2.0, 2.5, 1.0), ("l1", 0.25, 0.5, 0.0), ("l2", 0.25, 0.5, 0.0)],
)
def test_pencil_optima(norm, c, optimum, w):
    result = proved(replace(line(c), norm=norm))
    assert (result.upper, result.coefficients[0]) == pytest.approx((optimum, w))


def test_it_agrees_with_the_milp_on_heart():
    assert proved(heart(60)).upper == pytest.approx(10.879569, abs=1e-6)


@pytest.mark.parametrize("units", [False, True])
def test_tiny_cases_equal_enumeration(units):
    seeds = [*range(150), 570, 1102]  # the last two have ties up to rounding
    outcomes = {hard_margin_tiny.outcome(hard_margin_tiny.case(seed, units)) for seed in seeds}
    assert outcomes == {hard_margin_tiny.EQUAL}


@pytest.mark.parametrize("norm", NORMS)
def test_an_offset_changes_nothing(norm):
    plain = overlapping(norm)
    plain = replace(plain, X=np.round(plain.X * 64) / 64)
    moved = replace(plain, X=plain.X + np.array([1e5, 1.7e9, 0]))
    assert proved(moved).upper == pytest.approx(proved(plain).upper, rel=1e-6)


@pytest.mark.parametrize("norm", NORMS)
def test_timestamps_and_a_wild_entry_are_proved(norm):
    problem = heart(60, norm)
    milliseconds = 1.7e12 + np.random.default_rng(0).integers(0, 3e10, 60)
    X = np.column_stack([problem.X, milliseconds])
    X[3, 4] = 1e12
    proved(replace(problem, X=X))


@pytest.mark.parametrize("norm", NORMS)
@pytest.mark.parametrize("scale", [1e-300, 1e30, 1e300])
def test_beyond_doubles_the_interval_is_still_true(norm, scale):
    problem = overlapping(norm, rows=15)
    problem = replace(problem, X=problem.X * scale)
    result = solve_zero_one_exact(problem, 50, clock=ticks())
    assert certify_tree(problem, result.witness).holds
    assert 0 <= result.lower <= result.upper <= problem.costs.sum()


@pytest.mark.parametrize("norm", NORMS)
def test_more_rows_than_a_window(norm):
    rng = np.random.default_rng(0)
    X = rng.uniform(1, 2, (2500, 2)) * np.repeat([1, -1], 1250)[:, None]
    y = np.sign(X[:, 0])
    y[[5, 1400, 2000]] *= -1
    assert 30 < proved(ZeroOneProblem(X, y, 10.0, norm=norm)).upper < 31.1


def test_it_repeats():
    first, second = (solve_zero_one_exact(overlapping("l2")) for _ in range(2))
    assert first.coefficients.tolist() == second.coefficients.tolist()
    assert flat(first.witness) == flat(second.witness)


def test_a_tree_too_large_to_hold_is_replayed(monkeypatch):
    problem = heart(70)
    held = proved(problem)
    monkeypatch.setattr(solver, "_MOST_BYTES", 1000)
    replayed = proved(problem)
    assert isinstance(replayed.witness.pieces, Replay)
    assert flat(pickle.loads(pickle.dumps(replayed.witness))) == flat(held.witness)


def test_the_time_limit_leaves_a_checked_interval_that_only_narrowed():
    problem, seen = heart(270), []
    result = solve_zero_one_exact(problem, 150, progress=seen.append, clock=ticks())
    assert result.status is Status.TIME_LIMIT
    assert 20 < result.lower < 41.5307 < result.upper < 50
    assert certify_tree(problem, result.witness).holds
    assert (np.diff([now.lower for now in seen]) >= 0).all()
    assert (np.diff([now.upper for now in seen]) <= 0).all()


def test_ctrl_c_returns_what_there_is():
    def interrupt(now):
        if now.lower > 15:
            raise KeyboardInterrupt

    result = solve_zero_one_exact(heart(270), np.inf, progress=interrupt)
    assert result.status is Status.INTERRUPTED
    assert 15 < result.lower < result.upper
    assert certify_tree(heart(270), result.witness).holds


def test_with_no_time_it_returns_a_given_start():
    problem = heart(100)
    best = proved(problem)
    result = solve_zero_one_exact(problem, 0, start=best.coefficients)
    assert (result.lower, result.upper) == (0, pytest.approx(best.upper))
    assert certify_tree(problem, result.witness).holds


@pytest.mark.parametrize("options", [{"seconds": -1}, {"seconds": np.nan}, {"start": [1.0]}])
def test_bad_options_are_refused(options):
    with pytest.raises(InputError, match=next(iter(options))):
        solve_zero_one_exact(line(), **options)


def test_too_many_features_are_refused():
    with pytest.raises(InputError, match="at most 1,000 features"):
        solve_zero_one_exact(noisy(0, 4, 1001))
