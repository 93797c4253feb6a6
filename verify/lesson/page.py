"""Prose and exhibits as marimo's controls and outputs. Each `lesson-part` goes in the handout."""

import gc
import inspect
import json
import re
from functools import cache
from pathlib import Path
from typing import Any

import anywidget
import marimo as mo
import traitlets

from verify.audits.display import templates
from verify.lesson.colours import coloured
from verify.lesson.exhibits import Control, Controls, Exhibit, Field, Menu, Slider, View
from verify.plots.canvas import data_url

_SCRIPTS = Path(__file__).with_name("widgets")
# Controls live in a shadow DOM, which the page's style sheet does not reach.
_ROW = (
    "display:flex; flex-wrap:wrap; gap:0.3rem 1.2rem; "
    "--text-xs:1rem; --color-muted-foreground:#1a1a1a"
)
_WIDE = "flex:1 1 18rem"


class Row(mo.ui.batch):
    """A line of controls for the exhibit of this name. `chosen` has their values by key."""

    def __init__(self, name: str, controls: Controls) -> None:
        slots = "".join(
            f'<div style="{_WIDE * isinstance(control, Field)}" data-control="{name}.{key}">'
            f"{{{key}}}</div>"
            for key, control in controls.items()
        )
        line = mo.Html(f'<div style="{_ROW}">{slots}</div>')
        super().__init__(line, {key: _widget(control) for key, control in controls.items()})
        self.controls = controls

    @property
    def chosen(self) -> dict[str, Any]:
        return self.value

    def settings(self) -> list[str]:
        said = []
        for key, control in self.controls.items():
            widget: Any = self[key]
            shown = widget.selected_key if isinstance(control, Menu) else widget.value
            said.append(f"{control.label}: {shown:{'g' * isinstance(control, Slider)}}")
        return said


class _StartPicker(anywidget.AnyWidget):
    _esm = (_SCRIPTS / "start.js").read_text(encoding="utf-8")
    exhibit = traitlets.Unicode().tag(sync=True)
    start: Any = traitlets.List().tag(sync=True)


class _HandoutButton(anywidget.AnyWidget):
    _esm = (_SCRIPTS / "handout.js").read_text(encoding="utf-8")


def style() -> mo.Html:
    return mo.Html(templates().get_template("lesson_style.html").render())


def text(markdown: str) -> mo.Html:
    """Markdown with formulas, in which `colours.coloured` names the terms.

    The heading `## 3. Title` can be linked to as `#scene-3`.
    """
    return mo.Html(f'<div class="lesson-part">{_html(markdown)}</div>')


def question(asked: str, answer: str) -> mo.Html:
    return mo.Html(
        f'<div class="lesson-part lesson-question">{_html("**Try it.** " + asked)}'
        f"<details><summary>Answer</summary>{_html(answer)}</details></div>"
    )


def controls(exhibit: Exhibit) -> Row:
    return Row(exhibit.name, exhibit.controls)


def start_picker(exhibit: Exhibit, start: tuple[float, float]) -> mo.ui.anywidget:
    """Two numbers, `start`, which a click on the exhibit's picture also sets."""
    return mo.ui.anywidget(_StartPicker(exhibit=exhibit.name, start=list(start)))


def handout_button() -> mo.ui.anywidget:
    return mo.ui.anywidget(_HandoutButton())


def show(exhibit: Exhibit, *rows: Row, **others: Any) -> mo.Html:
    view = exhibit.view(
        **{key: value for row in rows for key, value in row.chosen.items()}, **others
    )
    return mo.Html(
        templates()
        .get_template("exhibit.html")
        .render(
            name=exhibit.name,
            view=view,
            picture=view.figure and data_url(view.figure),
            panels=_panels(view),
            settings=[setting for row in rows for setting in row.settings()],
        )
    )


def end() -> mo.Html:
    """The last cell: an empty mark by which a script can tell that the page is whole."""
    _settle()
    return mo.Html('<span data-lesson-end=""></span>')


@cache
def _settle() -> None:
    """Stop the collector from walking the loaded libraries, which stalls every tenth redraw."""
    gc.collect()
    gc.freeze()


def _html(markdown: str) -> str:
    anchored = re.sub(
        r"(?m)^## ((\d+)\. .*)", r'<h2 id="scene-\2">\1</h2>', inspect.cleandoc(markdown)
    )
    return mo.md(coloured(anchored)).text


def _panels(view: View) -> str:
    """The ends of each clickable axis, as shares of the picture and as data."""
    panels = []
    for ax, coordinates in view.clickable:
        box = ax.get_position()
        panels.append(
            {
                "shares": [list(box.intervalx), list(box.intervaly)],
                "limits": [ax.get_xlim(), ax.get_ylim()][:coordinates],
            }
        )
    return json.dumps(panels) if panels else ""


def _widget(control: Control) -> Any:
    if isinstance(control, Slider):
        return mo.ui.slider(
            steps=list(control.values), value=control.default, label=control.label, show_value=True
        )
    if isinstance(control, Field):
        return mo.ui.text(control.default, label=control.label, full_width=True)
    return mo.ui.dropdown(dict(control.options), value=control.default, label=control.label)
