import base64
from pathlib import Path

import pytest
from PIL import Image

from report.config.load import load_config
from report.config.output import OutputOptions
from report.errors import UserError
from report.writers import Renderer
from tests.documents import documents, html, page_text, pdf_pages


def write(folder, name, text):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text, encoding="utf-8")


def test_branding_reaches_both_formats(plain, tmp_path, caplog):
    Image.new("RGB", (300, 90), "teal").save(tmp_path / "logo.png")
    files = documents(
        plain,
        title="Q3 <review> & {{ plan }}",
        author="Research desk",
        logo=tmp_path / "logo.png",
        accent="#7a1f3d",
        notes="First note.\n\nSecond <b>note</b>.",
        sections="reproduce,model",
    )
    page, text = files["report.html"].decode(), "".join(pdf_pages(files["report.pdf"]))
    assert "#7a1f3d" in page
    assert base64.b64encode((tmp_path / "logo.png").read_bytes()).decode() in page
    assert "<p>Second &lt;b&gt;note&lt;/b&gt;.</p>" in page
    for words in ("Q3 <review> & {{ plan }}", "Research desk", "Second <b>note</b>."):
        assert words in text
    assert text.index("How to reproduce") < text.index("Recommended model")
    assert "Method by method" not in text
    assert not caplog.records


def test_a_folder_overrides_one_template_one_sentence_or_the_style(plain, tmp_path):
    write(
        tmp_path, "sections/reproduce.html.j2", "<p>Seed {{ results.provenance.seed }}, {{ '<i>' }}"
    )
    write(tmp_path, "methods/lasso.html.j2", "<p>We use {{ method.selected[:1] | names }}.")
    write(tmp_path, "locales/en/house.toml", 'checks.heading = "Caveats on {{ target }}"')
    write(tmp_path, "styles/custom.css", "h1 { color: maroon }")
    text = page_text(plain, templates=tmp_path)
    for words in ("Seed 0, <i>", "We use x0.", "Caveats on y", "Methods compared"):
        assert words in text
    assert "h1 { color: maroon }" in html(plain, templates=tmp_path)


def test_a_template_that_nothing_uses_is_named(tmp_path, caplog):
    write(tmp_path, "sections/data.html.j2", '{% include "mine.html.j2" %}')
    for name in ("mine.html.j2", "methods/lasso.html.j2", "sections/verdicts.html.j2"):
        write(tmp_path, name, "")
    with Renderer(OutputOptions(templates=tmp_path, format="html")):
        assert [text.split()[0] for text in caplog.messages] == ["sections/verdicts.html.j2"]


def test_an_override_can_keep_a_section_and_add_to_it(plain, tmp_path):
    manual = (Path(__file__).parents[2] / "docs/customising.md").read_text(encoding="utf-8")
    write(tmp_path, "sections/checks.html.j2", manual.partition("```html")[2].partition("```")[0])
    added = "Questions about y go to the analytics desk."
    text = page_text(plain, templates=tmp_path)
    assert added in text
    assert text.replace(added, "") == page_text(plain)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("sections/data.html.j2", "\n{% if %}", r"sections/data.html.j2, line 2"),
        ("sections/data.html.j2", "{{ nonsense }}", r"data.html.j2, line 1.*'nonsense' is undef"),
        ("locales/en/mine.toml", 'checks.intro = "{{ nonsense }}"', "'nonsense' is undefined"),
        ("locales/en/mine.toml", "[oops", "mine.toml is not valid TOML"),
    ],
)
def test_a_broken_override_is_named(plain, tmp_path, name, text, message):
    write(tmp_path, name, text)
    with pytest.raises(UserError, match=message):
        page_text(plain, templates=tmp_path)


@pytest.mark.parametrize(
    ("key", "name", "message"),
    [
        ("logo", "absent.png", "Cannot read the logo"),
        ("logo", "notes.png", "not a PNG, JPEG or SVG"),
        ("templates", "absent", "not a folder"),
    ],
)
def test_a_bad_path_fails_before_any_work(tmp_path, key, name, message):
    write(tmp_path, "notes.png", "not a picture")
    with pytest.raises(UserError, match=message):
        Renderer(OutputOptions(**{key: tmp_path / name})).__enter__()


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("format", "docx"),
        ("format", "none,pdf"),
        ("accent", "red}"),
        ("sections", "metods"),
        ("paper", "A3"),
    ],
)
def test_a_bad_option_is_refused(key, value):
    with pytest.raises(UserError, match=f"output.{key}"):
        load_config(None, {f"output.{key}": value})
