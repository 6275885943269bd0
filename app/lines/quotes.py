"""Which stored quote is a market's line."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any, Literal

from typing_extensions import TypedDict

from app import clock
from app.games.schedule import CLOCK_SKEW, FINAL_LEAD
from app.grading.odds import decimal_from_american, remove_margin
from app.runtime import Runtime

TOPIC = "lines"
LineSource = Literal["nflverse", "implied", "import", "odds_api"]

STALE_AFTER = timedelta(minutes=30)  # one fetch dates its books minutes apart

# The newest pregame quotes of each book: several, where it offered alternate lines at once. $3 is a replay's time.
# A replay learns a closing line shortly before kickoff, unless the user imported it during the replay.
_LATEST = """
select game_id, subject, stat, line, over_price, under_price, book, quoted_at, source, assumed_closing from (
    select l.*, rank() over (
        partition by l.game_id, subject, stat, lower(coalesce(book, source) collate "C")
        order by assumed_closing desc, coalesce(quoted_at, imported_at) desc, imported_at desc
    ) as recency
    from lines l join games g on g.game_id = l.game_id collate "default"
    where l.game_id = any($1) and case
        when not assumed_closing then quoted_at < least(g.kickoff, $3)
        when $2 then false
        else $3 is null or g.kickoff <= $3 + $4::interval or (source = 'import' and imported_at <= $3 + $5::interval)
    end
) ranked where recency = 1"""


class Quote(TypedDict):
    """Prices are American. `over_probability` is free of the margin, and needs both prices."""

    line: float
    over_price: int | None
    under_price: int | None
    book: str | None
    quoted_at: datetime | None  # null for an assumed closing line
    source: LineSource
    assumed_closing: bool
    over_probability: float | None


Lines = Mapping[tuple[str, str], Quote]  # one game's, by subject and stat


@lru_cache(maxsize=8192)
def over_probability(over_price: int | None, under_price: int | None) -> float | None:
    if over_price is None or under_price is None:
        return None
    return round(remove_margin(map(decimal_from_american, (over_price, under_price)))[0], 6)


async def last_pregame_lines(
    runtime: Runtime, game_ids: Iterable[str], *, live_only: bool = False
) -> dict[str, dict[tuple[str, str], Quote]]:
    """Each game's lines by (subject, stat): the current ones, or after kickoff the last before it.

    `live_only` leaves out assumed closing lines. A replay sees no quote that was unknown at its time.
    """
    found: dict[str, dict[tuple[str, str], Quote]] = {game_id: {} for game_id in game_ids}
    until = clock.now() if clock.is_replaying() else None
    rivals: defaultdict[tuple[str, str, str], list[Quote]] = defaultdict(list)
    for row in await runtime.pool.fetch(_LATEST, list(found), live_only, until, FINAL_LEAD, CLOCK_SKEW):
        game_id, subject, stat, line, over, under, book, quoted_at, source, assumed = row
        quote: Quote = {
            "line": line,
            "over_price": over,
            "under_price": under,
            "book": book,
            "quoted_at": quoted_at,
            "source": source,
            "assumed_closing": assumed,
            "over_probability": over_probability(over, under),
        }
        if found[game_id].setdefault((subject, stat), quote) is not quote:
            rivals[game_id, subject, stat].append(quote)
    for (game_id, subject, stat), others in rivals.items():
        found[game_id][subject, stat] = consensus([found[game_id][subject, stat], *others])
    return found


async def lines_of_game(runtime: Runtime, game_id: str) -> Lines:
    return (await last_pregame_lines(runtime, [game_id]))[game_id]


def consensus(latest: list[Quote]) -> Quote:
    """The median of the books' main lines. It is one book's own quote, so its prices were really on offer."""
    offered = _current([quote for quote in latest if quote["source"] != "implied"] or latest)
    offered = [quote for quote in offered if quote["source"] != "nflverse"] or offered  # it names no book
    main = {(q["book"] or q["source"]).lower(): q for q in sorted(offered, key=_lopsidedness, reverse=True)}
    ordered = sorted(main.values(), key=lambda q: (q["line"], q["over_probability"] or 0.5, _lopsidedness(q)))
    return min(ordered[(len(ordered) - 1) // 2], ordered[len(ordered) // 2], key=_lopsidedness)


def _current(quotes: list[Quote]) -> list[Quote]:
    """A book last seen on Tuesday has no say in Sunday's line. Nothing is later than a closing line."""
    if closing := [quote for quote in quotes if quote["assumed_closing"]]:
        return closing
    dated = [(at, quote) for quote in quotes if (at := quote["quoted_at"])]
    newest = max(at for at, _ in dated)
    return [quote for at, quote in dated if newest - at <= STALE_AFTER]


def _lopsidedness(quote: Quote) -> tuple[Any, ...]:
    """A main line is priced nearer to even than its alternates. The rest only breaks ties the same way each time."""
    chance = quote["over_probability"]
    distance = 1 if chance is None else abs(chance - 0.5)
    return distance, quote["line"], quote["book"] or "", quote["over_price"] or 0, quote["under_price"] or 0
