import asyncio
import subprocess
import sys

from app.collections import collect as collecting
from app.collections import jobs
from app.jobs.kinds import Run
from app.sources import weather
from app.worker import drain
from tests.calls import every_page, get, problem, until
from tests.collections.collecting import GAME, METEO_WIND_MPH, NWS_WIND_MPH, WIND, nws_reply, player, start
from tests.jobs.jobbing import working
from tests.league import man
from tests.sources.loopback import STALL
from tests.sources.test_weather import GRID
from tests.support import ROOT, environment, execute

RECORD = {"team": "SF", "metrics": ["record"]}


async def test_tasks_run_together_and_the_phase_ends_with_the_last(runtime, client, league, providers, sync):
    await sync()
    providers.always(GRID, nws_reply(league)._replace(after=(answer := asyncio.Event())))
    path = await start(client, WIND, RECORD | {"id": "d1"})
    waiting = await get(client, path)
    assert (waiting["phase"], waiting["results"]) == ("execution", [])
    assert waiting["execution"] == {"tasks_pending": ["d2", "d1"], "tasks_completed": []}

    async def first_result():
        return (found := await get(client, path))["results"] and found

    async with working(runtime, [jobs.COLLECT]):
        midway = await until(first_result)
        assert midway["phase"] == "execution"
        assert midway["execution"] == {"tasks_pending": ["d2"], "tasks_completed": ["d1"]}
        answer.set()
        ended = await get(client, path, wait=20)
    assert ended["phase"] == "questions_review"
    assert ended["execution"] == {"tasks_pending": [], "tasks_completed": ["d2", "d1"]}
    assert ended["updated_at"] > midway["updated_at"] > waiting["updated_at"]


async def test_a_provider_that_hangs_leaves_time_for_the_other(monkeypatch, providers, sync, collect):
    assert weather.PROVIDER_TIMEOUT_S < jobs.COLLECT_LIMIT_S < jobs.COLLECT.timeout_s == 30
    await sync()
    monkeypatch.setattr(weather, "PROVIDER_TIMEOUT_S", 1.5)
    providers.always(GRID, STALL)
    (wind,) = await collect(WIND)
    assert wind.values == {"wind_mph": METEO_WIND_MPH}
    assert wind.errors == [("wind_mph", "nws gave no forecast within 1.5 s", "open_meteo")]


async def test_a_task_past_its_limit_fails_and_is_not_started_again(monkeypatch, client, providers, sync, collect):
    await sync()
    monkeypatch.setattr(jobs, "COLLECT_LIMIT_S", 0.5)
    providers.always("*", STALL)
    (wind,) = await collect(WIND)
    assert (wind.status, wind.values) == ("failed", {"wind_mph": None})
    assert wind.errors == [("wind_mph", "It could not finish within its limit of 30 s.", None)]
    assert wind.asked("collected again")[0] == "high"
    assert [job["starts"] for job in (await get(client, "/v1/jobs", name="collect"))["items"]] == [1]


async def test_the_task_of_a_killed_worker_is_finished_by_the_next(runtime, client, league, providers, sync):
    await sync()
    providers.script(GRID, STALL)
    path = await start(client, WIND)
    own = runtime.settings.model_dump(include={"home", "job_lease_s", "nws_url", "open_meteo_url"})
    env = environment(database_url=runtime.dsn, **own)
    with subprocess.Popen([sys.executable, "-m", "app", "worker"], env=env, cwd=ROOT) as worker:  # noqa: ASYNC220
        try:
            await until(lambda: providers.seen(GRID))
        finally:
            worker.kill()
    assert (await get(client, path))["phase"] == "execution"
    await drain(runtime, [jobs.COLLECT])
    (result,) = (await get(client, path))["results"]
    assert (result["status"], result["output"]["metrics"]["wind_mph"]["value"]) == ("done", NWS_WIND_MPH)
    assert [job["starts"] for job in (await get(client, "/v1/jobs", name="collect"))["items"]] == [2]


async def test_a_task_that_runs_twice_leaves_one_result_and_one_set_of_questions(runtime, client, sync):
    await sync(snaps=lambda _: None)
    path = await start(client, player("SF", "WR1", "snap_pct_l4"))
    (job,) = (await get(client, "/v1/jobs", name="collect"))["items"]
    await asyncio.gather(*(jobs.COLLECT.run(runtime, Run(job["id"], {})) for _ in range(2)))
    first = await get(client, path)
    await drain(runtime, [jobs.COLLECT])
    assert await get(client, path) == first
    assert sum("snap_pct_l4" in question["question"] for question in first["questions"][0]["questions"]) == 1


async def test_a_task_that_keeps_raising_fails_without_its_message(monkeypatch, sync, collect):
    async def broken(*_):
        raise RuntimeError("a secret")

    await sync()
    monkeypatch.setattr(collecting, "collect", broken)
    (team,) = await collect(RECORD)
    assert team.status == "failed"
    assert team.errors == [("record", "An unexpected RuntimeError. The worker's log has the details.", None)]


async def test_a_task_whose_job_is_gone_does_not_stay_pending(runtime, client, sync):
    await sync()
    lost, kept = await start(client, RECORD), await start(client, RECORD)
    execute(runtime.dsn, "delete from jobs where payload->>'collection_id' = $1", lost.rpartition("/")[2])
    await jobs.SWEEP.tick(runtime)
    assert [result["status"] for result in (await get(client, lost))["results"]] == ["failed"]
    listed = await every_page(client, "/v1/collections", limit=1)
    phases = [(f"/v1/collections/{each['id']}", each["phase"]) for each in listed]
    assert phases == [(kept, "execution"), (lost, "questions_review")]


async def test_a_plan_with_a_bad_task_is_refused_whole_and_names_the_cause(client, sync):
    await sync()
    for task, code, words in (
        ({}, "invalid_input", "name one subject"),
        (GAME | {"player": "Kittle"}, "invalid_input", "name one subject"),
        ({"team": "Mars"}, "invalid_input", "tasks.1.team"),
        ({"team": "SF", "metric": ["record"]}, "invalid_input", "tasks.1.metric"),
        ({"team": "SF", "metrics": []}, "invalid_input", "tasks.1.metrics"),
        ({"team": "SF", "as_of": "Sunday"}, "invalid_input", "tasks.1.as_of"),
        ({"team": "SF", "id": "first"}, "invalid_input", "earlier task"),
        ({"player": "a\0b"}, "invalid_input", "NUL"),
        ({"game_id": "week six"}, "invalid_input", "not a game id"),
        ({"team": "SF", "metrics": ["rush_yds"]}, "unknown_metric", "Nearest: rushing_yards"),
        ({"team": "SF", "metrics": ["wind_mph"]}, "unknown_metric", "a game can have it"),
        ({"team": "SF", "season": 2019}, "unknown_season", "2024 to 2025"),
        ({"matchup": "SF @ ATL", "week": 6}, "unknown_game", "2025_06_ATL_SF"),
        ({"matchup": "SF vs ATL"}, "ambiguous_game", "2025_01_SF_ATL"),
        ({"player": "Kittle"}, "ambiguous_player", man("SF", "TE1").player_id),
        ({"player": "Bo Kitle"}, "unknown_player", "Nearest"),
        ({"player_id": "00-1"}, "unknown_player", "00-1"),
        ({"player_id": man("SF", "TE1").player_id, "team": "KC"}, "unknown_player", "was not with KC"),
    ):
        reply = await client.post("/v1/collections", json={"tasks": [RECORD | {"id": "first"}, task]})
        assert problem(reply) == (422, code), task
        assert words in reply.json()["detail"]
    assert (await get(client, "/v1/collections"))["items"] == (await get(client, "/v1/jobs"))["items"] == []
    settled = await get(client, await start(client, {"player": "kittle", "team": "49ers"}))
    assert settled["tasks"][0]["subject"]["player_id"] == man("SF", "TE1").player_id


async def test_before_any_sync_a_plan_is_told_to_run_one(client):
    for task in (GAME, RECORD, {"player": "Kittle"}):
        reply = await client.post("/v1/collections", json={"tasks": [task]})
        assert problem(reply) == (409, "not_synced")
        assert "pressbox sync" in reply.json()["detail"]


async def test_plans_ids_and_filters_out_of_bounds_are_refused(client):
    for tasks in ([], [RECORD] * 101):
        assert problem(await client.post("/v1/collections", json={"tasks": tasks})) == (422, "invalid_input")
    for unknown in ("nothing", "00000000-0000-0000-0000-000000000000?wait=5"):
        assert problem(await client.get(f"/v1/collections/{unknown}")) == (404, "not_found")
    assert problem(await client.get("/v1/questions?priority=urgent")) == (422, "invalid_input")
