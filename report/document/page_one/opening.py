"""The answer in words: the headline, the key figures, the warnings and the author's notes."""

from collections.abc import Iterator

from markupsafe import Markup

from report.document import numbers, sentences
from report.document.blocks import Block, Box, Heading, KeyFigures, Paragraph, Strong, Text, spaced
from report.document.context import Context
from report.document.digest import NOTABLE_TIME
from report.document.names import is_sentence
from report.results import MethodResult

NOTABLE_SETS = 0.25


def opening(context: Context) -> Iterator[Block]:
    headline, evidence = sentences.headline(context), _evidence(context)
    if context.results.market:
        yield Heading(headline, 2)
        yield Paragraph(evidence, "lead-in")
    else:
        yield Heading(headline, 1)
        yield Paragraph(spaced(evidence, *_background(context), _prediction(context)), "lede")
        yield KeyFigures(tuple(_key_figures(context)))
    for warning in context.digest.warnings:
        # Those about prices stand higher on the page, under the forecast.
        if warning.code != "prices":
            title = Strong(sentences.finding(context, warning, "title"))
            yield Paragraph(spaced(title, sentences.finding(context, warning, "text")), "warning")
    if dominant := context.digest.dominant:
        yield Paragraph(context.t("answer.dominant", columns=dominant.columns), "remark")
    notes = (context.t.output.notes or "").replace("\r", "").split("\n\n")
    if paragraphs := tuple(Paragraph(" ".join(text.split())) for text in notes if text):
        yield Box(paragraphs, "remark")


def _counts(context: Context) -> dict[str, int]:
    return {
        "confirmed": len(context.digest.confirmed),
        "uncertain": len(context.digest.by_status["uncertain"]),
        "groups": len(context.results.verdict.features),
    }


def _evidence(context: Context) -> Markup:
    digest, verdict = context.digest, context.results.verdict
    entangled = sum(evidence.reason == "entangled" for evidence in digest.by_status["uncertain"])
    if digest.confirmed:
        kind = "some"
    elif entangled and verdict.beats_baseline:
        kind = "shared"
    else:
        kind = "none"
    return context.t(
        f"answer.evidence.{kind}",
        lagged=verdict.lagged,
        predictable=verdict.beats_baseline,
        entangled=entangled,
        few_rows=any(warning.code == "few_rows" for warning in digest.warnings),
        **_counts(context),
    )


def _background(context: Context) -> Iterator[Text]:
    """What a reader must know to make sense of the figures."""
    t, results = context.t, context.results
    yield from (
        sentences.finding(context, f, "text") for f in results.findings if f.code == "rating"
    )
    time, sets = results.verdict.time, results.verdict.sets
    if time and time.alone >= NOTABLE_TIME:
        yield t("answer.time", alone=time.alone, patterns=time.patterns)
    if sets and sets.importance >= NOTABLE_SETS and not results.verdict.beats_baseline:
        yield t("answer.sets", columns=sets.columns)


def _prediction(context: Context) -> Text:
    """Where a model works, the key figures say how well. The words then say how little it needs."""
    verdict = context.results.verdict
    if context.digest.standing != "beats" or not verdict.enough or not verdict.enough.columns:
        return sentences.prediction(context)
    columns, share = verdict.enough.columns, verdict.enough.share
    few = context.t(
        "answer.enough", columns=columns, share=share, named=not any(map(is_sentence, columns))
    )
    cost = verdict.equation.versus_recommended if verdict.equation else None
    return spaced(few, context.t("answer.equation", gain=cost.gain) if cost and cost.worse else "")


def _key_figures(context: Context) -> Iterator[tuple[Text, Text]]:
    digest, t, counts = context.digest, context.t, _counts(context)
    yield t("answer.figure.of", **counts), t("answer.figure.confirmed", **counts)
    if digest.featured is None:
        return
    model = digest.ran[digest.featured]
    if digest.lift and context.results.verdict.beats_baseline:
        yield t("answer.figure.lift", **digest.lift), t("answer.figure.lift_label", **digest.lift)
    if (gain := model.versus_baseline) and gain.gain is not None:
        yield (
            t("answer.figure.gain", promise=digest.promise, **dict(gain)),
            t("answer.figure.gain_label", chosen=digest.recommends_model, **dict(gain)),
        )
    # Beside a rare class, always guessing the other is nearly always right.
    if not digest.has_rare_class:
        yield _plain_score(context, model)


def _plain_score(context: Context, model: MethodResult) -> tuple[Text, Text]:
    metric = context.results.data.plain_metric
    scores = [context.digest.unseen(one).get(metric) for one in (model, context.results.baseline)]
    is_share = metric in numbers.SHARE_METRICS
    ours, theirs = map(numbers.percent, scores) if is_share else numbers.aligned(scores)
    return ours, context.t(f"answer.figure.{metric}", theirs=theirs)
