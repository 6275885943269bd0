"""Searches against one plain SQL query, on histories of several shapes."""

import asyncio
import json
import random
import re
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from app import clock
from app.agents.lineup import Lineup
from app.backup.service import restore
from app.findings import search as searching
from app.findings.annotations import served
from app.findings.schemas import FindingFilters, ScanFilters
from app.findings.search import END, Search
from app.findings.tables import SPAN_POSITIONS
from app.runtime import open_runtime
from app.scans.agent_settings import read_in_force
from app.scans.assemble import new_id
from app.scans.rows import write_scans
from app.scans.schemas import ScanRequest
from app.scans.service import rows_for
from tests.backup.keep import KEPT
from tests.calls import WINDY, example
from tests.support import settings_for

OF_A_SCAN = ("team", "game_id", "season", "week", "origin", "since", "until")
OF_A_FINDING = (*OF_A_SCAN, "agent", "type", "scope", "player_id", "scan_id", "implication", "min_confidence")
FIELD_OF = {"min_confidence": "confidence", "since": "created_at", "until": "created_at"}
# On the JSON that callers get, and so independent of facets and spans.
PLAIN = {name: f"body->>'{name}' = any({{}}::text[])" for name in OF_A_FINDING} | {
    "team": "array[body->>'team', body->>'home_team', body->>'away_team'] && {}::text[]",
    "implication": "jsonb_path_query_array(body, '$.implications[*].name') ?| {}::text[]",
    "min_confidence": "(body->>'confidence')::float8 >= {}::text::float8",
    "since": "(body->>'created_at')::timestamptz >= {}::text::timestamptz",
    "until": "(body->>'created_at')::timestamptz < {}::text::timestamptz",
}
SHAPES = {
    "cycled": lambda rng, scans: scans * 4,
    "mixed": lambda rng, scans: rng.choices(scans, k=4 * len(scans)),
    "in blocks": lambda rng, scans: [scan for scan in scans for _ in range(rng.choice([1, 1, 2, 12]))],
    "old games again": lambda rng, scans: [scan for scan in scans for _ in range(4)] + rng.sample(scans, 3),
}


def matchup(rng, season, week):
    body = rng.choice([example(), example(), example(), WINDY, {"home_team": "BUF", "away_team": "KC"}])
    text = json.dumps(body | {"season": season, "week": season and week})
    text = text.replace('"KC"', rng.choice(['"KC"', '"KC"', '"MIA"', '"NE"']))
    text = text.replace('"position": "TE"', f'"position": "TE", "player_id": "te-{rng.randint(1, 4)}"')
    return ScanRequest.model_validate_json(text)


async def rows(runtime, request):
    return (await rows_for(runtime, request, Lineup.of(), None))[0]


async def store(runtime, scans):
    now, stamp = clock.now(), (await read_in_force(runtime)).stamp
    await write_scans(runtime.pool, [replace(scan, id=new_id(now), created_at=now) for scan in scans], stamp, ())


async def plain_copy(runtime, table):
    """Fills the table `plain` with each row as callers get it, and gives those by position."""
    fetch = runtime.pool.fetch
    if table == "scans":
        bodies = await fetch("select position, summary from scans")
    else:
        bodies = await served(runtime, await fetch("select position, head, facet_id from findings"))
    stored = {position: json.loads(body) for position, body in bodies}
    owner = "select s.id::text, s.created_at, generate_series(position, position + finding_count) from scans s"
    for scan_id, created_at, position in await fetch(owner):
        stored.get(position, {}).update(scan_id=scan_id, created_at=created_at.isoformat())
    await runtime.pool.execute("create table plain (position bigint, body jsonb)")
    await runtime.pool.copy_records_to_table("plain", records=[(p, json.dumps(body)) for p, body in stored.items()])
    return stored


def random_filters(rng, names, stored):
    filters = {}
    for name in rng.sample(names, rng.randint(0, 3)):
        found = [str(value) for row in stored if (value := row.get(FIELD_OF.get(name, name), row.get("away_team")))]
        values = rng.sample(found, rng.choice([1, 1, 2]))
        filters[name] = values[0] if name in FIELD_OF else values
    return filters


class Watched:
    """A pool that keeps the statements that it ran."""

    def __init__(self, pool):
        self.pool, self.statements = pool, []

    async def fetch(self, sql, *values):
        self.statements.append((sql, values))
        return await self.pool.fetch(sql, *values)


@pytest.mark.parametrize("table", ["findings", "scans"])
@pytest.mark.parametrize("shape", SHAPES)
async def test_every_search_agrees_with_a_plain_query(runtime, monkeypatch, shape, table):
    rng, ways = random.Random(shape + table), Counter()
    weeks = [(season, week) for season in (None, *range(2019, 2025)) for week in range(1, 5)]
    history = SHAPES[shape](rng, await asyncio.gather(*(rows(runtime, matchup(rng, *week)) for week in weeks)))
    for start in range(0, len(history), 10):
        clock.start_at(datetime(2025, 10, 1, tzinfo=UTC) + timedelta(days=rng.randint(-9, 9)))  # as replays write
        await store(runtime, history[start : start + 10])
        await runtime.pool.execute("update ledger set position = position + $1", rng.choice([0, 0, SPAN_POSITIONS]))
    stored = await plain_copy(runtime, table)
    names, model = (OF_A_SCAN, ScanFilters) if table == "scans" else (OF_A_FINDING, FindingFilters)
    for _ in range(300):
        monkeypatch.setattr(searching, "LEAST_BUDGET", rng.choice([1, 20, 200]))
        filters = random_filters(rng, names, stored.values())
        oldest_first, limit = rng.random() < 0.5, rng.choice([1, 2, 3, 7, 20, 100])
        after, through = rng.choice([(0, END), sorted(p - rng.randint(0, 1) for p in rng.sample(list(stored), 2))])
        where = "".join(f" and {PLAIN[name].format(f'${n}')}" for n, name in enumerate(filters, 4))
        plain = f"""select position from plain where position > $1 and position <= $2 {where}
            order by 1 {"asc" if oldest_first else "desc"} limit $3"""
        expected = await runtime.pool.fetch(plain, after, through, limit, *filters.values())
        pool, search = Watched(runtime.pool), Search(table, model(**filters), oldest_first=oldest_first)
        found = await search.fetch(pool, after, through, limit)
        assert [row[0] for row in found] == [row[0] for row in expected], (filters, after, through, limit)
        ways.update(re.findall("leaders|finding_count from|agent = any\\(array", str(pool.statements)))
    assert len(ways) == (3 if table == "findings" else 2)


async def pages_touched(connection, sql, values):
    """Under the plan that Postgres keeps for a prepared statement."""
    await connection.execute(f"prepare kept as {sql}")
    texts = [f"{{{','.join(map(str, value))}}}" if isinstance(value, list | tuple | set) else value for value in values]
    arguments = "({})".format(", ".join(f"$${text}$$" for text in texts)) if texts else ""
    ((plan,),) = await connection.fetch(f"explain (analyze, buffers, format json) execute kept {arguments}")
    await connection.execute("deallocate kept")
    return sum(json.loads(plan)[0]["Plan"][f"Shared {kind} Blocks"] for kind in ("Hit", "Read"))


async def test_ten_times_the_history_since_a_rare_match_does_not_double_the_pages_read(runtime):
    old = await rows(runtime, ScanRequest.model_validate(example(season=2022, week=1)))
    usual = await rows(runtime, ScanRequest.model_validate(WINDY | {"season": 2024, "week": 2}))
    searches = [
        *({"agent": "te"}, {"agent": "notes"}, {"agent": "te,qb"}, {"season": 2022}, {"scope": "player"}),
        *({"game_id": "2022_01_KC_BUF"}, {"type": "weather_wind", "week": 1}, {"team": "KC"}),
    ]

    async def cost(connection, filters):
        pool = Watched(connection)
        await Search("findings", FindingFilters(**filters), oldest_first=False).fetch(pool, 0, END, 10)
        return sum([await pages_touched(connection, *statement) for statement in pool.statements])

    costs = []
    for scans in ([old] * 3 + [usual] * 2_500, [usual] * 22_500):
        await store(runtime, scans)
        async with runtime.pool.acquire() as connection:
            await connection.execute("analyze; set plan_cache_mode = force_generic_plan")
            costs.append([await cost(connection, filters) for filters in searches])
    assert [filters for filters, short, long in zip(searches, *costs, strict=True) if long > 2 * short] == []


async def test_a_plan_made_while_history_is_tiny_does_not_read_all_of_it(runtime):
    await store(runtime, [await rows(runtime, ScanRequest.model_validate(example(season=2022, week=1)))] * 12)
    whole_reads = "select sum(seq_scan) from pg_stat_xact_user_tables where relname in ('findings', 'scans', 'facets')"
    async with runtime.pool.acquire() as connection, connection.transaction():
        await connection.execute("analyze")
        before = await connection.fetchval(whole_reads)
        for filters in ({}, {"agent": "te"}, {"team": "KC"}, {"scope": "player"}):
            assert await Search("findings", FindingFilters(**filters), oldest_first=False).fetch(connection, 0, END, 9)
        assert await connection.fetchval(whole_reads) == before


async def test_a_database_from_before_season_spans_is_searched_whole(new_database):
    async with open_runtime(settings_for(new_database("template0")), migrated=False) as runtime:
        await restore(runtime, KEPT / "0012.backup")
        stored = await runtime.pool.fetch("select position, origin from findings join facets on id = facet_id")
        assert len(stored) > 100
        for origin in {origin for _, origin in stored}:
            search = Search("findings", FindingFilters(origin=origin), oldest_first=True)
            found = await search.fetch(runtime.pool, 0, END, len(stored))
            assert [row[0] for row in found] == sorted(position for position, own in stored if own == origin)


async def test_an_agent_named_twice_in_different_cases_still_fills_the_page(runtime):
    await store(runtime, [await rows(runtime, ScanRequest.model_validate(WINDY))] * 12)
    stored = await runtime.pool.fetch("select position from findings where agent = 'weather' order by 1 limit 10")
    search = Search("findings", FindingFilters(agent="weather,Weather"), oldest_first=True)
    assert len(stored) == 10
    assert [row[0] for row in await search.fetch(runtime.pool, 0, END, 10)] == [row[0] for row in stored]


async def test_a_season_that_returns_after_others_is_found_whole(runtime):
    for season in (2021, 2022, None, 2022, 2023):
        await store(runtime, [await rows(runtime, ScanRequest.model_validate(WINDY | {"season": season}))] * 3)
    stored = await runtime.pool.fetch("select position, season from findings join facets on id = facet_id order by 1")
    for filters in ({"season": 2021}, {"season": 2022}, {"season": 2023}, {"origin": "request"}):
        found = await Search("findings", FindingFilters(**filters), oldest_first=True).fetch(runtime.pool, 0, END, 999)
        expected = [position for position, season in stored if season == filters.get("season", season)]
        assert expected
        assert [row[0] for row in found] == expected
