"""The feed of official findings added, changed and withdrawn."""

from pydantic_core import to_json
from sqlalchemy import select

from app.board.schemas import ChangeFilters, ChangeQuery, ChangeStreamQuery
from app.board.tables import changes
from app.findings.annotations import served
from app.findings.tables import findings
from app.listing import matching
from app.paging import Entry, Feed
from app.runtime import Runtime

TOPIC = "changes"
_SHOWN = ("change", "reason", "game_id", "scan_id", "reconstructed", "created_at")


async def read_changes(runtime: Runtime, filters: ChangeFilters, after: int, through: int, limit: int) -> list[Entry]:
    matches = matching(changes, filters, ChangeFilters.model_fields)
    query = (
        select(changes.c.position, findings.c.head, findings.c.facet_id, *changes.c[_SHOWN])
        .join(findings, findings.c.position == changes.c.finding_position)
        .where(changes.c.position > after, changes.c.position <= through, *matches)
        .order_by(changes.c.position)
        .limit(limit)
    )
    async with runtime.engine.connect() as connection:
        rows = (await connection.execute(query)).all()
    return [
        Entry(position, b'%b,"finding":%b}' % (to_json(dict(zip(_SHOWN, row[3:], strict=True)))[:-1], finding))
        for row, (position, finding) in zip(rows, await served(runtime, rows), strict=True)
    ]


def follow_changes(runtime: Runtime, query: ChangeQuery | ChangeStreamQuery, after: str | None) -> Feed:
    async def read(after: int, through: int) -> list[Entry]:
        return await read_changes(runtime, query, after, through, query.limit)

    return Feed(runtime, TOPIC, query, read, after)
