"""Importing files of games. Every file is read and checked before any is stored."""

import asyncio
from collections.abc import Sequence
from datetime import timedelta

import polars as pl

from app import clock
from app.errors import FieldError, PressboxError
from app.hockey.grades import grade
from app.hockey.league import SEASON
from app.hockey.library import save
from app.hockey.schemas import LoadResult
from app.hockey.sheets import Sheet, read_sheet
from app.hockey.vocabulary import today
from app.runtime import Runtime


async def import_files(runtime: Runtime, files: Sequence[tuple[str, bytes]]) -> LoadResult:
    """Each is a name and its content. A row replaces the stored one for its player and date, as a later file's does."""
    sheets = [(name, await asyncio.to_thread(_read, name, content)) for name, content in files]
    items, seasons = [], set()
    for kind in dict.fromkeys(sheet.kind for _, sheet in sheets):
        rows = pl.concat(sheet.rows for _, sheet in sheets if sheet.kind == kind)
        for (season,), own in rows.with_columns(SEASON).partition_by("season", as_dict=True, include_key=False).items():
            items.append(await save(runtime, kind, season, own, "import"))
            seasons.add(season)
    warnings = [f"{name}: {warning}" for name, sheet in sheets for warning in sheet.warnings]
    return LoadResult(items=items, graded=await grade(runtime, loaded=seasons), warnings=warnings)


def _read(name: str, content: bytes) -> Sheet:
    try:
        return read_sheet(content, None if clock.is_replaying() else today() + timedelta(days=1))
    except PressboxError as error:
        raise error_in(name, error) from None


def error_in(file: str, error: PressboxError) -> PressboxError:
    fields = [FieldError(f"{file}, {path}", reason) for path, reason in error.fields]
    return type(error)(f"{file}: {error.detail}", code=error.code, fields=fields)
