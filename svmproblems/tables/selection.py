"""Choose a table's label, features and rows, and note everything that is left out."""

import re
from dataclasses import replace

import numpy as np

from svmproblems.datasets.record import Dataset, ReadOptions
from svmproblems.errors import InputError
from svmproblems.tables import features, labels, numbers
from svmproblems.tables.features import Feature
from svmproblems.tables.table import RawTable, listing, quoted, require_room, spelled
from svmproblems.validation import Array

_IDENTIFIER = re.compile(
    r"(?i:(.*[\W_])?(id|uuid)([\W_]?(no|number))?|identifier|index|idx|row[\W_]?(names?|id|number)?"
    r"|unnamed: 0|no\.|nr\.?|#)|.*[a-z]I[dD]"
)
_TOTAL = re.compile(r"(?i)\s*((grand )?totals?|sum)\W*")
# In fewer rows, a feature may count 1, 2, 3 by chance.
_LONG_COUNT = 10
_CACHED_ROWS = 4096


def select(name: str, table: RawTable, options: ReadOptions) -> Dataset:
    notes = list(table.notes)
    table = _without_totals(table, notes)
    label, columns = _columns(table, options, notes)
    y, class_names = labels.classes(table, label, options)
    if not (kept := ~np.isnan(y)).all():
        notes.append(f"Left out {(~kept).sum():,} rows of other classes.")
        table = replace(table, frame=table.frame[kept])

    found = _features(table, columns, options)
    incomplete = np.zeros(len(table.frame), dtype=bool)
    for j, (values, _) in found.items():
        if np.isfinite(values).all():
            continue
        if (infinite := np.isinf(values)).any():
            raise InputError(f"{table.place(int(infinite.argmax()), j)} is infinite")
        if (missing := np.isnan(values)).all():
            raise InputError(f"{table.title(j)} has no values: use --drop")
        incomplete |= missing
    if incomplete.any():
        count, row = f"{incomplete.sum():,} of {len(incomplete):,} rows", int(incomplete.argmax())
        if not options.drop_missing or incomplete.all():
            j = next(j for j in found if np.isnan(found[j].values[row]))
            advice = "--drop for the columns" if incomplete.all() else "--drop-missing for the rows"
            raise InputError(
                f"{table.place(row, j)} is missing or NaN; {count} lack a feature: "
                f"pass {advice} to leave them out"
            )
        notes.append(f"Left out {count}, which lack a feature.")
        kept[np.flatnonzero(kept)[incomplete]] = False
        found = {j: Feature(values[~incomplete], words) for j, (values, words) in found.items()}

    X, names = _encoded(table, found, notes)
    weights = None if options.weights is None else _weights(table, options, ~incomplete, notes)
    about = {
        "label_name": table.name(label),
        "kept": kept,
        "notes": tuple(notes),
        "weights": weights,
    }
    return Dataset(name, X, y[kept], names, class_names, **about)  # type: ignore[arg-type]


def _features(table: RawTable, columns: list[int], options: ReadOptions) -> dict[int, Feature]:
    """Every column of free text is named at once, since a table often has several."""
    mark = options.decimal or table.decimal or features.decimal_mark(table, columns)
    categorical, found, free = set(map(table.find, options.categorical)), {}, {}
    for j in columns:
        try:
            found[j] = features.feature(table, j, mark, is_categorical=j in categorical)
        except features.FreeTextError as error:
            free[table.title(j)] = error
    if free:
        first, *others = free
        also = f", and so is {listing(others)}" if others else ""
        raise InputError(f"{free[first]}{also}: use --drop, or --categorical to encode it anyway")
    return found


def _weights(table: RawTable, options: ReadOptions, used: np.ndarray, notes: list[str]) -> Array:
    assert options.weights is not None
    j = table.find(options.weights)
    mark = options.decimal or table.decimal or features.decimal_mark(table, list(table.frame))
    values = features.amounts(table, j, mark)
    if (bad := used & ~(np.isfinite(values) & (values >= 0))).any():
        place = table.place(int(bad.argmax()), j)
        raise InputError(f"{place} is no weight: each row needs a number, zero or positive")
    notes.append(f"Each row's cost is multiplied by its weight in {table.title(j)}.")
    return values[used]


def _encoded(
    table: RawTable, found: dict[int, Feature], notes: list[str]
) -> tuple[Array, tuple[str, ...]]:
    """Of two words, the later is 1. Of more, each has its column."""
    plan: list[tuple[str, Array, int | None]] = []
    said = []
    for j, (values, words) in found.items():
        if not words:
            plan.append((table.name(j), values, None))
            continue
        present = np.unique(values).astype(int).tolist()
        ones = present[1:] if len(present) == 2 else present
        plan += [(f"{table.name(j)}={words[k]}", values, k) for k in ones]
        shown = quoted(plan[-1][0]) if len(ones) == 1 else quoted(table.name(j))
        said.append(shown + f" ({listing((quoted(words[k]) for k in ones), 4)})" * (len(ones) > 1))
    if said:
        notes.append(f"Encoded text as 0/1 columns: {listing(said, 20)}.")
    require_room(rows := len(plan[0][1]), len(plan))
    X = np.empty((rows, len(plan)))
    for block in (slice(k, k + _CACHED_ROWS) for k in range(0, rows, _CACHED_ROWS)):
        for column, (_, values, word) in enumerate(plan):
            X[block, column] = values[block] if word is None else values[block] == word
    X.flags.writeable = False
    return X, tuple(name for name, _, _ in plan)


def _without_totals(table: RawTable, notes: list[str]) -> RawTable:
    """A last row of totals would pass for an unlabeled row."""
    for j, cell in table.frame.iloc[-1].items():
        if _TOTAL.fullmatch(str(cell)) and (table.frame[j] == cell).sum() == 1 < len(table.frame):
            notes.append(f"Left out the totals in {table.line_word} {table.frame.index[-1]}.")
            return replace(table, frame=table.frame.iloc[:-1])
    return table


def _columns(table: RawTable, options: ReadOptions, notes: list[str]) -> tuple[int, list[int]]:
    """The label's column and the features' columns."""
    dropped = set(map(table.find, options.drop))
    label = None if options.label is None else table.find(options.label)
    if label in dropped:
        raise InputError("the same column is given to --label and to --drop")
    if options.weights is not None:
        dropped.add(weights := table.find(options.weights))
        if weights == (table.label if label is None else label):
            raise InputError(f"{table.title(weights)} is the label, so it cannot hold the weights")
    if label is None and table.label not in dropped:
        label = table.label
    asked_for = {label, *map(table.find, (*options.keep, *options.categorical))}
    columns: list[int] = []
    for j in (j for j in table.frame if j not in dropped):
        is_unnamed = not (table.names and table.names[j])
        if is_unnamed and table.frame[j].isna().all():
            continue
        if j not in asked_for and (reason := _why_no_feature(table, j, notes)):
            notes.append(f"Left out {table.title(j)}, which {reason} (--keep {j + 1} keeps it).")
        elif j not in asked_for and is_unnamed and table.names:
            raise InputError(
                f"column {j + 1} has values but no name: name it, or pass --drop {j + 1}"
            )
        else:
            columns.append(j)
    if label is None:
        label = max(columns, default=0)
        called = [j for j in columns if table.name(j).casefold() in labels.NAMES]
        if called and label not in called:
            if len(called) > 1:
                titles = " and ".join(map(table.title, called))
                raise InputError(f"{titles} could each be the label: choose with --label COLUMN")
            label = called[0]
    if not (rest := [j for j in columns if j != label]):
        raise InputError("no column is left to be a feature")
    return label, rest


def _why_no_feature(table: RawTable, j: int, notes: list[str]) -> str:
    """Files are often sorted by class, so a row's number or identifier gives the class away."""
    if j in table.unused:
        return "is not among the header's inputs"
    cells, name = table.frame[j], table.names[j] if table.names else None
    holds_row_names = j == 0 and name == ""
    is_named = holds_row_names or bool(name and _IDENTIFIER.fullmatch(name))
    if not (is_named or j == 0 or spelled(cells.iloc[:1].tolist()[0]) in ("0", "1")):
        return ""
    if table.is_numeric(j):
        values = cells.to_numpy(float)
    elif is_named or numbers.is_number(str(cells.iloc[0])):
        codes, found = table.distinct(j)
        values = np.array([numbers.parse(spelled(v), ".") for v in found], dtype=float)[codes]
    else:
        return ""
    is_long = len(values) >= _LONG_COUNT
    is_whole = all((part == np.rint(part.clip(-1e30, 1e30))).all() for part in (values[:9], values))
    counts = is_whole and values[0] in (0, 1) and (np.diff(values) == 1).all()
    if counts and (is_named or is_long) and table.frame.shape[1] > 2:
        return "counts the rows"
    may_be_unnamed = is_whole and name is None and j == 0 and is_long
    if not (is_named or may_be_unnamed):
        return ""
    is_distinct = cells.nunique() >= 0.9 * len(cells)
    if is_named and is_distinct and (holds_row_names or is_whole or np.isnan(values).all()):
        return "holds row names" if holds_row_names else "is an identifier"
    if is_whole and (is_named or is_distinct):
        notes.append(
            f"The feature in {table.title(j)} may be an identifier, which can give the class "
            "away: see --drop."
        )
    return ""
