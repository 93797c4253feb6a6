"""What the lesson's text says is true at the settings that it names."""

import itertools
from dataclasses import replace

import cvxpy as cp
import numpy as np
import pytest

import verify
from algorithms.zero_one import run_admm
from svmproblems import Status, datasets
from tests.lesson_cases import EXHIBITS, values, variants, view
from verify.certificates.s3vm import is_trivial, objective
from verify.certificates.zero_one import best_constant
from verify.lesson.scenes import (
    counterexamples,
    fitting,
    inner,
    majorants,
    misprints,
    penalties,
    terms,
    zero_one,
)
from verify.mutants.catalogue import MISPRINTS


def offered(exhibit, key):
    return values(EXHIBITS[exhibit].controls[key])


def opening_caption(name):
    return view(name).caption


def test_the_parts_of_the_penalty_make_the_models_own():
    model = replace(majorants.problem(0.8), lam1=1.5)
    for w in terms.AXIS[::20]:
        g, h = terms.penalty_parts(w, 0.8, 1.5)
        bare = objective(replace(model, penalty="none"), majorants.point(w))
        assert g - h == pytest.approx(objective(model, majorants.point(w)) - bare)


def test_the_solver_keeps_the_lesser_hinge():
    for f in offered("unlabeled-loss", "f"):
        name, kept = terms.kept_hinge(f, terms.AXIS)
        assert name == ("η" if f > 0 else "γ")
        assert np.interp(f, terms.AXIS, kept) == pytest.approx(max(1 - abs(f), 0), abs=1e-12)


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


def opening_fit(which=0, draw=fitting.DRAW):
    source = values(fitting.sources(None)["source"])[which]
    return fitting.fit(source, fitting.LABELS, draw, **fitting.WEIGHTS)


def errors(run):
    return [run.error(step) for step in range(len(run.points))]


def test_the_four_terms_are_the_printed_ones():
    run = opening_fit()
    Q11, Q12, Q22, *b, _ = run.points[1]
    slopes = run.problem.X @ [[Q11, Q12], [Q12, Q22]] + b
    assert run.terms(1)["margin"] == pytest.approx((slopes**2).sum(axis=1).mean() / 2)


def test_the_two_solvers_agree_wherever_the_sliders_stand():
    rng, said = np.random.default_rng(0), set()
    for choice, controls in variants("fit") * 40:
        chosen = {key: rng.choice(values(each)).item() for key, each in controls.items()}
        del chosen["step"]
        run = fitting.fit(**choice | chosen)
        step = rng.integers(len(run.points))
        reference, admm = answers = run.answers(step)
        assert admm.objective == pytest.approx(reference.objective, rel=1e-7)
        assert admm.w[:-1] == pytest.approx(reference.w[:-1], abs=1e-4)
        said.add(sentence := fitting.agreement(run, step, answers))
        assert admm.w[-1] == pytest.approx(reference.w[-1], abs=1e-4) or "not unique" in sentence
    assert "The two solvers agree." in said


def test_a_free_intercept_and_a_disagreement_are_both_said():
    X = np.array([[-0.1, 0.1], [0.1, -0.1], [0.0, 0.3]])
    data = datasets.Dataset("", X, np.array([-1, 1, 0]), ("a", "b"), ("n", "p"))
    run = fitting.SteppedFit(datasets.split(data), None, penalty="none", c1=0.01, c2=0.0)
    reference, admm = answers = run.answers(0)
    assert "c can move at no cost" in fitting.agreement(run, 0, answers)
    wrong = replace(admm, objective=1.001 * admm.objective)
    assert "disagree" in fitting.agreement(run, 0, [reference, wrong])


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
    exec(view("fit", step=step).code, names)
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
        best = counterexamples.contest(c2, band)[counterexamples.winner(c2, band)]
        trivial = is_trivial(counterexamples.overlapping(c2, band), best.w)
        assert trivial == (c2 >= 1 and band == (0, 1))
        shown = view("constant", c2=c2, band=band)
        left, right = shown.figure.axes
        assert f"F = {best.objective:.2f}" in shown.caption
        assert any(line.get_label() == "f = 0" for line in left.lines) != trivial
        assert right.viewLim.y0 < right.dataLim.y0 < right.dataLim.y1 < right.viewLim.y1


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
    assert "does not converge" in opening_caption("cycling")
    at_rest = zero_one.cycling(5)
    assert "b stays at 0" in at_rest.caption
    assert at_rest.figure.axes[2].lines[0].get_ydata().tolist() == [24] * zero_one.SHOWN_ITERATIONS
    assert "It converges" in zero_one.cycling(None).caption


def test_rows_move_exactly_above_the_largest_step():
    largest, steps = zero_one.resting_point()[2], offered("largest-step", "t")
    assert min(steps) < largest < max(steps)
    for gamma in [*steps, 0.999 * largest, 1.001 * largest]:
        assert zero_one.moved_rows(gamma).any() == (gamma > largest)
    constant = best_constant(zero_one.mixed()).coefficients
    assert verify.audit(zero_one.mixed(), constant).facts["γ*"] == pytest.approx(2)


def test_every_row_that_moves_is_in_sight_and_numbered():
    for t in offered("largest-step", "t"):
        for ax in zero_one.stationarity(t).figure.axes:
            assert len(ax.texts) == zero_one.moved_rows(t).sum()
            ax.get_xlim()  # settles the limits
            assert all(ax.viewLim.contains(*text.xy) for text in ax.texts)


def test_every_misprint_is_offered_and_caught_and_the_corrected_method_is_not():
    assert set(offered("misprint", "key")) == {*(bug.key for bug in MISPRINTS), None}
    for key, sigma in itertools.product(offered("misprint", "key"), misprints.SIGMAS):
        harmless = key is None or (key, sigma) == ("threshold-without-sigma", 1)
        caption = misprints.judged(key, sigma).caption
        assert caption.startswith("No check fails" if harmless else "Caught")


def test_the_picture_of_a_wrong_update_shows_what_the_audit_found():
    for bug in MISPRINTS:
        if bug.formulas:
            found, trace = misprints.first_steps(bug, 0.25)
            wrong = found.departure
            expected, got = misprints.update(bug, trace, wrong.iteration, wrong.block)
            assert np.abs([expected[wrong.index], got[wrong.index]]) == pytest.approx(
                np.abs([wrong.expected, wrong.found]), abs=1e-6
            )


@pytest.mark.parametrize(
    ("key", "right_at"),
    [
        ("step-4-at-w-half", misprints.SIGMAS),
        ("long-dual-step", misprints.SIGMAS),
        ("step-5-moves-z", ()),
        ("threshold-without-sigma", (1,)),
    ],
)
def test_which_wrong_updates_still_reach_the_right_answer(key, right_at):
    (bug,) = [bug for bug in MISPRINTS if bug.key == key]
    for sigma in misprints.SIGMAS:
        assert bool(misprints.final_answer(bug, sigma)[1]) == (sigma in right_at)


def test_each_penalty_has_the_printed_refund():
    w, nudge = np.array([0.2, 0.7, 1.6, 2.9]), 1e-6
    refunds = {
        "capped": 0.8 * (w > 0.5 / 0.8),
        "scad": np.interp(w, [0.8, 3.7 * 0.8], [0, 0.8]),
        "mcp": np.minimum(w, 0.8),
        "log": 0.8 * w / (0.2 + w),
        "top_k": 0.8 * (w > 1),
    }
    for choice in penalties.CHOICES:
        problem = penalties.fitted(choice, choice.slider.default, 0.8).problem
        below, above = (penalties.in_one_coefficient(problem, at) for at in (w, w + nudge))
        assert 0.8 - (above - below) / nudge == pytest.approx(refunds[choice.penalty], abs=1e-5)


def test_which_penalties_mend_the_fit_that_l1_shrinks():
    assert fitting.opening(penalty="l1").error(-1) == pytest.approx(0.14, abs=0.005)
    for choice in penalties.CHOICES:
        usual, steep = (penalties.fitted(choice, choice.slider.default, each) for each in (1, 2))
        assert (usual.error(-1) > 0.1) == (choice.name == "SCAD")
        assert steep.error(-1) > 0.45
    mended = penalties.fitted(penalties.CHOICES[1], 2.1, 1)
    assert mended.error(-1) < 0.02
    assert np.flatnonzero(~mended.vanished(-1)).tolist() == [0, 2, 5]
