import pytest

from app.forecasts.models import Models
from app.games.schedule import get_game
from app.refresh.service import refresh
from app.sources.status import read_sources
from tests.forecasts.forecasting import KICKOFF, new_league


@pytest.fixture(scope="session")
def fitted_template(new_template, tmp_path_factory):
    """The league, synced, with its model fitted and no forecast made."""
    league = new_league(tmp_path_factory.mktemp("league"))

    async def load(runtime):
        await refresh(runtime, league.write())
        game = await get_game(runtime, league.game().game_id)
        await runtime.part(Models).get(game, KICKOFF, await read_sources(runtime))

    return new_template(load)


@pytest.fixture
def database_url(clone, fitted_template):
    return clone(fitted_template)


@pytest.fixture
def league(tmp_path):
    return new_league(tmp_path / "league")
