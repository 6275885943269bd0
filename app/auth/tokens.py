"""Report tokens. One publishes one report from one research packet, for a short while, and can do nothing else."""

import secrets
from datetime import datetime, timedelta
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import delete, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from app import clock
from app.auth.keys import digest_of
from app.auth.tables import report_tokens as tokens
from app.errors import Forbidden, Unauthenticated
from app.runtime import Runtime

PREFIX = "pbr_"
LIFETIME = timedelta(minutes=30)
KEEP_EXPIRED = timedelta(days=7)  # so that a late caller is told that it expired
ONLY_CALL = ("POST", "/v1/reports")
HOW_TO_GET_ONE = "Get one from `POST /v1/games/{game_id}/report-tokens` and send it as `Authorization: Bearer TOKEN`."


class Permit(NamedTuple):
    """What a token stands for. Its holder chooses none of it."""

    packet_id: UUID
    author: str
    run_id: UUID | None = None


def bearer_in(authorization: str) -> str | None:
    scheme, _, secret = authorization.partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else None


def token_in(authorization: str) -> str | None:
    secret = bearer_in(authorization)
    return secret if secret and secret.startswith(PREFIX) else None


def confine(method: str, path: str) -> None:
    """The one route that is let through checks the token itself."""
    if (method, path) != ONLY_CALL:
        raise Forbidden(f"A report token can only publish a report: `{' '.join(ONLY_CALL)}`.", code="report_only")


async def issue(runtime: Runtime, permit: Permit) -> tuple[str, datetime]:
    """The secret, which is stored only as a digest, and when it expires."""
    secret, now = PREFIX + secrets.token_hex(32), clock.now()
    row = permit._asdict() | {"digest": digest_of(secret), "expires_at": now + LIFETIME}
    async with runtime.engine.begin() as connection:
        await connection.execute(delete(tokens).where(tokens.c.expires_at < now - KEEP_EXPIRED))
        await connection.execute(insert(tokens), row)
    return secret, now + LIFETIME


async def permit_of(connection: AsyncConnection, secret: str) -> Permit:
    found = select(tokens).where(tokens.c.digest == digest_of(secret)).with_for_update()
    row = (await connection.execute(found)).first()
    if row is None:
        raise Unauthenticated(f"This report token is unknown. {HOW_TO_GET_ONE}", code="invalid_token")
    if row.used_at:
        raise Unauthenticated(f"This token has already published its report. {HOW_TO_GET_ONE}", code="token_used")
    if not timedelta() < row.expires_at - clock.now() <= 2 * LIFETIME:  # a replay's clock must not revive it
        raise Unauthenticated(f"This report token has expired. {HOW_TO_GET_ONE}", code="token_expired")
    return Permit(row.packet_id, row.author, row.run_id)


async def spend(connection: AsyncConnection, secret: str) -> None:
    """In the report's own transaction: of two callers with one token, the second waits and is then refused."""
    await permit_of(connection, secret)
    await connection.execute(update(tokens).where(tokens.c.digest == digest_of(secret)).values(used_at=clock.now()))
