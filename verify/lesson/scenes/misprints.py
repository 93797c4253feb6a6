"""Scene 7: run a formula as a paper prints it, and see which check objects, and why."""

import itertools
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from svmproblems import S3VMProblem, Subproblem
from svmproblems.exchange import Answer, Case
from svmproblems.validation import Array
from verify import audit, suite
from verify.audits.verdicts import Audit, Verdict
from verify.checking.findings import Finding
from verify.checking.judge import Judge
from verify.diagnosis.lifted import Lifted
from verify.diagnosis.updates import dca, sgs_admm, zero_one_admm
from verify.lesson.drawing import curve, finish, stage
from verify.lesson.exhibits import Exhibit, Menu, View
from verify.mutants import trials
from verify.mutants.bugs import Bug
from verify.mutants.catalogue import MISPRINTS
from verify.plots.series import logarithmic

SIGMAS = (0.25, 1.0)
ITERATIONS = 500
_CHECKED_ITERATIONS = 10


class Wording(NamedTuple):
    """A misprint in the lesson's letters, which differ from the second paper's."""

    name: str
    printed: str
    corrected: str
    why: str


WORDING = {
    "threshold-without-sigma": Wording(
        "sGS-ADMM: the threshold of z (SQ 33)",
        "z = soft(w + s₄/σ, λ₁)",
        "z = soft(w + s₄/σ, λ₁/σ)",
        "z should minimise λ₁‖z‖₁ + (σ/2)‖z − w − s₄/σ‖². Divide by σ: the threshold is λ₁/σ. "
        "The printed one solves a problem whose penalty is σ times as steep.",
    ),
    "step-4-at-w-half": Wording(
        "sGS-ADMM: a stale w (SQ 30 to 33)",
        "r and z use the first w of the sweep",
        "they use the second",
        "r and z should minimise L at the newest w. The two w's become equal as the run settles, "
        "so the damage fades.",
    ),
    "step-5-moves-z": Wording(
        "sGS-ADMM: z moved in place of s₄",
        "z ← z + τσ(w − z)",
        "s₄ ← s₄ + τσ(w − z)",
        "The price s₄ of the constraint w = z never changes, and z is pushed off its minimiser.",
    ),
    "long-dual-step": Wording(
        "sGS-ADMM: τ = 1.9",
        "any τ > 0",
        "0 < τ < 1.618",
        "Each block is right, but the proof of convergence does not cover this τ.",
    ),
    "no-half-in-f": Wording(
        "the model: f without its ½",
        "f = x′Qx + b′x + c",
        "f = ½ x′Qx + b′x + c",
        "The program minimises another function, so its answer is not lowest for ours.",
    ),
    "g-by-labeled-count": Wording(
        "the model: the scale of G",
        "divide by the number of labeled rows",
        "divide by n, the number of all rows",
        "The margin term weighs too much, so the answer is that of another problem.",
    ),
    "nothing-at-a-tie": Wording(
        "DCA: a row with f = 0 (SQ 15, 16)",
        "it pays neither hinge",
        "it pays one hinge, or a mixture of the two",
        "With no hinge the convex problem lies below F there, so it is no majorant. This run "
        "starts at w = 0, where every row ties.",
    ),
    "w-bar-as-printed": Wording(
        "DCA: the slope of h (SQ 17)",
        "w̄ = λ sign(w) where |w| > 1/λ₁",
        "w̄ = λ₁ sign(w) where |w| > λ/λ₁",
        "That is not a slope of h, so the line cuts h, and F is free to rise.",
    ),
    "solvers-slacks": Wording(
        "DCA: guesses read from the slacks",
        "compare the η and γ that the solver returned",
        "compute both hinges from w",
        "The slack that costs nothing can come back huge, so a row that crossed the curve keeps "
        "its old guess.",
    ),
    "plus-by": Wording(
        "0/1 ADMM: the sign of c (YG 19)",
        "v = 1 − y(b′x − c) + μ/σ",
        "v = 1 − y(b′x + c) + μ/σ",
        "The prox is given the violations of another line. That shows as soon as c leaves 0.",
    ),
    "v-with-w-minus-z": Wording(
        "0/1 ADMM: the sign in q (YG 18)",
        "q ← q + (b − z)",
        "q ← q + (z − b)",
        "The price moves the wrong way, and so rewards a gap between z and b.",
    ),
    "v-with-w-plus-z": Wording(
        "0/1 ADMM: a sum in q (YG 24)",
        "q ← q + (b + z)",
        "q ← q + (z − b)",
        "The price keeps moving even when the constraint z = b holds.",
    ),
}
_BUGS = {bug.key: bug for bug in MISPRINTS}
# Keys, since a menu copies its values, and the caches would not know a copied bug.
OPTIONS: dict[str, str | None] = {said.name: key for key, said in WORDING.items()}
OPTIONS["none: sGS-ADMM as corrected"] = None
_CORRECTED = Bug(key="none", name="", place="", printed="", correct="")
# The blocks that get blamed, as the lesson knows them.
_BLOCKS = {
    "r1": "r₁",
    "v": "q",
    "w_bar": "w̄",
    "eta_bar": "the weight on η",
    "gamma_bar": "the weight on γ",
}
_RESERVATIONS = {
    Verdict.PASS: "",
    Verdict.FAIL: ", but τ is too large",
    Verdict.INCONCLUSIVE: ", but at σ = 1 a missing factor σ could not show",
}


@cache
def _case(name: str) -> Case:
    return suite.case(name)


def _is_in_dca(bug: Bug) -> bool:
    return isinstance(_case(bug.case).problem, S3VMProblem)


@cache
def _lifted() -> Lifted:
    problem = _case(Bug.case).problem
    assert isinstance(problem, Subproblem)
    return Lifted.of(problem)


@cache
def _optimum() -> Array:
    return _lifted().solve()[0]


@cache
def first_steps(bug: Bug, sigma: float) -> tuple[Finding, Any]:
    """What the checks of each update find, and the trace that they read."""
    case = replace(_case(bug.case), sigma=sigma)
    trace = trials.trace(
        case, bug.formulas, 3 if _is_in_dca(bug) else _CHECKED_ITERATIONS, **bug.start
    )
    return Judge(diagnose=False).check(case, Answer(None, trace=trace)), trace


@cache
def whole_run(bug: Bug, sigma: float) -> list[Array]:
    """w at each iteration of sGS-ADMM."""
    trace: Any = trials.trace(_case(bug.case), bug.formulas, ITERATIONS, sigma=sigma, **bug.start)
    return [step.after.w for step in trace]


@cache
def final_answer(bug: Bug, sigma: float) -> tuple[Array, Audit]:
    case = _case(bug.case)
    w = trials.plant(bug, case).coefficients if bug.variants else whole_run(bug, sigma)[-1]
    assert w is not None
    return w, audit(case.problem, w)


def prepare() -> None:
    """Run sGS-ADMM's variants ahead of the first choice: each takes longer than a control may."""
    for bug, sigma in itertools.product([_CORRECTED, *MISPRINTS], SIGMAS):
        if bug.case == Bug.case and not bug.variants:
            first_steps(bug, sigma)
            final_answer(bug, sigma)


def update(bug: Bug, trace: Any, iteration: int, block: str) -> tuple[Array, Array]:
    """One block of one iteration as it should be, given all that came before it, and as it is."""
    problem, step = _case(bug.case).problem, trace[iteration - 1]
    if _is_in_dca(bug):
        # The lesson's weights on the hinges are positive; the paper's slopes are their negatives.
        sign = 1 if block == "w_bar" else -1
        return sign * dca.FORMULAS[block](problem, None, step), sign * getattr(step, block)
    method, model = (sgs_admm, _lifted()) if bug.case == Bug.case else (zero_one_admm, problem)
    return method.FORMULAS[block](model, step.before, step.after), getattr(step.after, block)


def judged(key: str | None, sigma: float) -> View:
    bug = None if key is None else _BUGS[key]
    run = bug or _CORRECTED
    has_answer, has_updates = run.case == Bug.case, not run.variants
    figure, axes = stage(1 + (has_answer and has_updates), 3.6)
    table, audits = [("", "this program")], list[Audit]()
    if bug is not None:
        said = WORDING[bug.key]
        table += [("as printed", said.printed), ("corrected", said.corrected)]
    if has_updates:
        found, trace = first_steps(run, sigma)
        table.append(("check of each update", _check_updates(axes[0], run, found, trace)))
        audits += found.audits
    if has_answer:
        w, verdict = final_answer(run, sigma)
        table.append(("check of the final answer", _check_answer(w, verdict)))
        audits.append(verdict)
        if has_updates:
            _draw_runs(axes[1], run, sigma)
        else:
            _compare(axes[0], _optimum(), w, "The answer w")
    if bug and any(each.verdict is Verdict.FAIL for each in audits):
        caption = f"Caught. {WORDING[bug.key].why}"
    else:
        caption = "No check fails." + (" At this σ the two formulas are the same." if bug else "")
    return View(figure, caption, table=table, audits=tuple(audits))


def _check_updates(ax: Axes, bug: Bug, found: Finding, trace: Any) -> str:
    if (wrong := found.departure) is None:
        _compare(ax, *update(bug, trace, 1, "z"), "z at iteration 1")
        return f"{found.verdict}: each block is right{_RESERVATIONS[found.verdict]}"
    name = _BLOCKS.get(wrong.block, wrong.block)
    expected, got = update(bug, trace, wrong.iteration, wrong.block)
    _compare(ax, expected, got, f"First wrong update: {name}")
    entry = wrong.index or 0
    return (
        f"{found.verdict}: at iteration {wrong.iteration}, entry {entry + 1} of {name} should be "
        f"{expected[entry] + 0:.3g}, and is {got[entry] + 0:.3g}"
    )


def _check_answer(w: Array, found: Audit) -> str:
    value, least = (_lifted().objective(point) for point in (w, _optimum()))
    if found:
        return f"pass: its objective {value:.6g} meets a proved lower bound"
    return f"{found.verdict}: its objective is {value:.6g}, and another point has {least:.6g}"


def _compare(ax: Axes, expected: Array, found: Array, title: str) -> None:
    entries = np.arange(1, len(found) + 1)
    ax.vlines(entries, expected, found, color="#bbbbbb")
    curve(ax, entries, expected, "F", "should be", "none", marker="o", ms=10, fillstyle="none")
    curve(ax, entries, found, "count", "is", "none", marker="x", ms=6, mew=2)
    ax.xaxis.set_major_locator(MaxNLocator(10, integer=True))
    finish(ax, title, "entry")


def _draw_runs(ax: Axes, bug: Bug, sigma: float) -> None:
    least, shown = _lifted().objective(_optimum()), range(9, ITERATIONS, 10)
    runs = {_CORRECTED: ("F", "corrected", "-")}
    runs.setdefault(bug, ("count", "as printed", "--"))
    for run, look in runs.items():
        excess = [_lifted().objective(whole_run(run, sigma)[k]) / least - 1 for k in shown]
        curve(ax, np.add(shown, 1), np.maximum(excess, 1e-10), *look)
    ax.set_ylim(3e-11, 1e4)
    logarithmic(ax, "y")
    finish(ax, "How far above the minimum", "iteration", "relative excess")


MISPRINT = Exhibit(
    "misprint",
    {
        "key": Menu("misprint", OPTIONS, next(iter(OPTIONS))),
        "sigma": Menu("σ of the ADMMs", {f"{sigma:g}": sigma for sigma in SIGMAS}, "0.25"),
    },
    judged,
)
