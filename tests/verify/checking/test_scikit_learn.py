"""Real outside solvers pass where their model is ours, and fail on its neighbours."""

import numpy as np
import pytest
from sklearn.svm import SVC, LinearSVC

from svmproblems import S3VMProblem, Subproblem, datasets
from verify.audits.verdicts import Verdict
from verify.testing import assert_correct, check

HEART = datasets.load("heart").standardised()
# Off centre, so that the intercept matters.
X, y = HEART.X[:90, :6] + 1, HEART.y[:90]
WEIGHTS = np.resize([1.0, 2.0, 0.5], len(y))
TIGHT = {"C": 0.5, "tol": 1e-10, "max_iter": 10**6, "random_state": 0}


def svm(X, y, costs, penalty="none", **settings):
    problem = S3VMProblem(X, y, [], costs, surface="linear", penalty=penalty, **settings)
    return Subproblem.labeled_only(problem)


def coefficients(fit):
    return np.append(fit.coef_, fit.intercept_)


def test_svc_with_sample_and_class_weights():
    fit = SVC(kernel="linear", class_weight={1: 3}, **TIGHT).fit(X, y, sample_weight=WEIGHTS)
    by_class = np.where(y > 0, 3, 1)
    case, mu = svm(X, y, 0.5 * WEIGHTS * by_class), np.zeros(len(y))
    mu[fit.support_] = np.abs(fit.dual_coef_[0])
    assert_correct(case, {"w": coefficients(fit), "mu": mu})
    for forgetful in (0.5 * WEIGHTS, 0.5 * by_class):
        assert check(svm(X, y, forgetful), coefficients(fit)).verdict is Verdict.FAIL


def test_balanced_class_weights_are_scikit_learns():
    data = datasets.Dataset("rows", X, y, tuple("abcdef"), ("no", "yes"))
    fit = SVC(kernel="linear", class_weight="balanced", **TIGHT).fit(X, y)
    assert_correct(svm(X, y, data.costs(np.arange(len(y)), 0.5, "balanced")), coefficients(fit))


@pytest.mark.parametrize("loss", ["hinge", "squared_hinge"])
@pytest.mark.parametrize("s", [0.5, 1.0])
def test_linear_svc_solves_the_mirrored_rows_and_not_the_plain_ones(loss, s):
    fit = LinearSVC(loss=loss, intercept_scaling=s, **TIGHT).fit(X, y, sample_weight=WEIGHTS)
    rows = np.column_stack([X, np.full(len(y), s)])
    mirrored = svm(np.vstack([rows, -rows]), np.append(y, -y), np.tile(WEIGHTS, 2) / 4, loss=loss)
    assert_correct(mirrored, [*fit.coef_[0], fit.intercept_[0] / s, 0.0])
    assert check(svm(X, y, WEIGHTS / 2, loss=loss), coefficients(fit)).verdict is Verdict.FAIL


@pytest.mark.parametrize(
    ("K", "C", "verdict"), [(1e8, 0.5, "pass"), (1, 0.5, "fail"), (1e8, 1, "fail")]
)
def test_the_l1_penalty_is_a_limit_of_ours(K, C, verdict):
    fit = LinearSVC(penalty="l1", **TIGHT).fit(X, y)
    case = svm(X, y, C * K, "l1", lam1=K, loss="squared_hinge")
    assert check(case, coefficients(fit)).verdict == verdict


def test_a_squared_hinge_answer_to_a_hinge_case_is_told_so():
    fit = LinearSVC(intercept_scaling=1000, **TIGHT).fit(X, y)
    assert_correct(svm(X, y, 0.5, loss="squared_hinge"), coefficients(fit))
    finding = check(svm(X, y, 0.5), coefficients(fit))
    assert finding.verdict is Verdict.FAIL
    assert "squared" in finding.summary
