"""Counts and times in words, and the HTML templates, which escape every value."""

from decimal import Decimal
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jinja2 import Environment

_MARKS = {"pass": "✓", "fail": "✗", "inconclusive": "?"}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def seconds(time: float) -> str:
    """Two digits at least, however short the time, and never an exponent."""
    return f"{Decimal(f'{time:#.2g}'):f}" if time < 10 else f"{time:,.0f}"


@cache
def templates() -> "Environment":
    """The templates in verify/templates."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("verify"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(marks=_MARKS)
    return environment
