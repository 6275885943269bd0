"""Seasons loaded from their snapshots and kept in memory until a newer snapshot arrives."""

import asyncio
from collections.abc import Mapping
from datetime import datetime

from cachetools import LRUCache

from app.games.contexts import Contexts
from app.games.filled import Filled
from app.games.schedule import Game, not_loaded
from app.games.season import Season
from app.runtime import Runtime
from app.sources import nflverse
from app.sources.snapshots import Archive
from app.sources.status import Source, catalog

Catalog = Mapping[str, Source]
MAX_SEASONS_HELD = 2
MAX_CONTEXTS_HELD = 300


def weather_source(year: int) -> str:
    return f"weather/{year}"


def _sources_of(year: int, sources: Catalog) -> dict[str, Source]:
    names = {dataset.name: dataset.source(year) for dataset in nflverse.DATASETS} | {"weather": weather_source(year)}
    return {
        name: sources[source] for name, source in names.items() if source in sources and sources[source].snapshot_id
    }


class _Held:
    def __init__(self, contexts: Contexts, version: object, sources: Catalog) -> None:
        self.contexts, self.version, self.sources = contexts, version, sources
        self.built = LRUCache[tuple[Game, int], Filled](MAX_CONTEXTS_HELD)


class Library:
    """The table work runs in a thread, one piece at a time, so that requests are served meanwhile."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._held = LRUCache[int, _Held](MAX_SEASONS_HELD)
        self._turn = asyncio.Lock()

    async def season(self, year: int, sources: Catalog | None = None) -> Season | None:
        """None if nothing but its fixtures is stored."""
        found = _sources_of(year, sources or await self._runtime.part(catalog).get())
        if nflverse.SCHEDULE.name not in found or not any(str(year) in source.name for source in found.values()):
            return None
        return await self._load(year, found)

    async def _load(self, year: int, found: Mapping[str, Source]) -> Season:
        archive = self._runtime.part(Archive)
        frames = {
            name: rows for name, source in found.items() if (rows := await archive.versions_of(source)) is not None
        }
        return Season(year, frames, {source.name: source.snapshot_id or 0 for source in found.values()})

    async def contexts(self, year: int, sources: Catalog | None = None) -> Contexts:
        return (await self._hold(year, sources)).contexts

    async def fill(self, game: Game, as_of: datetime, sources: Catalog | None = None) -> Filled:
        held = await self._hold(game.season, sources)
        key = (game, held.contexts.moment(as_of))
        if filled := held.built.get(key):
            return filled
        async with self._turn:
            filled = held.built.get(key) or await asyncio.to_thread(held.contexts.build, game, as_of)
            held.built[key] = filled
        return filled

    async def _hold(self, year: int, sources: Catalog | None) -> _Held:
        sources = sources or await self._runtime.part(catalog).get()
        if (held := self._held.get(year)) and held.sources is sources:
            return held
        if nflverse.INJURIES.source(year) not in sources:
            raise not_loaded(year)
        own = _sources_of(year, sources)
        version = [(s.snapshot_id, s.hash) for s in (*own.values(), *_sources_of(year - 1, sources).values())]
        async with self._turn:
            held = self._held.get(year)
            if not held or held.version != version:
                season, previous = await self._load(year, own), await self.season(year - 1, sources)
                held = _Held(await asyncio.to_thread(Contexts, season, previous), version, sources)
            held.sources = sources
            self._held[year] = held
        return held
