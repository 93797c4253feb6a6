"""Refuse a job that would not fit in memory, before it allocates."""

import functools
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from svmproblems.errors import InputError, TooLargeError

_GB = 1e9
_SETTING = "SVMVERIFY_MEMORY_GB"


@functools.cache
def _machine_bytes() -> float:
    total = float(min([psutil.virtual_memory().total, *_container_limits(Path("/"))]))
    if hasattr(psutil, "RLIMIT_AS"):
        cap, _ = psutil.Process().rlimit(psutil.RLIMIT_AS)
        if cap != psutil.RLIM_INFINITY:
            return min(total, float(cap))
    return total


def _container_limits(root: Path) -> Iterator[int]:
    """The limits of this process's control groups and their parents: Docker's, Slurm's, systemd's.

    psutil reports the host. In a container, the mount's top folder is the container's own group.
    """
    try:
        memberships = (root / "proc/self/cgroup").read_text().splitlines()
    except OSError:
        return
    for _, controllers, group in (line.split(":", 2) for line in memberships):
        if controllers and "memory" not in controllers.split(","):
            continue
        name = "memory.limit_in_bytes" if controllers else "memory.max"
        inner = Path(group.lstrip("/"))
        for folder in (inner, *inner.parents):
            with suppress(OSError, ValueError):  # no such file, or "max"
                yield int((root / "sys/fs/cgroup" / controllers / folder / name).read_text())


def budget() -> float:
    """The bytes that a job may plan for: half of what the process can have, or the setting."""
    if (setting := os.environ.get(_SETTING)) is None:
        return _machine_bytes() / 2
    try:
        return float(setting) * _GB
    except ValueError:
        raise InputError(f"{_SETTING} must be a number, not {setting!r}") from None


def require(needed: float, job: str, remedy: str) -> None:
    """Raise TooLargeError if `needed` bytes exceed the budget."""
    if needed > (limit := budget()):
        raise TooLargeError(
            f"{job} needs about {_size(needed)}, over the limit of {_size(limit)} "
            f"({_SETTING}): {remedy}"
        )


def _size(count: float) -> str:
    return f"{count / _GB:,.1f} GB" if count >= _GB / 10 else f"{count / 1e6:.1f} MB"
