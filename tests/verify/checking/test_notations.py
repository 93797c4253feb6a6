"""Right runs of the papers' models, recorded as other people record them."""

from dataclasses import replace

import numpy as np
import pytest

from svmproblems import InputError
from svmproblems.exchange.conventions import layout
from verify import suite
from verify.certificates import s3vm
from verify.certificates.starts import suggested_start
from verify.certificates.subgradients import Subdifferential
from verify.diagnosis.lifted import Lifted
from verify.diagnosis.updates import sgs_admm
from verify.mutants import trials, updates
from verify.testing import check

CASE, L01 = suite.case("subproblem_small_sigma"), suite.case("l01_easy")
S3VM = suite.case("s3vm_moving_rows").problem
MULTIPLIERS = ("s1", "s2", "s3", "s4")
OPTIMUM = Lifted.of(CASE.problem).solve()[0]


def matrices(case, changes=(), count=10):
    start = suggested_start(case.problem, case.sigma)
    start |= {"b": start["b"].item()} if "b" in start else {}
    trace = trials.trace(case, dict(changes), count, **start)
    states = [trace[0].before, *(each.after for each in trace)]
    names = [name for name in vars(states[0]) if not name.endswith("_rows")]
    return {name: np.array([getattr(state, name) for state in states]) for name in names}


def said(finding):
    return " ".join([*finding.sentences, *(n for audit in finding.audits for n in audit.notes)])


def scaled(trace, names, factor):
    return trace | {name: factor * trace[name] for name in names}


@pytest.mark.parametrize(
    ("case", "names", "factor", "words"),
    [
        (CASE, MULTIPLIERS, 1 / CASE.sigma, "s1, s2, s3, s4 are scaled by 1/σ"),
        (CASE, MULTIPLIERS[:3], -1, "s1, s2, s3 are of the opposite sign"),
        (L01, ["lam"], -1 / L01.sigma, "lam is scaled by 1/σ and of the opposite sign"),
        (L01, ["v"], L01.sigma, "v is not scaled"),
    ],
)
def test_multipliers_in_another_form_are_right(case, names, factor, words):
    finding = check(case, {"trace": scaled(matrices(case), names, factor)})
    assert (finding.verdict, words in said(finding)) == ("pass", True)


@pytest.mark.parametrize("bug", ["xi-cost-without-sigma", "dual-step-sign", "s4-never-updated"])
def test_scaled_multipliers_hide_no_slip_and_are_not_blamed(bug):
    bug = next(each for each in updates.SGS_ADMM if each.key == bug)
    finding = check(CASE, {"trace": scaled(matrices(CASE, bug.formulas), MULTIPLIERS, 4)})
    assert finding.verdict == "fail"
    assert [slip.block for slip in finding.slips] == list(bug.fits)


def test_stacks_and_usual_names_are_recognised():
    t = matrices(CASE)
    stacks = {"slack": ("xi", "eta", "gamma"), "r": ("r1", "r2", "r3"), "u": MULTIPLIERS}
    hers = {name: np.hstack([t[each] for each in ours]) for name, ours in stacks.items()}
    hers |= {"x": t["w"], "z": t["z"], "rho": t["sigma"], "tau": t["tau"]}
    listed = [{name: rows[k] for name, rows in hers.items()} for k in range(11)]
    for trace in (scaled(hers, "u", 4), listed):
        finding = check(CASE, {"trace": trace})
        assert finding.verdict == "pass"
        assert "slack holds xi, eta, gamma" in said(finding)
        assert "does not record w_half" in said(finding)


def test_a_file_may_declare_its_notation():
    t, order = scaled(matrices(CASE), MULTIPLIERS, 4), layout(CASE.problem, "rising-degree")
    t |= {name: t[name][:, order] for name in ("w", "w_half", "z", "s4")}
    recognised = check(CASE, {"trace": t, "w": OPTIMUM[order]})
    assert (recognised.verdict, "ordered c, b, Q" in said(recognised)) == ("pass", True)

    t["beta"], t["t"] = t.pop("z"), np.hstack([t.pop("gamma"), t.pop("xi")])
    file = {"trace": t, "w": OPTIMUM[order], "trace_names": "z = beta; gamma, xi = t"}
    file |= {"trace_multipliers": "scaled", "coefficient_order": "rising-degree"}
    declared = check(CASE, file)
    assert (declared.verdict, "was read so" in said(declared)) == ("pass", False)
    with pytest.raises(InputError, match="trace_names must read like"):
        check(CASE, file | {"trace_names": "beta = z"})


def test_an_answer_with_foreign_iterates_is_judged():
    foreign = {"w": np.linspace(0, OPTIMUM, 12), "dual": np.ones((12, 3)), "z": np.ones((12, 4))}
    finding = check(CASE, {"w": OPTIMUM, "trace": foreign})
    assert (finding.verdict, "were not replayed" in said(finding)) == ("pass", True)
    assert "gap by iterate: 0:" in said(finding)
    assert check(CASE, {"w": OPTIMUM, "trace": {"loss": [3, 2, 1]}}).verdict == "pass"
    assert check(CASE, {"w": OPTIMUM + 0.1, "trace": foreign}).verdict == "fail"
    lacking = {name: rows for name, rows in matrices(CASE).items() if name != "s4"}
    assert check(CASE, {"w": OPTIMUM, "trace": lacking}).verdict == "inconclusive"


def test_w_alone_tells_slow_convergence_from_a_wrong_limit():
    def told(changes, count):
        return check(CASE, {"trace": {"w": matrices(CASE, changes, count)["w"]}})

    assert [slip.name for slip in told({}, 60).slips] == ["slow convergence"]
    off = {"z": lambda m, o, n: sgs_admm.FORMULAS["z"](m, o, n) + 0.02 * np.cos(np.arange(10))}
    limit = told({"w": lambda m, o, n: sgs_admm.FORMULAS["w"](m, o, n) + 0.01} | off, 1500)
    assert [slip.name for slip in limit.slips] == ["convergence to the wrong point"]
    assert told({}, 3000).verdict == "pass"


def dca(boost=lambda w, end: end, rho=0.0, seed=0, count=4):
    iterates = [np.random.default_rng(seed).normal(size=S3VM.n_coefficients) / 10]
    for _ in range(count):
        w = iterates[-1]
        step = Lifted.of(Subdifferential(S3VM, w).by_sign())
        step = replace(step, G=step.G + rho * np.eye(len(w)), w_bar=step.w_bar + rho * w)
        iterates.append(boost(w, step.solve()[0]))
    return {"trace": {"w": iterates}}


def line_search(w, end):
    points = [end + t * (end - w) for t in (0, 0.01, 0.1, 0.3, 1)]
    return min(points, key=lambda point: s3vm.objective(S3VM, point))


def test_a_boosted_or_a_proximal_dca_is_right():
    for trace, words in ((dca(line_search), "boosted DCA"), (dca(rho=0.7), "ρ = 0.7.")):
        finding = check(S3VM, trace)
        assert (finding.verdict, words in said(finding)) == ("pass", True)


@pytest.mark.parametrize("share", [0.0, 0.5, 0.99, 3.0])
def test_a_step_that_falls_short_or_a_boost_that_climbs_is_not(share):
    assert check(S3VM, dca(lambda w, end: w + share * (end - w))).verdict == "fail"


def test_a_leap_from_one_critical_point_to_a_better_one_is_no_boost():
    ends = [dca(seed=seed, count=12)["trace"]["w"][-1] for seed in (0, 1)]
    worse, better = sorted(ends, key=lambda w: -s3vm.objective(S3VM, w))
    assert s3vm.objective(S3VM, better) < 0.999 * s3vm.objective(S3VM, worse)
    finding = check(S3VM, {"trace": {"w": [worse, better]}})
    assert (finding.verdict, "nor boosted" in said(finding)) == ("fail", True)
