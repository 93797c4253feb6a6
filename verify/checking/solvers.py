"""Run a Python solver on a case. Whatever goes wrong inside it is a finding."""

import inspect
import traceback
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from svmproblems import InputError
from svmproblems.errors import UnsupportedError
from svmproblems.exchange import Case, answer_from
from svmproblems.models import in_brief, model_of
from verify.checking.findings import Finding, Skipped
from verify.checking.judge import Judge
from verify.matrices import paper_matrix, shapes

Solver = Callable[..., Any]
Around = Callable[[], AbstractContextManager[None]]

_BY_NAME = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
# These matrices are all that a surface changes.
_LIFTED = {"G", "A", "B"}
_Errors = tuple[type[Exception], ...]
_REFUSALS = (NotImplementedError, UnsupportedError)


class _RefusedError(Exception):
    """Her function says that it is not meant for this variant."""


def try_on_suite(
    solver: Solver,
    case: Case,
    judge: Judge,
    around: Around = nullcontext,
    *,
    variants: bool = True,
    family: bool = False,
) -> Finding | Skipped:
    """The suite is our choice of cases, so it asks only what the function can be told.

    Taking the problem, or `c1`, does not show that a function looks for another loss or for a
    vector of costs. `family` says that it does.
    """
    changed = _variant(case)
    if changed and not variants:
        return Skipped(f"{_settings(changed)} is not the paper's model")
    takes_problem, names = _parameters(solver, case)
    given = set(changed) if takes_problem else names | ({"surface"} if names >= _LIFTED else set())
    if untold := {name: value for name, value in changed.items() if name not in given}:
        return Skipped(f"{_settings(untold)}, and the function has no such parameter")
    shown = {"surface", *(name for name in names if not isinstance(changed.get(name), np.ndarray))}
    if not family and (unasked := {name: x for name, x in changed.items() if name not in shown}):
        return Skipped(f"{_settings(unasked)}, which is tried only with --family")
    try:
        return try_solver(solver, case, judge, around, refusals=_REFUSALS if changed else ())
    except _RefusedError as error:
        return Skipped(f"{_settings(changed)}, which the function refuses: {error}")


def try_solver(
    solver: Solver, case: Case, judge: Judge, around: Around = nullcontext, refusals: _Errors = ()
) -> Finding:
    """`around` is entered while her code runs. Any error but the `refusals` is a finding."""
    finding = _finding(solver, case, judge, around, refusals)
    if not finding and (changed := _variant(case)):
        note = f"The case is a variant of the paper's model, with {_settings(changed)}."
        return replace(finding, notes=(*finding.notes, note))
    return finding


def is_variant(case: Case) -> bool:
    return bool(_variant(case))


def _finding(
    solver: Solver, case: Case, judge: Judge, around: Around, refusals: _Errors
) -> Finding:
    takes_problem, names = _parameters(solver, case)
    named = {name: _argument(case, name) for name in names}
    try:
        with around():
            returned = solver(*[case.problem] * takes_problem, **named)
    except refusals as error:
        raise _RefusedError(error) from None
    except (Exception, SystemExit) as error:
        frame = traceback.extract_tb(error.__traceback__)
        own = [each for each in frame[1:] if each.filename == frame[1].filename] or frame
        place = f"{Path(own[-1].filename).name}, line {own[-1].lineno}"
        return Finding.without_answer(case, f"raised {type(error).__name__}: {error} ({place})")
    try:
        return judge.mark(case, answer_from(returned, case.problem))
    except InputError as error:
        return Finding.without_answer(case, str(error))


def _parameters(solver: Solver, case: Case) -> tuple[bool, set[str]]:
    """Whether the first parameter gets the problem, and those that are named like a field."""
    try:
        parameters = list(inspect.signature(solver).parameters.values())
    except ValueError:  # a compiled function may not show its parameters
        return True, set()
    names = {each.name for each in parameters if each.kind in _BY_NAME}
    names &= {*_fields(case), *shapes(case.problem)}
    return not parameters or parameters[0].name not in names, names


def _fields(case: Case) -> dict[str, Any]:
    """With the settings that have no value, such as the shape of a penalty that has none."""
    return model_of(case.problem).settings_of(case.problem) | case.fields


def _argument(case: Case, name: str) -> Any:
    if name in shapes(case.problem):
        return paper_matrix(case.problem, name)
    value = _fields(case)[name]
    return value.copy() if isinstance(value, np.ndarray) else value


def _variant(case: Case) -> dict[str, Any]:
    return model_of(case.problem).departures(case.problem)


def _settings(settings: dict[str, Any]) -> str:
    shown = {name: repr(x) if isinstance(x, str) else in_brief(x) for name, x in settings.items()}
    return ", ".join(f"{name} = {value}" for name, value in shown.items())
