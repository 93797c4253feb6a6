"""Cases, answers and traces as files that any language can write. See docs/file-formats.md."""

from svmproblems.exchange.answers import Answer, answer_from, read_answer, write_answer
from svmproblems.exchange.cases import Case, read_case, write_case
from svmproblems.exchange.containers import SUFFIXES, check_suffix
from svmproblems.exchange.fields import FORMAT_VERSION
from svmproblems.exchange.traces import Trace, read_trace

__all__ = [
    "FORMAT_VERSION",
    "SUFFIXES",
    "Answer",
    "Case",
    "Trace",
    "answer_from",
    "check_suffix",
    "read_answer",
    "read_case",
    "read_trace",
    "write_answer",
    "write_case",
]
