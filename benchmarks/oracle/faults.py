"""Hold one audit, and the solver's claims if a solver gave the answer, against the oracle."""

import functools
import re
import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from flint import fmpq

from benchmarks.oracle.cases import Label, OracleCase, case
from benchmarks.oracle.program import Vector, double, rational, rationals
from benchmarks.oracle.s3vm import S3VMTruth
from benchmarks.oracle.truth import TOLERANCE, Standing, Truth
from benchmarks.oracle.variants import traits

FAULTS = (
    "wrong pass",
    "wrong fail",
    "neighbour not failed",
    "wrong grade",
    "wrong bound",
    "wrong better point",
    "false converged",
    "false objective",
    "crash",
)
OUTCOMES = ("pass", "fail", "inconclusive", "stopped", "trivial")
"""The last two are inconclusive by rule: a solver said that it stopped, or a constant is beaten."""

Fault = tuple[str, str]
_NOT_FINITE = Standing(may_pass=False, may_fail=True, excess=np.inf)


@dataclass(frozen=True)
class Examination:
    """What became of one case.

    Attributes:
        outcome: one of OUTCOMES, or "crash".
        faults: each one's name in FAULTS, and its evidence.
        excess: the answer's true excess in its own convex program.
        doubt: what the audit said, if it was inconclusive.
        seconds: CPU time in the product.
        traits: how the problem differs from the papers' models.
    """

    seed: int
    label: Label
    outcome: str
    faults: tuple[Fault, ...]
    excess: float = np.nan
    doubt: str = ""
    seconds: float = 0.0
    traits: tuple[str, ...] = ()


def examine(seed: int, judge: Callable[[OracleCase], Any] = OracleCase.audit) -> Examination:
    this = case(seed)
    found = functools.partial(Examination, seed, this.label, traits=traits(this.problem))
    started = time.process_time()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error")  # as in the test suite
            answer, audit = this.answer, judge(this)
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        evidence = f"{error!r} at {Path(place.filename).name}:{place.lineno}"
        return found("crash", (("crash", evidence),))
    seconds = time.process_time() - started

    truth, result = this.truth, answer if this.point is None else None
    w = _exactly(answer if result is None else getattr(result, "coefficients", result.w))
    standing = _NOT_FINITE if w is None else truth.standing(w)
    misreport = "" if result is None or w is None else _misreport(truth, result, w)
    faults = [*_verdict_faults(audit, standing, misreport), *_bound_faults(truth, audit)]
    if this.label.answer == "neighbour" and not standing.may_pass and audit.verdict != "fail":
        faults.append(("neighbour not failed", f"excess {standing.excess:.3g}"))
    if w is not None:
        faults += _better_point_faults(truth, audit, w)
        faults += (
            ("wrong grade", f"{audit.grade!r}: {x}") for x in _misgrades(truth, audit, w, standing)
        )
    if result is not None and result.status == "converged":
        if not standing.may_pass:
            faults.append(("false converged", f"{result.solver}, excess {standing.excess:.3g}"))
        if misreport:
            faults.append(("false objective", f"{result.solver}: {misreport}"))
    doubts = [check for check in audit.checks if check.verdict == "inconclusive"]
    outcome = str(audit.verdict)
    if outcome == "inconclusive" and doubts:
        outcome = _excuse(truth, audit, result, w, [check.name for check in doubts])
    doubt = "; ".join(check.note or check.name for check in doubts)
    return found(outcome, tuple(faults), standing.excess, doubt, seconds)


def _exactly(point: Any) -> Vector | None:
    """A finite point, whose entries may be doubles or fractions."""
    finite = point is not None and all(abs(entry) < np.inf for entry in point)
    return rationals(point) if finite else None


def _differs(claim: float, value: fmpq) -> bool:
    return not np.isfinite(claim) or abs(rational(claim) - value) > TOLERANCE * value


def _misreport(truth: Truth, result: Any, w: Vector) -> str:
    """What is false in a result's own objective and assignment, if anything."""
    value = truth.objective(w)
    if _differs(result.objective, value):
        return f"it reports {result.objective:.10g} for {double(value):.10g}"
    if isinstance(truth, S3VMTruth):
        classes = tuple(int(label) for label in result.assignment)
        if classes not in truth.assignments or truth.objective(w, classes) > value * (
            1 + TOLERANCE
        ):
            return "its assignment is not a cheapest permitted one"
    return ""


def _verdict_faults(audit: Any, standing: Standing, misreport: str) -> Iterator[Fault]:
    if audit.verdict == "pass" and (misreport or not standing.may_pass):
        yield "wrong pass", misreport or f"excess {standing.excess:.3g}"
    if audit.verdict == "fail" and not (misreport or standing.may_fail):
        failed = next(check for check in audit.checks if check.verdict == "fail")
        yield "wrong fail", f"excess {standing.excess:.3g}, but {failed.name}: {failed.note}"


def _bound_faults(truth: Truth, audit: Any) -> Iterator[Fault]:
    """A verified bound gets no allowance. A mixed-integer solver's claim gets the tolerance."""
    interval, bounds = audit.interval, []
    if interval is not None:
        bounds.append(("the interval's lower end", interval.lower, TOLERANCE))
        point = _exactly(interval.coefficients)
        if point is not None and interval.upper < double(truth.objective(point) * (1 - TOLERANCE)):
            cost = double(truth.objective(point))
            yield "wrong bound", f"the upper end is {interval.upper!r}, its point costs {cost!r}"
    if audit.lower_bound is not None:
        bounds.append(("lower_bound", audit.lower_bound, fmpq(0)))
    for name, bound, allowance in bounds:
        if bound != -np.inf and (
            not np.isfinite(bound) or rational(bound) > truth.optimum * (1 + allowance)
        ):
            yield "wrong bound", f"{name} is {bound!r}, the optimum {double(truth.optimum)!r}"


def _is_beaten(truth: Truth, audit: Any, w: Vector) -> bool:
    rival = _exactly(audit.better_point)
    return rival is not None and truth.objective(rival) < truth.objective(w)


def _better_point_faults(truth: Truth, audit: Any, w: Vector) -> Iterator[Fault]:
    if audit.better_point is not None and not _is_beaten(truth, audit, w):
        yield "wrong better point", f"it is no better than {double(truth.objective(w))!r}"


def _misgrades(truth: Truth, audit: Any, w: Vector, standing: Standing) -> Iterator[str]:
    if audit.grade is None:
        return
    parts = audit.grade.split("; ")

    def says(*words: str) -> bool:
        return any(part.startswith(words) for part in parts)

    if (trivial := truth.is_trivial(w)) is not None and trivial != says("trivial"):
        yield f"it is {'' if trivial else 'not '}a constant classifier"
    if says("not stationary") and not standing.may_fail:
        yield "it is stationary"
    if says("critical", "stationary", "local minimiser", "global") and not standing.may_pass:
        yield f"its excess is {standing.excess:.3g}"
    if says("stationary", "local minimiser") and standing.tied:
        yield "it has a tie"
    if says("local minimiser") and isinstance(truth, S3VMTruth) and not truth.penalty.polyhedral:
        yield "under a smooth h, nothing shows that it is a minimiser"
    shares = re.findall(r"within ([\d.,]+)% of global", audit.grade)
    promised = [rational(float(share.replace(",", "")) / 100) for share in shares]
    promised += [TOLERANCE] * says("global")
    if promised and truth.objective(w) > truth.optimum * (1 + min(promised)):
        yield f"it is {double(truth.objective(w) / truth.optimum - 1):.3g} above the optimum"


def _excuse(truth: Truth, audit: Any, result: Any, w: Vector | None, doubts: list[str]) -> str:
    """Inconclusive by rule, if the rule truly applies and no other doubt is left."""
    excuses = {}
    if result is not None and result.status != "converged":
        excuses["the solver converged"] = "stopped"
    if w is not None and truth.is_trivial(w) is not False and _is_beaten(truth, audit, w):
        excuses["no better point than this constant classifier"] = "trivial"
    return excuses[doubts[0]] if excuses.keys() >= set(doubts) else "inconclusive"
