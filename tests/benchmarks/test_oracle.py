"""The oracle itself: pencil cases, brute force, and planted judges that it must catch."""

import ast
import dataclasses
import itertools
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from flint import fmpq
from scipy.optimize import linprog

import verify
from benchmarks import oracle
from benchmarks.oracle import cases, faults, report
from benchmarks.oracle.__main__ import main
from benchmarks.oracle.answers import truth_of
from benchmarks.oracle.program import (
    KinkedTerm,
    OracleError,
    Program,
    confirm,
    double,
    doubles,
    rationals,
)
from benchmarks.oracle.ties import with_a_tie
from svmproblems import S3VMProblem, Status, Subproblem, SubproblemResult, ZeroOneProblem
from svmproblems.exchange import read_case

TWO_ROWS = [[1.0], [-1.0]], [1, -1]


def first_seeds(count, model, answer, kind="standardised"):
    return list(itertools.islice(cases.seeds(0, [model], [kind], [answer]), count))


def test_the_oracle_imports_none_of_the_code_that_it_judges():
    solving = "program", "enumeration", "truth", "penalties", "s3vm", "zero_one"
    for name in (*solving, "answers", "data", "ties", "variants"):
        tree = ast.parse(Path(oracle.__file__).with_name(f"{name}.py").read_text("utf-8"))
        for node in ast.walk(tree):
            if isinstance(node, ast.Import | ast.ImportFrom):
                for module in (getattr(node, "module", None), *(each.name for each in node.names)):
                    assert str(module).split(".")[0] not in ("verify", "algorithms", "cvxmodels")


def test_the_kkt_check_refuses_a_wrong_point_and_wrong_multipliers():
    # ½ w² + 3 (1 − w)+ is least at its kink, where the hinge's slope is −1.
    program = Program(1, ((fmpq(1),),), (KinkedTerm((fmpq(1),), fmpq(1), fmpq(-3), fmpq(0)),))
    assert (program.minimiser, program.minimum) == ((1,), fmpq(1, 2))
    for w, slope in ((1, -2), (2, -2), (0, 0)):
        with pytest.raises(OracleError):
            confirm(program, (fmpq(w),), [fmpq(slope)])


@pytest.mark.parametrize(("c1", "b", "optimum"), [(1, 1, 5 / 8), (1 / 4, 3 / 8, 55 / 128)])
def test_a_pencil_subproblem(c1, b, optimum):
    # ½ b² + b/8 + 2 c1 (1 − b)+
    problem = S3VMProblem(*TWO_ROWS, [], c1, lam1=1 / 8, surface="linear")
    truth = truth_of(Subproblem.labeled_only(problem))
    assert (truth.minimiser, truth.optimum) == (rationals([b, 0]), *rationals([optimum]))


def test_an_offset_of_1e12_changes_nothing_under_a_free_intercept():
    X = np.array(TWO_ROWS[0]) + 1e12
    problem = S3VMProblem(X, [1, -1], [], lam1=1 / 8, surface="linear", penalise_intercept=False)
    truth = truth_of(Subproblem.labeled_only(problem))
    assert (truth.minimiser, truth.optimum) == ((1, -(10**12)), fmpq(5, 8))


def test_the_full_surface_by_pencil():
    # At x = (1, 2), w = (1, …, 6) has f = ½ + 4 + 6 + 4 + 10 + 6 and Qx + b = (9, 13).
    truth = truth_of(S3VMProblem([[1, 2], [1, 2]], [1, -1], [], penalty="none"))
    w = rationals(range(1, 7))
    assert truth.values(w) == [fmpq(61, 2)] * 2
    assert truth.objective(w) == fmpq(81 + 169, 2) + fmpq(63, 2)


def test_the_tolerance_is_a_share_of_the_optimum():
    problem = S3VMProblem(*TWO_ROWS, [], penalty="none", surface="linear")
    truth = truth_of(Subproblem.labeled_only(problem))
    inside, outside = (truth.standing(rationals([1 + x, 0])) for x in (4.999e-7, 5.001e-7))
    assert (inside.may_pass, inside.may_fail) == (True, False)
    assert (outside.may_pass, outside.may_fail) == (False, True)
    assert truth.standing(rationals([1e300, 0])).excess == np.inf


def test_a_point_that_is_critical_only_for_a_mixed_subgradient():
    # f = x is 0 on the unlabeled row. Either side alone pulls c away, but half of each does not.
    problem = S3VMProblem(*TWO_ROWS, [[0.0]], 1, 4, penalty="none", surface="linear")
    truth = truth_of(problem)
    standing = truth.standing(rationals([1, 0]))
    assert standing.excess > 0.1
    assert (standing.may_pass, standing.may_fail, standing.tied) == (True, False, True)
    assert not truth.standing(rationals([1.5, 0])).may_pass
    assert not truth.standing(rationals([1, 1e-5])).may_pass
    one_sided = truth_of(dataclasses.replace(problem, balance=(1, 1)))
    assert not one_sided.standing(rationals([1, 0])).may_pass


def test_a_point_that_is_critical_only_inside_the_tie_at_the_cap():
    # ½ b² + (1/2 − w̄) b + (1 − b)+ is least at b = 1/2 + w̄, and the cap is at b = 3/4.
    problem = S3VMProblem(*TWO_ROWS, [], 1 / 2, 0, 3 / 8, 1 / 2, surface="linear")
    truth = truth_of(problem)
    standings = [truth.standing(rationals([b, 0])) for b in (0.5, 0.6, 0.75, 0.9, 1)]
    assert [each.may_pass for each in standings] == [True, False, True, False, True]
    assert [each.tied for each in standings] == [False, False, True, False, False]
    assert truth.optimum == fmpq(7, 8)


@pytest.mark.parametrize(("c", "optimum"), [(1 / 4, 1 / 2), (1, 3 / 2), (8, 2)])
def test_a_pencil_zero_one_problem(c, optimum):
    # All rows are kept by w = 2, all but one by w = 1/2, and two by a constant.
    truth = truth_of(ZeroOneProblem([[-3.0], [0], [1], [4]], [-1, -1, 1, 1], c))
    assert double(truth.optimum) == optimum
    assert truth.standing(rationals([2, -1])).may_pass
    assert not truth.standing(rationals([3, -1])).may_pass
    assert truth.objective(rationals([2, -1 + 2e-6])) == 2 + rationals([c])[0]


def test_the_zero_one_search_matches_every_pattern_in_floating_point():
    rng = np.random.default_rng(0)
    for _ in range(3):
        X, y = rng.normal(size=(5, 2)), np.array([1.0, -1, 1, -1, 1])
        A = -y[:, None] * np.column_stack([X, -X, np.ones(5), -np.ones(5)])
        costs = []
        for kept in map(np.array, itertools.product([True, False], repeat=5)):
            fit = linprog([1, 1, 1, 1, 0, 0], A[kept], -np.ones(kept.sum()))
            costs += [fit.fun + 3 * (~kept).sum()] if fit.success else []
        assert double(truth_of(ZeroOneProblem(X, y, 3)).optimum) == pytest.approx(min(costs))


def test_the_s3vm_search_matches_every_linearisation():
    rng = np.random.default_rng(1)
    for balance in ((0, 1), (0.5, 0.5), (1, 1)):
        X = rng.normal(size=(6, 1))
        problem = S3VMProblem(X[:4], [1, -1, 1, -1], X[4:], 3, 1, 0.1, 0.5, balance=balance)
        truth, ends = truth_of(problem), []
        for w_bar in itertools.product([-0.5, 0, 0.5], repeat=3):
            for t in map(np.array, itertools.product([0.0, 1.0], repeat=2)):
                ends.append(truth_of(Subproblem(problem, w_bar, -t, t - 1)).minimiser)
        assert truth.optimum == min(map(truth.objective, ends))


@pytest.mark.parametrize("model", ["subproblem", "s3vm"])
def test_answers_land_on_both_sides_of_the_tolerance(model):
    for answer, low, high in (("inside", 4.9e-7, 1e-6), ("outside", 1e-6, 1.6e-6)):
        chosen = map(oracle.case, first_seeds(9, model, answer))
        excess = [each.truth.standing(rationals(each.answer)).excess for each in chosen]
        assert sum(low < each < high for each in excess) >= 7


@pytest.mark.parametrize(
    ("name", "optimum"), [("year_column", 0.00221688), ("two_timestamps", 3.506827)]
)
def test_known_optima_on_hard_data(name, optimum):
    case = read_case(Path(__file__).parents[1] / "faults" / "verdicts" / f"{name}.json")
    assert double(truth_of(case.problem).optimum) == pytest.approx(optimum, rel=1e-6)


@pytest.mark.parametrize("surface", ["linear", "full"])
def test_a_planted_tie_is_one(surface):
    problem = S3VMProblem([[1.0], [-1], [3]], [1, -1, 1], [[2.0]], 0.4, surface=surface)
    w = truth_of(problem).descend(rationals(np.ones(problem.n_coefficients)))
    problem, w = with_a_tie(problem, w, np.random.default_rng(0))
    standing = truth_of(problem).standing(rationals(doubles(w)))
    assert (standing.tied, standing.may_pass, standing.may_fail) == (True, True, False)


def test_a_seed_rebuilds_its_case():
    first, _, again = oracle.case(37), oracle.case(5), oracle.case(37)
    assert first.problem is not again.problem
    assert np.array_equal(first.answer, again.answer)


def planted(verdict, check="a check", **fields):
    checks = [SimpleNamespace(name=check, verdict=verdict, note="")]
    blank = dict.fromkeys(["lower_bound", "better_point", "grade", "interval"])
    return SimpleNamespace(verdict=verdict, checks=checks, **(blank | fields))


def names(seed, judge):
    return {name for name, _ in oracle.examine(seed, judge).faults}


@pytest.mark.parametrize("model", cases.MODELS)
def test_a_judge_with_one_verdict_for_everything_is_caught(model):
    for verdict, right, wrong in (("pass", "inside", "outside"), ("fail", "outside", "inside")):
        found = {
            answer: [
                names(s, lambda _, v=verdict: planted(v)) for s in first_seeds(9, model, answer)
            ]
            for answer in (right, wrong)
        }
        assert found[wrong].count({f"wrong {verdict}"}) >= 5
        assert found[right].count(set()) >= 5


def test_the_real_judge_with_twice_the_tolerance_is_caught():
    def lax(case):
        return verify.audit(case.problem, case.answer, tolerance=2e-6)

    assert names(first_seeds(1, "subproblem", "outside")[0], lax) == {"wrong pass"}


def test_a_bound_one_bit_too_high_is_caught():
    nearest = double(oracle.case(0).truth.optimum)
    for towards, expected in ((0, set()), (np.inf, {"wrong bound"})):
        audit = planted("pass", lower_bound=np.nextafter(nearest, towards))
        assert names(0, lambda _, audit=audit: audit) == expected


@pytest.mark.parametrize("model", ["s3vm", "l01"])
def test_false_grades_and_intervals_are_caught(model):
    def excess(case):
        return double(case.truth.objective(rationals(case.answer)) / case.truth.optimum) - 1

    def is_local(case):
        return case.truth.is_trivial(rationals(case.answer)) is False and excess(case) > 0.02

    small = (
        x
        for x in map(oracle.case, first_seeds(60, model, "optimum"))
        if x.problem.n_coefficients < 7
    )
    case = next(filter(is_local, small))
    for grade in ("global (SCIP's claim)", "within 1.0% of global", "not stationary", "trivial"):
        assert names(case.seed, lambda _, g=grade: planted("pass", grade=g)) == {"wrong grade"}
    fair = f"local minimiser; within {101 * excess(case):,.3f}% of global"
    assert not names(case.seed, lambda _: planted("pass", grade=fair))
    optimum = double(case.truth.optimum)
    for lower, upper in ((1.001 * optimum, np.inf), (0.0, optimum)):
        interval = SimpleNamespace(lower=lower, upper=upper, coefficients=case.answer)
        assert names(case.seed, lambda _, i=interval: planted("pass", interval=i)) == {
            "wrong bound"
        }


def test_a_better_point_must_be_better():
    case = oracle.case(2)
    exact = [Fraction(int(x.p), int(x.q)) for x in case.truth.minimiser]
    assert not names(2, lambda _: planted("fail", better_point=exact))
    assert names(2, lambda _: planted("fail", better_point=case.answer)) == {"wrong better point"}


def test_a_crash_is_a_fault():
    assert names(0, lambda _: 1 / 0) == {"crash"}


def test_a_solvers_claims_are_judged_and_only_a_true_stop_excuses_an_audit(monkeypatch):
    def solver(status, scale=1, misreport=1):
        def solve(sub, method):
            truth = truth_of(sub)
            w = scale * doubles(truth.minimiser)
            value = misreport * double(truth.objective(rationals(w)))
            return SubproblemResult(
                w=w, objective=value, status=status, iterations=1, solver=method, seconds=0
            )

        monkeypatch.setattr(cases.algorithms, "solve_subproblem", solve)

    def undecided(_):
        return planted("inconclusive", "the solver converged")

    solver(Status.CONVERGED, scale=1.1)
    assert names(4, undecided) == {"false converged"}
    assert oracle.examine(4, undecided).outcome == "inconclusive"
    solver(Status.CONVERGED, misreport=1.1)
    assert names(4, lambda _: planted("pass")) == {"false objective", "wrong pass"}
    solver(Status.ITERATION_LIMIT, scale=1.1)
    assert (names(4, undecided), oracle.examine(4, undecided).outcome) == (set(), "stopped")
    assert oracle.examine(4, lambda _: planted("inconclusive")).outcome == "inconclusive"


def test_a_fault_or_too_much_doubt_misses_the_targets():
    def findings(kind, doubtful, *found):
        label = cases.Label("l01", kind, "inside")
        outcomes = ["inconclusive"] * doubtful + ["pass"] * (100 - doubtful)
        return [faults.Examination(0, label, outcome, found) for outcome in outcomes]

    assert not report.misses(findings("timestamps", 4))
    assert len(report.misses(findings("timestamps", 5) + findings("twins", 0))) == 1
    assert len(report.misses(findings("standardised", 1))) == 1
    assert report.misses(findings("twins", 0, ("crash", ""))) == ["100 x crash"]


def test_the_command_picks_cases_and_lists_them(capsys):
    options = "--model l01 --data standardised --answer optimum --count 2 --list pass trivial"
    assert main(options.split()) == 0
    printed = capsys.readouterr().out
    assert "seed 20 (l01, standardised, optimum)" in printed
    assert "seed 50 (l01, standardised, optimum)" in printed
    assert "Every target is met." in printed
