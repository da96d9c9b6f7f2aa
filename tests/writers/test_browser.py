import csv
import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.documents import AWKWARD, html, summary

EVIDENCE = "table[data-name=evidence]"


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a report. Any message or request that it causes fails the test."""
    path, events, pages = tmp_path / "report.html", [], []

    def open_report(results, lang="en", **options):
        path.write_text(html(results, lang=lang), encoding="utf-8")
        pages.append(page := browser.new_page(**options))
        page.on("console", events.append)
        page.on("pageerror", events.append)
        page.on("request", lambda request: request.url == path.as_uri() or events.append(request))
        page.goto(path.as_uri())
        return page

    yield open_report
    for page in pages:
        page.close()
    assert not events


def names(page):
    return page.locator(f"{EVIDENCE} tbody tr:visible td:first-child").all_inner_texts()


@pytest.mark.parametrize("lang", ["en", "ko"])
@pytest.mark.slow
def test_a_phone_never_scrolls_sideways(visit, awkward, classes, plain, lang):
    for results in (awkward, classes, plain):
        page = visit(results, lang, viewport={"width": 375, "height": 700})
        page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_tables_sort_and_filter_by_keyboard(visit, plain):
    page = visit(plain)
    page.locator("input[type=search]").first.focus()
    page.keyboard.type("x1")
    # A row also matches by a name in its reason.
    found = [e.columns[0] for e in plain.verdict.features if "x1" in " ".join(e.columns + e.others)]
    assert names(page) == found
    assert 5 <= len(found) < 14
    page.keyboard.press("Backspace")
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert names(page) == [f"x{number}" for number in range(14)]

    effect = page.locator(EVIDENCE).get_by_role("button", name="Effect")
    effect.press("Enter")
    assert names(page)[0] == "x0"
    effect.press("Space")
    assert names(page)[0] == "x1"


def test_a_downloaded_table_is_literal_and_inert(visit, awkward):
    page = visit(awkward)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").first.click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as stream:
        rows = list(csv.DictReader(stream))
    expected = {name.replace("\x0b", r"\x0b").replace("=1", "'=1") for name in AWKWARD}
    assert {row["Variable"] for row in rows} == expected
    assert float(rows[0]["Effect"]) == pytest.approx(
        awkward.verdict.features[0].effect.change, 0.01
    )


def test_the_report_reads_without_scripts(visit, plain):
    page = visit(plain, java_script_enabled=False)
    assert page.locator("h1").inner_text() + "." == summary(plain)[0]
    assert len(names(page)) == 14
    page.get_by_role("link", name="Checks").click()
    assert page.locator("h2:target").inner_text() == "Checks"
    charts = page.locator(".plot").all()
    assert len(charts) > 10
    assert all(chart.get_attribute("aria-label") for chart in charts)


@pytest.mark.parametrize("lang", ["en", "ko"])
@pytest.mark.slow
def test_no_text_leaves_its_chart_or_covers_other_text(visit, awkward, classes, plain, lang):
    faults = """plot => {
      const frame = plot.getBoundingClientRect(), slack = frame.width / 100;
      const texts = [...plot.querySelectorAll("text")].map(t => [t, t.getBoundingClientRect()]);
      const outside = box => box.left < frame.left - slack || box.right > frame.right + slack;
      const covers = (a, b) => a !== b && a.left < b.right && b.left < a.right
        && Math.abs(a.top - b.top) < 0.8 * a.height;
      return texts.filter(([, box]) => outside(box) || texts.some(([, b]) => covers(box, b)))
        .map(([text]) => text.textContent);
    }"""
    for results in (awkward, classes, plain):
        charts = visit(results, lang).locator(".plot svg").all()
        assert charts
        assert [text for chart in charts for text in chart.evaluate(faults)] == []
