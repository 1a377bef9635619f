from pathlib import Path

import pytest


@pytest.fixture
def reference():
    """Data that the project may not ship."""
    folder = Path(__file__).parents[3] / "shared" / "reference"
    if not folder.is_dir():
        pytest.skip("the reference data (../shared/reference) is absent")
    return folder
