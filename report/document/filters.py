"""The Jinja environment of the wording and the templates. It always escapes."""

from collections.abc import Iterable
from datetime import date
from functools import partial
from typing import Any

from jinja2 import Environment, StrictUndefined, pass_context
from jinja2.runtime import Context
from markupsafe import Markup

from report.document import numbers
from report.document.korean import with_particle
from report.document.names import visible


def build_environment(lang: str) -> Environment:
    environment = Environment(
        autoescape=True,
        extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"],
        undefined=StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        optimized=False,
    )
    environment.globals.update(lang=lang)
    environment.filters.update(
        number=numbers.number,
        fixed=numbers.fixed,
        brief=numbers.brief,
        share=numbers.share,
        percent=numbers.percent,
        plural=partial(numbers.plural, lang),
        day=lambda value, form="long": numbers.day(value, lang, form),
        days=_days,
        particle=with_particle,
        name=_name,
        names=_names,
        listed=_listed,
        labels=_labels,
    )
    return environment


def _shown(value: Any) -> Any:
    return visible(value) if type(value) is str else value


@pass_context
def _name(context: Context, name: str) -> Any:
    return context["t"].name(name)


@pass_context
def _names(context: Context, names: Iterable[str], limit: int = 6) -> Any:
    return context["t"].listed(map(context["t"].name, names), limit)


@pass_context
def _days(context: Context, days: Iterable[date | str], limit: int = 6) -> Any:
    """The latest first, since those are the ones that a long list must not leave out."""
    latest = sorted(days, reverse=True)
    return context["t"].listed((numbers.day(day, context["lang"]) for day in latest), limit)


@pass_context
def _listed(context: Context, items: Iterable[str], limit: int | None = None) -> Any:
    return context["t"].listed(items, limit)


@pass_context
def _labels(context: Context, codes: Iterable[str], group: str) -> list[Markup]:
    return [context["t"].label(group, code) for code in codes]
