"""The answer in words: the headline, the key figures, the warnings and the author's notes."""

from collections.abc import Iterator

from markupsafe import Markup

from report.document import numbers, sentences
from report.document.blocks import Block, Box, Heading, KeyFigures, Paragraph, Strong, Text, spaced
from report.document.context import Context
from report.results import MethodResult


def opening(context: Context) -> Iterator[Block]:
    headline, evidence = sentences.headline(context), _evidence(context)
    if context.results.market:
        yield Heading(headline, 2)
        yield Paragraph(evidence, "lead-in")
    else:
        yield Heading(headline, 1)
        yield Paragraph(spaced(evidence, sentences.prediction(context)), "lede")
        yield KeyFigures(tuple(_key_figures(context)))
    for warning in context.digest.warnings:
        # Those about prices stand higher on the page, under the forecast.
        if warning.code != "prices":
            title = Strong(sentences.finding(context, warning, "title"))
            yield Paragraph(spaced(title, sentences.finding(context, warning, "text")), "warning")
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


def _key_figures(context: Context) -> Iterator[tuple[Text, Text]]:
    digest, t, counts = context.digest, context.t, _counts(context)
    yield t("answer.figure.of", **counts), t("answer.figure.confirmed", **counts)
    if digest.featured is None:
        return
    model = digest.ran[digest.featured]
    if (gain := model.versus_baseline) and gain.gain is not None:
        yield (
            t("answer.figure.gain", promise=digest.promise, **dict(gain)),
            t("answer.figure.gain_label", chosen=digest.recommends_model, **dict(gain)),
        )
    yield _plain_score(context, model)


def _plain_score(context: Context, model: MethodResult) -> tuple[Text, Text]:
    metric = context.results.data.plain_metric
    scores = [context.digest.unseen(one).get(metric) for one in (model, context.results.baseline)]
    is_share = metric in numbers.SHARE_METRICS
    ours, theirs = map(numbers.percent, scores) if is_share else numbers.aligned(scores)
    return ours, context.t(f"answer.figure.{metric}", theirs=theirs)
