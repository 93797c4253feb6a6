import math
from dataclasses import replace

import numpy as np
import pytest

import verify
from algorithms.zero_one import solve_zero_one
from cvxmodels import zero_one as references
from cvxmodels import zero_one_exact
from svmproblems import InputError, Status, ZeroOneProblem, arithmetic
from tests.zero_one_cases import enumerated_optimum, line, nasty, noisy, standardised
from verify.audits.zero_one import audit_zero_one
from verify.audits.zero_one_ladder import ladder
from verify.certificates import zero_one as certificates
from verify.certificates import zero_one_rational


@pytest.fixture(scope="module")
def heart():
    problem = standardised("heart")
    return problem, solve_zero_one(problem)


def verdicts(audit):
    return {check.name: check.verdict for check in audit.checks}


@pytest.mark.parametrize("solver", ["CLARABEL", "OSQP", "SCS", None])
def test_a_result_and_its_plain_vector_pass(heart, solver):
    problem, fit = heart
    for answer in (fit, fit.coefficients.tolist()):
        audit = verify.audit(problem, answer, solver=solver)
        assert audit.verdict == "pass"
        assert audit.grade.startswith("local minimiser (P-stationary, γ*")
        assert audit.facts["objective of the constant classifier"] == 120
        assert ("CVXPY's fixed-pattern LP finds no smaller ‖w‖₁" in verdicts(audit)) == bool(solver)


def test_an_interior_point_answer_with_no_exact_zeros_passes(heart):
    problem, fit = heart
    answer = references.polish(problem, fit.coefficients, "CLARABEL")
    assert answer.w.all()
    assert audit_zero_one(problem, answer.coefficients)


def test_every_local_check_fails_with_a_better_point_in_hand(heart):
    problem, fit = heart
    audit = audit_zero_one(problem, 1.0001 * fit.coefficients)
    assert list(verdicts(audit).values()) == ["fail"] * 4
    assert audit.grade == "not stationary"
    assert audit.better_point == pytest.approx(fit.coefficients, abs=1e-6)


def test_without_evidence_a_wrong_point_is_inconclusive_not_failed(monkeypatch):
    # Both rows lie on the margin, but the weight is on the dearer of two features.
    problem = ZeroOneProblem([[1, 2], [-1, -2]], [1, -1], c=5)
    assert audit_zero_one(problem, [1, 0, 0], solver=None).better_point.tolist() == [0, 0.5, 0]
    monkeypatch.setattr(zero_one_rational, "_MOST_ENTRIES", 0)
    audit = audit_zero_one(problem, [1, 0, 0], solver=None, exact=10)
    assert audit.verdict == "fail"  # by the mixed-integer model's point
    audit = audit_zero_one(problem, [1, 0, 0], solver=None)
    assert (audit.verdict, audit.grade) == ("inconclusive", "stationarity not settled")
    assert audit_zero_one(problem, [1, 0, 0]).verdict == "fail"
    assert (
        audit_zero_one(problem, [1, 0, 0], solver=None, candidates=[[0, 0.5, 0]]).verdict == "fail"
    )


def test_all_of_a_set_of_optima_pass():
    problem = ZeroOneProblem([[1, 1], [-1, -1]], [1, -1], c=5)
    for w in ([1, 0], [0, 1], [0.3, 0.7]):
        assert audit_zero_one(problem, [*w, 0])


def test_gamma_is_maximised_over_the_multipliers():
    # Four copies of each row can share ρ = ½, so γ* = 2C / (⅛)².
    problem = ZeroOneProblem([[1], [-1]] * 4, [1, -1] * 4)
    fit = solve_zero_one(problem)
    assert fit.rho.max() == pytest.approx(0.5)
    assert audit_zero_one(problem, fit).facts["γ*"] == pytest.approx(128)
    # Here the least-squares multipliers are not the flattest.
    uneven = ZeroOneProblem([[1, 0], [1, 9], [1, 9], [-1, 0]], [1, 1, 1, -1])
    assert audit_zero_one(uneven, [1, 0, 0]).grade.endswith("γ* = 8)")


@pytest.mark.parametrize("seed", range(40))
def test_on_nasty_data_right_passes_and_slightly_wrong_fails(seed):
    problem = nasty(seed)
    fit = solve_zero_one(problem, effort=0.3, max_iterations=500)
    audit = audit_zero_one(problem, fit.coefficients)
    if fit.w.any():
        assert audit
        assert audit_zero_one(problem, 1.0001 * fit.coefficients).verdict == "fail"
    else:
        assert audit.grade.startswith("trivial")
        assert audit.verdict != "fail"


@pytest.mark.parametrize("lie", [0.9, 1.1, math.nan])
def test_a_wrong_reference_neither_fails_the_right_nor_passes_the_wrong(heart, monkeypatch, lie):
    problem, fit = heart
    wrong = replace(fit, w=lie * fit.w, b=lie * fit.b, rho=lie * fit.rho)
    monkeypatch.setattr(references, "solve_fixed_pattern", lambda *_: wrong)
    assert audit_zero_one(problem, fit)
    assert not audit_zero_one(problem, 1.1 * fit.coefficients)


def test_a_reference_that_is_wrong_by_its_own_count_is_reported(heart, monkeypatch):
    problem, fit = heart
    wrong = replace(fit, w=0.9 * fit.w, b=0.9 * fit.b)
    monkeypatch.setattr(references, "solve_fixed_pattern", lambda *_: wrong)
    assert "does not keep the same rows for less" in audit_zero_one(problem, fit).checks[-1].note


def test_a_bug_shared_by_solver_and_certificate_is_caught_by_cvxpy():
    """Both overlook the second feature, which is the cheaper one."""
    problem = ZeroOneProblem([[1, 2], [-1, -2]], [1, -1], c=5)
    blind = ZeroOneProblem(problem.X * [1, 0], problem.y, c=5)
    fit, affine, feasible = solve_zero_one(blind), arithmetic.affine, certificates._feasible
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            certificates, "_feasible", lambda at, rho: feasible(replace(at, problem=blind), rho)
        )
        audit = audit_zero_one(problem, fit)  # a point in hand refutes the bound
        assert (audit.verdict, audit.grade) == ("fail", "not stationary")
        assert "pass" not in list(verdicts(audit).values())[1:]

        margins = property(lambda at: affine(blind.X, at.w, at.coefficients[-1]))
        patch.setattr(certificates.ZeroOnePoint, "_enclosure", margins)
        audit = audit_zero_one(problem, fit)  # now the certificate rejects that point too
        assert list(verdicts(audit).values()) == ["pass"] * 4 + ["inconclusive"]
        assert "by its own count CLARABEL has a better point" in audit.checks[-1].note


def test_a_pattern_that_the_two_derivations_count_differently_is_inconclusive(monkeypatch):
    honest = references.violations
    monkeypatch.setattr(references, "violations", lambda *given: honest(*given) + 1e-3)
    audit = audit_zero_one(line(), [1, 0])
    assert audit.verdict == "inconclusive"
    assert (audit.checks[-1].name, audit.checks[-1].value) == ("CVXPY keeps the same rows", 2)


def test_rows_that_only_the_certificate_keeps_are_disputed_though_the_lp_is_infeasible(monkeypatch):
    monkeypatch.setattr(certificates.ZeroOnePoint, "kept", np.ones(5, bool))
    audit = audit_zero_one(line(), [1, 0])
    assert verdicts(audit)["CVXPY keeps the same rows"] == "inconclusive"
    assert "CVXPY gave no point" in audit.notes[0]


def test_a_bound_that_a_candidate_refutes_gives_no_grade(monkeypatch):
    problem, honest = line(2), zero_one_exact.solve_zero_one_exact
    boast = replace(honest(problem, 10), lower=6.5, upper=6.5, coefficients=np.array([0.5, 0]))
    monkeypatch.setattr(zero_one_exact, "solve_zero_one_exact", lambda *_: boast)
    audit = audit_zero_one(problem, [0.5, 0], exact=10, candidates=[[1, 0]])
    assert "global" not in audit.grade
    assert (audit.verdict, audit.lower_bound, audit.interval.upper) == ("inconclusive", 0, 3)
    rung = ladder(problem, [1, 0], interval=boast)[-1]
    assert (rung.name, rung.value, rung.status) == ("big-M, binary (HIGHS's claim)", 0, "failed")


def test_a_tiny_step_does_not_make_a_wrong_point_p_stationary():
    # The row at 0.9 is lost by 2e-6, so γ* is 2e-12, and any ρ meets the prox of u.
    problem = ZeroOneProblem([[1], [-1], [0.9]], [1, -1, 1])
    audit = audit_zero_one(problem, [(1 - 2e-6) / 0.9, 0])
    kkt, prox = audit.checks[1:3]
    assert kkt.verdict == prox.verdict == "fail"
    assert prox.value >= kkt.value > 0.09


@pytest.mark.parametrize("bad", [math.nan, math.inf, 1e308])
def test_nan_and_overflow_never_pass(bad):
    assert audit_zero_one(line(), [bad, 0]).verdict == "fail"


def test_a_wrong_length_is_refused():
    with pytest.raises(InputError, match="2 entries"):
        audit_zero_one(line(), [1])


def test_false_claims_of_a_result_are_seen(heart):
    problem, fit = heart
    lying = audit_zero_one(problem, replace(fit, objective=fit.objective - 1))
    assert verdicts(lying)["the stated objective is true"] == "fail"
    assert audit_zero_one(problem, replace(fit, status=Status.TIME_LIMIT)).verdict == "inconclusive"


@pytest.mark.parametrize(("noise", "b"), [(0, -1), (1e-12, -1), (0, 0.3), (0, 1)])
def test_a_beaten_constant_is_trivial_and_inconclusive(heart, noise, b):
    problem, _ = heart
    audit = audit_zero_one(problem, [noise] * 13 + [b])
    assert audit.verdict == "inconclusive"
    assert audit.grade.startswith("trivial (a constant classifier); local minimiser")
    assert references.recount(problem, audit.better_point) < audit.objective


def test_a_constant_passes_only_after_a_search():
    problem, constant = standardised("hepatitis", c=0.1), [0] * 19 + [1]
    audit = audit_zero_one(problem, constant)
    assert audit
    assert audit.grade.startswith("trivial")
    for options in ({"solver": None}, {"time_limit": 0}):
        assert audit_zero_one(problem, constant, **options).verdict == "inconclusive"


def test_branching_finds_the_point_that_descents_miss():
    problem = nasty(362, 24)
    constant = references.best_constant(problem)
    assert references.search(problem).objective == references.recount(problem, constant)
    assert audit_zero_one(problem, constant).verdict == "inconclusive"


def test_the_exact_interval_grades_local_and_global_apart():
    best, local = (audit_zero_one(line(2), x, exact=20) for x in ([1, 0], [0.5, 0]))
    assert best.grade.endswith("; global (HIGHS's claim)")
    assert local.verdict == "pass"
    assert local.grade.endswith("; within 120% of global (HIGHS's claim)")
    assert (local.lower_bound, local.interval.lower) == (0, pytest.approx(3))
    assert local.better_point == pytest.approx([1, 0], abs=1e-7)
    assert "constant classifier is better" in local.notes[0]
    assert "global" not in audit_zero_one(line(2), [1, 0], exact=0).grade


def test_a_rounded_answer_is_told_why_and_passes_at_its_own_accuracy(heart):
    problem, fit = heart
    rounded = fit.coefficients.round(4)
    strict = audit_zero_one(problem, rounded)
    assert strict.verdict == "fail"
    assert "miss the margin" in strict.notes[0]
    assert audit_zero_one(problem, rounded, tolerance=1e-3)


def test_the_ladders_bounds_enclose_the_optimum():
    problem = noisy(1, rows=10, features=2, c=3)
    fit, optimum = solve_zero_one(problem), enumerated_optimum(problem)
    rungs = ladder(problem, fit, interval=audit_zero_one(problem, fit, exact=20).interval)
    assert [rung.bound for rung in rungs] == [
        "upper",
        "none",
        "none",
        "upper",
        "upper",
        "lower",
        "lower",
    ]
    for rung in rungs:
        assert not rung.objective < optimum * (1 - 1e-6)
        if rung.bound == "lower":
            assert 0 < rung.value <= optimum * (1 + 1e-6)


def test_a_ladder_with_no_time_shows_no_figures():
    _, *solved, bound = ladder(noisy(0), time_limit=0)
    assert all(np.isnan(rung.value) and rung.status is Status.TIME_LIMIT for rung in solved)
    assert (bound.value, bound.status) == (0, Status.TIME_LIMIT)
