"""From a seed to a case. Five seeds in a row share a problem, and differ in the answer.

From FIRST_VARIANT on, the problems are the papers' siblings, and a sixth answer is a neighbour's.
"""

import functools
import itertools
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

import algorithms
import verify
from benchmarks.oracle import answers, data, ties, variants
from benchmarks.oracle.program import Vector, doubles
from benchmarks.oracle.truth import Truth
from svmproblems import Problem, S3VMProblem, Subproblem
from svmproblems.problems import underlying

MODELS: dict[str, Callable[[str, data.Rng, bool], Problem]] = {
    "subproblem": data.subproblem,
    "s3vm": data.s3vm_problem,
    "l01": data.zero_one_problem,
}
ANSWERS = ("optimum", "inside", "outside", "wrong", "solver")
VARIANT_ANSWERS = (*ANSWERS, "neighbour")
FIRST_VARIANT = 1_000_000_000
# Timestamps have a target of their own, so they come twice in each round.
_HOSTILE = (*(kind for kind in data.KINDS if kind != data.STANDARDISED), data.TIMESTAMPS)
_EXACT_SHARE, _EXACT_SECONDS = 0.06, 1.0
_TIED_SHARE, _UNTIED = 0.2, (data.STANDARDISED, "no-penalty")


class Label(NamedTuple):
    model: str
    data: str
    answer: str


def _place(seed: int) -> tuple[int, str]:
    """The number of a seed's problem, and its answer. Variants' numbers start afresh."""
    first, aims = (0, ANSWERS) if seed < FIRST_VARIANT else (FIRST_VARIANT, VARIANT_ANSWERS)
    number, answer = divmod(seed - first, len(aims))
    return first + number, aims[answer]


def _model_and_kind(number: int) -> tuple[str, str]:
    number, hostile = divmod(number % FIRST_VARIANT, 2)
    number, model = divmod(number, len(MODELS))
    return list(MODELS)[model], _HOSTILE[number % len(_HOSTILE)] if hostile else data.STANDARDISED


def label(seed: int) -> Label:
    number, answer = _place(seed)
    return Label(*_model_and_kind(number), answer)


def seeds(
    first: int, models: Collection[str], kinds: Collection[str], aims: Collection[str]
) -> Iterator[int]:
    """The seeds from `first` on whose model, data and answer are among those given."""
    for seed in itertools.count(first):
        model, kind, answer = label(seed)
        if model in models and kind in kinds and answer in aims:
            yield seed


def asks_for_exact(seed: int) -> bool:
    """Whether this audit gets `exact=`, and so a problem small enough to enumerate."""
    return _start(_place(seed)[0])[1]


@dataclass(frozen=True, eq=False)
class OracleCase:
    """One call of `verify.audit`, and the oracle for its problem.

    Attributes:
        exact: the audit's `exact` option.
        point: the coefficients to be judged; None if a solver is to give them.
        method: that solver's method for (18).
    """

    seed: int
    label: Label
    problem: Problem
    truth: Truth
    exact: float | None
    point: np.ndarray | None
    method: str

    @cached_property
    def answer(self) -> Any:
        if self.point is not None:
            return self.point
        if isinstance(self.problem, Subproblem):
            return algorithms.solve_subproblem(self.problem, self.method)
        if isinstance(self.problem, S3VMProblem):
            return algorithms.solve_s3vm(self.problem, self.method)
        return algorithms.solve_zero_one(self.problem)

    def audit(self) -> Any:
        return verify.audit(self.problem, self.answer, exact=self.exact)


def case(seed: int) -> OracleCase:
    problem, truth, w, exact = _shared(_place(seed)[0])
    rng = np.random.default_rng([1, seed])
    aim, by = label(seed).answer, 10 ** rng.uniform(-2, -0.3)
    if aim in ("inside", "outside"):
        w = answers.off_by(problem, truth, w, 1 - by if aim == "inside" else 1 + by, rng)
        w = answers.rounded_with_care(problem, w)
    elif aim == "wrong":
        w = answers.wrong_point(problem, truth, w, rng)
    elif aim == "neighbour":
        w = answers.rounded_with_care(problem, answers.neighbours_point(problem, w, rng))
    point = None if aim == "solver" else doubles(w)
    method = str(rng.choice(["newton", "sgs_admm"]))
    if getattr(underlying(problem), "loss", "hinge") != "hinge":  # sGS-ADMM takes no other
        method = "newton"
    return OracleCase(seed, label(seed), problem, truth, exact, point, method)


def _start(number: int) -> tuple[data.Rng, bool]:
    rng = np.random.default_rng([0, number])
    convex = _model_and_kind(number)[0] == "subproblem"
    return rng, not convex and rng.random() < _EXACT_SHARE


@functools.lru_cache(maxsize=1)
def _shared(number: int) -> tuple[Problem, Truth, Vector, float | None]:
    model, kind = _model_and_kind(number)
    rng, exact = _start(number)
    problem = MODELS[model](kind, rng, exact)
    if number >= FIRST_VARIANT:
        problem = variants.sibling(problem, rng, exact)
    truth = answers.truth_of(problem)
    if exact and rng.random() < 0.6:
        w = truth.descend(truth.minimiser)
    else:
        w = answers.stationary_point(problem, truth, rng)
    if isinstance(problem, S3VMProblem) and kind not in _UNTIED and rng.random() < _TIED_SHARE:
        problem, w = ties.with_a_tie(problem, w, rng)
        truth = answers.truth_of(problem)
    return problem, truth, w, _EXACT_SECONDS if exact else None
