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
from svmproblems.validation import Array
from verify.commands.compare.job import Findings, Job, s3vm_settings
from verify.reports.record import Run, Section

_WEIGHTS = {"s3vm": ("c1", "c2", "lam", "lam1"), "l01": ("c",)}
_SHAPE = ("surface", "penalty", "balance")


class _Default:
    """Marks an option's default, so that `--c1 1` can be told from no option."""


def mark_defaults(parser: argparse.ArgumentParser) -> None:
    for name in (*_WEIGHTS["s3vm"], *_WEIGHTS["l01"], *_SHAPE):
        value = parser.get_default(name)
        parser.set_defaults(**{name: type("Default", (type(value), _Default), {})(value)})


def _given(arguments: argparse.Namespace, names: tuple[str, ...]) -> dict[str, Any]:
    values = {name: getattr(arguments, name) for name in names}
    return {name: value for name, value in values.items() if not isinstance(value, _Default)}


def weights_were_set(arguments: argparse.Namespace) -> bool:
    return bool(_given(arguments, _WEIGHTS["l01" if arguments.model == "l01" else "s3vm"]))


def by_estimator(job: Job) -> Findings:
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
        model = estimators.QuadraticS3VM(**_given(arguments, _SHAPE), **common)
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
    run = Run(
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
    return Findings(section, values, audit)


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
