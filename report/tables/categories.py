"""Columns of labels, in which spellings that differ only in case, width or spacing are one."""

import re
import unicodedata
from collections import defaultdict

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from report.config.reading import ReadOptions
from report.labels import folded, label_key
from report.tables import limits
from report.tables.cells import Text, each
from report.tables.log import Log
from report.tables.names import composed

FEW_LABELS = 20
MANY_IDENTIFIERS = 100
"""More labels than this, none of which recurs, are identifiers, and their case may count."""

EXCEL_TEXT = r'^="([^"]*)"$'
"""How exports keep the zeros of a code such as 005930 from Excel."""

# Genotypes such as Aa and AaBb, in which the case is the meaning.
_ALLELES = re.compile(r"(?i)(?:([a-z])[/|]?\1){1,4}")


def category(name: str, text: Text, options: ReadOptions, log: Log) -> pd.Categorical:
    if not pc.all(pc.string_is_ascii(text), min_count=0).as_py():
        text = pa.chunked_array([pa.array(each(text, composed, "object"), pa.string())])
    labels = text.unique().drop_null()
    if pc.any(pc.starts_with(labels, '="')).as_py():
        text = pc.replace_substring_regex(text, EXCEL_TEXT, r"\1")
        labels = text.unique().drop_null()
    if 2 < len(labels) <= 6 and set(pc.utf8_upper(labels).to_pylist()) == {"TRUE", "FALSE"}:
        return category(name, pc.utf8_upper(text), options, log)
    limits.check("categories", len(labels), options, f"Column {name!r}")
    labels = labels.sort()
    codes = np.asarray(pc.index_in(text, labels).fill_null(-1))
    column = pd.Categorical.from_codes(codes, pd.Index(labels.to_pandas()), validate=False)
    return with_one_spelling(name, column, options, log)


def with_one_spelling(
    name: str, column: pd.Categorical, options: ReadOptions, log: Log
) -> pd.Categorical:
    counts = np.bincount(column.codes + 1, minlength=len(column.categories) + 1)[1:]
    if name in options.text or (len(counts) > MANY_IDENTIFIERS and counts.max() == 1):
        return column
    rows = dict(zip(column.categories.tolist(), counts.tolist(), strict=True))
    # In free text, where few labels recur, a space more or less may well make another label.
    key = folded if len(rows) > max(FEW_LABELS, counts.sum() / 2) else label_key
    spellings = defaultdict(list)
    for label in rows:
        spellings[key(label)].append(label)
    if len(spellings) == len(rows) or _are_genotypes(list(rows)):
        return column

    usual: dict[str, str] = {}
    for alike in spellings.values():
        best = min(alike, key=lambda label: (not _is_tidy(label), -rows[label], label))
        usual |= dict.fromkeys(alike, best)
    log.note("spellings", name, count=sum(rows[label] for label in rows if usual[label] != label))
    labels = pd.Index(sorted(set(usual.values())), dtype=column.categories.dtype)
    codes = np.append(labels.get_indexer(pd.Index([usual[label] for label in rows])), -1)
    return pd.Categorical.from_codes(codes[column.codes], labels, validate=False)


def _is_tidy(label: str) -> bool:
    return label == " ".join(unicodedata.normalize("NFKC", label).split())


def _are_genotypes(labels: list[str]) -> bool:
    mixed = (label not in (label.upper(), label.lower()) for label in labels)
    return all(map(_ALLELES.fullmatch, labels)) and any(mixed)
