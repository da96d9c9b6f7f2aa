import getpass
import io
import re
import signal
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import psutil
import pytest
from pypdf import PdfReader
from pypdf.generic import ArrayObject

import report
from report.config.output import OutputOptions
from report.errors import ReportError
from report.results import Results
from report.writers import Renderer
from tests.documents import AWKWARD, LONG, documents, pdf_pages
from tests.tables import linear_table


def squeezed(text):
    return " ".join(text.split())


def printers(parent=None):
    children = psutil.Process(parent).children()
    return [child for child in children if "report.writers.pdf_worker" in child.cmdline()]


def without_pdf(results, message, **options):
    """The other files are handed over before the error is raised."""
    with Renderer(OutputOptions(**options)) as renderer:
        made = renderer.files(results)
    with pytest.raises(ReportError, match=message), made as files:
        pass
    assert "report.pdf" not in files
    assert files["report.html"].count(b"<svg") > 10


def test_awkward_names_are_literal_and_distinct(awkward_files):
    pages = pdf_pages(awkward_files["report.pdf"])
    short = [name.replace("\x0b", r"\x0b") for name in AWKWARD if len(name) < 20]
    for name in [*short, "<i>y</i>", "the_end_1", "the_end_2"]:
        assert name in squeezed(pages[0])
    text = "".join(
        page.extract_text() for page in PdfReader(io.BytesIO(awkward_files["report.pdf"])).pages
    )
    assert LONG in "".join(text.split())


def test_no_last_column_is_cut_off(awkward, awkward_files):
    text = "".join(pdf_pages(awkward_files["report.pdf"]))
    assert re.search(rf"Random forest .* {awkward.methods['forest'].test['mae']:.2f}\n", text)
    assert re.search(r"a\$\$( +\d+% +[●○]){9}\n", text)
    assert re.search(r"a\$\$ +A steady link.* <0\.001\n", text)


def test_contents_bookmarks_and_running_heads_agree(awkward_files):
    pages = pdf_pages(awkward_files["report.pdf"])
    reader = PdfReader(io.BytesIO(awkward_files["report.pdf"]))
    sections = [mark for mark in reader.outline if not isinstance(mark, list)][1:]
    assert len(sections) == 8
    for mark in sections:
        number = reader.get_destination_page_number(mark) + 1
        assert f"{number} {mark.title}" in squeezed(pages[0])
    for number, page in enumerate(pages[1:], 2):
        assert squeezed(page).startswith("What matters for <i>y</i>")
        assert "".join(page.split()).endswith(f"{number}/{len(pages)}")


def test_the_next_section_follows_a_first_page_that_runs_over(plain):
    files = documents(plain, format="pdf", sections="data", notes="A long remark. " * 330)
    pages = pdf_pages(files["report.pdf"])
    assert len(pages) == 2
    assert "not proof of cause" in squeezed(pages[1])
    assert "The analysis uses" in pages[1]


def test_figures_have_text_alternatives(awkward_files):
    def alternatives(node):
        node = node.get_object()
        if isinstance(node, dict):
            yield from (
                [node["/Alt"]] if "/Alt" in node else alternatives(node.get("/K", ArrayObject()))
            )
        elif isinstance(node, list):
            yield from (text for child in node for text in alternatives(child))

    root = PdfReader(io.BytesIO(awkward_files["report.pdf"])).root_object["/StructTreeRoot"]
    assert any(text.startswith("Error is lowest") for text in alternatives(root))


@pytest.mark.slow
def test_stored_results_give_the_same_small_files(awkward_files, caplog):
    again = documents(Results.model_validate_json(awkward_files["results.json"]))
    assert again == {
        name: awkward_files[name] for name in awkward_files.keys() - {"predictions.csv"}
    }
    assert max(map(len, again.values())) < 1_000_000
    assert not caplog.records


@pytest.mark.slow
def test_korean_on_letter_with_a_brief_and_no_system_fonts(classes, tmp_path, monkeypatch, caplog):
    (tmp_path / "fonts.conf").write_text("<fontconfig></fontconfig>")
    monkeypatch.setenv("FONTCONFIG_FILE", str(tmp_path / "fonts.conf"))
    files = documents(classes, lang="ko", paper="letter", brief=True, title="売上高 销售额 분석")
    pages, brief = pdf_pages(files["report.pdf"]), pdf_pages(files["brief.pdf"])
    assert "売上高 销售额 분석" in squeezed(pages[0])
    assert "인과관계의" in pages[0]
    assert len(brief) == 1
    assert "인과관계의" in brief[0]
    reader = PdfReader(io.BytesIO(files["report.pdf"]))
    assert list(reader.pages[0].mediabox) == [0, 0, 612, 792]
    assert reader.metadata.title == "売上高 销售额 분석"
    assert not caplog.records


def test_the_documents_hold_no_rows_paths_or_user_names(tmp_path):
    frame = linear_table().assign(customer=[f"Customer {row:03}" for row in range(200)])
    frame.round(6).to_csv(tmp_path / "table.csv", index=False)
    results = report.analyze(tmp_path / "table.csv", "y", methods="lasso", jobs=1)
    files = documents(results, templates=tmp_path, dir=tmp_path)
    shown = re.sub(r"base64,[\w+/=]+", "", files["report.html"].decode())
    text = shown + files["results.json"].decode() + "".join(pdf_pages(files["report.pdf"]))
    assert results.data.source.sha256 in text
    for private in (tmp_path.name, str(Path.home()), sys.prefix, "Customer 0"):
        assert private not in text
    assert not re.search(rf"\b{re.escape(getpass.getuser())}\b", text)
    assert not any(re.search(rf"{value:.6f}\b", text) for value in frame.y.abs())


def test_nothing_that_a_title_logo_or_template_names_is_fetched(plain, tmp_path):
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    private = tmp_path / "private.txt"
    private.write_text("private")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/picture.png"
        markup = f'<img alt="a" src="{url}"><link rel="attachment" href="{private.as_uri()}">'
        (tmp_path / "sections").mkdir()
        (tmp_path / "sections/checks.html.j2").write_text(markup)
        logo = tmp_path / "logo.svg"
        logo.write_text(f'<svg xmlns="http://www.w3.org/2000/svg"><image href="{url}"/></svg>')
        files = documents(plain, title=markup, logo=logo, templates=tmp_path, sections="checks")
        server.shutdown()
    assert not requests
    assert not PdfReader(io.BytesIO(files["report.pdf"])).attachments
    assert '<img alt="a"' in pdf_pages(files["report.pdf"])[0]


def test_without_pango_the_rest_is_written_and_the_fix_is_named(plain, tmp_path, monkeypatch):
    stand_in = 'print("WeasyPrint banner"); raise OSError("cannot load library libpango")'
    (tmp_path / "weasyprint.py").write_text(stand_in)
    monkeypatch.syspath_prepend(tmp_path)
    without_pdf(plain, "Pango library is missing. Install it with: .*pango")


def test_one_renderer_serves_many_reports_and_outlives_a_crash(plain, classes):
    def pdf(results):
        with renderer.files(results) as files:
            return files["report.pdf"]

    with Renderer(OutputOptions(format="pdf", sections=())) as renderer:
        first = pdf(plain)
        assert pdf(classes) != first
        (child,) = printers()
        child.kill()
        psutil.wait_procs([child])
        assert pdf(plain) == first
    assert not printers()


def test_a_crash_while_printing_costs_the_pdf_alone(plain, tmp_path, monkeypatch):
    (tmp_path / "weasyprint.py").write_text("import os; os._exit(7)")
    monkeypatch.syspath_prepend(tmp_path)
    without_pdf(plain, r"renderer stopped \(code 7\)")


def test_a_pdf_that_never_ends_is_given_up(plain, tmp_path, monkeypatch):
    (tmp_path / "weasyprint.py").write_text("import time; time.sleep(600)")
    monkeypatch.syspath_prepend(tmp_path)
    without_pdf(plain, "over 1 seconds", pdf_seconds=1)
    assert not printers()


def test_entering_is_light_and_the_child_ends_with_a_killed_parent():
    script = """
import sys, time
from report.writers import OutputOptions, Renderer
with Renderer(OutputOptions()):
    print([name for name in ("numpy", "jinja2", "weasyprint", "matplotlib")
           if name in sys.modules], flush=True)
    time.sleep(60)
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        loaded = parent.stdout.readline()
        (child,) = printers(parent.pid)
        parent.send_signal(signal.SIGKILL)
    assert loaded == b"[]\n"
    for alive in psutil.wait_procs([child], timeout=5)[1]:
        assert alive.status() == psutil.STATUS_ZOMBIE


def test_a_script_without_a_font_is_reported(plain, tmp_path, monkeypatch, caplog):
    (tmp_path / "fonts.conf").write_text("<fontconfig></fontconfig>")
    monkeypatch.setenv("FONTCONFIG_FILE", str(tmp_path / "fonts.conf"))
    documents(plain, title="ราคา", format="pdf", sections=())
    assert [message[:30] for message in caplog.messages] == ["Some characters show as boxes "]


def test_the_charts_text_is_text_in_korean_too(plain):
    text = "".join(pdf_pages(documents(plain, lang="ko", format="pdf")["report.pdf"]))
    for words in ("y 예측값", "y 실제값"):
        assert words in squeezed(text)


def test_the_page_is_the_same_whichever_process_draws_its_charts(awkward, awkward_files):
    assert documents(awkward, format="html")["report.html"] == awkward_files["report.html"]


@pytest.mark.parametrize("kind", ["html", "pdf"])
def test_a_notebooks_backend_is_not_needed(plain, tmp_path, monkeypatch, kind):
    monkeypatch.setenv("MPLBACKEND", "inline_of_another_python")
    (tmp_path / "results.json").write_text(plain.model_dump_json(), encoding="utf-8")
    command = [sys.executable, "-m", "report", "render", tmp_path, "--format", kind]
    subprocess.run(command, check=True, capture_output=True)
    assert (tmp_path / f"report.{kind}").is_file()
