import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import report
from tests.documents import AWKWARD, documents
from tests.tables import as_classes, linear_table

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session")
def data():
    """The folder of real files. Tests that need it are skipped without it, except in CI."""
    if not SHARED.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("../shared is not here")
    return SHARED / "data"


@pytest.fixture(autouse=True)
def nothing_swallowed(request, caplog):
    """The product contains a broken check or figure, which must not hide one from the tests."""
    yield
    messages = [record.getMessage() for record in caplog.get_records("call")]
    contained = [
        text for text in messages if text.startswith(("The figures of", "The chart ", "The check "))
    ]
    assert not contained or request.node.get_closest_marker("breaks_something")


@pytest.fixture(scope="session")
def study():
    """Every method, at a small size."""

    def analyze(frame, target="y", **options):
        light = {"resamples": 4, "jobs": 1, "forest": {"trees": 20}}
        return report.analyze(frame, target, **light | options)

    return analyze


@pytest.fixture(scope="session")
def plain(study):
    return study(linear_table(columns=14))


@pytest.fixture(scope="session")
def classes(study):
    frame = linear_table(columns=3)
    frame["colour"] = np.where(frame.y + frame.x2 > 0, "red", "blue")
    return study(as_classes(frame, 3))


@pytest.fixture(scope="session")
def awkward(study):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(200, len(AWKWARD))), columns=AWKWARD)
    target = frame.to_numpy() @ np.linspace(1, 2, len(AWKWARD)) + rng.normal(size=200)
    return study(frame.assign(**{"<i>y</i>": target}), "<i>y</i>")


@pytest.fixture(scope="session")
def awkward_files(awkward):
    return documents(awkward)
