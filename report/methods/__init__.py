"""The selection methods. A module here that defines a `Method` is found by its file name."""

from importlib.metadata import entry_points

from report.config import Config
from report.config.load import validate
from report.discovery import subclasses_in
from report.errors import UserError, unknown
from report.methods.base import Method, Outcome, Setting, Unloadable

__all__ = ["Method", "Outcome", "Setting", "configured_methods"]


def configured_methods(config: Config) -> dict[str, Method]:
    """The methods to run, in the report's order, each with its validated options."""
    built_in = subclasses_in(__name__, Method)
    plugged_in = {entry.name: entry for entry in entry_points(group="featreport.methods")}
    known = {**plugged_in, **built_in}
    for name in (*config.study.methods, *config.methods):
        if name not in known:
            raise unknown("method", name, known)

    methods: dict[str, Method] = {}
    for name in config.study.methods or known:
        try:
            kind = built_in.get(name) or plugged_in[name].load()
        except Exception as error:
            if not config.study.methods:
                methods[name] = Unloadable(problem=f"it cannot be loaded ({error})")
                continue
            raise UserError(
                f"The plug-in method {name!r} cannot be loaded ({error}). "
                "Repair or uninstall it, or leave it out of --methods."
            ) from error
        methods[name] = validate(kind, config.methods.get(name, {}), f"methods.{name}.")
    return dict(sorted(methods.items(), key=lambda item: (item[1].position, item[0])))
