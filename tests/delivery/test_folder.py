"""Only featreport's own files are ever replaced, through whichever interface."""

import io
import json
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from pypdf import PdfWriter

import report
from report.cli import execute
from tests.tables import linear_table, quick

QUICK = ["--target", "y", "--methods", "full", "--format", "html", "--set", "resamples=0"]
NAMES = ["features.csv", "scores.csv", "predictions.csv", "results.json", "report.html"]
OUT = Path("output")


@pytest.fixture(autouse=True)
def tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    linear_table().to_csv("first.csv", index=False)
    linear_table(seed=2).to_csv("second.csv", index=False)


def contents(folder=OUT):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("after_a_report", [False, True])
def test_a_users_file_is_never_replaced(name, after_a_report, capsys):
    results = quick("first.csv")
    report.publish(results, OUT if after_a_report else "stored", format="html")
    report.publish(results, "stored", format="none")
    OUT.mkdir(exist_ok=True)
    (OUT / name).write_text('{"format": 1, "feature": "mine"}')
    before = contents()

    assert execute(["run", "second.csv", *QUICK]) == 2
    assert f"{OUT / name}, which featreport did not write" in capsys.readouterr().err
    with pytest.raises(report.UserError, match="did not write"):
        report.publish(results, OUT, format="html")
    # Stored results have no predictions, so that file is in nobody's way.
    rendered = execute(["render", "stored", "-o", "output", "--format", "html"])
    assert rendered == (0 if name == "predictions.csv" else 2)
    assert contents()[name] == before[name] and (not rendered or contents() == before)


def test_a_users_pdf_and_a_link_are_neither_replaced_nor_renamed():
    OUT.mkdir()
    theirs = PdfWriter()
    theirs.add_blank_page(10, 10)
    theirs.write(OUT / "report.pdf")
    (OUT / "brief.pdf").symlink_to("nowhere")
    before = contents()
    for table in ("first.csv", "first.csv", "second.csv"):
        assert execute(["run", table, *QUICK, f"seed={len(contents())}"]) == 0
    assert contents()["report.pdf"] == before["report.pdf"] and (OUT / "brief.pdf").is_symlink()
    assert execute(["run", "first.csv", "--target", "y"]) == 2


def test_the_input_is_never_replaced_even_if_featreport_wrote_it(monkeypatch):
    execute(["run", "first.csv", *QUICK])
    before = contents()
    options = ["--target", "actual", *QUICK[2:]]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(before["predictions.csv"])))
    assert (
        execute(["run", "-", *options]) == execute(["run", "output/predictions.csv", *options]) == 2
    )
    with pytest.raises(report.UserError, match="its own data"):
        report.publish(quick(OUT / "predictions.csv", "actual"), OUT, format="none")
    assert contents() == before


@pytest.mark.parametrize(
    "second", [["second.csv", *QUICK], ["first.csv", "--target", "x0", *QUICK[2:]]]
)
def test_a_report_on_something_else_is_kept_and_the_summary_says_where(second, capsys):
    execute(["run", "first.csv", *QUICK])
    first = contents()
    assert execute(["run", *second]) == 0
    kept = Path(capsys.readouterr().out.splitlines()[-1].partition(" kept in ")[2])
    assert contents(kept) == first and contents().keys() == first.keys() and contents() != first
    assert execute(["run", "first.csv", *QUICK]) == execute(["run", *second]) == 0
    assert len(list(OUT.glob("earlier/*/results.json"))) == 3


def test_the_same_job_again_leaves_nothing_behind():
    for options in ([], [], ["seed=1"], ["lang=ko"]):
        assert execute(["run", "first.csv", *QUICK, *options]) == 0
    assert {path.name for path in OUT.iterdir()} == {*NAMES, ".featreport"}


@pytest.mark.slow
def test_files_of_the_first_release_which_kept_no_record_are_ours():
    command = ["run", "first.csv", *QUICK[:4], "--set", "resamples=0", "brief=true"]
    execute(command)
    shutil.rmtree(OUT / ".featreport")
    assert execute([*command, "seed=1"]) == 0
    assert json.loads(contents()["results.json"])["provenance"]["seed"] == 1
    assert not (OUT / "earlier").exists()


def test_a_file_of_ours_that_someone_has_edited_is_kept():
    execute(["run", "first.csv", *QUICK])
    edited = contents()["features.csv"].replace(b'"', b"") + b"my note\n"
    (OUT / "features.csv").write_bytes(edited)
    assert execute(["run", "first.csv", *QUICK]) == 0
    assert [path.read_bytes() for path in OUT.glob("earlier/*/*")] == [edited]


def test_a_superseded_file_takes_no_users_name():
    execute(["run", "first.csv", *QUICK])
    page = contents()["report.html"]
    (OUT / "report.earlier.html").write_text("mine")
    execute(["run", "first.csv", *(word.replace("html", "none") for word in QUICK), "seed=1"])
    assert contents()["report.earlier.html"] == b"mine" and "report.html" not in contents()
    assert [path.read_bytes() for path in OUT.glob("earlier/*/*")] == [page]


def test_racing_runs_leave_one_runs_files():
    rivals = [quick("first.csv", seed=seed) for seed in range(2)]
    wholes = []
    for number, results in enumerate(rivals):
        report.publish(results, f"alone{number}", format="none")
        wholes.append(contents(Path(f"alone{number}")))
    with ThreadPoolExecutor(2) as pool:
        for _ in range(30):
            list(pool.map(lambda results: report.publish(results, OUT, format="none"), rivals))
            assert contents() in wholes


def test_a_report_on_another_table_of_the_same_file_is_kept():
    Path("both.csv").write_text("\n".join(Path(n).read_text() for n in ("first.csv", "second.csv")))
    for option in ("last_row=201", "header_row=203"):
        assert execute(["run", "both.csv", *QUICK, option]) == 0
    assert len(list(OUT.glob("earlier/*/results.json"))) == 1
