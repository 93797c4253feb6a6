"""Numbers as people write them, with a decimal point or a decimal comma."""

import re

_MISSING = {"", "?", "na", "n/a", "#n/a", "<na>", "nan", "null", "<null>", "none"}
TRUTH = {"true": 1.0, "false": 0.0}
_OTHER_MARK = {".": ",", ",": "."}
_BLANKS = "'’ \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}"
_PATTERNS = {
    mark: re.compile(
        rf"[+\-−]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{other}{_BLANKS}]\d{{3}})+)(?:[{mark}]\d+|\.(?<=\{mark}))?"
        rf"|[{mark}]\d+)(?:[eE][+\-−]?\d+)?"
    )
    for mark, other in _OTHER_MARK.items()
}
_PLAIN = {
    mark: str.maketrans(f"{mark}−", ".-", other + _BLANKS) for mark, other in _OTHER_MARK.items()
}


def parse(cell: str, mark: str) -> float | None:
    """The number, or None. Digits may be grouped in threes."""
    return float(cell.translate(_PLAIN[mark])) if _PATTERNS[mark].fullmatch(cell) else None


def is_number(cell: str) -> bool:
    return any(p.fullmatch(cell) for p in _PATTERNS.values()) or cell.casefold() in TRUTH


def is_missing(cell: str) -> bool:
    return cell.casefold() in _MISSING


def only_mark(cell: str) -> str | None:
    """The decimal mark of a number that can be read in only one way."""
    fits = [mark for mark, pattern in _PATTERNS.items() if pattern.fullmatch(cell)]
    return fits[0] if len(fits) == 1 else None
