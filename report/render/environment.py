"""The one Jinja environment: always escaping, with the filters that templates and wording use."""

from collections.abc import Iterable
from datetime import date
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from markupsafe import Markup

from report.config.output import OutputOptions
from report.render import numbers, palette
from report.render.korean import with_particle
from report.render.names import visible
from report.render.wording import Wording, read_catalogue


def build_environment(output: OutputOptions) -> tuple[Environment, Wording]:
    bundled = Path(str(files("report.templates")))
    folders = [bundled, output.templates] if output.templates else [bundled]
    environment = Environment(
        loader=FileSystemLoader(folders[::-1]),
        autoescape=True,
        extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"],
        undefined=StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        optimized=False,
    )
    # Left as they are, a script's characters get their glyphs like any other text.
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False}
    wording = Wording(read_catalogue(folders, output.lang), environment)
    environment.globals.update(t=wording, lang=output.lang, output=output, zip=zip, palette=palette)
    environment.filters.update(
        number=numbers.number,
        fixed=numbers.fixed,
        brief=numbers.brief,
        apart=numbers.apart,
        aligned=numbers.aligned,
        mixed=numbers.mixed,
        share=numbers.share,
        ratio=numbers.ratio,
        column=numbers.column,
        scaled=lambda values, factor: [value * factor for value in values],
        capitalised=lambda text: text[:1].upper() + text[1:],
        percent=numbers.percent,
        probability=numbers.probability,
        day=lambda value, form="long": numbers.day(value, output.lang, form),
        days=_days,
        particle=with_particle,
        name=_name,
        names=_names,
        listed=_listed,
        labels=lambda codes, group: [wording.label(group, code) for code in codes],
    )
    return environment, wording


def _shown(value: Any) -> Any:
    return visible(value) if type(value) is str else value


@pass_context
def _name(context: Context, name: str) -> Markup:
    """A name from the data. A report says in `short` how its long ones are cut."""
    return Markup("<var>{}</var>").format(context.get("short", {}).get(name) or visible(name))


@pass_context
def _names(context: Context, names: Iterable[str], limit: int = 6) -> Markup:
    return _listed(context, [_name(context, name) for name in names], limit)


@pass_context
def _days(context: Context, days: Iterable[date | str], limit: int = 6) -> Markup:
    """The latest first, since those are the ones that a long list must not leave out."""
    latest = sorted(days, reverse=True)
    return _listed(context, [numbers.day(day, context["lang"]) for day in latest], limit)


@pass_context
def _listed(context: Context, items: Iterable[str], limit: int = 99) -> Markup:
    t: Wording = context["t"]
    items = list(map(_shown, items))
    if len(items) > limit + 1:
        return t("list.more", head=Markup(", ").join(items[:limit]), n=len(items) - limit)
    if len(items) < 2:
        return Markup().join(items)
    return t("list.and", head=Markup(", ").join(items[:-1]), last=items[-1], n=len(items))
