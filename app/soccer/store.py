"""Matches, their traces and their results, as they are stored and read."""

from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING, Any, NamedTuple
from uuid import UUID, uuid4

from sqlalchemy import Row, Select, func, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.ext.asyncio import AsyncConnection

from app import clock
from app.errors import NotFound
from app.listing import matching, newest_first, page_of_rows
from app.paging import Batch, Entry, Page
from app.runtime import Runtime
from app.soccer import chain
from app.soccer.given import MINUTES, FinalScore, MatchInputs, SoccerFixture
from app.soccer.schemas import SoccerMatch, SoccerMatchQuery, StoredAgentTrace, StoredTrace, TraceQuery
from app.soccer.tables import matches, results, traces
from app.soccer.traces import AGENT, Lesson, MatchReflection

if TYPE_CHECKING:
    from app.soccer.forecaster import Forecaster

_DONE = select(func.array_agg(traces.c.checkpoint)).where(traces.c.match_id == matches.c.id, traces.c.agent == AGENT)
_MATCHES = select(matches, _DONE.scalar_subquery().label("done"), results.c.final, results.c.reflection).outerjoin(
    results
)


def _match(row: Row[*tuple[Any, ...]]) -> SoccerMatch:
    state = {name: getattr(row, name) for name in ("id", "inputs", "created_at", "prepared_at")}
    done = [name for name in MINUTES if name in (row.done or ())]
    result = row.final and row.final | {"reflection": row.reflection}
    return SoccerMatch.model_validate(row.fixture | state | {"date": row.day, "checkpoints": done, "result": result})


async def read_match(connection: AsyncConnection, match_id: UUID, *, lock: bool = False) -> SoccerMatch:
    if lock:  # apart, so that the read sees whatever the holder before committed
        await connection.execute(select(matches.c.id).where(matches.c.id == match_id).with_for_update())
    if not (row := (await connection.execute(_MATCHES.where(matches.c.id == match_id))).first()):
        raise NotFound(f"There is no match {match_id}.")
    return _match(row)


async def get_match(runtime: Runtime, match_id: UUID) -> SoccerMatch:
    async with runtime.engine.connect() as connection:
        return await read_match(connection, match_id)


async def list_matches(runtime: Runtime, query: SoccerMatchQuery, teams: Sequence[str]) -> Page[SoccerMatch]:
    """The last registered first."""
    statement = _MATCHES
    if teams:
        statement = statement.where(matches.c.home.in_(teams) | matches.c.away.in_(teams))
    if query.tournament:
        wanted = [name.lower() for name in query.tournament]
        statement = statement.where(func.lower(matches.c.fixture["tournament"].astext).in_(wanted))
    return await newest_first(runtime, statement, matches.c.position, query, _match)


async def add_match(
    connection: AsyncConnection, fixture: SoccerFixture, day: date, inputs: MatchInputs
) -> tuple[UUID, bool]:
    """Its id, and whether it is new."""
    key = {"day": day, "home": fixture.home, "away": fixture.away}
    if reverse := await connection.scalar(
        select(matches.c.id).filter_by(day=day, home=fixture.away, away=fixture.home)
    ):
        return reverse, False
    fields = fixture.model_dump(mode="json", include=set(SoccerFixture.model_fields))
    given = inputs.model_dump(mode="json", exclude_unset=True)
    row = insert(matches).values(id=uuid4(), fixture=fields, inputs=given, created_at=clock.now(), **key)
    if added := await connection.scalar(row.on_conflict_do_nothing().returning(matches.c.id)):
        return added, True
    return (await connection.execute(select(matches.c.id).filter_by(**key))).scalar_one(), False


def _traces_of(match_id: UUID) -> Select[*tuple[Any, ...]]:
    return select(traces).where(traces.c.match_id == match_id).order_by(traces.c.position)


async def read_traces(connection: AsyncConnection, match_id: UUID) -> tuple[list[StoredTrace], list[StoredAgentTrace]]:
    """The forecaster's own, and other agents'."""
    rows = (await connection.execute(_traces_of(match_id))).all()
    return (
        [StoredTrace.model_validate_json(chain.served(row)) for row in rows if row.agent == AGENT],
        [StoredAgentTrace.model_validate_json(chain.served(row)) for row in rows if row.agent != AGENT],
    )


async def page_traces(runtime: Runtime, match_id: UUID, query: TraceQuery) -> Batch:
    """Oldest first."""
    await get_match(runtime, match_id)
    wanted = _traces_of(match_id).where(*matching(traces, query, ("agent", "checkpoint")))
    rows, cursor = await page_of_rows(runtime, wanted, traces.c.position, query, oldest_first=True)
    return Batch([Entry(row.position, chain.served(row)) for row in rows], cursor)


async def add_result(
    connection: AsyncConnection, match_id: UUID, final: FinalScore, reflected: tuple[MatchReflection, Lesson] | None
) -> None:
    learned = dict(
        zip(("reflection", "lesson"), (each.model_dump(mode="json") for each in reflected or ()), strict=False)
    )
    scores = final.model_dump(mode="json")
    await connection.execute(
        insert(results).values(match_id=match_id, final=scores, recorded_at=clock.now(), **learned)
    )


class Finished(NamedTuple):
    match_id: UUID
    fixture: SoccerFixture
    final: FinalScore
    lesson: Lesson


class Memory:
    """The matches that were forecast and have ended. They never change, so each is read once."""

    def __init__(self, _: Runtime) -> None:
        self._held: dict[UUID, Finished] = {}
        self._last: tuple[Forecaster, list[UUID], Forecaster] | None = None

    def knowing(self, forecaster: "Forecaster", finished: Sequence[Finished]) -> "Forecaster":
        """The last one is kept, since rating the results takes longer than a checkpoint once there are many."""
        last, ids = self._last, [each.match_id for each in finished]
        if not last or last[0] is not forecaster or last[1] != ids:
            last = self._last = forecaster, ids, forecaster.knowing((each.fixture, each.final) for each in finished)
        return last[2]

    async def finished(self, connection: AsyncConnection) -> list[Finished]:
        """In the order that their results came."""
        listed = select(results.c.match_id).where(results.c.lesson.is_not(None)).order_by(results.c.position)
        ids = list(await connection.scalars(listed))
        if unread := [each for each in ids if each not in self._held]:
            query = select(matches.c.id, matches.c.fixture, results.c.final, results.c.lesson).join(results)
            for row in await connection.execute(query.where(matches.c.id == func.any(unread))):
                parts = SoccerFixture(**row.fixture), FinalScore(**row.final), Lesson(**row.lesson)
                self._held[row.id] = Finished(row.id, *parts)
        return [self._held[each] for each in ids]
