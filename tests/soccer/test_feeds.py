import gzip
import json

import pytest

from app.soccer import feeds, library
from app.soccer.model.teams import Teams
from app.sources import polymarket, sportmonks, statsbomb
from tests.soccer import world
from tests.sources.loopback import Reply, loopback
from tests.support import settings_for

SLUGS = {"home": "arg", "draw": "tie", "away": "fra"}
MARKET = {"outcomes": '["Yes", "No"]', "clobTokenIds": '["1", "2"]', "feesEnabled": True, "feeSchedule": {"rate": 0.03}}
BOOK = {
    side: [{"price": p, "size": "5000"} for p in prices]
    for side, prices in (("bids", ("0.01", "0.32")), ("asks", ("0.99", "0.34")))
}
FIXTURE = {
    "participants": [{"id": 2, "name": "France"}, {"id": 1, "name": "Argentina"}],
    "state": {"developer_name": "HT"},
    "scores": [{"participant_id": n, "description": "1ST_HALF", "score": {"goals": n - 1}} for n in (2, 1)],
    "periods": [{"id": 7, "type_id": 1}],
    "events": [{"participant_id": 1, "period_id": 7, "type_id": 20, "rescinded": gone} for gone in (False, True)],
    "statistics": [{"participant_id": 1, "type_id": 45, "data": {"value": 61}}],
}


@pytest.fixture
async def source():
    async with loopback() as opened:
        yield opened


@pytest.fixture
def settings(database_url, tmp_path, source):
    names = ("polymarket_gamma", "polymarket_clob", "sportmonks", "statsbomb", "soccer_results", "soccer_world_cup")
    urls = {f"{name}_url": source.url for name in names}
    return settings_for(database_url, home=tmp_path, sportmonks_key="hush-hush", **urls)


async def test_checkpoints_read_their_sources_and_wait_when_one_fails(client, register, source):
    source.always("/markets/slug/*", Reply(body=MARKET))
    source.always("/book", Reply(body=BOOK))
    source.always("/v3/football/fixtures/9", Reply(body={"data": FIXTURE}))
    match = await register(feeds={"polymarket": SLUGS, "sportmonks_fixture_id": 9})

    async def run(name):
        return (await client.post(f"{match}/checkpoints", json={"checkpoint": name})).json()

    market = (await run("pre_match"))["inputs"]["market"]
    assert (market["prices"]["draw"], market["fee_rate"], market["liquidity"]) == (
        {"bid": 0.32, "ask": 0.34},
        0.03,
        3300,
    )
    seen = (await run("halftime"))["inputs"]
    assert (seen["score"], seen["stats"]["home"]["red_cards"]) == ({"home": 0, "away": 1}, 1)
    assert seen["stats"]["home"]["possession"] == 0.61
    source.always("/v3/*", Reply(401))
    broken = await run("pre_extra_time")
    assert (broken["action"], "answered 401" in broken["data_quality"][0]) == ("WAIT", True)
    assert "hush" not in json.dumps(broken)


@pytest.mark.parametrize(
    ("body", "said"),
    [("<html>", "misshapen"), (MARKET | {"closed": True}, "is closed"), (MARKET, "add up to 15%")],
)
async def test_a_market_that_cannot_be_right_is_a_fault(settings, source, body, said):
    source.always("/markets/slug/*", Reply(body=body))
    source.always("/book", Reply(body={"bids": [], "asks": [{"price": "0.1", "size": "1"}]}))
    fields, faults = await feeds.fetched(
        settings, Teams([], {}), world.fixture(feeds={"polymarket": SLUGS}), "pre_match"
    )
    assert (fields, said in faults[0]) == ({}, True)


async def test_a_sync_from_the_publishers_keeps_its_snapshot_when_a_file_goes_bad(runtime, source):
    source.always("/results.csv", Reply(body=world.files()["international/results"]))
    assert (await library.sync(runtime))[0].outcome == "updated"
    source.always("/results.csv", Reply(body="date,teams\n2020-01-01,x"))
    assert "has no column home_team" in (await library.sync(runtime))[0].error
    assert (await runtime.part(library.Library).forecaster()).history.teams.find("Czechia")


async def test_the_recorded_replies_give_their_known_figures(shared, settings, source):
    replies = shared / "data/provider_replies"
    recorded = json.loads((replies / "polymarket_gamma_market.json").read_text())
    source.always("/markets/slug/*", Reply(body=recorded | {"closed": False, "outcomes": MARKET["outcomes"]}))
    source.always("/book", Reply(body=(replies / "polymarket_clob_book.json").read_bytes()))
    share = await polymarket.yes_share(settings, "any")
    assert (share.bid, share.ask, share.fee_rate) == (0.1, 0.14, 0.03)

    source.always("/v3/*", Reply(body=(replies / "sportmonks_fixture.json").read_bytes()))
    final = await sportmonks.fixture_of(settings, 1)
    paris = [sportmonks.team_totals(final, minute)["Paris Saint Germain"] for minute in (45, 90, 120)]
    assert [(e["goals"], e["penalties_awarded"], e.get("shots")) for e in paris] == [
        (0, 0, None),
        (1, 1, None),
        (1, 1, 21),
    ]
    assert sportmonks.team_sheets(final)["Paris Saint Germain"]["formation"] == "4-3-3"

    for match_id in (3869685, 7541):
        content = gzip.decompress((shared / f"data/soccer/statsbomb/events/{match_id}.json.gz").read_bytes())
        source.always(f"/events/{match_id}.json", Reply(body=content))
    match, teams = world.fixture(feeds={"statsbomb_match_id": 3869685}), world.forecaster().history.teams
    half, end = [(await feeds.fetched(settings, teams, match, name))[0] for name in ("halftime", "pre_penalties")]
    assert (half["score"], half["stats"]["away"]["shots"], half["stats"]["home"]["xg"]) == (
        {"home": 2, "away": 0},
        0,
        1.292,
    )
    assert (end["score"], end["stats"]["home"]["xg"]) == ({"home": 3, "away": 3}, 2.758)
    assert statsbomb.team_totals(await statsbomb.events_of(settings, 7541), 1)["Colombia"]["red_cards"] == 1
