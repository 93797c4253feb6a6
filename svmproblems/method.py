"""The methods that a trace may follow: their variables with their sizes, and blocks in order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, Self

import numpy as np

from svmproblems.errors import InputError
from svmproblems.problems import Problem, S3VMProblem, Subproblem, ZeroOneProblem
from svmproblems.terms import Norm, OneNorm, TwoNorm
from svmproblems.traces import DCAStep, SGSState, Transition
from svmproblems.validation import Array
from svmproblems.zero_one_records import READINGS, TwoNormState, ZeroOneState


@dataclass(frozen=True, eq=False, kw_only=True)
class Method:
    """What a trace holds. No formula is here: each derivation has its own.

    Attributes:
        key: its name in a file.
        solves, record: the class of its problems, and that of its states.
        norm: that of its problems, if they have one.
        blocks: in the order of an iteration, each block's variables with their equations.
        counts: for an attribute of the problem, the variables that have so many entries.
            The others are numbers.
        unread: the variables whose old value no update reads. A start may lack them.
        parameters: σ and the dual step, which each state of an ADMM carries.
        defaults: for the parameters that a file may leave out.
        readings: the fields by which a state declares which rows an update covers.
        over_sigma: the multipliers that are held divided by σ.
        answers: each way in which a state's variables make up the coefficients.
    """

    key: str
    solves: type
    record: type
    blocks: tuple[Mapping[str, str], ...]
    counts: Mapping[str, str]
    answers: tuple[tuple[str, ...], ...]
    norm: type[Norm] | None = None
    unread: tuple[str, ...] = ()
    parameters: tuple[str, ...] = ()
    defaults: Mapping[str, float] = field(default_factory=dict)
    readings: tuple[str, ...] = ()
    over_sigma: tuple[str, ...] = ()

    @property
    def equations(self) -> dict[str, str]:
        return {name: equation for block in self.blocks for name, equation in block.items()}

    @property
    def numbers(self) -> list[str]:
        """The fields of a state that are not vectors."""
        vectors = " ".join(self.counts.values()).split()
        return [name for name in (*self.equations, *self.parameters) if name not in vectors]

    def sizes(self, problem: Problem) -> dict[str, int]:
        """Of each variable, in the order of an iteration."""
        return dict.fromkeys(self.equations, 1) | {
            name: attrgetter(count)(problem)
            for count, names in self.counts.items()
            for name in names.split()
        }

    def coefficients(self, state: Any) -> list[Array]:
        """Each answer that a run which ends in this state may give."""
        return [np.hstack([getattr(state, name) for name in names]) for names in self.answers]

    def on(self, problem: Problem) -> Self:
        """Itself, if its variables make sense for this problem. The audit judges the rest."""
        if not isinstance(problem, self.solves):
            usual = usual_method(problem).key
            raise InputError(f"the trace is of {self.key}, but this case needs one of {usual}")
        return self


DCA = Method(
    key="dca",
    solves=S3VMProblem,
    record=DCAStep,
    blocks=(
        {"w": "(Step 3)"},
        {"eta_bar": "(15)", "gamma_bar": "(16)", "w_bar": "(17)"},
        {"w_next": "(18)"},
    ),
    counts={"n_coefficients": "w w_bar w_next", "n_unlabeled": "eta_bar gamma_bar"},
    answers=(("w_next",),),
)
SGS_ADMM = Method(
    key="sgs_admm",
    solves=Subproblem,
    record=SGSState,
    blocks=(
        {"w_half": "(24)"},
        {"xi": "(25)", "eta": "(26)", "gamma": "(27)"},
        {"w": "(29)"},
        {"r1": "(30)", "r2": "(31)", "r3": "(32)", "z": "(33)"},
        dict.fromkeys(("s1", "s2", "s3", "s4"), "(Step 5)"),
    ),
    counts={
        "problem.n_coefficients": "w_half w z s4",
        "problem.n_labeled": "xi r1 s1",
        "problem.n_unlabeled": "eta gamma r2 r3 s2 s3",
    },
    answers=(("w",), ("z",)),
    unread=("w_half", "w"),
    parameters=("sigma", "tau"),
)
ZERO_ONE_ADMM = Method(
    key="l01_admm",
    solves=ZeroOneProblem,
    norm=OneNorm,
    record=ZeroOneState,
    blocks=({"u": "(19)", "z": "(20)"}, {"w": "(21)"}, {"b": "(22)"}, {"lam": "(23)", "v": "(24)"}),
    counts={"n_rows": "u lam", "n_features": "z w v"},
    answers=(("w", "b"), ("z", "b")),
    unread=("u", "z"),
    parameters=("sigma", "eta"),
    readings=READINGS,
    over_sigma=("v",),
)
TWO_NORM_ADMM = Method(
    key="l2_admm",
    solves=ZeroOneProblem,
    norm=TwoNorm,
    record=TwoNormState,
    blocks=({"u": "(19)"}, {"w": "(21′)"}, {"b": "(22)"}, {"lam": "(23)"}),
    counts={"n_rows": "u lam", "n_features": "w"},
    answers=(("w", "b"),),
    unread=("u",),
    parameters=("sigma", "eta"),
    defaults={"eta": 1.0},
    readings=READINGS,
)
METHODS = {method.key: method for method in (DCA, SGS_ADMM, ZERO_ONE_ADMM, TWO_NORM_ADMM)}


def usual_method(problem: Problem) -> Method:
    """The method of a trace that declares none."""
    for method in METHODS.values():
        if isinstance(problem, method.solves) and (
            method.norm is None or isinstance(attrgetter("norm_term")(problem), method.norm)
        ):
            return method
    raise InputError("no method's trace can be judged for this problem")


def last_state(trace: Sequence[Any]) -> Any:
    """An ADMM's trace holds transitions, and DCA's holds its steps themselves."""
    return trace[-1].after if isinstance(trace[-1], Transition) else trace[-1]


def method_of(trace: Sequence[Any]) -> Method:
    record = type(last_state(trace))
    for method in METHODS.values():
        if record is method.record:
            return method
    raise InputError(f"no method has a trace of {record.__name__} records")
