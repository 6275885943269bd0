"""Reading a table for the API: one row by its id, and filtered pages of rows."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar
from uuid import UUID

from sqlalchemy import BigInteger, ColumnElement, FromClause, Row, Select, literal

from app.db.ledger import Cursor, position_of, read_head
from app.errors import NotFound
from app.paging import Batch, Entry, Filters, Page, Paged
from app.runtime import Runtime

T = TypeVar("T")
Rows = Select[*tuple[Any, ...]]
AnyRow = Row[*tuple[Any, ...]]
_LAST_POSITION = 2**63 - 1


def uuid_or(missing: NotFound, text: str) -> str:
    """An id in a path that is no UUID names nothing, like any other unknown one."""
    try:
        return str(UUID(text))
    except ValueError:
        raise missing from None


def matching(table: FromClause, filters: Filters, names: Iterable[str]) -> list[ColumnElement[bool]]:
    """A condition for each of these filters that was given, on the column of its name."""
    return [table.c[name].in_(values) for name in names if (values := getattr(filters, name))]


async def page_of_rows(
    runtime: Runtime, rows: Rows, position: ColumnElement[int], query: Paged, *, oldest_first: bool = False
) -> tuple[Sequence[AnyRow], Cursor | None]:
    head = (await read_head(runtime.pool)).at(_LAST_POSITION)  # a table's own positions, in the ledger's epoch
    if query.cursor:
        last = literal(position_of(query.cursor, head, field="cursor"), BigInteger)
        rows = rows.where(position > last if oldest_first else position < last)
    rows = rows.order_by(position if oldest_first else position.desc()).limit(query.limit + 1)
    async with runtime.engine.connect() as connection:
        found = (await connection.execute(rows)).all()
    return found[: query.limit], head.at(found[-2]._mapping[position]) if len(found) > query.limit else None


async def newest_first(
    runtime: Runtime, rows: Rows, position: ColumnElement[int], query: Paged, item: Callable[[AnyRow], T]
) -> Page[T]:
    """`position` is a unique number among the selected columns."""
    found, cursor = await page_of_rows(runtime, rows, position, query)
    return Page(items=list(map(item, found)), next_cursor=cursor.encode() if cursor else None)


async def stored_newest_first(runtime: Runtime, rows: Rows, query: Paged) -> Batch:
    """For rows of a position and the JSON that is served."""
    found, cursor = await page_of_rows(runtime, rows, rows.selected_columns[0], query)
    return Batch([Entry(*row) for row in found], cursor)
