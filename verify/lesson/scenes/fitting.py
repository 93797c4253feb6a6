"""Scene 3: DCA on two columns, a step at a time, with each subproblem solved twice."""

from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

import algorithms
import cvxmodels
from svmproblems import InputError, Status, Subproblem, SubproblemResult, datasets
from svmproblems.datasets import Split
from svmproblems.scaling import Scaler
from svmproblems.validation import Array
from verify import plots
from verify.certificates.s3vm import objective, subproblem_objective
from verify.certificates.surface import decision_values
from verify.lesson.colours import COLOURS
from verify.lesson.drawing import FEATURES, highlight, stage
from verify.lesson.exhibits import STEP_NUMBERS, Control, Exhibit, Menu, Slider, View, counted
from verify.lesson.own_data import OwnData
from verify.lesson.scenes.statement import statement
from verify.plots import canvas
from verify.plots.names import distinct, plain

COEFFICIENTS = ("Q₁₁", "Q₁₂", "Q₂₂", "b₁", "b₂", "c")
# A draw on which both generated sets show DCA at work. The lesson says that it was picked.
LABELS, DRAW = 8, 19
WEIGHTS = {"c2": 0.02, "lam": 1.0, "lam1": 1.0}
# Tight enough for the four decimals of the table. Only unscaled columns meet the limit.
_ADMM: dict[str, Any] = {"tolerance": 1e-9, "max_iterations": 100_000}
_SAME_POINT, _SAME_OBJECTIVE = 1e-3, 1e-7


@cache
def generated(name: str) -> OwnData:
    data = replace(datasets.load(name), feature_names=FEATURES)
    return OwnData(replace(data, class_names=("−1", "+1")), LABELS, DRAW)


def sources(own: OwnData | None) -> dict[str, Control]:
    offered = {} if own is None else {f"yours: {plain(own.dataset.name)}": own}
    offered |= {name: generated(name) for name in ("2circles", "hyperbola")}
    return {"source": Menu("data", offered, next(iter(offered)))}


def sample(source: OwnData) -> dict[str, Control]:
    """The controls that depend on the data."""
    data, controls = source.dataset, dict[str, Control]()
    if data.n_features != 2:
        columns = {f"{j + 1}. {name}": j for j, name in enumerate(distinct(data.feature_names))}
        controls["across"] = Menu("across", columns, next(iter(columns)))
        controls["up"] = Menu("up", columns, list(columns)[:2][-1])
    known = np.count_nonzero(data.y)
    counts = {source.labels, *(n for n in (2, 4, 6, 8, 12, 20, 40) if n <= known)}
    return controls | {
        "labels": Slider("labels", sorted(counts), source.labels),
        "draw": Slider("draw", sorted({*range(20), source.draw}), source.draw),
    }


class SteppedFit:
    """One DCA run. Step 0 is the labeled-only problem, whose answer is the start."""

    def __init__(self, split: Split, units: tuple[Array, Array] | None, **model: Any) -> None:
        self.split, data = split, split.dataset
        self.problem = problem = split.s3vm_problem(**model)
        self.result = algorithms.solve_s3vm(problem)
        trace = self.result.trace
        self.points = [*(step.w for step in trace), self.result.w]
        self.objectives = [objective(problem, w) for w in self.points]
        self.subproblems = [Subproblem.labeled_only(problem)] + [
            Subproblem(problem, step.w_bar, step.eta_bar, step.gamma_bar) for step in trace
        ]
        self._answers: dict[int, list[SubproblemResult]] = {}
        self.drawing: dict[str, Any] = {
            "names": data.feature_names,
            "class_names": data.class_names,
            "units": units,
            "truth": data.y[np.append(split.labeled, split.unlabeled)],
            "legend_columns": 0,
        }

    def sides(self, step: int) -> Array:
        f = decision_values(self.problem, self.points[step], self.problem.X_unlabeled)
        return np.where(f > 0, 1.0, -1.0)

    def changed(self, step: int) -> Array:
        return np.asarray(self.sides(step) != self.sides(max(step - 1, 0)))

    def vanished(self, step: int) -> NDArray[np.bool_]:
        return np.asarray(~plots.is_nonzero(self.points[step]))

    def error(self, step: int) -> float | None:
        return self.split.error(self.sides(step))

    def terms(self, step: int) -> dict[str, float]:
        """The four terms of the paper's F."""
        problem, w, labeled = self.problem, self.points[step], self.problem.n_labeled
        f = decision_values(problem, w, problem.X)
        terms = {
            "penalty": np.minimum(problem.lam, problem.lam1 * np.abs(w)).sum(),
            "labeled": (problem.c1 * np.maximum(1 - problem.y * f[:labeled], 0)).sum(),
            "unlabeled": (problem.c2 * np.maximum(1 - np.abs(f[labeled:]), 0)).sum(),
        }
        return {"margin": self.objectives[step] - sum(terms.values())} | terms

    def answers(self, step: int) -> list[SubproblemResult]:
        if step not in self._answers:
            sub = self.subproblems[step]
            admm = algorithms.solve_subproblem(sub, "sgs_admm", **_ADMM)
            self._answers[step] = [cvxmodels.solve_subproblem(sub), admm]
        return self._answers[step]

    def intercept_is_free(self, step: int) -> bool:
        """Whether (18) is flat along c, in which G has no curvature."""
        sub, w = self.subproblems[step], self.points[step]
        nudge = np.append(np.zeros(len(w) - 1), _SAME_POINT / 2)
        here, *beside = (subproblem_objective(sub, w + k * nudge) for k in (0, -1, 1))
        return abs(min(beside) - here) <= 1e-10 * here


@lru_cache(maxsize=32)
def fit(
    source: OwnData, labels: int, draw: int, across: int = 0, up: int = 1, **model: Any
) -> SteppedFit:
    data, units = source.dataset, None
    short = distinct(data.feature_names)  # told apart from the columns that are not drawn, too
    names = (short[across], short[up])
    X = data.X[:, [across, up]]
    if source.standardise:
        scaler = Scaler.fit(X)
        X, units = scaler.transform(X), (scaler.mean, scaler.scale)
    plane = replace(data, X=X, feature_names=names)
    return SteppedFit(datasets.split(plane, labels, draw), units, **model)


def opening(**changes: Any) -> SteppedFit:
    return fit(generated("2circles"), LABELS, DRAW, **WEIGHTS | changes)


def agreement(run: SteppedFit, step: int, answers: list[SubproblemResult]) -> str:
    reference, admm = answers
    if not abs(admm.objective - reference.objective) <= _SAME_OBJECTIVE * reference.objective:
        short = [each for each in answers if each.status is not Status.CONVERGED]
        reason = "".join(f" {each.solver} ended as “{each.status}”." for each in short)
        return f"The two solvers disagree.{reason}"
    if run.intercept_is_free(step):
        return "The minimiser is not unique: c can move at no cost. The objectives agree."
    if np.abs(admm.w - reference.w).max() > _SAME_POINT * max(1, np.abs(reference.w).max()):
        return "The minimiser is not unique, or nearly so: different points have one objective."
    return "The two solvers agree."


def step_through(source: OwnData, step: int, **chosen: Any) -> View:
    try:
        run = fit(source, **chosen)
    except InputError as error:  # such as unscaled columns whose squares overflow
        return View(None, f"These columns could not be fitted: {error}")
    problem, last = run.problem, len(run.points) - 1
    step = min(step, last)
    figure, (left, middle, right) = stage((4.6, 3.2, 2.8), 3.9)
    plots.fit(
        problem,
        run.points[step],
        marked=np.append(np.zeros(problem.n_labeled), run.changed(step)),
        title=f"After step {step}" if step else "The start: labeled rows alone",
        ax=left,
        **run.drawing,
    )
    _draw_capped(middle, run, step)
    _draw_terms(right, run, step)
    _legends(left, right)
    answers = run.answers(step)
    ending = "stops" if run.result.status is Status.CONVERGED else f"ends as “{run.result.status}”"
    caption = (
        f"Step {step}: {_state(run, step)}; {counted(run.changed(step).sum(), 'row')} changed "
        f"side. DCA {ending} at step {last}: {_state(run, last)}. "
        f"{agreement(run, step, answers)} {source.note}"
    )
    table = [("this step by", *COEFFICIENTS, "objective"), *map(_row, answers)]
    return View(figure, caption, table=table, code=statement(run.subproblems[step]))


def _state(run: SteppedFit, step: int) -> str:
    wrong = "" if (error := run.error(step)) is None else f", {error:.0%} of hidden labels wrong"
    return f"F = {run.objectives[step]:.4g}{wrong}"


def _row(answer: SubproblemResult) -> list[str]:
    solver = answer.solver if "ADMM" in answer.solver else "CVXPY"
    return [solver, *(f"{round(w, 4) + 0:.4f}" for w in answer.w), f"{answer.objective:.6f}"]


def draw_coefficients(ax: Axes, run: SteppedFit, step: int) -> None:
    ax.bar(range(len(COEFFICIENTS)), run.points[step], 0.7, color=canvas.GREY)
    ax.set_xticks(range(len(COEFFICIENTS)), COEFFICIENTS)
    for place in np.flatnonzero(run.vanished(step)).tolist():
        ax.text(place, 0, "0", ha="center", va="bottom", fontweight="bold")
    ax.axhline(0, color=canvas.INK, linewidth=0.8)


def _draw_capped(ax: Axes, run: SteppedFit, step: int) -> None:
    draw_coefficients(ax, run, step)
    reach = 1.15 * float(np.abs(run.points).max()) or 1.0
    if (cap := run.problem.lam / float(run.problem.lam1)) < reach:
        for sign in (-1, 1):
            ax.axhline(sign * cap, color=COLOURS["penalty"], linestyle=":")
        ax.text(5.6, cap, " λ/λ₁", color=COLOURS["penalty"], va="center")
    ax.set_ylim(-reach, reach)
    canvas.label(ax, "Coefficients w")


def _draw_terms(ax: Axes, run: SteppedFit, step: int) -> None:
    steps = range(len(run.points))
    terms = [run.terms(each) for each in steps]
    names = list(terms[0])
    heights = [[each[name] for each in terms] for name in names]
    ax.stackplot(steps, heights, labels=names, colors=[COLOURS[name] for name in names], alpha=0.8)
    ax.plot(steps, run.objectives, "o-", color=COLOURS["F"], markersize=4)
    highlight(ax, step)
    ax.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    canvas.label(ax, "F and its terms", "DCA step k")


def _legends(rows: Axes, terms: Axes) -> None:
    """The rows' names are long, so their legend takes the room under the coefficients too."""
    handles, names = rows.get_legend_handles_labels()
    columns = -(-len(names) // (2 if sum(map(len, names)) < 145 else 3))
    small: dict[str, Any] = {"frameon": False, "fontsize": 9, "borderaxespad": 0, "borderpad": 0.2}
    small |= {"columnspacing": 0.8, "handlelength": 1.3, "handletextpad": 0.4, "labelspacing": 0.2}
    figure = rows.figure
    box = figure.legend(handles, names, loc="lower left", ncols=columns, **small)
    for text in box.get_texts():
        text.set(**canvas.AS_TEXT)
    figure.legend(*terms.get_legend_handles_labels(), loc="lower right", ncols=2, **small)


STEPS = Exhibit(
    "fit",
    {
        "step": Slider("step k", STEP_NUMBERS, 1),
        "c2": Slider("C₂", [0, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1], WEIGHTS["c2"]),
        "lam": Slider("λ", [0.02, 0.05, 0.1, 0.2, 0.5, 1, 2], WEIGHTS["lam"]),
        "lam1": Slider("λ₁", [0.05, 0.1, 0.2, 0.5, 1, 2], WEIGHTS["lam1"]),
    },
    step_through,
)
