"""The one module that knows pgqueuer. A ticket is a job's place in its queue, from enqueueing until the job ends.

pgqueuer's statements do the queueing: due times, claims, limits across workers and heartbeats. Its QueueManager is
not used, because it deletes a job whose task is cancelled and settles jobs outside the transaction of their records.
"""

from collections.abc import Sequence
from datetime import timedelta
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple
from uuid import UUID

import asyncpg

from app import clock
from app.jobs.kinds import Job

if TYPE_CHECKING:
    from pgqueuer import Job as Entry
    from pgqueuer import Queries


class Ticket(NamedTuple):
    job_id: str
    name: str
    returns: int  # how often it has been put back
    entry: "Entry"


@cache
def _builders() -> tuple[Any, Any, Any]:
    from pgqueuer.adapters.persistence import qb
    from pgqueuer.domain.settings import DBSettings

    # Its defaults only: it would otherwise take its names from variables as common as CHANNEL and TRIGGER.
    settings = DBSettings.model_construct()
    return qb.QueryBuilderEnvironment(settings), qb.QueryQueueBuilder(settings), qb.QuerySchedulerBuilder(settings)


def load() -> None:
    """For a server, in which the first request for a job would otherwise hold up the others while pgqueuer loads."""
    _builders()


def _queries(connection: asyncpg.Connection) -> "Queries":
    from pgqueuer import AsyncpgDriver, Queries

    return Queries(AsyncpgDriver(connection), *_builders())


def _entrypoint(name: str) -> Any:
    """Each clock has its own queue."""
    return f"{'replay' if clock.is_replaying() else 'live'}:{name}"


async def install(connection: asyncpg.Connection) -> None:
    await _queries(connection).install()


async def issue(connection: asyncpg.Connection, name: str, job_id: str, delay: timedelta) -> int:
    return (await _queries(connection).enqueue(_entrypoint(name), job_id.encode(), execute_after=delay))[0]


async def hasten(connection: asyncpg.Connection, number: int, delay: timedelta) -> None:
    await connection.execute(
        "update pgqueuer set execute_after = least(execute_after, now() + $2) where id = $1", number, delay
    )


async def take(
    connection: asyncpg.Connection, jobs: Sequence[Job], worker: UUID, count: int, lease_s: float
) -> list[Ticket]:
    """Tickets that are due, or whose holder has not renewed them for `lease_s`."""
    from pgqueuer.domain.types import QueueManagerId
    from pgqueuer.ports.repository import EntrypointExecutionParameter

    limits = {_entrypoint(job.name): EntrypointExecutionParameter(job.concurrency or 0) for job in jobs}
    entries = await _queries(connection).dequeue(
        count, limits, QueueManagerId(worker), None, timedelta(seconds=lease_s)
    )
    return [Ticket((e.payload or b"").decode(), e.entrypoint.partition(":")[2], e.attempts, e) for e in entries]


async def renew(connection: asyncpg.Connection, held: Sequence[Ticket]) -> None:
    await _queries(connection).update_heartbeat([ticket.entry.id for ticket in held])


async def put_back(connection: asyncpg.Connection, ticket: Ticket, delay_s: float) -> None:
    await _queries(connection).retry_job(ticket.entry, timedelta(seconds=delay_s), None)


async def discard(connection: asyncpg.Connection, ticket: Ticket) -> None:
    await _queries(connection).log_jobs([(ticket.entry, "deleted", None)])


async def next_due_s(connection: asyncpg.Connection, jobs: Sequence[Job]) -> float | None:
    wait = await _queries(connection).next_deferred_eta([_entrypoint(job.name) for job in jobs])
    return None if wait is None else wait.total_seconds()


async def any_outstanding(connection: asyncpg.Connection, jobs: Sequence[Job]) -> bool:
    """Whether any job is due, running or between starts."""
    statement = """select exists (
        select from pgqueuer where entrypoint = any($1) and (execute_after <= now() or attempts > 0))"""
    return bool(await connection.fetchval(statement, [_entrypoint(job.name) for job in jobs]))


async def clear_log(connection: asyncpg.Connection) -> None:
    """The records say all that pgqueuer's log does. Its own way to clear it, TRUNCATE, would wait on a backup."""
    await connection.execute("delete from pgqueuer_log")
