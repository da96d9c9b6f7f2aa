"""Checks on the table and the models. Each gives a code and numbers; the locales give the words."""

import logging
from collections.abc import Callable, Iterable
from typing import TypeVar

from report.checks import columns, models, rows
from report.checks.models import Evaluation
from report.results.record import Facts
from report.results.verdict import Finding
from report.study.study import Study

log = logging.getLogger("report")
Subject = TypeVar("Subject")


def check_table(study: Study) -> list[Finding]:
    checks = [
        columns.leaks,
        columns.identifiers,
        columns.people,
        columns.unnamed_levels,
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
    return [finding for check in checks for finding in _contained(check, study)]


def check_models(evaluation: Evaluation) -> list[Finding]:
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
    return [finding for check in checks for finding in _contained(check, evaluation)]


def failure_of(check: str, error: Exception) -> Finding:
    """A check that breaks costs only itself, but the reader must know that it was not made."""
    log.warning("The check %s failed: %s", check, error)
    log.debug("Traceback", exc_info=error)
    facts: Facts = {"check": check, "error": type(error).__name__}
    return Finding(code="check_failed", severity="warning", facts=facts)


def _contained(check: Callable[[Subject], Iterable[Finding]], subject: Subject) -> list[Finding]:
    try:
        return list(check(subject))
    except Exception as error:
        return [failure_of(check.__name__, error)]
