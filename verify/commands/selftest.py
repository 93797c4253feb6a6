"""The selftest command: planted bugs must be caught, placed and named; right answers must pass."""

import argparse
from dataclasses import replace
from typing import TYPE_CHECKING

from verify.audits.display import counted
from verify.audits.verdicts import Audit, Check, Verdict
from verify.commands import console, output
from verify.commands.runner import Command
from verify.reports.record import Cell, Report, Section, Table

if TYPE_CHECKING:
    from verify.mutants.trials import Trial

_WHOSE = "A place that starts with L0/1 is in Yang and Gao's paper, and any other in Sun and Qu's."


def _add_arguments(parser: argparse.ArgumentParser) -> None:
    output.add_arguments(parser)


def _run(arguments: argparse.Namespace) -> Verdict:
    from verify.mutants import trials
    from verify.mutants.catalogue import BUGS, UNRUNNABLE
    from verify.mutants.controls import CONTROLS
    from verify.reports import finding_tables

    output.check_paths(arguments)
    tried, controls = [], []
    with console.progress() as announce:
        for bug in BUGS:
            announce(bug.name)
            tried.append(trials.run(bug))
        for control in CONTROLS:
            announce(control.name)
            controls.append((control.name, control.run()))

    header = ("bug", "place", "caught by", "blamed", "named")
    wrong = [trial.bug.name for trial in tried if trial.finding.verdict is not Verdict.FAIL]
    misplaced = [trial.bug.name for trial in tried if not trial.is_placed]
    misnamed = [trial.bug.name for trial in tried if not trial.is_named]
    rejected = [name for name, finding in controls if not finding]
    notes = [f"{place} cannot run as printed: it {why}." for place, why in UNRUNNABLE.items()]
    if arguments.verbose:
        notes += [f"{t.bug.place}: {t.bug.printed}. Right: {t.bug.correct}." for t in tried]
    checks = (
        _none_of(f"of {len(tried)} planted bugs, not caught", wrong, "planted bug was missed"),
        _none_of("blamed on the wrong block", misplaced, "bug was blamed on the wrong block"),
        _none_of("not named, or named wrongly", misnamed, "bug lacks its right name"),
        _none_of(
            f"of {len(controls)} right answers, not passed", rejected, "right answer was refused"
        ),
    )
    tested = f"{counted(len(tried), 'planted bug')} and {counted(len(controls), 'right answer')}"
    sections = (
        Section(
            title="Planted bugs (* as a paper prints it)",
            tables=(Table("", header, list(map(_row, tried))),),
            notes=(_WHOSE, *notes),
            papers=("SQ", "YG"),
        ),
        Section(title="Right but different", tables=(finding_tables.table_of("answer", controls),)),
        Section(title="Summary", audits=(Audit(subject=f"The judge, on {tested}", checks=checks),)),
    )
    report = Report(
        command=arguments.command_line,
        sections=sections,
        title=f"A test of svmverify's own checks, on {tested}.",
        meaning="A pass means that every bug was caught and named, and every right answer passed.",
    )
    return output.publish(report, arguments)


def _none_of(name: str, culprits: list[str], fault: str) -> Check:
    check = Check.at_most(name, "", len(culprits), 0, "; ".join(culprits))
    return replace(check, said=f"{'at least one' if culprits else 'no'} {fault}")


def _row(trial: "Trial") -> tuple[Cell, ...]:
    bug, departure = trial.bug, trial.finding.departure
    blamed = f"{departure.block}, iteration {departure.iteration}" if departure else None
    return (
        bug.name + " *" * bug.misprint,
        bug.place,
        trial.caught_by.name if trial.caught_by else "NOT CAUGHT",
        blamed if trial.is_placed else f"WRONG: {blamed}",
        ("yes" if trial.finding.slips else None) if trial.is_named else "NO",
    )


COMMAND = Command(
    name="selftest",
    description="Show that the checks catch planted bugs, the papers' misprints among them, "
    "and that they pass right answers.",
    examples="python -m verify.selftest\npython -m verify.selftest -v --html selftest.html",
    add_arguments=_add_arguments,
    run=_run,
)
