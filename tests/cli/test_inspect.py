import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import report.tables
from report.cli import execute
from report.cli.inspect import OVERRIDES
from report.config.output import OutputOptions
from report.config.reading import ReadOptions
from report.document.wording import Wording


@pytest.fixture
def inspect(tmp_path, capsys):
    def inspect(text, *arguments):
        path = tmp_path / "table.csv"
        path.write_text(text, encoding="utf-8")
        code = execute(["inspect", str(path), *arguments])
        shown = capsys.readouterr()
        return code, [" ".join(line.split()) for line in (shown.out + shown.err).splitlines()]

    return inspect


def test_shows_columns_and_decisions(inspect):
    code, lines = inspect("Sales\n\nday;price;shop\n13.01.2024;1,5;a\n14.01.2024;?;b\n")
    assert code == 0
    assert lines[0] == "table.csv: 2 rows, 3 columns"
    assert "day date 0 2024-01-13 to 2024-01-14" in lines
    assert "price number 1 1.5 to 1.5" in lines
    assert "shop category 0 2 different: a, b" in lines
    assert "- Left out above the table: 1 title row. [read.header_row]" in lines
    assert "- The comma is the decimal mark in price. [read.decimal]" in lines


def test_the_option_that_a_message_names_settles_it(inspect):
    text = "day,x\n01/02/2024,1\n02/03/2024,2\n"
    code, (message,) = inspect(text)
    assert code == 2
    code, lines = inspect(text, "--set", re.search(r"read\.date_order=\w+", message)[0])
    assert code == 0
    assert "day date 0 2024-02-01 to 2024-03-02" in lines


def test_names_are_not_markup_or_terminal_codes(inspect):
    _, lines = inspect("[red]a,<b>x</b>,\x1b[2J,{{ x }}\n" + "5%,6%,7%,8%\n" * 20)
    assert "\x1b" not in "".join(lines)
    assert r"In [red]a, <b>x</b>, \x1b[2J" in lines[-1]
    assert "{{ x }}" in lines[-1]


def test_hangul_under_an_ascii_locale(tmp_path):
    path = tmp_path / "내 자료" / "가격 표.csv"
    path.parent.mkdir()
    path.write_bytes("가격,x\n1,2\n3,4\n".encode())
    done = subprocess.run(
        [sys.executable, "-m", "report", "inspect", path, "--set", "read.text=가격"],
        env=os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
        capture_output=True,
    )
    assert b"2 different: 1, 3" in done.stdout, done.stderr


@pytest.mark.parametrize("lang", ["en", "ko"])
def test_every_decision_has_words_and_a_real_override(lang):
    sources = Path(report.tables.__file__).parent.glob("*.py")
    code = "".join(path.read_text(encoding="utf-8") for path in sources)
    codes = set(re.findall(r'log\.note\(\s*"(\w+)"', code)) | {"unnamed"}
    wording = Wording(OutputOptions(lang=lang))
    facts = {"count": 2, "marks": ["?"], "order": "dmy", "sheets": 2, "fraction": True}
    facts |= dict.fromkeys(
        ["encoding", "separator", "sheet", "value", "first", "zone", "time"], "x"
    )
    assert all(wording(f"decision.{code}", columns=["a"], **facts) for code in codes)
    nothing_to_keep = {"empty_rows", "empty_columns", "short_rows", "repeated_names", "nested"}
    assert set(OVERRIDES) == codes - nothing_to_keep
    keys = {key.removeprefix("read.") for keys in OVERRIDES.values() for key in keys}
    assert keys <= set(ReadOptions.model_fields)
