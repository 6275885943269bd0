"""A browser's sign-in: a random token that stands for a key, so that the key itself is never kept there."""

import secrets
from datetime import timedelta

from sqlalchemy import delete, insert, select

from app import clock
from app.auth.keys import TOPIC, digest_of, keyring
from app.auth.tables import api_keys, sessions
from app.db.signals import announce
from app.errors import Unauthenticated
from app.runtime import Runtime

COOKIE = "pressbox_session"
LIFETIME = timedelta(days=30)


async def open_session(runtime: Runtime, key: str) -> str:
    """Gives the token, of which only a digest is stored."""
    caller = (await runtime.part(keyring).get()).callers.get(digest_of(key.strip()))
    if caller is None:
        raise Unauthenticated("This key is unknown or revoked.", code="invalid_key")
    token, now = secrets.token_urlsafe(32), clock.now()
    async with runtime.engine.begin() as connection:
        await connection.execute(delete(sessions).where(sessions.c.expires_at <= now))
        row = {"digest": digest_of(token), "key_id": caller.id, "expires_at": now + LIFETIME}
        await connection.execute(insert(sessions).values(row))
    return token


async def key_digest_of(runtime: Runtime, token: str) -> bytes | None:
    """The digest of the key that a token stands for. Whether that key is still good is the keyring's to say."""
    is_open = (sessions.c.digest == digest_of(token)) & (sessions.c.expires_at > clock.now())
    async with runtime.engine.connect() as connection:
        digest: bytes | None = await connection.scalar(select(api_keys.c.digest).join(sessions).where(is_open))
    return digest


async def close_session(runtime: Runtime, token: str) -> None:
    async with runtime.engine.begin() as connection:
        if (await connection.execute(delete(sessions).where(sessions.c.digest == digest_of(token)))).rowcount:
            await announce(connection, TOPIC)
