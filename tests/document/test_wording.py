import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
from jinja2 import meta

from report.config.output import OutputOptions
from report.document.wording import Wording
from report.results import MethodResult, Results
from report.results.exhibits import Bars, Curves, Line, Matrix, Table
from report.results.market import RepairCode
from report.results.verdict import Finding
from tests.documents import changed, html, page_text, summary
from tests.tables import dated, linear_table, quick

LANGUAGES = ["en", "ko"]
SOURCE = Path(__file__).parents[2] / "report"
CHECKS = [*SOURCE.glob("checks/*.py"), SOURCE / "results/implied.py"]
METHODS = {"methods": ["lasso", "rfe"], "method": "lasso"}
FINDINGS = {
    "identifier": [{}],
    "leak": [{"kind": kind} for kind in ("set_aside", "kept", "sum")],
    "suspicious": [{"kind": kind} for kind in ("suspicious", "together")],
    "near_duplicates": [
        {"kind": k, "correlation": 0.96} for k in ("alike", "sum", "identical", "derived")
    ],
    "shuffled_time": [{}],
    "trending": [{}],
    "few_rows": [{"rows": 40, "test_rows": 12, "features": 90, "wide": w} for w in (True, False)],
    "rare_class": [{"classes": ["a"], "fewest": 2}],
    "few_values": [{"values": 4}],
    "rating": [{"steps": ["Never", "Rarely", "Often", "Always"]}],
    "undated_series": [{}],
    "shared_groups": [{"groups": 3}],
    "duplicate_rows": [{"rows": 1}],
    "loses_to_baseline": [METHODS | {"all": every} for every in (True, False)],
    "negative_r2": [METHODS],
    "not_converged": [METHODS | {"kind": kind} for kind in ("steps", "separated")],
    "one_row": [{"row": 7}],
    "outliers": [{"row": 7, "rows": rows} for rows in (1, 3)],
    "drift": [{}],
    "overfitting": [METHODS | {"train": 1.0, "cv": 2.0}],
    "unstable_selection": [{}],
    "tie": [METHODS],
    "people": [{"use": use, "column": "x0"} for use in ("group", "allowed_for", "none")],
    "rare_levels": [{"fewest": 5}],
    "check_failed": [{"check": "drift", "error": "ValueError"}],
    "method_failed": [METHODS],
    "rows_left_out": [{"count": 9, "rows": 20, "no_target": 9, "no_time": 0}],
    "prices": [
        {"kind": kind, "tickers": ["X"], "sessions": sessions}
        for kind in ("stale", "lagging", "calendar", "snapshot", *get_args(RepairCode))
        for sessions in (["2024-01-02"], ["2024-01-02", "2024-01-03"])
    ],
}


def wording(lang):
    return Wording(OutputOptions(lang=lang))


def test_the_catalogues_have_the_same_keys():
    assert wording("en").catalogue.keys() == wording("ko").catalogue.keys()


def test_a_translation_needs_no_fact_that_the_english_lacks():
    english = wording("en")
    shared = {"target", "classes", "baseline", "total", "columns"}

    def facts(text):
        return meta.find_undeclared_variables(english.environment.parse(text))

    for key, text in wording("ko").catalogue.items():
        if key.startswith(("finding.", "exhibit.")):
            assert facts(text) <= facts(english.catalogue[key]) | shared, key


def test_every_check_has_wording():
    source = "".join(path.read_text(encoding="utf-8") for path in CHECKS)
    assert set(re.findall(r'code="(\w+)"', source)) == FINDINGS.keys()
    parts = ("title", "text", "advice")
    assert all(f"finding.{code}.{part}" in wording("en") for code in FINDINGS for part in parts)


@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_warning_reaches_the_summary(plain, lang):
    findings = [
        Finding(code=code, severity="warning", columns=columns, facts=facts)
        for code, variants in FINDINGS.items()
        for facts in variants
        for columns in (["x0"], ["x0", "x1"])
    ]
    results = changed(plain, findings=findings)
    warnings, text = summary(results, lang)[2:], page_text(results, lang=lang)
    assert len(warnings) == len(findings)
    assert all(line.partition(": ")[2] in text for line in warnings)


@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_exhibit_is_worded_from_its_own_facts(plain, classes, lang):
    known = {"target": "y", "classes": [], "total": 3, "auc": 0.7}
    t = wording(lang).knowing(**known)
    for results in (plain, classes):
        exhibits = [shown for method in results.methods.values() for shown in method.exhibits]
        for shown in exhibits + results.diagnostics:
            keys = [key for key in t.catalogue if key.startswith(f"exhibit.{shown.key}.")]
            assert f"exhibit.{shown.key}.title" in keys
            for key in keys:
                if key.count(".") == 2 or key.split(".")[2] in shown.panels:
                    t(key, item=shown, **shown.facts)


def test_korean_has_no_english_left(plain, classes):
    names = "featreport run data csv target set study resamples methods trees python numpy scipy"
    names += " Python pandas scikit learn features results json forest alpha ratio threshold mean"
    names += " max rows learning rate most leaves colour red blue SelectFromModel"
    for results in (plain, classes):
        text = page_text(results, lang="ko").replace(results.data.source.sha256, "")
        assert set(re.findall("[A-Za-z][a-z]{2,}[A-Za-z]*", text)) <= set(names.split())


def test_the_answer_states_the_results(plain):
    plain = changed(plain, verdict=changed(plain.verdict, features=plain.verdict.features[:2]))
    gain = plain.methods[plain.verdict.recommended].versus_baseline.gain
    headline, prediction = summary(plain)[:2]
    assert headline == "x0 and x1 have confirmed links to y."
    assert f"with {gain:.0%} less error than always guessing the average" in prediction
    assert summary(plain, "ko")[0] == "y와 관련이 확인된 변수는 x0, x1입니다."


def test_noise_is_explained_as_a_normal_result():
    results = quick(linear_table().assign(y=np.random.default_rng(5).normal(size=200)))
    assert summary(results)[0] == (
        "No variable has a confirmed link to y, and no model beats always guessing the average."
    )
    assert "This is a normal result" in page_text(results)


def test_overlapping_variables_that_predict_well_are_not_called_unrelated(plain):
    entangled = changed(plain.verdict.features[0], status="uncertain", reason="entangled")
    verdict = changed(plain.verdict, features=[entangled], confirmed=[])
    text = page_text(changed(plain, verdict=verdict))
    assert "Together the variables help predict y, but no single one can be confirmed" in text
    assert "Change in y, taking each alone" in text
    assert "normal result" not in text


def unproven(results, gain):
    def doubted(method):
        difference = changed(method.versus_baseline, gain=gain, better=False, worse=gain < 0)
        return changed(method, versus_baseline=difference)

    methods = {name: doubted(method) for name, method in results.methods.items()}
    return changed(results, methods=methods, verdict=changed(results.verdict, beats_baseline=False))


def test_a_large_unproven_gain_is_not_called_a_loss(plain):
    headline, prediction = summary(unproven(plain, 0.4))[:2]
    assert "no model is proven to beat" in headline
    assert "had 40% less error" in prediction
    assert "입증된 모형은 없습니다" in summary(unproven(plain, 0.4), "ko")[0]


def test_a_huge_loss_is_a_multiple(plain):
    assert "22 times the error" in page_text(unproven(plain, -20.67))
    assert "기준의 22배였습니다" in page_text(unproven(plain, -20.67), lang="ko")


def test_page_one_tells_of_many_rows_left_out(plain):
    few, many = (changed(plain, data=changed(plain.data, rows_without_target=n)) for n in (3, 50))
    assert "50 of the 250 rows have no value for y" in page_text(many, sections=())
    assert "left out" not in page_text(few, sections=())


def test_sampling_is_stated_where_it_applies(plain):
    assert "sample of" not in page_text(plain)
    verdict, split = changed(plain.verdict, rows=195), changed(plain.split, search_rows=120)
    sampled = changed(plain, verdict=verdict, split=split)
    assert "rest on a sample of 195 of the 200 rows" in page_text(sampled, sections=())
    assert "saw at most 120 rows" in page_text(sampled)
    assert "The final forest has 20 trees" in page_text(plain)


def test_no_effect_is_charted_twice(awkward):
    page = html(awkward)
    titles = re.findall("<figcaption[^>]*>(.* rises with .*)</figcaption>", page)
    assert len(titles) == len(set(titles)) == 6


def test_a_random_walk_loses_to_no_change():
    walks = linear_table(seed=3).assign(y=np.random.default_rng(4).normal(size=200)).cumsum()
    assert "no model beats “no change”" in summary(quick(dated(walks)))[0]


@pytest.mark.parametrize("recommended", ["baseline", "lasso"])
def test_no_model_beats_is_not_said_when_one_does(plain, recommended):
    methods = {
        name: changed(method, versus_baseline=changed(method.versus_baseline, better=name == "rfe"))
        for name, method in plain.methods.items()
    }
    verdict = changed(plain.verdict, beats_baseline=False, recommended=recommended)
    text = page_text(changed(plain, methods=methods, verdict=verdict))
    assert not re.search("(?i)no (model|method) beats", text)
    assert "Recursive elimination did beat it in the final test" in text


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("options", [{}, {"holdout": 0, "resamples": 0}])
def test_one_variable_in_tiny_units(study, lang, options):
    frame = linear_table(rows=60)[["x0", "y"]] * 1e-8
    text = page_text(study(frame, **options), lang=lang)
    assert "×10⁻⁸" in text
    assert not re.search(r"\b(None|nan|inf|1 variables)\b", text)


def test_skipped_and_failed_methods_are_shown_with_their_reasons(classes):
    failed = MethodResult(status="failed", reason="MemoryError")
    results = changed(classes, methods=classes.methods | {"forest": failed})
    text = page_text(results)
    assert "It was skipped here. It applies only to a target that is a quantity." in text
    assert "It failed here (MemoryError)" in text
    assert "Random forest failed" in summary(results)[-1]


@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_method_failing_still_gives_the_verdict(plain, lang):
    methods = dict.fromkeys(plain.methods, MethodResult(status="failed", reason="ValueError"))
    verdict = changed(
        plain.verdict,
        recommended="baseline",
        best="baseline",
        beats_baseline=False,
        versus_full=None,
    )
    text = page_text(changed(plain, methods=methods, verdict=verdict), lang=lang)
    assert wording(lang)("answer.prediction.no_model", target="y").striptags() in text


def test_a_plug_in_needs_no_wording(plain):
    line = Line(name="inner_loss", x=[1, 2, 3], y=[3, None, 1])
    exhibits = [
        Bars(key="mutual_information", labels=["x0"], series={"bits": [0.25]}),
        Bars(key="importance", labels=["x0"], series={"importance": [None]}),
        Curves(key="progress", panels={"early": [line, changed(line, name="outer", y=[1, 2, 3])]}),
        Table(key="ranks", labels=["x1"], columns={"mean_rank": [1.5]}),
        Matrix(key="pairs", rows=["x0"], columns=["x1", "x2"], values=[[0.125, None]]),
    ]
    method = MethodResult(status="ran", exhibits=exhibits)
    results = changed(plain, methods=plain.methods | {"my_filter": method})
    text = page_text(changed(results, findings=[Finding(code="odd_rows", severity="note")]))
    for words in ("My filter", "Mutual information", "Bits", "Importance", "Progress: Early"):
        assert words in text
    for words in ("Inner loss", "Mean rank", "0.125", "Odd rows"):
        assert words in text


def test_the_command_in_the_report_gives_the_same_results(tmp_path):
    frame = linear_table().rename(columns={"y": "net $ 'sales'", "x5": "a, b"})
    frame.to_csv(tmp_path / "my table.csv", index=False)
    options = {"drop": ["a, b"], "seed": 3, "standardize": False, "lasso": {"alpha": 0.5}}
    results = quick(tmp_path / "my table.csv", "net $ 'sales'", methods="lasso", **options)
    command = re.search("featreport (run .*) Data \\(SHA", page_text(results))[1]
    arguments = [sys.executable, "-m", "report", *shlex.split(command), "--format", "none"]
    subprocess.run(arguments, cwd=tmp_path, check=True, capture_output=True)
    assert Results.read(tmp_path / "output/results.json").methods == results.methods


def test_an_effect_that_could_be_none_says_so_and_gets_no_chart(plain):
    first, *rest = plain.verdict.features
    shape = first.effect.shape
    flat = changed(shape, band=[(-9, 9)] * len(shape.at))
    unsure = changed(first, effect=changed(first.effect, low=-0.1, shape=flat))
    text = page_text(changed(plain, verdict=changed(plain.verdict, features=[unsure, *rest])))
    assert "though it could be none" in text and "y rises with x0" not in text
    assert "though it could be none" not in page_text(plain)
    bent = changed(first, effect=changed(first.effect, low=-0.1))
    assert "y rises with x0" in page_text(
        changed(plain, verdict=changed(plain.verdict, features=[bent]))
    )
