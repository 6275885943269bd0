"""A server whose requests are measured, and a table that sets two sizes side by side."""

import subprocess
import time
from contextlib import contextmanager
from typing import NamedTuple

import httpx

from benchmarks.harness import cost
from tests.support import server_process

MOST_GROWTH = 11  # about ten


class Server(NamedTuple):
    client: httpx.Client
    process: subprocess.Popen

    def call(self, method, path, body=None, **options):
        return self.client.request(method, path, json=body, **options).raise_for_status()

    def cost(self, work, repeats=1):
        return cost(self.process, work, repeats)

    def finish_jobs(self):
        while self.call("GET", "/v1/jobs?status=queued,running&limit=1").json()["items"]:
            time.sleep(0.05)


@contextmanager
def server(*arguments, **settings):
    with (
        server_process(*arguments, stderr=subprocess.DEVNULL, **settings) as (process, url),
        httpx.Client(base_url=url, timeout=300, trust_env=False) as client,
    ):
        yield Server(client, process)


def heading(title):
    print(f"\n  {title:<72}{'ms':>8}{'at 10x':>8}{'ratio':>7}{'MB':>7}{'at 10x':>8}{'ratio':>7}")


def compare(bench, name, usual, tenfold):
    slower, larger = tenfold.seconds / usual.seconds, tenfold.megabytes / usual.megabytes
    is_missed = max(slower, larger) > MOST_GROWTH
    bench.misses += [name] * is_missed
    times = f"{1000 * usual.seconds:>8,.0f}{1000 * tenfold.seconds:>8,.0f}{slower:>6.1f}x"
    sizes = f"{usual.megabytes:>7,.0f}{tenfold.megabytes:>8,.0f}{larger:>6.1f}x"
    print(f"  {name:<72}{times}{sizes}{' MISSED' * is_missed}", flush=True)
