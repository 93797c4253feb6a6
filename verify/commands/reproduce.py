"""The command that reruns the papers' experiments."""

import argparse
import contextlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from svmproblems import InputError, MissingExtraError, datasets, files
from svmproblems.datasets import Dataset, ReadOptions
from verify.audits.display import counted
from verify.audits.verdicts import Verdict
from verify.commands import console, options, output
from verify.commands.runner import Command
from verify.reports import markdown, terminal
from verify.reports.record import DataSummary, Report, Section

_PARTS = ("defaults", "baselines", "grid", "zero-one")
_TRIALS, _QUICK_TRIALS = 100, 3
_TRIALS_PER_ZERO_ONE_TRIAL = 5
_FIGURES = ("figure1.png", "figure2.png")
_SCOPE = (
    "The verdict is on the audits of the first trial's fits. It does not say that a published "
    "figure was reached."
)


def _add_arguments(parser: argparse.ArgumentParser) -> None:
    count = options.number(int)
    parser.add_argument(
        "data",
        metavar="DATA",
        nargs="*",
        help=f"fully labeled two-class files, or any of {', '.join(datasets.NAMES)} (default: all)",
    )
    options.add_reading(parser)
    add = parser.add_argument_group("experiments").add_argument
    add(
        "--trials",
        type=count,
        metavar="N",
        help=f"splits of each set (default {_TRIALS}); the L0/1 experiments take a fifth of them",
    )
    add("--seed", type=options.number(int, may_be_zero=True), default=0, help="of the first trial")
    add(
        "--only",
        action="append",
        choices=_PARTS,
        help="run this part and the defaults, and no other; may be repeated",
    )
    add(
        "--quick",
        action="store_true",
        help=f"{_QUICK_TRIALS} trials, on the sets that need no download or extra",
    )
    group = parser.add_argument_group("running")
    where = group.add_mutually_exclusive_group().add_argument
    where("--jobs", type=count, default=1, metavar="N", help="worker processes (default 1)")
    where("--scheduler", metavar="ADDRESS", help="run on this Dask cluster (the 'dask' extra)")
    add = group.add_argument
    add("--journal", metavar="FILE", help="keeps finished trials (default: in the cache folder)")
    add("--fresh", action="store_true", help="run the trials that the journal holds again")
    add = output.add_arguments(parser).add_argument
    add("--csv", metavar="FILE", help="write every figure, a row for each set and method")
    add("--markdown", metavar="FILE", help="write the tables as Markdown")
    add("--figures", metavar="FOLDER", help=f"write {' and '.join(_FIGURES)} into this folder")


def _run(arguments: argparse.Namespace) -> Verdict:
    journal_path = Path(arguments.journal or datasets.cache_folder() / "trials.sqlite")
    pictures = _picture_paths(arguments.figures)
    inputs = [journal_path, *(name for name in arguments.data if name not in datasets.NAMES)]
    output.check_paths(arguments, arguments.csv, arguments.markdown, *pictures, inputs=inputs)

    with console.progress() as stage:
        stage("reading the data")
        quick = [name for name in datasets.NAMES if name not in datasets.ON_DEMAND]
        sources = arguments.data or (quick if arguments.quick else datasets.NAMES)
        sets, left_out = _load(sources, options.read_options(arguments))

        from verify.experiments import figures, runner, spot_checks, trials
        from verify.experiments.journal import Journal
        from verify.experiments.summary import summarise
        from verify.experiments.tables import Tables

        count = arguments.trials or (_QUICK_TRIALS if arguments.quick else _TRIALS)
        plan = trials.TrialPlan(
            trials=count,
            zero_one_trials=max(1, count // _TRIALS_PER_ZERO_ONE_TRIAL),
            seed=arguments.seed,
            parts=arguments.only or _PARTS,
        )
        try:
            journal = Journal(journal_path)
        except InputError:
            if arguments.journal:
                raise
            journal = Journal(None)
            left_out.append(f"No trial was kept for a later run: {journal_path} cannot be written.")
        stage("running the first trial")
        has_workers = arguments.jobs > 1 or arguments.scheduler is not None
        with console.ctrl_c_raises() if has_workers else contextlib.nullcontext():
            results = runner.run(
                sets,
                plan,
                journal,
                fresh=arguments.fresh,
                workers=arguments.jobs,
                scheduler=arguments.scheduler,
                progress=stage,
            )
        stage("auditing the first trial's fits")
        audits = spot_checks.section(sets.values(), plan)
        drawn = tuple(figures.sections(plan.seed))

    tables = Tables(sets, summarise(results.measurements))
    shown = drawn if sets.keys() & datasets.GENERATED else ()
    reused = f"The journal gave {counted(results.reused, 'fit')}; --fresh runs every fit again."
    report = Report(
        command=arguments.command_line,
        sections=(*_as_read(sets), *tables.sections(), *shown, audits),
        title="The experiments of Sun and Qu, run again beside their published figures and other "
        "classifiers.",
        meaning="A pass means that the first trial's fit on each set is stationary.",
        seed=plan.seed,
        caveats=(*left_out, *[reused][: results.reused], _SCOPE),
    )
    verdict = output.publish(report, arguments)
    with console.ctrl_c_raises():
        if arguments.csv is not None:
            files.write_csv(arguments.csv, tables.csv_rows())
        if arguments.markdown is not None:
            files.write_text(arguments.markdown, markdown.render(report))
        for path, with_surfaces in zip(pictures, (False, True), strict=False):
            figures.save(drawn, path, with_surfaces=with_surfaces)
    return verdict


def _picture_paths(folder: str | None) -> list[Path]:
    if folder is None:
        return []
    try:
        Path(folder).mkdir(exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {folder}: {error.strerror}") from None
    return [Path(folder) / name for name in _FIGURES]


def _load(sources: Sequence[str], reading: ReadOptions) -> tuple[dict[str, Dataset], list[str]]:
    """The sets that can be had, and for each of the others a sentence that says how to get it."""
    sets, left_out = {}, []
    paths = [source for source in sources if source.lower() not in datasets.NAMES]
    for source in sources:
        try:
            # Beside files, a named set is spared their options. Alone, it refuses them.
            dataset = datasets.load(source, reading if source in paths or not paths else None)
        except (datasets.UnavailableError, MissingExtraError) as error:
            left_out.append(f"Left out: {error}")
            continue
        if source in paths:
            # Under its path, a file can be mistaken neither for a paper's set nor for another file.
            dataset = replace(dataset, name=source)
        if not dataset.y.all() or not len(datasets.split(dataset).unlabeled):
            raise InputError(f"{source} needs a label in every row, and three rows, to be scored")
        sets[dataset.name] = dataset
    if not sets:
        raise InputError(f"no data set is available. {' '.join(left_out)}")
    for sentence in left_out:
        console.complain(sentence)
    return sets, left_out


def _as_read(sets: dict[str, Dataset]) -> list[Section]:
    """What every other command says of a file before it uses it."""
    splits = [
        datasets.split(data) for name, data in sets.items() if name.lower() not in datasets.NAMES
    ]
    summaries = [DataSummary.of_split(split, standardised=True) for split in splits]
    notes = tuple(line for summary in summaries for line in terminal.describe(summary))
    return [Section(title="Files as they were read", notes=notes)] if notes else []


COMMAND = Command(
    name="reproduce",
    description="Rerun the DCA paper's experiments (Tables 1 to 3, Figures 1 and 2) beside its "
    "published figures and other classifiers, and test the L0/1-SSVM on flipped labels. "
    "An interrupted run resumes when it is started again.",
    examples="""
        python -m verify.reproduce --quick
        python -m verify.reproduce --only defaults
        python -m verify.reproduce --jobs 2 --csv all.csv --markdown all.md --figures figures
        python -m verify.reproduce heart mydata.csv --trials 20 --only baselines
    """,
    add_arguments=_add_arguments,
    run=_run,
)
