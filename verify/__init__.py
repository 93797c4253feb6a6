"""The judge: certificates, audits, reports and commands.

`audit` is loaded on first use, so that a command's --help does not wait for SciPy.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from verify.models.dispatch import audit

__all__ = ["audit"]


def __getattr__(name: str) -> Any:
    if name != "audit":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from verify.models.dispatch import audit

    return audit
