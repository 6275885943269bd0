"""Forecasts in the database. A version is added only when it says something new, and none is ever changed."""

from collections.abc import Iterable
from hashlib import sha256
from typing import NamedTuple
from uuid import UUID

from pydantic import Field
from sqlalchemy import insert, select
from sqlalchemy.dialects.postgresql import distinct_on

from app import clock
from app.db.engine import hold_lock
from app.db.signals import announce
from app.errors import NotFound
from app.forecasts.digests import TOPIC, digest_of
from app.forecasts.schemas import Forecast, Projection
from app.forecasts.tables import forecasts
from app.games.evidence import is_reconstructed
from app.games.schedule import Game
from app.listing import stored_newest_first
from app.paging import Batch, Paged
from app.runtime import Runtime

_SAYS = {*Projection.model_fields, "reconstructed", "gaps"}
# A live version outranks any reconstruction.
_CURRENT = (
    select(forecasts.c.game_id, forecasts.c.reconstructed, forecasts.c.body)
    .where(forecasts.c.version.is_not(None))
    .order_by(forecasts.c.game_id, forecasts.c.reconstructed, forecasts.c.version.desc())
    .ext(distinct_on(forecasts.c.game_id))
)


class Stored(NamedTuple):
    json: bytes
    is_new: bool = False

    @property
    def forecast(self) -> Forecast:
        return Forecast.model_validate_json(self.json)


class ForecastQuery(Paged):
    official: bool = Field(True, description="False lists the what-ifs instead.")
    limit: int = Field(20, ge=1, le=100)


async def add(runtime: Runtime, game: Game, forecast: Forecast) -> Stored:
    """Gives the standing version instead where this one repeats it, has older evidence, or comes too late."""
    fingerprint = sha256(forecast.model_dump_json(include=_SAYS).encode()).digest()
    async with runtime.engine.begin() as connection:
        await hold_lock(connection, f"forecast {game.game_id}")
        forecast.created_at = clock.now()
        forecast.reconstructed |= is_reconstructed(game, forecast.created_at)  # it may have kicked off meanwhile
        if forecast.official:
            query = _CURRENT.add_columns(*forecasts.c["version", "fingerprint", "as_of"])
            last = (await connection.execute(query.where(forecasts.c.game_id == game.game_id))).first()
            is_late = last and not last.reconstructed and (forecast.reconstructed or forecast.as_of < last.as_of)
            if last and (is_late or last.fingerprint == fingerprint):
                return Stored(last.body)
            forecast.version = last.version + 1 if last else 1
            await announce(connection, TOPIC)
        body = forecast.model_dump_json().encode()
        row = forecast.model_dump(include={"id", "game_id", "version", "reconstructed", "as_of", "created_at"})
        row |= {"model_id": forecast.model.id, "fingerprint": fingerprint, "digest": digest_of(forecast), "body": body}
        await connection.execute(insert(forecasts), row)
    runtime.signals.hear(TOPIC)
    return Stored(body, is_new=True)


async def current(runtime: Runtime, game_ids: Iterable[str], *, live_only: bool = False) -> dict[str, Stored]:
    query = _CURRENT.where(forecasts.c.game_id.in_(list(game_ids)))
    async with runtime.engine.connect() as connection:
        rows = await connection.execute(query.where(~forecasts.c.reconstructed) if live_only else query)
    return {row.game_id: Stored(row.body) for row in rows}


async def by_id(runtime: Runtime, forecast_id: UUID) -> Stored:
    async with runtime.engine.connect() as connection:
        body = await connection.scalar(select(forecasts.c.body).where(forecasts.c.id == forecast_id))
    if body is None:
        raise NotFound(f"There is no forecast {forecast_id}.", code="unknown_forecast")
    return Stored(body)


async def page(runtime: Runtime, game: Game, query: ForecastQuery) -> Batch:
    """Newest first."""
    kind = forecasts.c.version.is_not(None) if query.official else forecasts.c.version.is_(None)
    own = select(forecasts.c.position, forecasts.c.body).where(forecasts.c.game_id == game.game_id, kind)
    return await stored_newest_first(runtime, own, query)
