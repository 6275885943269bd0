"""An append-only table of gradings, in which the newest row of each key is in force. Forecasts and reports have one."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from hashlib import sha256
from typing import Any, NamedTuple, TypeVar

from pydantic_core import to_json
from sqlalchemy import Table, func, select
from sqlalchemy.dialects.postgresql import distinct_on, insert

from app import clock
from app.db.engine import hold_lock
from app.db.signals import announce
from app.forecasts.scorecards import AccuracyQuery, Source, Version
from app.forecasts.tables import bases
from app.games.schedule import Game
from app.listing import AnyRow, Rows, matching
from app.runtime import Runtime

T = TypeVar("T")
Row = Mapping[str, Any]
BATCH_ROWS = 100  # each is some 40 kB of JSON


def row_for(game: Game, source: Source, version: Version) -> dict[str, Any]:
    return {"game_id": game.game_id, "season": game.season, "week": game.week, "source": source, "version": version}


class GradeBook(NamedTuple):
    table: Table
    key: tuple[str, ...]
    topic: str  # announced when rows are added
    also_compared: tuple[str, ...] = ()  # beside the body, to tell a revision from a repeat

    def in_force(self, *columns: str) -> Rows:
        key = self.table.c[self.key]
        chosen = select(*self.table.c[columns]) if columns else select(self.table)
        return chosen.ext(distinct_on(*key)).order_by(*key, self.table.c.id.desc())

    def _basis(self, row: Row) -> dict[str, Any]:
        name = " ".join([self.table.name, *(row[column] for column in self.key)])
        return {"grading": name, "basis": sha256(to_json(row.get("basis"))).digest()}

    async def outdated(self, runtime: Runtime, rows: Sequence[Row]) -> list[Row]:
        """Of rows with a key and a `basis`, which is all that the grades rest on, those not yet graded on it."""
        wanted = [self._basis(row) for row in rows]
        query = select(bases).where(bases.c.grading == func.any([each["grading"] for each in wanted]))
        async with runtime.engine.connect() as connection:
            held = {row.grading: row.basis for row in await connection.execute(query)}
        return [row for row, each in zip(rows, wanted, strict=True) if held.get(each["grading"]) != each["basis"]]

    async def add(self, runtime: Runtime, rows: Sequence[Row]) -> int:
        """Those that repeat the ones in force are left out. Gives how many were not."""
        if not rows:
            return 0
        compared = (*self.key, *self.also_compared, "fingerprint")
        stamped = [{**row, "fingerprint": sha256(row["body"]).digest(), "created_at": clock.now()} for row in rows]
        async with runtime.engine.begin() as connection:
            await hold_lock(connection, self.topic)
            standing = set(await connection.execute(self.in_force(*compared)))
            if new := [row for row in stamped if tuple(row[name] for name in compared) not in standing]:
                await connection.execute(insert(self.table), new)
                await announce(connection, self.topic)
            noted = insert(bases)
            noted = noted.on_conflict_do_update(index_elements=["grading"], set_={"basis": noted.excluded.basis})
            await connection.execute(noted, [self._basis(row) for row in rows])
        if new:
            runtime.signals.hear(self.topic)
        return len(new)

    async def of_game(self, runtime: Runtime, game_id: str) -> Sequence[AnyRow]:
        async with runtime.engine.connect() as connection:
            return (await connection.execute(self.in_force().where(self.table.c.game_id == game_id))).all()

    async def read(self, runtime: Runtime, query: AccuracyQuery, reduce: Callable[[Sequence[AnyRow]], T]) -> list[T]:
        """What `reduce` makes, off the loop, of each batch of the rows that the query chooses."""
        filters = matching(self.table, query, ("season", "week", *(name for name in self.key if name != "version")))
        chosen = self.in_force().where(self.table.c.version == query.version, *filters)
        async with runtime.engine.connect() as connection, connection.stream(chosen) as rows:
            return [await asyncio.to_thread(reduce, batch) async for batch in rows.partitions(BATCH_ROWS)]
