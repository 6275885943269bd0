from datetime import timedelta

import polars as pl
import pytest

from app import clock
from app.forecasts.grades import grade_forecasts
from app.games.library import Library
from app.games.schedule import get_game
from app.refresh.service import refresh
from app.reports import service
from app.reports.gather import gather
from app.reports.grades import grade_reports
from app.runtime import open_runtime
from tests.calls import get
from tests.league import man
from tests.reports.reporting import ARCHER, EASLEY, GAME, REPORTS, citing, publish, token
from tests.support import execute

pytestmark = pytest.mark.usefixtures("gathered")


@pytest.fixture(autouse=True)
def _live(monkeypatch):
    """Moving the clock does not make a replay."""
    monkeypatch.setattr(clock, "is_replaying", lambda: False)


async def play(runtime, league, **edits):
    clock.start_at(GAME.kickoff + timedelta(days=1))
    league.week = 4
    await refresh(runtime, league.write(**edits))
    return await get_game(runtime, GAME.game_id)


def scoring(draft, away, home):
    figures = {"away_points": away, "home_points": home, "total": away + home, "margin": home - away}
    score = {name: {"point": point, "low": point - 1, "high": point + 1} for name, point in figures.items()}
    return draft | {"score": score | {"home_win": 0.5}}


def grade_of(postgame, subject, stat):
    return next(each for each in postgame["grades"] if (each["subject"], each["stat"]) == (subject, stat))


async def test_the_earliest_and_last_pregame_versions_are_graded_beside_the_forecast(
    client, runtime, league, draft, packet
):
    published = [await publish(client, scoring(draft, 10, home), agent="scout") for home in (11, 12, 13)]
    await service.report_now(runtime, await get_game(runtime, GAME.game_id))
    assert await grade_reports(runtime) == 0
    game = await play(runtime, league)
    total = game.away_score + game.home_score

    graded = {(each["author"], each["version"]): each for each in (await get(client, f"{REPORTS}/grades"))["items"]}
    earliest, last = graded["outside:scout", "earliest"], graded["outside:scout", "last"]
    assert (earliest["report_id"], last["report_id"], last["source"]) == (
        published[0]["id"],
        published[2]["id"],
        "live",
    )
    assert earliest["headline"].startswith(f"Final: {GAME.away} {game.away_score}, {GAME.home} {game.home_score}.")
    assert await get(client, f"/v1/reports/{published[0]['id']}") == published[0]
    lean = next(each for each in last["leans"] if each["subject"] == ARCHER.player_id and each["line"])
    assert (lean["implication"], lean["line"], lean["result"]) == ("qb_pass_yards_under", 0.5, "loss")
    assert {each["result"] for each in last["leans"] if each["line"] is None} == {"ungraded"}

    by_code, by_scout = (await get(client, "/v1/reports/accuracy", stat="total", version="earliest"))["items"]
    assert by_scout["report"]["errors"]["mae"] == abs(total - 21)
    assert by_scout["forecast"]["errors"]["mae"] == pytest.approx(abs(total - packet.forecast.score.total.point))
    assert by_code["report"] == by_code["forecast"] == by_scout["forecast"]
    assert await grade_reports(runtime) == 0


async def test_another_process_grades_nothing_again_that_rests_on_the_same_results(
    client, runtime, league, draft, monkeypatch
):
    await publish(client, draft)
    await play(runtime, league)
    async with open_runtime(runtime.settings) as other:
        monkeypatch.setattr(Library, "contexts", lambda *_: pytest.fail("the season was loaded"))
        assert (await grade_reports(other), await grade_forecasts(other)) == (0, 0)
    assert execute(runtime.dsn, "select from report_gradings, forecast_gradings")


async def test_a_missing_stat_is_left_empty_and_graded_once_it_arrives(client, runtime, league, draft):
    await publish(client, draft)
    league.put_on_list("SF", "WR2", "INA")
    await play(runtime, league, player_stats=lambda rows: rows.filter(pl.col("week") != 3))
    first = (await get(client, f"{REPORTS}/grades"))["items"][0]
    assert grade_of(first, EASLEY.player_id, "receiving_yards")["actual"] is None
    assert {each["result"] for each in first["leans"] if each["subject"] == ARCHER.player_id} == {"ungraded"}
    (item,) = (await get(client, "/v1/reports/accuracy", stat="receiving_yards"))["items"]
    assert (item["report"]["errors"], item["report"]["ungraded"] > 0) == (None, True)

    await play(runtime, league)
    revised = (await get(client, f"{REPORTS}/grades"))["items"][0]
    assert grade_of(revised, EASLEY.player_id, "receiving_yards")["actual"] > 0
    assert grade_of(revised, man("SF", "WR2").player_id, "receiving_yards")["actual"] is None
    assert len(execute(runtime.dsn, "select from report_gradings")) == 4


async def test_evidence_after_kickoff_is_never_graded(client, runtime, league, draft, packet, monkeypatch):
    clock.start_at(GAME.kickoff - timedelta(minutes=5))
    headers = await token(client, agent="late")
    clock.start_at(GAME.kickoff + timedelta(minutes=5))
    late = (await client.post("/v1/reports", json=draft, headers=headers)).json()
    assert (late["reconstructed"], late["hindsight"]) == (True, True)

    monkeypatch.setattr(service, "gather", gather)
    read_the_web = await publish(client, citing(draft, "https://news.example/final"), agent="browser")
    closed_book = await publish(client, draft, agent="closed book")
    assert [(each["reconstructed"], each["hindsight"]) for each in (read_the_web, closed_book)] == [
        *((True, True), (True, False))
    ]
    await play(runtime, league)
    graded = (await get(client, f"{REPORTS}/grades"))["items"]
    assert {(each["author"], each["source"]) for each in graded} == {("outside:closed book", "reconstructed")}


async def test_a_report_that_a_moved_kickoff_overtook_is_not_graded(client, runtime, league, draft):
    await publish(client, draft)
    execute(runtime.dsn, "update reports set created_at = $1", GAME.kickoff + timedelta(minutes=1))
    await play(runtime, league)
    assert (await get(client, f"{REPORTS}/grades"))["items"] == []
