"""Packets and published reports in the database. None is ever changed."""

from uuid import UUID

from sqlalchemy import ColumnElement, insert, select

from app.errors import NotFound
from app.games.schedule import Game
from app.listing import stored_newest_first
from app.paging import Batch
from app.reports.packet import Packet
from app.reports.schemas import Report, ReportQuery, ReportSummary
from app.reports.tables import packets, reports
from app.runtime import Runtime


async def add_packet(runtime: Runtime, packet: Packet) -> None:
    row = {"id": packet.id, "game_id": packet.game_id, "body": packet.model_dump_json().encode()}
    async with runtime.engine.begin() as connection:
        await connection.execute(insert(packets), row)


async def packet_by_id(runtime: Runtime, packet_id: UUID) -> Packet:
    async with runtime.engine.connect() as connection:
        body = await connection.scalar(select(packets.c.body).where(packets.c.id == packet_id))
    if body is None:
        raise NotFound(f"There is no research packet {packet_id}.", code="unknown_packet")
    return Packet.model_validate_json(body)


async def _newest(runtime: Runtime, missing: str, *conditions: ColumnElement[bool]) -> bytes:
    query = select(reports.c.body).where(*conditions).order_by(reports.c.position.desc()).limit(1)
    async with runtime.engine.connect() as connection:
        body: bytes | None = await connection.scalar(query)
    if body is None:
        raise NotFound(missing, code="unknown_report")
    return body


async def json_by_id(runtime: Runtime, report_id: UUID) -> bytes:
    return await _newest(runtime, f"There is no report {report_id}.", reports.c.id == report_id)


async def by_id(runtime: Runtime, report_id: UUID) -> Report:
    return Report.model_validate_json(await json_by_id(runtime, report_id))


async def by_version(runtime: Runtime, game_id: str, version: int | None = None) -> Report:
    """By default, the latest."""
    numbered = () if version is None else (reports.c.version == version,)
    missing = f"{game_id} has no report{'' if version is None else f' version {version}'}."
    return Report.model_validate_json(await _newest(runtime, missing, reports.c.game_id == game_id, *numbered))


async def compared_with(runtime: Runtime, report: Report, against: UUID | None) -> Report:
    """By default the version before, which for the first is itself."""
    return await (
        by_id(runtime, against) if against else by_version(runtime, report.game_id, max(1, report.version - 1))
    )


async def summaries(runtime: Runtime, game_id: str | None = None, *, limit: int) -> list[ReportSummary]:
    """Newest first."""
    query = select(reports.c.body).order_by(reports.c.position.desc()).limit(limit)
    async with runtime.engine.connect() as connection:
        bodies = await connection.scalars(query.where(reports.c.game_id == game_id) if game_id else query)
    return [ReportSummary.model_validate_json(body) for body in bodies]


async def page(runtime: Runtime, game: Game, query: ReportQuery) -> Batch:
    """Newest first. A cursor holds a version."""
    own = select(reports.c.version, reports.c.body).where(reports.c.game_id == game.game_id)
    return await stored_newest_first(runtime, own, query)
