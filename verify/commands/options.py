"""Options that several commands share, and the data and problems that they describe."""

import argparse
import math
from collections.abc import Callable, Collection
from dataclasses import fields, replace
from typing import Any

from cvxmodels import backends
from svmproblems import InputError, S3VMProblem, ZeroOneProblem, datasets
from svmproblems.datasets import Dataset, ReadOptions, Split
from svmproblems.models import MODELS, Setting
from svmproblems.scaling import Scaler
from svmproblems.validation import Array
from verify.commands import weighing


def number(kind: type = float, *, may_be_zero: bool = False) -> Callable[[str], Any]:
    """An argparse type for a finite float or int that is positive, or at least not negative."""

    def parse(word: str) -> Any:
        try:
            value = kind(word)
        except ValueError:
            value = math.nan
        if not (0 < value < math.inf or (may_be_zero and value == 0)):
            noun = "whole number" if kind is int else "finite number"
            wanted = f"zero or a positive {noun}" if may_be_zero else f"a positive {noun}"
            raise argparse.ArgumentTypeError(f"must be {wanted}, not {word}")
        return value

    return parse


def add_data(parser: argparse.ArgumentParser, *, optional: bool = False) -> None:
    """DATA, how to split and scale it, and how to read it if it is a file."""
    parser.add_argument(
        "data",
        metavar="DATA",
        nargs="?" if optional else None,
        help=f"a file (CSV, text, LIBSVM, ARFF, .xlsx, .mat, .npz) or: {', '.join(datasets.NAMES)}",
    )
    add = parser.add_argument_group("data").add_argument
    add("--seed", type=number(int, may_be_zero=True), default=0, help="default 0")
    add(
        "--labeled",
        type=number(int),
        metavar="N",
        help="labels that the S3VM may see (default: the paper's count; a tenth of a file's; "
        "all of a partly labeled file's)",
    )
    add(
        "--no-standardise",
        "--no-standardize",
        dest="standardise",
        action="store_false",
        help="keep the columns' own units",
    )
    add_reading(parser)


def add_reading(parser: argparse.ArgumentParser) -> None:
    """An option for each field of ReadOptions, for every command that reads a table."""
    add = parser.add_argument_group("files (COLUMN is a name, or a number from 1)").add_argument
    add(
        "--label",
        metavar="COLUMN",
        help="the column of classes (default: the declared one, or the last)",
    )
    add("--classes", nargs=2, metavar=("A", "B"), help="keep these two classes; B is positive")
    for name, meaning in (
        ("drop", "not a feature"),
        ("keep", "a feature, though it looks like an identifier"),
        ("categorical", "encode it as 0/1 columns, whatever it holds"),
    ):
        add(
            f"--{name}",
            action="append",
            default=[],
            metavar="COLUMN",
            help=f"{meaning}; repeatable",
        )
    add("--unlabeled", metavar="MARKER", help="a label that means unlabeled, like an empty cell")
    add("--drop-missing", action="store_true", help="leave out the rows that lack a feature")
    add(
        "--header",
        action=argparse.BooleanOptionalAction,
        help="whether the first row holds names (default: told from its cells)",
    )
    add("--decimal", choices=[".", ","], metavar="MARK", help="'.' or ',', where that is ambiguous")
    add("--sheet", metavar="NAME", help="the sheet of a workbook that has several tables")


def add_hyperparameters(parser: argparse.ArgumentParser) -> None:
    """An option for each setting. One that is not given is None, and the model's default holds."""
    for model in (MODELS["s3vm"], MODELS["l01"]):
        group = parser.add_argument_group(model.title())
        for setting in model.settings:
            _add_setting(group.add_argument, setting, model.default(setting.name))
    weighing.add_arguments(parser)


def _add_setting(add: Callable[..., Any], setting: Setting, default: Any) -> None:
    if setting.kind == "flag":
        spellings = ("--unpenalised-intercept", "--unpenalized-intercept")
        add(*spellings, dest=setting.name, action="store_const", const=False, help=setting.meaning)
        return
    amount = {"type": number(may_be_zero=setting.may_be_zero)}
    how: dict[str, dict[str, Any]] = {
        "weight": amount,
        "number": amount,
        "band": {**amount, "nargs": 2, "metavar": ("LOW", "HIGH")},
        "choice": {"choices": tuple(setting.choices)},
    }
    default = " ".join(f"{x:g}" for x in default) if setting.kind == "band" else default
    said = setting.meaning if default is None else f"{setting.meaning} (default {default})"
    add(f"--{setting.name}", **how[setting.kind], help=said)


def add_judging(
    parser: argparse.ArgumentParser, *, time_limit: float | str, solver_option: str = "--solver"
) -> None:
    """`time_limit` is the default, or words for one that the command works out from None."""
    add = parser.add_argument_group("judging").add_argument
    add(
        solver_option,
        dest="solver",
        type=str.upper,
        choices=backends.QP_SOLVERS,
        default="CLARABEL",
        help="the reference's solver (default %(default)s)",
    )
    add(
        "--tolerance",
        type=number(),
        default=1e-6,
        help="the relative gap that passes (default %(default)s)",
    )
    add(
        "--time-limit",
        type=number(may_be_zero=True),
        default=None if isinstance(time_limit, str) else time_limit,
        metavar="SECONDS",
        help=f"time for the CVXPY references (default {time_limit})",
    )
    add(
        "--exact",
        type=number(may_be_zero=True),
        metavar="SECONDS",
        help="also search this long, or until Ctrl-C, for a verified bound on each global optimum",
    )


def read_options(arguments: argparse.Namespace) -> ReadOptions:
    given = {field.name: getattr(arguments, field.name, None) for field in fields(ReadOptions)}
    typed: dict[str, Any] = {n: tuple(v) if isinstance(v, list) else v for n, v in given.items()}
    return ReadOptions(**typed)


def load_split(arguments: argparse.Namespace) -> Split:
    return load_with_units(arguments)[0]


def load_with_units(arguments: argparse.Namespace) -> tuple[Split, tuple[Array, Array] | None]:
    """With the columns' means and scales in the source, if they were standardised."""
    data = datasets.load(arguments.data, read_options(arguments))
    weighing.require_features(data, dict(getattr(arguments, "penalty_factor", ())))
    units = None
    if arguments.standardise:
        scaler = Scaler.fit(data.X)
        data, units = replace(data, X=scaler.transform(data.X)), (scaler.mean, scaler.scale)
    return datasets.split(data, arguments.labeled, arguments.seed), units


def given_settings(arguments: argparse.Namespace, model: str) -> dict[str, Any]:
    values = {each.name: getattr(arguments, each.name) for each in MODELS[model].settings}
    return {name: value for name, value in values.items() if value is not None}


def require_used(arguments: argparse.Namespace, models: Collection[str]) -> None:
    """Refuse a sibling's option where its model is not posed, lest it seem to have been judged."""
    posed = {each.name for key in models for each in MODELS[key].settings}
    for model in MODELS.values():
        for each in model.settings:
            if each.since > 1 and each.name not in posed and getattr(arguments, each.name):
                raise InputError(f"--{each.name} is not a setting of {MODELS[min(models)].title()}")
    if arguments.penalty_factor and "lam1" not in posed:
        raise InputError("--penalty-factor applies to the S3VM alone")


def s3vm_problem(arguments: argparse.Namespace, split: Split) -> S3VMProblem:
    settings = given_settings(arguments, "s3vm")
    problem = split.s3vm_problem(class_weights=arguments.class_weights, **settings)
    factors = dict(arguments.penalty_factor)
    return weighing.with_factors(problem, split.dataset, factors) if factors else problem


def zero_one_problem(arguments: argparse.Namespace, data: Dataset) -> ZeroOneProblem:
    settings = given_settings(arguments, "l01")
    return data.zero_one_problem(class_weights=arguments.class_weights, **settings)
