"""An exhibit is some controls and the view that they decide. It knows nothing of marimo."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from verify.audits.verdicts import Audit


@dataclass(frozen=True)
class Slider:
    label: str
    values: Sequence[float]
    default: float


@dataclass(frozen=True)
class Menu:
    """`default` is a name among `options`; the view is given the value under the chosen name."""

    label: str
    options: Mapping[str, Any]
    default: str


@dataclass(frozen=True)
class Field:
    """A line of text, which is sent on Enter."""

    label: str
    default: str


Control = Slider | Menu | Field
Controls = Mapping[str, Control]


@dataclass(frozen=True, eq=False)
class View:
    """A picture, and plain sentences that say what it shows at these settings.

    Attributes:
        table: rows of text, the header first.
        clickable: the panels in which a click picks a point, and how many coordinates it has.
    """

    figure: Figure | None
    caption: str
    _: KW_ONLY
    table: Sequence[Sequence[str]] = ()
    code: str = ""
    audits: tuple[Audit, ...] = ()
    clickable: Sequence[tuple[Axes, int]] = ()


@dataclass(frozen=True)
class Exhibit:
    """`view` takes the values of `controls` by their keys, and of any others that it is shown with.

    Those others are controls that a choice rebuilds, such as the columns of the chosen data.
    """

    name: str
    controls: Controls
    view: Callable[..., View]


STEP_NUMBERS = (*range(13), 15, 20, 30, 50, 100, 500)


def grid(first: float, last: float, step: float) -> list[float]:
    return [round(first + k * step, 9) + 0 for k in range(round((last - first) / step) + 1)]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
