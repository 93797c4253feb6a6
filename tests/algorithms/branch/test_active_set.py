import cvxpy as cp
import numpy as np
import pytest

from algorithms.branch import active_set
from algorithms.branch.active_set import DUAL, POINT
from algorithms.branch.annealing import Annealing
from algorithms.branch.frame import Frame
from svmproblems import ZeroOneProblem
from tests.branch_cases import NORMS, heart


def least_norm(X, y, sense, norm):
    w, b = cp.Variable(X.shape[1]), cp.Variable()
    size = cp.norm1(w) if norm == "l1" else cp.sum_squares(w) / 2
    constraints = [cp.multiply(y, (X - X.mean(axis=0)) @ w + b)[sense > 0] >= 1]
    return cp.Problem(cp.Minimize(size), constraints).solve(solver="CLARABEL")


@pytest.mark.parametrize("norm", NORMS)
def test_it_follows_rows_as_they_come_and_go(norm):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(50, 6)) * [1, 10, 0.1, 1, 1, 3] + [0, 50, 0, 0, 0, 0]
    y = np.sign(X[:, 0] + X[:, 3] - X[:, 4])
    frame = Frame(ZeroOneProblem(X, y, norm=norm))
    system, basis = frame.system, active_set.new_basis(frame.system)
    for _ in range(12):
        sense = 1.0 * (rng.random(50) < 0.7)
        active_set.release(system, basis, sense)
        assert active_set.solve(system, basis, sense, 1e9)
        expected = least_norm(X, y, sense[frame.position], norm)
        assert basis.value[0] == pytest.approx(expected, rel=1e-6)
        assert active_set.norm(system, basis.vectors[POINT]) == pytest.approx(expected, rel=1e-6)
        on_rows = np.flatnonzero(basis.held[: basis.counts[0]] >= 0)
        total = basis.vectors[DUAL, on_rows].sum()
        assert total == pytest.approx(expected * (2 if norm == "l2" else 1), rel=1e-6)


@pytest.mark.parametrize("norm", NORMS)
def test_it_stops_at_the_cutoff_and_on_infeasible_rows(norm):
    X, y = np.array([[-1.0], [1.0], [-2.0]]), np.array([-1.0, 1.0, 1.0])
    frame = Frame(ZeroOneProblem(X, y, norm=norm))

    def solved(sense, cutoff):
        basis = active_set.new_basis(frame.system)
        return active_set.solve(frame.system, basis, np.array(sense)[frame.index], cutoff)

    assert solved([1.0, 1.0, 0.0], 1.1)
    assert solved([1.0, 1.0, -1.0], 1.1)
    assert not solved([1.0, 1.0, 0.0], 0.4)
    assert not solved([1.0, 1.0, 1.0], 1e12)


def test_annealing_alone_finds_the_optimum_of_a_hundred_rows():
    problem = heart(100)
    frame = Frame(problem)
    points = Annealing(frame.system)
    assert points.objective == min((problem.y > 0).sum(), (problem.y < 0).sum())
    list(points.run(2e9))
    assert frame.answer(points.point)[1] == pytest.approx(17.970181, abs=1e-6)
