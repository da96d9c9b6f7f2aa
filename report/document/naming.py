"""Collects the names in a report's results, and translates those that featreport made up."""

from collections.abc import Iterator

from report.document.names import Names, is_sentence, shortened, visible
from report.document.ruler import text_width
from report.document.wording import Wording
from report.results import Results
from report.results.exhibits import Bars, group_label

LONGEST_NAME, LONGEST_QUESTION = 17, 23
"""In ems. Tables that list variables give the names whole."""
OWN_LEVELS = ("(missing)", "(other)")


def names_of(results: Results, t: Wording) -> Names:
    translated = {level: t(f"level.{level}").unescape() for level in OWN_LEVELS}
    translated |= _market_names(results, t)
    translated |= _group_labels(results, translated)
    columns = [translated.get(column.name, column.name) for column in results.data.columns]
    others = {translated.get(name, name) for name in _names_in(results)} - set(columns)
    # Apart, or a question would be cut to what sets it apart from its own terms.
    cut = shortened(sorted(others), LONGEST_NAME) | shortened(columns, LONGEST_NAME)
    questions = [column.name for column in results.data.columns if is_sentence(column.name)]
    for name, short in shortened(
        sorted(set(questions) - translated.keys()), LONGEST_QUESTION
    ).items():
        cut[name] = t("page.quoted", words=short).unescape()
    target = results.data.target
    if target not in translated and text_width(target, 1) > LONGEST_NAME:
        # The title gives it whole, and a sentence reads better without a scrap of it.
        fits = text_width(target, 1) <= LONGEST_QUESTION and not is_sentence(target)
        cut[target] = visible(target) if fits else t("page.outcome").unescape()
    return Names(translated, cut)


def _market_names(results: Results, t: Wording) -> dict[str, str]:
    if not results.market:
        return {}
    names = {
        outcome: t(f"market.outcome.{outcome}").unescape()
        for outcome in results.data.classes
        if f"market.outcome.{outcome}" in t
    }
    for name, column in results.market.columns.items():
        sessions = column.ahead if column.ahead > 1 else 0
        words = t(
            "market.column",
            kind=column.kind,
            lag=column.lag,
            next=column.ahead == 1,
            sessions=sessions,
        )
        names[name] = f"{column.ticker} {words.unescape()}"
    return names


def _group_labels(results: Results, translated: dict[str, str]) -> dict[str, str]:
    exhibits = (shown for method in results.methods.values() for shown in method.exhibits)
    return {
        group_label(first, others): group_label(translated[first], others)
        for shown in exhibits
        if isinstance(shown, Bars)
        for first, others in shown.groups.items()
        if first in translated
    }


def _names_in(results: Results) -> Iterator[str]:
    """Every class, term and level that a page may name."""
    yield from results.data.classes
    for method in results.methods.values():
        yield from next(iter(method.by_class.values()), method.coefficients)
    for pair in results.verdict.interactions:
        levels = (*pair.at, *(side.level for side in pair.sides))
        yield from (level for level in levels if isinstance(level, str))
    for evidence in results.verdict.features:
        if effect := evidence.effect:
            levels = (effect.start, effect.end, *(effect.shape.at if effect.shape else ()))
            yield from (level for level in levels if isinstance(level, str))
