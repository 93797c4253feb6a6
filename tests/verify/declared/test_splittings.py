"""Variants, conventions, shapes and idle traces, on solvers that are written here."""

from dataclasses import replace

import cvxpy as cp
import numpy as np
import pytest
from scipy import optimize, special

import verify
from cvxmodels import Splitting, backends
from examples.gallery import consensus_svm
from svmproblems import InputError
from svmproblems.errors import TooLargeError

RNG = np.random.default_rng(5)
A, B, LAM, N = RNG.normal(size=(25, 12)) / 5, RNG.normal(size=25), 0.25, 12
X, Z = cp.Variable(N, name="x"), cp.Variable(N, name="z")
FIT = cp.sum_squares(A @ X - B) / 2
LASSO = Splitting({"fit": FIT, "l1": LAM * cp.norm1(Z)}, {"u": X - Z}, ["x", "z", "u"])


def soft(v, k):
    return np.sign(v) * np.maximum(np.abs(v) - k, 0)


def least_squares(v, sigma, old):
    return np.linalg.solve(A.T @ A + sigma * np.eye(N), A.T @ B + sigma * v)


def run(x_step=least_squares, z_step=None, sigma=2.5, alpha=1.0, tau=1.0, count=12, start=None):
    z_step = z_step or (lambda v, sigma: soft(v, LAM / sigma))
    trace = [start or dict.fromkeys("xzu", np.zeros(N))]
    x, z, u = (trace[0][name] for name in "xzu")
    for _ in range(count):
        x = x_step(z - u, sigma, x)
        relaxed = alpha * x + (1 - alpha) * z
        z = z_step(relaxed + u, sigma)
        u = u + tau * (relaxed - z)
        trace.append({"x": x, "z": z, "u": u, "sigma": sigma})
    return trace


def random_start():
    return dict(zip("xzu", np.random.default_rng(0).normal(size=(3, N)), strict=True))


def told(audit):
    assert audit.verdict == "fail"
    return {slip.block: slip.shape or slip.factors for slip in audit.slips}


def test_a_slip_is_told_in_the_declared_names():
    audit = verify.replay(LASSO, run(z_step=lambda v, sigma: soft(v, LAM)))
    assert (audit.departure.iteration, audit.departure.block) == (1, "z")
    assert told(audit) == {"z": {"l1": 2.5}}
    assert str(audit.slips[0]).startswith("z: the l1 term is weighted 2.5 times, which is σ.")
    assert X.value is None
    assert "which is σ" in audit._repr_html_()


def test_a_factor_is_named_by_the_row_count():
    def mean(v, sigma, old):
        return np.linalg.solve(A.T @ A / 25 + sigma * np.eye(N), A.T @ B / 25 + sigma * v)

    audit = verify.replay(LASSO, run(mean, start=random_start()))
    assert told(audit) == {"x": {"fit": pytest.approx(1 / 25)}}
    assert "1/the row count 25" in audit.slips[0].name


def proximal(v, sigma, old):
    return np.linalg.solve(A.T @ A + (sigma + 0.7) * np.eye(N), A.T @ B + sigma * v + 0.7 * old)


def linearised(v, sigma, old, weight=4.0):
    return (weight * old - A.T @ (A @ old - B) + sigma * v) / (weight + sigma)


@pytest.mark.parametrize(
    ("options", "line"),
    [
        ({"alpha": 1.5}, "relaxation=1.5"),
        ({"tau": 1.6}, "dual_step=1.6"),
        ({"x_step": proximal}, 'proximal={"x": 0.7}'),
        ({"x_step": proximal, "tau": 0.5}, 'dual_step=0.5, proximal={"x": 0.7}'),
        ({"x_step": linearised}, 'proximal={"x": 4}, linearised={"x": ["fit"]}'),
    ],
)
def test_an_undeclared_variant_is_named_with_a_line_that_makes_it_pass(options, line):
    trace = run(**options)
    audit = verify.replay(LASSO, trace)
    assert audit.verdict == "inconclusive"
    assert {slip.declaration for slip in audit.slips} == {line}
    assert verify.replay(replace(LASSO, **eval(f"dict({line})")), trace)


def test_another_order_is_a_variant():
    audit = verify.replay(replace(LASSO, order=["z", "x", "u"]), run())
    assert audit.verdict == "inconclusive"
    assert audit.slips[0].declaration == 'order=["x", "z", "u"]'


@pytest.mark.parametrize(
    "options", [{"tau": 2.5}, {"alpha": 2.2}, {"x_step": lambda *a: linearised(*a, weight=0.3)}]
)
def test_a_variant_that_need_not_converge_fails(options):
    assert verify.replay(LASSO, run(**options)).verdict == "fail"


def test_a_declared_step_that_is_too_long_fails():
    assert verify.replay(replace(LASSO, dual_step=2.5), run(tau=2.5)).verdict == "fail"


def changing(z_step=None, after_rescaling=False, sigma_after=False):
    sigma, state = 0.6, dict.fromkeys("xzu", np.zeros(N))
    trace = [state | {"sigma": sigma}]
    for _ in range(10):
        step = run(z_step=z_step, sigma=sigma, count=1, start=state)[1]
        sigma *= 1.3
        state = step | {"u": step["u"] / 1.3}
        trace.append(
            (state if after_rescaling else step) | ({"sigma": sigma} if sigma_after else {})
        )
    return trace


@pytest.mark.parametrize("recorded", [(False, False), (True, False), (True, True), (False, True)])
def test_a_changing_sigma_may_be_recorded_at_any_point_of_the_loop(recorded):
    assert verify.replay(LASSO, changing(None, *recorded))
    audit = verify.replay(LASSO, changing(lambda v, sigma: soft(v, LAM), *recorded))
    assert list(told(audit)) == ["z"]
    assert "l1 term" in audit.slips[0].name
    assert "which is σ" in audit.slips[0].name


@pytest.mark.parametrize(
    ("z_step", "shape"),
    [
        (lambda v, sigma: v * (np.abs(v) > LAM / sigma), "hard threshold"),
        (lambda v, sigma: np.maximum(v - LAM / sigma, 0), "clip"),
        (lambda v, sigma: np.clip(soft(v, LAM / sigma), -0.4, 0.4), "clip"),
    ],
)
def test_changed_shapes(z_step, shape):
    assert told(verify.replay(LASSO, run(z_step=z_step))) == {"z": shape}


def test_constraints_inside_a_block():
    bounded = replace(LASSO, constraints=[Z >= -0.3, Z <= 0.4])
    right = run(z_step=lambda v, sigma: np.clip(soft(v, LAM / sigma), -0.3, 0.4))
    assert verify.replay(bounded, right)
    assert told(verify.replay(bounded, run())) == {"z": "missing projection"}
    idle = verify.replay(replace(LASSO, constraints=[Z <= 100]), run())
    assert idle.verdict == "inconclusive"
    assert "constraints[0] never binds" in idle.checks[-1].note


def test_a_bound_on_a_variable_and_a_block_with_no_formula():
    x = cp.Variable(N, name="x", nonneg=True)
    terms = {"fit": cp.sum_squares(A @ x - B) / 2, "l1": LAM * cp.norm1(Z)}
    declared = Splitting(terms, {"u": x - Z}, ["x", "z", "u"])

    def nnls(v, sigma, old, weight=1.0):
        rows = np.vstack([weight**0.5 * A, sigma**0.5 * np.eye(N)])
        return optimize.nnls(rows, np.concatenate([weight**0.5 * B, sigma**0.5 * v]))[0]

    assert verify.replay(declared, run(nnls, start=random_start()))
    assert told(verify.replay(declared, run(lambda *a: nnls(*a, 2.0)))) == {"x": {"fit": 2}}
    clipped = run(lambda *a: np.maximum(least_squares(*a), 0))
    assert told(verify.replay(declared, clipped)) == {"x": "projected afterwards"}


def test_a_smooth_term_that_only_cvxpy_knows():
    signed = np.sign(B)[:, None] * A
    terms = {"loss": cp.sum(cp.logistic(-signed @ X)), "l1": LAM * cp.norm1(Z)}

    def newton(v, sigma, x, weight=1.0):
        for _ in range(30):
            p = special.expit(-signed @ x)
            H = weight * signed.T * (p * (1 - p)) @ signed + sigma * np.eye(N)
            x = x - np.linalg.solve(H, sigma * (x - v) - weight * signed.T @ p)
        return x

    declared = replace(LASSO, terms=terms)
    assert verify.replay(declared, run(newton, count=6))
    audit = verify.replay(declared, run(lambda *a: newton(*a, 2.0), count=6))
    assert told(audit) == {"x": {"loss": 2}}


def test_a_group_lasso():
    def shrink(v, k):
        v = v.reshape(4, 3)
        return (v * np.maximum(1 - k / np.linalg.norm(v, axis=1, keepdims=True), 0)).ravel()

    for norms in (
        sum(cp.norm2(Z[k : k + 3]) for k in range(0, N, 3)),
        cp.sum(cp.norm(cp.reshape(Z, (4, 3), order="C"), 2, axis=1)),
    ):
        declared = replace(LASSO, terms={"fit": FIT, "groups": 0.9 * norms})
        assert verify.replay(declared, run(z_step=lambda v, s: shrink(v, 0.9 / s), count=6))
        audit = verify.replay(declared, run(z_step=lambda v, s: shrink(v, 0.45 / s), count=6))
        assert told(audit) == {"z": {"groups": 0.5}}


@pytest.mark.parametrize("iterations", [1, 3])
def test_a_solver_that_stops_early_passes_nothing(monkeypatch, iterations):
    solve = backends.solve
    monkeypatch.setattr(backends, "solve", lambda *a: solve(*a[:3], {"max_iter": iterations}))
    declared = replace(LASSO, terms={"fit": FIT}, constraints=[cp.norm2(Z) <= 0.5])
    trace = run(z_step=lambda v, sigma: v * min(1, 0.499 / np.linalg.norm(v)), count=4)
    assert verify.replay(declared, trace).checks[1].verdict != "pass"


def test_a_projection_onto_a_ball():
    def project(radius):
        return lambda v, sigma: v * min(1, radius / np.linalg.norm(v))

    declared = replace(LASSO, terms={"fit": FIT}, constraints=[cp.norm2(Z) <= 0.5])
    assert verify.replay(declared, run(z_step=project(0.5), count=5))
    assert told(verify.replay(declared, run(z_step=project(0.55), count=5))) == {}


def test_any_of_many_argmins_is_right():
    wide, x = RNG.normal(size=(N, 20)), cp.Variable(20, name="x")
    declared = Splitting({"l1": cp.norm1(Z - B[:N])}, {"u": wide @ x - Z}, ["x", "z", "u"])
    trace, rng = [random_start() | {"x": np.zeros(20)}], np.random.default_rng(1)
    for _ in range(6):
        z, u, x = trace[-1]["z"], trace[-1]["u"], rng.normal(size=20)
        x += np.linalg.lstsq(wide, z - u - wide @ x)[0]
        z = B[:N] + soft(wide @ x + u - B[:N], 1 / 2.5)
        trace.append({"x": x, "z": z, "u": u + wide @ x - z, "sigma": 2.5})
    assert verify.replay(declared, trace).departure is None
    trace[3]["x"] = trace[3]["x"] * (1 + 1e-4)
    departure = verify.replay(declared, trace).departure
    assert (departure.iteration, departure.block) == (3, "x")


def test_a_slip_in_a_group_of_rows():
    labeled = np.arange(25) < 10

    def step(v, sigma, old):
        W = A.T * np.where(labeled, 3, 1)
        return np.linalg.solve(W @ A + sigma * np.eye(N), W @ B + sigma * v)

    grouped = replace(LASSO, groups={"labeled": labeled, "unlabeled": ~labeled})
    assert told(verify.replay(grouped, run(step))) == {"x": {"fit on the labeled rows": 3}}
    free_intercept = run(z_step=lambda v, sigma: soft(v, LAM / sigma * (np.arange(N) < N - 1)))
    assert told(verify.replay(LASSO, free_intercept)) == {"z": {"l1 on the last of 12 rows": 0}}


def test_a_nonconvex_block_by_its_prox():
    def half(v, t):  # the prox of 0.2 Σ min(|z|, 0.5)
        return np.where(np.abs(v) > 0.5 + 0.1 * t, v, soft(v, 0.2 * t))

    declared = replace(LASSO, terms={"fit": FIT}, prox={"z": half})
    assert verify.replay(declared, run(z_step=lambda v, sigma: half(v, 1 / sigma)))
    assert told(verify.replay(declared, run(z_step=lambda v, s: half(v, 1)))) == {
        "z": {"prox": 2.5}
    }


@pytest.mark.parametrize(
    ("trace", "advice"),
    [
        (lambda: run(sigma=1.0), "σ = 1"),
        (lambda: run(count=2000)[-10:], "random values"),
        (lambda: run(count=1), "ten iterations"),
    ],
)
def test_an_idle_trace_is_inconclusive_and_says_what_to_change(trace, advice):
    audit = verify.replay(LASSO, trace())
    assert audit.verdict == "inconclusive"
    assert advice in audit.checks[-1].note


def test_a_block_that_never_leaves_zero_is_inconclusive():
    heavy = replace(LASSO, terms={"fit": FIT, "l1": 100 * cp.norm1(Z)})
    audit = verify.replay(heavy, run(z_step=lambda v, sigma: soft(v, 100)))
    assert audit.verdict == "inconclusive"
    assert "in z, it never leaves zero" in audit.checks[-1].note


@pytest.mark.parametrize("factor", [1 + 1e-4, np.nan, np.inf])
@pytest.mark.parametrize("block", "xzu")
def test_one_wrong_entry_late_in_a_trace_fails_unexplained(block, factor):
    trace = run(count=40)
    trace[37][block] = trace[37][block].copy()
    trace[37][block][np.abs(trace[37][block]).argmax()] *= factor
    audit = verify.replay(LASSO, trace)
    assert (audit.departure.iteration, audit.departure.block) == (37, block)
    assert told(audit) == {}


def test_a_joint_block_that_turns_to_nan_fails():
    data = consensus_svm.data(np.random.default_rng(0))
    declared = consensus_svm.declare(**data)
    start = {name: np.zeros(shape) for name, shape in declared.shapes.items()}
    trace = consensus_svm.solve(**data, start=start, sigma=2.5, count=12)
    trace[-1] |= {name: np.nan * trace[-1][name] for name in "tzuv"}
    assert [each.block for each in verify.replay(declared, trace).departures] == ["t", "z"]


def test_a_symmetric_matrix_under_log_det():
    S = np.cov(np.random.default_rng(1).normal(size=(4, 12)))
    x, z = cp.Variable((4, 4), symmetric=True, name="x"), cp.Variable((4, 4), name="z")
    terms = {"det": -cp.log_det(x), "data": cp.trace(S @ x), "l1": 0.1 * cp.sum(cp.abs(z))}

    def traced(four):
        def step(v, sigma, old):
            e, Q = np.linalg.eigh(sigma * v - S)
            return Q * (e + np.sqrt(e**2 + four * sigma)) / (2 * sigma) @ Q.T

        start = dict.fromkeys("xzu", np.zeros((4, 4)))
        return run(step, lambda v, sigma: soft(v, 0.1 / sigma), start=start, count=6)

    declared = Splitting(terms, {"u": x - z}, ["x", "z", "u"])
    assert verify.replay(declared, traced(4))
    assert told(verify.replay(declared, traced(2))) == {"x": {"det": 0.5}}


def test_a_slip_that_fits_only_the_early_iterations_is_not_offered():
    early = run(z_step=lambda v, sigma: soft(v, LAM), count=9)
    assert told(verify.replay(LASSO, early + run(start=early[-1], count=2)[1:])) == {}


def test_the_original_problem():
    original = cp.Problem(cp.Minimize(FIT + LAM * cp.norm1(X)))
    audit = verify.replay(LASSO, run(count=300), original=original)
    assert audit
    assert audit.facts["last iterate: largest distance from the solver's minimiser"] < 1e-6
    other = cp.Problem(cp.Minimize(2 * FIT + LAM * cp.norm1(X)))
    assert verify.replay(LASSO, run(), original=other).verdict == "fail"
    bounded = cp.Problem(original.objective, [X >= 0])
    assert verify.replay(LASSO, run(), original=bounded).verdict == "fail"
    assert X.value is None


def test_a_long_job_is_sampled_and_a_large_one_refused(monkeypatch):
    audit = verify.replay(LASSO, run(count=3000), time_limit=0.01)
    assert audit.facts["iterations checked"] < 3000
    assert any("of the 3,000 iterations" in note for note in audit.notes)
    monkeypatch.setenv("SVMVERIFY_MEMORY_GB", "1e-6")
    with pytest.raises(TooLargeError, match=r"the x update.*needs about"):
        verify.replay(LASSO, run())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"terms": {"l1": -cp.norm1(Z)}}, "the term l1 is not convex"),
        ({"terms": {"l1": cp.abs(Z)}}, r"the term l1 has shape \(12,\)"),
        ({"terms": {"l1": cp.norm1(cp.Variable(3))}}, "has no name"),
        ({"order": ["x", "u"]}, "z is never updated"),
        ({"order": ["x", "z"]}, "u is never updated"),
        ({"order": ["x", "y", "u"]}, "order names y"),
        ({"coupling": {"u": X == Z}}, "not x == z"),
        ({"coupling": {"u": cp.abs(X) - Z}}, "must be affine"),
        ({"constraints": [X <= Z]}, "make it a coupling"),
        ({"proximal": {"x": np.eye(3)}}, "a number or 12 x 12"),
    ],
)
def test_a_wrong_declaration_gets_one_line(change, message):
    with pytest.raises(InputError, match=message):
        replace(LASSO, **change)
