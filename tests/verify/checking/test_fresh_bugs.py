"""Edits to two solvers that share nothing with the self-test. The diagnosis must fit each."""

import numpy as np
import pytest

from verify import suite
from verify.certificates.starts import suggested_start
from verify.matrices import paper_matrices
from verify.testing import check

SGS = """
M = G + sigma * (A.T @ A + 2 * B.T @ B + np.eye(len(G)))
fixed = w_bar + sigma * z - s4 - A.T @ D @ s1 - B.T @ (s2 - s3)
w_half = solve(M, fixed + sigma * (A.T @ D @ (1 + r1 - xi) + B.T @ (r2 - eta + gamma - r3)))
xi = plus(1 + r1 - D @ A @ w_half - s1 / sigma - c1 / sigma)
eta = plus(1 + r2 - B @ w_half - s2 / sigma + eta_bar / sigma)
gamma = plus(1 + r3 + B @ w_half - s3 / sigma + gamma_bar / sigma)
w = solve(M, fixed + sigma * (A.T @ D @ (r1 + 1 - xi) + B.T @ (r2 - r3 - eta + gamma)))
r1 = plus(D @ A @ w + xi - 1 + s1 / sigma)
r2 = plus(B @ w + eta - 1 + s2 / sigma)
r3 = plus(gamma - B @ w - 1 + s3 / sigma)
z = soft(w + s4 / sigma, lam1 / sigma)
s1 = s1 + tau * sigma * (D @ A @ w + xi - r1 - 1)
s2 = s2 + tau * sigma * (B @ w + eta - r2 - 1)
s3 = s3 + tau * sigma * (gamma - B @ w - r3 - 1)
s4 = s4 + tau * sigma * (w - z)
"""
L01 = """
h = 1 - A @ w - b * y - lam / sigma
T = (h > 0) & (h <= np.sqrt(2 * c / sigma))
u = np.where(T, 0, h)
z = soft(w - v, 1 / sigma)
w = solve(np.eye(len(w)) + A[T].T @ A[T], A[T].T @ (1 - b * y - lam / sigma)[T] + z + v)
b = y @ (1 - u - A @ w - lam / sigma) / len(y)
lam = T * (lam + eta * sigma * (u + A @ w + b * y - 1))
v = v + eta * (z - w)
"""
SIGMA = 0.3
# The text, what it becomes, and the words for each block that it makes wrong.
SGS_BUGS = [
    ("w_bar + sigma", "-w_bar + sigma", "w_half, w: the w_bar term has the wrong sign"),
    ("sigma * z - s4", "z - s4", "the old z in s4 is weighted 3.33333 times, which is 1/σ"),
    ("M = G +", "M = 2 * G +", "w_half, w: the G term is weighted 2 times"),
    ("(s2 - s3)", "(s2 + s3)", "w_half, w: the multiplier in s3 has the wrong sign"),
    ("- c1 / sigma", "- c2 / sigma", "xi: the C1 term is weighted"),
    ("w_half - s2 / sigma", "w_half - s2", "eta: the multiplier is weighted 0.3 times, which is σ"),
    ("1 + r3 + B", "1 + r2 + B", "gamma: it reads r2 in place of r3"),
    ("xi - 1 + s1", "xi + s1", "r1: the constant is left out"),
    ("z = soft(", "z = hard(", "z: it thresholds hard"),
    ("s2 + tau * sigma", "s2 + sigma", "s2: the step is weighted 0.714286 times, which is 1/τ"),
    ("(w - z)", "(w_half - z)", "s4: it reads the new w_half in place of the new w"),
    ("s3 = s3 + ", "s3 = ", "s3: it is assigned where it should be added to"),
]
L01_BUGS = [
    ("- lam / sigma\nT", "- lam\nT", "u: the multiplier is weighted 0.3 times, which is σ"),
    ("2 * c / sigma", "2 * c * sigma", "u: the prox term is weighted 0.09 times, which is σ²"),
    ("soft(w - v", "soft(w + v", "z: the multiplier has the wrong sign"),
    ("v, 1 / sigma", "v, sigma", "z: the l1 term is weighted 0.09 times, which is σ²"),
    ("[T] + z + v", "[T] + z", "w: the multiplier in v is left out"),
    ("(1 - b * y - lam", "(1 + b * y - lam", "w: the old b in lam has the wrong sign"),
    ("solve(np.eye", "solve(sigma * np.eye", "w: the new w in v is weighted 0.3 times"),
    ("(1 - u - A", "(1 - A", "b: the new u is left out"),
    ("/ len(y)", "/ len(y) / 2", "b: the new b is weighted 2 times"),
    ("(lam + eta", "(lam - eta", "lam: the step has the wrong sign"),
    ("v + eta * (z", "v + eta * sigma * (z", "v: the step is weighted 0.3 times, which is σ"),
    ("v = v + ", "v = ", "v: it is assigned where it should be added to"),
]
RUNS = {SGS: suite.case("subproblem_small_sigma"), L01: suite.case("l01_easy")}


def judged(source, *bugs):
    case = RUNS[source]
    for text, edited, _ in bugs:
        assert source.count(text) == 1
        source = source.replace(text, edited)
    start = suggested_start(case.problem, SIGMA)
    step = {"tau": 1.4} if "s4" in start else {"eta": 1.2}
    scope = case.fields | paper_matrices(case.problem) | start | step
    scope |= {"np": np, "solve": np.linalg.solve, "plus": lambda x: np.maximum(x, 0)}
    scope |= {"soft": lambda x, t: x - np.clip(x, -t, t), "hard": lambda x, t: x * (abs(x) > t)}
    scope["sigma"], trace = SIGMA, [start]
    for _ in range(15):
        exec(source, scope)
        names = [*start, *step, "sigma", "w_half", "w", "u", "z"]
        trace.append({name: scope[name] for name in names if name in scope})
    return check(case, {"trace": trace})


@pytest.mark.parametrize("source", RUNS, ids=["sGS-ADMM", "L0/1"])
def test_the_solvers_are_right(source):
    assert judged(source).verdict == "pass"


@pytest.mark.parametrize(
    ("source", "bugs"),
    [
        pytest.param(source, chosen, id=" and ".join(bug[1] for bug in chosen))
        for source, bugs in ((SGS, SGS_BUGS), (L01, L01_BUGS))
        for chosen in (*zip(bugs), *zip(bugs[:6], bugs[6:], strict=True))
    ],
)
def test_every_wrong_block_is_named(source, bugs):
    finding = judged(source, *bugs)
    said = " ".join(finding.sentences)
    assert finding.verdict == "fail"
    assert all(words in said for _, _, words in bugs), said
    assert {slip.block for slip in finding.slips} == {d.block for d in finding.audits[0].departures}
