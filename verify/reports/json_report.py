"""A report as strict JSON: a number that is NaN or infinite becomes null."""

import dataclasses
import json
import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from verify.audits.verdicts import Audit
from verify.reports.record import Report, Section

FORMAT_VERSION = 1


def render(report: Report) -> str:
    checks = [
        {**_fields(check), "section": section.title, "subject": audit.subject}
        for section in report.sections
        for audit in section.audits
        for check in audit.checks
    ]
    document = {
        "format_version": FORMAT_VERSION,
        "verdict": report.verdict,
        "caveats": report.caveats,
        "command": report.command,
        "seed": report.seed,
        "versions": report.versions,
        "data": report.data,
        "checks": checks,
        "sections": [_section(section) for section in report.sections],
    }
    return json.dumps(_plain(document), indent=1, allow_nan=False) + "\n"


def _section(section: Section) -> dict[str, Any]:
    surface = section.surface and _fields(section.surface, without=("X", "y", "truth"))
    return {**_fields(section), "audits": list(map(_audit, section.audits)), "surface": surface}


def _audit(audit: Audit) -> dict[str, Any]:
    interval = audit.interval
    claimant = interval.solver if interval and not interval.is_verified else None
    fields = _fields(audit, without=("checks", "witness"))
    fields["interval"] = interval and _fields(interval, without=("witness",))
    return {"verdict": audit.verdict, **fields, "lower_claimed_by": claimant}


def _fields(record: Any, without: tuple[str, ...] = ()) -> dict[str, Any]:
    names = (field.name for field in dataclasses.fields(record))
    return {name: getattr(record, name) for name in names if name not in without}


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Fraction):  # a better point that doubles cannot hold
        return str(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if dataclasses.is_dataclass(value):
        value = _fields(value)
    if isinstance(value, Mapping):
        return {str(name): _plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value
