"""The compare command: its options, and the order of its work."""

import argparse
from dataclasses import replace
from pathlib import Path

from cvxmodels import backends
from svmproblems import datasets
from verify.audits.verdicts import Verdict
from verify.commands import console, options, output, proofs
from verify.commands.compare import limits, predictions
from verify.commands.compare.job import Compared, Comparison, ReferenceAccount
from verify.commands.runner import Command
from verify.reports import about
from verify.reports.record import DataSummary, Report

_EXAMPLES = """
python -m verify.compare heart
python -m verify.compare sonar --model s3vm --seed 3 --solver SCS
python -m verify.compare iris --exact 10 --json report.json
python -m verify.compare heart --sgs-max-iterations 5
python -m verify.compare heart --penalty scad --loss squared_hinge --norm l2
python -m verify.compare wine.csv --label quality --classes 5 6 --drop id
python -m verify.compare survey.xlsx --unlabeled '?' --predictions labels.csv
"""


def _add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model", choices=("s3vm", "l01", "both"), default="both", help="default %(default)s"
    )
    options.add_data(parser)
    options.add_hyperparameters(parser)
    add = parser.add_argument_group("our solvers").add_argument
    add(
        "--sgs-max-iterations",
        type=options.number(int),
        metavar="N",
        help="sGS-ADMM's iteration limit on each subproblem",
    )
    add(
        "--sgs-time-limit",
        type=options.number(),
        metavar="SECONDS",
        help=f"time for DCA with sGS-ADMM (default {limits.SGS_SECONDS:g})",
    )
    add(
        "--l01-max-iterations",
        type=options.number(int),
        metavar="N",
        help="the L0/1 ADMM's iteration limit (default: by the problem's size)",
    )
    count = options.number(int, may_be_zero=True)
    add("--restarts", type=count, default=0, metavar="N", help="more DCA runs; the lowest F wins")
    add("--anneal", type=count, default=0, metavar="N", help="DCA runs in which c2 rises first")
    add(
        "--effort",
        type=options.number(may_be_zero=True),
        default=1.0,
        help="work for the L0/1 search after its ADMM (default %(default)s)",
    )
    options.add_judging(parser, time_limit=str(limits.REFERENCES))
    proofs.add_argument(outputs := output.add_arguments(parser))
    outputs.add_argument(
        "--predictions",
        metavar="FILE",
        help="write each row's label as CSV: by the classifier, or by the model if you set weights",
    )


def _run(arguments: argparse.Namespace) -> Verdict:
    is_file = arguments.data.lower() not in datasets.NAMES
    outputs = [x for path in _proof_paths(arguments).values() for x in proofs.with_companions(path)]
    inputs, proved = [Path(arguments.data)] * is_file, proofs.ProofFiles(arguments.tolerance)
    output.check_paths(arguments, arguments.predictions, *outputs, inputs=inputs)
    posed = ["s3vm", "l01"] if arguments.model == "both" else [arguments.model]
    options.require_used(arguments, posed)
    backends.require(arguments.solver)
    with console.progress() as announce:
        announce("reading the data")
        split, units = options.load_with_units(arguments)
        s3vm = None if arguments.model == "l01" else options.s3vm_problem(arguments, split)
        large = limits.is_large(s3vm or split.dataset.zero_one_problem())
        account = ReferenceAccount(limits.REFERENCES.seconds(arguments.time_limit, large=large))
        found, predictor = _compare(Comparison(arguments, split, announce, account, proved))
    proved.write()
    report = Report(
        command=arguments.command_line,
        sections=tuple(each.section for each in found),
        title=f"Our solvers on {split.dataset.name}: their answers and their steps, judged by "
        "certificates and against CVXPY.",
        meaning=about.meaning(posed),
        data=replace(DataSummary.of_split(split, standardised=arguments.standardise), units=units),
        seed=arguments.seed,
        caveats=(
            *(caveat for each in found for caveat in each.caveats),
            *account.caveats(),
            *proved.caveats,
        ),
    )
    if arguments.predictions is None:
        return output.publish(report, arguments)
    if not predictor.fit or report.verdict is Verdict.FAIL:
        why = "a check failed" if predictor.fit else "their fit did not pass"
        withheld = f"No predictions were written to {arguments.predictions}: {why}."
        return output.publish(replace(report, caveats=(*report.caveats, withheld)), arguments)
    verdict = output.publish(report, arguments)
    with console.ctrl_c_raises():
        predictions.write(arguments.predictions, split.dataset, predictor.decision_values)
    return verdict


def _proof_paths(arguments: argparse.Namespace) -> dict[str, Path]:
    """By model."""
    if arguments.proof is None:
        return {}
    path = Path(arguments.proof)
    both = {"s3vm": path, "l01": path.parent / f"{path.stem}.l01.json"}
    return both if arguments.model == "both" else {arguments.model: path}


def _compare(job: Comparison) -> tuple[list[Compared], Compared]:
    """All the findings, and those whose fit would give the predictions."""
    job.announce("loading the solvers (the first run compiles them)")
    from algorithms.blas import single_thread
    from verify.commands.compare import models

    arguments, found, paths = job.arguments, [], _proof_paths(job.arguments)
    with single_thread():
        if arguments.model != "l01":
            later = (1 - limits.S3VM_SHARE) * job.seconds() * (arguments.model == "both")
            found += models.s3vm(replace(job, reserve=later, proof=paths.get("s3vm")))
        if arguments.model != "s3vm":
            found += models.zero_one(replace(job, proof=paths.get("l01")))
        if arguments.predictions is None:
            return found, found[0]
        job.leave_out(*predictions.unfollowed(arguments))
        if not predictions.come_from_the_classifier(arguments):
            return found, found[0]
        predictor = predictions.by_estimator(job)
    return [*found, predictor], predictor


COMMAND = Command(
    name="compare",
    usage="%(prog)s DATA [options]",
    description="Run both papers' solvers on a data set, and judge every answer and every step "
    "against certificates and CVXPY.",
    examples=_EXAMPLES,
    add_arguments=_add_arguments,
    run=_run,
)
