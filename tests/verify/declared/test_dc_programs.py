"""DCA, plain, proximal, boosted and inexact, with kinks in h."""

from dataclasses import replace

import cvxpy as cp
import numpy as np
import pytest

import verify
from cvxmodels import DCProgram
from svmproblems import InputError

RNG = np.random.default_rng(2)
N = 10
A, B = RNG.normal(size=(25, N)) / 3, RNG.normal(size=25)
X = cp.Variable(N, name="x")
PROGRAM = DCProgram(g=cp.sum_squares(A @ X - B) / 2, h=0.5 * cp.norm1(X))


def objective(x):
    return ((A @ x - B) ** 2).sum() / 2 - 0.5 * np.abs(x).sum()


def run(
    rho=0.0, subgradient=lambda x: 0.5 * np.sign(x), boost=None, noise=0.0, keep=("x",), x=None
):
    x = np.random.default_rng(0).normal(size=N) if x is None else x
    trace = [{"x": x}]
    for _ in range(6):
        y = subgradient(x)
        end = np.linalg.solve(A.T @ A + rho * np.eye(N), A.T @ B + y + rho * x) + noise
        x = boost(end, end - x) if boost else end
        trace.append({k: v for k, v in {"x": x, "x_bar": y, "x_half": end}.items() if k in keep})
    return trace


def guarded(end, direction):
    lengths = (t for t in (1, 0.5, 0.2) if objective(end + t * direction) < objective(end))
    return end + next(lengths, 0) * direction


@pytest.mark.parametrize("keep", [("x",), ("x", "x_bar")])
def test_any_subgradient_at_a_kink_is_right_and_no_other_vector(keep):
    def at_zero(value):
        return lambda x: np.where(x == 0, value, 0.5 * np.sign(x))

    start = np.random.default_rng(0).normal(size=N) * (np.arange(N) % 2)
    assert verify.replay(PROGRAM, run(subgradient=at_zero(0.3), keep=keep, x=start))
    audit = verify.replay(PROGRAM, run(subgradient=at_zero(0.51), keep=keep, x=start))
    assert (audit.verdict, audit.departure.iteration, audit.departure.block) == (
        "fail",
        1,
        keep[-1],
    )


@pytest.mark.parametrize("keep", [("x",), ("x", "x_bar")])
def test_a_wrong_subgradient_is_named(keep):
    audit = verify.replay(PROGRAM, run(subgradient=np.sign, keep=keep))
    assert audit.verdict == "fail"
    assert [(slip.block, slip.factors) for slip in audit.slips] == [(keep[-1], {"h": 2})]


def test_a_subgradient_may_be_stored_with_its_own_point():
    assert verify.replay(PROGRAM, [each | {"x_bar": np.sign(each["x"]) / 2} for each in run()])


def test_proximal():
    assert verify.replay(replace(PROGRAM, proximal=0.8), run(rho=0.8))
    audit = verify.replay(PROGRAM, run(rho=0.8))
    assert (audit.verdict, audit.slips[0].declaration) == ("inconclusive", "proximal=0.8")


@pytest.mark.parametrize("keep", [("x",), ("x", "x_half")])
def test_boosted(keep):
    plain = replace(PROGRAM, proximal=3.0)
    boosted = replace(plain, boosted=True)
    assert verify.replay(boosted, run(3.0, boost=guarded, keep=keep))
    audit = verify.replay(plain, run(3.0, boost=guarded, keep=keep))
    assert (audit.verdict, audit.slips[0].declaration) == ("inconclusive", "boosted=True")
    unguarded = verify.replay(boosted, run(3.0, boost=lambda y, d: y + 9 * d, keep=keep))
    assert (unguarded.verdict, unguarded.departure.equation) == ("fail", "(descent)")
    aside = verify.replay(boosted, run(3.0, boost=lambda y, d: y + 0.1 * d[::-1], keep=keep))
    assert (aside.verdict, aside.departure.block) == ("fail", "x")


def test_inexact():
    assert verify.replay(PROGRAM, run(noise=1e-3)).verdict == "fail"
    assert verify.replay(replace(PROGRAM, inexact=1e-4), run(noise=1e-3))
    assert (
        verify.replay(replace(PROGRAM, inexact=lambda k: 10.0**-k), run(noise=1e-3)).verdict
        == "fail"
    )


def test_capped_l1_with_steps_that_cvxpy_solved():
    g, h = cp.sum_squares(A @ X - B) / 2 + 0.9 * cp.norm1(X), 0.9 * cp.sum(cp.pos(cp.abs(X) - 0.2))

    def solved(slope):
        trace, x = [{"x": np.zeros(N)}], cp.Variable(N)
        for _ in range(4):
            y = slope * np.sign(trace[-1]["x"]) * (np.abs(trace[-1]["x"]) > 0.2)
            cost = cp.sum_squares(A @ x - B) / 2 + 0.9 * cp.norm1(x) - y @ x
            tight = {"tol_gap_abs": 1e-12, "tol_gap_rel": 1e-12}
            cp.Problem(cp.Minimize(cost), [cp.sum(x) == 1]).solve("CLARABEL", **tight)
            trace.append({"x": x.value})
        return trace

    program = DCProgram(g, h, [cp.sum(X) == 1])
    assert verify.replay(program, solved(0.9))
    assert verify.replay(program, solved(-0.9)).slips[0].factors == {"h": -1}


def test_a_trace_that_starts_at_its_end_is_inconclusive():
    assert verify.replay(PROGRAM, run(x=run()[-1]["x"])).verdict == "inconclusive"


def test_a_concave_part_is_refused():
    with pytest.raises(InputError, match="the term h is not convex"):
        DCProgram(g=cp.norm1(X), h=-cp.norm2(X))
