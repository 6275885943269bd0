"""Pages of stored quotes."""

from typing import Any

from sqlalchemy import ColumnElement, RowMapping, func, or_, select

from app.games.schedule import Schedule, schedule
from app.lines.quotes import over_probability
from app.lines.schemas import LinePage, LineQuery, MarketLine
from app.lines.stats import SUBJECT_OF
from app.lines.tables import lines
from app.listing import matching, newest_first
from app.nfl.implications import MARKET_OF
from app.runtime import Runtime


async def list_lines(runtime: Runtime, query: LineQuery) -> LinePage:
    """Newest first."""
    known = await runtime.part(schedule).get()
    chosen = select(lines).where(*_conditions(query, known))
    page = await newest_first(runtime, chosen, lines.c.id, query, lambda row: _served(row._mapping, known))
    return LinePage(**dict(page))


def _conditions(query: LineQuery, known: Schedule) -> list[ColumnElement[bool]]:
    choices: list[tuple[ColumnElement[Any], Any]] = [
        (lines.c.subject, query.player_id),
        (lines.c.stat, [MARKET_OF[name].stat for name in query.implication]),
        (lines.c.stat, [stat for stat, scope in SUBJECT_OF.items() if scope in query.scope]),
        (func.lower(lines.c.book), [func.lower(book) for book in query.book]),
    ]
    conditions = matching(lines, query, ("game_id", "season", "week", "stat", "source"))
    conditions += [column.in_(values) for column, values in choices if values]
    if query.season or query.week or query.team:  # so that the index on games serves these too
        game_ids = [
            game.game_id
            for game in known.by_id.values()
            if game.season in (query.season or (game.season,))
            and game.week in (query.week or (game.week,))
            and not set(game.teams).isdisjoint(query.team or game.teams)
        ]
        conditions.append(lines.c.game_id.in_(game_ids))
    if query.team:  # a game's own lines belong to both of its teams
        conditions.append(or_(lines.c.team.in_(query.team), lines.c.subject == ""))
    if query.assumed_closing is not None:
        conditions.append(lines.c.assumed_closing == query.assumed_closing)
    if query.since:
        conditions.append(lines.c.imported_at >= query.since)
    if query.until:
        conditions.append(lines.c.imported_at < query.until)
    return conditions


def _served(row: RowMapping, known: Schedule) -> MarketLine:
    over, game = over_probability(row["over_price"], row["under_price"]), known.by_id.get(row["game_id"])
    return MarketLine(
        **{str(name): value for name, value in row.items()},
        player_id=row["subject"] if SUBJECT_OF[row["stat"]] == "player" else None,
        over_probability=over,
        under_probability=None if over is None else round(1 - over, 6),
        pregame=row["quoted_at"] is None or game is None or row["quoted_at"] < game.kickoff,
    )
