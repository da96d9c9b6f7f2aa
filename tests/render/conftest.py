import numpy as np
import pandas as pd
import pytest

import report
from tests.documents import AWKWARD, documents
from tests.tables import as_classes, linear_table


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
