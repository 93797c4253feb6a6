"""Everything that a command found. The terminal, JSON and HTML writers all read this record."""

import platform
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from importlib import metadata
from typing import Any, Self

from svmproblems import Problem, Status
from svmproblems.datasets import Split
from svmproblems.problems import underlying
from svmproblems.validation import Array
from verify.audits.verdicts import Audit, Verdict

Cell = str | float | None
_PACKAGES = ("svmverify", "numpy", "scipy", "numba", "cvxpy", "clarabel", "osqp", "scs", "highspy")


@dataclass(frozen=True, kw_only=True)
class DataSummary:
    """What was read, and how many of its rows the problem treats as labeled.

    Attributes:
        class_counts: rows by class in the source, the negative class first.
        without_class: rows that have no label in the source itself.
        standardised: None where the command took a problem as it was given.
        units: each column's mean and scale in the source, if it was standardised.
    """

    name: str
    rows: int
    features: int
    labeled: int
    unlabeled: int
    feature_names: tuple[str, ...] = ()
    label_name: str = ""
    class_counts: Mapping[str, int] = field(default_factory=dict)
    without_class: int = 0
    standardised: bool | None = None
    units: tuple[Array, Array] | None = field(default=None, compare=False, repr=False)
    credit: str = ""
    notes: tuple[str, ...] = ()

    @classmethod
    def of_split(cls, split: Split, *, standardised: bool) -> Self:
        data = split.dataset
        return cls(
            name=data.name,
            rows=data.n_rows,
            features=data.n_features,
            labeled=len(split.labeled),
            unlabeled=len(split.unlabeled),
            feature_names=data.feature_names,
            label_name=data.label_name,
            class_counts=data.class_counts,
            without_class=int((data.y == 0).sum()),
            standardised=standardised,
            credit=data.credit,
            notes=data.notes,
        )

    @classmethod
    def of_problem(cls, name: str, problem: Problem) -> Self:
        model = underlying(problem)
        return cls(
            name=name,
            rows=model.n_rows,
            features=model.n_features,
            labeled=model.n_rows - model.n_unlabeled,
            unlabeled=model.n_unlabeled,
        )


@dataclass(frozen=True, kw_only=True)
class RunRow:
    """One solver on one task: its time, and what it reached. None stands for "not known".

    Attributes:
        ours: False for a reference.
        status: None if it was not run, and then `note` says why.
        error: the share of the scored rows that it misclassifies.
        nonzeros: its nonzero coefficients, the intercept included.
        stopped: how it ended, in words, if it did not converge.
    """

    task: str
    solver: str
    ours: bool
    status: Status | None
    seconds: float | None = None
    iterations: int | None = None
    objective: float | None = None
    error: float | None = None
    nonzeros: int | None = None
    stopped: str = ""
    note: str = ""


@dataclass(frozen=True)
class DescentCurve:
    """F at the start of a DCA run and after each of its steps."""

    solver: str
    objectives: tuple[float, ...]


@dataclass(frozen=True)
class ResidualHistory:
    """An ADMM's residuals by block, and its σ, at the iterations where it tested them."""

    title: str
    iterations: tuple[int, ...]
    sigma: tuple[float, ...]
    blocks: Mapping[str, tuple[float, ...]]

    @classmethod
    def of(cls, title: str, records: Iterable[Any]) -> Self:
        """From a solver's SGSResiduals or ZeroOneResiduals."""
        rows = [asdict(record) for record in records]
        columns = {name: tuple(row[name] for row in rows) for name in (rows[0] if rows else ())}
        columns.pop("objective", None)
        return cls(title, columns.pop("iteration", ()), columns.pop("sigma", ()), columns)


@dataclass(frozen=True, eq=False, kw_only=True)
class FittedSurface:
    """f(x) = ½ x'Qx + b'x + c, in the units of the rows X that it was fitted to.

    Attributes:
        Q: (features, features), or None for a hyperplane.
        y: (rows,), ±1 where the solver saw a label and 0 elsewhere.
        truth: (rows,), like y, but with the classes that were hidden from the solver.
        caption: whose answer it is.
    """

    Q: Array | None
    b: Array
    c: float
    X: Array = field(repr=False)
    y: Array = field(repr=False)
    truth: Array | None = field(default=None, repr=False)
    caption: str = ""


@dataclass(frozen=True)
class Table:
    """In a table of marks, `details` has for each row the index of its section, if it has one."""

    title: str
    header: tuple[str, ...]
    rows: Sequence[Sequence[Cell]]
    details: tuple[int | None, ...] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class Section:
    """The findings on one model or one answer.

    Attributes:
        papers: whose equations it cites, by their keys in `about.PAPERS`.
        diagnosis: those of the notes that say where an answer goes wrong, and why.
        settings: the hyperparameters, by the names of their options.
        error_on: the rows that the runs' errors were measured on, such as "unlabeled".
    """

    title: str
    audits: tuple[Audit, ...] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)
    runs: tuple[RunRow, ...] = ()
    error_on: str = ""
    descents: tuple[DescentCurve, ...] = ()
    residuals: tuple[ResidualHistory, ...] = ()
    tables: tuple[Table, ...] = ()
    surface: FittedSurface | None = None
    notes: tuple[str, ...] = ()
    diagnosis: tuple[str, ...] = ()
    papers: tuple[str, ...] = ()

    @property
    def verdict(self) -> Verdict:
        return Verdict.of_all(audit.verdict for audit in self.audits)


def versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for name in _PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            found[name] = metadata.version(name)
    return found


@dataclass(frozen=True, eq=False, kw_only=True)
class Report:
    """What one command found.

    Attributes:
        command: the line that repeats the run.
        title: what was done, in a sentence.
        meaning: what a pass means here.
        caveats: the samples that the verdict rests on, and what was left out.
    """

    command: str
    sections: tuple[Section, ...]
    title: str = ""
    meaning: str = ""
    data: DataSummary | None = None
    seed: int | None = None
    caveats: tuple[str, ...] = ()
    versions: Mapping[str, str] = field(default_factory=versions)

    @property
    def marks(self) -> Table | None:
        """The table with a row for each answer, if many were judged."""
        return next((each for part in self.sections for each in part.tables if each.details), None)

    @property
    def papers(self) -> tuple[str, ...]:
        return tuple(sorted({paper for section in self.sections for paper in section.papers}))

    @property
    def audits(self) -> tuple[Audit, ...]:
        return tuple(audit for section in self.sections for audit in section.audits)

    @property
    def verdict(self) -> Verdict:
        return Verdict.of_all(audit.verdict for audit in self.audits)
