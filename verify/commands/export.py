"""The export command: one case from a data set or a file, or the whole suite."""

import argparse
from dataclasses import replace
from pathlib import Path

from svmproblems import InputError, Problem, S3VMProblem, Subproblem, datasets, files
from svmproblems.exchange import SUFFIXES, Case, check_suffix, write_case
from svmproblems.models import MODELS
from verify.audits.verdicts import Verdict
from verify.commands import console, options
from verify.commands.runner import Command
from verify.reports import terminal
from verify.reports.record import DataSummary

# G of a hundred features is 200 MB: it is better built than stored.
_MOST_ENTRIES = 10_000_000

_EXAMPLES = """
python -m verify.export heart --out case.mat
python -m verify.export heart --model s3vm --c2 0.5 --out case.json
python -m verify.export wine.csv --label quality --classes 5 6 --model l01 --out case.npz
python -m verify.export heart --loss squared_hinge --class-weights balanced --out case.mat
python -m verify.export --suite cases/ --format npz
"""


def _add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", metavar="FILE", help=f"the case to write: {', '.join(SUFFIXES)}")
    add("--suite", metavar="DIR", help="write the suite of small cases, easy and nasty")
    add("--family", action="store_true", help="add the sibling models' cases to the suite")
    add("--format", choices=[suffix[1:] for suffix in SUFFIXES], help="of the suite (default mat)")
    add(
        "--model",
        choices=tuple(MODELS),
        help="subproblem (18), which is the default; the whole s3vm (11); or l01, the L0/1-SSVM "
        "(12), which with --norm l2 is (9). The suite has all three unless one is named",
    )
    add(
        "--step",
        type=options.number(int, may_be_zero=True),
        default=1,
        metavar="K",
        help="the step of DCA whose subproblem is posed; 0 is the labeled-only start (default 1)",
    )
    add(
        "--sigma",
        type=options.number(),
        help="a σ to suggest to your ADMM (default 0.1; for l01 C/2, or C/4 if that is near 1)",
    )
    add("--no-matrices", dest="matrices", action="store_false", help="leave out G, A, D and B")
    options.add_data(parser, optional=True)
    options.add_hyperparameters(parser)


def _run(arguments: argparse.Namespace) -> Verdict:
    if arguments.suite is not None:
        if arguments.data or arguments.out:
            raise InputError("--suite writes its own cases: name no DATA and no --out")
        siblings = (arguments.loss, arguments.norm, arguments.shape, arguments.class_weights)
        if any(siblings) or arguments.weights or arguments.penalty_factor:
            raise InputError("the suite has its own settings: for the siblings, pass --family")
        _export_suite(arguments)
    elif arguments.data and arguments.out and not (arguments.format or arguments.family):
        _export_case(arguments)
    else:
        raise InputError("name DATA and --out FILE, whose ending gives the format, or --suite DIR")
    return Verdict.PASS


def _export_suite(arguments: argparse.Namespace) -> None:
    from verify import suite

    folder, cases = Path(arguments.suite), suite.cases(arguments.model, family=arguments.family)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {folder}: {error.strerror}") from None
    paths = [folder / f"{case.name}.{arguments.format or 'mat'}" for case in cases]
    files.check_writable(*paths)
    for path, case in zip(paths, cases, strict=True):
        _write(path, case, arguments)
    console.show(
        f"Wrote {len(cases)} cases to {folder}. Save each answer under its case's name in another "
        f"folder, then:\n  python -m verify.check {folder} ANSWERS"
    )


def _export_case(arguments: argparse.Namespace) -> None:
    check_suffix(arguments.out)
    options.require_used(arguments, [arguments.model or "subproblem"])
    is_file = arguments.data.lower() not in datasets.NAMES
    files.check_writable(arguments.out, inputs=[arguments.data] * is_file)
    with console.progress() as announce:
        announce("reading the data")
        split = options.load_split(arguments)
        announce("building the case")
        problem: Problem
        if arguments.model == "l01":
            problem = options.zero_one_problem(arguments, split.dataset)
        else:
            problem = options.s3vm_problem(arguments, split)
            if arguments.model != "s3vm":
                problem = _subproblem(problem, arguments.step)
        case = Case(problem, description=arguments.command_line)
        case = _write(Path(arguments.out), case, arguments)
    said = terminal.describe(DataSummary.of_split(split, standardised=arguments.standardise))
    held = dict.fromkeys("start_*" if name.startswith("start_") else name for name in case.fields)
    said.append(f"Wrote {arguments.out}, which poses {case.title}: {', '.join(held)}")
    if arguments.matrices and not case.matrices:
        said.append(f"The matrices would have over {_MOST_ENTRIES:,} entries, and are left out.")
    console.show("\n".join([*said, f"Then: python -m verify.check {arguments.out} ANSWER"]))


def _subproblem(problem: S3VMProblem, step: int) -> Subproblem:
    import numpy as np

    import cvxmodels
    from verify.certificates.subgradients import Subdifferential
    from verify.models import rules_for

    sub = Subproblem.labeled_only(problem)
    for _ in range(step):
        w = (rules_for(problem).proposer() or cvxmodels.solve_subproblem)(sub).w
        if not np.isfinite(w).all():
            raise InputError("no point to linearise at was found: standardise, or use --step 0")
        sub = Subdifferential(problem, w).by_sign()
    return sub


def _write(path: Path, case: Case, arguments: argparse.Namespace) -> Case:
    from verify import matrices
    from verify.certificates.starts import suggested_sigma, suggested_start

    sigma = arguments.sigma or case.sigma or suggested_sigma(case.problem)
    case = replace(case, sigma=sigma, start=suggested_start(case.problem, sigma))
    if arguments.matrices and matrices.entries(case.problem) <= _MOST_ENTRIES:
        case = replace(case, matrices=matrices.paper_matrices(case.problem))
    with console.ctrl_c_raises():
        write_case(path, case)
    return case


COMMAND = Command(
    name="export",
    description="Write a problem, or a suite of them, for your own solver in any language.",
    examples=_EXAMPLES,
    usage="%(prog)s DATA --out FILE [options]\n       %(prog)s --suite DIR [options]",
    add_arguments=_add_arguments,
    run=_run,
)
