"""What benchmarks share: fresh databases, timers, an HTTP load generator, and one way to print a figure."""

import asyncio
import re
import subprocess
import sys
import threading
import time
from contextlib import suppress
from itertools import count, cycle
from statistics import median
from typing import NamedTuple

import psutil
import uvloop

from tests.support import ROOT, environment, execute, with_database

CONNECTIONS = 32
SAMPLE_EVERY_S = 0.01
_LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)


class Bench:
    def __init__(self, postgres_url, folder):
        self.postgres_url, self.folder, self.misses = postgres_url, folder, []
        self._numbers = count()

    def new_database(self, like=None):
        """The URL of an empty database, or of a copy of the one at `like`."""
        name = f"bench_{next(self._numbers)}"
        execute(
            self.postgres_url, f"create database {name} template {like.rpartition('/')[2] if like else 'template0'}"
        )
        return with_database(self.postgres_url, name)

    def figure(self, name, value, unit, *, at_least=None, at_most=None):
        target = ""
        if at_least is not None or at_most is not None:
            met = value >= at_least if at_most is None else value <= at_most
            bound = f"at least {at_least:g}" if at_most is None else f"at most {at_most:g}"
            target = f"({bound}: {'met' if met else 'MISSED'})"
            self.misses += [] if met else [name]
        print(f"  {name:<64}{value:>10,.{0 if value >= 100 else 2}f} {unit:<5}{target}", flush=True)


def seconds(work, repeats=1):
    """The median time that `work()` takes."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return median(times)


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def cost(process, work, repeats=1):
    """The median time of `work()`, and the most memory that the process held meanwhile.

    It is sampled, because the kernel's own peak for a child starts at the size of its parent.
    """
    sizes, done = [0], threading.Event()

    def watch():
        with suppress(psutil.NoSuchProcess):
            watched = psutil.Process(process.pid)
            while not done.is_set():
                sizes.append(watched.memory_info().rss)
                done.wait(SAMPLE_EVERY_S)

    (watcher := threading.Thread(target=watch)).start()
    try:
        taken_s = seconds(work, repeats)
    finally:
        done.set()
        watcher.join()
    return Cost(taken_s, max(sizes) / 1e6)


def command_cost(*arguments, **settings):
    """Runs `pressbox` to its end, which must be a success."""
    command = [sys.executable, "-m", "app", *map(str, arguments)]
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=environment(**settings), cwd=ROOT, **streams) as process:

        def finish():
            errors = process.stderr.read()
            assert process.wait() == 0, errors

        return cost(process, finish)


def http_request(path, body=None):
    head = f"{'GET' if body is None else 'POST'} {path} HTTP/1.1\r\nHost: 127.0.0.1\r\n"
    if body is not None:
        head += f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n"
    return f"{head}\r\n".encode() + (body or b"")


class _Client(asyncio.Protocol):
    """One keep-alive connection. It reads only a reply's status and length, so that the cores go to the server."""

    def __init__(self, requests, deadline, done):
        self.requests, self.deadline, self.done = requests, deadline, done
        self.head, self.left, self.replies = b"", 0, 0

    def connection_made(self, transport):
        self.transport = transport
        transport.write(next(self.requests))

    def data_received(self, data):
        if self.left:
            self.left -= len(data)
        else:
            data = self.head + data if self.head else data
            if (end := data.find(b"\r\n\r\n")) < 0:
                self.head = data
                return
            if not data.startswith(b"HTTP/1.1 20"):
                self.done.set_exception(RuntimeError(data[:600]))
                self.transport.abort()
                return
            self.head, self.left = b"", int(_LENGTH.search(data, 0, end)[1]) - (len(data) - end - 4)
        if not self.left:
            self.replies += 1
            if time.perf_counter() < self.deadline:
                self.transport.write(next(self.requests))
            else:
                self.done.set_result(self.replies)
                self.transport.close()

    def connection_lost(self, error):
        if not self.done.done():
            self.done.set_exception(ConnectionError("the server hung up"))


def rate(url, requests, duration_s, connections=CONNECTIONS):
    """Successful replies a second, cycling through `requests`. Any other reply is an error."""

    async def load():
        loop, turns, began = asyncio.get_running_loop(), cycle(requests), time.perf_counter()
        clients = []
        for _ in range(connections):
            client = _Client(turns, began + duration_s, loop.create_future())
            await loop.create_connection(lambda client=client: client, "127.0.0.1", int(url.rpartition(":")[2]))
            clients.append(client.done)
        return sum(await asyncio.gather(*clients)) / (time.perf_counter() - began)

    return uvloop.run(load())


def rates(contenders, duration_s=3, rounds=3):
    """Each (url, requests) pair's median rate. They take turns, so that noise falls on all alike."""
    for url, requests in contenders:
        rate(url, requests, 1)
    turns = [[rate(url, requests, duration_s) for url, requests in contenders] for _ in range(rounds)]
    return [median(own) for own in zip(*turns, strict=True)]
