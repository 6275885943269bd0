import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import pairwise

import httpx

from app.runtime import open_runtime
from tests.calls import example, until
from tests.faults.counting import TABLE, TICK_S
from tests.faults.traffic import job_worker, traffic_on
from tests.jobs.jobbing import ask, reaches
from tests.support import execute, server_process, settings_for


async def test_two_servers_and_two_workers_started_together_on_an_empty_database_act_as_one(external_postgres):
    def effects(where):
        return execute(external_postgres, f"select what, at from effects where {where} order by at")

    execute(external_postgres, TABLE)
    with ExitStack() as stack, ThreadPoolExecutor(2) as threads:
        workers = [stack.enter_context(job_worker(external_postgres)) for _ in range(2)]
        starting = [server_process("--no-jobs", database_url=external_postgres) for _ in range(2)]
        urls = [url for _, url in threads.map(stack.enter_context, starting)]
        assert [len(execute(external_postgres, f"select from {name}")) for name in ("ledger", "alembic_version")] == [
            1,
            1,
        ]

        async with traffic_on(*urls), open_runtime(settings_for(external_postgres)) as runtime:
            job_ids = [await ask(runtime, "count") for _ in range(30)]
            await asyncio.gather(*(reaches(runtime, job_id, "done", starts=1) for job_id in job_ids))
            await until(lambda: len(effects("what = 'tick'")) >= 6)
        assert sorted(what for what, _ in effects("what <> 'tick'")) == sorted(job_ids)
        gaps_s = [(later[1] - earlier[1]).total_seconds() for earlier, later in pairwise(effects("what = 'tick'"))]
        assert sum(gaps_s) / len(gaps_s) > TICK_S * 0.8  # were each worker to fire it, it would be half
        assert [worker.poll() for worker in workers] == [None, None]

        for changed, other in (urls, urls[::-1]):
            enabled = changed != urls[0]
            async with httpx.AsyncClient(timeout=30, verify=False) as client:
                (await client.patch(f"{changed}/v1/agents/te", json={"enabled": enabled})).raise_for_status()
                runs = (await client.post(f"{other}/v1/scans", json=example())).json()["agents"]
            assert {run["agent"]: run["status"] for run in runs}["te"] == ("fired" if enabled else "disabled")
