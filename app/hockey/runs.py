"""Stored rankings. Each is served again exactly as it was first given."""

import asyncio
import zlib
from datetime import date

from sqlalchemy import insert, select, text

from app.errors import NotFound
from app.hockey.schemas import GradedCall, Ranking, RunSummary
from app.hockey.tables import calls, runs
from app.listing import matching, newest_first, uuid_or
from app.paging import AnyOf, Page, Paged
from app.runtime import Runtime

_CALL_FIELDS = ("player_id", "action", "team", "expected_points", "expected_low", "expected_high")
_ADD_CALLS = text("""
    insert into hockey_calls
        (as_of, reconstructed, player_id, action, team, expected_points, expected_low, expected_high)
    select :as_of, :reconstructed, * from unnest(
        cast(:player_id as bigint[]), cast(:action as text[]), cast(:team as text[]),
        cast(:expected_points as float8[]), cast(:expected_low as smallint[]), cast(:expected_high as smallint[]))
    on conflict do nothing""")


class RunQuery(Paged):
    as_of: AnyOf[date] = ()


async def store_run(runtime: Runtime, ranking: Ranking, body: bytes) -> int:
    """Gives how many of its calls are new."""
    summary = ranking.model_dump(mode="json", include=set(RunSummary.model_fields))
    deflated = await asyncio.to_thread(zlib.compress, body, 1)
    players = sorted(ranking.items, key=lambda player: player.player_id)  # so that two runs lock in one order
    columns = {field: [getattr(player, field) for player in players] for field in _CALL_FIELDS}
    async with runtime.engine.begin() as connection:
        await connection.execute(
            insert(runs).values(id=ranking.id, as_of=ranking.as_of, summary=summary, body=deflated)
        )
        when = {"as_of": ranking.as_of, "reconstructed": ranking.reconstructed}
        return (await connection.execute(_ADD_CALLS, columns | when)).rowcount


async def read_run(runtime: Runtime, run_id: str) -> bytes:
    missing = NotFound(f"There is no hockey run {run_id[:100]!r}. GET /v1/hockey/breakouts lists them.")
    known = uuid_or(missing, run_id)
    async with runtime.engine.connect() as connection:
        if (body := await connection.scalar(select(runs.c.body).where(runs.c.id == known))) is None:
            raise missing
    return zlib.decompress(body)


async def list_runs(runtime: Runtime, query: RunQuery) -> Page[RunSummary]:
    """Newest first."""
    chosen = select(runs.c.position, runs.c.summary).where(*matching(runs, query, ["as_of"]))
    return await newest_first(runtime, chosen, runs.c.position, query, lambda row: RunSummary(**row.summary))


async def run_grades(runtime: Runtime, run_id: str) -> Page[GradedCall]:
    ranking = await asyncio.to_thread(Ranking.model_validate_json, await read_run(runtime, run_id))
    earned = await points_earned(runtime, ranking.as_of)
    named = set(GradedCall.model_fields)
    return Page(
        items=[GradedCall(**p.model_dump(include=named), points=earned.get(p.player_id)) for p in ranking.items]
    )


async def points_earned(runtime: Runtime, as_of: date) -> dict[int, int]:
    """By skater, for that date's graded calls."""
    graded = select(calls.c.player_id, calls.c.points).where(calls.c.as_of == as_of, calls.c.points.is_not(None))
    async with runtime.engine.connect() as connection:
        return {row.player_id: row.points for row in await connection.execute(graded)}
