"""The models that can be posed. Case files and command options follow from these records."""

from svmproblems.errors import InputError
from svmproblems.models.model import Model, Setting, in_brief
from svmproblems.models.s3vm import ModelOfS3VM, ModelOfSubproblem
from svmproblems.models.zero_one import ModelOfZeroOne
from svmproblems.problems import Problem

__all__ = ["MODELS", "Model", "Setting", "in_brief", "model_of"]

_ALL: tuple[Model, ...] = (ModelOfSubproblem(), ModelOfS3VM(), ModelOfZeroOne())
MODELS = {model.key: model for model in _ALL}


def model_of(problem: Problem) -> Model:
    for model in _ALL:
        if isinstance(problem, model.record):
            return model
    records = ", ".join(model.record.__name__ for model in _ALL)
    raise InputError(f"the problem must be one of {records}, not {type(problem).__name__}")
