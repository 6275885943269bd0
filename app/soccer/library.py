"""Syncs the open tables, and keeps the forecaster that is built from them."""

import asyncio
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from app.errors import Conflict, InvalidInput
from app.progress import Progress, silently
from app.runtime import Runtime
from app.soccer.schemas import SoccerSync
from app.sources.fetch import is_url
from app.sources.status import Source, catalog

if TYPE_CHECKING:
    from app.soccer.forecaster import Forecaster

RESULTS = "soccer/international/results"


async def sync(runtime: Runtime, root: str | None = None, progress: Progress = silently) -> list[SoccerSync]:
    """From a folder or URL that holds all the tables, or else from each publisher."""
    from app.sources import snapshots
    from app.sources.soccer_tables import TABLES

    if root and not is_url(root) and not await asyncio.to_thread(Path(root, f"{TABLES[0].path}.csv").is_file):
        raise InvalidInput(f"{root} has no {TABLES[0].path}.csv. Give the folder that holds international/.")
    done = []
    for number, table in enumerate(TABLES):
        await progress(number, len(TABLES), table.path)
        if location := f"{root.rstrip('/')}/{table.path}.csv" if root else table.published_at(runtime.settings):
            target = snapshots.Target(table.source, table.stored_key)
            done.append(SoccerSync(**(await snapshots.refresh(runtime, target, location, table.parse))._asdict()))
    runtime.part(catalog).expire()
    return done


class Library:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self._building = runtime, asyncio.Lock()
        self._held: tuple[object, Forecaster] | None = None

    async def forecaster(self) -> "Forecaster":
        sources = await self._runtime.part(catalog).get()
        ours = {name: each for name, each in sources.items() if name.startswith("soccer/") and each.snapshot_id}
        if RESULTS not in ours:
            raise Conflict("No international results are loaded. Run `pressbox soccer sync`.", code="not_synced")
        version = [(each.snapshot_id, each.hash) for each in ours.values()]
        async with self._building:
            if not self._held or self._held[0] != version:
                self._held = version, await self._build(ours)
            return self._held[1]

    async def _build(self, sources: dict[str, Source]) -> "Forecaster":
        await asyncio.to_thread(import_module, "app.soccer.tabulated")  # polars and numpy take a while
        from app.soccer.tabulated import forecaster_of
        from app.sources.snapshots import Archive

        archive = Archive(self._runtime)  # its own, so that the tables are let go afterwards
        versions = {name: await archive.versions_of(source) for name, source in sources.items()}
        return await asyncio.to_thread(forecaster_of, versions)
