"""Check a proof about an answer to one of svmverify's models, in exact arithmetic.

    python -I -S proof.py CASE.json ANSWER.json PROOF.json

It prints what is proved and exits with 0, or says why nothing is and exits with 1. This file needs
only the standard library of Python 3.11, and trusts nothing in the proof. Each number of the case
and of the answer stands for the double nearest to it, and every double is a rational.
"""

import decimal
import functools
import hashlib
import json
import math
import operator
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

MOST_BYTES, MOST_DIGITS, MOST_PRODUCTS = 100_000_000, 50_000, 300_000_000
MOST_MEMORY, MOST_SECONDS = 4_000_000_000, 600
Vector = list[Fraction]
ZERO, ONE = Fraction(0), Fraction(1)
SMOOTH = ("scad", "mcp", "log", "exp")
each = functools.partial(zip, strict=True)


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise ValueError(otherwise)


# Reading


def load(path: str) -> Any:
    with Path(path).open("rb") as file:
        return parse(file.read(MOST_BYTES + 1), path)


def parse(content: bytes, name: str) -> Any:
    def once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        require(len(dict(pairs)) == len(pairs), "it gives a field twice")
        return dict(pairs)

    require(len(content) <= MOST_BYTES, f"{name} has over {MOST_BYTES:,} bytes")
    too_long = re.search(rb"(?<!\d)\d{%d}" % (MOST_DIGITS + 1), content)
    require(not too_long, f"{name} holds a number of over {MOST_DIGITS:,} digits")
    try:
        return json.loads(content.decode("utf-8-sig"), object_pairs_hook=once_each)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{name} is not JSON, or is cut short or too deep: {error}") from None


def doubles(values: Any, length: int, name: str) -> Vector:
    """A list of numbers; one number stands for a list of its copies."""
    values = values if type(values) is list else [values] * length
    numbers = all(type(x) in (int, float) and abs(x) <= sys.float_info.max for x in values)
    require(numbers and len(values) == length, f"{name} must be {length} finite numbers")
    return [Fraction(float(x)) for x in values]


def rationals(stored: Any, length: int) -> Vector:
    """Whole numbers over one denominator, all written as text."""
    texts = [stored["denominator"], *stored["numerators"]]
    require(all(re.fullmatch("-?[0-9]+", text) for text in texts), "a number is not whole")
    under, *over = (int(decimal.Decimal(text)) for text in texts)
    require(len(over) == length and under > 0, f"a vector must have {length} entries")
    return [Fraction(x, under) for x in over]


def products(left: Iterable[Sequence[Any]], right: Iterable[Sequence[Any]]) -> list[Vector]:
    """Each vector on the left times each on the right. Whole numbers are quicker to multiply."""

    def whole(vector: Sequence[Fraction]) -> tuple[list[int], int]:
        under = math.lcm(*{x.denominator for x in vector})
        return [x.numerator * (under // x.denominator) for x in vector], under

    others = list(map(whole, right))
    return [[Fraction(dot(x, y), p * q) for y, q in others] for x, p in map(whole, left)]


def dot(x: Iterable[Any], y: Iterable[Any]) -> Any:
    return sum(map(operator.mul, x, y))


def shown(x: Fraction, rounding: str = decimal.ROUND_HALF_EVEN, digits: int = 10) -> str:
    return f"{decimal.Context(digits, rounding).divide(x.numerator, x.denominator):g}"


def at_least(x: Fraction) -> str:
    return "at least " + shown(x, decimal.ROUND_FLOOR)


def at_most(x: Fraction) -> str:
    return "at most " + shown(x, decimal.ROUND_CEILING, 3)


class LabeledRows:
    """Labeled rows, from a case that holds no field that might mean something else."""

    def __init__(self, case: Any, rows: str, fields: str) -> None:
        known = f"format_version model description sigma layout G A D B y {rows} {fields}".split()
        for name in case:
            require(name in known or name.startswith("start_"), f"unknown field {name[:40]!r}")
        require(case.get("format_version", 1) in (1, 2), "the case's format is too new")
        require(case.get("layout", "rows") == "rows", "the case must be stored by rows")
        self.m, self.y = len(case[rows][0]), doubles(case["y"], len(case[rows]), "y")
        require(set(self.y) == {1, -1} and self.m, "it needs features, and y must hold +1 and -1")
        self.X = self.rows(case[rows])

    def rows(self, stored: Any) -> list[Vector]:
        """Each ends in a 1, for the intercept."""
        require(all(type(x) is list for x in stored), "each row must be a list")
        return [[*doubles(x, self.m, "a row"), ONE] for x in stored]


# The S3VM (11) and its convex subproblem (18)


class S3VM(LabeledRows):
    """F = ½ mean ‖Qx + b‖² + Σ slope |w| − h(w) + Σ cost · loss, for f = ½ x'Qx + b'x + c."""

    def __init__(self, case: Any) -> None:
        fields = "X_unlabeled c1 c2 lam lam1 surface penalty shape loss penalise_intercept balance"
        super().__init__(case, "X_labeled", f"{fields} w_bar eta_bar gamma_bar")
        m, self.u = self.m, len(case["X_unlabeled"])
        self.X += self.rows(case["X_unlabeled"])
        require(len(self.X) * (m + 1) ** 2 <= MOST_PRODUCTS, "the case is too large")
        kept = {"full": operator.le, "diagonal": operator.eq, "linear": lambda p, q: False}
        in_q = kept[case.get("surface", "full")]
        self.pairs = [(p, q) for p in range(m) for q in range(m) if in_q(p, q)]
        self.pairs += [(p, m) for p in range(m + 1)]
        self.size, self.penalty = len(self.pairs), case.get("penalty", "capped")
        self.slope = doubles(case["lam1"], self.size, "lam1")
        self.slope = [x * (self.penalty != "none") for x in self.slope]
        self.slope[-1] *= {True: 1, False: 0}[case.get("penalise_intercept", True)]
        self.c1, self.c2 = doubles(case["c1"], len(self.y), "c1"), doubles(case["c2"], self.u, "c2")
        usual = {"scad": 3.7, "mcp": 3, "log": None, "exp": None, "top_k": None}
        shape = case.get("shape", usual[self.penalty]) if self.penalty in usual else 3
        self.lam, self.shape = doubles([case["lam"], shape], 2, "lam and shape")
        low, high = doubles(case.get("balance", [0, 1]), 2, "balance")
        require(min(*self.slope, *self.c1, *self.c2, self.lam) >= 0, "a weight is negative")
        require(self.shape > 2 * (self.penalty == "scad"), "shape is too small")
        require(0 <= low <= high <= 1, "balance is not a band")
        near = Fraction(1, 2 * 10**9)  # the band is rounded outward, but 0.3 of 10 rows is 3
        self.band = math.floor(low * self.u + near), math.ceil(high * self.u - near)
        forms = {"hinge": (1, True), "squared_hinge": (2, True), "squares": (2, False)}
        self.power, self.one_sided = forms[case.get("loss", "hinge")]
        self.signs = [*self.y, *[ONE] * self.u, *[-ONE] * self.u]
        sizes = {"w_bar": self.size, "eta_bar": self.u, "gamma_bar": self.u}
        self.given = [doubles(case[x], sizes[x], x) for x in sizes if case["model"] == "subproblem"]
        self.words = [case["model"], self.penalty, case.get("loss", "hinge")]
        self.weights = [
            self.c1,
            self.c2,
            self.slope,
            [self.lam, self.shape, low, high],
            *self.given,
        ]

    def loss(self, margin: Fraction) -> Fraction:
        return ZERO if self.one_sided and margin >= 1 else (1 - margin) ** self.power

    def evaluate(self, w: Vector) -> tuple[Vector, list[Vector], Fraction]:
        """f and its gradient at each row, and ½ w'Gw. With x ending in 1, f = ½ x'Wx."""
        W = [[ZERO] * (self.m + 1) for _ in range(self.m + 1)]
        for (p, q), entry in each(self.pairs, w):
            W[p][q] = W[q][p] = entry * (2 if p == self.m else 1)
        Wx = products(self.X, W)
        f = [products([x], [g])[0][0] / 2 for x, g in each(self.X, Wx)]
        flat = [entry for g in Wx for entry in g[:-1]]
        return f, [g[:-1] for g in Wx], products([flat], [flat])[0][0] / (2 * len(f))

    def choices(self, w: Vector, f: Vector, rival: Vector, k: Fraction) -> tuple[Any, Vector, Any]:
        """The subgradient at w with the least (18) at w less k times (18) at the rival.

        It is the two ends of w̄, which differ only where it is irrational, and each row's share of
        class +1. Scores are pairs, so that the rival decides only a tie. Last comes how much
        worse at w the next best choice would be.
        """
        savings = [
            [c * (self.loss(-x) - self.loss(x)) for c, x in each(self.c2, at[len(self.y) :])]
            for at in (f, f if rival is w else self.evaluate(rival)[0])
        ]
        t, regrets = select([(a, a - k * b) for a, b in each(*savings)], self.c2, *self.band)
        if self.penalty in SMOOTH:
            ends = [self.relief(s, x) for s, x in each(self.slope, w)]
            return [list(end) for end in each(*ends)], t, min(regrets, default=None)
        sides = [
            max((s * x, s * (x - k * r), s) for s in (-slope, slope))
            for slope, x, r in each(self.slope, w, rival)
        ]
        toll, fewest, most = self.limits()
        flat, more = select([(a - toll, b) for a, b, _ in sides], self.slope, fewest, most)
        more += [2 * a for (a, _, s), taken in each(sides, flat) if taken and s]
        w_bar = [s * taken for (_, _, s), taken in each(sides, flat)]
        return [w_bar, w_bar], t, min(regrets + more, default=None)

    def limits(self) -> tuple[Fraction, int, int]:
        """A polyhedral h is the most of Σ (slope |w| − toll) over sets of a size within a range."""
        k = min(int(self.shape), self.size)
        return {
            "capped": (self.lam, 0, self.size),
            "top_k": (ZERO, k, k),
            "l1": (ZERO, 0, 0),
            "none": (ZERO, 0, 0),
        }[self.penalty]

    def relief(self, slope: Fraction, x: Fraction) -> Vector:
        """The derivative of a smooth h at x lies between these."""
        t, a = abs(x), self.shape
        if self.penalty == "exp":  # Decimal's exp is correctly rounded
            digits, power = decimal.Context(60), -min(t / a, Fraction(100))
            rest = Fraction(digits.exp(digits.divide(power.numerator, power.denominator)))
            ends = [slope * (1 - rest + side * Fraction(1, 10**40)) for side in (-1, 1)]
        else:
            smooth = {
                "scad": (t - slope) / max(a - 1, ONE),
                "mcp": t / a,
                "log": slope * t / (a + t),
            }
            ends = [smooth[self.penalty]] * 2
        return [min(max(end, ZERO), slope) * ((x > 0) - (x < 0)) for end in ends]


def select(scores: list[Any], weights: Vector, fewest: int, most: int) -> tuple[Vector, Vector]:
    """A best choice of items with a count in the range, and what each least change would lose."""
    ranked = sorted(range(len(scores)), key=scores.__getitem__, reverse=True)
    count = min(max(sum(score > (0, 0) for score in scores), fewest), most)
    chosen = set(ranked[:count])
    # An item of no weight changes nothing, and only loosens the range for the others.
    inside, outside = (
        [scores[i][0] for i in part if weights[i]] for part in (ranked[:count], ranked[count:])
    )
    regrets = inside[-1:] if len(inside) > fewest - weights.count(ZERO) else []
    regrets += [-x for x in outside[:1] if len(inside) < most]
    regrets += [inside[-1] - outside[0]] if inside and outside else []
    return [Fraction(i in chosen) for i in range(len(scores))], regrets


class PosedStep:
    """(18): ½ w'Gw + Σ slope |w| − w̄'w + Σ cost · loss(sign · f), for w̄ between two ends."""

    def __init__(self, model: S3VM, ends: list[Vector], as_plus: Vector, as_minus: Vector) -> None:
        self.model, self.costs = model, [*model.c1, *as_plus, *as_minus]
        self.floor = [-s - min(e) for s, *e in each(model.slope, *ends)]
        self.ceiling = [s - max(e) for s, *e in each(model.slope, *ends)]
        self.doubt = [abs(a - b) for a, b in each(*ends)]
        require(
            min(self.costs) >= 0 and max(self.floor) <= 0 <= min(self.ceiling), "(18) is unbounded"
        )

    def objective(self, w: Vector) -> tuple[Fraction, Fraction]:
        """Its least and its greatest over the ends of w̄."""
        f, _, value = self.model.evaluate(w)
        f += f[len(self.model.y) :]
        value += sum(
            c * self.model.loss(s * x) for c, s, x in each(self.costs, self.model.signs, f) if c
        )
        value += sum(max(a * x, b * x) for a, b, x in each(self.floor, self.ceiling, w))
        return value, value + dot(self.doubt, map(abs, w))

    def dual(self, mu: Vector, v: Vector) -> tuple[Vector, Fraction]:
        """A'μ − Gv; and a number that no objective is below, if that is within floor and ceiling.

        For every w, cost · loss(m) >= μ (1 − m) − price, and ½ w'Gw >= v'Gw − ½ v'Gv. Add these up.
        """
        model, n = self.model, len(self.model.X)
        _, gradients, value = model.evaluate(v)
        value, pull = -value, [ZERO] * n
        for k, (x, cost, sign) in enumerate(each(mu, self.costs, model.signs)):
            if x:
                fits = (x > 0 or not model.one_sided) and (x <= cost or model.power == 2)
                require(cost and fits, f"multiplier {k} is out of its range")
                value += x - (x * x / (4 * cost) if model.power == 2 else 0)
                pull[k if k < n else k - model.u] += sign * x
        columns = list(each(*model.X))
        by_values = products(columns, (list(map(operator.mul, pull, x)) for x in columns))
        by_slopes = [[*row, ZERO] for row in products(columns, each(*gradients))]
        h = [by_values[p][q] - (by_slopes[p][q] + by_slopes[q][p]) / n for p, q in model.pairs]
        return [x / 2 if p == q < model.m else x for x, (p, q) in each(h, model.pairs)], value


def posed(model: S3VM, w: Vector, proof: Any, rival: Vector) -> tuple[PosedStep, Fraction, Any]:
    """The (18) in question, how far its majorant lies above F at w, and the nearest tie."""
    if model.given:
        w_bar, eta_bar, gamma_bar = model.given
        return (
            PosedStep(model, [w_bar] * 2, [-x for x in eta_bar], [-x for x in gamma_bar]),
            ZERO,
            None,
        )
    f = model.evaluate(w)[0]
    ends, t, regret = model.choices(w, f, rival, 1 + Fraction(proof["tolerance"]))
    above = ZERO
    if rival is w and "shares" in proof:  # at a tie, a mixture may be the one that fits
        best, t = t, rationals(proof["shares"], model.u)
        require(
            all(0 <= x <= 1 for x in t) and model.band[0] <= sum(t) <= model.band[1],
            "the shares are not permitted",
        )
        above += sum(
            (a - b) * c * (model.loss(-x) - model.loss(x))
            for a, b, c, x in each(best, t, model.c2, f[len(model.y) :])
            if a != b
        )
    if rival is w and "w_bar" in proof:
        (toll, _, most), given = model.limits(), rationals(proof["w_bar"], model.size)
        counts = [
            sum(abs(x) / s for x, s in each(one, model.slope) if s) for one in (ends[0], given)
        ]
        require(counts[1] <= most, "w_bar is not permitted")
        above += dot(ends[0], w) - dot(given, w) - toll * (counts[0] - counts[1])
        ends = [given, given]
    plus = [c * x for c, x in each(model.c2, t)]
    return (PosedStep(model, ends, plus, [c - x for c, x in each(model.c2, plus)]), above, regret)


def about_s3vm(model: S3VM, w: Vector, proof: Any, tolerance: Fraction) -> Iterator[str]:
    rival = rationals(proof["better_point"], model.size) if proof["claim"] == "fail" else w
    step, above, regret = posed(model, w, proof, rival)
    least, most = step.objective(w)
    yield f"The answer's objective in (18) is {shown(most)}."
    if rival is not w:
        better = step.objective(rival)[1]
        require(least > better * (1 + tolerance), "the point is not better by the tolerance")
        yield f"The proof's point has {shown(better)}."
        if not model.given:
            yield "That (18) has the subgradient at the answer that favours the point least."
            yield "So the answer is not a critical point."
        return
    h, lower = step.dual(rationals(proof["mu"], len(step.costs)), rationals(proof["v"], model.size))
    require(all(a <= x <= b for a, x, b in each(step.floor, h, step.ceiling)), "mu is not feasible")
    require(lower > 0 and most - lower + above <= tolerance * lower, "the gap is too wide")
    yield f"The optimum is {at_least(lower)}, so the relative gap is {at_most(most / lower - 1)}."
    if not model.given:
        missed = f", missing F there by a share of {at_most(above / lower)}" if above else ""
        yield f"That (18) linearises the model at the answer{missed}."
        yield "So the answer is critical, to the tolerance. That is not to say optimal."
        near = f": any other linearisation is worse there by {at_least(regret)}" if regret else ""
        yield "It has a tie." if regret == 0 else f"It has no tie{near}."


# The L0/1 models (12) and (9)


class ZeroOne(LabeledRows):
    """‖w‖₁ or ½‖w‖², plus the cost of each row whose margin y (w'x + b) is below 1."""

    def __init__(self, case: Any) -> None:
        super().__init__(case, "X", "c norm")
        self.size, self.costs = self.m + 1, doubles(case["c"], len(self.y), "c")
        self.squared = {"l1": False, "l2": True}[case.get("norm", "l1")]
        require(min(self.costs) >= 0, "a cost is negative")
        self.words, self.weights = ["l01", case.get("norm", "l1")], [self.costs]
        self.under = math.lcm(*{x.denominator for row in self.X for x in row})
        self.A = [[int(x * y * self.under) for x in row] for row, y in each(self.X, self.y)]

    def norm(self, w: Vector) -> Fraction:
        return Fraction(dot(w[:-1], w[:-1]) / 2 if self.squared else sum(map(abs, w[:-1])))

    def margins(self, w: Vector) -> Vector:
        return [row[0] / self.under for row in products(self.A, [w])]

    def least_norm(self, rows: list[int], mu: Sequence[Any]) -> Any:
        """Among the points with μ_i (margin_i − 1) >= 0. Those have w'A'μ >= Σμ, if b cancels."""
        *v, in_b = [dot(mu, column) for column in each(*(self.A[i] for i in rows))] or [0]
        require(in_b == 0, "the multipliers do not cancel the intercept")
        gain = max(Fraction(sum(mu)), ZERO) * self.under
        if not any(v):
            return math.inf if gain else ZERO
        return gain**2 / (2 * dot(v, v)) if self.squared else gain / max(map(abs, v))

    def tree_bound(self, nodes: Any) -> Any:
        """In preorder, a row's number splits into losing it and keeping it; a list is a leaf."""
        costs, first, lowest = [ZERO] * len(self.A), dict[Any, int](), math.inf
        for i, row in enumerate(self.A):  # equal rows are lost together
            costs[first.setdefault(tuple(row), i)] += self.costs[i]
        is_lost: dict[int, bool] = {}
        for place, node in enumerate(nodes, 1):
            if type(node) is int:
                require(0 <= node < len(costs) and node not in is_lost, "a split is on no free row")
                is_lost[node] = True
                continue
            lowest = min(lowest, self.leaf_bound(node, is_lost, costs))
            while is_lost and not is_lost[next(reversed(is_lost))]:
                is_lost.popitem()
            if not is_lost:
                require(place == len(nodes), "nodes follow the last leaf")
                return lowest
            is_lost[next(reversed(is_lost))] = False
        raise ValueError("a leaf is missing, so some points are not covered")

    def leaf_bound(self, conflicts: Any, is_lost: dict[int, bool], costs: Vector) -> Any:
        """A point keeps the free rows of some first conflict, and loses one of each before it.

        That costs their weights, less whatever those charge a row beyond its own cost.
        """
        least: Any = math.inf
        paid, loads = ZERO, dict[int, Fraction]()
        for weight, rows, mu in conflicts:
            (weight,) = doubles([weight], 1, "a weight")
            require(
                weight >= 0 and all(type(x) is int for x in rows + mu), "a conflict is malformed"
            )
            for i, x in each(rows, mu):
                require(
                    0 <= i < len(costs) and (x < 0) == is_lost.get(i, False),
                    "a multiplier has the wrong sign",
                )
                loads[i] = loads.get(i, ZERO) + weight * (i not in is_lost)
            if (norm := self.least_norm(rows, mu)) < math.inf:
                least = min(least, paid + norm)
            paid += weight
        beyond = sum(max(load - costs[i], ZERO) for i, load in loads.items())
        return sum(costs[i] for i, lost in is_lost.items() if lost) + min(least, paid) - beyond


def about_zero_one(model: ZeroOne, w: Vector, proof: Any, tolerance: Fraction) -> Iterator[str]:
    (band,), margins, norm = doubles([proof["band"]], 1, "band"), model.margins(w), model.norm(w)
    require(0 <= band <= 0.01, "the band must be between 0 and 0.01")
    kept = [i for i, x in enumerate(margins) if 1 - x <= band and model.costs[i]]
    objective = norm + sum(model.costs) - sum(model.costs[i] for i in kept)
    short = max([ZERO, *(1 - margins[i] for i in kept)])
    yield f"The answer keeps {len(kept)} rows, whose margins fall short of 1 by {at_most(short)}."
    yield f"Its norm term is {shown(norm)}. With the other rows' costs it has {shown(objective)}."
    # Where w is as good as 0, no share of its norm means anything.
    f = list(map(operator.mul, margins, model.y))
    scale = objective if norm <= band * objective and max(f) - min(f) <= band else norm
    if proof["claim"] == "fail":
        rival = rationals(proof["better_point"], model.size)
        theirs, better = model.margins(rival), model.norm(rival)
        require(all(theirs[i] >= 1 for i in kept), "the point does not keep the same rows")
        require(norm - better > tolerance * scale, "the point is not better by the tolerance")
        yield f"The proof's point keeps those rows with {shown(better)}."
        yield "So the answer is not a local minimiser."
    else:
        rho = rationals(proof["rho"], len(margins))
        lower = model.least_norm(kept, [max(rho[i], ZERO) for i in kept])
        require(lower < math.inf and norm - lower <= tolerance * scale, "the gap is too wide")
        yield f"Every point that keeps those rows has a norm term of {at_least(lower)}."
        yield "So the answer is a local minimiser, to the tolerance. That is not to say optimal."
    if "tree" in proof:
        lower = max(model.tree_bound(proof["tree"]), ZERO)
        yield f"The global optimum is {at_least(lower)}."
        if lower:
            share = max(objective / lower - 1, ZERO)
            yield f"The answer is above that by a share of {at_most(share)}."


def read(case: Any, answer: Any) -> tuple[Any, Vector, str]:
    """The model, the answer's coefficients, and a fingerprint of the two."""
    model: Any = {"subproblem": S3VM, "s3vm": S3VM, "l01": ZeroOne}[case["model"]](case)
    given = answer if type(answer) is list else answer["w"]
    if type(model) is ZeroOne and len(given) == model.m:
        given = [*given, answer["b"]]
    w = doubles(list(given), model.size, "the answer")
    numbers = [[float(x) for x in row] for row in (*model.X, model.y, *model.weights, w)]
    return model, w, hashlib.sha256(json.dumps([model.words, numbers]).encode()).hexdigest()


def statements(case: Any, answer: Any, proof: Any) -> list[str]:
    """What is proved. Any exception means that nothing is."""
    require(proof["format"] == "svmverify proof" and proof["format_version"] == 1, "unknown format")
    model, w, fingerprint = read(case, answer)
    require(proof["fingerprint"] == fingerprint, "the proof is for another case or answer")
    (tolerance,) = doubles([proof["tolerance"]], 1, "tolerance")
    require(0 <= tolerance < 1, "the tolerance must be below 1")
    verb = {"pass": "PASS", "fail": "FAIL"}[proof["claim"]]
    about: Any = about_zero_one if type(model) is ZeroOne else about_s3vm
    said = about(model, w, proof, tolerance)
    return [f"Proved: the coefficients {verb} at a tolerance of {float(tolerance):g}.", *said]


def main(paths: Sequence[str]) -> int:
    try:
        require(len(paths) == 3, "give three files: CASE.json ANSWER.json PROOF.json")
        print(*statements(*map(load, paths)), sep="\n")
    except Exception as error:
        plain = type(error) is ValueError or isinstance(error, OSError)
        why = str(error) if plain else f"a field is missing, malformed or too large: {error!r}"
        print("Nothing is proved:", ascii(why)[1:-1][:300])
        return 1
    return 0


def limit_resources() -> None:
    import resource
    import signal

    def stop(*_: object) -> None:
        raise TimeoutError(f"it took over {MOST_SECONDS} seconds")

    signal.signal(signal.SIGALRM, stop)
    signal.alarm(MOST_SECONDS)
    if sys.platform == "linux" and not 0 <= resource.getrlimit(resource.RLIMIT_AS)[0] < MOST_MEMORY:
        resource.setrlimit(resource.RLIMIT_AS, (MOST_MEMORY, MOST_MEMORY))


if __name__ == "__main__":
    if sys.platform != "win32":
        limit_resources()
    sys.exit(main(sys.argv[1:]))
