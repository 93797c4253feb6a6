"""Small cases, easy and nasty, on which a wrong solver is unlikely to look right."""

from svmproblems import validation
from svmproblems.exchange import Case
from verify.models import RULES


def cases(model: str | None = None, *, family: bool = False) -> list[Case]:
    """The suite, or its cases of one model. Each name begins with its model.

    `family` adds a case of each sibling model: other penalties, losses, costs and norms.
    """
    if model is not None:
        validation.choice("model", model, tuple(RULES))
    return [
        Case(problem, name=f"{key}_{name}", description=description, sigma=sigma)
        for key, rules in RULES.items()
        if model in (None, key)
        for name, description, problem, sigma in (
            *rules.suite(),
            *(rules.siblings() if family else ()),
        )
    ]


def case(name: str) -> Case:
    return next(each for each in cases(name.partition("_")[0], family=True) if each.name == name)
