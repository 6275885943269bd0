"""Commands and requests that are given a usual input, and one ten times its size."""

import json
from functools import partial

from benchmarks.harness import command_cost
from benchmarks.tenfold import files
from benchmarks.tenfold.costs import compare, heading, server

GAME, HOCKEY_DATE = "2024_11_KC_BUF", "2024-03-04"


def commands(bench, settings, scale):
    settings = settings | {"database_url": bench.new_database(like=settings["database_url"])}
    command, folder = partial(command_cost, **settings), bench.folder
    (folder / "matchup.json").write_text(json.dumps(files.matchup(20 * scale)))
    table = files.soccer_table(folder / "matches.csv", 64 * scale)
    seasons = "2024" if scale == 1 else "2018-2025"
    return settings, {
        "pressbox scan FILE, 20 players and injury lines a team": command("scan", folder / "matchup.json"),
        "pressbox sync, one season and all eight": command(
            "sync", "--seasons", seasons, "--from", files.DATA / "nflverse", database_url=bench.new_database()
        ),
        "pressbox backtest, two weeks": command("backtest", "--seasons", 2023, "--weeks", f"1-{2 * scale}"),
        "pressbox hockey import, a season": command("hockey", "import", *files.hockey_seasons(folder, scale)),
        "pressbox hockey backtest, with a season stored": command("hockey", "backtest"),
        "pressbox soccer replay --store, 64 matches": command(
            "soccer", "replay", table, "--out", folder / "traces.jsonl", "--store"
        ),
    }


def requests(settings, scale):
    posted, costs = files.matchup(20 * scale), {}
    names = [player["name"] for own in posted["players"].values() for player in own]
    with server(**settings) as api:

        def measure(name, method, path, body=None):
            reply = api.call(method, path, body)
            costs[name] = api.cost(partial(api.call, method, path, body), 3)
            return reply

        scan = measure("POST /v1/scans, 20 players and injury lines a team", "POST", "/v1/scans", posted).json()["id"]
        for path in ("/v1/scans/{id}/alerts", "/v1/scans/{id}/diff?against={id}", "/scans/{id}"):
            measure(f"GET {path}, of that scan", "GET", path.format(id=scan))

        notes = files.notes({"KC": names[::2], "BUF": names[1::2]})
        measure("PUT /v1/games/{game_id}/notes, 20 injury lines a team", "PUT", f"/v1/games/{GAME}/notes", notes)
        api.finish_jobs()
        measure("GET /games/{game_id}, with those notes", "GET", f"/games/{GAME}")

        def wait_for(path, body):
            api.call("POST", path, body)
            api.finish_jobs()

        report = partial(wait_for, f"/v1/games/{GAME}/reports", {})
        report()
        costs["a report, with those notes"] = api.cost(report)
        games = [game["game_id"] for game in api.call("GET", "/v1/games?season=2023").json()["items"]]
        plan = {"tasks": [{"game_id": game} for game in games[: 5 * scale]]}
        wait_for("/v1/collections", {"tasks": plan["tasks"][:1]})
        costs["a collection of 5 games"] = api.cost(partial(wait_for, "/v1/collections", plan))

        for name, body in (
            ("explaining 20", {"limit": 20 * scale}),
            ("a roster and a trending list of 300", dict.fromkeys(("roster", "trending"), files.skaters(300 * scale))),
        ):
            asked = {"as_of": HOCKEY_DATE} | body
            measure(f"POST /v1/hockey/breakouts, {name}", "POST", "/v1/hockey/breakouts", asked)

    with server("--no-jobs", **settings) as api:
        weeks = [{"season": 2023, "week": week} for week in range(1, scale + 2)]
        api.call("POST", "/v1/slates", weeks.pop(0))
        costs["POST /v1/slates, a week"] = api.cost(lambda: [api.call("POST", "/v1/slates", week) for week in weeks])
        listed = f"/v1/games?season=2023&limit={16 * scale}"
        costs["GET /v1/games, 16 boards"] = api.cost(partial(api.call, "GET", listed), 3)
    return costs


def run(bench, settings):
    sizes = []
    for scale in (1, 10):
        own, costs = commands(bench, settings, scale)
        sizes.append(costs | requests(own, scale))
    heading("A usual input, and ten times as much")
    for name in sizes[0]:
        compare(bench, name, *(costs[name] for costs in sizes))
