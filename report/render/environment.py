"""The one Jinja environment: always escaping, with the filters that templates and wording use."""

from collections.abc import Iterable
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from report.config.output import OutputOptions
from report.render import numbers, palette
from report.render.korean import with_particle
from report.render.names import shortened, visible
from report.render.wording import Wording, read_catalogue

LONGEST_NAME = 40


def build_environment(output: OutputOptions) -> tuple[Environment, Wording]:
    bundled = Path(str(files("report.templates")))
    folders = [bundled, output.templates] if output.templates else [bundled]
    environment = Environment(
        loader=FileSystemLoader(folders[::-1]),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        optimized=False,
    )
    wording = Wording(read_catalogue(folders, output.lang), environment)
    environment.globals.update(t=wording, lang=output.lang, output=output, zip=zip, palette=palette)
    environment.filters.update(
        number=numbers.number,
        fixed=numbers.fixed,
        brief=numbers.brief,
        apart=numbers.apart,
        aligned=numbers.aligned,
        percent=numbers.percent,
        probability=numbers.probability,
        day=lambda value, form="long": numbers.day(value, output.lang, form),
        particle=with_particle,
        name=_name,
        names=partial(_names, wording),
        listed=partial(_listed, wording),
    )
    return environment, wording


def _shown(value: Any) -> Any:
    return visible(value) if type(value) is str else value


def _name(name: str) -> Markup:
    return Markup("<var>{}</var>").format(visible(name))


def _names(t: Wording, names: Iterable[str], limit: int = 6) -> Markup:
    """Column names in running text, the very long ones shortened."""
    short = shortened(names, lambda label: len(label) <= LONGEST_NAME)
    return _listed(t, map(_name, short.values()), limit)


def _listed(t: Wording, items: Iterable[str], limit: int = 99) -> Markup:
    items = list(map(_shown, items))
    if len(items) > limit + 1:
        return t("list.more", head=Markup(", ").join(items[:limit]), n=len(items) - limit)
    if len(items) < 2:
        return Markup().join(items)
    return t("list.and", head=Markup(", ").join(items[:-1]), last=items[-1], n=len(items))
