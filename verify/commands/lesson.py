"""Open the lesson in a browser."""

import argparse
import importlib.util
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from svmproblems import InputError, MissingExtraError
from verify.audits.verdicts import Verdict
from verify.commands import console, options, runner

_COPY = "svmverify_lesson.py"
_HIGHEST_PORT = 65535


def _add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the notebook").add_argument
    add("--edit", action="store_true", help="open your own copy, which is made if there is none")
    add("--copy", type=Path, metavar="FILE", help=f"where that copy is kept (default {_COPY})")
    add("--port", type=options.number(int), help="on 127.0.0.1 (default: a free one)")
    add("--no-browser", action="store_true", help="print the address and open nothing")
    options.add_data(parser, optional=True)


def _run(arguments: argparse.Namespace) -> Verdict:
    if not all(map(importlib.util.find_spec, ("marimo", "anywidget"))):
        raise MissingExtraError("The lesson", "lesson")
    from verify.lesson import own_data, server

    if arguments.port is not None:
        if arguments.port > _HIGHEST_PORT:
            raise InputError(f"--port must be at most {_HIGHEST_PORT}, not {arguments.port}")
        server.require_free(arguments.port)
    data = None
    if arguments.data is not None:
        from verify.reports import record, terminal

        # The scene standardises the two columns that it fits, and draws them in their own units.
        split = options.load_split(argparse.Namespace(**vars(arguments) | {"standardise": False}))
        summary = record.DataSummary.of_split(split, standardised=arguments.standardise)
        console.show("\n".join(terminal.describe(summary)))
        data = own_data.OwnData.of(split, arguments.seed, standardise=arguments.standardise)
    copy = None
    if arguments.edit or arguments.copy is not None:
        copy = arguments.copy or Path(_COPY)
        made = server.make_copy(copy)
        console.show(f"Copied the lesson to {copy}." if made else f"Opening your earlier {copy}.")
    console.show("Press Ctrl-C to stop the lesson.")
    with console.ctrl_c_raises(), _unwinding_when_terminated(), own_data.handed_over(data):
        server.serve(copy, port=arguments.port, browser=not arguments.no_browser)
    return Verdict.PASS


class _Terminated(BaseException):
    pass


def _terminate(*_: object) -> None:
    raise _Terminated


@contextmanager
def _unwinding_when_terminated() -> Iterator[None]:
    """`kill` and a closed terminal end the process only once the copy of her data is deleted."""
    handlers: dict[int, Any] = {signal.SIGTERM: _terminate}
    if hasattr(signal, "SIGHUP"):
        # While it runs, the server takes SIGTERM over, and shuts down in good order.
        handlers[signal.SIGHUP] = lambda *_: signal.raise_signal(signal.SIGTERM)
    ours = [number for number in handlers if signal.getsignal(number) == signal.SIG_DFL]
    for number in ours:
        signal.signal(number, handlers[number])
    try:
        yield
    except _Terminated:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTERM)
    finally:
        for number in ours:
            signal.signal(number, signal.SIG_DFL)


COMMAND = runner.Command(
    name="lesson",
    description="Open an interactive lesson on DC programming and both papers' solvers. It is "
    "served to this computer only, and needs no network. Scene 3 fits two columns of DATA.",
    examples="""
        python -m verify.lesson
        python -m verify.lesson flowers.csv --label species --classes setosa virginica
        python -m verify.lesson --edit
    """,
    add_arguments=_add_arguments,
    run=_run,
)
