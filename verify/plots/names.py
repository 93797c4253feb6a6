"""Users' names, short enough for a picture and still different from one another."""

import itertools
from collections import Counter
from collections.abc import Iterable, Sequence
from os.path import commonprefix

from svmproblems import InputError

_LONGEST = 32


def plain(name: object, longest: int = _LONGEST) -> str:
    """A name on one line, with no control code, cut short if it would crowd out the plot."""
    return _cut(_printable(name), longest)


def distinct(names: Iterable[object], longest: int = _LONGEST) -> list[str]:
    """Like `plain` for each, but a name keeps the part in which it differs from its likest."""
    texts = [_printable(name) for name in names]
    shared = dict.fromkeys(texts, 0)
    for pair in itertools.pairwise(sorted(shared)):
        for text in pair:
            shared[text] = max(shared[text], len(commonprefix(pair)))  # noqa: RUF071
    short = {text: _around(text, place, longest) for text, place in shared.items()}
    uses = Counter(short.values())
    return [
        short[text] if uses[short[text]] == 1 else f"{number}. {short[text]}"
        for number, text in enumerate(texts, 1)
    ]


def feature_names(names: Sequence[str] | None, count: int) -> list[str]:
    if names is None or len(names) == 0:
        return [f"x{j + 1}" for j in range(count)]
    if len(names) != count:
        raise InputError(f"{len(names)} names for {count} features")
    return distinct(names)


def _printable(name: object) -> str:
    return "".join(each if each.isprintable() else " " for each in str(name))


def _cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"


def _around(text: str, place: int, longest: int) -> str:
    """The start of the text, and the characters at `place`."""
    if len(text) <= longest or place < longest - 4:
        return _cut(text, longest)
    head = longest // 3
    room = longest - head - 1
    return f"{text[:head]}…{_cut(text[min(place - room // 3, len(text) - room) :], room)}"
