"""An append-only table of gradings, in which the newest row of each key is in force. Forecasts and reports have one."""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from typing import Any, NamedTuple

from sqlalchemy import Table, insert, select
from sqlalchemy.dialects.postgresql import distinct_on

from app import clock
from app.db.engine import hold_lock
from app.db.signals import announce
from app.forecasts.scorecards import AccuracyQuery
from app.listing import AnyRow, Rows, matching
from app.runtime import Runtime


class GradeBook(NamedTuple):
    table: Table
    key: tuple[str, ...]
    topic: str  # announced when rows are added
    also_compared: tuple[str, ...] = ()  # beside the body, to tell a revision from a repeat

    def in_force(self, *columns: str) -> Rows:
        key = self.table.c[self.key]
        chosen = select(*self.table.c[columns]) if columns else select(self.table)
        return chosen.ext(distinct_on(*key)).order_by(*key, self.table.c.id.desc())

    async def add(self, runtime: Runtime, rows: Sequence[Mapping[str, Any]]) -> int:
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
        runtime.signals.hear(self.topic)
        return len(new)

    async def of_game(self, runtime: Runtime, game_id: str) -> Sequence[AnyRow]:
        async with runtime.engine.connect() as connection:
            return (await connection.execute(self.in_force().where(self.table.c.game_id == game_id))).all()

    async def chosen_by(self, runtime: Runtime, query: AccuracyQuery) -> Sequence[AnyRow]:
        filters = matching(self.table, query, ("season", "week", *(name for name in self.key if name != "version")))
        chosen = self.in_force().where(self.table.c.version == query.version, *filters)
        async with runtime.engine.connect() as connection:
            return (await connection.execute(chosen)).all()
