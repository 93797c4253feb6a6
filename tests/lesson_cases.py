"""The lesson's exhibits, and settings of their controls."""

from verify.lesson.exhibits import Exhibit, Field, Slider
from verify.lesson.scenes import (
    counterexamples,
    decomposition,
    fitting,
    inner,
    majorants,
    misprints,
    penalties,
    terms,
    zero_one,
)

SCENES = (
    terms,
    majorants,
    fitting,
    inner,
    counterexamples,
    zero_one,
    misprints,
    decomposition,
    penalties,
)
EXHIBITS = {
    each.name: each
    for scene in SCENES
    for each in vars(scene).values()
    if isinstance(each, Exhibit)
}
# The menu that rebuilds some of an exhibit's controls, and the function that builds them.
_REBUILT = {
    "fit": (fitting.sources(None), fitting.sample),
    "own": (decomposition.CHOICE, decomposition.fields),
    "penalties": (penalties.CHOICE, penalties.parameter),
}


def values(control):
    if isinstance(control, Field):
        return [control.default]
    return list(control.values if isinstance(control, Slider) else control.options.values())


def defaults(controls):
    return {
        key: each.options[each.default] if hasattr(each, "options") else each.default
        for key, each in controls.items()
    }


def variants(name):
    """For each choice in that menu: the choice as a keyword, and all the other controls."""
    if name not in _REBUILT:
        return [({}, EXHIBITS[name].controls)]
    menus, build = _REBUILT[name]
    ((key, menu),) = menus.items()
    return [
        ({} if name == "own" else {key: each}, build(each) | EXHIBITS[name].controls)
        for each in values(menu)
    ]


def view(name, variant=0, **changes):
    choice, controls = variants(name)[variant]
    return EXHIBITS[name].view(**choice | defaults(controls) | changes)


def extremes(controls):
    """Every control at its first value, every one at its last, and then each alone at its last."""
    first, last = ({key: values(each)[end] for key, each in controls.items()} for end in (0, -1))
    return [first, last, *(first | {key: last[key]} for key in controls if len(controls) > 1)]


def drawn_at_random(controls, rng, count):
    offered = {key: values(each) for key, each in controls.items()}
    return [
        {key: each[rng.integers(len(each))] for key, each in offered.items()} for _ in range(count)
    ]
