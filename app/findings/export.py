"""Findings as CSV or NDJSON, a page at a time."""

import asyncio
import io
from collections.abc import AsyncIterator, Sequence
from operator import itemgetter
from typing import Any

import orjson

from app.paging import Entry

COLUMNS = (
    *("id", "key", "scan_id", "game_id", "season", "week", "agent", "type", "scope", "team", "player", "player_id"),
    *("metric", "value", "confidence", "implication", "implications", "comparison_context", "thresholds", "payload"),
    *("source_ref", "source_type", "source_timestamp", "origin", "reconstructed", "created_at"),
)
_CELLS = itemgetter(*COLUMNS)
_AS_JSON = ("implications", "thresholds", "payload", "reconstructed")
_NUMBERS = {"season": int, "week": int, "confidence": float, "source_timestamp": int}
_FORMULA = r"^(?:[\t\r\n]|[\s\x1c-\x1f]*[-=+@＝＋－＠])"


def _csv(page: Sequence[Entry]) -> bytes:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    import polars as pl  # twice as fast as the csv module, which reads every character of the JSON cells twice

    rows = [_CELLS(orjson.loads(entry.json)) for entry in page]
    cells: dict[str, Sequence[Any]] = dict(zip(COLUMNS, zip(*rows, strict=True), strict=True))
    for name in _AS_JSON:
        cells[name] = [orjson.dumps(value).decode() for value in cells[name]]
    is_number = pl.Series([not isinstance(value, str) for value in cells["value"]])
    cells["value"] = list(map(str, cells["value"]))
    frame, text = pl.DataFrame(cells, schema={name: _NUMBERS.get(name, str) for name in COLUMNS}), io.BytesIO()
    guarded = pl.col(pl.String).exclude(_AS_JSON).str.replace(_FORMULA, "'$0")
    value = pl.when(is_number).then(frame["value"]).otherwise("value").alias("value")
    frame.with_columns(guarded).with_columns(value).write_csv(text, include_header=False, line_terminator="\r\n")
    return text.getvalue()


async def as_csv(pages: AsyncIterator[Sequence[Entry]]) -> AsyncIterator[bytes]:
    yield f"{','.join(COLUMNS)}\r\n".encode()
    async for page in pages:
        yield await asyncio.to_thread(_csv, page)


async def as_ndjson(pages: AsyncIterator[Sequence[Entry]]) -> AsyncIterator[bytes]:
    async for page in pages:
        yield b"".join(entry.json + b"\n" for entry in page)
