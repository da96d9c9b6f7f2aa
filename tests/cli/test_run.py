import json
import os
import pty
import subprocess
import sys

import pytest

from report.cli import execute
from report.methods.lasso import Lasso
from tests.tables import linear_table

QUICK = ["--methods", "full,lasso", "--format", "none", "--set", "resamples=0"]
FILES = {"results.json", "features.csv", "scores.csv", "predictions.csv"}


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    linear_table().to_csv("table.csv", index=False)


def stored(folder):
    return json.loads((folder / "results.json").read_text(), parse_constant=pytest.fail)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_the_default_report(tmp_path, capsys):
    assert execute(["run", "diabetes"]) == 0
    assert set(contents(tmp_path / "output")) == FILES | {"report.html", "report.pdf"}
    results = stored(tmp_path / "output")
    assert [method["status"] for method in results["methods"].values()] == ["ran"] * 9
    assert results["verdict"]["confirmed"][0] == ["bmi"]
    printed = capsys.readouterr()
    assert "bmi" in printed.out and "report.pdf" in printed.out and not printed.err


@pytest.mark.slow
def test_the_classification_example(tmp_path):
    assert execute(["run", "breast_cancer", "--format", "html"]) == 0
    results = stored(tmp_path / "output")
    assert results["methods"]["lars"]["status"] == "skipped"
    assert results["verdict"]["beats_baseline"]


def test_options_reach_the_study(tmp_path):
    words = "run table.csv --target Y --drop x2 x3 --drop x4,x5 --holdout 0.25 --seed 4 -o out"
    assert execute([*words.split(), *QUICK, "lasso.alpha=0.5"]) == 0
    results = stored(tmp_path / "out")
    assert [c["name"] for c in results["data"]["columns"] if c["used"]] == ["x0", "x1"]
    assert (results["split"]["test_rows"], results["provenance"]["seed"]) == (50, 4)
    assert results["methods"]["lasso"]["settings"] == {"alpha": 0.5}


def test_paths_in_a_config_are_relative_to_it(tmp_path):
    (tmp_path / "study").mkdir()
    config = '[data]\npath = "../table.csv"\ntarget = "y"\n[output]\ndir = "out"'
    (tmp_path / "study/mine.toml").write_text(config, encoding="utf-8-sig")
    assert execute(["run", "study/mine.toml", *QUICK]) == 0
    assert set(contents(tmp_path / "study/out")) == FILES


def test_a_failed_method_leaves_the_rest_and_exits_1(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(Lasso, "select", lambda *_: 1 / 0)
    assert execute(["run", "table.csv", "--target", "y", *QUICK[:2], "--format", "html"]) == 1
    methods = stored(tmp_path / "output")["methods"]
    assert (methods["full"]["status"], methods["lasso"]["status"]) == ("ran", "failed")
    assert (tmp_path / "output/report.html").exists()
    assert capsys.readouterr().err == "featreport: lasso failed: division by zero\n"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("table.csv", "--target"),
        ("table.csv --target x11", "did you mean 'x1'"),
        ("table.csv --target y --methods lasoo", "did you mean 'lasso'"),
        ("table.csv --target y --set study.fold=3", "did you mean 'study.folds'"),
        ("table.csv --target y --set rfe.steps=3", "did you mean 'methods.rfe.step'"),
        ("table.csv --target y --holdout 30", "study.holdout = 30"),
        ("table.csv --target y --format docx", "output.format"),
        ("table.csv --target y --task classification", "too many to treat as classes"),
        ("table.csv --targte y", "--target"),
        ("diabetis", "did you mean 'diabetes'"),
        ("absent.csv --target y", "absent.csv"),
        ("typo.toml", "did you mean 'data.target'"),
        ("broken.toml", "not valid TOML"),
        ("constant.csv --target y", "same value in every row"),
        ("one_class.csv --target y", "same value in every row"),
        ("three.csv --target y", "Only 3 rows"),
        ("empty.csv --target y", "empty"),
        ("table.csv --target y -o table.csv/out", "Cannot write"),
    ],
)
def test_a_mistake_exits_2_with_its_cause_and_touches_nothing(words, message, tmp_path, capsys):
    frame = linear_table()
    frame.assign(y=1.5).to_csv("constant.csv", index=False)
    frame.assign(y="yes").to_csv("one_class.csv", index=False)
    frame[:3].to_csv("three.csv", index=False)
    (tmp_path / "empty.csv").touch()
    (tmp_path / "typo.toml").write_text('[data]\nsample = "iris"\ntargett = "species"')
    (tmp_path / "broken.toml").write_text("[data")
    (tmp_path / "output").mkdir()
    (tmp_path / "output/notes.csv").write_text("earlier")
    assert execute(["run", *words.split()]) == 2
    error = capsys.readouterr().err
    assert message in error and error.count("\n") <= 2
    assert contents(tmp_path / "output") == {"notes.csv": b"earlier"}


def test_render_changes_the_documents_and_not_the_results(tmp_path):
    execute(["run", "table.csv", "--target", "y", *QUICK])
    (tmp_path / "output/notes.txt").write_text("mine")
    before = contents(tmp_path / "output")
    assert execute(["render", "output/results.json", "--lang", "ko", "--format", "html"]) == 0
    after = contents(tmp_path / "output")
    assert b'lang="ko"' in after.pop("report.html")
    assert after == before


def test_a_document_of_earlier_results_cannot_pass_for_the_new_ones(tmp_path):
    command = ["run", "table.csv", "--target", "y", *QUICK]
    execute([word.replace("none", "pdf") for word in command])
    execute(command)
    assert (tmp_path / "output/report.pdf").exists()
    execute([*command, "seed=1"])
    assert set(contents(tmp_path / "output")) == FILES | {"report.earlier.pdf"}


def test_init_writes_a_config_that_runs_and_never_overwrites(tmp_path):
    assert execute(["init", "mine.toml"]) == execute(["init", "table.csv"]) == 0
    assert execute(["run", "mine.toml", *QUICK]) == 0
    assert execute(["run", "featreport.toml", "--target", "y", *QUICK]) == 0
    assert stored(tmp_path / "output")["data"]["source"]["name"] == "table.csv"
    assert execute(["init"]) == 2


@pytest.mark.slow
def test_an_ascii_locale_and_a_hangul_folder(tmp_path):
    folder = tmp_path / "내 문서"
    folder.mkdir()
    linear_table().rename(columns={"y": "가격", "x0": "면적"}).to_csv(
        folder / "표.csv", index=False
    )
    command = [sys.executable, "-m", "report", "run", "표.csv", "--target", "가격", *QUICK[:2]]
    done = subprocess.run(command, cwd=folder, env={"LC_ALL": "C"}, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    assert "면적" in done.stdout.decode()
    assert (folder / "output/report.pdf").exists()


@pytest.mark.parametrize(
    "words", ["--help", "run table.csv --target z", "run diabetes --methods a"]
)
def test_help_and_mistakes_load_no_heavy_library(words):
    command = [sys.executable, "-X", "importtime", "-m", "report", *words.split()]
    imported = subprocess.run(command, capture_output=True, text=True).stderr
    assert "report.cli" in imported
    assert not [name for name in ("sklearn", "matplotlib", "weasyprint") if name in imported]


def test_a_terminal_sees_progress():
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "report", "run", "table.csv", "--target", "y", *QUICK]
    env = os.environ | {"TERM": "xterm"}
    subprocess.run(command, stderr=theirs, stdout=subprocess.DEVNULL, env=env, check=True)
    assert b"Reading" in os.read(ours, 10_000)
    for end in (ours, theirs):
        os.close(end)
