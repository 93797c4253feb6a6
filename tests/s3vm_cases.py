"""Seeded S3VM problems, and the paper's matrices and Algorithm 2 written out the slow way."""

import dataclasses

import numpy as np

from svmproblems import S3VMProblem, Subproblem
from svmproblems.traces import SGSState, Transition
from verify.audits import pinning
from verify.audits.verdicts import Verdict

VARIANTS = [
    {},
    {"surface": "diagonal"},
    {"surface": "linear"},
    {"penalty": "l1"},
    {"penalty": "none"},
    {"penalise_intercept": False},
    {"balance": (0.7, 0.8)},
]


def small_problem(seed=0, labeled=8, unlabeled=12, features=3, **options):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(labeled + unlabeled, features)) + 0.3
    y = np.resize([1.0, -1.0], labeled)
    X[:labeled, 0] += 0.8 * y
    return S3VMProblem(X[:labeled], y, X[labeled:], **options)


def pencil_problem(**options):
    """x = ±1 with labels ±1. For f = bx, (18) is ½b² + λ1 b + 2 C1 (1 − b)+."""
    return S3VMProblem([[1.0], [-1.0]], [1, -1], options.pop("unlabeled", []), **options)


def random_linearisation(problem, seed=0, capped_share=0.3):
    rng = np.random.default_rng(seed)
    d = problem.n_coefficients
    w_bar = problem.lam1 * rng.choice([-1, 1], d) * (rng.random(d) < capped_share)
    w_bar *= problem.penalty == "capped"
    w_bar[-1] *= problem.penalise_intercept
    positive = rng.random(problem.n_unlabeled) < 0.5
    return Subproblem(problem, w_bar, -problem.c2 * positive, -problem.c2 * ~positive)


def nasty_subproblem(seed):
    """Weights from 1e-4 to 1e4, unscaled and shifted columns, and every kind of singular G."""
    rng = np.random.default_rng(seed)
    n, m = int(rng.integers(4, 60)), int(rng.integers(1, 8))
    X = rng.normal(size=(n, m))
    if rng.random() < 0.2:
        X = X.round()
    if rng.random() < 0.2:
        X[n // 2 :] = X[: n - n // 2]
    if rng.random() < 0.2:
        X[:, -1] = X[:, 0]
    if rng.random() < 0.2:
        X[:, rng.integers(m)] = rng.choice([0.0, 1.0, 0.1])
    if rng.random() < 0.3:
        X += rng.normal(size=m) * 10
    if rng.random() < 0.5:
        X *= 10 ** rng.uniform(-3, 3, m)
    labeled = int(rng.integers(2, n + 1))
    c1, c2, lam1 = 10 ** rng.uniform(-4, 4, 3)
    problem = S3VMProblem(
        X[:labeled],
        np.resize([1, -1], labeled),
        X[labeled:],
        c1,
        c2,
        0.2 * lam1,
        lam1,
        surface=str(rng.choice(["full", "full", "diagonal", "linear"])),
        penalty=str(rng.choice(["capped", "capped", "l1", "none"])),
        penalise_intercept=rng.random() < 0.7,
    )
    return random_linearisation(problem, seed, rng.choice([0, 0.3, 1]))


def paper_matrices(problem):
    """The lifted rows and G, one unit coefficient at a time."""
    m, X = problem.n_features, problem.X
    pairs = [(i, j) for i in range(m) for j in range(i, m)]
    pairs = {"full": pairs, "diagonal": [(i, i) for i in range(m)], "linear": []}[problem.surface]
    values, gradients = [], []
    for w in np.eye(problem.n_coefficients):
        Q, b = np.zeros((m, m)), w[len(pairs) : -1]
        for (i, j), entry in zip(pairs, w, strict=False):
            Q[i, j] = Q[j, i] = entry
        values.append([x @ Q @ x / 2 + b @ x + w[-1] for x in X])
        gradients.append(np.concatenate([Q @ x + b for x in X]))
    M = np.array(gradients)
    return np.array(values).T, M @ M.T / len(X)


def paper_sgs_admm(sub, iterations, sigma=0.3, tau=1.5, misprint=None):
    """Algorithm 2's transitions. `misprint` is "half step", "threshold" or "step 5"."""
    problem = sub.problem
    lifted, G = paper_matrices(problem)
    labeled, d = problem.n_labeled, problem.n_coefficients
    A = np.vstack([problem.y[:, None] * lifted[:labeled], lifted[labeled:], -lifted[labeled:]])
    price = np.concatenate([np.full(labeled, problem.c1), -sub.eta_bar, -sub.gamma_bar])
    lam1 = np.full(d, problem.lam1 * (problem.penalty != "none"))
    lam1[-1] *= problem.penalise_intercept
    H = G + sigma * (A.T @ A + np.eye(d))
    slack = r = s = np.zeros(len(A))
    half = w = z = s4 = np.zeros(d)

    def record():
        names = [("xi", "eta", "gamma"), ("r1", "r2", "r3"), ("s1", "s2", "s3")]
        fields = {}
        for three, stacked in zip(names, (slack, r, s), strict=True):
            fields |= zip(three, np.split(stacked, [labeled, problem.n_rows]), strict=True)
        return SGSState(w_half=half, w=w, z=z, s4=s4, sigma=sigma, tau=tau, **fields)

    def argmin_w():
        return np.linalg.solve(H, sub.w_bar - A.T @ (s + sigma * (slack - r - 1)) - s4 + sigma * z)

    transitions = []
    for iteration in range(1, iterations + 1):
        before = record()
        half = argmin_w()
        slack = np.maximum(r + 1 - A @ half - (price + s) / sigma, 0)
        w = argmin_w()
        at = half if misprint == "half step" else w
        r = np.maximum(A @ at + slack + s / sigma - 1, 0)
        threshold = lam1 if misprint == "threshold" else lam1 / sigma
        z = np.sign(at + s4 / sigma) * np.maximum(np.abs(at + s4 / sigma) - threshold, 0)
        s = s + tau * sigma * (A @ w + slack - r - 1)
        if misprint == "step 5":
            z = z + tau * sigma * (w - z)
        else:
            s4 = s4 + tau * sigma * (w - z)
        transitions.append(Transition(iteration, before, record()))
    return transitions


def with_after(transition, **fields):
    return dataclasses.replace(transition, after=dataclasses.replace(transition.after, **fields))


def verdict_of_the_updates(audit):
    """A trace's verdict, but for whether it is long and lively enough to pin everything down."""
    return Verdict.of_all(check.verdict for check in audit.checks if check.name != pinning.NAME)
