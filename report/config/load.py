"""Builds a `Config` from a TOML file and the overrides given beside it."""

import tomllib
from collections.abc import Iterable, Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from report.config import Config
from report.config.analysis import SAMPLE_TARGETS
from report.config.output import OutputOptions
from report.errors import UserError, unknown

Model = TypeVar("Model", bound=BaseModel)


def load_config(path: Path | None = None, overrides: Mapping[str, Any] | None = None) -> Config:
    """Overrides are keyed `section.key` or `methods.name.key`; their paths are left as given."""
    overrides = overrides or {}
    tree = _read(path) if path else {}
    for key, value in overrides.items():
        _assign(tree, key, value)
    config = validate(Config, tree)
    return _anchored(config, path.absolute().parent, overrides) if path else config


def load_source(source: str, overrides: Mapping[str, Any]) -> Config:
    """The config for a data file, a config file, or the name of a bundled config or sample."""
    path, bundled = Path(source).expanduser(), bundled_configs()
    if path.suffix.lower() == ".toml":
        return load_config(path, overrides)
    if source in bundled and not path.is_file():
        return load_config(bundled[source], {"output.dir": OutputOptions().dir, **overrides})
    if source in SAMPLE_TARGETS and not path.is_file():
        sample = {"data.sample": source, "data.target": SAMPLE_TARGETS[source]}
        return load_config(None, sample | dict(overrides))
    if source != "-" and source == path.stem and not path.exists():
        raise unknown("file or bundled config", source, bundled)
    return load_config(None, {"data.path": path, **overrides})


def keyword_overrides(options: Mapping[str, Any]) -> dict[str, Any]:
    """Keywords name a key, such as `seed=1`, or hold a whole section or method's options."""
    overrides: dict[str, Any] = {}
    short_keys = {key.partition(".")[2] for key in _section_keys()} - {"methods"}
    for key, value in options.items():
        if isinstance(value, dict) and key not in short_keys:
            prefix = key if key in Config.model_fields else f"methods.{key}"
            overrides |= {f"{prefix}.{inner}": setting for inner, setting in value.items()}
        elif value is not None:
            overrides[full_key(key)] = value
    return overrides


def bundled_configs() -> dict[str, Path]:
    folder = Path(str(files("report.configs")))
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """`KEY=VALUE` pairs. Lists, tables and quoted text are TOML; validation types the rest."""
    overrides: dict[str, Any] = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals:
            raise UserError(f"--set takes KEY=VALUE, as in study.folds=10, not {assignment!r}.")
        try:
            value = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            value = text
        overrides[full_key(key.strip())] = value if text[:1] in "[{\"'" else text
    return overrides


def full_key(key: str) -> str:
    """`seed` is short for `study.seed`, and `rfe.step` for `methods.rfe.step`."""
    head = key.partition(".")[0]
    if key != "methods" and head in Config.model_fields:
        return key
    if "." in key:
        return f"methods.{key}"
    keys = _section_keys()
    for known in keys:
        if known.endswith(f".{key}"):
            return known
    raise unknown("option", key, (known.partition(".")[2] for known in keys))


def validate(model: type[Model], tree: Mapping[str, Any], prefix: str = "") -> Model:
    try:
        return model.model_validate(tree)
    except ValidationError as error:
        # A misspelt key is also a missing one; the spelling is the more useful report.
        first = min(error.errors(), key=lambda entry: entry["type"] != "extra_forbidden")
        parts = [str(part) for part in first["loc"]]
        if first["type"] == "extra_forbidden":
            raise _unknown_key(model, parts, prefix) from None
        key = prefix + ".".join(parts[: 1 if prefix else 2])
        if first["type"] == "missing":
            raise UserError(f"The config needs {key}.") from None
        reason = first["msg"].removeprefix("Value error, ").rstrip(".")
        if first["type"].startswith("date"):
            reason = "Write the date as YYYY-MM-DD"
        given = f" = {first['input']!r}" if isinstance(first["input"], str | int | float) else ""
        raise UserError(f"{key or 'The config'}{given}: {reason}.") from None


def _unknown_key(model: type[BaseModel], parts: list[str], prefix: str) -> UserError:
    if model is Config:
        for known in _section_keys():
            if known.endswith(f".{parts[-1]}"):
                return UserError(f"Unknown key {'.'.join(parts)!r}; did you mean {known!r}?")
    for part in parts[:-1]:
        model = _section_of(model, part) or model
    stem = prefix + "".join(f"{part}." for part in parts[:-1])
    return unknown("key", stem + parts[-1], (stem + field for field in model.model_fields))


def _section_of(model: type[BaseModel], name: str) -> type[BaseModel] | None:
    annotation = model.model_fields[name].annotation if name in model.model_fields else None
    for option in (annotation, *get_args(annotation)):
        if isinstance(option, type) and issubclass(option, BaseModel):
            return option
    return None


def _section_keys() -> list[str]:
    sections = {name: _section_of(Config, name) for name in Config.model_fields}
    return [f"{name}.{key}" for name, at in sections.items() if at for key in at.model_fields]


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise UserError(f"Cannot read the config {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save the config as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path} is not valid TOML: {error}.") from None


def _assign(tree: dict[str, Any], key: str, value: Any) -> None:
    *parents, leaf = key.split(".")
    for parent in parents:
        tree = tree.setdefault(parent, {})
        if not isinstance(tree, dict):
            raise UserError(f"Cannot set {key}: {parent} holds a value, not a section.")
    tree[leaf] = value


def _anchored(config: Config, folder: Path, overrides: Mapping[str, Any]) -> Config:
    """The config with the paths from its file made relative to that file's folder."""
    sections = {
        name: section.model_copy(
            update={
                key: folder / value
                for key, value in section
                if isinstance(value, Path) and f"{name}.{key}" not in overrides
            }
        )
        for name, section in config
        if isinstance(section, BaseModel)
    }
    return config.model_copy(update=sections)
