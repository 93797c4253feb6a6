"""The summaries as a report's sections, with the published figures beside ours."""

import statistics
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass, fields

from svmproblems import datasets
from svmproblems.datasets import Dataset
from verify.audits import display
from verify.experiments import baselines, label_noise, ours, published, trials
from verify.experiments.summary import BEST_OF_GRID, Summaries, Summary
from verify.reports.record import Cell, Section, Table

_HEADINGS = {ours.DEFAULTS: "ours, defaults", BEST_OF_GRID: "ours, best of grid*"}
_NOT_PUBLISHED = (None,) * len(published.METHODS)


@dataclass(frozen=True)
class Tables:
    sets: Mapping[str, Dataset]
    summaries: Summaries

    def sections(self) -> Iterator[Section]:
        yield self._sizes()
        yield self._errors()
        yield self._times()
        if self._ran(*baselines.METHODS):
            yield self._baselines()
        if self._ran(*label_noise.METHODS):
            yield self._label_noise()

    def csv_rows(self) -> Iterator[Sequence[object]]:
        """One row for each set, method and flipped share. Errors are in percent."""
        names = [field.name for field in fields(Summary)]
        yield ("set", "features", "rows", "labeled", "source", "method", "flipped", *names)
        for name in self.sets:
            for (owner, method, flipped), summary in self.summaries.items():
                if owner == name:
                    sizes = self._size(name, flipped)
                    yield (name, *sizes, "measured", method, flipped, *astuple(summary))
            if name in published.ERRORS:
                printed = published.SIZES.get(name, (None,) * 3)
                columns = published.METHODS, published.ERRORS[name], published.SECONDS[name]
                for method, error, seconds in zip(*columns, strict=True):
                    figures = map({"error": error, "seconds": seconds}.get, names)
                    yield (name, *printed, "published", method, None, *figures)

    def _ran(self, *methods: str) -> list[str]:
        found = {method for _, method, _ in self.summaries}
        return [method for method in methods if method in found]

    def _size(self, name: str, flipped: float | None = None) -> tuple[int, int, int]:
        dataset = self.sets[name]
        labeled = trials.split_for(dataset, 0, flipped).labeled
        return dataset.n_features, dataset.n_rows, len(labeled)

    def _of(self, name: str, method: str) -> Summary:
        return self.summaries[name, method, None]

    def _sizes(self) -> Section:
        header = (
            "set",
            "features",
            "rows",
            "labeled",
            "paper's features",
            "its rows",
            "its labeled",
        )
        rows: list[Sequence[Cell]] = [
            (name, *self._size(name), *published.SIZES.get(name, (None,) * 3)) for name in self.sets
        ]
        return Section(title="Table 1. The data sets", tables=(Table("", header, rows),))

    def _errors(self) -> Section:
        methods = self._ran(*_HEADINGS)
        rows = [
            (
                name,
                *map(_fixed, published.ERRORS.get(name, _NOT_PUBLISHED)),
                *(_error(self._of(name, method)) for method in methods),
            )
            for name in self.sets
        ]
        header = ("set", *published.METHODS, *map(_HEADINGS.__getitem__, methods))
        return Section(
            title="Table 2. Error on the unlabeled rows (%), ± its standard error",
            tables=(Table("", header, rows),),
            notes=tuple(self._error_notes(methods)),
        )

    def _error_notes(self, methods: Sequence[str]) -> Iterator[str]:
        yield f"The first six columns are Sun and Qu's. {self._trial_counts(methods)}"
        if BEST_OF_GRID in methods:
            yield (
                f"* The {BEST_OF_GRID} (the defaults and {len(ours.GRID)} other settings). "
                "It is an optimistic bound, which a user cannot expect."
            )
        dca = {name: published.ERRORS[name][-1] for name in self.sets if name in published.ERRORS}
        reached = [
            name
            for name, error in dca.items()
            if error is not None and self._of(name, ours.DEFAULTS).error <= error
        ]
        if dca:
            yield (
                f"The defaults are at or below the paper's DCA on {len(reached)} of "
                f"{display.counted(len(dca), 'set')}: {', '.join(reached) or 'none'}."
            )
        yield from (caveat for name, caveat in published.CAVEATS.items() if name in self.sets)

    def _times(self) -> Section:
        times = [
            (
                name,
                *map(_fixed, published.SECONDS.get(name, _NOT_PUBLISHED)),
                display.seconds(self._of(name, ours.DEFAULTS).seconds),
            )
            for name in self.sets
        ]
        header = ["set", "defaults"]
        sizes: list[list[Cell]] = [
            [name, _fixed(self._of(name, ours.DEFAULTS).nonzeros, 1)] for name in self.sets
        ]
        if self._ran(BEST_OF_GRID):
            header += ["best of grid*", "its setting"]
            for row, name in zip(sizes, self.sets, strict=True):
                best = self._of(name, BEST_OF_GRID)
                row += [_fixed(best.nonzeros, 1), best.setting]
        return Section(
            title="Table 3. CPU time of a fit (s)",
            tables=(
                Table("", ("set", *published.METHODS, _HEADINGS[ours.DEFAULTS]), times),
                Table("Our nonzero coefficients, the intercept included", tuple(header), sizes),
            ),
            notes=("Sun and Qu's times are from MATLAB on a 2.3 GHz laptop, and ours from here.",),
        )

    def _baselines(self) -> Section:
        notes = [
            self._trial_counts([ours.DEFAULTS, *baselines.METHODS]),
            "The linear and RBF SVMs see only the labeled rows. Self-training wraps logistic "
            "regression (LR) or the RBF SVM, and label spreading uses 7 neighbours. Our ℓ1 and "
            "linear variants are the nearest counterparts of P-ADMM's and SVMlin's models, "
            "and are not those programs.",
        ]
        most, laplacian = baselines.MOST_UNLABELED, baselines.MOST_FOR_LAPLACIAN
        if large := [name for name, dataset in self.sets.items() if dataset.n_rows > laplacian]:
            notes.append(
                f"On {', '.join(large)}, self-training and spreading train on at most {most:,} "
                f"unlabeled rows, and the Laplacian SVM on at most {laplacian:,} labeled and "
                f"{laplacian:,} unlabeled rows. All unlabeled rows are scored."
            )
        return Section(
            title="Baselines on the same splits: error (%)",
            tables=(
                self._comparison("scikit-learn", list(baselines.SCIKIT_LEARN)),
                self._comparison("Others", [*baselines.OTHERS, *ours.VARIANTS]),
            ),
            notes=tuple(notes),
        )

    def _comparison(self, title: str, rivals: Sequence[str]) -> Table:
        methods = [ours.DEFAULTS, *rivals]
        rows = [(name, *(_error(self._of(name, m), 1) for m in methods)) for name in self.sets]
        if len(real := [name for name in self.sets if name not in datasets.GENERATED]) > 1:
            means = (statistics.fmean(self._of(name, m).error for name in real) for m in methods)
            label = "mean" if len(real) == len(self.sets) else "mean, real"
            rows.append((label, *(f"{mean:.2f}" for mean in means)))
        return Table(title, ("set", _HEADINGS[ours.DEFAULTS], *rivals), rows)

    def _label_noise(self) -> Section:
        methods = list(label_noise.METHODS)
        tables = []
        for flipped in label_noise.FLIPPED:
            found = {
                name: [self.summaries[name, method, flipped] for method in methods]
                for name in self.sets
            }
            rows = [
                (
                    name,
                    *(_with_spread(100 - each.error, each, 1) for each in row),
                    " / ".join(f"{each.nonzeros:.1f}" for each in row),
                    " / ".join(f"{each.support_vectors:.0f}" for each in row),
                )
                for name, row in found.items()
            ]
            header = ("set", *methods, "features", "support vectors")
            tables.append(Table(f"{flipped:.0%} of the training labels flipped", header, rows))
        return Section(
            title="The L0/1-SSVM against hinge SVMs: test accuracy (%)",
            tables=tuple(tables),
            notes=(
                f"{self._trial_counts(methods)} All three are linear, with C = 1, and train on "
                f"{label_noise.TRAINING_SHARE:.0%} of the rows, or "
                f"{label_noise.MOST_TRAINING_ROWS:,} at most. Counts are in the columns' order. "
                "Support vectors are the rows on the margin and, for a hinge, inside it.",
            ),
        )

    def _trial_counts(self, methods: Sequence[str]) -> str:
        found = {key: each for key, each in self.summaries.items() if key[1] in methods}
        most = max(each.trials for each in found.values())
        fewer = {name: each.trials for (name, _, _), each in found.items() if each.trials < most}
        but = ", but for our defaults" if ours.DEFAULTS in methods else ""
        sentence = f"Trials: {most}"
        sentence += "".join(f"; on {name} {count}{but}" for name, count in fewer.items()) + "."
        if stopped := sum(each.not_converged for each in found.values()):
            sentence += f" Fits that did not converge, and are scored as they stopped: {stopped}."
        return sentence


def _fixed(number: float | None, decimals: int = 2) -> str | None:
    return None if number is None else f"{number:.{decimals}f}"


def _error(summary: Summary, decimals: int = 2) -> str:
    return _with_spread(summary.error, summary, decimals)


def _with_spread(mean: float, summary: Summary, decimals: int) -> str:
    spread = "" if summary.standard_error is None else f" ± {summary.standard_error:.{decimals}f}"
    return f"{mean:.{decimals}f}{spread}"
