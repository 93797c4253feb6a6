"""The judge: certificates, audits, reports and commands.

`audit` and `replay` are loaded on first use, so that a command's --help does not wait for SciPy.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from verify.declared.dispatch import replay
    from verify.models.dispatch import audit

__all__ = ["audit", "replay"]

_HOMES = {"audit": "models.dispatch", "replay": "declared.dispatch"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
