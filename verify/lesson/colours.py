"""One colour for each term, the same in the formulas and in the pictures."""

import re

from verify.plots.canvas import BLUE, INK, ORANGE

COLOURS = {
    "F": INK,
    "g": "#007A59",
    "h": "#B0308A",
    "majorant": "#A67C00",
    "penalty": "#5B3FC4",
    "margin": "#6B7280",
    "labeled": "#7A4A1E",
    "unlabeled": "#0E8FA3",
    "positive": ORANGE,
    "negative": BLUE,
    "count": "#C1121F",
}


def coloured(markdown: str) -> str:
    r"""Resolve `\col{term}{...}` in formulas, and `[words]{term}` in sentences."""
    markdown = re.sub(r"\\col\{(\w+)\}", lambda at: rf"\textcolor{{{COLOURS[at[1]]}}}", markdown)
    return re.sub(
        r"\[([^][]+)\]\{(\w+)\}",
        lambda at: f'<strong style="color:{COLOURS[at[2]]}">{at[1]}</strong>',
        markdown,
    )
