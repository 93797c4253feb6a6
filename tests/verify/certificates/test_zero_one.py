import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from algorithms.zero_one import solve_zero_one
from svmproblems import ZeroOneProblem
from tests.zero_one_cases import line, noisy
from verify.certificates.zero_one import (
    ZeroOnePoint,
    certify,
    objective,
    prox_distance,
    solve_multipliers,
)


def test_objective_counts_rows_beyond_the_stated_tolerance():
    assert objective(line(2), [1, 0]) == 3
    assert objective(line(2), [1, 5e-7]) == 3
    assert objective(line(2), [1, 2e-6]) == 5


@pytest.mark.parametrize(("c", "gamma"), [(1, 8), (4, 25 / 8)])
def test_gamma_by_pencil(c, gamma):
    # ρ = ½ on the two margin rows allows 8C, and u = 5 on the outlier allows 25 / 2C.
    point = ZeroOnePoint(line(c), np.array([1.0, 0.0]))
    certificate = certify(point, solve_multipliers(point))
    assert certificate.rho == pytest.approx([0, 0.5, 0.5, 0, 0])
    assert certificate.worst < 1e-12
    assert certificate.gamma == pytest.approx(gamma)


def test_the_constant_is_p_stationary_with_gamma_two_over_c():
    certificate = certify(ZeroOnePoint(noisy(0, c=5), np.array([0, 0, 0, 1.0])), np.ones(40))
    assert (certificate.worst, certificate.gamma) == (0, pytest.approx(2 / 5))


def test_the_prox_has_two_values_at_its_threshold_only():
    h = np.array([-1, 0.5, 2, 3.0])
    assert prox_distance(np.zeros(4), h, 2.0).tolist() == [1, 0, 0, 3]
    assert prox_distance(h, h, 2.0).tolist() == [0, 0.5, 0, 0]


def test_each_residual_sees_a_point_that_is_not_stationary():
    certificate = certify(ZeroOnePoint(line(), np.array([2.0, 0.0])), np.array([0, 0.5, 0.5, 0, 0]))
    assert certificate.gap == pytest.approx(0.5)
    assert certificate.kkt == pytest.approx(0.5)
    assert certificate.prox == pytest.approx(0.5)


@given(st.lists(st.floats(), min_size=5, max_size=5))
def test_no_proposal_certifies_a_wrong_point(proposal):
    assert (
        certify(ZeroOnePoint(line(), np.array([2.0, 0.0])), np.array(proposal)).gap >= 0.5 - 1e-12
    )


def test_multipliers_on_rows_that_are_given_up_count_for_nothing():
    point = ZeroOnePoint(line(), np.array([1.0, 0.0]))
    assert certify(point, np.array([1, 0, 0, 0, 1.0])).gap == 1


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_residuals_do_not_depend_on_the_units(scale):
    problem = noisy(0)
    fit = solve_zero_one(problem)
    scaled = ZeroOneProblem(problem.X * scale, problem.y)
    coefficients = np.append(fit.w / scale, fit.b)
    assert certify(ZeroOnePoint(scaled, coefficients), fit.rho).worst < 1e-12
    assert certify(ZeroOnePoint(scaled, 1.01 * coefficients), fit.rho).gap == pytest.approx(
        1 - 1 / 1.01
    )


def test_erratum_theorem_1_must_bound_b():
    # Whatever C is, a level set holds points with b as large as one likes.
    assert {objective(line(), [0, b]) for b in (1, 1e3, 1e12)} == {2}
