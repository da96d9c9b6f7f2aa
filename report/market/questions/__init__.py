"""What can be asked of a market. Each question is one module, whose name is that of `--predict`."""

from importlib import import_module
from typing import TYPE_CHECKING

from report.discovery import module_names
from report.errors import unknown

if TYPE_CHECKING:
    from report.market.questions.base import Question


def question_module(name: str) -> str:
    """Checks the name without loading the module. One that is a keyword ends in an underscore."""
    modules = {module.rstrip("_"): module for module in module_names(__name__)}
    if name not in modules:
        raise unknown("market.predict", name, modules)
    return f"{__name__}.{modules[name]}"


def question(name: str) -> "Question":
    found: Question = import_module(question_module(name)).QUESTION
    return found
