"""`featreport inspect`: how a file is read."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from report.cli.options import Several
from report.cli.terminal import say

if TYPE_CHECKING:
    import pandas as pd

MOST_COLUMNS = 200

OVERRIDES = {
    code: tuple(f"read.{key}" for key in keys.split())
    for keys, codes in {
        "encoding": "encoding",
        "sheet": "sheet",
        "separator": "separator",
        "header_row": "title_rows no_header",
        "first_row": "header_rows",
        "last_row": "footnotes",
        "drop_totals": "totals headings",
        "fill_down": "merged_cells filled_down",
        "rename": "unnamed duplicate_names joined_names",
        "missing text": "missing_marks",
        "sentinels": "sentinel",
        "text": "stray_words bounds infinite currency unit brackets scaled durations "
        "flags spellings",
        "numbers": "codes mixed_units numeric_dates choices",
        "decimal": "decimal_comma thousands",
        "percent": "percent",
        "date_order": "date_order",
        "first_year": "short_years",
        "timezone": "offsets",
        "merge_time": "merged_time",
    }.items()
    for code in codes.split()
}


def inspect(
    file: Annotated[Path, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    lang: Literal["en", "ko"] | None = None,
    set: Several = None,
) -> None:
    """Show how a file is read: its rows, columns and kinds, and each decision on the way.

    Parameters
    ----------
    file
        A data file, or - for standard input.
    encoding
        The text's encoding, such as cp949.
    sheet
        A sheet's name or number.
    lang
        The language of the decisions.
    set
        Overrides, as read.KEY=VALUE.
    """
    from rich.cells import cell_len

    from report.config.load import keyword_overrides, load_config, parse_assignments
    from report.document.names import visible
    from report.document.wording import Wording
    from report.tables import read_table

    flags = keyword_overrides({"encoding": encoding, "sheet": sheet, "lang": lang})
    config = load_config(overrides=parse_assignments(set or ()) | flags)
    dataset = read_table(file, config.read)
    wording = Wording(config.output)

    rows, columns = dataset.frame.shape
    say(f"{visible(dataset.source.name)}: {rows:,} rows, {columns:,} columns\n")
    shown = dataset.frame.iloc[:, :MOST_COLUMNS]
    table: list[tuple[str, ...]] = [("Column", "Kind", "Missing", "Values")]
    table += [tuple(map(visible, (str(name), *_about(shown[name])))) for name in shown]
    width = min(max(cell_len(row[0]) for row in table), 40)
    for name, kind, missing, values in table:
        say(f"{name}{' ' * (width - cell_len(name))}  {kind:<8}  {missing:>9}  {values}".rstrip())
    if columns > MOST_COLUMNS:
        say(f"... and {columns - MOST_COLUMNS:,} more columns")

    if dataset.source.decisions:
        say("\nDecisions, with the settings that override them (--set KEY=VALUE):")
    for decision in dataset.source.decisions:
        sentence = wording(f"decision.{decision.code}", columns=decision.columns, **decision.facts)
        keys = ", ".join(OVERRIDES.get(decision.code, ()))
        say(f"- {sentence.striptags()}" + (f" [{keys}]" if keys else ""))


def _about(column: "pd.Series") -> tuple[str, str, str]:
    """A column's kind, its count of missing values, and its range or first few labels."""
    known = column.dropna()
    missing = f"{len(column) - len(known):,}"
    if known.empty:
        return "empty", missing, ""
    if column.dtype.kind == "f":
        return "number", missing, f"{known.min():.10g} to {known.max():.10g}"
    if column.dtype.kind == "M":
        return "date", missing, f"{known.min()} to {known.max()}".replace(" 00:00:00", "")
    labels = column.cat.categories
    first = ", ".join(label[:20] for label in labels[:3]) + ", ..." * (len(labels) > 3)
    return "category", missing, f"{len(labels):,} different: {first}"
