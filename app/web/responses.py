"""Replies made from JSON that is already encoded."""

from collections.abc import AsyncIterator

from fastapi import Response
from fastapi.sse import KEEPALIVE_COMMENT, EventSourceResponse, format_sse_event

from app.paging import Feed

HEARTBEAT_S = 15


class StoredJson(Response):
    media_type = "application/json"


async def event_stream(feed: Feed) -> Response:
    first = await feed.next(0)  # before the reply starts, so that a bad cursor still gets its status

    async def events() -> AsyncIterator[bytes]:
        if feed.starts_now and first.next:  # or a client cut off before its first event would resume at a later now
            yield format_sse_event(id=first.next.encode())
        async for entries, cursor in feed.batches(first, HEARTBEAT_S):
            assert cursor
            yield (
                KEEPALIVE_COMMENT
                if not entries
                else b"".join(
                    format_sse_event(data_str=entry.json.decode(), id=cursor.at(entry.position).encode())
                    for entry in entries
                )
            )

    return EventSourceResponse(events(), headers={"Cache-Control": "no-cache", "X-Accel-Buffering": "no"})
