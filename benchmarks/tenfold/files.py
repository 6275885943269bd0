"""Inputs of a chosen size, made from the real data."""

import json
from datetime import timedelta
from itertools import cycle, islice

import polars as pl

from tests.support import SHARED

DATA = SHARED / "data"
_STATUSES = ("is questionable (knee)", "ruled out (ankle)", "did not practice on Thursday", "is expected to play")


def matchup(size):
    """A real one, with that many players and injury lines a team and half as many notes of each kind."""
    real = json.loads((SHARED / "cases/matchups_2024.jsonl").read_text().partition("\n")[0])["matchup"]
    names = iter(pl.read_parquet(DATA / "nflverse/players/players.parquet")["display_name"].unique(maintain_order=True))
    players = {
        team: [player | {"name": next(names), "player_id": None} for player in islice(cycle(own), size)]
        for team, own in real["players"].items()
    }
    return real | {"players": players} | notes({team: [p["name"] for p in own] for team, own in players.items()})


def notes(names):
    """An injury line for each of each team's names, and a note on every second one of the first team's."""
    injuries = {team: [f"{n} {s}" for n, s in zip(own, cycle(_STATUSES))] for team, own in names.items()}
    noted = next(iter(names.values()))[::2]
    return {
        "injuries": injuries,
        "key_matchups": [f"{name} against a secondary that has allowed many big plays" for name in noted],
        "news": [f"{name} took most of the first team's snaps this week" for name in noted],
    }


def soccer_table(path, size):
    """The last internationals before 2026."""
    results = pl.read_csv(DATA / "soccer/international/results.csv", infer_schema=False)
    last = results.filter(pl.col("date") < "2026").unique(["date", "home_team", "away_team"], maintain_order=True)
    scored = last.tail(size).rename({"home_score": "ft90_home", "away_score": "ft90_away"})
    scored.with_columns(ht_home=0, ht_away=0).write_csv(path)
    return path


def hockey_seasons(folder, seasons):
    """The real 2023-24 season, played that many times a year apart."""
    paths = []
    for name in ("games", "skater_games_2023_24"):
        rows = pl.read_csv(DATA / f"nhl/{name}.csv", try_parse_dates=True).filter(pl.col("game_id") < 2024_000_000)
        for back in range(seasons):
            paths.append(folder / f"{name}_{back}.csv")
            earlier = pl.col("date") - timedelta(weeks=52 * back), pl.col("game_id") - 1_000_000 * back
            rows.drop("season", "start_utc", strict=False).with_columns(earlier).write_csv(paths[-1])
    return paths


def skaters(size):
    """Real names, and past the league's own, names that match nobody."""
    names = pl.read_csv(DATA / "nhl/skater_games_2023_24.csv")["name"].unique(maintain_order=True).to_list()
    return [*names, *(f"{name[::-1]} {n}" for n, name in enumerate(names * 3))][:size]
