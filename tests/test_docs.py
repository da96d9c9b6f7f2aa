"""Runs every command, config and Python example in the README and the manual."""

import re
import runpy
import shlex
import sys
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import report
from report.cli import execute
from report.config import Config
from report.config.load import bundled_configs, load_config
from report.pipeline import check
from tests.tables import as_classes, linear_table

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)


def blocks(page, language, title=""):
    found = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [text for kind, name, text in found if (kind, name) == (language, title)]


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, language)], ids=lambda page: page.name
    )


@pytest.fixture(autouse=True)
def houses(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"area": rng.normal(90, 20, 120), "age": rng.integers(60, size=120)})
    frame = frame.assign(district=rng.choice(["north", "south"], 120), notes="none")
    frame["price"] = 3000 * frame.area - 900 * frame.age + rng.normal(0, 3e4, 120)
    frame.to_csv("houses.csv", index=False)


@pages_with("sh")
@pytest.mark.slow
def test_commands(page, request):
    text = "".join(blocks(page, "sh"))
    if "prices" in text:
        Path("prices").symlink_to(request.getfixturevalue("data") / "prices")
    if "daily.toml" in text:
        Path("daily.toml").write_text(blocks(page, "toml")[0])
    for line in text.splitlines():
        program, *arguments = shlex.split(line, comments=True)
        assert (program, execute(arguments)) == ("featreport", 0), line


@pages_with("toml")
@pytest.mark.slow
def test_configs(page, request):
    for text in blocks(page, "toml"):
        Path("example.toml").write_text(text, encoding="utf-8")
        config = load_config(Path("example.toml"))
        assert config != Config()
        check(config)
        if config.market and not Path("prices").exists():
            Path("prices").symlink_to(request.getfixturevalue("data") / "prices")
        quick = ["--set", "methods=full", "resamples=0", "format=none"]
        if config.market:
            Path("example.toml").write_text(f"{text}\n[study]\nmethods = 'full'")
            assert execute(["daily", "example.toml", "--now", "2024-09-23T07:30+09:00"]) == 0
        elif config.data.target and not config.output.logo:
            assert execute(["run", "example.toml", *quick]) == 0


@pytest.mark.parametrize("name", bundled_configs())
def test_bundled_configs_are_valid(name):
    config = load_config(bundled_configs()[name])
    check(config)
    assert config.data.target or config.market.target


@pages_with("python")
def test_python(page):
    Path("example.py").write_text("".join(blocks(page, "python")))
    names = runpy.run_path("example.py")
    assert names["stored"].verdict == names["results"].verdict


@pytest.mark.parametrize("classes", [False, True])
def test_the_plug_in(classes, tmp_path, monkeypatch):
    page = ROOT / "docs/python.md"
    Path("top_correlated.py").write_text(blocks(page, "python", "top_correlated.py")[0])
    declared = tomllib.loads(blocks(page, "toml", "pyproject.toml")[0])["project"]["entry-points"]
    ((group, entries),) = declared.items()
    installed = tmp_path / "plug_in-1.dist-info"
    installed.mkdir()
    (installed / "METADATA").write_text("Name: plug-in\nVersion: 1\n")
    lines = [f"{name} = {target}" for name, target in entries.items()]
    (installed / "entry_points.txt").write_text("\n".join([f"[{group}]", *lines]))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "top_correlated", raising=False)

    frame = as_classes(linear_table()) if classes else linear_table()
    results = report.analyze(frame, "y", resamples=2)
    method = results.methods["top_correlated"]
    assert (method.selected[:2], method.tuned) == (["x0", "x1"], ["n_features"])
    report.publish(results, "output", format="html")
    assert "Top correlated" in Path("output/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text(encoding="utf-8")):
        text = (page.parent / path if path else page).read_text("utf-8", errors="replace")
        headings = re.findall(r"^#+ (.+)", text, re.MULTILINE)
        assert not anchor or anchor in [
            re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings
        ]
