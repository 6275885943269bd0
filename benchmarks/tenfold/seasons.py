"""Stands in for seasons of use, by copying the rows that real use of a week or a season stored."""

import json
from datetime import date, timedelta
from uuid import uuid4

from app.soccer.chain import link
from tests.support import execute

BY_GAME = ("forecasts", "forecast_gradings", "reports", "report_gradings", "changes")
BY_SEASON = ("lines", "grades", "graded_games")
_COLUMNS = "select column_name from information_schema.columns where table_name = $1 and is_identity = 'NO'"
_NEW_ID = "md5(t.{}::text || copy.key)::uuid"
_OWN = {
    "forecasts": {"id": _NEW_ID.format("id")},
    "reports": {"id": _NEW_ID.format("id"), "run_id": "null"},
    "changes": {"position": "(select position from ledger) + row_number() over ()"},
    "collections": {"id": _NEW_ID.format("id")},
    "collection_tasks": {
        "collection_id": _NEW_ID.format("collection_id"),
        "subject_key": "t.subject_key || copy.key",
    },
    "jobs": {"id": _NEW_ID.format("id"), "key": "null"},
    "hockey_runs": {"id": _NEW_ID.format("id"), "as_of": "t.as_of - copy.n"},
    "hockey_calls": {"as_of": "t.as_of - copy.n"},
}


def _copy(database, table, copies, changed=None, where="true"):
    """`copies` is a query with a `key` for each copy."""
    columns = [row[0] for row in execute(database, _COLUMNS, table)]
    changed = _OWN.get(table, {}) | (changed or {})
    values = ", ".join(changed.get(name, f"t.{name}") for name in columns)
    source = f"{table} t join ({copies}) copy on {where}"
    execute(database, f"insert into {table} ({', '.join(columns)}) select {values} from {source}")


def spread(database, tables, played, seasons):
    """Gives each game of these seasons the rows of one of the games that `played` selects."""
    copies = f"""
        with source as (select game_id, row_number() over () - 1 as n from games where {played}),
            target as (select *, row_number() over () as n from games where season = any(array{list(seasons)}))
        select source.game_id as original, target.game_id as key, season, week
        from target join source on source.n = target.n % (select count(*) from source)"""
    placed = {"game_id": "copy.key", "season": "copy.season", "week": "copy.week"}
    for table in tables:
        _copy(database, table, copies, placed, "t.game_id = copy.original")
    execute(database, "update ledger set position = greatest(position, (select max(position) from changes))")


def _copies(times, step):
    return f"select n * {step} as n, (n * {step})::text as key from generate_series(1, {times - 1}) n"


def repeat(database, table, times, step=1):
    """To repeat a table again, make `step` the earlier `times`. Dated rows go back that many days in each copy."""
    _copy(database, table, _copies(times, step))


def repeat_collections(database, times, step=1):
    repeat(database, "collections", times, step)
    repeat(database, "collection_tasks", times, step)
    copies = f"""
        select t.position as original, new.position from ({_copies(times, step)}) copy, collection_tasks t
        join collection_tasks new using (number) where new.collection_id = {_NEW_ID.format("collection_id")}"""
    _copy(database, "questions", copies, {"task_position": "copy.position"}, "t.task_position = copy.original")


def repeat_soccer(database, times, step_days):
    """Each copy of the matches is played that much before the last, so the synced results lack it."""
    matches, traces, results = (
        [json.loads(row[0]) for row in execute(database, f"select to_json(t) from soccer_{name} t order by position")]
        for name in ("matches", "traces", "results")
    )
    added = {"matches": [], "traces": [], "results": []}
    position, head = traces[-1]["position"], traces[-1]["hash"]
    for copy in range(1, times):
        ids = {match["id"]: str(uuid4()) for match in matches}
        for match in matches:
            day = str(date.fromisoformat(match["day"]) - timedelta(step_days * copy))
            fixture = match["fixture"] | {"kickoff": f"{day}T12:00:00Z"}
            added["matches"].append(match | {"id": ids[match["id"]], "day": day, "fixture": fixture})
        for trace in traces:
            body = trace["body"].replace(trace["match_id"], ids[trace["match_id"]])
            position, previous, head = position + 1, head, link(head, body)
            chained = {"position": position, "body": body, "previous_hash": previous, "hash": head}
            added["traces"].append(trace | chained | {"match_id": ids[trace["match_id"]]})
        added["results"] += [result | {"match_id": ids[result["match_id"]]} for result in results]
    for name, rows in added.items():
        table = f"soccer_{name}"
        columns = ", ".join(row[0] for row in execute(database, _COLUMNS, table))
        given = f"select {columns} from json_populate_recordset(null::{table}, $1)"
        execute(database, f"insert into {table} ({columns}) {given}", json.dumps(rows))
