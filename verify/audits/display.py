"""An audit as HTML, for notebooks and for the reports. The templates escape every value."""

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from verify.audits.grades import claim
from verify.audits.verdicts import Audit, Verdict

if TYPE_CHECKING:
    from jinja2 import Environment

_MARKS = {Verdict.PASS: "✓", Verdict.FAIL: "✗", Verdict.INCONCLUSIVE: "?"}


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
    environment.globals.update(marks=_MARKS, remarks=remarks, figures=figures)
    return environment


def render(audit: Audit) -> str:
    """A fragment that carries its own style."""
    return templates().get_template("notebook.html").render(audit=audit)


def remarks(audit: Audit) -> Iterator[str]:
    """The sentences that go under the checks."""
    if interval := audit.interval:
        source = f"The lower end is {claim(interval.solver)}, and is not verified."
        yield (
            f"global optimum in [{interval.lower:.7g}, {interval.upper:.7g}] "
            f"({interval.solver}, {interval.status}, {interval.seconds:.1f} s). "
            + (source if interval.lower > 0 else "No lower bound was found.")
        )
    yield from audit.notes


def figures(audit: Audit) -> dict[str, float]:
    """What was measured besides the checks."""
    bound = f"lower bound ({claim(audit.interval.solver)})" if audit.interval else "lower bound"
    facts = {"objective": audit.objective, bound: audit.lower_bound, **audit.facts}
    return {name: value for name, value in facts.items() if value is not None}
