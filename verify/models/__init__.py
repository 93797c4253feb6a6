"""How each model is judged. `svmproblems.models` says how it is written down."""

from typing import Any

from svmproblems import Problem
from svmproblems.models import model_of
from verify.models.rules import Rules
from verify.models.s3vm import S3VMRules, SubproblemRules
from verify.models.zero_one import ZeroOneRules

RULES: dict[str, type[Rules[Any]]] = {
    "subproblem": SubproblemRules,
    "s3vm": S3VMRules,
    "l01": ZeroOneRules,
}


def rules_for(problem: Problem) -> Rules[Any]:
    return RULES[model_of(problem).key](problem)
