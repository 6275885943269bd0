"""Starting a collection, and reading collections back."""

import asyncio
from collections.abc import Sequence
from importlib import import_module
from itertools import groupby
from time import monotonic
from typing import Any
from uuid import uuid4

from sqlalchemy import Row, exists, insert, select

from app import clock
from app.collections.jobs import COLLECT, TOPIC
from app.collections.schemas import (
    CatalogueEntry,
    Collection,
    CollectionSummary,
    Execution,
    Plan,
    Questions,
)
from app.collections.tables import collections, questions, tasks
from app.errors import NotFound
from app.jobs.queue import enqueue
from app.listing import newest_first, uuid_or
from app.paging import Page, Paged
from app.runtime import Runtime

_PROGRESS = (collections, tasks.c.task_id, tasks.c.completed_at)


async def _load_metrics() -> None:
    """They need polars, whose import would hold up every other request."""
    await asyncio.to_thread(import_module, "app.collections.planning")


async def list_metrics() -> Page[CatalogueEntry]:
    await _load_metrics()
    from app.collections.catalogue import entries

    return Page(items=entries(), next_cursor=None)


async def start(runtime: Runtime, plan: Plan) -> Collection:
    await _load_metrics()
    from app.collections.planning import settle

    planned, collection_id, rows = await settle(runtime, plan), str(uuid4()), []
    async with runtime.engine.begin() as connection:
        await connection.execute(insert(collections).values(id=collection_id, created_at=clock.now()))
        # Queued a week at a time, since a worker holds only the last few seasons and weeks that it has read.
        for number, task in sorted(enumerate(planned, 1), key=lambda n: (n[1].subject.season, n[1].subject.week or 0)):
            subject = task.subject
            job_id = await enqueue(connection, COLLECT.name, {"collection_id": collection_id, "task_id": task.id})
            key = f"{subject.player_id or subject.name} {subject.season} {subject.week}"
            rows.append(
                {"number": number, "job_id": job_id, "task_id": task.id, "subject_key": key}
                | {"metrics": task.metrics, "plan": task.model_dump(mode="json")}
            )
        await connection.execute(insert(tasks).values(collection_id=collection_id), rows)
    return await get_collection(runtime, collection_id)


async def get_collection(runtime: Runtime, collection_id: str, wait_s: float = 0) -> Collection:
    missing = NotFound(f"There is no collection {collection_id[:100]!r}. GET /v1/collections lists them.")
    own = tasks.c.collection_id == uuid_or(missing, collection_id)
    signals, deadline = runtime.signals, monotonic() + wait_s
    while (left_s := deadline - monotonic()) > 0 and not signals.draining:
        seen = signals.version(TOPIC)  # before reading, so that a commit during the read still wakes us
        async with runtime.engine.connect() as connection:
            if not await connection.scalar(select(exists().where(own, tasks.c.status.is_(None)))):
                break
        await signals.wait(TOPIC, seen, left_s)

    query = select(*_PROGRESS, tasks.c.number, tasks.c.plan, tasks.c.result).join(tasks).where(own)
    asked = select(tasks.c.number, questions.c.body).join(questions).where(own).order_by(questions.c.position)
    async with runtime.engine.connect() as connection:
        rows = (await connection.execute(query.order_by(tasks.c.number))).all()
        raised = (await connection.execute(asked)).all()  # second, so that no result is read without its questions
    if not rows:
        raise missing
    bodies: dict[int, list[Any]] = {}
    for number, body in raised:
        bodies.setdefault(number, []).append(body)
    return Collection(
        **dict(_summary(rows)),
        tasks=[row.plan for row in rows],
        results=[row.result for row in rows if row.result],
        questions=[
            Questions(source=row.result["id"], generated_at=row.completed_at, questions=bodies[row.number])
            for row in rows
            if row.result and row.number in bodies
        ],
    )


def _summary(rows: Sequence[Row[Any]]) -> CollectionSummary:
    pending = [row.task_id for row in rows if row.completed_at is None]
    return CollectionSummary(
        id=rows[0].id,
        phase="execution" if pending else "questions_review",
        execution=Execution(tasks_pending=pending, tasks_completed=[row.task_id for row in rows if row.completed_at]),
        created_at=rows[0].created_at,
        updated_at=max(row.completed_at or row.created_at for row in rows),
    )


async def list_collections(runtime: Runtime, query: Paged) -> Page[CollectionSummary]:
    ids = await newest_first(runtime, select(collections), collections.c.position, query, lambda row: row.id)
    progress = select(*_PROGRESS).join(tasks).where(collections.c.id.in_(ids.items))
    async with runtime.engine.connect() as connection:
        rows = await connection.execute(progress.order_by(collections.c.position.desc(), tasks.c.number))
    summaries = [_summary(list(own)) for _, own in groupby(rows, lambda row: row.id)]
    return Page(items=summaries, next_cursor=ids.next_cursor)
