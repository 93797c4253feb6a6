"""Weka's ARFF, dense or sparse, and KEEL's dialect of it: a header of declarations, then CSV.

SciPy's reader ignores a row's surplus cells, and refuses sparse rows, string attributes and KEEL.
"""

import re
from collections.abc import Iterator

from svmproblems.errors import InputError
from svmproblems.tables import delimited
from svmproblems.tables.header import CellRow
from svmproblems.tables.table import RawTable

_QUOTED_OR_COMMENT = re.compile(r"""(?<![^\s,{])(['"])((?:\\.|(?!\1)[^\\\n])*)\1|%.*""")
_WORD = r'"(?:[^"]|"")*"|[^\s,{}]+'
_SAMPLE_BYTES = 1_000_000


def recognises(text: bytes) -> bool:
    keywords = re.findall(rb"(?im)^[ \t]*@(relation|attribute|data)\s", text[:_SAMPLE_BYTES])
    return len(set(map(bytes.lower, keywords))) > 1


def read(text: str) -> RawTable:
    head, *body = re.split(
        r"(?im)^[ \t]*@data\b", _QUOTED_OR_COMMENT.sub(_as_csv, text), maxsplit=1
    )
    declared = re.findall(rf"(?im)^[ \t]*@attribute\s+({_WORD})\s*(?:\{{(.*)\}})?", head)
    if not body or not declared:
        raise InputError("an ARFF file needs @attribute lines and then @data")
    names = [_words(name)[0] for name, _ in declared]
    data = "\n" * head.count("\n") + body[0]
    if data.lstrip().startswith("{"):
        rows = _sparse_rows(data, [(_words(values) or ["0"])[0] for _, values in declared])
    else:
        rows = delimited.rows(data.encode(), "," if "," in data else " ")
    # In this format these always mean missing, in a label too.
    frame = delimited.stack(rows, len(names), len(names), na_values=["", "?", "<null>"])

    def listed(keyword: str) -> list[int]:
        line = re.search(rf"(?im)^[ \t]*@{keyword}s?\s(.*)", head)
        return [RawTable(frame, names).find(name) for name in _words(line[1])] if line else []

    inputs, outputs = listed("input"), listed("output")
    return RawTable(
        frame,
        names,
        "line",
        label=outputs[0] if len(outputs) == 1 else None,
        nominal={j for j, (_, values) in enumerate(declared) if values},
        unused=set(range(len(names))) - set(inputs) if inputs and outputs else (),
    )


def _as_csv(match: re.Match[str]) -> str:
    """Nothing for a comment, and CSV's quoting for ARFF's."""
    return '"' + re.sub(r"\\(.)", r"\1", match[2]).replace('"', '""') + '"' if match[1] else ""


def _words(text: str) -> list[str]:
    return [w[1:-1].replace('""', '"') if w[0] == '"' else w for w in re.findall(_WORD, text)]


def _sparse_rows(data: str, omitted: list[str]) -> Iterator[CellRow]:
    """A cell that is left out is 0, or the first value that its attribute declares."""
    positions = {str(j): j for j in range(len(omitted))}
    for number, line in enumerate(map(str.strip, data.split("\n")), 1):
        words, cells = _words(line), list(omitted)
        if len(words) % 2 or not set(words[::2]) <= positions.keys() or line[-1:] not in "}":
            raise InputError(f"line {number} is not {{index value, ...}} of the attributes")
        for index, value in zip(words[::2], words[1::2], strict=True):
            cells[positions[index]] = value
        if line:
            yield CellRow(number, cells)
