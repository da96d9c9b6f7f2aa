"""The sentences of one language: every TOML file under `locales/<lang>/`, merged."""

import tomllib
import traceback
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from copy import copy
from importlib.resources import files
from pathlib import Path
from typing import Any, Self

from jinja2 import Template, TemplateError, UndefinedError
from markupsafe import Markup, escape

from report.config.output import OutputOptions
from report.document.filters import build_environment
from report.document.names import Names, visible
from report.errors import UserError


class Wording:
    """Known everywhere as `t`: `t("key", fact=value)`, and `"key" in t`."""

    def __init__(self, output: OutputOptions) -> None:
        self.output = output
        self.catalogue = _read_catalogue(template_folders(output), output.lang)
        self.environment = build_environment(output.lang)
        self.environment.globals.update(output=output)
        self.names = Names()
        self._compiled: dict[str, Template] = {}
        self._known: dict[str, Any] = {}

    def knowing(self, names: Names | None = None, /, **facts: Any) -> Self:
        """The same wording, with one report's names and the facts that any sentence may use."""
        wording = copy(self)
        wording.names, wording._known = names or self.names, self._known | facts
        return wording

    def __contains__(self, key: str) -> bool:
        return key in self.catalogue

    def __call__(self, key: str, /, **facts: Any) -> Markup:
        with blaming_overrides(self.output):
            return self._worded(key, facts)

    def optional(self, key: str) -> Markup:
        return self(key) if key in self else Markup()

    def label(self, group: str, code: str, /, **facts: Any) -> Markup:
        """The wording of a code, or the code as words where it has none, as with a plug-in's."""
        key = f"{group}.{code}"
        return self(key, **facts) if key in self else _literal(code.replace("_", " ").capitalize())

    def first(self, keys: Iterable[str], /, **facts: Any) -> Markup:
        """The first key that can be worded. A plug-in may reuse a key without having its facts."""
        for key in filter(self.__contains__, keys):
            with blaming_overrides(self.output), suppress(UndefinedError, TypeError):
                return self._worded(key, facts)
        return Markup()

    def name(self, name: str) -> Markup:
        """A name from the data, as a sentence gives it."""
        return Markup("<var>{}</var>").format(self.names.short(name))

    def listed(self, items: Iterable[str], limit: int | None = None) -> Markup:
        """As "a, b and c". "And one more" would take that one's place, so it is never said."""
        shown = list(map(_literal, items))
        if limit and len(shown) > limit + 1:
            return self("list.more", head=Markup(", ").join(shown[:limit]), n=len(shown) - limit)
        if len(shown) < 2:
            return Markup().join(shown)
        return self("list.and", head=Markup(", ").join(shown[:-1]), last=shown[-1], n=len(shown))

    def compiled(self, key: str) -> Template:
        if key not in self._compiled:
            self._compiled[key] = self.environment.from_string(self.catalogue[key])
        return self._compiled[key]

    def _worded(self, key: str, facts: dict[str, Any]) -> Markup:
        if "{" not in self.catalogue[key]:
            return Markup(self.catalogue[key])
        return Markup(self.compiled(key).render(self._known | facts, t=self).strip())


def capitalised(text: Markup) -> Markup:
    """A name keeps its case, since it is inside a tag."""
    return Markup(text[:1].upper() + text[1:])


def template_folders(output: OutputOptions) -> list[Path]:
    """The bundled one, then the user's."""
    return [Path(str(files("report.templates"))), *filter(None, [output.templates])]


@contextmanager
def blaming_overrides(output: OutputOptions) -> Iterator[None]:
    """Our own templates are tested, so where a user has some, a broken one is theirs."""
    try:
        yield
    except (TemplateError, KeyError) as error:
        if not output.templates:
            raise
        raise UserError(
            f"A template in {output.templates} cannot be used{_where(error, output.templates)}: "
            f"{type(error).__name__}: {str(error).rstrip('.')}. "
            "If it was copied from an earlier release, see Upgrading in the changelog."
        ) from None


def _where(error: Exception, folder: Path) -> str:
    """Jinja puts a template's file and line into the traceback."""
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if Path(frame.filename).is_relative_to(folder):
            return f" ({Path(frame.filename).relative_to(folder).as_posix()}, line {frame.lineno})"
    return ""


def _literal(text: str) -> Markup:
    return text if isinstance(text, Markup) else escape(visible(text))


def _read_catalogue(folders: Iterable[Path], lang: str) -> dict[str, str]:
    """Dotted keys. A later folder overrides an earlier one, key by key."""
    catalogue: dict[str, str] = {}
    for folder in folders:
        for path in sorted((folder / "locales" / lang).glob("*.toml")):
            try:
                catalogue.update(_flattened(tomllib.loads(path.read_text(encoding="utf-8-sig"))))
            except ValueError as error:
                raise UserError(f"{path} is not valid TOML in UTF-8: {error}.") from None
    return catalogue


def _flattened(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in tree.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, " ".join(str(value).split())
