"""results.json and the CSV files."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Sequence

from report.results import Results, Scored
from report.results.verdict import Evidence

# A spreadsheet runs a cell that starts with one of these, unless the cell is a plain number.
FORMULA = re.compile(r"(?![+-]\d+(\.\d+)?\Z)(\s*[=+\-@＝＋－＠]|[\t\r])")


def results_json(results: Results) -> bytes:
    return results.model_dump_json().encode() + b"\n"


def features_rows(results: Results) -> list[Sequence[object]]:
    ran = {name: method for name, method in results.methods.items() if method.status == "ran"}
    selected = {name: set(method.selected) for name, method in ran.items()}
    header = ["feature", "verdict", "reason", "group", "direction", "from", "to", "effect"]
    header += ["effect_low", "effect_high", "effect_class", "share", "share_low", "share_high"]
    header += ["p", "q", *(f"{name}_{part}" for name in ran for part in ("selected", "frequency"))]
    header += ["effect_is_joint", "scope", "importance", "alone"]
    rows: list[Sequence[object]] = [header]
    for evidence in results.verdict.features:
        group = evidence.columns[0] if len(evidence.columns) > 1 else None
        for column in evidence.columns:
            row = [column, evidence.status, evidence.reason, group, *_effect(evidence, column)]
            row += [evidence.share, *evidence.share_interval, evidence.p, evidence.q]
            for name, method in ran.items():
                frequency = method.frequency.get(column, 0) if results.split.resamples else None
                row += [int(column in selected[name]), frequency]
            row += [int(evidence.joint_effect is not None), evidence.scope]
            rows.append([*row, evidence.importance, evidence.alone])
    return rows


def scores_rows(results: Results) -> list[Sequence[object]]:
    models: dict[str, Scored] = {"baseline": results.baseline, **results.methods}
    parts = [
        (name, part, scores)
        for name, model in models.items()
        for part, scores in (("train", model.train), ("cv", model.cv), ("test", model.test))
        if scores
    ]
    metrics = list(dict.fromkeys(metric for *_, scores in parts for metric in scores))
    metrics.sort(key=lambda metric: metric == "median_error")  # new columns go last
    rows = ([name, part, *map(scores.get, metrics)] for name, part, scores in parts)
    return [["model", "part", *metrics], *rows]


def predictions_csv(results: Results) -> bytes:
    import pyarrow as pa
    import pyarrow.csv

    assert results.predictions is not None
    columns = {}
    for name, values in results.predictions.items():
        column = pa.array(values)
        if values.dtype.kind == "O":
            codes, labels = values.factorize()
            safe = pa.array([_inert(str(label)) for label in labels], pa.string())
            column = safe.take(pa.array(codes, mask=codes < 0))
        elif values.dtype.kind == "M":
            whole_days = values.dt.normalize().equals(values)
            column = column.cast(pa.date32() if whole_days else pa.timestamp("s"), safe=False)
        columns[_inert(str(name))] = column
    stream = io.BytesIO()
    stream.write(codecs.BOM_UTF8)
    pyarrow.csv.write_csv(pa.table(columns), stream)
    return stream.getvalue()


def _effect(evidence: Evidence, column: str) -> list[object]:
    """A group's effect is in the units of one member, so it goes on that member's row alone."""
    stated = evidence.stated_effect
    effect = stated if stated and stated.column == column else None
    fields = ("direction", "start", "end", "change", "low", "high", "outcome")
    return [getattr(effect, field, None) for field in fields]


def table_csv(rows: Iterable[Sequence[object]]) -> bytes:
    """The byte-order mark tells Excel that the text is UTF-8."""
    stream = io.StringIO()
    cells = ([_inert(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    # Quoted, so that a spreadsheet that splits at semicolons finds no formula inside a name.
    csv.writer(stream, quoting=csv.QUOTE_NONNUMERIC).writerows(cells)
    return stream.getvalue().encode("utf-8-sig")


def _inert(text: str) -> str:
    return f"'{text}" if FORMULA.match(text) else text
