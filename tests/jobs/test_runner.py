import asyncio
import random
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

from app import clock
from app.errors import InvalidInput, Unavailable
from app.jobs.kinds import Job, Schedule
from app.jobs.queue import get_job
from app.jobs.scheduler import fire_if_due
from app.worker import drain
from tests.calls import until
from tests.jobs.jobbing import ask, echo, reaches, working
from tests.support import execute, settings_for


@pytest.fixture
def settings(database_url):
    """A lease so long that only an announcement or a due time can wake a worker."""
    return settings_for(database_url, job_retry_s=0.01, job_lease_s=3600)


async def test_an_idle_worker_wakes_for_a_new_job_and_for_one_that_falls_due(runtime):
    async with working(runtime, [Job("echo", echo)]):
        await reaches(runtime, await ask(runtime, "echo"), "done")
        job = await reaches(runtime, await ask(runtime, "echo", run_at=clock.now() + timedelta(seconds=0.2)), "done")
    assert job.started_at >= job.run_at - timedelta(seconds=0.15)


@pytest.mark.parametrize(
    ("error", "starts", "message"),
    [
        (InvalidInput("No such game."), 1, "No such game."),
        (InvalidInput("No\0game."), 1, "No game."),
        (Unavailable("The source is down."), 3, "The source is down."),
        (KeyError("secret"), 3, "An unexpected KeyError. The worker's log has the details."),
        (asyncio.CancelledError(), 3, "An unexpected CancelledError. The worker's log has the details."),
        (None, 3, "It took longer than its limit of 0.05 s."),
    ],
)
async def test_a_job_fails_for_good_once_with_its_reason(runtime, error, starts, message):
    told = []

    async def fail(*_):
        raise error or await asyncio.Future()

    async def on_failed(_, run, text):
        told.append((run.id, run.start, text))
        raise RuntimeError("this changes nothing")

    job_id = await ask(runtime, "fail")
    await drain(runtime, [Job("fail", fail, timeout_s=0.05, on_failed=on_failed)])
    job = await get_job(runtime, job_id)
    assert (job.status, job.starts, job.error) == ("failed", starts, message)
    assert told == [(job_id, starts, message)]
    assert execute(runtime.dsn, "select from pgqueuer") == []


async def test_a_retry_that_succeeds_clears_the_error(runtime):
    async def flaky(_, run):
        return 1 // (run.start - 1)

    job_id = await ask(runtime, "flaky")
    await drain(runtime, [Job("flaky", flaky)])
    job = await get_job(runtime, job_id)
    assert (job.status, job.starts, job.result, job.error) == ("done", 2, 1, None)


async def test_a_running_job_does_not_swallow_a_request_of_its_key(runtime):
    release = asyncio.Event()
    async with working(runtime, [Job("scan", lambda *_: release.wait()), Job("echo", echo)]):
        await reaches(runtime, first := await ask(runtime, "scan", key="game"), "running")
        second = await ask(runtime, "scan", key="game")
        await reaches(runtime, await ask(runtime, "echo"), "done")
        assert await ask(runtime, "scan", key="game") == second != first
        release.set()
        await reaches(runtime, second, "done", starts=1)


async def test_across_workers_each_job_runs_once_within_its_key_and_its_limit(runtime):
    dice, runs, active, peak = random.Random(1), Counter(), Counter(), Counter()

    async def busy(_, run):
        runs[run.id] += 1
        active[group := run.payload["group"]] += 1
        peak[group] = max(peak[group], active[group])
        await asyncio.sleep(dice.uniform(0, 0.03))
        active[group] -= 1

    jobs, ids = [Job("a", busy), Job("b", busy), Job("limited", busy, concurrency=2)], set()
    async with working(runtime, jobs), working(runtime, jobs):
        for _ in range(30):
            key = dice.choice("xy")
            ids.add(await ask(runtime, dice.choice("ab"), {"group": key}, key=key))
            ids.add(await ask(runtime, "limited", {"group": "limited"}))
        await drain(runtime, jobs)
    assert runs == dict.fromkeys(ids, 1)
    assert (peak["x"], peak["y"]) == (1, 1)
    assert peak["limited"] <= 2


async def test_a_live_job_whose_lease_ran_out_is_not_started_again(runtime):
    release = asyncio.Event()
    slow = Job("slow", lambda *_: release.wait())
    async with working(runtime, [slow]):
        await reaches(runtime, job_id := await ask(runtime, "slow"), "running")
        async with working(runtime, [slow, Job("echo", echo)]):
            execute(runtime.dsn, "update pgqueuer set heartbeat = now() - interval '1 day'")
            await reaches(runtime, await ask(runtime, "echo"), "done")
            release.set()
            assert (await reaches(runtime, job_id, "done")).starts == 1


async def test_a_cancelled_worker_hands_its_job_back_without_using_up_a_start(runtime):
    job_id = await ask(runtime, "job")
    async with working(runtime, [Job("job", lambda *_: asyncio.Future(), max_starts=1)]):
        await reaches(runtime, job_id, "running")
    assert (await get_job(runtime, job_id)).status == "queued"
    await drain(runtime, [Job("job", echo, max_starts=1)])
    await reaches(runtime, job_id, "done", starts=2)


async def test_a_worker_that_loses_its_connections_carries_on(runtime):
    async def job(_, run):
        return run.start > 1 or await asyncio.Future()

    async with working(runtime, [Job("job", job, max_starts=1)]):
        await reaches(runtime, job_id := await ask(runtime, "job"), "running")
        others = "pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()"
        execute(runtime.dsn, f"select pg_terminate_backend(pid, 5000) from {others}")
        await reaches(runtime, job_id, "done", starts=2)


def counting(every_s=3600):
    ticks = []

    async def tick(_):
        ticks.append(1)
        await asyncio.sleep(0.02)

    return Schedule("look", every_s, tick), ticks


async def test_a_schedule_fires_once_a_period_across_workers_and_catches_up_once(runtime):
    schedule, ticks = counting()
    for expected in (1, 2):
        for _ in range(3):
            await asyncio.gather(*(fire_if_due(runtime, schedule) for _ in range(4)))
        assert len(ticks) == expected
        execute(runtime.dsn, "update schedules set fired_at = fired_at - interval '9 hours'")


async def test_a_tick_that_was_cut_short_is_still_due(runtime):
    began = asyncio.Event()

    async def hang(_):
        began.set()
        await asyncio.Future()

    async with working(runtime, schedules=[Schedule("look", 3600, hang)]):
        await began.wait()
    schedule, ticks = counting()
    async with working(runtime, schedules=[schedule]):
        assert await until(lambda: ticks) == [1]


async def test_a_schedule_outlives_a_failing_tick(runtime):
    ticks = []

    async def fail(_):
        ticks.append(1)
        raise RuntimeError

    async with working(runtime, schedules=[Schedule("look", 0.02, fail)]):
        assert await until(lambda: len(ticks) >= 3)


async def test_no_schedule_fires_in_a_replay(runtime):
    schedule, ticks = counting(0.01)
    clock.start_at(datetime(2024, 11, 17, tzinfo=UTC))
    async with working(runtime, [Job("echo", echo)], [schedule]):
        await reaches(runtime, await ask(runtime, "echo"), "done")
    assert (ticks, execute(runtime.dsn, "select from schedules")) == ([], [])
