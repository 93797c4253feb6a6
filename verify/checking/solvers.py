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
from svmproblems.exchange import Case, answer_from
from svmproblems.models import model_of
from verify.checking.findings import Finding, Skipped
from verify.checking.judge import Judge
from verify.matrices import paper_matrix, shapes

Solver = Callable[..., Any]
Around = Callable[[], AbstractContextManager[None]]

_BY_NAME = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
# These matrices are all that a surface changes.
_LIFTED = {"G", "A", "B"}


def try_on_suite(
    solver: Solver, case: Case, judge: Judge, around: Around = nullcontext, *, variants: bool = True
) -> Finding | Skipped:
    """The suite is our choice of cases, so it asks only what the function can be told."""
    changed = _variant(case)
    if changed and not variants:
        return Skipped(f"{_settings(changed)} is not the paper's model")
    takes_problem, names = _parameters(solver, case)
    told = names | ({"surface"} if names >= _LIFTED else set())
    if not takes_problem and (untold := {k: v for k, v in changed.items() if k not in told}):
        return Skipped(f"{_settings(untold)}, and the function has no such parameter")
    return try_solver(solver, case, judge, around)


def try_solver(solver: Solver, case: Case, judge: Judge, around: Around = nullcontext) -> Finding:
    """`around` is entered while her code runs."""
    finding = _finding(solver, case, judge, around)
    if not finding and (changed := _variant(case)):
        note = f"The case is a variant of the paper's model, with {_settings(changed)}."
        return replace(finding, notes=(*finding.notes, note))
    return finding


def is_variant(case: Case) -> bool:
    return bool(_variant(case))


def _finding(solver: Solver, case: Case, judge: Judge, around: Around) -> Finding:
    takes_problem, names = _parameters(solver, case)
    named = {name: _argument(case, name) for name in names}
    try:
        with around():
            returned = solver(*[case.problem] * takes_problem, **named)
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
    names &= {*case.fields, *shapes(case.problem)}
    return not parameters or parameters[0].name not in names, names


def _argument(case: Case, name: str) -> Any:
    if name in shapes(case.problem):
        return paper_matrix(case.problem, name)
    value = case.fields[name]
    return value.copy() if isinstance(value, np.ndarray) else value


def _variant(case: Case) -> dict[str, Any]:
    return model_of(case.problem).departures(case.problem)


def _settings(settings: dict[str, Any]) -> str:
    return ", ".join(f"{name} = {value!r}" for name, value in settings.items())
