"""Finds the classes that a package's modules define, so that a new one needs only its file."""

import pkgutil
from importlib import import_module
from typing import Any


def module_names(package: str) -> list[str]:
    """Without importing the modules. `base` holds what the others build on."""
    modules = pkgutil.iter_modules(import_module(package).__path__)
    return [module.name for module in modules if module.name != "base"]


def subclasses_in(package: str, base: type) -> dict[str, Any]:
    """By the name of the module that defines each."""
    return {
        name: kind
        for name in module_names(package)
        for kind in vars(import_module(f"{package}.{name}")).values()
        if isinstance(kind, type)
        and issubclass(kind, base)
        and kind.__module__ == f"{package}.{name}"
    }
