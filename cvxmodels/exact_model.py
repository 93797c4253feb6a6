"""One node of the search for the S3VM's global optimum, as a MIQP."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import cvxpy as cp
import numpy as np
from scipy.sparse import csr_array

from cvxmodels import backends
from cvxmodels.exact_bounds import coefficient_bounds, value_bounds
from cvxmodels.exact_forms import Forms, conditioned
from cvxmodels.exact_terms import POWER_LOSSES, tariff
from cvxmodels.sizes import model_entries
from cvxmodels.terms.penalties import PENALTIES
from svmproblems import S3VMProblem, Status, rational
from svmproblems.rational import Rationals, exact
from svmproblems.validation import Array

# Solvers' tolerances are absolute, so the known objective is scaled to this.
_KNOWN = 100.0
# A higher price is lowered to this, so that a tolerance times a price stays small. That keeps any
# bound, and loses nothing: the hinges' multipliers add up to at most twice the objective.
_DEAREST = 2.5 * _KNOWN
# The same under a squared loss, where it does lose: up to _KNOWN / _DEAREST_SQUARE of the bound.
_DEAREST_SQUARE = 1e7 * _KNOWN
_LARGEST_SLOPE_M = 1e3 * _KNOWN
# A solver's error is a share of the known objective, not of its bound. So the bound is lowered by
# the first of these, and by the second times what it lacks of a tenth of that objective.
_NOISE, _DOUBT = 1e-8 * _KNOWN, 1e-4
# A larger big-M is no safer than none: such a choice is branched on outside the solver.
_LARGEST_M = 1e4
_CONVEX_OPTIONS = {"tol_gap_abs": 1e-8, "tol_gap_rel": 1e-10, "tol_feas": 1e-10}


@dataclass(frozen=True)
class Choices:
    """The discrete choices that are made already.

    Attributes:
        pays: for some coefficients, whether they pay the tariff's price in place of their slope.
        classes: for some unlabeled rows, +1 or -1.
    """

    pays: Mapping[int, bool] = field(default_factory=dict)
    classes: Mapping[int, int] = field(default_factory=dict)

    def on_coefficient(self, j: int, most: int) -> list[Self]:
        """Those of the two in which at most `most` coefficients pay."""
        options = (False, True) if sum(self.pays.values()) < most else (False,)
        return [replace(self, pays={**self.pays, j: pays}) for pays in options]

    def on_row(self, i: int, problem: S3VMProblem) -> list[Self]:
        """Those of the two that the balance band permits."""
        (least, most), made = problem.positive_range, list(self.classes.values())
        room = {1: most, -1: problem.n_unlabeled - least}
        labels = (label for label in (-1, 1) if made.count(label) < room[label])
        return [replace(self, classes={**self.classes, i: label}) for label in labels]


def _sparse(matrix: np.ndarray) -> csr_array:
    """With a dense one, CVXPY infers bounds through 0 · ∞, and may cut the optimum off."""
    return csr_array(matrix)


class MixedIntegerModel:
    """(11) or (10), with a binary for each unlabeled row's class and each coefficient's price λ.

    It holds every optimum whose objective is at most `known` and that agrees with `choices`. A
    choice with no usable big-M is free of charge until it is made, which is a relaxation.

    Attributes:
        free_coefficients, free_rows: those choices.
    """

    def __init__(self, forms: Forms, known: float, l0: bool, choices: Choices) -> None:
        self.forms, self.problem, self.l0, self.choices = forms, forms.problem, l0, choices
        self._scale, self._known = _KNOWN / known, known * (1 + 1e-6)  # rounding cuts nothing off
        self._constraints: list[cp.Constraint] = []
        self._paying: cp.Variable | None = None
        problem = self.problem
        self._tariff, self._slope = tariff(problem, l0), problem.penalty_term.slope
        self._row_cost = problem.costs[problem.n_labeled :]
        self._loss = POWER_LOSSES(problem.loss_term)

        with np.errstate(all="ignore"):
            self._M = coefficient_bounds(problem, self._known)
            largest = _LARGEST_M if l0 else _LARGEST_SLOPE_M / (self._slope * self._scale)
            usable = np.less(self._M, largest)
            lowest, highest = value_bounds(problem, self._known, problem.X_unlabeled)
        open_ones = [j for j in self._tariff.choosers if j not in choices.pays]
        self._binary_coefficients = [j for j in open_ones if usable[j]]
        self.free_coefficients = [j for j in open_ones if not usable[j]]

        self._below, self._above = np.maximum(-lowest, 0), np.maximum(highest, 0)
        usable = np.maximum(self._below, self._above) <= _LARGEST_M
        rows = range(problem.n_unlabeled if self._row_cost.any() else 0)
        self._binary_rows = [i for i in rows if usable[i] and i not in choices.classes]
        self.free_rows = [i for i in rows if not usable[i] and i not in choices.classes]

    @property
    def solver(self) -> str:
        return "SCIP" if self._binary_rows or self._binary_coefficients else "CLARABEL"

    def _weights(self, costs: Array) -> Array:
        """What each shortfall is multiplied by, before it is raised to the loss's power."""
        dearest = _DEAREST if self._loss.power == 1 else _DEAREST_SQUARE
        return np.asarray(np.minimum(costs * self._scale, dearest) ** (1 / self._loss.power))

    def _total(self, slack: cp.Variable) -> cp.Expression:
        return cp.sum(slack if self._loss.power == 1 else cp.square(slack))

    def solve(self, left: Callable[[], float]) -> tuple[backends.Outcome, Rationals | None]:
        """The outcome, with its bound in the problem's units, and w if there is a point."""
        if (program := self._program(left)) is None:
            return backends.Outcome(solver=self.solver, status=Status.TIME_LIMIT), None
        convex = not program.is_mixed_integer()
        outcome = backends.solve(program, self.solver, left(), _CONVEX_OPTIONS if convex else None)
        bound = outcome.bound
        if convex and outcome.status is Status.CONVERGED:
            bound = np.asarray(program.objective.value).item()
        bound -= _NOISE + _DOUBT * max(_KNOWN / 10 - bound, 0)
        outcome = replace(outcome, bound=bound / self._scale)
        if not (outcome.has_point and np.isfinite(theta := np.asarray(self._theta.value)).all()):
            return outcome, None
        return outcome, self._basis @ exact(theta)

    def _program(self, left: Callable[[], float]) -> cp.Problem | None:
        problem, forms, d = self.problem, self.forms, self.problem.n_coefficients
        unpaid = [j for j, pays in self.choices.pays.items() if not pays]
        unpaid = unpaid if self._tariff.most else self._tariff.covered
        # Under (10) an unpaid coefficient is 0. Otherwise it costs λ1 a unit.
        zero, sloped = (unpaid, []) if self.l0 else ([], unpaid)
        share, identity = self._scale / _KNOWN, exact(np.eye(d))
        parts = [
            forms.values,
            forms.gradient * exact(math.sqrt(share)),
            identity[sloped] * (exact(self._slope) * exact(share)),
        ]
        stacked = np.vstack(parts)
        stacked[:, zero] *= 0
        if (found := conditioned(stacked, left)) is None:
            return None
        matrix, self._basis = found
        if not matrix.size:  # every coefficient is 0, and CVXPY wants a variable
            matrix, self._basis = np.zeros((len(matrix), 1)), exact(np.zeros((d, 1)))
        self._theta = theta = cp.Variable(matrix.shape[1])
        values, gradient, slopes = np.split(matrix, np.cumsum([len(part) for part in parts[:2]]))

        # One cone a square gives SCIP's cutting planes a much closer fit than one cone for all,
        # but CVXPY reads the whole matrix again for each cone.
        root = _sparse(math.sqrt(_KNOWN) * gradient) @ theta
        apart = root.size * model_entries(problem) <= 500_000
        cost = (cp.sum(cp.square(root)) if apart else cp.sum_squares(root)) / 2
        labeled, unlabeled = np.split(values, [problem.n_labeled])
        cost += self._losses(problem.costs[: problem.n_labeled], problem.y[:, None] * labeled)
        cost += self._unlabeled(unlabeled) + self._penalty()
        if sloped:
            cost += _KNOWN * cp.norm1(_sparse(slopes) @ theta)
        return cp.Problem(cp.Minimize(cost), self._constraints)

    def _losses(self, costs: Array, margins: Array) -> cp.Expression:
        slack, weight = cp.Variable(len(margins), nonneg=True), self._weights(costs)
        shortfall = weight - _sparse(weight[:, None] * margins) @ self._theta
        self._constraints.append(slack >= shortfall)
        if self._loss.two_sided:
            self._constraints.append(slack >= -shortfall)
        return self._total(slack)

    def _unlabeled(self, values: np.ndarray) -> cp.Expression:
        """C2 Σ min(η, γ). The other class's shortfall exceeds the chosen one by at most 2|f|."""
        problem, rows = self.problem, self._binary_rows
        made, classes = list(self.choices.classes), np.array(list(self.choices.classes.values()))
        cost: cp.Expression = cp.Constant(0.0)
        if made:
            cost += self._losses(self._row_cost[made], classes[:, None] * values[made])
        if not rows:
            return cost
        f, (least, most) = _sparse(values[rows]) @ self._theta, problem.positive_range
        positive, slack = cp.Variable(len(rows), boolean=True), cp.Variable(len(rows), nonneg=True)
        count = cp.sum(positive) + int((classes > 0).sum())
        shortfalls = [
            1 - f - cp.multiply(2 * self._below[rows], 1 - positive),
            1 + f - cp.multiply(2 * self._above[rows], positive),
            # |f| − 1 is at most |1 − f| and |1 + f| alike, so it needs no big-M.
            *([f - 1, -f - 1] if self._loss.two_sided else []),
        ]
        weight = self._weights(self._row_cost[rows])
        if self._loss.power == 1:
            self._constraints += [slack >= each for each in shortfalls]
            cost += weight @ slack
        else:  # a cone's tolerance is absolute, so its price goes inside
            self._constraints += [slack >= cp.multiply(weight, each) for each in shortfalls]
            cost += self._total(slack)
        self._constraints += [count >= least - len(self.free_rows), count <= most]
        return cost

    def _penalty(self) -> cp.Expression:
        """w_j = small_j + large_j: the small part pays λ1 a unit, and any large part pays λ."""
        price, chosen = min(self._tariff.price * self._scale, _DEAREST), self._binary_coefficients
        paid = sum(self.choices.pays.values())
        cost: cp.Expression = cp.Constant(price * paid)
        if not chosen:
            return cost
        M = self._M[chosen]
        unit = np.where(M > 0, M, 1.0) if self.l0 else _KNOWN / (self._slope[chosen] * self._scale)
        w = _sparse(rational.rounded(self._basis[chosen] / exact(unit)[:, None])) @ self._theta
        self._paying = cp.Variable(len(M), boolean=True)
        large = w if self.l0 else cp.Variable(len(M))
        self._constraints.append(cp.abs(large) <= cp.multiply(M / unit, self._paying))
        if paid + len(chosen) > self._tariff.most:
            self._constraints.append(paid + cp.sum(self._paying) <= self._tariff.most)
        cost += price * cp.sum(self._paying)
        return cost if self.l0 else cost + _KNOWN * cp.norm1(w - large)

    def piece_at(self, w: Rationals) -> Choices:
        """After a solve, every choice as its point w makes it."""
        sizes = np.abs(rational.rounded(w))
        if self.l0:
            pays = dict.fromkeys(range(len(w)), True) | dict(self.choices.pays)
            if self._paying is not None:
                paid = np.asarray(self._paying.value) > 0.5
                pays |= dict(zip(self._binary_coefficients, paid, strict=True))
        else:
            pays = dict(enumerate(PENALTIES(self.problem.penalty_term).steepness(sizes) > 0))
        classes = self.forms.classes(self.forms.f(w)).tolist() if self._row_cost.any() else []
        return Choices({j: bool(pays[j]) for j in self._tariff.choosers}, dict(enumerate(classes)))

    def branches(self, w: Rationals) -> list[Choices]:
        """The ways to make the free choice that costs most at w."""
        problem, sizes = self.problem, np.abs(rational.rounded(w))
        f = self.forms.f(w)
        margins = rational.rounded(f[problem.n_labeled :]) * self.forms.classes(f)
        row = min(self.free_rows, key=lambda i: margins[i], default=None)
        j = max(self.free_coefficients, key=lambda j: sizes[j], default=None)
        if row is None:
            return [] if j is None else self.choices.on_coefficient(j, self._tariff.most)
        if j is not None:
            price = math.inf if self.l0 else self._slope[j] * sizes[j]
            if min(price, self._tariff.price or math.inf) >= self._row_cost[row] * (
                1 - margins[row]
            ):
                return self.choices.on_coefficient(j, self._tariff.most)
        return self.choices.on_row(row, problem)
