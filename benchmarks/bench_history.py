"""Reading history at 50,000 findings and at 5 million, a full export, and 1,000 waiting pollers.

It holds one history of about 14 GB at a time. HISTORY_FINDINGS sets a smaller size, and HISTORY_SHAPES lists the
orders in which games are stored, from mixed, in_blocks, by_decades and cycled, the default.
"""

import asyncio
import os
import random
import subprocess
import time
from dataclasses import replace
from itertools import count, cycle, groupby, islice
from math import ceil
from statistics import median

import httpx
import psutil
import uvloop

from app import clock
from app.agents.lineup import Lineup
from app.games.schedule import schedule
from app.refresh.service import refresh
from app.runtime import open_runtime
from app.scans.agent_settings import read_in_force
from app.scans.assemble import new_id
from app.scans.rows import write_scans
from app.scans.schemas import ScanRequest
from app.scans.service import rows_for
from benchmarks.harness import http_request, rate
from tests.support import EXAMPLE, SHARED, execute, server_process, settings_for

SMALL, LARGE = 50_000, int(os.environ.get("HISTORY_FINDINGS", 5_000_000))
POLLERS = 1000
RARE = {"home_team": "DEN", "away_team": "NE", "season": 1999, "week": 3, "weather": {"snow_chance_pct": 90}}
FILTERS = (
    *("", "agent=usage", "agent=pace,te", "type=weather_wind", "scope=game", "implication=field_goals_over"),
    *("team=KC", "season=2023", "week=3", "origin=request", "min_confidence=0.9", "team=KC&agent=wr&season=2024"),
    *("game_id=2024_11_KC_BUF", "player_id=00-0030506", "scan_id={scan_id}", "since={late}", "until={early}"),
    *("since={early}&until={late}&team=GB", "cursor={cursor}", "cursor={cursor}&agent=te&team=KC"),
    *("season=2022&team=GB", "season=2023&week=9", "season=2022&agent=usage", "season=2023&agent=qb"),
    *("player_id=00-0030506&season=2023", "type=qb_ypa_advantage&min_confidence=0.85", "team=KC&type=qb_unavailable"),
    *("cursor={cursor}&season=2022&scope=team", "cursor={cursor}&player_id=00-0030506"),
    # Rare values, and combinations that match nothing.
    *("season=1999", "current=true", "origin=official", "agent=notes", "agent=weather&scope=player"),
    *("team=KC&player_id=00-0034857", "min_confidence=1", "since=2100-01-01", "until=2001-01-01"),
)
FEEDS = (
    *("", "after={cursor}", "after={cursor}&team=KC&agent=te", "season=1999", "season=2024", "season=2024&team=DET"),
    *("player_id=00-0030506", "type=weather_cold"),
)
PATHS = (
    *(f"/v1/findings?{filters}" for filters in FILTERS),
    *(f"/v1/findings/feed?{filters}" for filters in FEEDS),
    *(f"/v1/scans?limit=10&{filters}" for filters in ("", "team=KC", "season=1999", "until={early}")),
)
EXPORTS = (
    *("format=ndjson", "format=csv&season=2024&team=KC,BUF,GB", "format=csv&season=2023", "format=csv&agent=te"),
    *("format=ndjson&scope=game", "format=ndjson&player_id=00-0030506"),
)


def cycled(scans, _findings):
    """Three seasons from first game to last, over and over."""
    return cycle(scans)


def mixed(scans, _findings):
    """Any game of three seasons, at random."""
    rng = random.Random(1)
    return (rng.choice(scans) for _ in count())


def by_decades(scans, findings):
    """In blocks, but the long history has 24 seasons, and so eight times the games and players of the short one."""
    return in_blocks(scans, findings, 1 if findings == SMALL else 8)


def in_blocks(scans, findings, eras=1):
    """Each week is scanned many times and then never again."""
    turns = findings / eras / sum(len(scan.findings) for scan in scans)
    weeks = [list(week) for _, week in groupby(scans, lambda scan: scan.facets[scan.facet_id]["week"])]
    for era in reversed(range(eras)):
        for week in weeks:
            yield from islice(cycle([earlier(scan, 3 * era) for scan in week]), ceil(turns * len(week)))


def earlier(scan, years):
    """The scan as filters would see it in an earlier season, with other players."""
    if not years:
        return scan
    facets = {}
    for key, facet in scan.facets.items():
        season, player_id = facet["season"] - years, facet.get("player_id")
        facets[key ^ years] = facet | {
            "id": key ^ years,
            "season": season,
            "game_id": f"{season}{facet['game_id'][4:]}",
        }
        facets[key ^ years]["player_id"] = player_id and f"{player_id}-{years}"
    findings = [(number, head, key ^ years, agent) for number, head, key, agent in scan.findings]
    return replace(scan, facet_id=scan.facet_id ^ years, facets=facets, findings=findings)


SHAPES = {shape.__name__: shape for shape in (mixed, in_blocks, by_decades, cycled)}


async def grow(database, findings, shape):
    """Scans of every game of three seasons, stored in the shape's order by the service's own statement."""
    async with open_runtime(settings_for(database)) as runtime:
        await refresh(runtime, str(SHARED / "data/nflverse"), [2022, 2023, 2024])
        games = [game for year in (2022, 2023, 2024) for game in (await runtime.part(schedule).get()).of_season(year)]
        requests = [ScanRequest.model_validate(body) for body in (RARE, *({"game_id": g.game_id} for g in games))]
        rare, *usual = [(await rows_for(runtime, request, Lineup.of(), None))[0] for request in requests]
        stamp, facets, turns, group = (await read_in_force(runtime)).stamp, set(), shape(usual, findings), [rare]
        while group and findings > 0:
            now = clock.now()
            await write_scans(runtime.pool, [replace(s, id=new_id(now), created_at=now) for s in group], stamp, facets)
            facets.update(facet for scan in group for facet in scan.facets)
            findings -= sum(len(scan.findings) for scan in group)
            group = list(islice(turns, 40))
    execute(database, "vacuum analyze")  # as autovacuum would have, in a history of a natural age


def landmarks(database, url):
    """Places a tenth of the way from each end of history."""
    ((total,),) = execute(database, "select count(*) from scans")
    at = "select id, created_at from scans order by position offset $1 limit 1"
    ((scan_id, early),), ((_, late),) = (execute(database, at, total * tenths // 10) for tenths in (1, 9))
    times = {name: f"{moment:%Y-%m-%dT%H:%M:%S.%fZ}" for name, moment in (("early", early), ("late", late))}
    cursor = httpx.get(f"{url}/v1/findings", params={"until": times["early"], "limit": 1}).json()["next_cursor"]
    return times | {"scan_id": scan_id, "cursor": cursor}


def run(bench):
    *others, last = os.environ.get("HISTORY_SHAPES", "cycled").split(",")
    for name in (*others, last):
        print(f" {name}", flush=True)
        small, large = bench.new_database(), bench.new_database()
        for database, findings in ((small, SMALL), (large, LARGE)):
            uvloop.run(grow(database, findings, SHAPES[name]))
        ((size,),) = execute(large, "select pg_database_size(current_database())")
        bench.figure(f"the database at {LARGE:,} findings", size / 1e9, "GB")
        compare(bench, small, large)
        if name == last:
            export(bench, large)
            with served(large, "--workers", 2) as (_, url):
                time.sleep(3)  # ready means that one worker is
                uvloop.run(wake_pollers(bench, large, url))
        execute(bench.postgres_url, f"drop database {large.rpartition('/')[2]} with (force)")


def served(database, *arguments):
    return server_process("--no-jobs", *arguments, database_url=database, stderr=subprocess.DEVNULL)


def compare(bench, small, large):
    with served(small) as (_, near), served(large) as (_, far):
        servers = [(url, landmarks(database, url)) for database, url in ((small, near), (large, far))]
        for path in PATHS:
            turns = [[rate(url, [http_request(path.format(**at))], 0.15, 1) for url, at in servers] for _ in range(4)]
            before, after = (1000 / median(own[1:]) for own in zip(*turns, strict=True))
            bench.figure(f"{path.removeprefix('/v1/')[:53]:<53} {after:5.1f} ms,", after / before, "x", at_most=2)


def export(bench, database):
    with served(database) as (process, url):
        server = psutil.Process(process.pid)
        for query in EXPORTS:
            began, lines, held = time.perf_counter(), 0, [server.memory_info().rss]
            with httpx.stream("GET", f"{url}/v1/findings/export?{query}", timeout=60) as reply:
                for chunk in reply.iter_raw():
                    lines += chunk.count(b"\n")
                    held.append(server.memory_info().rss)
            bench.figure(f"{lines:,} lines of {query}", lines / (time.perf_counter() - began), "/s")
            bench.figure("the server's memory grew meanwhile by", (max(held) - held[0]) / 1e6, "MB", at_most=100)


async def wake_pollers(bench, database, url):
    async def heard(reader):
        length = int((await reader.readuntil(b"\r\n\r\n")).split(b"content-length: ")[1].split()[0])
        assert b"weather_wind" in await reader.readexactly(length)
        return time.perf_counter()

    links = [await asyncio.open_connection("127.0.0.1", int(url.rpartition(":")[2])) for _ in range(POLLERS)]
    async with httpx.AsyncClient(base_url=url) as client:
        slowest = []
        for _ in range(5):
            head = (await client.get("/v1/findings/feed?after=now")).json()["next_cursor"]
            for number, (_, writer) in enumerate(links):
                agents = ("weather", "weather,te", "weather,usage", "weather,injury", "weather,qb")[number % 5]
                writer.write(http_request(f"/v1/findings/feed?wait=30&after={head}&agent={agents}"))
            hearing = asyncio.gather(*(heard(reader) for reader, _ in links))
            await asyncio.sleep(1.5)
            ((held,),) = execute(
                database, "select count(*) - 1 from pg_stat_activity where datname = current_database()"
            )
            began = time.perf_counter()
            await client.post("/v1/scans", content=EXAMPLE.read_bytes())
            slowest.append(max(await hearing) - began)
    for _, writer in links:
        writer.close()
    bench.figure(f"database connections under {POLLERS:,} waiting pollers", held, "", at_most=25)
    bench.figure("from sending a scan until the last of them has it", 1000 * median(slowest), "ms", at_most=100)
