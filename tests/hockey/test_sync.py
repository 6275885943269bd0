from collections import Counter
from datetime import timedelta

import pytest

from app import clock
from app.hockey.jobs import SYNC, UPKEEP
from app.hockey.library import Library
from app.hockey.sync import sync
from app.sources import fetch, nhl
from app.worker import drain
from tests.hockey.rink import OPENING, games, league_of, lines
from tests.sources.loopback import Reply, loopback
from tests.support import settings_for

TODAY = OPENING + timedelta(days=6)  # its games are under way
PLAYED = lines(TODAY)


def _game(game):
    state = "OFF" if game["date"] < TODAY else "LIVE" if game["date"] == TODAY else "FUT"
    sides = {
        f"{s}Team": {"abbrev": game[s]} | ({} if state == "FUT" else {"score": game[f"{s}_goals"]})
        for s in ("away", "home")
    }
    return {"id": game["game_id"], "gameType": 2, "gameDate": str(game["date"]), "gameState": state} | sides


def _line(line):
    return {
        "goals": line["goals"],
        "assists": line["assists"],
        "toi": "{}:{:02}".format(*divmod(line["toi_seconds"], 60)),
    }


def answer(request):
    match request.scope["path"].split("/")[2:]:
        case ["club-schedule-season", club, "20242025"]:
            own = [_game(game) for game in games() if club in (game["home"], game["away"])]
            others = [own[0] | {"id": 1, "gameType": 1}, own[-1] | {"id": 2, "gameScheduleState": "PPD"}]
            return Reply(body={"games": own + others})
        case ["club-stats", club, "20242025", "2"]:
            counts = Counter((x["player_id"], x["position"], *x["name"].split()) for x in PLAYED if x["team"] == club)
            skaters = [
                {"playerId": player, "positionCode": position, "gamesPlayed": count}
                | {"firstName": {"default": first}, "lastName": {"default": last}}
                for (player, position, first, last), count in counts.items()
            ]
            return Reply(body={"skaters": skaters})
        case ["player", player, "game-log", "20242025", "2"]:
            log = [
                _line(x)
                | {
                    "gameId": x["game_id"],
                    "teamAbbrev": x["team"],
                    "shots": x["shots"],
                    "powerPlayPoints": x["pp_points"],
                }
                for x in lines(TODAY + timedelta(days=1))
                if x["player_id"] == int(player)
            ]
            return Reply(body={"gameLog": log[::-1]})
        case ["gamecenter", game_id, "boxscore"]:
            game = _game(next(game for game in games() if game["game_id"] == int(game_id)))
            sides = {side: {"forwards": [], "defense": []} for side in ("awayTeam", "homeTeam")}
            for x in (x for x in PLAYED if x["game_id"] == game["id"]):
                side = sides["homeTeam" if x["team"] == game["homeTeam"]["abbrev"] else "awayTeam"]
                who = {"playerId": x["player_id"], "name": {"default": "S. Short"}, "position": x["position"]}
                side["defense" if x["position"] == "D" else "forwards"].append(_line(x) | who | {"sog": x["shots"]})
            return Reply(body=game | {"playerByGameStats": sides})
    return Reply(404)


@pytest.fixture
async def source(monkeypatch):
    monkeypatch.setattr(fetch, "FIRST_BACKOFF_S", 0)
    async with loopback() as source:
        source.always("*", answer)
        yield source


@pytest.fixture
def settings(database_url, tmp_path, source):
    return settings_for(database_url, home=tmp_path, nhl_url=source.url, now=f"{TODAY}T23:30Z")


async def test_a_sync_stores_what_a_file_would_and_then_asks_only_for_what_is_behind(runtime, source):
    source.script("*/player/105/*", Reply(429))
    assert [item.error for item in (await sync(runtime, [2024])).items] == [None, None]
    league = await runtime.part(Library).league()
    assert league.lines.equals(league_of(PLAYED).lines)
    assert (len(league.schedule), league.schedule["home_goals"].count()) == (100, 6)

    source.requests.clear()
    await UPKEEP.tick(runtime)
    await drain(runtime, [SYNC])
    assert source.requests == []
    clock.start_at(clock.now() + timedelta(days=4))
    await UPKEEP.tick(runtime)
    await drain(runtime, [SYNC])
    assert (len(source.seen("*/club-stats/*")), source.seen("*/player/*"), source.seen("*/gamecenter/*")) == (4, [], [])


async def test_a_failed_log_is_reported_filled_from_box_scores_and_asked_for_again(runtime, source):
    source.script("*/player/105/*", Reply(body={"gameLog": [{"toi": "soon"}]}))
    assert "misshapen at gameLog.0" in (await sync(runtime, [2024])).items[1].error
    stored, whole = (await runtime.part(Library).league()).lines, league_of(PLAYED).lines
    assert stored.drop("pp_points").equals(whole.drop("pp_points"))
    assert stored["pp_points"].null_count() == 3
    await sync(runtime, [2024])
    assert (await runtime.part(Library).league()).lines.equals(whole)


async def test_an_outage_is_given_up_on_early_and_keeps_what_is_stored(runtime, source):
    source.always("*/player/*", Reply(503))
    assert "answered 503" in (await sync(runtime, [2024])).items[1].error
    assert len(source.seen("*/player/*")) < 40
    source.always("*", Reply(503))
    assert [item.outcome for item in (await sync(runtime, [2024])).items] == ["failed"]
    assert len((await runtime.part(Library).league()).schedule) == 100


async def test_a_reply_past_five_megabytes_is_refused(settings, source):
    source.always("*/game-log/*", Reply(body=b'{"gameLog": []}'.ljust(5_000_001)))
    with pytest.raises(fetch.SourceError, match="over the limit of 5 MB"):
        await nhl.game_log(settings, 2023, 8478402)


async def test_the_recorded_game_log_and_box_score_are_read(settings, source, shared):
    for path, name in (("*/game-log/*", "player_game_log_excerpt"), ("*/boxscore", "boxscore")):
        source.always(path, Reply(body=(shared / f"data/provider_replies/nhl_{name}.json").read_bytes()))
    third = (await nhl.game_log(settings, 2023, 8478402))[2]
    assert (third.game_id, third.team, third.assists, third.pp_points, third.toi_seconds) == (
        2023021226,
        "EDM",
        2,
        2,
        1239,
    )
    box = await nhl.box_score(settings, 2025030412)
    assert {club: (len(own), sum(line.goals for line in own)) for club, own in box.items()} == {
        "VGK": (18, 3),
        "CAR": (18, 4),
    }
    assert (box["CAR"][0].shots, box["CAR"][0].pp_points) == (2, None)
    game = nhl.Game.model_validate_json((shared / "data/provider_replies/nhl_boxscore.json").read_bytes())
    assert (game.is_over, game.away, game.home_goals) == (True, "VGK", 4)
