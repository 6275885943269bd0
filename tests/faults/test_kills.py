"""Only processes that these tests started are killed."""

import asyncio
import json
import subprocess
from contextlib import ExitStack, suppress
from functools import partial

import httpx
import psutil
import pytest

from app.db.embedded_cluster import Cluster
from app.db.engine import is_outage
from app.runtime import open_runtime
from app.settings import Settings
from tests.calls import example, until
from tests.faults.counting import TABLE
from tests.faults.traffic import job_worker, traffic_on
from tests.jobs.jobbing import ask, reaches
from tests.support import execute, server_process

ROUNDS = 3


def api_workers(server):
    found = []
    for child in psutil.Process(server.pid).children():
        with suppress(psutil.Error):
            found += [child] if any(c.status == psutil.CONN_LISTEN for c in child.net_connections()) else []
    return found


@pytest.mark.timeout(600)
async def test_killing_each_kind_of_process_in_turn_loses_and_repeats_nothing(tmp_path):
    async def ask_again_if_need_be():
        while True:
            try:
                return await ask(runtime, "count", {"sleep_s": 0.3})
            except Exception as error:
                if not is_outage(error):
                    raise
                await asyncio.sleep(0.1)

    async def start_jobs():
        job_ids.extend([await ask_again_if_need_be() for _ in range(4)])
        await until(partial(execute, runtime.dsn, "select from effects where what = $1", job_ids[-1]))

    async with open_runtime(Settings(home=tmp_path)) as runtime:
        execute(runtime.dsn, TABLE)
        job_ids = []
        with ExitStack() as stack:
            serve = server_process("--workers", 2, "--no-jobs", database_url=runtime.dsn, stderr=subprocess.DEVNULL)
            server, url = stack.enter_context(serve)
            worker = stack.enter_context(job_worker(runtime.dsn, job_lease_s=1))
            async with traffic_on(url) as traffic:
                for _ in range(ROUNDS):
                    await traffic.flows()
                    (await until(lambda: api_workers(server)))[0].kill()
                    await traffic.flows()

                    await start_jobs()
                    worker.kill()
                    worker = stack.enter_context(job_worker(runtime.dsn, job_lease_s=1))

                    await start_jobs()
                    psutil.Process(int(Cluster(tmp_path).pid_file.read_text().split()[0])).kill()
                    await until(lambda before=traffic.retries: traffic.retries > before)
                    await traffic.flows(20)
            await until(lambda: len(api_workers(server)) == 2)
            finished = [await reaches(runtime, job_id, "done") for job_id in job_ids]

        stored = execute(runtime.dsn, "select id::text, finding_count from scans")
        assert sorted(map(tuple, stored)) == sorted(
            (scan["id"], len(scan["findings"])) for scan in traffic.acknowledged
        )
        assert execute(runtime.dsn, "select count(*) from findings")[0][0] == len(traffic.polled)
        assert all(job.result == job.starts for job in finished)  # its last start finished it, and no other did
        assert any(job.starts > 1 for job in finished)


async def test_sigterm_answers_the_request_under_way_and_the_long_poll(database_url):
    body = json.dumps(example()).encode()
    with server_process("--no-jobs", database_url=database_url) as (server, url):

        async def slowly():
            yield body[:100]
            await asyncio.sleep(0.5)
            server.terminate()
            await asyncio.sleep(0.5)
            yield body[100:]

        async with httpx.AsyncClient(base_url=url, timeout=15, verify=False) as client:
            polled, posted = await asyncio.gather(
                client.get("/v1/findings/feed?wait=60&agent=notes"), client.post("/v1/scans", content=slowly())
            )
        assert (polled.status_code, posted.status_code, server.wait(15)) == (200, 201, 0)
    assert execute(database_url, "select id::text from scans")[0][0] == posted.json()["id"]
