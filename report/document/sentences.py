"""Chooses the sentences that more than one page or section uses."""

import re
from collections.abc import Sequence
from itertools import accumulate
from typing import Literal

from markupsafe import Markup

from report.document import numbers
from report.document.blocks import Text
from report.document.charts import Axis
from report.document.context import Context
from report.document.ruler import plain, text_width
from report.document.wording import capitalised
from report.results.verdict import Effect, Evidence, Finding

NAMED_IN_HEADLINE = 3
HEADLINE_NAMES = 48
"""In ems: two lines."""
NUMBERED = re.compile(r"(\D{0,20})(\d+\.?\d*)(\D{0,20})")
YEARS_APART = 1
"""Dates so far apart are given by their months."""


def method_name(context: Context, name: str) -> Markup:
    if name == "baseline":
        return context.t(f"baseline.{context.results.baseline.name}.name")
    return context.t.label("method_name", name)


def headline(context: Context) -> Markup:
    results, digest, t = context.results, context.digest, context.t
    leaders = [
        t("answer.group", columns=e.columns) if len(e.columns) > 1 else t.name(e.columns[0])
        for e in digest.confirmed[:NAMED_IN_HEADLINE]
    ]
    time = results.verdict.time if digest.time_leads else None
    if leaders:
        kind = "some"
        if time and time.column:
            leaders = [t("verdicts.time", column=time.column), *leaders][:NAMED_IN_HEADLINE]
    elif time:
        kind = "time"
    elif digest.standing == "beats" and len(digest.variables) > 1:
        kind = "together"
    else:
        kind = "none"
    widths = accumulate(text_width(plain(name), 1) for name in leaders)
    named = leaders[: max(1, sum(width <= HEADLINE_NAMES for width in widths))]
    sentence = t(
        f"answer.headline.{kind}",
        leaders=t.listed(named),
        named=len(named),
        count=len(digest.confirmed) + bool(time),
        time=time,
        lagged=results.verdict.lagged,
        # A market's page has said so above this headline.
        no_skill=digest.standing == "none_beats" and not results.market,
        promise=digest.promise,
    )
    return capitalised(sentence)


def prediction(context: Context) -> Markup:
    """How well the target can be predicted."""
    digest, t = context.digest, context.t
    model = digest.ran.get(digest.featured or "")
    kept = len(model.selected) if model and (model.coefficients or model.by_class) else 0
    return t(
        f"answer.prediction.{digest.standing}",
        method=digest.featured and method_name(context, digest.featured),
        # Beside a longer list of confirmed variables, the count would read as a contradiction.
        kept=kept if kept >= len(digest.confirmed) else None,
        promise=digest.promise,
        gain=model.versus_baseline.gain if model and model.versus_baseline else None,
        winners=t.listed((method_name(context, name) for name in digest.winners), 3),
        chosen=digest.recommends_model,
    )


def equation(context: Context) -> Markup:
    """What the best simple equation gives up, where trees are recommended."""
    verdict = context.results.verdict
    if not verdict.equation or verdict.equation.versus_recommended.gain is None:
        return Markup()
    return context.t(
        "model.equation",
        method=method_name(context, verdict.equation.method),
        **dict(verdict.equation.versus_recommended),
    )


def finding(context: Context, found: Finding, part: Literal["title", "text", "advice"]) -> Markup:
    """A check from elsewhere may have no wording. Its code and columns then speak for it."""
    t, key = context.t, f"finding.{found.code}.{part}"
    if key in t:
        return t(key, columns=found.columns, **found.facts)
    if part == "title":
        return t.label("finding", found.code) + "."
    return t.listed(map(t.name, found.columns), 6) if part == "text" else Markup()


def reason(context: Context, evidence: Evidence) -> Markup:
    if evidence.restates:
        return context.t("reason.restating", alone=evidence.alone, others=evidence.restates)
    return context.t(f"reason.{evidence.reason}", others=evidence.others)


def family(context: Context, columns: list[str]) -> Markup:
    """Many columns: as a range if their names only differ by a number, as wavelengths do."""
    parts = [found.groups() for name in columns if (found := NUMBERED.fullmatch(name))]
    if len(parts) < len(columns) or len({(before, after) for before, _, after in parts}) > 1:
        return context.t("answer.and_alike", columns=columns)
    first, *_, last = sorted(parts, key=lambda part: float(part[1]))
    span = f"{first[0]}{first[1]}–{last[1]}{last[2]}"
    return context.t("answer.range", span=span, count=len(columns))


def effect_size(
    context: Context, evidence: Evidence, effect: Effect, partners: list[str]
) -> Markup:
    t, signed = context.t, effect.direction != "curved"
    kind = "levels" if isinstance(effect.start, str) else "numbers" if signed else "curve"
    start, end = two_values(context, effect.column, effect.start, effect.end)
    others = partners[:1] or (evidence.others if effect.direction == "depends" else [])
    depends = bool(others) or effect.direction == "depends"
    if others and not effect.is_clear:
        return t("effect.only_depends", others=others)
    size = t(
        f"effect.{kind}",
        change=change(context, effect.change, effect.outcome, signed=signed),
        relative=t("effect.relative", value=effect.relative) if effect.relative and signed else "",
        start=start,
        end=end,
        column=effect.column,
        grouped=evidence.columns[1:],
        joint=effect.joint,
        outcome=outcome_to_name(context, effect),
        direction="depends" if depends else effect.direction,
        others=others,
    )
    if depends:  # an average that depends on another variable may well be nil
        return size + t("effect.depends", others=others)
    return size if effect.is_clear else size + t("effect.unsure")


def change(
    context: Context, size: float, outcome: str | None, digits: int = 2, signed: bool = True
) -> str:
    """In the target's unit, or in percentage points of a class's chance."""
    if outcome is None:
        return numbers.number(size, digits, sign=signed)
    return context.t("effect.points", value=100 * size, signed=signed)


def averages(values: Sequence[float | None], outcome: str | None) -> list[str]:
    return list(map(numbers.percent, values)) if outcome else numbers.aligned(values)


def subject(context: Context, outcome: str | None) -> Markup:
    """The target, or the chance of one of its classes."""
    return context.t("effects.subject", outcome=outcome)


def effect_unit(effect: Effect) -> int:
    """What its numbers are multiplied by: a change in a chance is given in percentage points."""
    return 1 if effect.outcome is None else 100


def outcome_to_name(context: Context, effect: Effect) -> str | None:
    """With two classes, the heading has named the one that every effect speaks of."""
    return effect.outcome if len(context.results.data.classes) > 2 else None


def two_values(
    context: Context, column: str, one: float | str, other: float | str
) -> tuple[str, str]:
    """Two values of a column, with enough digits to differ."""
    if column not in context.digest.dates or isinstance(one, str) or isinstance(other, str):
        return numbers.apart(one, other, years=column in context.digest.years)
    if abs(one - other) >= YEARS_APART:
        return numbers.month(one, context.t.output.lang), numbers.month(
            other, context.t.output.lang
        )
    return value(context, column, one), value(context, column, other)


def value(context: Context, column: str, number: float) -> str:
    if column in context.digest.dates:
        return numbers.day(numbers.date_of(number), context.t.output.lang, "medium")
    return numbers.brief(number, years=column in context.digest.years)


def axis_of(context: Context, column: str, remark: Text = "") -> Axis:
    digest, name = context.digest, plain((context.t.name(column), remark))
    if column in digest.dates:
        return Axis(name, "dates")
    return Axis(name, "years" if column in digest.years else "linear")
