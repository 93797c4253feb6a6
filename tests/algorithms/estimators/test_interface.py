"""What scikit-learn's users expect of both classifiers."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.utils.estimator_checks import parametrize_with_checks

import verify
from algorithms.estimators import QuadraticS3VM, ZeroOneSVM
from svmproblems import InputError, datasets
from tests.bad_days import BAD_DAYS, LABELS

both = pytest.mark.parametrize("kind", [QuadraticS3VM, ZeroOneSVM])
IRIS = datasets.load("iris")
FRAME = pd.DataFrame(IRIS.X, columns=IRIS.feature_names)
NAMES = np.where(IRIS.y > 0, "versicolor", "setosa")
KNOWN = np.arange(100) % 10 == 0


@parametrize_with_checks([QuadraticS3VM(), ZeroOneSVM(effort=0.05)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@both
def test_a_frame_with_string_labels_fits_pickles_and_passes_its_audit(kind):
    model = kind().fit(FRAME, pd.Series(NAMES).where(KNOWN))
    assert model.classes_.tolist() == ["setosa", "versicolor"]
    assert (model.transduction_ == NAMES).all()
    assert (pickle.loads(pickle.dumps(model)).predict(FRAME) == NAMES).all()
    assert set(model.features_used_) <= set(IRIS.feature_names)
    assert all(name in model.formula() for name in model.features_used_)
    assert verify.audit(model.problem_, model.result_)


@both
def test_every_way_of_marking_unlabeled_rows_gives_the_same_fit(kind):
    expected = kind().fit(IRIS.X, np.where(KNOWN, IRIS.y, np.nan)).result_.w
    assert expected.any()
    for y, marker in (
        (np.where(KNOWN, NAMES.astype(object), None), None),
        ([name if known else np.nan for name, known in zip(NAMES, KNOWN, strict=True)], None),
        (np.where(KNOWN, NAMES, " "), None),
        (np.where(KNOWN, NAMES, "?"), "?"),
        (pd.Series(IRIS.y > 0, dtype="Int64").where(KNOWN), None),
        (np.where(KNOWN, IRIS.y > 0, -1), -1),
    ):
        assert (kind(unlabeled=marker).fit(IRIS.X, y).result_.w == expected).all()


@both
@pytest.mark.parametrize(
    ("y", "message"),
    [
        (np.where(KNOWN, 1, np.nan), r"one class \(1.0: 10, unlabeled: 90\)"),
        (np.full(100, np.nan), r"no label \(unlabeled: 100\)"),
        (np.where(KNOWN, IRIS.y > 0, -1), r"-1: 90, 0: 5, 1: 5.*unlabeled="),
    ],
)
def test_anything_but_two_classes_is_an_error_with_the_counts(kind, y, message):
    model = kind().fit(IRIS.X, IRIS.y)
    with pytest.raises(InputError, match=message):
        model.fit(IRIS.X, y)
    with pytest.raises(NotFittedError):
        model.predict(IRIS.X)


@pytest.mark.parametrize(
    "model", [QuadraticS3VM(surface="full"), QuadraticS3VM(surface="diagonal"), ZeroOneSVM()]
)
def test_the_surface_and_the_formula_are_in_the_callers_units(model):
    X = IRIS.X * [1, 1000, 0.01, 1] + [0, -5e4, 3, 0]
    y = np.where(KNOWN, IRIS.y, np.nan)
    model = clone(model).fit(X, y)
    f, (Q, b, c) = model.decision_function(X), model.surface_
    assert f == pytest.approx(clone(model).fit(IRIS.X, y).decision_function(IRIS.X), abs=1e-5)
    assert np.einsum("ij,jk,ik->i", X, Q, X) / 2 + X @ b + c == pytest.approx(f, abs=1e-6)
    written = " ".join(model.formula(12).removeprefix("f =").replace("^", "**").split())
    assert eval(written, {f"x{j}": X[:, j] for j in range(4)}) == pytest.approx(f, abs=1e-6)
    assert model.formula(names=[f"v{j}" for j in range(4)]) == model.formula().replace("x", "v")
    with pytest.raises(ValueError, match="2 names for 4 features"):
        model.formula(names=["a", "b"])


def test_the_hyperplane_and_its_support_are_in_the_callers_terms():
    y = np.where(np.arange(100) % 2, IRIS.y, np.nan)
    model = ZeroOneSVM().fit(IRIS.X, y)
    f = IRIS.X @ model.coef_[0] + model.intercept_[0]
    assert f == pytest.approx(model.decision_function(IRIS.X))
    assert len(model.support_) >= 2
    assert (y * f)[model.support_] == pytest.approx(1)


@pytest.mark.parametrize("model", [QuadraticS3VM(time_limit=0), ZeroOneSVM(time_limit=0)])
def test_a_fit_that_is_cut_short_warns(model):
    heart = datasets.load("heart")
    with pytest.warns(ConvergenceWarning, match="time limit"):
        model.fit(heart.X, np.where(np.arange(270) < 100, heart.y, np.nan))
    assert not verify.audit(model.problem_, model.result_)


@both
@pytest.mark.parametrize("day", BAD_DAYS)
def test_bad_days_give_a_certified_fit(kind, day):
    X = BAD_DAYS[day]
    y = np.where(np.arange(len(X)) < 20, LABELS[: len(X)], "")
    model = kind().fit(X, y)
    assert np.isfinite(model.decision_function(X)).all()
    assert verify.audit(model.problem_, model.result_)
    assert day == "identical rows" or model.score(X, y) >= 0.8
