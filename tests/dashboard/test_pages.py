import html
import re
import subprocess
import sys

from app.agents.registry import FINDING_TYPES
from app.collections.jobs import COLLECT
from app.dashboard.scans import EXAMPLE
from app.findings.schemas import FindingQuery
from app.nfl.implications import Implication
from app.refresh.jobs import SYNC
from app.sources import snapshots
from app.sources.fetch import SourceError
from tests import support
from tests.calls import get, until
from tests.collections.collecting import player, setting, start
from tests.dashboard.reading import PAGE, post, text_of
from tests.games.live import GAME
from tests.jobs.jobbing import reaches, working
from tests.league import man

SECTIONS = ("/", "/scans", "/history", "/records", "/records/forecasts", "/data", "/agents")


async def test_every_page_has_a_strict_policy_and_plain_words_with_or_without_data(live):
    for paths in (SECTIONS, (*SECTIONS, f"/games/{GAME}", f"/games/{GAME}/usage")):
        for path in paths:
            reply = await live.client.get(path)
            policy, text = reply.headers["content-security-policy"], text_of(reply)
            assert (policy.startswith("default-src 'none'"), "unsafe" in policy) == (True, False)
            assert not re.search(r"<style| style=|<script>|(src|href)=\"(https?:)?//", reply.text)
            assert [name for name in (*Implication, *FINDING_TYPES) if name in text] == []
            assert text.count("places no bets") == 1
        await live.sync()
    assert [path for path in (await get(live.client, "/openapi.json"))["paths"] if path in SECTIONS] == []


async def test_a_past_game_or_week_can_be_scanned_and_is_then_graded(week):
    assert "3 games not scanned yet" in text_of(await week.client.get("/?season=2025&week=5"))
    game_id = (await get(week.client, "/v1/games", week=5))["items"][0]["game_id"]
    assert "Scan this game" in text_of(await week.client.get(f"/games/{game_id}"))
    text = text_of(await post(week, f"/games/{game_id}/scans"))
    results = [grade["result"] for grade in (await get(week.client, "/v1/grades", game_id=game_id))["items"]]
    assert results
    assert f"{results.count('win')} won, {results.count('loss')} lost" in text
    assert "not a live call" in text
    assert "not scanned" not in text_of(await post(week, "/slates", season=2025, week=5)).lower()
    assert "Load 2024" in text_of(await week.client.get("/?season=2024&week=3"))


async def test_a_failed_hockey_source_is_not_counted_against_the_nfl_slate(week):
    for source, is_counted in (("nhl/skaters/2025", False), ("weather/2025", True)):
        await snapshots.store(week.runtime, snapshots.Target(source, ()), "test", None, SourceError("down"))
        assert ("1 source could not be refreshed" in text_of(await week.client.get("/"))) == is_counted


async def test_bad_input_gets_a_page_that_names_the_cause_and_stores_nothing(week):
    scans = await get(week.client, "/v1/scans")
    for path, status, cause in (
        ("/nowhere", 404, "No page has this address"),
        ("/?week=40", 422, "less than or equal to 22"),
        ("/?season=1950", 422, "the schedule has no 1950"),
        ("/games/2025_06_SF_ATL", 404, f"{GAME} (ATL @ SF, week 6)"),
        (f"/games/{GAME}?agent=wether", 422, "did you mean weather"),
        (f"/games/{GAME}/players/nobody", 404, "no forecast for this player"),
        ("/history?team=Sharks", 422, "Sharks"),
        ("/history?cursor=torn&path=x", 422, "unknown filter"),
        ("/history?cursor=torn", 422, "cursor"),
        ("/records?basis=luck", 422, "'line' or 'baseline'"),
        ("/scans/1", 404, "no scan"),
        ("/syncs/1", 404, "no job"),
    ):
        assert cause in text_of(await week.client.get(path, headers=PAGE), status)
    for path, form, status, cause in (
        ("/scans", {"matchup": "{"}, 422, "Invalid JSON"),
        ("/scans", {"matchup": "KC @ \0"}, 422, "NUL"),
        ("/scans", {"matchup": "x" * 1_000_001}, 413, "limit of 1 MB"),
        ("/slates", {"week": "soon"}, 422, "valid integer"),
        ("/syncs", {"season": "last"}, 422, "valid integer"),
        (f"/games/{GAME}/what-if", {"out": "nobody"}, 422, "not one of this game's players"),
        (f"/games/{GAME}/what-if", {"wind_mph": "nan"}, 422, "finite"),
        (f"/games/{GAME}/prices", {"market": "total", "over_odds": "cheap"}, 422, "cheap"),
        ("/agents/weather", {"wind_mph": "-4"}, 422, "greater than or equal to 0"),
    ):
        assert cause in text_of(await post(week, path, **form), status)
    assert "UTF-8" in text_of(await week.client.post("/scans", content=b"matchup=%FF", headers=PAGE), 422)
    assert await get(week.client, "/v1/scans") == scans


async def test_history_has_a_field_for_every_filter_and_pages_on(week):
    reply = await week.client.get("/history?limit=2&season=2025")
    assert set(re.findall(r'<input [^>]*name="(\w+)"', reply.text)) == FindingQuery.model_fields.keys() - {"cursor"}
    older = html.unescape(re.search(r'href="([^"]+)">Older', reply.text)[1])
    third = (await get(week.client, "/v1/findings", limit=3))["items"][2]
    assert third["comparison_context"] in text_of(await week.client.get(older))


async def test_agents_are_switched_and_their_thresholds_set_and_restored(live):
    await post(live, "/agents/injury", max_games_missed="5", material_statuses="OUT, QUESTIONABLE")
    await post(live, "/agents/injury", enabled="False")
    agent = await get(live.client, "/v1/agents/injury")
    changed = {"max_games_missed": 5, "material_statuses": ["OUT", "QUESTIONABLE"]}
    assert (agent["enabled"], agent["thresholds"]) == (False, agent["default_thresholds"] | changed)
    await post(live, "/agents/injury", max_games_missed="")
    assert (await get(live.client, "/v1/agents/injury"))["thresholds"] == agent["default_thresholds"]


async def test_a_source_that_fails_is_named_on_the_slate_and_the_data_page(week):
    await week.sync(snaps=lambda rows: None)
    assert "1 source could not be refreshed" in text_of(await week.client.get("/"))
    assert re.search(r"Snaps 2025.* Stale", text_of(await week.client.get("/data")))


async def test_a_sync_that_fails_says_why_and_is_listed_with_the_open_questions(live):
    async with working(live.runtime, [SYNC, COLLECT]):
        progress = (await live.client.post("/syncs")).headers["location"]  # from a folder that is not there yet
        await reaches(live.runtime, progress.rpartition("/")[2], "failed")
        assert re.search("did not load.*neither a folder.*Try again", text_of(await live.client.get(progress)))
        await live.sync(snaps=setting("offense_pct", 0.2, player=man("SF", "WR1").name, week=5))
        await start(live.client, player("SF", "WR1", "targets"))

        async def questions():
            return (await get(live.client, "/v1/questions"))["items"]

        asked = await until(questions)
    text = text_of(await live.client.get("/data"))
    assert ("neither a folder" in text, asked[0]["question"] in text) == (True, True)


def test_the_dashboards_example_is_the_documented_one():
    assert support.EXAMPLE.read_text() == EXAMPLE


def test_the_api_starts_without_tables_charts_or_templates():
    code = "import sys, app.main; print(*{'polars', 'leather', 'jinja2'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True, cwd=support.ROOT).strip() == ""


async def test_a_game_is_shown_when_its_notes_and_its_report_together_pass_the_limit_on_injury_lines(live):
    live.league.report("SF", "TE1", "Out")
    await live.sync()
    lines = [f"Reserve number {number} is questionable" for number in range(200)]
    assert (await live.client.put(f"/v1/games/{GAME}/notes", json={"injuries": {"SF": lines}})).status_code == 200
    board = await get(live.client, f"/v1/games/{GAME}")
    assert len((await get(live.client, f"/v1/scans/{board['scan_id']}/context"))["injuries"]["SF"]) > 200
    assert (await live.client.get(f"/games/{GAME}")).status_code == 200
