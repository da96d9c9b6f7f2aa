"""Checks on the table and the models. Each gives a code and numbers; the locales give the words."""

from report.analysis.checks import columns, models, rows
from report.analysis.checks.models import Judged
from report.results.verdict import Finding
from report.study.study import Study


def check_table(study: Study) -> list[Finding]:
    checks = [
        columns.leaks,
        columns.identifiers,
        columns.sums,
        rows.shuffled_time,
        rows.trending,
        rows.outliers,
        rows.few_rows,
        rows.rare_classes,
        rows.few_values,
        rows.arrangement,
        columns.near_duplicates,
    ]
    return [finding for check in checks for finding in check(study)]


def check_models(judged: Judged) -> list[Finding]:
    checks = [
        models.too_good,
        models.losing,
        models.not_converged,
        models.one_row,
        models.drift,
        models.overfitting,
        models.unstable,
        models.ties,
    ]
    return [finding for check in checks for finding in check(judged)]
