"""Default limits and samples. Size decides them, never the clock, so that runs repeat."""

from typing import NamedTuple

from svmproblems import S3VMProblem, ZeroOneProblem

S3VM_SHARE = 0.85
"""Of the references' time, when the L0/1 model is still to come."""

ZERO_ONE_PATIENCE = 4
"""Where no sample can stand in for it, the L0/1 ADMM gets this many times its usual iterations."""

SGS_SECONDS = 60.0
SAMPLE_COEFFICIENTS = 400

_SAMPLE_ROWS, _SAMPLE_ENTRIES = 2_000, 250_000
_LARGE_ENTRIES = 1_000_000
_LARGE_COEFFICIENTS = 2_500
# What a row costs an iteration, apart from its coefficients.
_ROW_OVERHEAD = 30


class Limit(NamedTuple):
    usual: float
    large: float

    def seconds(self, given: float | None, *, large: bool) -> float:
        if given is not None:
            return given
        return self.large if large else self.usual

    def __str__(self) -> str:
        return f"{self.usual:g}, or {self.large:g} on a large problem"


REFERENCES = Limit(60, 35)


def is_large(problem: S3VMProblem | ZeroOneProblem) -> bool:
    entries = problem.n_rows * (problem.n_coefficients + _ROW_OVERHEAD)
    return entries > _LARGE_ENTRIES or problem.n_coefficients > _LARGE_COEFFICIENTS


def sample_rows(coefficients: int) -> int:
    return min(_SAMPLE_ROWS, _SAMPLE_ENTRIES // (coefficients + _ROW_OVERHEAD))
