"""The sentences of one language: every TOML file under `locales/<lang>/`, merged."""

import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from copy import copy
from pathlib import Path
from typing import Any, Self

from jinja2 import Environment, Template, UndefinedError
from markupsafe import Markup

from report.errors import UserError


def read_catalogue(folders: Iterable[Path], lang: str) -> dict[str, str]:
    """Dotted keys. A later folder overrides an earlier one, key by key."""
    catalogue: dict[str, str] = {}
    for folder in folders:
        for path in sorted((folder / "locales" / lang).glob("*.toml")):
            try:
                catalogue.update(_flattened(tomllib.loads(path.read_text(encoding="utf-8-sig"))))
            except ValueError as error:
                raise UserError(f"{path} is not valid TOML in UTF-8: {error}.") from None
    return catalogue


class Wording:
    """Templates know it as `t`: `t("key", name=value)`, and `"key" in t`."""

    def __init__(self, catalogue: Mapping[str, str], environment: Environment) -> None:
        self.catalogue = catalogue
        self._environment = environment
        self._compiled: dict[str, Template] = {}
        self._known: dict[str, Any] = {}

    def knowing(self, **facts: Any) -> Self:
        """The same wording, with facts that every sentence of one report may use."""
        wording = copy(self)
        wording._known = self._known | facts
        return wording

    def __contains__(self, key: str) -> bool:
        return key in self.catalogue

    def __call__(self, key: str, /, **facts: Any) -> Markup:
        if "{" not in self.catalogue[key]:
            return Markup(self.catalogue[key])
        return Markup(self.compiled(key).render(self._known | facts, t=self).strip())

    def label(self, group: str, code: str, /, **facts: Any) -> str:
        """The wording of a code, or the code as words where it has none, as with a plug-in's."""
        key = f"{group}.{code}"
        return self(key, **facts) if key in self else code.replace("_", " ").capitalize()

    def first(self, keys: Iterable[str], /, **facts: Any) -> Markup:
        """The first key that can be worded. A plug-in may reuse a key without having its facts."""
        for key in keys:
            if key in self:
                with suppress(UndefinedError, TypeError):
                    return self(key, **facts)
        return Markup()

    def compiled(self, key: str) -> Template:
        if key not in self._compiled:
            self._compiled[key] = self._environment.from_string(self.catalogue[key])
        return self._compiled[key]


def _flattened(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in tree.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, " ".join(str(value).split())
