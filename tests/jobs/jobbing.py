"""What the tests of jobs share."""

import asyncio
from contextlib import asynccontextmanager

from app.jobs.queue import enqueue, get_job
from app.worker import work
from tests.calls import until


async def ask(runtime, name, payload=None, **options):
    async with runtime.engine.begin() as connection:
        return await enqueue(connection, name, payload or {}, **options)


async def reaches(runtime, job_id, status, starts=None):
    async def check():
        job = await get_job(runtime, job_id)
        return job if job.status == status and starts in (None, job.starts) else None

    return await until(check)


@asynccontextmanager
async def working(runtime, jobs=(), schedules=(), **options):
    task = asyncio.create_task(work(runtime, jobs, schedules, **options))
    try:
        yield task
    finally:
        task.cancel()
        await asyncio.wait([task])
        assert task.cancelled() or task.exception() is None


async def echo(_, run):
    return run.payload
