"""Connections: SQLAlchemy for most work, and a bare asyncpg pool for the two paths where its overhead shows."""

import re
from functools import partial
from weakref import WeakKeyDictionary

import asyncpg
import orjson
from pydantic_core import to_json
from sqlalchemy import func, select
from sqlalchemy.exc import DBAPIError
from sqlalchemy.exc import TimeoutError as PoolTimeout
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

CONNECT_TIMEOUT_S = 2
HOT_TIMEOUT_S = 10
POOL_WAIT_S = 5
_SESSION = {"timezone": "UTC", "application_name": "pressbox", "jit": "off"}
# The pool keeps its plans. One made while a table was tiny would go on reading all of it as it grows.
_HOT_SESSION = _SESSION | {"enable_seqscan": "off"}
_OUTAGES = (
    OSError,  # timeouts too
    PoolTimeout,
    asyncpg.PostgresConnectionError,
    asyncpg.exceptions.OperatorInterventionError,
    asyncpg.exceptions.InsufficientResourcesError,
    asyncpg.exceptions.ReadOnlySQLTransactionError,
    asyncpg.exceptions.ObjectNotInPrerequisiteStateError,
)
_dsn_of: "WeakKeyDictionary[asyncpg.Connection, str]" = WeakKeyDictionary()


def plain_dsn(url: str) -> str:
    """SQLAlchemy's `postgresql+asyncpg://` as asyncpg and libpq spell it."""
    return re.sub(r"^postgres(ql)?\+\w+://", "postgresql://", url.strip())


async def connect(dsn: str, timeout_s: float | None = None, session: dict[str, str] = _SESSION) -> asyncpg.Connection:
    connection = await asyncpg.connect(
        dsn, timeout=CONNECT_TIMEOUT_S, command_timeout=timeout_s, server_settings=session
    )
    _dsn_of[connection] = dsn
    return connection


def abandon_connections(dsn: str) -> None:
    """Fail every statement under way. A timeout will not do: asyncpg then waits for the server to confirm a cancel."""
    for connection in [connection for connection, its_dsn in _dsn_of.items() if its_dsn == dsn]:
        connection.terminate()


def create_engine(dsn: str) -> AsyncEngine:
    return create_async_engine(
        "postgresql+asyncpg://",
        async_creator=partial(connect, dsn),
        pool_size=4,
        max_overflow=12,
        pool_timeout=POOL_WAIT_S,
        pool_pre_ping=True,
        hide_parameters=True,
        json_serializer=lambda value: to_json(value).decode(),
        json_deserializer=orjson.loads,
    )


async def create_pool(dsn: str) -> asyncpg.Pool:
    async def keep_session(_: object) -> None:
        """These connections never hold session state, which saves a round trip on each release."""

    async def connect_hot(*_: object, **__: object) -> asyncpg.Connection:
        return await connect(dsn, HOT_TIMEOUT_S, _HOT_SESSION)

    return await asyncpg.create_pool(min_size=0, max_size=6, connect=connect_hot, reset=keep_session)


async def driver_of(connection: AsyncConnection) -> asyncpg.Connection:
    """The asyncpg connection, inside the transaction: SQLAlchemy sends BEGIN only with its first statement."""
    driver = (await connection.get_raw_connection()).driver_connection
    assert isinstance(driver, asyncpg.Connection)
    if not driver.is_in_transaction():
        await connection.exec_driver_sql("select")
    return driver


async def hold_lock(connection: AsyncConnection, name: str) -> None:
    """Wait until no transaction in any process holds this name, and hold it until this one ends."""
    await connection.execute(select(func.pg_advisory_xact_lock(func.hashtextextended(name, 0))))


async def try_lock(connection: AsyncConnection, name: str) -> bool:
    """As `hold_lock`, but false at once if another holds the name."""
    return bool(await connection.scalar(select(func.pg_try_advisory_xact_lock(func.hashtextextended(name, 0)))))


def is_outage(error: BaseException | None) -> bool:
    """Whether the database was out of reach, as opposed to refusing one statement."""
    while error is not None:
        if isinstance(error, _OUTAGES) or (isinstance(error, DBAPIError) and error.connection_invalidated):
            return True
        if isinstance(error, asyncpg.InterfaceError) and re.search("closed|released", str(error)):
            return True
        # A server that is ending an idle connection sends an error first, which leaves asyncpg in its state 2.
        if isinstance(error, asyncpg.InternalClientError) and "another operation (2)" in str(error):
            return True
        error = error.__cause__
    return False
