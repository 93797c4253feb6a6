"""The jobs that the command's arguments ask for: one answer, a folder of them, or a solver."""

import argparse
import contextlib
import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from svmproblems import InputError, files
from svmproblems.exchange import Answer, Case, read_answer, read_case
from svmproblems.exchange.answers import with_trace
from verify import suite
from verify.checking import declared, folders, loading, solvers
from verify.checking.findings import Finding, Skipped
from verify.checking.judge import Judge
from verify.commands.check import marks

Marking = Callable[[], Finding | Skipped]


@dataclass(kw_only=True)
class MarkingPlan:
    """The jobs, each with its name in the table. `case` is set if they all share one.

    Attributes:
        inputs: gives the files read so far. A solver may import more as it runs.
    """

    jobs: list[tuple[str, Marking]]
    inputs: Callable[[], list[Path]]
    case: Case | None = None
    heading: str = ""
    caveats: list[str] = field(default_factory=list)


def of(arguments: argparse.Namespace, judge: Judge) -> MarkingPlan:
    if arguments.function is not None:
        return _solver_plan(arguments, judge)
    if declared.names_one(arguments.case):
        return _declared_plan(arguments, judge)
    if arguments.original is not None:
        raise InputError("--original goes with a declared splitting, as in model.py:NAME")
    if arguments.answer is not None and Path(arguments.answer).is_dir():
        return _folder_plan(arguments, judge)
    return _file_plan(arguments, judge)


def _file_plan(arguments: argparse.Namespace, judge: Judge) -> MarkingPlan:
    if Path(arguments.case).is_dir():
        raise InputError("a folder of cases needs a folder of answers with the same file names")
    case = read_case(arguments.case)
    answer = read_answer(arguments.answer, case.problem) if arguments.answer else Answer(None)
    if arguments.trace is not None:
        answer = with_trace(answer, arguments.trace, case.problem)
    inputs = [Path(name) for name in (arguments.case, arguments.answer, arguments.trace) if name]
    job = inputs[1].name, partial(judge.check, case, answer)
    return MarkingPlan(jobs=[job], inputs=inputs.copy, case=case)


def _declared_plan(arguments: argparse.Namespace, judge: Judge) -> MarkingPlan:
    if arguments.answer and arguments.trace:
        raise InputError("a declared method is judged by its trace: name one file or folder")
    for option in ("exact", "proof"):
        if getattr(arguments, option, None) is not None:
            raise InputError(f"--{option} is for the papers' models, not for a declared method")
    with contextlib.redirect_stdout(sys.stderr):
        loaded = declared.load(arguments.case, arguments.original)
    case, path = loaded.case, Path(arguments.answer or arguments.trace)
    read = [file for source in loaded.sources for file in source.surroundings.source_files()]
    caveats = [f"The declaration was loaded from {loaded.sources[0].file}."]
    if not path.is_dir():
        job = path.name, partial(declared.check_file, case, path, judge)
        return MarkingPlan(jobs=[job], inputs=[*read, path].copy, caveats=caveats)
    reasons = _contents(arguments, path, [Path(loaded.sources[0].file)])
    jobs: list[tuple[str, Marking]] = [
        (
            file.relative_to(path).as_posix(),
            partial(Skipped, reason) if reason else partial(folders.check_file, case, file, judge),
        )
        for file, reason in reasons.items()
    ]
    return MarkingPlan(jobs=jobs, inputs=[*read, *reasons].copy, heading="answer", caveats=caveats)


def _contents(
    arguments: argparse.Namespace, folder: Path, cases: list[Path]
) -> dict[Path, str | None]:
    """Each file of a folder of answers, with the reason if it is none."""
    outputs = {files.identity(x) for x in (arguments.json, arguments.html, arguments.csv) if x}
    case_files = set(map(files.identity, cases))
    reasons = {
        path: _why_not_an_answer(path, case_files)
        for path in folders.entries(folder)
        if not (files.identity(path) in outputs and marks.is_earlier_output(path))
    }
    if all(reasons.values()):
        raise InputError(f"{folder} holds no answer files")
    return reasons


def _folder_plan(arguments: argparse.Namespace, judge: Judge) -> MarkingPlan:
    if arguments.trace is not None:
        raise InputError("--trace goes with one answer: in a folder, each file holds its own trace")
    source, folder = Path(arguments.case), Path(arguments.answer)
    cases = {path: read_case(path) for path in _case_paths(source)}
    reasons = _contents(arguments, folder, list(cases))
    answers = [path for path, reason in reasons.items() if not reason]
    case = None if source.is_dir() else cases[source]
    jobs: list[tuple[Path, Marking]]
    if case is None:
        jobs = list(_jobs_by_name(cases, answers, folder, judge))
    else:
        jobs = [(path, partial(folders.check_file, case, path, judge)) for path in answers]
    jobs += [(path, partial(Skipped, reason)) for path, reason in reasons.items() if reason]
    return MarkingPlan(
        jobs=[(path.relative_to(folder).as_posix(), job) for path, job in jobs],
        inputs=[*cases, *reasons].copy,
        case=case,
        heading="answer",
    )


def _why_not_an_answer(path: Path, case_files: set[object]) -> str | None:
    # A link to the case, under a student's name, is her submission.
    if files.identity(path) in case_files and not os.path.islink(path):  # noqa: PTH114
        return "it is a case"
    if folders.is_litter(path):
        return "a file of the system's or of a tool's"
    if marks.is_earlier_output(path):
        return "the marks of an earlier run"
    for stream in (1, 2):
        with contextlib.suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(stream)):
                return "this command's output is being written to it"
    return None


def _jobs_by_name(
    cases: dict[Path, Case], answers: list[Path], folder: Path, judge: Judge
) -> Iterator[tuple[Path, Marking]]:
    """Each case with each file that is named like it, and then the files that are left."""
    answered = {path: folders.answered_cases(path, list(cases)) for path in answers}
    for source, case in cases.items():
        named = [path for path in answers if source in answered[path]]
        usable = [p for p in named if folders.has_answer_suffix(p) or folders.is_readable(case, p)]
        for path in named:
            if usable and path not in usable:
                yield path, partial(Skipped, "it holds no answer, and the case has one beside it")
            else:
                yield path, partial(folders.check_file, case, path, judge)
        if not named:
            missing = partial(Finding.without_answer, case, "no answer file has this name")
            yield folder / source.stem, missing
    for path in answers:
        if not answered[path]:
            yield path, partial(Skipped, "no case has this name")


def _solver_plan(arguments: argparse.Namespace, judge: Judge) -> MarkingPlan:
    paths = [] if arguments.case is None else _case_paths(Path(arguments.case))
    cases = list(map(read_case, paths)) or suite.cases(arguments.model or "subproblem", family=True)
    with contextlib.redirect_stdout(sys.stderr):
        solver = loading.load(arguments.function)
    if not callable(solver.found):
        raise InputError(f"{arguments.function} is not a function")
    attempt: Callable[..., Finding | Skipped] = solvers.try_solver
    if not paths:
        attempt = partial(
            solvers.try_on_suite, variants=not arguments.paper_only, family=arguments.family
        )
    around = solver.surroundings.entered
    return MarkingPlan(
        jobs=[(case.name, partial(attempt, solver.found, case, judge, around)) for case in cases],
        inputs=lambda: [*paths, *solver.surroundings.source_files()],
        case=cases[0] if len(cases) == 1 else None,
        heading="case" if len(cases) > 1 else "",
        caveats=[f"The solver was loaded from {solver.file}."],
    )


def _case_paths(source: Path) -> list[Path]:
    return folders.case_files(source, marks.is_earlier_output) if source.is_dir() else [source]
