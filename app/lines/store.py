"""Dating quotes, and adding those that say something new."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from app import clock
from app.db.engine import driver_of, hold_lock
from app.db.signals import announce
from app.games.schedule import Game
from app.lines.quotes import TOPIC, LineSource
from app.lines.tables import lines
from app.runtime import Runtime

_HELD = """select game_id, subject, stat, book, line, over_price, under_price, quoted_at, imported_at
    from lines where game_id = any($1) and source = $2"""
_COLUMNS = [column.name for column in lines.c if column.name != "id"]

Listing = tuple[str, str, str, str | None]  # game id, subject, stat and book
Terms = tuple[float, int | None, int | None]  # line, over price and under price


class Offer(NamedTuple):
    """A quote before it is stored. `quoted_at` is None if its source gave no time."""

    game: Game
    subject: str
    stat: str
    team: str | None
    player: str | None
    line: float
    over_price: int | None = None
    under_price: int | None = None
    book: str | None = None
    quoted_at: datetime | None = None

    @property
    def listing(self) -> Listing:
        return self.game.game_id, self.subject, self.stat, self.book and self.book.lower()

    @property
    def terms(self) -> Terms:
        return self.line, self.over_price, self.under_price


class Stored(NamedTuple):
    added: int
    assumed_closing: int
    after_kickoff: int


async def store(
    runtime: Runtime, offers: Sequence[Offer], source: LineSource, seen_at: datetime | None = None
) -> Stored:
    """All or none. Undated offers were seen at `seen_at`, or else now."""
    if not offers:
        return Stored(0, 0, 0)
    async with runtime.engine.begin() as connection:
        await hold_lock(connection, lines.name)
        driver = await driver_of(connection)
        now = clock.now()
        held = await driver.fetch(_HELD, list({offer.game.game_id for offer in offers}), source)
        new = await asyncio.to_thread(_news, offers, held, seen_at or now, is_feed=source != "import")
        if new:
            rows = (
                (game.game_id, game.season, game.week, *rest, at, now, source, at is None) for game, *rest, at in new
            )
            await driver.copy_records_to_table(lines.name, records=rows, columns=_COLUMNS)
            await announce(connection, TOPIC)
    if new:
        runtime.signals.hear(TOPIC)
    return Stored(
        added=len(new),
        assumed_closing=sum(offer.quoted_at is None for offer in new),
        after_kickoff=sum(offer.quoted_at is not None and offer.quoted_at >= offer.game.kickoff for offer in new),
    )


def _news(offers: Iterable[Offer], held: Iterable[Any], seen_at: datetime, *, is_feed: bool) -> list[Offer]:
    """The offers to add, each with its time, or with None if it is an assumed closing line."""
    history: defaultdict[Listing, dict[tuple[datetime | None, datetime], set[Terms]]] = defaultdict(dict)
    dated = set()
    for game_id, subject, stat, book, line, over, under, quoted_at, imported_at in held:
        listing = (game_id, subject, stat, book and book.lower())
        history[listing].setdefault((quoted_at, imported_at), set()).add((line, over, under))
        dated.add((listing, (line, over, under), quoted_at))

    new = []
    undated: defaultdict[Listing, dict[Terms, Offer]] = defaultdict(dict)
    for offer in offers:
        if offer.quoted_at is None:
            undated[offer.listing][offer.terms] = offer
        elif (identity := (offer.listing, offer.terms, offer.quoted_at)) not in dated:
            dated.add(identity)
            new.append(offer)

    # A book's alternate lines are compared and stored as one set, so that its newest set is always whole.
    for listing, batch in undated.items():
        is_live = seen_at < next(iter(batch.values())).game.kickoff and not clock.is_replaying()
        past = history.get(listing)
        if not past or batch.keys() not in _repeats(past, seen_at, is_live=is_live, is_feed=is_feed):
            new += (offer._replace(quoted_at=seen_at) for offer in batch.values()) if is_live else batch.values()
    return new


def _repeats(
    past: dict[tuple[datetime | None, datetime], set[Terms]], seen_at: datetime, *, is_live: bool, is_feed: bool
) -> list[set[Terms]]:
    """What an undated set of quotes would only repeat.

    A line that moves and moves back is news, so that is the newest set alone. But an old file that is loaded again
    after kickoff must not become the closing line.
    """
    known = [(at, imported) for at, imported in past if (at <= seen_at if at else not is_live)]
    newest = sorted(known, key=lambda times: (times[0] is None, times[0] or times[1], times[1]))[-1:]
    from_old_files = [] if is_live or is_feed else [(at, imported) for at, imported in past if at in (None, imported)]
    return [past[times] for times in (*newest, *from_old_files)]
