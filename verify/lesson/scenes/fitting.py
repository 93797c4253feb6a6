"""Scene 3: DCA on two columns, a step at a time, with each subproblem solved twice."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes

import algorithms
import cvxmodels
from svmproblems import InputError, Subproblem, SubproblemResult, datasets
from svmproblems.datasets import Split
from svmproblems.validation import Array
from verify import plots
from verify.certificates.s3vm import objective
from verify.certificates.surface import decision_values
from verify.lesson.exhibits import Control, Exhibit, Menu, Slider, View
from verify.lesson.own_data import OwnData
from verify.lesson.scenes.statement import statement
from verify.plots import canvas
from verify.plots.coefficients import ZERO
from verify.plots.names import plain
from verify.reports.record import Cell, Table

COEFFICIENTS = ("Q₁₁", "Q₁₂", "Q₂₂", "b₁", "b₂", "c")
# A draw on which both generated sets show DCA at work. The lesson says that it was picked.
_LABELS, _DRAW = 8, 19
_ADMM_ITERATIONS = 10_000


def sources(own: OwnData | None) -> dict[str, Control]:
    offered = {} if own is None else {f"yours: {plain(own.dataset.name)}": own}
    for name in ("2circles", "hyperbola"):
        offered[name] = OwnData(datasets.load(name).standardised(), _LABELS, _DRAW)
    return {"source": Menu("data", offered, next(iter(offered)))}


def settings(source: OwnData) -> dict[str, Control]:
    data, controls = source.dataset, dict[str, Control]()
    if data.n_features != 2:
        columns = {f"{j + 1}. {plain(name)}": j for j, name in enumerate(data.feature_names)}
        controls["across"] = Menu("across", columns, next(iter(columns)))
        controls["up"] = Menu("up", columns, list(columns)[:2][-1])
    counts = {
        source.labels,
        *(n for n in (2, 4, 6, 8, 12, 20, 40) if n <= np.count_nonzero(data.y)),
    }
    return controls | {
        "labels": Slider("labels", sorted(counts), source.labels),
        "draw": Slider("draw", sorted({*range(20), source.draw}), source.draw),
        "c2": Slider("C₂", [0, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1], 0.02),
        "lam": Slider("λ", [0.02, 0.05, 0.1, 0.2, 0.5, 1, 2], 1),
        "lam1": Slider("λ₁", [0.05, 0.1, 0.2, 0.5, 1, 2], 1),
    }


class Fit:
    """One DCA run. Step 0 is the labeled-only problem, whose answer is the start."""

    def __init__(self, split: Split, note: str = "", **weights: float) -> None:
        self.split, self.note = split, note
        self.problem = problem = split.s3vm_problem(**weights)
        self.result = algorithms.solve_s3vm(problem)
        trace = self.result.trace
        self.points = [*(step.w for step in trace), self.result.w]
        self.objectives = [objective(problem, w) for w in self.points]
        self.subproblems = [Subproblem.labeled_only(problem)] + [
            Subproblem(problem, step.w_bar, step.eta_bar, step.gamma_bar) for step in trace
        ]

    def sides(self, step: int) -> Array:
        f = decision_values(self.problem, self.points[step], self.problem.X_unlabeled)
        return np.where(f > 0, 1.0, -1.0)

    def changed(self, step: int) -> Array:
        return np.asarray(self.sides(step) != self.sides(max(step - 1, 0)))

    def vanished(self, step: int) -> Array:
        size = np.abs(self.points[step])
        return np.asarray(size <= ZERO * size.max())

    def state(self, step: int) -> str:
        error = self.split.error(self.sides(step))
        wrong = "" if error is None else f", {error:.0%} of the hidden labels wrong"
        return f"F = {self.objectives[step]:.4g}{wrong}"

    def answers(self, step: int) -> list[SubproblemResult]:
        sub = self.subproblems[step]
        return [
            cvxmodels.solve_subproblem(sub),
            algorithms.solve_subproblem(sub, "sgs_admm", max_iterations=_ADMM_ITERATIONS),
        ]

    def view(self, step: int) -> View:
        problem, data, last = self.problem, self.split.dataset, len(self.points) - 1
        figure, (left, middle, right) = plots.panels((5, 3.5, 2.5), (9.6, 4.3), fitted=False)
        plots.fit(
            problem,
            self.points[step],
            names=data.feature_names,
            class_names=data.class_names,
            marked=np.append(np.zeros(problem.n_labeled), self.changed(step)),
            title=f"The surface after step {step}" if step else "The start: labeled rows alone",
            ax=left,
        )
        self._draw_coefficients(middle, step)
        plots.descent({"DCA": self.objectives}, current=step, ax=right)
        zeros = [name for name, gone in zip(COEFFICIENTS, self.vanished(step), strict=True) if gone]
        caption = (
            f"Step {step}: {self.state(step)}. Rows that changed side: {self.changed(step).sum()}. "
            f"Zero coefficients: {', '.join(zeros) or 'none'}. "
            f"The run ends ({self.result.status}) at step {last}: {self.state(last)}. {self.note}"
        )
        header = ("this step's (18)", *COEFFICIENTS, "objective", "status")
        table = Table("", header, [_row(answer) for answer in self.answers(step)])
        return View(figure, caption, table, statement(self.subproblems[step]))

    def _draw_coefficients(self, ax: Axes, step: int) -> None:
        places = range(len(COEFFICIENTS))
        ax.bar(places, self.points[step], color=canvas.BLUE, tick_label=COEFFICIENTS)
        gone = np.flatnonzero(self.vanished(step))
        ax.plot(gone, 0 * gone, "x", color=canvas.ORANGE, ms=10, mew=2.5, label="zero")
        for sign, name in ((1, "±λ/λ₁"), (-1, None)):
            cap = sign * self.problem.lam / self.problem.lam1
            ax.axhline(cap, color=canvas.GREY, linestyle=":", label=name)
        ax.axhline(0, color=canvas.INK, linewidth=0.8)
        reach = 1.15 * float(np.abs(self.points).max()) or 1.0
        ax.set_ylim(-reach, reach)
        canvas.label(ax, "Coefficients")
        canvas.legend(ax)


def _row(answer: SubproblemResult) -> list[Cell]:
    solver = answer.solver if "ADMM" in answer.solver else f"CVXPY ({answer.solver.title()})"
    coefficients = (f"{round(w, 4) + 0:.4f}" for w in answer.w)
    return [solver, *coefficients, f"{answer.objective:.6f}", str(answer.status)]


def fit(
    source: OwnData, labels: int, draw: int, across: int = 0, up: int = 1, **weights: float
) -> Fit:
    data = source.dataset
    names = (data.feature_names[across], data.feature_names[up])
    plane = replace(data, X=data.X[:, [across, up]], feature_names=names)
    return Fit(datasets.split(plane, labels, draw), source.note, **weights)


def stepper(source: OwnData, **chosen: Any) -> Exhibit:
    try:
        run = fit(source, **chosen)
    except InputError as error:  # such as unscaled columns whose squares overflow
        message = f"These columns could not be fitted: {error}"
        return Exhibit("fit", {}, lambda: View(None, message))
    last = len(run.points) - 1
    return Exhibit("fit", {"step": Slider("DCA step", range(last + 1), min(1, last))}, run.view)
