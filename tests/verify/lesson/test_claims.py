"""What the lesson's text says is true at the settings that it names."""

import itertools
from dataclasses import replace

import cvxpy as cp
import numpy as np
import pytest

import verify
from algorithms.zero_one import run_admm
from svmproblems import Status
from tests.lesson_cases import EXHIBITS, defaults, values
from verify import suite
from verify.certificates.s3vm import is_trivial, objective
from verify.certificates.zero_one import best_constant
from verify.lesson.scenes import (
    counterexamples,
    fitting,
    inner,
    majorants,
    misprints,
    penalties,
    zero_one,
)
from verify.mutants import trials
from verify.mutants.catalogue import MISPRINTS


def offered(exhibit, key):
    return values(EXHIBITS[exhibit].controls[key])


def opening_caption(name):
    return EXHIBITS[name].view(**defaults(EXHIBITS[name].controls)).caption


def test_the_parts_of_the_penalty_make_the_models_own():
    model = replace(majorants.problem(0.8), lam1=1.5)
    for w in penalties.AXIS[::20]:
        g, h = penalties.penalty_parts(w, 0.8, 1.5)
        bare = objective(replace(model, penalty="none"), majorants.point(w))
        assert g - h == pytest.approx(objective(model, majorants.point(w)) - bare)


def test_both_stand_ins_majorise_the_loss_and_differ_only_beyond_the_far_margin():
    at = penalties.AXIS
    for f in offered("unlabeled-loss", "f"):
        (name, paper), textbook = penalties.kept_hinge(f, at), penalties.textbook_majorant(f, at)
        assert name == ("η" if f > 0 else "γ")
        assert (paper >= np.maximum(1 - np.abs(at), 0) - 1e-12).all()
        assert np.interp(f, at, paper) == pytest.approx(max(1 - abs(f), 0), abs=1e-12)
        beyond = np.maximum(-1 - at * (1 if f > 0 else -1), 0)
        assert textbook == pytest.approx(paper + beyond)


def test_the_one_variable_problem_has_the_printed_formula():
    w, (g, h) = majorants.AXIS, majorants.curves(0.5)
    assert g - h == pytest.approx(w**2 / 2 + 6.4 * (1 - w / 4) + np.minimum(0.5, np.abs(w)))


def test_every_run_stays_on_the_line_falls_and_stops_within_the_slider():
    for start, lam in itertools.product(offered("majorant", "start"), offered("majorant", "lam")):
        steps = majorants.run(lam, start)
        assert len(steps) <= max(offered("majorant", "step"))
        for step in steps:
            assert step.w_next[1] == pytest.approx(0, abs=1e-8)
            assert step.objective <= objective(majorants.problem(lam), step.w) + 1e-9
        assert steps[-1].w_next[0] == pytest.approx(0.6 + steps[-1].w_bar[0])
    assert "-1 → 0 → 0.6 → 1.6. The majorant is lowest at the current point" in (
        majorants.step_through(-1, 0.5, 3).caption
    )


@pytest.mark.parametrize(("start", "w", "cost"), [(-1, 0.6, 6.22), (2, 1.6, 6.02)])
def test_scene_two_has_two_ends(start, w, cost):
    last = majorants.run(0.9, start)[-1]
    assert (last.w_next[0], last.objective) == pytest.approx((w, cost))


def opening_fit(which=0, **changes):
    source = values(fitting.sources(None)["source"])[which]
    return fitting.fit(source, **defaults(fitting.settings(source)) | changes)


def errors(run):
    return [run.split.error(run.sides(step)) for step in range(len(run.points))]


def test_the_opening_draw_shows_rows_changing_side_and_coefficients_vanishing():
    circles, hyperbola = opening_fit(0), opening_fit(1)
    for run in (circles, hyperbola):
        assert errors(run)[0] > 0.1 > 0.02 > errors(run)[-1]
        assert run.changed(1).any()
    assert circles.vanished(0).sum() < circles.vanished(-1).sum()


def test_f_never_rises_but_the_error_can():
    runs = [opening_fit(draw=draw) for draw in range(20)]
    assert all((np.diff(run.objectives) <= 1e-9).all() for run in runs)
    assert any(errors(run)[-1] > errors(run)[0] for run in runs)


@pytest.mark.parametrize("step", [0, 1, 3])
def test_the_printed_statement_and_both_answers_solve_the_step(step):
    run = opening_fit()
    problem, sub = run.problem, run.subproblems[step]
    names = {"cp": cp, "np": np, "X": problem.X, "X_labeled": problem.X_labeled, "y": problem.y}
    names["X_positive"] = problem.X_unlabeled[sub.eta_bar < 0]
    names["X_negative"] = problem.X_unlabeled[sub.gamma_bar < 0]
    exec(run.view(step).code, names)
    for w in [names["w"].value, *(answer.w for answer in run.answers(step))]:
        assert w == pytest.approx(run.points[step], abs=1e-3)


def test_the_best_fixed_sigma_and_the_residuals_that_lag():
    fixed = {sigma: inner.solve(sigma, 1.6, False) for sigma in inner.SIGMAS}
    assert min(fixed, key=lambda sigma: fixed[sigma].iterations) in (0.1, 0.3)
    small, large = (fixed[sigma].residuals[10] for sigma in (min(fixed), max(fixed)))
    assert max(small.labeled, small.positive, small.negative) > 3 * small.dual
    assert large.dual > 3 * max(large.labeled, large.positive, large.negative, large.copy)
    for sigma in inner.SIGMAS:
        adapted = inner.solve(sigma, 1.6, True)
        assert adapted.status is Status.CONVERGED
        assert adapted.iterations < 1000
    assert "has not converged" in inner.residuals(min(fixed), 0.2, False).caption


def test_two_local_minimisers_with_different_costs():
    caption = opening_caption("two-starts")
    assert caption.count("“local minimiser”") == 2
    assert "2.3 times" in caption
    assert "same end" in counterexamples.two_starts(0, 30).caption


def test_only_the_flat_tangent_stays_at_the_critical_point():
    assert "grade: critical" in opening_caption("critical")
    model = majorants.problem(counterexamples.KINK)
    for slope in offered("critical", "slope")[1:]:
        following = majorants.point(counterexamples.after_the_kink(slope))
        assert objective(model, following) < objective(model, majorants.point(counterexamples.KINK))


def test_the_constant_wins_from_c2_of_one_unless_there_is_a_band():
    for c2, band in itertools.product(counterexamples.C2_VALUES, counterexamples.BANDS.values()):
        best = counterexamples.contest(c2, band)[2]
        trivial = is_trivial(counterexamples.overlapping(c2, band), best.w)
        assert trivial == (c2 >= 1 and band == (0, 1))


def test_the_prox_has_the_printed_form():
    h = np.array([-1, 0, 0.5, 0.99, 1.01, 2])
    assert zero_one.prox(h, 0.5).tolist() == [-1, 0, 0, 0, 1.01, 2]


def test_the_outlier_drags_the_hinge_line_and_leaves_the_other():
    assert all(zero_one.turns(far)[0] < 1e-6 for far in offered("outlier", "distance"))
    assert zero_one.turns(EXHIBITS["outlier"].controls["distance"].default)[1] > 30


def test_no_fixed_sigma_finds_a_line_and_a_rising_one_does():
    for sigma in offered("cycling", "sigma"):
        run = run_admm(zero_one.mixed(), sigma=sigma, max_iterations=20_000)
        assert (run.status is Status.CONVERGED) == (sigma is None or sigma > 2)
        assert run.state.w.any() == (sigma is None or sigma < 2)
    assert "“cycling”" in opening_caption("cycling")
    assert "at w = 0" in zero_one.cycling(2.5).caption
    assert "It converges" in zero_one.cycling(None).caption


def test_rows_move_exactly_above_gamma_star():
    largest, steps = zero_one.resting_point()[2], offered("gamma-star", "gamma")
    assert min(steps) < largest < max(steps)
    for gamma in [*steps, 0.999 * largest, 1.001 * largest]:
        assert zero_one.moved_rows(gamma).any() == (gamma > largest)
    constant = best_constant(zero_one.mixed()).coefficients
    assert verify.audit(zero_one.mixed(), constant).facts["γ*"] == pytest.approx(2)


def test_every_misprint_is_offered_and_caught_and_the_corrected_method_is_not():
    assert offered("misprint", "bug") == [*MISPRINTS, None]
    assert all("Caught by" in misprints.judged(bug).caption for bug in MISPRINTS)
    assert misprints.judged(None).caption == "No check fails."


@pytest.mark.parametrize(
    ("key", "sigma", "right"),
    [
        ("step-4-at-w-half", None, True),
        ("step-5-moves-z", None, False),
        ("threshold-without-sigma", None, False),
        ("threshold-without-sigma", 1.0, True),
    ],
)
def test_which_wrong_updates_still_reach_the_right_answer(key, sigma, right):
    (bug,) = [bug for bug in MISPRINTS if bug.key == key]
    case = suite.case(bug.case)
    end = trials.trace(case, bug.formulas, 4001, sigma=sigma or case.sigma)[-1].after
    assert bool(verify.audit(case.problem, end.w, tolerance=1e-4)) == right
