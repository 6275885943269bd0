"""Every read and page, and the work that looks back, after one season of using every feature and after ten."""

from functools import partial
from itertools import count
from statistics import median

import uvloop

from benchmarks.bench_everything import fill
from benchmarks.harness import Cost, command_cost
from benchmarks.tenfold import files, seasons
from benchmarks.tenfold.costs import compare, heading, server
from tests.everything import readable
from tests.support import execute

GAME, PLAYED, HOCKEY_DATE = "2024_11_KC_BUF", {"season": 2024, "week": 10}, "2024-03-04"
HOCKEY_DAYS, WORLD_CUPS, COLLECTIONS, JOBS = 150, 3, 20, 20  # copies that make a season
NOTICEABLE_S = 0.05
FILTERED = (
    "/v1/records?team=BUF",
    "/v1/records?scope=player",
    "/v1/records?season=2023",
    "/v1/grades?result=push&team=BUF",
    "/v1/grades?agent=weather&season=2025",
    "/v1/lines?book=nobody",
    "/v1/changes?season=2025",
    "/v1/forecasts/accuracy?by=season",
    "/v1/soccer/matches?tournament=none",
)


def one_season(bench, settings):
    """Uses every feature on a played week, and copies that over a season. Gives an id for each path parameter."""
    database, command = settings["database_url"], partial(command_cost, **settings)
    command("lines", "import", files.DATA / "prop_lines_2023_2024.csv")
    command("backtest", "--seasons", 2023)
    command("hockey", "import", *files.hockey_seasons(bench.folder, 1))
    header, *rows = (files.DATA / "soccer/tournament_matches.csv").read_text().splitlines()
    (table := bench.folder / "cup.csv").write_text("\n".join([header, *(r for r in rows if r.startswith("WC2018"))]))
    command("soccer", "replay", table, "--out", bench.folder / "traces.jsonl", "--store")
    seasons.repeat_soccer(database, WORLD_CUPS, step_days=40)
    with server(**settings) as api:
        games = [board["game_id"] for board in api.call("POST", "/v1/slates", PLAYED).json()["items"]]
        api.call("POST", "/v1/collections", {"tasks": [{"game_id": game} for game in games]})
        api.finish_jobs()
        for game in games:
            api.call("POST", f"/v1/games/{game}/reports", {})
        ids = uvloop.run(fill(str(api.client.base_url), GAME, HOCKEY_DATE))
    command("sync", "--seasons", 2024, "--from", files.DATA / "nflverse")  # which grades them
    seasons.spread(database, seasons.BY_GAME, "season = {season} and week = {week}".format(**PLAYED), [2023])
    seasons.repeat_collections(database, COLLECTIONS)
    for table, times in (("jobs", JOBS), ("hockey_runs", HOCKEY_DAYS), ("hockey_calls", HOCKEY_DAYS)):
        seasons.repeat(database, table, times)
    execute(database, "vacuum analyze")
    return ids


def ten_seasons(bench, settings):
    database = bench.new_database(like=settings["database_url"])
    seasons.spread(database, seasons.BY_GAME + seasons.BY_SEASON, "season = 2023", range(2014, 2023))
    seasons.repeat_collections(database, 10, step=COLLECTIONS)
    seasons.repeat(database, "jobs", 10, step=JOBS)
    for table in ("hockey_runs", "hockey_calls"):
        seasons.repeat(database, table, 10, step=HOCKEY_DAYS)
    seasons.repeat_soccer(database, 10, step_days=40 * WORLD_CUPS)
    command_cost("hockey", "import", *files.hockey_seasons(bench.folder, 10), **settings | {"database_url": database})
    execute(database, "vacuum analyze")
    return settings | {"database_url": database}


def _soccer_match(api, day):
    fixture = {"home": "Spain", "away": "Japan", "kickoff": f"2024-06-{day:02}T15:00Z"}
    match = f"/v1/soccer/matches/{api.call('POST', '/v1/soccer/matches', fixture).json()['id']}"
    api.call("POST", f"{match}/checkpoints", {"checkpoint": "pre_match"})
    api.call("POST", f"{match}/checkpoints", {"checkpoint": "halftime", "score": "1-0"})
    api.call("POST", f"{match}/result", {"score": "2-1"})


def requests(settings, ids):
    """Each one's cost as the first of its kind, and again."""
    first, again, days = {}, {}, count(1)
    with server("--no-jobs", **settings) as api:
        paths = {route: path for route, path in readable(ids).items() if "export" not in route}
        calls = {f"GET {r}": partial(api.client.get, p) for r, p in paths.items()}
        calls |= {f"GET {path}": partial(api.call, "GET", path) for path in FILTERED}
        calls["a soccer match: registered, two checkpoints, its result"] = lambda: _soccer_match(api, next(days))
        calls["POST /v1/hockey/breakouts"] = partial(api.call, "POST", "/v1/hockey/breakouts", {"as_of": HOCKEY_DATE})
        calls["POST /v1/slates"] = partial(api.call, "POST", "/v1/slates", {})
        calls["POST /v1/games/{game_id}/forecasts"] = partial(api.call, "POST", f"/v1/games/{GAME}/forecasts", {})
        for name, call in calls.items():
            first[name], again[name] = api.cost(call), api.cost(call, 3)
    return first, again


def commands(bench, settings):
    backup = bench.folder / "tenfold.backup"
    costs = {
        f"pressbox {name}": command_cost(*name.split(), *more, **settings)
        for name, *more in (
            ("keys list",),
            ("scan", GAME),
            ("forecast", GAME),
            ("report", GAME),
            ("sync", "--seasons", 2024, "--from", files.DATA / "nflverse"),
            ("backtest --weeks 1", "--seasons", 2024),
            ("hockey breakouts", "--as-of", HOCKEY_DATE),
            ("hockey records",),
            ("soccer verify",),
            ("db backup", backup),
        )
    }
    return costs | {"pressbox db restore": command_cost("db", "restore", backup, database_url=bench.new_database())}


def run(bench, usual):
    ids = one_season(bench, usual)
    both = usual, ten_seasons(bench, usual)
    for title, few, many in zip(("first", "again"), *(requests(each, ids) for each in both), strict=True):
        heading(f"Requests with one season stored and with ten: {title}")
        quick = [name for name in many if many[name].seconds < NOTICEABLE_S]
        for name in sorted(many.keys() - quick, key=many.get, reverse=True):
            compare(bench, name, few[name], many[name])
        middle = (Cost(*map(median, zip(*map(own.get, quick), strict=True))) for own in (few, many))
        compare(bench, f"the median of the {len(quick)} others, each under {1000 * NOTICEABLE_S:g} ms", *middle)
    heading("Commands with one season stored and with ten")
    few, many = (commands(bench, each) for each in both)
    for name in few:
        compare(bench, name, few[name], many[name])
