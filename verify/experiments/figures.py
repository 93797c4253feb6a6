"""Figures 1 and 2 of the DCA paper: the two artificial sets, and the surfaces found on them."""

from collections.abc import Iterator

from svmproblems import datasets, files
from verify import plots
from verify.experiments import ours
from verify.reports.record import FittedSurface, Section


def sections(seed: int) -> Iterator[Section]:
    """For each artificial set, the defaults' surface on this seed's split, in the set's units."""
    for name in datasets.GENERATED:
        split = datasets.split(datasets.load(name), seed=seed)
        model = ours.fitted(split)
        Q, b, c = model.surface_
        y = split.dataset.y.copy()
        y[split.unlabeled] = 0
        error = split.error(model.transduction_[split.unlabeled])
        formula = " ".join(model.formula(3, names=split.dataset.feature_names).split())
        yield Section(
            title=f"Figure 2, {name}",
            surface=FittedSurface(Q=Q, b=b, c=c, X=split.dataset.X, y=y, truth=split.dataset.y),
            notes=(f"{formula}, which gets {error:.1%} of the unlabeled rows wrong.",),
        )


def save(found: tuple[Section, ...], path: files.PathLike, *, with_surfaces: bool) -> None:
    """Write Figure 2 from `sections`, or without the surfaces Figure 1."""
    figure, axes = plots.panels(len(found), (10, 5.5))
    for name, section, ax in zip(datasets.GENERATED, found, axes, strict=True):
        shown = section.surface
        assert shown is not None
        f = plots.Quadric(shown.Q, shown.b, shown.c) if with_surfaces else None
        plots.surface(f, shown.X, shown.y, truth=shown.truth, title=name, ax=ax)
    plots.save(figure, path)
