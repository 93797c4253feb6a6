"""Output that survives any console or pipe, progress on a terminal, and Ctrl-C."""

import functools
import os
import shutil
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from typing import Any, TextIO

from svmproblems import InputError
from svmproblems.global_results import GlobalProgress
from verify.reports.text import printable

Announce = Callable[[str], None]

_REDRAW_SECONDS = 0.25


def encoding(stream: TextIO | None = None) -> str:
    return getattr(stream or sys.stdout, "encoding", None) or "utf-8"


def show(text: str) -> None:
    """Print to standard output. A reader that has gone away does not change the exit code."""
    try:
        print(printable(text, encoding()), flush=True)
    except OSError as error:
        # Otherwise Python tries the flush again as it exits, and fails aloud.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise InputError(f"cannot write the output: {error.strerror}") from None


def complain(message: str) -> None:
    """Print one line to standard error."""
    with suppress(OSError):
        line = " ".join(message.splitlines())
        print(printable(line, encoding(sys.stderr)), file=sys.stderr, flush=True)


@contextmanager
def progress() -> Iterator[Announce]:
    """Give a function that names the current stage, shown with a clock on a terminal only."""
    stage, started, finished = "starting", time.monotonic(), threading.Event()

    def announce(name: str) -> None:
        nonlocal stage
        stage = name

    def redraw() -> None:
        width = shutil.get_terminal_size().columns - 1
        while not finished.wait(_REDRAW_SECONDS):
            line = printable(f"[{time.monotonic() - started:.0f} s] {stage}", encoding(sys.stderr))
            print(f"\r{line[:width]:{width}}", end="", file=sys.stderr, flush=True)
        print(f"\r{'':{width}}\r", end="", file=sys.stderr, flush=True)

    if not (sys.stderr and sys.stderr.isatty()):
        yield announce
        return
    painter = threading.Thread(target=redraw, daemon=True)
    painter.start()
    try:
        yield announce
    finally:
        finished.set()
        painter.join()


@contextmanager
def watching_a_search(announce: Announce) -> Iterator[Callable[[GlobalProgress], None]]:
    """Show a global search's interval. Once it is under way, Ctrl-C ends only the search."""
    with ExitStack() as stack:
        take_ctrl_c = functools.cache(lambda: stack.enter_context(ctrl_c_raises()))

        def watch(now: GlobalProgress) -> None:
            take_ctrl_c()
            announce(f"global optimum in [{now.lower:.6g}, {now.upper:.6g}]; Ctrl-C stops here")

        yield watch


def ctrl_c_ends_process() -> AbstractContextManager[None]:
    """Leave Ctrl-C to the operating system, which need not wait for a compiled solver to return."""
    return _on_ctrl_c(signal.SIG_DFL)


def ctrl_c_raises() -> AbstractContextManager[None]:
    """Make Ctrl-C a KeyboardInterrupt again, around work that has something to clean up."""
    return _on_ctrl_c(signal.default_int_handler)


@contextmanager
def _on_ctrl_c(handler: Any) -> Iterator[None]:
    previous = signal.getsignal(signal.SIGINT)
    ours_to_change = previous in (signal.SIG_DFL, signal.default_int_handler)
    if not ours_to_change or threading.current_thread() is not threading.main_thread():
        yield
        return
    signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
