"""Hand a file to the reader of its format, and choose a data set from the table."""

from pathlib import Path

from svmproblems.datasets.record import Dataset, ReadOptions
from svmproblems.errors import InputError
from svmproblems.tables import arff, arrays, content, delimited, libsvm, workbook
from svmproblems.tables.selection import select
from svmproblems.tables.table import RawTable


def read(path: Path, options: ReadOptions) -> Dataset:
    """The data set in a file, or an InputError that names the file and the cause."""
    try:
        return select(path.name, _table(path, options), options)
    except InputError as error:
        raise type(error)(f"{path}: {error}") from None


def _table(path: Path, options: ReadOptions) -> RawTable:
    stored = content.read_content(path)
    if "xl/workbook.xml" in content.zipped_names(stored):
        with content.parsing("a workbook"):
            return workbook.read(stored, options)
    if (variables := content.as_arrays(stored, path)) is not None:
        return arrays.read(variables, options)
    stored = content.as_utf8(stored)
    if arff.recognises(stored):
        return arff.read(stored.decode())
    if libsvm.recognises(stored):
        with content.parsing("a LIBSVM file"):
            return libsvm.read(stored)
    return delimited.read(stored, options, path)
