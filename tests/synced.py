"""The real nflverse data, loaded once for each test process and cloned for each test."""

import pytest

from app.refresh.service import refresh


@pytest.fixture(scope="session")
def synced_template(shared, new_template):
    return new_template(lambda runtime: refresh(runtime, str(shared / "data/nflverse")))


@pytest.fixture
def synced_url(clone, synced_template):
    """To use it in a module: `@pytest.fixture def database_url(synced_url): return synced_url`."""
    return clone(synced_template)
