"""The one wrapper of every command: arguments in, an exit code out, and never a traceback."""

import argparse
import os
import shlex
import sys
import textwrap
import traceback
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from svmproblems import InputError, MissingExtraError
from verify.audits.verdicts import Verdict
from verify.commands import console

EXIT_CODES = {Verdict.PASS: 0, Verdict.FAIL: 1, Verdict.INCONCLUSIVE: 3}
BAD_INPUT = 2
INTERRUPTED = 130

_EXIT_CODES_HELP = "exit codes: 0 pass, 1 fail, 2 bad input or usage, 3 inconclusive"


class Parser(argparse.ArgumentParser):
    """An argument parser whose errors are one line, and whose help suits any console."""

    def __init__(self, prog: str, description: str, epilog: str, usage: str | None = None) -> None:
        super().__init__(
            prog=prog,
            usage=usage,
            description=description,
            epilog=epilog,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")

    def print_help(self, file: Any = None) -> None:
        console.show(self.format_help().rstrip())


@dataclass(frozen=True, kw_only=True)
class Command:
    """A command. Its module must import quickly, so `run` imports whatever is heavy.

    Attributes:
        examples: lines for the end of --help.
        run: does the work. Its arguments include `command_line`, the line that repeats the run.
            It returns the verdict, or Verdict.PASS where there is nothing to judge.
    """

    name: str
    description: str
    examples: str
    add_arguments: Callable[[argparse.ArgumentParser], None]
    run: Callable[[argparse.Namespace], Verdict]
    usage: str | None = None

    def main(self, argv: Sequence[str] | None = None) -> int:
        words = list(sys.argv[1:] if argv is None else argv)
        prog = f"python -m verify.{self.name}"
        _ignore_modules_in_current_folder()

        def parse_and_run() -> int:
            examples = textwrap.indent(textwrap.dedent(self.examples).strip(), "  ")
            epilog = f"examples:\n{examples}\n\n{_EXIT_CODES_HELP}"
            parser = Parser(prog, textwrap.fill(self.description, 79), epilog, self.usage)
            self.add_arguments(parser)
            parser.set_defaults(command_line=f"{prog} {shlex.join(words)}".rstrip())
            try:
                arguments = parser.parse_args(words)
            except SystemExit:  # after --help; usage errors are InputErrors
                return 0
            return EXIT_CODES[self.run(arguments)]

        return guarded(parse_and_run)


def _ignore_modules_in_current_folder() -> None:
    """`python -m` looks there first, where a user's algorithms.py would replace our solvers."""
    started_as = getattr(sys.modules["__main__"].__spec__, "name", "")
    ours = Path(__file__).resolve().parents[2]
    if started_as.startswith("verify.") and Path(sys.path[0]).resolve() == Path.cwd() != ours:
        del sys.path[0]


def guarded(work: Callable[[], int]) -> int:
    """The exit code of `work`, or of the one-line message that takes the place of its exception."""
    try:
        with console.ctrl_c_ends_process(), warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: console.complain(f"warning: {message}")
            return work()
    except (InputError, MissingExtraError) as error:
        console.complain(f"error: {error}")
        return BAD_INPUT
    except MemoryError:
        console.complain("error: out of memory: use fewer rows or features, or a simpler --surface")
        return BAD_INPUT
    except KeyboardInterrupt:
        console.complain("interrupted")
        return INTERRUPTED
    # Not only Exception: a Rust solver's panic or a stray sys.exit(0) must not set the exit code.
    except BaseException as error:
        if os.environ.get("SVMVERIFY_DEBUG"):
            traceback.print_exc()
        console.complain(
            f"internal error, so there is no verdict: {type(error).__name__}: {error} "
            "(SVMVERIFY_DEBUG=1 shows where)"
        )
        return EXIT_CODES[Verdict.INCONCLUSIVE]
