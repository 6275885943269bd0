"""Every read, pages included, on real data: its first call on a server and its warm time. Then the other commands."""

import subprocess
import time

import httpx
import uvloop

from benchmarks.harness import http_request, rate, seconds
from tests.calls import get
from tests.everything import readable, use_with_data
from tests.jobs.jobbing import until
from tests.support import SHARED, pressbox, server_process

NOW, GAME = "2025-10-17T18:00:00Z", "2025_07_ATL_SF"
SLOWEST_SHOWN = 8


async def fill(url, game_id, hockey_date):
    async def is_idle():
        return not (await get(client, "/v1/jobs", status="queued,running"))["items"]

    async with httpx.AsyncClient(base_url=url, timeout=300) as client:
        return await use_with_data(client, game_id, hockey_date, lambda: until(is_idle, 300))


def run(bench):
    settings = {"database_url": bench.new_database(), "now": NOW, "offline": 1}

    def command(*arguments, **changes):
        return seconds(lambda: pressbox(*arguments, **settings | changes).check_returncode())

    command("sync", "--seasons", "2023-2025", "--from", SHARED / "data/nflverse")
    command("lines", "import", SHARED / "data/prop_lines_2023_2024.csv")
    command("backtest", "--seasons", 2024)
    command("soccer", "sync", "--from", SHARED / "data/soccer")
    command("hockey", "import", *sorted((SHARED / "data/nhl").glob("*.csv*")))
    with server_process(stderr=subprocess.DEVNULL, **settings) as (_, url):
        ids = uvloop.run(fill(url, GAME, "2025-01-13"))

    first_ms, warm_ms = {}, {}
    with server_process("--no-jobs", stderr=subprocess.DEVNULL, **settings) as (_, url), httpx.Client() as client:
        for route, path in readable(ids).items():
            began = time.perf_counter()
            if client.get(url + path, timeout=60).status_code == 200 and "export" not in route:
                first_ms[route] = 1000 * (time.perf_counter() - began)
                warm_ms[route] = 1000 / rate(url, [http_request(path)], 0.2, connections=1)
    bench.figure(f"the median of {len(warm_ms)} reads, warm", sorted(warm_ms.values())[len(warm_ms) // 2], "ms")
    for name, times, limit_ms in (("warm", warm_ms, 100), ("first call", first_ms, 1000)):
        for route in sorted(times, key=times.get, reverse=True)[:SLOWEST_SHOWN]:
            bench.figure(f"GET {route}, {name}", times[route], "ms", at_most=limit_ms)

    file = bench.folder / "everything.backup"
    for arguments in (("scan", GAME), ("keys", "list"), ("hockey", "breakouts", "--as-of", "2025-01-13")):
        bench.figure(f"pressbox {' '.join(arguments)}", command(*arguments), "s")
    bench.figure("pressbox db backup", command("db", "backup", file), "s")
    bench.figure("pressbox db restore", command("db", "restore", file, database_url=bench.new_database()), "s")
    bench.figure("the backup", file.stat().st_size / 1e6, "MB")
