import asyncio
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest

from app import clock
from app.jobs import queue
from app.jobs.kinds import Job
from app.jobs.queue import enqueue, get_job
from app.worker import drain
from tests.calls import every_page, get, until
from tests.jobs.jobbing import ask, echo, reaches, working
from tests.support import environment, execute

ECHO = [Job("echo", echo)]


async def test_an_enqueue_rolls_back_with_its_transaction_even_as_its_first_statement(runtime):
    async with runtime.engine.connect() as connection:
        await enqueue(connection, "echo", {})
        await connection.rollback()
    assert execute(runtime.dsn, "select from jobs union all select from pgqueuer") == []


async def test_requests_of_one_key_share_the_job_that_is_waiting(runtime):
    ids = await asyncio.gather(*(ask(runtime, "echo", key="game") for _ in range(8)))
    others = [await ask(runtime, "echo", key="other"), await ask(runtime, "echo"), await ask(runtime, "x", key="game")]
    assert len(set(ids)) == 1
    assert len({*ids, *others}) == len(execute(runtime.dsn, "select from pgqueuer")) == 4


async def test_a_job_waits_for_its_time_unless_a_request_of_its_key_is_due_sooner(runtime):
    tomorrow = clock.now() + timedelta(days=1)
    job_id = await ask(runtime, "echo", key="game", run_at=tomorrow)
    await drain(runtime, ECHO)
    assert (await get_job(runtime, job_id)).starts == 0
    assert await ask(runtime, "echo", key="game") == await ask(runtime, "echo", key="game", run_at=tomorrow) == job_id
    await drain(runtime, ECHO)
    assert (await get_job(runtime, job_id)).status == "done"


async def test_a_job_does_not_start_before_a_request_merged_into_it_commits(runtime):
    job_id = await ask(runtime, "echo", key="game")
    async with runtime.engine.connect() as connection:
        assert await enqueue(connection, "echo", {}, key="game") == job_id
        async with working(runtime, ECHO):
            await reaches(runtime, await ask(runtime, "echo"), "done")
            assert (await get_job(runtime, job_id)).starts == 0
            await connection.commit()
            await reaches(runtime, job_id, "done", starts=1)


async def test_each_clock_runs_only_its_own_jobs(runtime):
    async def statuses():
        return [(await get_job(runtime, job_id)).status for job_id in (live, replayed)]

    live = await ask(runtime, "echo", key="game")
    clock.start_at(past := datetime(2024, 11, 17, tzinfo=UTC))
    replayed = await ask(runtime, "echo", key="game")
    await drain(runtime, ECHO)
    assert await statuses() == ["queued", "done"]
    replayed = await ask(runtime, "echo", run_at=past)
    clock.start_at(None)
    await drain(runtime, ECHO)
    assert await statuses() == ["done", "queued"]


async def test_the_api_shows_progress_and_then_the_result(runtime, client):
    release, payload = asyncio.Event(), {"note": "Ja’Marr \0 '; --"}

    async def load(_, run):
        await run.progress(2, 5, "injuries")
        await release.wait()
        return {"given": run.payload, "mean": float("nan")}

    async def progress():
        return (await get(client, path))["progress"]

    path = f"/v1/jobs/{(job_id := await ask(runtime, 'load', payload))}"
    async with working(runtime, [Job("load", load)]):
        assert await until(progress) == {"done": 2, "total": 5, "label": "injuries"}
        release.set()
        await reaches(runtime, job_id, "done")
    job = await get(client, path)
    assert (job["result"], job["starts"], job["error"]) == ({"given": payload, "mean": None}, 1, None)


async def test_the_list_pages_newest_first_and_filters(runtime, client):
    async def listed(**filters):
        return [job["id"] for job in await every_page(client, "/v1/jobs", limit=2, **filters)]

    ids = [await ask(runtime, name) for name in ["echo", "other"] * 3][::-1]
    await drain(runtime, ECHO)
    assert await listed() == await listed(status="DONE,queued") == ids
    assert await listed(status="done") == await listed(name="echo") == ids[1::2]
    assert await listed(status="done", name="other") == []


async def test_bad_requests_are_refused(client):
    for query in ("status=finished", "name=%00", "cursor=x", "limit=0", "state=done"):
        assert (await client.get(f"/v1/jobs?{query}")).status_code == 422
    for job_id in ("7", "00000000-0000-0000-0000-000000000000"):
        assert (await client.get(f"/v1/jobs/{job_id}")).status_code == 404


async def test_pruning_removes_only_jobs_that_finished_long_ago(runtime):
    clock.start_at(clock.now() - timedelta(days=15))
    _, waiting = await ask(runtime, "echo"), await ask(runtime, "other")
    await drain(runtime, ECHO)
    clock.start_at(None)
    recent = await ask(runtime, "echo")
    await drain(runtime, ECHO)
    await queue.prune(runtime)
    assert {row[0] for row in execute(runtime.dsn, "select id::text from jobs")} == {waiting, recent}
    assert execute(runtime.dsn, "select from pgqueuer_log") == []


@pytest.mark.parametrize(
    "program",
    [
        "import sys, app.main, app.cli.main; assert 'pgqueuer' not in sys.modules",
        "from app.jobs.tickets import _builders; assert 'stray' not in _builders()[0].build_install_query()",
    ],
    ids=["is not imported by the API", "takes no names from the environment"],
)
def test_the_queue_library(program):
    strays = {"CHANNEL": "stray", "PGQUEUER_PREFIX": "stray"}
    assert subprocess.run([sys.executable, "-c", program], env=environment() | strays).returncode == 0
