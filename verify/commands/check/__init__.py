"""The check command: its options, and which of its uses they ask for."""

import argparse
from pathlib import Path

from svmproblems import InputError
from svmproblems.models import MODELS
from verify.audits.verdicts import Verdict
from verify.commands import options, output, proofs
from verify.commands.runner import Command

_USAGE = """%(prog)s CASE ANSWER [--trace FILE] [options]
       %(prog)s CASE_OR_FOLDER FOLDER [options]
       %(prog)s FILE.py:NAME TRACE_OR_FOLDER [--original NAME] [options]
       %(prog)s --solver MODULE:FUNCTION [CASE_OR_FOLDER] [options]"""

_EXAMPLES = """
python -m verify.check case.mat answer.mat
python -m verify.check case.npz w.txt --trace iterates.npz
python -m verify.check case.mat submissions/ --csv marks.csv
python -m verify.check suite/ answers/
python -m verify.check model.py:lasso trace.mat
python -m verify.check --solver my_solver:solve
python -m verify.check l01.json answer.json --exact 10
"""


def _add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "case",
        metavar="CASE",
        nargs="?",
        help="a .mat, .npz or .json case, a folder of them, or FILE.py:NAME of a Splitting or a "
        "DCProgram",
    )
    add(
        "answer",
        metavar="ANSWER",
        nargs="?",
        help="a .mat, .npz, .npy, .json or text file, or a folder of them",
    )
    add("--trace", metavar="FILE", help="the iterates, if they are not in ANSWER")
    add(
        "--original",
        metavar="NAME",
        help="the CVXPY problem in FILE.py that the splitting should have the same optimum as",
    )
    add(
        "--solver",
        dest="function",
        metavar="MODULE:FUNCTION",
        help="run this Python solver (or FILE.py:FUNCTION) on CASE, or else on the suite",
    )
    add("--model", choices=tuple(MODELS), help="the suite's part for --solver (default subproblem)")
    choose = parser.add_mutually_exclusive_group().add_argument
    choose("--paper-only", action="store_true", help="skip the suite's variants of the model")
    choose(
        "--family",
        action="store_true",
        help="the function follows every setting of the problem that it takes, and accepts "
        "vectors of costs and slopes: try it on the suite's sibling models too",
    )
    options.add_judging(parser, time_limit=60.0, solver_option="--reference")
    proofs.add_argument(outputs := output.add_arguments(parser))
    outputs.add_argument(
        "--csv", metavar="FILE", help="write the table of verdicts (a workbook, if FILE is .xlsx)"
    )


def _run(arguments: argparse.Namespace) -> Verdict:
    if arguments.function is None:
        if arguments.answer is None and not (arguments.case and arguments.trace):
            raise InputError("name a CASE and an ANSWER, or a --solver MODULE:FUNCTION")
    elif arguments.original:
        raise InputError("--original goes with a declared splitting, not with --solver")
    elif arguments.answer or arguments.trace:
        raise InputError("--solver gives the answers: name no ANSWER and no --trace")
    if arguments.model and arguments.case:
        raise InputError("--model chooses from the suite: a case says which model it poses")
    if (arguments.paper_only or arguments.family) and arguments.case:
        option = "--family" if arguments.family else "--paper-only"
        raise InputError(f"{option} chooses from the suite: every case that you name is judged")
    if arguments.proof and (arguments.answer is None or Path(arguments.answer).is_dir()):
        raise InputError("--proof goes with one CASE and one ANSWER file")

    from verify.commands.check import work

    return work.run(arguments)


COMMAND = Command(
    name="check",
    description="Judge your own solver's answer or trace and, if it is wrong, say where.",
    examples=_EXAMPLES,
    usage=_USAGE,
    add_arguments=_add_arguments,
    run=_run,
)
