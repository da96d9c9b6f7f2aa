"""featreport: which variables matter for a target, and how far that answer can be trusted."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from report.api import Results, analyze, load, publish
    from report.errors import UserError

__all__ = ["Results", "UserError", "analyze", "load", "publish"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the command starts without the numerical libraries.
    if name in __all__:
        return getattr(
            import_module("report.errors" if name == "UserError" else "report.api"), name
        )
    raise AttributeError(f"module 'report' has no attribute {name!r}")
