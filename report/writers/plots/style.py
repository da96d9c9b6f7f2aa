"""The charts' look, whatever the user's own matplotlib settings are."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import Any

import matplotlib
from matplotlib.font_manager import FontEntry, fontManager

from report.document import palette
from report.document.charts import LABEL_SIZE
from report.document.ruler import CJK_FONTS, LATIN_FONT, font_path

HAIRLINE = 0.7
FONTS = {"Report Sans": LATIN_FONT, "Report CJK": CJK_FONTS[400]}
"""By the names under which the pages embed them."""

STYLE: dict[Any, Any] = {
    "font.family": list(FONTS),
    "font.size": LABEL_SIZE,
    "text.color": palette.SOFT,
    # A column may be called `US$ per A$`.
    "text.parse_math": False,
    # Hinting would make small text wider than it was measured.
    "text.hinting": "no_hinting",
    "axes.edgecolor": palette.GREY,
    "axes.linewidth": HAIRLINE,
    "axes.spines.left": False,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.titley": 1,
    "grid.color": palette.GRID,
    "grid.linewidth": HAIRLINE,
    "xtick.color": palette.GREY,
    "xtick.labelcolor": palette.SOFT,
    "xtick.major.size": 3,
    "xtick.major.width": HAIRLINE,
    "xtick.major.pad": 1,
    "ytick.labelcolor": palette.SOFT,
    "ytick.left": False,
    "ytick.alignment": "center",
    "ytick.major.size": 0,
    "ytick.major.pad": 4,
    "lines.solid_capstyle": "round",
    "lines.scale_dashes": False,
    "legend.frameon": False,
    "legend.columnspacing": 1,
    "legend.labelcolor": "linecolor",
    "legend.handlelength": 1.4,
    "legend.handletextpad": 0.5,
    "legend.labelspacing": 0.15,
    "legend.borderpad": 0,
    "legend.borderaxespad": 0.2,
    # Text stays text, to be searched and read aloud; and the same chart gives the same bytes.
    "svg.fonttype": "none",
    "svg.hashsalt": "featreport",
}

_settings_in_use = Lock()


@contextmanager
def report_style() -> Iterator[None]:
    """matplotlib's settings are global, so one thread draws at a time."""
    with _settings_in_use, matplotlib.rc_context(), warnings.catch_warnings():
        _register_fonts()
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(STYLE)
        # Our fonts only measure the text here. The browser or the PDF finds any other script.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


@cache
def _register_fonts() -> None:
    for name, source in FONTS.items():
        entry = FontEntry(fname=str(font_path(*source)), name=name, size="scalable")
        fontManager.ttflist.append(entry)
