"""The seeded league, synced once. ATL @ SF kicks off in two hours, and week 5 has been played."""

from datetime import timedelta

import pytest

from app import clock
from app.refresh.service import refresh
from tests.league import League


@pytest.fixture(scope="session")
def league(tmp_path_factory):
    return League(tmp_path_factory.mktemp("league"), kickoff=clock.now() + timedelta(hours=2))


@pytest.fixture(scope="session")
def league_template(league, new_template):
    return new_template(lambda runtime: refresh(runtime, league.write(), [2025]))


@pytest.fixture
def database_url(clone, league_template):
    return clone(league_template)
