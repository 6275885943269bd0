import json
from datetime import timedelta

import pytest

from app import clock
from app.hockey.jobs import GRADE, UPKEEP
from app.worker import drain
from tests.calls import every_page, get, problem
from tests.hockey.rink import AS_OF, ask, by_id, earned, file_of, games, gaps, lines, load
from tests.support import pressbox


def set_clock(day):
    clock.start_at(clock.now().replace(day.year, day.month, day.day, hour=15))


async def test_a_ranking_is_ordered_explained_and_stored_as_it_was_given(client):
    await load(client)
    ranking = await ask(client)
    assert ranking["candidates"] == 72
    assert set(gaps(ranking)) >= {"free_agents", "ownership", "trending", "roster"}
    assert not ranking["partial"]
    best, scores = ranking["items"][0], [item["score"] for item in ranking["items"]]
    assert scores == sorted(scores, reverse=True)
    assert [line.split(":")[0] for line in best["explanation"].splitlines()[1:]] == ["Why", "Action", "Risk"]
    assert (best["percent_owned"], best["patterns"]["momentum"]) == (None, None)

    other = await ask(client, sort="expected_points", limit=5, personality="plain")
    expected = sorted((item["expected_points"] for item in ranking["items"]), reverse=True)
    assert [item["expected_points"] for item in other["items"]] == expected[:5]
    first = other["items"][0]
    plain, loud = (each["explanation"].splitlines() for each in (first, by_id(ranking)[first["player_id"]]))
    assert (plain[0] == loud[0], plain[1] == loud[1], plain[2] == loud[2]) == (True, False, False)

    assert await get(client, f"/v1/hockey/breakouts/{ranking['id']}") == ranking
    listed = await every_page(client, "/v1/hockey/breakouts", limit=1)
    assert [run["id"] for run in listed] == [other["id"], ranking["id"]]
    assert problem(await client.get("/v1/hockey/breakouts/nothing")) == (404, "not_found")


async def test_the_posted_league_decides_who_is_listed_and_namesakes_stay_apart(client):
    await load(client)
    before = by_id(await ask(client))
    ranking = await ask(
        client,
        position=["c", "W"],
        ownershipThreshold=40,
        roster=["Olli Salo", "remi cote", 200, "Nobody Known"],
        ownership={"400": 40.5, "Mitchell Brandt": 40},
        trending=["Nobody Known", {"name": "Skater Bosf", "status": "Day-to-Day"}],
    )
    after = by_id(ranking)
    assert set(after) == {player for player, item in before.items() if item["position"] != "D"} - {301, 200, 400}
    assert {(each["field"], each["player"], *each["candidates"]) for each in ranking["unmatched"]} == {
        ("roster", "Olli Salo", 100, 112),
        ("roster", "Nobody Known"),
        ("trending", "Nobody Known"),
    }
    assert (after[201]["percent_owned"], after[105]["trending_rank"], after[105]["patterns"]["momentum"]) == (
        40,
        2,
        0.96,
    )
    assert after[105]["raw_score"] == pytest.approx(before[105]["raw_score"] + 30 * 0.15)
    assert "listed as Day-to-Day" in after[105]["explanation"]
    assert set(by_id(await ask(client, free_agents=[{"name": "Olli Salo", "position": "D"}]))) == {112}


async def test_bad_questions_and_files_are_refused_and_store_nothing(client):
    assert problem(await client.post("/v1/hockey/breakouts")) == (422, "no_hockey_data")
    faulty = file_of([*lines()[:40], lines()[40] | {"shots": "many"}])
    assert problem(await client.post("/v1/hockey/imports", content=faulty)) == (422, "invalid_input")
    assert (await get(client, "/v1/sources"))["items"] == []
    await load(client)
    for question, said in [
        ({"position": ["QB"]}, "unknown position 'QB'"),
        ({"position": "G"}, "goalies are not ranked"),
        ({"as_of": "2024-07-01"}, "no game in the 30 days before 2024-07-01"),
        ({"as_of": "soon"}, "not a date"),
        ({"personality": "rude"}, "valid: competitive, plain"),
        ({"rooster": []}, "rooster"),
        ({"roster": [{"team": "BOS"}]}, "give a player_id or a name"),
        ({"ownership": {"Olli Salo": 101}}, "percent_owned"),
    ]:
        reply = await client.post("/v1/hockey/breakouts", json=question)
        assert (reply.status_code, said in reply.json()["detail"]) == (422, True), reply.text
    assert (await get(client, "/v1/hockey/breakouts"))["items"] == []


async def test_a_run_is_graded_once_its_games_are_stored_and_they_refit_the_model(client):
    await load(client, lines(AS_OF + timedelta(days=10)), games())
    ranking, later = await ask(client), str(AS_OF + timedelta(days=21))
    await ask(client)  # asking twice must not count twice
    path = f"/v1/hockey/breakouts/{ranking['id']}/grades"
    assert {call["points"] for call in (await get(client, path))["items"]} == {None}
    first_fit = (await ask(client, as_of=later, limit=1))["model"]

    without_vancouver = [line for line in lines() if line["team"] != "VAN"]
    await load(client, without_vancouver)
    waiting = {call["player_id"] for call in (await get(client, path))["items"] if call["points"] is None}
    assert waiting == set(range(400, 418))
    await load(client, lines())
    assert all(call["points"] == earned(call["player_id"]) for call in (await get(client, path))["items"])
    assert (await load(client, lines()))["graded"] == 0

    refitted = await ask(client, as_of=later, limit=1)
    assert refitted["model"]["examples"] > first_fit["examples"]
    assert sum(record["calls"] for record in refitted["records"]) == 72
    for record in refitted["records"]:
        points = [earned(item["player_id"]) for item in ranking["items"] if item["action"] == record["action"]]
        assert record["mean_points"] == pytest.approx(sum(points) / len(points), abs=0.001)
        assert (
            record["low"] <= record["hit_rate"] == round(sum(p >= 4 for p in points) / len(points), 3) <= record["high"]
        )
        assert record["reconstructed"]
    assert (await ask(client))["records"] == []  # none had ended by then


async def test_a_graded_call_follows_a_correction_to_its_games(client):
    await load(client, lines(), games())
    ranking = await ask(client, limit=1)
    player_id = ranking["items"][0]["player_id"]
    line = next(line for line in lines() if line["player_id"] == player_id and line["date"] >= AS_OF)
    corrected = line | {"assists": line["assists"] + 1}
    assert (await load(client, [corrected]))["graded"] == 1
    (call,) = (await get(client, f"/v1/hockey/breakouts/{ranking['id']}/grades"))["items"]
    assert call["points"] == earned(player_id) + 1


async def test_the_worker_grades_a_call_on_the_day_that_it_ends(client, runtime):
    await load(client)
    set_clock(AS_OF + timedelta(days=13))
    await ask(client, limit=3)
    assert (await get(client, "/v1/hockey/records"))["items"] == []
    set_clock(AS_OF + timedelta(days=14))
    await UPKEEP.tick(runtime)
    await drain(runtime, [GRADE])
    assert sum(record["calls"] for record in (await get(client, "/v1/hockey/records"))["items"]) == 3


def test_the_commands_import_all_or_nothing_and_rank(database_url, tmp_path):
    files = {"skaters": file_of(lines()), "games": file_of(games()), "bad": b"x,y\n", "roster": b"player_id\n100\n"}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)

    def hockey(*arguments):
        return pressbox("hockey", *(tmp_path / a if a in files else a for a in arguments), database_url=database_url)

    refused = hockey("import", "games", "bad")
    assert (refused.returncode, "bad: There is no header" in refused.stderr) == (1, True)
    loaded = json.loads(hockey("import", "skaters", "games", "--json").stdout)
    assert [item["rows_changed"] for item in loaded["items"]] == [3600, 100]
    ranking = json.loads(hockey("breakouts", "--position", "C,D", "--roster", "roster", "--json").stdout)
    assert (ranking["as_of"], ranking["candidates"], "as_of" in gaps(ranking)) == ("2025-01-15", 39, True)
    assert "Why: " in hockey("breakouts", "--as-of", str(AS_OF)).stdout
