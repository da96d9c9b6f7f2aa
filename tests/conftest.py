import os
from pathlib import Path

import pytest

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
    contained = [text for text in messages if text.startswith(("The figures of", "The check "))]
    assert not contained or request.node.get_closest_marker("breaks_something")
