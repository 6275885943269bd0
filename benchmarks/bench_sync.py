"""Syncing a season, scanning its games by name, and reading while a sync runs."""

import json
import subprocess
import time
from statistics import median, quantiles

import httpx

from benchmarks.harness import command_cost, http_request, rates, seconds
from tests.support import SHARED, pressbox, server_process

FOLDER = SHARED / "data/nflverse"
SEASON, WEEK = 2024, 11
SLATE = {"season": SEASON, "week": WEEK}


def sync_once(database):
    return command_cost("sync", "--from", FOLDER, "--seasons", SEASON, database_url=database)


def cold_slate_s(database):
    """The first request of a new server, which has loaded no table library and no snapshot."""
    with server_process(database_url=database, stderr=subprocess.DEVNULL) as (_, url), client_of(url) as client:
        return seconds(lambda: client.post("/v1/slates", json=SLATE).raise_for_status())


def client_of(url):
    return httpx.Client(base_url=url, timeout=120, trust_env=False, verify=False)


def named_and_posted(client):
    """Requests for the week's games by name, and for the very contexts that those give, posted whole."""
    games = client.post("/v1/slates", json=SLATE).json()["items"]
    names = [json.dumps(SLATE | {"matchup": f"{game['away_team']} @ {game['home_team']}"}).encode() for game in games]
    contexts = [client.get(f"/v1/scans/{game['scan_id']}/context").json() for game in games]
    bodies = [json.dumps(context | {"agents": None, "thresholds": None}).encode() for context in contexts]
    return [[http_request("/v1/scans", body) for body in own] for own in (names, bodies)]


def read_times_ms(client, is_over):
    times = []
    while not is_over(len(times)):
        times.append(1000 * seconds(lambda: client.get("/v1/findings", params={"limit": 20}).raise_for_status()))
        time.sleep(0.01)
    return times


def run(bench):
    migrated = bench.new_database()
    pressbox("keys", "list", database_url=migrated).check_returncode()
    databases = [bench.new_database(like=migrated) for _ in range(3)]
    times, peaks = zip(*map(sync_once, databases), strict=True)
    bench.figure("pressbox sync, one season from a folder", median(times), "s", at_most=5)
    bench.figure("its peak memory", max(peaks), "MB", at_most=1000)
    bench.figure("pressbox sync again, with nothing new", sync_once(databases[0])[0], "s")
    bench.figure("a slate, as a new server's first request", median(map(cold_slate_s, databases)), "s", at_most=1)

    settings = {"database_url": databases[0], "nflverse_url": FOLDER}
    with server_process(stderr=subprocess.DEVNULL, **settings) as (_, url), client_of(url) as client:
        named, posted = rates([(url, requests) for requests in named_and_posted(client)])
        bench.figure("named scans, warm", named, "/s")
        bench.figure("the same contexts, posted", posted, "/s")
        bench.figure("named over posted", named / posted, "x", at_least=0.8)

        idle = read_times_ms(client, lambda reads: reads == 200)
        job = f"/v1/jobs/{client.post('/v1/syncs', json={'seasons': [2020, 2021, 2022]}).json()['job_id']}"
        busy = read_times_ms(client, lambda reads: reads % 10 == 0 and client.get(job).json()["finished_at"])
        assert not client.get(job).json()["error"], "the sync failed"
        bench.figure("a read with no sync, median", median(idle), "ms")
        bench.figure("a read while three seasons sync, median", median(busy), "ms")
        bench.figure("the same, 99th percentile", quantiles(busy, n=100, method="inclusive")[98], "ms", at_most=250)
