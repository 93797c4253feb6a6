"""LIBSVM and SVMlight: a label, then index:value for each nonzero feature."""

import io
import re

from svmproblems.tables import arrays
from svmproblems.tables.table import RawTable

_ROW = re.compile(rb"\s*[^\s,;#]+\s+(qid:\d+\s+)?\d+:[-+.\w]+(\s+\d+:|\s*(#|$))")
_SAMPLE_BYTES = 100_000


def recognises(text: bytes) -> bool:
    """Most lines must look so, because a title may end in a time such as 12:30."""
    lines = text[:_SAMPLE_BYTES].splitlines()
    rows = [line for line in lines if re.match(rb"\s*[^\s#]+[\s,;|]+[^\s#]", line)]
    return 2 * sum(_ROW.match(row) is not None for row in rows) >= max(len(rows), 1)


def read(text: bytes) -> RawTable:
    from sklearn.datasets import load_svmlight_file

    X, y = load_svmlight_file(io.BytesIO(text))
    return arrays.table_of(arrays.dense(X), y, "label")
