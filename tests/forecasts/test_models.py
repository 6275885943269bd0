import asyncio
from datetime import timedelta

import polars as pl

from app import clock
from app.forecasts import training
from app.forecasts.models import Models
from app.games.schedule import get_game
from app.runtime import open_runtime
from app.sources import snapshots
from app.sources.status import read_sources
from tests.calls import until
from tests.forecasts.forecasting import KICKOFF
from tests.support import execute, settings_for


async def test_another_sports_data_does_not_outdate_a_model(runtime, league):
    rows = snapshots.Parsed(pl.DataFrame({"game_id": [1]}))
    await snapshots.store(runtime, snapshots.Target("nhl/games/2024", ("game_id",)), "a file", rows)
    assert await runtime.part(Models).is_fitted(await get_game(runtime, league.game().game_id))


async def test_a_process_that_waits_for_anothers_fit_says_so_and_shares_its_model(
    runtime, league, database_url, monkeypatch
):
    game, sources = await get_game(runtime, league.game().game_id), await read_sources(runtime)
    fitted = await Models(runtime).get(game, KICKOFF, sources)
    monkeypatch.setattr(training, "season_examples", lambda *_: None)
    monkeypatch.setattr(training, "train", lambda _: fitted.model)
    await asyncio.to_thread(execute, database_url, "delete from forecast_models")
    fitting, said = asyncio.Event(), []

    async def held_up(*_):
        fitting.set()
        await until(lambda: said)

    async def note(done, total, label):
        said.append(label)

    first = asyncio.create_task(Models(runtime).get(game, KICKOFF, sources, held_up))
    await fitting.wait()
    async with open_runtime(settings_for(database_url)) as other:
        second = await Models(other).get(game, KICKOFF, sources, note)
    assert said == ["waiting for the model that another process is fitting"]
    assert second.version == (await first).version


async def test_a_time_before_the_stored_games_is_not_blamed_on_the_sync(client, league):
    reply = await client.post(f"/v1/games/{league.game().game_id}/forecasts", json={"as_of": "2019-01-01T00:00:00Z"})
    assert (reply.status_code, reply.json()["code"]) == (409, "too_little_history")
    assert "0 earlier games had ended by 2019-01-01" in reply.json()["detail"]


async def test_a_time_to_come_sees_snapshots_stamped_just_ahead_of_this_clock(client, runtime, league):
    fetched = max(source.fetched_at for source in (await read_sources(runtime)).values() if source.fetched_at)
    clock.start_at(fetched - timedelta(minutes=5))
    try:
        path = f"/v1/games/{league.game().game_id}/forecasts"
        later = await client.post(path, json={"as_of": KICKOFF.isoformat()})
        assert later.json()["players"] == (await client.post(path)).json()["players"]
    finally:
        clock.start_at(None)
