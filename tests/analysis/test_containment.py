"""No single method, check or writer sinks a run, and every warning has one source."""

import json
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import EntryPoint
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from threadpoolctl import threadpool_info

import report
import report.methods
from report.checks import models, rows
from report.cli import execute
from report.methods import Method
from report.results.exhibits import Bars, Curves, Line
from report.targets.number import Number
from report.writers import exports
from report.writers.html import HtmlWriter
from tests.documents import page_text, summary
from tests.tables import as_classes, found, linear_table, quick

RUN = ["run", "table.csv", "--target", "y", "--format", "html", "--set", "resamples=2"]


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    linear_table().to_csv("table.csv", index=False)


def stored():
    return json.loads(Path("output/results.json").read_bytes())


@pytest.fixture
def plug_in(monkeypatch):
    def install(predict=None, strength=None, **overrides):
        def select(self, sample, grid):
            fit = sample.fit()
            model = SimpleNamespace(
                predict=lambda x: (predict or np.asarray)(fit.predict(x)),
                strength=fit.strength if strength is None else strength,
            )
            return [model] * len(grid)

        kind = type("Mine", (Method,), {"select": select, "__module__": __name__} | overrides)
        entry = SimpleNamespace(name="mine", load=lambda: kind)
        monkeypatch.setattr(report.methods, "entry_points", lambda group: [entry])

    return install


@pytest.mark.parametrize(
    "fault",
    [
        {"predict": np.ravel},
        {"predict": np.ravel, "grid": lambda self, sample: [{"a": 1}, {"a": 2}]},
        {"predict": lambda values: values[1:]},
        {"predict": lambda values: None},
        {"predict": lambda values: exit(3)},
        {"strength": np.ones(2)},
        {"strength": "strong"},
        {"grid": lambda self, sample: []},
        {"explain": lambda self, outcome: ["a picture"]},
        {"explain": lambda self, outcome: None},
    ],
)
def test_a_faulty_plug_in_fails_alone(plug_in, fault):
    plug_in(**fault)
    assert execute([*RUN, "methods=full,mine"]) == 1
    assert [method["status"] for method in stored()["methods"].values()] == ["ran", "failed"]
    assert stored()["verdict"]["recommended"] == "full"
    assert "method_failed" in [finding["code"] for finding in stored()["findings"]]


def test_a_plug_in_must_give_probabilities_for_classes(plug_in):
    plug_in(predict=lambda chances: 3 * chances)
    assert quick(as_classes(linear_table()), methods="full,mine").failed == ["mine"]


def test_a_plug_in_that_cannot_be_imported_fails_alone(monkeypatch):
    entry = EntryPoint("mine", "no_such_module:Mine", "featreport.methods")
    monkeypatch.setattr(report.methods, "entry_points", lambda group: [entry])
    assert report.analyze("table.csv", "y", resamples=0).failed == ["mine"]
    with pytest.raises(report.UserError, match="cannot be loaded"):
        quick("table.csv", methods="mine")


@pytest.mark.breaks_something
@pytest.mark.parametrize(
    "exhibit",
    [
        Bars(key="odd", labels=["a", "b"], series={"short": [1]}),
        Curves(key="odd", panels={"": [Line(name="vast", x=[-1e308, 1e308], y=[0, 1])]}),
    ],
)
def test_a_figure_that_cannot_be_drawn_costs_only_its_place(plug_in, exhibit):
    plug_in(explain=lambda self, outcome: [exhibit])
    assert execute([*RUN, "methods=full,mine"]) == 0
    assert "could not be drawn" in Path("output/report.html").read_text("utf-8")


@pytest.mark.breaks_something
@pytest.mark.parametrize(
    ("module", "name"), [(rows, "outliers"), (models, "drift"), (Number, "diagnostics")]
)
def test_a_check_fails_alone_and_the_reader_is_told(monkeypatch, capsys, module, name):
    monkeypatch.setattr(module, name, lambda *_: 1 / 0)
    assert execute([*RUN, "methods=full"]) == 1
    assert stored()["verdict"]["confirmed"] == [["x0"], ["x1"]]
    assert [f["severity"] for f in stored()["findings"] if f["code"] == "check_failed"] == [
        "warning"
    ]
    assert "A check could not be made" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("owner", "name", "lost"),
    [(HtmlWriter, "page", "report.html"), (exports, "predictions_csv", "predictions.csv")],
)
def test_a_writer_fails_alone(monkeypatch, capsys, owner, name, lost):
    monkeypatch.setattr(owner, name, lambda *_: 1 / 0)
    assert execute([*RUN, "methods=full"]) == 1
    every = {"report.html", "results.json", "features.csv", "scores.csv", "predictions.csv"}
    assert {path.name for path in Path("output").glob("[a-z]*")} == every - {lost}
    assert f"No {lost} was written" in capsys.readouterr().err


def test_rows_left_out_are_a_finding_on_page_one_in_checks_and_in_the_summary():
    frame = linear_table()
    results = quick(frame.assign(y=frame.y.where(frame.index % 2 == 0)))
    assert found(results, "rows_left_out")[0].facts["count"] == 100
    assert "100 of the 200 rows have no value for y" in " ".join(summary(results))
    assert page_text(results).count("100 of the 200 rows have no value for y") == 2


def test_a_number_named_like_a_level_keeps_its_coefficient():
    frame = linear_table().rename(columns={"x0": "kind=b"}).assign(kind=["a", "b"] * 100)
    frame["y"] += 5 * (frame.kind == "b")
    results = quick(frame)
    (term,) = results.data.columns[-1].terms
    coefficients = results.methods["full"].coefficients
    assert (coefficients["kind=b"], coefficients[term]) == pytest.approx((2, 5), abs=0.3)


@pytest.mark.parametrize(
    ("name", "written"),
    [("YearBuilt", "from 19"), ("rent", "from 1,9"), ("hours_per_year", "from 1,9")],
)
def test_only_years_are_written_as_years(name, written):
    frame = linear_table()
    frame[name] = (1960 + 20 * frame.pop("x0")).round()
    assert f"goes {written}" in page_text(quick(frame))


@pytest.mark.parametrize("row", range(0, 9000, 1500))
def test_one_row_is_judged_on_all_the_training_rows(row):
    frame = linear_table(20_000, 3).assign(spiky=0.0, lonely=0.0)
    frame.loc[row + 1 : row + 12, "spiky"] = 1.0
    frame.loc[row, "lonely"] = 1.0
    frame[["spiky", "lonely"]] += np.random.default_rng(0).normal(0, 1e-4, (20_000, 2))
    findings = found(quick(frame, holdout=0), "one_row")
    assert [(one.columns, one.facts["row"]) for one in findings] == [(["lonely"], row + 1)]


def test_overlapping_analyses_leave_the_process_as_they_found_it(plug_in):
    """The first to start is the first to end, which a plain save and restore gets wrong."""
    started, ended = [threading.Event(), threading.Event()], threading.Event()

    def skip(self, sample):
        started[sample.seed[0]].set()
        (ended if sample.seed[0] else started[1]).wait(20)

    plug_in(skip=skip)
    quick(linear_table())
    before = list(warnings.filters), threadpool_info()
    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(quick, linear_table(), methods="mine", seed=0)
        started[0].wait(20)
        second = pool.submit(quick, linear_table(), methods="mine", seed=1)
        first.result()
        ended.set()
        second.result()
    assert (list(warnings.filters), threadpool_info()) == before
