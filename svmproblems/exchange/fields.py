"""Named values from a file or a solver, found however they are spelled and typed."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from svmproblems import memory
from svmproblems.errors import InputError
from svmproblems.tables.table import listing
from svmproblems.validation import Array

FORMAT_VERSION = 2
"""The latest that can be read. A file is written in the oldest version that can hold it."""

_SPELLINGS = {"lambda": "lam", "labelled": "labeled", "penalize": "penalise"}


def canonical(name: str) -> str:
    """What is left of a name without letter case, punctuation and variants of spelling."""
    plain = re.sub(r"[\W_]", "", name.casefold())
    for variant, usual in _SPELLINGS.items():
        plain = plain.replace(variant, usual)
    return plain


def numbers(name: str, value: Any) -> Array:
    """Floats from any real type, dense or sparse. NaN is let through, and JSON's null is NaN."""
    if hasattr(value, "toarray"):
        memory.require(8.0 * np.prod(value.shape, dtype=float), name, "leave it out of the file")
        value = value.toarray()
    try:
        if np.iscomplexobj(value):
            raise TypeError("complex")
        return np.array(value, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must be an array of real numbers") from None


def flat(name: str, values: Array, length: int) -> Array:
    """One row or one column of the right length."""
    if sum(side > 1 for side in values.shape) > 1:
        shape = " x ".join(map(str, values.shape))
        raise InputError(f"{name} must be a vector of {length} entries, but it is {shape}")
    if values.size != length:
        raise InputError(f"{name} has {values.size} entries, but the case needs {length}")
    return values.reshape(length)


class Fields:
    """A file's variables. It remembers which were asked for, so that the rest can be named."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self.values = {str(name): value for name, value in values.items() if value is not None}
        self._used: set[str] = set()

    def __iter__(self) -> Iterator[str]:
        return iter(self.values)

    def __contains__(self, name: str) -> bool:
        return self.stored_name(name) is not None

    def stored_name(self, name: str) -> str | None:
        """The exact name wins, because a MATLAB workspace may hold both B and b."""
        if name in self.values:
            return name
        matches = [stored for stored in self.values if canonical(stored) == canonical(name)]
        if len(matches) > 1:
            raise InputError(f"both {matches[0]} and {matches[1]} could be {name}: keep one")
        return matches[0] if matches else None

    def raw(self, name: str) -> Any:
        if (stored := self.stored_name(name)) is None:
            raise InputError(f"it has no field {name} (it holds: {self.listing})")
        self._used.add(stored)
        return self.values[stored]

    def array(self, name: str) -> Array:
        return numbers(name, self.raw(name))

    def vector(self, name: str, length: int) -> Array:
        return flat(name, self.array(name), length)

    def number(self, name: str) -> float:
        if (values := self.array(name)).size != 1:
            raise InputError(f"{name} must be one number, but it has {values.size} entries")
        return float(values.item())

    def text(self, name: str) -> str:
        value = np.asarray(self.raw(name), dtype=object)
        if value.size > 1 or not all(isinstance(item, str) for item in value.flat):
            raise InputError(f"{name} must be text")
        return "".join(value.flat).strip()

    def choice(self, name: str, choices: tuple[str, ...]) -> str:
        given = self.text(name)
        for choice in choices:
            if canonical(choice) == canonical(given):
                return choice
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {given!r}")

    def check_version(self) -> None:
        """A file without a version is of version 1, now and in every later release."""
        version = self.number("format_version") if "format_version" in self else 1
        if version not in range(1, FORMAT_VERSION + 1):
            raise InputError(
                f"its format_version is {version:g}, and this release reads up to "
                f"{FORMAT_VERSION}: upgrade svmverify"
            )

    @property
    def unused(self) -> list[str]:
        return [name for name in self.values if name not in self._used]

    @property
    def listing(self) -> str:
        return listing(self.values) or "nothing"
