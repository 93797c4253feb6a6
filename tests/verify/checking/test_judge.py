from dataclasses import replace

import numpy as np
import pytest

from svmproblems import InputError, Subproblem, datasets
from svmproblems.exchange import Answer, Case
from verify import suite
from verify.certificates.subgradients import Subdifferential
from verify.checking.judge import Judge
from verify.diagnosis.lifted import Lifted
from verify.matrices import paper_matrices
from verify.mutants import trials
from verify.mutants.answers import run_sgs_admm
from verify.mutants.catalogue import BUGS, MISPRINTS
from verify.mutants.controls import CONTROLS

WRONG_MODELS = [bug for bug in BUGS if bug.variants]
EASY = suite.case("subproblem_easy")


def named(finding):
    return [slip.key for slip in finding.slips]


def test_there_are_enough_bugs_controls_and_cases():
    assert len(BUGS) >= 25
    assert len(CONTROLS) >= 10
    assert len(suite.cases("subproblem")) + len(suite.cases("s3vm")) >= 20
    assert {bug.place for bug in MISPRINTS} == {
        *("f, (1)", "G", "(15), (16)", "(17)", "Algorithm 1", "Algorithm 2"),
        *("Step 4, (30)-(33)", "(33)", "Step 5", "L0/1 (18)", "L0/1 (19)", "L0/1 (24)"),
    }


@pytest.mark.parametrize("bug", BUGS, ids=lambda bug: f"{bug.place} {bug.key}")
def test_a_planted_bug_is_caught_placed_and_named(bug):
    trial = trials.run(bug)
    assert (trial.finding.verdict, trial.is_placed, trial.is_named) == ("fail", True, True)


@pytest.mark.parametrize("control", CONTROLS, ids=lambda control: control.name)
def test_a_right_but_different_answer_passes(control):
    assert control.run().verdict == "pass"


@pytest.mark.parametrize("case", suite.cases(), ids=lambda case: case.name)
def test_on_each_case_right_passes_and_noise_fails_with_no_slip_named(case):
    right = trials.reference_answer(case)
    assert Judge().check(case, right).verdict == "pass"
    assert Judge().check(case, Answer(right.coefficients)).verdict == "pass"
    w = right.coefficients
    noise = np.random.default_rng(0).normal(size=len(w)) * (0.2 * np.abs(w) + 0.02)
    finding = Judge().check(case, Answer(w + noise))
    assert (finding.verdict, named(finding)) == ("fail", [])


@pytest.mark.parametrize("bug", WRONG_MODELS, ids=lambda bug: bug.key)
def test_a_wrong_model_is_named_on_data_that_it_was_not_planted_in(bug):
    glass = datasets.load("glass").standardised()
    glass = replace(glass, X=glass.X[:, :4], feature_names=glass.feature_names[:4])
    problem = datasets.split(glass, seed=7).s3vm_problem(lam=0.05, lam1=0.3)
    start = Lifted.of(Subproblem.labeled_only(problem)).solve()[0]
    case = Case(Subdifferential(problem, start / 4).by_sign())
    finding = Judge().check(case, trials.plant(bug, case))
    assert finding.verdict == "fail"
    if bug.fits:
        assert [list(slip.factors) for slip in finding.slips] == [list(bug.fits[""])]
    else:
        assert named(finding) == [bug.key]


@pytest.mark.parametrize(
    "factors", [{"C2": 10}, {"C1": 0.37}, {"C1": 0.1, "C2": 0.1}, {"C2": 2, "λ1": 2}], ids=str
)
def test_weights_that_no_catalogue_lists_are_fitted_to_the_answer(factors):
    case = suite.case("subproblem_small_sigma")
    true, c2 = Lifted.of(case.problem), factors.get("C2", 1)
    hers = replace(true, c1=factors.get("C1", 1) * true.c1, slope=factors.get("λ1", 1) * true.slope)
    hers = replace(hers, eta_bar=c2 * true.eta_bar, gamma_bar=c2 * true.gamma_bar)
    (slip,) = Judge().check(case, Answer(hers.solve()[0])).slips
    assert slip.factors == pytest.approx(factors, rel=1e-3)


def test_her_matrices_are_fitted_to_ours():
    G, A = (paper_matrices(EASY.problem)[name] for name in "GA")
    cross = np.isin(np.arange(10), (1, 2, 4))
    for matrices, said in (
        ({"A": A / (1 + cross)}, "cross terms halved"),
        ({"A": A * (1 + cross)}, "in A, the cross terms × 2"),
        ({"G": (G + np.diag(G.diagonal())) / 2}, "in G, what is off the diagonal × 0.5"),
    ):
        finding = Judge().check(replace(EASY, matrices=matrices), trials.reference_answer(EASY))
        assert [slip.name for slip in finding.slips] == [said]


def test_an_unfinished_answer_with_no_trace_gets_a_hint_and_no_slip():
    finding = Judge().check(EASY, run_sgs_admm(EASY, 120, {}))
    assert (finding.verdict, named(finding)) == ("fail", [])
    assert "stopping early would look like this" in finding.notes[0]


def test_a_large_case_fails_without_the_slow_slips_and_says_so(monkeypatch):
    monkeypatch.setattr("verify.diagnosis.answers._SLOW_SOLVE", 0)
    finding = Judge().check(EASY, trials.plant(WRONG_MODELS[1], EASY))
    assert (finding.verdict, named(finding)) == ("fail", [])
    assert "Not every slip was tried" in finding.notes[0]


def test_a_right_trace_does_not_carry_a_wrong_answer():
    answer = Answer(np.ones(10), trace=trials.trace(EASY, {}))
    finding = Judge().check(EASY, answer)
    assert (finding.verdict, finding.departure) == ("fail", None)


def test_a_late_slip_is_found_beyond_the_first_look():
    trace = list(run_sgs_admm(EASY, 60, {}, traced=60).trace)
    trace[49] = replace(trace[49], after=replace(trace[49].after, s4=trace[49].after.s4 + 0.01))
    departure = Judge().check(EASY, Answer(None, trace=tuple(trace))).departure
    assert (departure.iteration, departure.block) == (50, "s4")


@pytest.mark.parametrize("name", ["subproblem_easy", "s3vm_easy", "l01_easy"])
def test_multipliers_that_prove_nothing_do_not_pass(name):
    case = suite.case(name)
    w = trials.reference_answer(case).coefficients
    count = 30 if name == "l01_easy" else 60
    for wrong in (np.zeros(count), np.ones(count), np.full(count, np.nan)):
        assert Judge().check(case, Answer(w, wrong)).verdict == "fail"


def test_multipliers_that_are_half_a_percent_off_do_not_pass():
    right = trials.reference_answer(EASY)
    finding = Judge().check(EASY, replace(right, multipliers=0.995 * right.multipliers))
    assert finding.verdict == "inconclusive"


def test_dca_iterates_alone_are_a_trace_but_not_on_a_tie():
    case = suite.case("s3vm_moving_rows")

    def bare(**start):
        steps = trials.trace(case, {}, **start)
        return Answer(None, trace=tuple(replace(step, w_bar=None) for step in steps))

    assert Judge().check(case, bare()).verdict == "pass"
    with pytest.raises(InputError, match="lies on a tie"):
        Judge().check(case, bare(from_zero=True))


def test_her_matrices_tell_the_model_from_the_solver():
    matrices = paper_matrices(EASY.problem)
    hers = replace(EASY, matrices=matrices | {"G": 3 * matrices["G"]})  # 36 rows, 12 labeled
    solved = replace(Lifted.of(EASY.problem), G=hers.matrices["G"]).solve()[0]
    finding = Judge().check(hers, Answer(solved))
    assert finding.first_failure.name == "G is as defined"
    assert named(finding) == ["G: every entry × 3, which is (n/l)", "own-matrices"]
    assert "own-matrices" not in named(Judge().check(hers, Answer(solved + 0.1)))


@pytest.mark.parametrize("name", "GADB")
def test_each_matrix_is_compared(name):
    right, matrices = trials.reference_answer(EASY), paper_matrices(EASY.problem)
    for wrong in (matrices[name] * 1.001, matrices[name] * np.nan, matrices[name][1:]):
        finding = Judge().check(replace(EASY, matrices={name: wrong}), right)
        assert finding.first_failure.name == f"{name} is as defined"
