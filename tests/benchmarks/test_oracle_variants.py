"""The oracle on the sibling models: pencil cases, and planted judges that it must catch."""

import dataclasses
import itertools
import math

import numpy as np
import pytest
from flint import fmpq

import verify
from benchmarks import oracle
from benchmarks.oracle import cases, variants
from benchmarks.oracle.__main__ import main
from benchmarks.oracle.answers import truth_of
from benchmarks.oracle.program import double, doubles, rationals
from benchmarks.oracle.ties import with_a_tie
from svmproblems import S3VMProblem, Subproblem
from tests.benchmarks.test_oracle import TWO_ROWS, names, planted


def variant_cases(model, answer):
    return map(oracle.case, cases.seeds(cases.FIRST_VARIANT, [model], ["standardised"], [answer]))


@pytest.mark.parametrize(
    ("loss", "b"), [("squared_hinge", fmpq(3, 5)), ("squares", fmpq(15, 41)), ("hinge", 1)]
)
def test_each_loss_by_pencil(loss, b):
    # ½ b² + b + 2 loss(b) + 2 loss(3b)
    rows = [[1], [-1], [3], [-3]], [1, -1, 1, -1], []
    problem = S3VMProblem(*rows, lam1=1, surface="linear", loss=loss)
    assert truth_of(Subproblem.labeled_only(problem)).minimiser == (b, 0)


@pytest.mark.parametrize(
    ("penalty", "shape", "value", "w_bar"),
    [
        ("scad", 3, 7 / 4, 1 / 2),
        ("mcp", 4, 3 / 2, 1 / 2),
        ("log", 2, 2 * math.log(2), 1 / 2),
        ("exp", 2, 2 - 2 / math.e, 1 - 1 / math.e),
        ("top_k", 1, 0, 1),
    ],
)
def test_each_penalty_by_pencil(penalty, shape, value, w_bar):
    problem = S3VMProblem(*TWO_ROWS, [], lam1=1, surface="linear", penalty=penalty, shape=shape)
    exact, w = truth_of(problem).penalty, rationals([-2, 0])
    assert double(exact.at(w)) == pytest.approx(value, rel=1e-15)
    assert [double(x) for x in exact.w_bars(w, fmpq(0), fmpq(1)).one()] == pytest.approx(
        [-w_bar, 0]
    )


def test_a_point_that_is_critical_only_when_two_coefficients_share_the_top_place():
    # Twin columns: ½|b|² + Σ (1/2 − w̄_j) b_j + (1 − b_1 − b_2)+, where w̄_1 + w̄_2 = 1/2.
    rows = [[1, 1], [-1, -1]], [1, -1], []
    truth = truth_of(S3VMProblem(*rows, 0.5, lam1=0.5, surface="linear", penalty="top_k", shape=1))
    shared, short, apart = (
        truth.standing(rationals([*b, 0])) for b in ([0.5, 0.5], [0.4, 0.4], [0.75, 0.25])
    )
    assert shared.excess > 0.01
    assert (shared.may_pass, shared.may_fail, shared.tied) == (True, False, True)
    assert (short.may_pass, short.tied) == (False, True)
    assert (apart.may_pass, apart.tied) == (True, False)


def test_a_point_that_is_critical_only_for_an_uneven_mixture_of_squares():
    rows = [[1.0], [-1.0]], [1, -1], [[0.0]]
    problem = S3VMProblem(*rows, [0.75, 0.25], 1, penalty="none", surface="linear", loss="squares")
    # ½ b² + (1 − b)² is least at 2/3. The labels pull c by 1/3, and the tied row by c2 (4t − 2).
    standing = truth_of(problem).standing(rationals([2 / 3, 0]))
    assert standing.excess > 0.1
    assert (standing.may_pass, standing.may_fail) == (True, False)
    too_weak = dataclasses.replace(problem, c2=0.1)
    assert not truth_of(too_weak).standing(rationals([2 / 3, 0])).may_pass


@pytest.mark.parametrize("fields", [{"penalty": "top_k", "shape": 2}, {"c2": [1, 2]}], ids=str)
def test_a_planted_tie_is_critical_only_for_a_mixture(fields):
    problem = S3VMProblem([[1.0], [-1], [3]], [1, -1, 1], [[2.0], [-2]], 0.4, **fields)
    problem, w = with_a_tie(problem, rationals([0, 1, 0]), np.random.default_rng(2))
    standing = truth_of(problem).standing(rationals(doubles(w)))
    assert (standing.tied, standing.may_pass, standing.may_fail) == (True, True, False)
    assert standing.excess > 1e-3


def test_a_judge_that_takes_every_loss_for_the_hinge_is_caught():
    def careless(case):
        model = dataclasses.replace(case.problem.problem, loss="hinge")
        return verify.audit(dataclasses.replace(case.problem, problem=model), case.answer)

    smooth = (
        x for x in variant_cases("subproblem", "optimum") if x.problem.problem.loss != "hinge"
    )
    assert "wrong fail" in names(next(smooth).seed, careless)


def test_a_neighbours_answer_must_fail_if_it_is_outside_the_tolerance():
    chosen = list(itertools.islice(variant_cases("s3vm", "neighbour"), 8))
    outside = [x for x in chosen if not x.truth.standing(rationals(x.answer)).may_pass]
    assert len(outside) >= 4
    assert names(outside[0].seed, lambda _: planted("inconclusive")) == {"neighbour not failed"}


def test_a_smooth_penalty_earns_no_local_minimiser():
    case = next(
        x
        for x in variant_cases("s3vm", "optimum")
        if "log" in variants.traits(x.problem) and x.truth.is_trivial(rationals(x.answer)) is False
    )
    assert not names(case.seed, lambda _: planted("pass", grade="stationary"))
    assert names(case.seed, lambda _: planted("pass", grade="local minimiser")) == {"wrong grade"}


def test_the_command_picks_variants(capsys):
    assert main(["--variants", "--answer", "neighbour", "--count", "1", "--list", "fail"]) == 0
    assert "Seeds 1000000005 to 1000000005" in capsys.readouterr().out
    with pytest.raises(SystemExit):
        main(["--answer", "neighbour"])
