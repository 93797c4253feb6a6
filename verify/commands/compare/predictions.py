"""The label found for each row, in the order of the user's file, and the fit that gives it."""

import argparse
import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

import verify
from svmproblems import files
from svmproblems.datasets import Dataset
from svmproblems.models import MODELS
from svmproblems.validation import Array
from verify.commands import options
from verify.commands.compare.job import Compared, Comparison, s3vm_settings
from verify.reports.record import RunRow, Section


def weights_were_set(arguments: argparse.Namespace) -> bool:
    model = MODELS["l01" if arguments.model == "l01" else "s3vm"]
    given = options.given_settings(arguments, model.key)
    return any(each.kind == "weight" and each.name in given for each in model.settings)


def by_estimator(job: Comparison) -> Compared:
    """Fit the classifier, whose weights suit the data, and judge that fit like any other."""
    job.announce("fitting the classifier for the predictions")
    from sklearn.exceptions import ConvergenceWarning

    from algorithms import estimators, solve_subproblem

    arguments, split, data = job.arguments, job.split, job.split.dataset
    common = {"standardise": arguments.standardise, "unlabeled": 0, "random_state": arguments.seed}
    y, supervised = data.y.copy(), arguments.model == "l01"
    model: Any
    if supervised:
        model = estimators.ZeroOneSVM(effort=arguments.effort, **common)
    else:
        given = options.given_settings(arguments, "s3vm")
        given.pop("penalise_intercept", None)
        model = estimators.QuadraticS3VM(**given, **common)
        y[split.unlabeled] = 0
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the audit says so
        model.fit(data.X, y)
    problem, fit, name = model.problem_, model.result_, type(model).__name__
    values = model.decision_function(data.X)
    signs = predicted_signs(values)

    job.announce("judging the classifier's fit")
    audit = verify.audit(problem, fit, inner_solver=solve_subproblem, **job.judging(1.0))
    audit = replace(job.charged(audit), subject=f"The fit of {name}")
    if supervised:
        settings = {"labeled": problem.n_rows, "c": problem.c}
        error: float | None = float(np.mean((signs != y)[y != 0]))
    else:
        settings, error = s3vm_settings(problem), split.error(signs[split.unlabeled])
    run = RunRow(
        task="predict",
        solver=name,
        ours=True,
        status=fit.status,
        seconds=fit.seconds,
        objective=audit.objective,
        error=error,
        nonzeros=int(np.count_nonzero(fit.coefficients if supervised else fit.w)),
    )
    section = Section(
        title="The classifier for the predictions",
        settings=settings,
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
