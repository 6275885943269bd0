"""Asking for a job, and reading what became of it."""

from datetime import datetime, timedelta
from typing import Any
from uuid import uuid4

from sqlalchemy import delete, func, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from app import clock
from app.db.engine import driver_of
from app.db.signals import announce
from app.errors import NotFound
from app.jobs import tickets
from app.jobs.kinds import Schedule
from app.jobs.schemas import JobQuery, JobRecord, JobStatus
from app.jobs.tables import NOT_STARTED, jobs
from app.listing import matching, newest_first, uuid_or
from app.paging import Page
from app.runtime import Runtime

TOPIC = "jobs"  # announced when a job is enqueued, put back or ended
KEEP_FINISHED = timedelta(days=14)


async def enqueue(
    connection: AsyncConnection,
    name: str,
    payload: dict[str, Any],
    *,
    key: str | None = None,
    run_at: datetime | None = None,
) -> str:
    """Ask for a job as part of the caller's transaction, and give its id.

    A job of this name and key that has yet to start answers the request: it keeps its own payload and takes the
    earlier time. Its row stays locked until the caller commits, so it cannot start without seeing the caller's writes.
    """
    now = clock.now()
    run_at = clock.as_utc(run_at or now)
    new = insert(jobs).values(
        id=str(uuid4()),
        name=name,
        key=key,
        replay=clock.is_replaying(),
        payload=payload,
        status=JobStatus.QUEUED,
        starts=0,
        interruptions=0,
        created_at=now,
        run_at=run_at,
    )
    merged = new.on_conflict_do_update(
        index_elements=["name", "key", "replay"],
        index_where=NOT_STARTED,
        set_={"run_at": func.least(jobs.c.run_at, run_at)},
    )
    job = (await connection.execute(merged.returning(jobs.c.id, jobs.c.ticket, jobs.c.run_at))).one()
    driver, delay = await driver_of(connection), max(run_at - now, timedelta())
    if job.ticket is None:
        ticket = await tickets.issue(driver, name, job.id, delay)
        await connection.execute(update(jobs).where(jobs.c.id == job.id).values(ticket=ticket))
    else:
        await tickets.hasten(driver, job.ticket, delay)
    await announce(connection, TOPIC)
    return str(job.id)


async def get_job(runtime: Runtime, job_id: str) -> JobRecord:
    missing = NotFound(f"There is no job {job_id[:100]!r}. Finished jobs are kept for {KEEP_FINISHED.days} days.")
    known = uuid_or(missing, job_id)
    async with runtime.engine.connect() as connection:
        row = (await connection.execute(select(jobs).where(jobs.c.id == known))).mappings().first()
    if row is None:
        raise missing
    return JobRecord.model_validate(row)


async def list_jobs(runtime: Runtime, query: JobQuery) -> Page[JobRecord]:
    """Newest first."""
    chosen = select(jobs).where(*matching(jobs, query, ("status", "name")))
    return await newest_first(runtime, chosen, jobs.c.position, query, lambda row: JobRecord(**row._mapping))


async def prune(runtime: Runtime) -> None:
    async with runtime.engine.begin() as connection:
        await connection.execute(delete(jobs).where(jobs.c.finished_at < clock.now() - KEEP_FINISHED))
        await tickets.clear_log(await driver_of(connection))


PRUNING = Schedule("prune_jobs", every_s=3600, tick=prune)
