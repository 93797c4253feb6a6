"""A fitted number as its author would write it: 2, −1, σ, 1/σ, a parameter, a count of rows."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

_CLOSE = 2e-6
_PLAIN = (1.0, -1.0, 2.0, -2.0, 0.5, -0.5)
_POWERS = {1: "{}", -1: "1/{}", 2: "{}²", -2: "1/{}²"}


@dataclass(frozen=True)
class Symbols:
    """σ, and the declaration's other numbers by name."""

    sigma: float
    others: Mapping[str, float]

    @cached_property
    def _named(self) -> list[tuple[float, str]]:
        return list(self._products())

    def _products(self) -> Iterator[tuple[float, str]]:
        for multiple in _PLAIN:
            prefix = {1.0: "", -1.0: "−"}.get(multiple, f"{number(multiple)} × ")
            for name, value in {"σ": self.sigma, **self.others}.items():
                for power in _POWERS if name == "σ" else (1, -1):
                    if value not in (0, 1) and (name == "σ" or abs(multiple) == 1):
                        yield multiple * value**power, prefix + _POWERS[power].format(name)

    def name(self, value: float) -> str:
        """Empty if it has none, or needs none."""
        names = (name for known, name in self._named if _is_close(value, known))
        name = next(names, "")
        return "" if value in _PLAIN and ("×" in name or "²" in name) else name

    def snapped(self, value: float) -> float | None:
        """The plain, named or round number that this is, if it is one."""
        if abs(value) <= _CLOSE:
            return 0.0
        rounded = (float(f"{value:.2g}"), 1 / float(f"{1 / value:.2g}"))
        known = (*_PLAIN, *(known for known, _ in self._named), *rounded)
        return next((each for each in known if _is_close(value, each)), None)

    def likely(self) -> list[float]:
        powers = [self.sigma**power for power in (1, -1, 2)]
        return list(dict.fromkeys(v for v in (0.0, -1.0, 2.0, 0.5, *powers) if v != 1))


def number(value: float) -> str:
    return f"{value:.6g}".replace("-", "−", int(value < 0))


def _is_close(value: float, known: float) -> bool:
    return abs(value - known) <= _CLOSE * abs(known)
