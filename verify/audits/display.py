"""The HTML templates of notebooks and reports. They escape every value."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jinja2 import Environment

_MARKS = {"pass": "✓", "fail": "✗", "inconclusive": "?"}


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
