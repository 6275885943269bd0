import asyncio
import json
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

import psutil
import pytest

from app.db.embedded_cluster import Cluster
from app.jobs.kinds import Job
from app.jobs.queue import get_job
from app.runtime import open_runtime
from app.settings import Settings
from app.worker import drain
from tests.calls import until
from tests.jobs.jobbing import ask, echo, reaches, working
from tests.support import ROOT, environment, execute, server_process, settings_for


@pytest.fixture
def settings(database_url, tmp_path):
    return settings_for(database_url, home=tmp_path, job_lease_s=0.2)


@contextmanager
def worker_process(runtime):
    command = [sys.executable, "-m", "tests.jobs.sample_worker", "worker"]
    env = environment(database_url=runtime.dsn, home=runtime.settings.home, job_lease_s=0.2)
    with subprocess.Popen(command, env=env, cwd=ROOT, stderr=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            process.kill()


def job_workers(server):
    found = []
    for child in psutil.Process(server.pid).children():
        with suppress(psutil.NoSuchProcess):
            found += [child] if "--attached" in child.cmdline() else []
    return found


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


async def test_the_job_of_a_killed_worker_is_taken_up_by_another(runtime):
    job_id = await ask(runtime, "gated", key="game")
    with worker_process(runtime):
        await reaches(runtime, job_id, "running")
    await drain(runtime, [Job("gated", echo, concurrency=1)])
    await reaches(runtime, job_id, "done", starts=2)


async def test_a_job_that_kills_its_workers_stops_at_its_last_start(runtime):
    job_id, told = await ask(runtime, "poison"), []

    async def on_failed(_, run, text):
        told.append(text)

    for _ in range(2):
        with worker_process(runtime) as process:
            assert await until(process.poll) == -signal.SIGKILL
    await drain(runtime, [Job("poison", echo, max_starts=2, on_failed=on_failed)])
    job = await get_job(runtime, job_id)
    assert (job.status, job.starts) == ("failed", 2)
    assert told == [job.error] == ["Its worker died during start 2, its last."]


async def test_sigterm_lets_a_running_job_finish_and_starts_no_other(runtime):
    job_id = await ask(runtime, "gated")
    with worker_process(runtime) as process:
        await reaches(runtime, job_id, "running")
        process.terminate()
        await asyncio.sleep(0.1)
        later = await ask(runtime, "gated")
        (runtime.settings.home / "open").touch()
        logs = [json.loads(line)["message"] for line in process.communicate(timeout=60)[1].splitlines()]
    assert (process.returncode, logs[-1]) == (0, f"job gated {job_id} is done")
    assert [(await get_job(runtime, each)).starts for each in (job_id, later)] == [1, 0]


async def test_a_worker_outlives_a_crash_of_postgres(tmp_path_factory):
    began = []

    async def job(_, run):
        began.append(run.start)
        return run.start > 1 or await asyncio.Future()

    home = tmp_path_factory.mktemp("crash")
    async with open_runtime(Settings(home=home)) as runtime, working(runtime, [Job("job", job, max_starts=1)]):
        job_id = await ask(runtime, "job")
        await until(lambda: began)
        psutil.Process(int(Cluster(home).pid_file.read_text().split()[0])).kill()
        await until(lambda: began == [1, 2])
        await reaches(runtime, job_id, "done", starts=2)


async def test_serve_keeps_a_worker_of_lower_priority_that_does_not_outlive_it(database_url):
    with server_process(database_url=database_url, offline=1) as (server, _):
        [first] = await until(lambda: job_workers(server))
        first.kill()
        [second] = await until(lambda: [each for each in job_workers(server) if each.pid != first.pid])
        await until(lambda: execute(database_url, "select from schedules where name = 'prune_jobs'"))
        assert second.nice() == min(psutil.Process().nice() + 10, 19)
        server.kill()
        await until(lambda: is_gone(second))


async def test_serve_can_leave_the_worker_out(database_url):
    with server_process("--no-jobs", database_url=database_url) as (server, _):
        await asyncio.sleep(0.3)
        assert job_workers(server) == []
