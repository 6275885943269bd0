"""The SQL of a search. Only constants reach its text, and every value is a parameter.

A statement is prepared once and serves common and rare values alike, so each is written to have one good plan:

- `(select $n)` hides a value from the planner, which then keeps its plan and does not make another for each call.
- `x = any(array[v]) order by x, position` can be read in order only from the index on (x, position). Given `x = v`,
  the planner may walk the whole table in order of position, in the belief that a match will soon turn up.
"""

from collections.abc import Collection, Mapping
from typing import Any, Literal, NamedTuple

from app.findings.tables import NO_SEASON

Table = Literal["findings", "scans"]
_TYPE_OF = dict.fromkeys(("game_id", "player_id", "origin", "agent", "type", "scope"), "text") | {"week": "smallint"}
ON_FACET = {name: f"f.{name} = any((select {{0}}::{kind}[])::{kind}[])" for name, kind in _TYPE_OF.items()} | {
    "season": "f.season = any((select {0}::int[])::int[])",
    "team": "f.teams && (select {0}::text[])",
    "implication": "f.implications && (select {0}::text[])",
    "min_confidence": "f.confidence >= (select {0}::float8)",
}
# The same conditions, as `facets_search_idx` can answer them. It holds confidence in twentieths.
_INDEXED = ON_FACET | {name: f"array[f.{name}] && (select {{0}}::{kind}[])" for name, kind in _TYPE_OF.items()}
_INDEXED["season"] = f"array[coalesce(f.season, {NO_SEASON})] && (select {{0}}::int[])"
_INDEXED["min_confidence"] += """ and array[ceil(f.confidence * 20)::int]
    && array(select generate_series(ceil({0}::float8 * 20)::int, 20))"""
_ON_ROW = {"since": "created_at >= (select {0}::timestamptz)", "until": "created_at < (select {0}::timestamptz)"}
# Filters that give a short list of positions outright.
LISTED = {
    "scan_id": """position = any(array(
        select generate_series(position + 1, position + finding_count) from scans where id = any({0})))""",
    "current": "position = any(array(select unnest(positions) from boards where {0}))",
}
_WITHIN = "position > (select $1::bigint) and position <= (select $2::bigint)"
_LIMIT = "limit (select $3::bigint)"
SPAN = """select min(after), max(through) from spans
    where latest >= coalesce($1, '-infinity'::timestamptz) and earliest < coalesce($2, 'infinity'::timestamptz)"""
SEASON_SPANS = "select season, after, through from season_spans"
SCAN_AT = "select coalesce(max(position), 0) from scans where position <= $1"


class Statement(NamedTuple):
    sql: str
    values: list[Any]  # of the parameters after those that each call gives


def _where(templates: Mapping[str, str], given: Mapping[str, Any], values: list[Any], taken: int) -> str:
    """The conditions, each after an `and`. Their values are added to `values`."""
    conditions = ""
    for name, template in templates.items():
        if name in given:
            values.append(given[name])
            conditions += f" and {template.format(f'${taken + len(values)}')}"
    return conditions


def matching_facets(table: Table, given: Mapping[str, Any]) -> Statement:
    """Takes a limit. Materialized, or the limit would tempt the planner to read the facets in turn."""
    values: list[Any] = []
    # Nearly every facet is a finding's, so the index would only take time over that.
    kind = "array[f.kind] && (select array['scans'])" if table == "scans" else "f.kind = 'findings'"
    return Statement(
        f"""with matching as materialized (
            select id from facets f where {kind} {_where(_INDEXED, given, values, 1)}
        ) select array(table matching limit (select $1::bigint))""",
        values,
    )


def walk(table: Table, columns: str, given: Mapping[str, Any], order: str, *, among: bool = False) -> Statement:
    """Takes two bounds and a limit, and with `among` the only positions to look at."""
    values: list[Any] = []
    taken = 4 if among else 3
    conditions = _where(_ON_ROW | LISTED, given, values, taken)
    if on_facet := _where(ON_FACET, given, values, taken):
        # A scalar subquery, so that the planner cannot turn it into a join that reads every facet.
        conditions += f" and (select true {on_facet} from facets f where f.id = facet_id)"
    if among:
        conditions += " and position = any((select $4::bigint[])::bigint[])"
    return Statement(
        f"select {columns} from {table} where {_WITHIN} {conditions} order by position {order} {_LIMIT}", values
    )


def by_agent(columns: str | None, agents: Collection[str], given: Mapping[str, Any], order: str) -> Statement:
    """Takes two bounds and a limit, and gives positions unless columns are named. It applies only filters on time."""
    values: list[Any] = [sorted(set(agents))]  # `te,TE` names one twice, and its rows would fill the limit twice
    positions = f"""select own.position from unnest((select $4::text[])) a (name), lateral (
        select position from findings where agent = any(array[a.name]) and {_WITHIN} {_where(_ON_ROW, given, values, 3)}
        order by agent {order}, position {order} {_LIMIT}) own order by 1 {order} {_LIMIT}"""
    rows = f"select {columns} from findings where position = any(array({positions})) order by 1 {order}"
    return Statement(rows if columns else positions, values)


def by_facet(table: Table, columns: str, given: Mapping[str, Any], order: str) -> Statement:
    """Takes two bounds, a limit n, the facets, and a sample of them.

    The page lies within the n facets whose own first rows come first. A look-up in an index costs as much as the
    entries that it matches on one page, however few it returns. So each step is fenced by the nth row that the step
    before saw, beyond which the page cannot reach.
    """
    values: list[Any] = []
    on_row, first = _where(_ON_ROW, given, values, 5), f"order by 1 {order}"
    near, within, far_end = (
        ("position > (select $1::bigint)", "<=", "$2::bigint")
        if order == "asc"
        else ("position <= (select $2::bigint)", ">=", "$1::bigint + 1")
    )

    def own(fence: str, limit: str = _LIMIT) -> str:
        return f"""lateral (
            select position from {table} where facet_id = any(array[f.id]) and {near} and position {within} ({fence})
            {on_row} order by facet_id {order}, position {order} {limit}) own"""

    def nth(rows: str, otherwise: str) -> str:
        return f"select coalesce((select own.position from {rows} {first} offset (select $3 - 1) limit 1), {otherwise})"

    sample = f"unnest((select $5::bigint[])) f (id), {own(f'select {far_end}')}"
    return Statement(
        f"""with seed as ({nth(sample, far_end)}), leaders as (
            select *, row_number() over (order by position {order}) as rank from (
                select own.position, f.id from unnest((select $4::bigint[])) f (id), {own("table seed", "limit 1")}
                {first} {_LIMIT}) firsts
        ), reach as ({nth(f"leaders f, {own('table seed', 'limit ($3 - 1) / f.rank + 1')}", "(table seed)")})
        select {columns} from {table} where position = any(array(
            select own.position from leaders f, {own("table reach")}
            where f.position {within} (table reach) {first} {_LIMIT}
        )) {first}""",
        values,
    )
