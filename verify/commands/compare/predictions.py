"""The label found for each row, in the order of the user's file, and the fit that gives it."""

import argparse
import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from svmproblems import files
from svmproblems.datasets import Dataset
from svmproblems.models import MODELS
from svmproblems.quadric import is_nonzero
from svmproblems.validation import Array
from verify.commands import options
from verify.commands.compare.job import Compared, Comparison, shown_settings
from verify.reports import about
from verify.reports.record import RunRow, Section


def _model(arguments: argparse.Namespace) -> str:
    return "l01" if arguments.model == "l01" else "s3vm"


def _classifier(arguments: argparse.Namespace) -> Any:
    from algorithms import estimators

    if _model(arguments) == "l01":
        return estimators.ZeroOneSVM(effort=arguments.effort)
    return estimators.QuadraticS3VM()


def _beyond_the_classifier(arguments: argparse.Namespace) -> list[str]:
    taken = _classifier(arguments).get_params()
    names = [x for x in options.given_settings(arguments, _model(arguments)) if x not in taken]
    names += [x for x in ("weights", "class_weights", "penalty_factor") if getattr(arguments, x)]
    return [f"--{name.replace('_', '-')}" for name in names]


def come_from_the_classifier(arguments: argparse.Namespace) -> bool:
    """It picks its own weights, so it serves only where none is given and it follows the rest."""
    given = options.given_settings(arguments, _model(arguments))
    weights = {each.name for each in MODELS[_model(arguments)].settings if each.kind == "weight"}
    return not (weights & set(given) or _beyond_the_classifier(arguments))


def unfollowed(arguments: argparse.Namespace) -> Iterator[str]:
    """What a user could wrongly believe about the predictions."""
    if beyond := _beyond_the_classifier(arguments):
        yield (
            "The predictions are those of the model that was compared, at its weights: "
            f"the classifier does not take {', '.join(beyond)}."
        )
    if arguments.model == "both" and (other := options.given_settings(arguments, "l01")):
        names = ", ".join(f"--{name}" for name in other)
        yield f"The predictions are the S3VM's. For those that follow {names}, add --model l01."


def by_estimator(job: Comparison) -> Compared:
    """Fit the classifier, whose weights suit the data, and judge that fit like any other."""
    job.announce("fitting the classifier for the predictions")
    from sklearn.exceptions import ConvergenceWarning

    from algorithms import solve_subproblem

    arguments, split, data = job.arguments, job.split, job.split.dataset
    common = {"standardise": arguments.standardise, "unlabeled": 0, "random_state": arguments.seed}
    y, supervised = data.y.copy(), arguments.model == "l01"
    given = options.given_settings(arguments, _model(arguments))
    model = _classifier(arguments).set_params(**given, **common)
    if not supervised:
        y[split.unlabeled] = 0
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the audit says so
        model.fit(data.X, y)
    problem, fit, name = model.problem_, model.result_, type(model).__name__
    values = model.decision_function(data.X)
    signs = predicted_signs(values)

    job.announce("judging the classifier's fit")
    audit = job.audit(problem, fit, 1.0, inner_solver=solve_subproblem)
    audit = replace(audit, subject=f"The fit of {name}")
    if supervised:
        error: float | None = float(np.mean((signs != y)[y != 0]))
    else:
        error = split.error(signs[split.unlabeled])
    run = RunRow(
        task="predict",
        solver=name,
        ours=True,
        status=fit.status,
        seconds=fit.seconds,
        objective=audit.objective,
        error=error,
        nonzeros=int(is_nonzero(fit.coefficients if supervised else fit.w).sum()),
    )
    section = Section(
        title="The classifier for the predictions",
        papers=about.PAPERS_OF_MODEL[_model(arguments)],
        settings=shown_settings(problem),
        audits=(audit,),
        runs=(run,),
        error_on="training" if supervised else "unlabeled",
    )
    return Compared(section, values, audit)


def predicted_signs(decision_values: Array) -> Array:
    return np.where(decision_values > 0, 1.0, -1.0)


def write(path: files.PathLike, data: Dataset, decision_values: Array) -> None:
    files.write_csv(path, _rows(data, decision_values))


def _rows(data: Dataset, decision_values: Array) -> Iterator[tuple[object, ...]]:
    """Rows that were left out stay, empty, so that the columns can be pasted beside the data."""
    names = {-1: data.class_names[0], 0: "", 1: data.class_names[1]}
    found = zip(data.y, decision_values.tolist(), predicted_signs(decision_values), strict=True)
    yield "row", "given", "decision_value", "predicted"
    for number, kept in enumerate([True] * data.n_rows if data.kept is None else data.kept, 1):
        if kept:
            given, value, sign = next(found)
            yield number, names[given], value, names[sign]
        else:
            yield number, "", "", ""
