"""Curated notes for a game, kept version by version."""

from datetime import datetime
from typing import NamedTuple

from cachetools import LRUCache
from sqlalchemy import insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from app.db.signals import Cached, announce
from app.games.schedule import Game
from app.games.tables import notes
from app.nfl.context import Notes
from app.runtime import Runtime

TOPIC = "notes"
MAX_GAMES_HELD = 1000


class Written(NamedTuple):
    known_at: datetime
    reconstructed: bool
    notes: Notes


async def read_notes(connection: AsyncConnection, game: Game) -> list[Written]:
    rows = await connection.execute(select(notes).where(notes.c.game_id == game.game_id).order_by(notes.c.id))
    return [Written(row.known_at, row.reconstructed, Notes.model_validate(row.body)) for row in rows]


async def add_notes(connection: AsyncConnection, game: Game, written: Written) -> None:
    body = written.notes.model_dump(mode="json", exclude_none=True)
    row = {"game_id": game.game_id, "known_at": written.known_at, "reconstructed": written.reconstructed, "body": body}
    await connection.execute(insert(notes).values(row))
    await announce(connection, TOPIC)


def _held(runtime: Runtime) -> Cached[LRUCache[str, list[Written]]]:
    async def nothing_yet() -> LRUCache[str, list[Written]]:
        return LRUCache(MAX_GAMES_HELD)

    return Cached(runtime.signals, TOPIC, nothing_yet)


async def notes_of(runtime: Runtime, game: Game) -> list[Written]:
    held = await runtime.part(_held).get()
    if (found := held.get(game.game_id)) is None:
        async with runtime.engine.connect() as connection:
            found = held[game.game_id] = await read_notes(connection, game)
    return found
