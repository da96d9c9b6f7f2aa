"""Chooses the sentences that more than one page or section uses."""

from typing import Literal

from markupsafe import Markup

from report.document import numbers
from report.document.context import Context
from report.document.wording import capitalised
from report.results.verdict import Effect, Evidence, Finding

NAMED_IN_HEADLINE = 3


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
    if leaders:
        kind = "some"
    elif digest.standing == "beats" and len(digest.variables) > 1:
        kind = "together"
    else:
        kind = "none"
    sentence = t(
        f"answer.headline.{kind}",
        leaders=t.listed(leaders),
        count=len(digest.confirmed),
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


def finding(context: Context, found: Finding, part: Literal["title", "text", "advice"]) -> Markup:
    """A check from elsewhere may have no wording. Its code and columns then speak for it."""
    t, key = context.t, f"finding.{found.code}.{part}"
    if key in t:
        return t(key, columns=found.columns, **found.facts)
    if part == "title":
        return t.label("finding", found.code) + "."
    return t.listed(map(t.name, found.columns), 6) if part == "text" else Markup()


def reason(context: Context, evidence: Evidence) -> Markup:
    return context.t(f"reason.{evidence.reason}", others=evidence.others)


def effect_size(context: Context, evidence: Evidence, effect: Effect) -> Markup:
    t, signed = context.t, effect.direction != "curved"
    if effect.outcome is None:
        change = numbers.number(effect.change, 2, sign=signed)
    else:
        change = t("effect.points", value=effect.change * effect_unit(effect), signed=signed)
    kind = "levels" if isinstance(effect.start, str) else "numbers" if signed else "curve"
    start, end = two_values(context, effect, effect.start, effect.end)
    size = t(
        f"effect.{kind}",
        change=change,
        start=start,
        end=end,
        column=effect.column,
        grouped=evidence.columns[1:],
        joint=effect.joint,
        outcome=outcome_to_name(context, effect),
        direction=effect.direction,
        others=evidence.others,
    )
    # An average that depends on another variable may well be nil.
    return size if effect.is_clear or effect.direction == "depends" else size + t("effect.unsure")


def effect_unit(effect: Effect) -> int:
    """What its numbers are multiplied by: a change in a chance is given in percentage points."""
    return 1 if effect.outcome is None else 100


def outcome_to_name(context: Context, effect: Effect) -> str | None:
    """With two classes, the heading has named the one that every effect speaks of."""
    return effect.outcome if len(context.results.data.classes) > 2 else None


def two_values(
    context: Context, effect: Effect, one: float | str, other: float | str
) -> tuple[str, str]:
    """Two values of the effect's column, with enough digits to differ."""
    return numbers.apart(one, other, years=effect.column in context.digest.years)
