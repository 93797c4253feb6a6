import numpy as np
import pytest

from svmproblems import InputError, S3VMProblem, Subproblem, TooLargeError, ZeroOneProblem, memory

X = np.array([[0.0, 1.0, 2.0], [1.0, 0.0, 3.0]])
GOOD = {"X_labeled": X, "y": [1, -1], "X_unlabeled": np.ones((10, 3))}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": [1, 1]}, "2 positive and 0 negative"),
        ({"y": [1, 0]}, "only \\+1 and -1"),
        ({"y": [1, -1, 1]}, "vector of 2 entries"),
        ({"X_labeled": [[0, 1, np.nan], [1, 2, 3]]}, r"NaN or infinite entry at index \[0, 2\]"),
        ({"X_labeled": X + 1j}, "real numbers"),
        ({"X_labeled": [1, 2]}, "rows x features"),
        ({"X_unlabeled": np.ones((4, 2))}, "3 columns"),
        ({"c1": 0}, "c1 must be finite and positive"),
        ({"c2": -1}, "c2 must be finite and zero or positive"),
        ({"lam": np.nan}, "lam must be finite"),
        ({"lam1": "steep"}, "lam1 must be a number"),
        ({"surface": "cubic"}, "full, diagonal, linear"),
        ({"balance": (0.6, 0.4)}, "low <= high"),
    ],
)
def test_bad_problems_are_refused(change, message):
    with pytest.raises(InputError, match=message):
        S3VMProblem(**GOOD | change)


def test_a_problem_keeps_its_own_read_only_copy():
    rows = X.copy()
    problem = ZeroOneProblem(rows, [[1], [-1]])
    rows[0, 0] = 9
    assert problem.X[0, 0] == 0
    assert problem.y.shape == (2,)
    with pytest.raises(ValueError, match="read-only"):
        problem.X[0, 0] = 9


@pytest.mark.parametrize(("surface", "count"), [("full", 10), ("diagonal", 7), ("linear", 4)])
def test_coefficient_counts(surface, count):
    assert S3VMProblem(**GOOD, surface=surface).n_coefficients == count


@pytest.mark.parametrize(("band", "rows"), [((0.3, 0.7), (3, 7)), ((0.55, 0.55), (5, 6))])
def test_the_band_is_rounded_outward(band, rows):
    assert S3VMProblem(**GOOD, balance=band).positive_range == rows


def test_linearisations_that_unbound_the_subproblem_are_refused():
    problem, zeros = S3VMProblem(**GOOD), np.zeros(10)
    with pytest.raises(InputError, match="exceeds the penalty's slope"):
        Subproblem(problem, zeros + 0.2, zeros, zeros)
    with pytest.raises(InputError, match="gamma_bar must be zero or negative"):
        Subproblem(problem, zeros, zeros, zeros + 0.1)
    with pytest.raises(InputError, match=r"w_bar\[9\]"):
        Subproblem(S3VMProblem(**GOOD, penalise_intercept=False), zeros + 0.1, zeros, zeros)


def test_a_job_over_the_memory_budget_is_refused(monkeypatch):
    monkeypatch.setenv("SVMVERIFY_MEMORY_GB", "1")
    memory.require(0.9e9, "this job", "shrink it")
    with pytest.raises(TooLargeError, match=r"about 2\.0 GB.*shrink it"):
        memory.require(2e9, "this job", "shrink it")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"penalty": "scad", "shape": 2}, "its a: a number above 2, not 2"),
        ({"penalty": "log"}, "needs shape, its ε"),
        ({"penalty": "top_k", "shape": 1.5}, "a whole number"),
        ({"penalty": "mcp", "shape": "big"}, "shape must be a number"),
        ({"shape": 3}, "takes no shape"),
        ({"loss": "huber"}, "loss must be one of hinge, squared_hinge, squares"),
        ({"c1": [1, 2, 3, 4, 5]}, "c1 must be a vector of 2 entries"),
        ({"c1": [1, -1]}, "zero or positive"),
        ({"c1": [1, 0]}, "zero on every row of class"),
        ({"lam1": [1, 2]}, "lam1 must be a vector"),
    ],
)
def test_a_sibling_model_is_validated(options, message):
    with pytest.raises(InputError, match=message):
        S3VMProblem([[1.0], [-1.0]], [1, -1], [[0.0]], **options)
