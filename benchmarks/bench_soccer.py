"""A soccer checkpoint over HTTP, and the replay of a whole tournament."""

import csv
import subprocess
import time
from functools import partial
from statistics import median

import httpx

from benchmarks.harness import seconds
from tests.support import SHARED, pressbox, server_process

DATA = SHARED / "data/soccer"


def run(bench):
    database = bench.new_database()

    def command(*arguments):
        return seconds(lambda: pressbox("soccer", *arguments, database_url=database).check_returncode())

    bench.figure("pressbox soccer sync, from a folder", command("sync", "--from", DATA), "s")
    header, *lines = (DATA / "tournament_matches.csv").read_text().splitlines()
    for name, prefixes in (("one", "WC2022"), ("earlier", ("WC2014", "WC2018"))):
        (bench.folder / f"{name}.csv").write_text("\n".join([header, *(e for e in lines if e.startswith(prefixes))]))
    out = ("--out", bench.folder / "traces.jsonl")
    took_s = command("replay", bench.folder / "one.csv", *out)
    bench.figure("pressbox soccer replay, a World Cup", took_s, "s", at_most=20)
    command("replay", bench.folder / "earlier.csv", *out, "--store")  # so that each checkpoint has a log to read

    times = {"pre_match": [], "halftime": []}
    with (
        server_process("--no-jobs", database_url=database, stderr=subprocess.DEVNULL) as (_, url),
        httpx.Client(base_url=f"{url}/v1/soccer/", timeout=60, trust_env=False) as client,
    ):

        def post(path, **body):
            return client.post(path, json=body).raise_for_status().json()

        for row in csv.DictReader((bench.folder / "one.csv").read_text().splitlines()):
            fixture = {name: row[name] for name in ("home", "away", "tournament", "knockout", "neutral", "city")}
            began = time.perf_counter()
            match = post("matches", **fixture, kickoff=f"{row['date']}T15:00Z")
            ask = partial(post, f"matches/{match['id']}/checkpoints")
            market = {"odds": {side: row[f"odds_{side}"] for side in ("home", "draw", "away")}}
            times["pre_match"].append(seconds(partial(ask, checkpoint="pre_match", market=market)))
            if len(times["pre_match"]) == 1:
                bench.figure("a new server's first match and its checkpoint", time.perf_counter() - began, "s")
            score = [row["ht_home"], row["ht_away"]]
            times["halftime"].append(seconds(partial(ask, checkpoint="halftime", score=score)))
    for name, taken in times.items():
        bench.figure(f"POST a {name} checkpoint, median", 1000 * median(taken), "ms", at_most=50)
