"""Finds the scans or findings that match some filters, in order of position, at a cost that history does not raise.

There are two ways. Walking the rows is quick when matches lie close together, and looking up each matching facet is
quick when those are few. Neither is known beforehand, so they take turns on a growing budget until one finishes.
"""

from typing import NamedTuple

import asyncpg

from app.agents.registry import AGENTS
from app.db.ledger import read_head
from app.findings import statements
from app.findings.schemas import ScanFilters
from app.findings.statements import Statement, Table

END = 2**62
# A budget counts rows walked or facets looked up, which cost about the same.
FIRST_BUDGET_PER_ROW = 3
LEAST_BUDGET = 200
MOST_GROWTH = 8
LISTING_GROWTH = 5  # listing facets has a cost of its own, which a walk that is nearly done cannot repay
FINDINGS_PER_SCAN = 20
_COLUMNS = {"findings": "position, head, facet_id", "scans": "position, summary, finding_count"}
_OF_A_GAME = frozenset(("season", "week", "origin", "team"))  # a finding passes these only if its scan does
_AGENT_OF = {rule.type: agent.name for agent in AGENTS.values() for rule in agent.rules}


class Stretch(NamedTuple):
    after: int
    through: int


class Search:
    def __init__(self, table: Table, filters: ScanFilters, *, oldest_first: bool, columns: str | None = None) -> None:
        given = {name: value for name, value in filters if value is not False and value not in (None, ())}
        on_facet, order = given.keys() & statements.ON_FACET.keys(), "asc" if oldest_first else "desc"
        columns = columns or _COLUMNS[table]
        self._oldest_first, self._times = oldest_first, (filters.since, filters.until)
        self._positions_per_row = FINDINGS_PER_SCAN if table == "scans" else 1
        self._may_be_common = len(on_facet) == 1 and on_facet.isdisjoint(("game_id", "player_id", "type"))
        self._walk = statements.walk(table, columns, given, order)
        self._walk_among = statements.walk(table, columns, given, order, among=True)
        self._facets = statements.matching_facets(table, given)
        self._by_facet = statements.by_facet(table, columns, given, order)

        self._outright = self._walk if not on_facet or given.keys() & statements.LISTED.keys() else None
        self._agents_rows: Statement | None = None
        if len(agents := set(given.get("agent") or map(_AGENT_OF.__getitem__, given.get("type", ())))) == 1:
            (agent,) = agents
            self._agents_rows = statements.by_agent("position", agent, {}, order)
            if on_facet == {"agent"} and not self._outright:
                self._outright = statements.by_agent(columns, agent, given, order)
        self._scans: Search | None = None
        if table == "findings" and (of_a_game := {name: given[name] for name in on_facet & _OF_A_GAME}):
            games = ScanFilters.model_construct(**of_a_game)
            self._scans = Search("scans", games, oldest_first=oldest_first, columns="position, finding_count")

    async def fetch(self, pool: asyncpg.Pool, after: int, through: int, limit: int) -> list[asyncpg.Record]:
        """The first rows that match, of those after one position and up to another."""
        if any(self._times):
            first, last = (await pool.fetch(statements.SPAN, *self._times))[0]
            after, through = max(after, first or 0), min(through, last or 0)
        if self._outright:
            return await _run(pool, self._outright, after, through, limit)
        if through == END:  # every statement must see the same history
            through = (await read_head(pool)).position

        left, rows = Stretch(after, through), list[asyncpg.Record]()
        budget, spent = max(limit * FIRST_BUDGET_PER_ROW, LEAST_BUDGET), 0
        listing_at = budget * LISTING_GROWTH if self._may_be_common else budget
        while (wanted := limit - len(rows)) and left.after < left.through:
            if left.through - left.after <= budget * self._positions_per_row:
                return rows + await _run(pool, self._walk, *left, wanted)
            if budget >= listing_at:
                ((facets,),) = await _run(pool, self._facets, budget + 1)
                if len(facets) <= budget:
                    return rows + await _run(pool, self._by_facet, *left, wanted, facets) if facets else rows
                listing_at = budget * LISTING_GROWTH
            found, left = await self._walk_on(pool, left, wanted, budget)
            rows, spent = rows + found, spent + budget
            # Half as much again as the rest should take, to judge by the matches so far.
            needed = 3 * spent * (limit - len(rows)) // (2 * len(rows)) if rows else END
            budget = max(min(needed, budget * MOST_GROWTH), budget)
        return rows

    async def _walk_on(
        self, pool: asyncpg.Pool, left: Stretch, wanted: int, budget: int
    ) -> tuple[list[asyncpg.Record], Stretch]:
        """The matches among the next rows that could match, and what is left beyond those rows."""
        if self._scans:
            positions, edge = await self._in_scans(pool, self._scans, left, budget // FINDINGS_PER_SCAN + 1)
        elif self._agents_rows:
            positions = [row[0] for row in await _run(pool, self._agents_rows, *left, budget)]
            edge = positions[-1] if len(positions) == budget else None
        else:
            width = budget * self._positions_per_row
            near, beyond = self._split(left, left.after + width if self._oldest_first else left.through - width + 1)
            return await _run(pool, self._walk, *near, wanted), beyond
        rows = await _run(pool, self._walk_among, *left, wanted, positions) if positions else []
        return rows, Stretch(0, 0) if edge is None else self._split(left, edge)[1]

    async def _in_scans(
        self, pool: asyncpg.Pool, search: "Search", left: Stretch, count: int
    ) -> tuple[list[int], int | None]:
        """The positions of the next scans' findings, and the last that those scans take up unless no more follow."""
        straddling = (await pool.fetch(statements.SCAN_AT, left.after))[0][0] if left.after else 0
        scans = await search.fetch(pool, max(straddling - 1, 0), left.through, count)
        positions = [position for at, size in scans for position in range(at + 1, at + size + 1)]
        if len(scans) < count:
            return positions, None
        at, size = scans[-1]
        return positions, at + size if self._oldest_first else at

    def _split(self, stretch: Stretch, edge: int) -> tuple[Stretch, Stretch]:
        """The part up to and including a position, in the order of the search, and the part beyond."""
        if self._oldest_first:
            return Stretch(stretch.after, edge), Stretch(edge, stretch.through)
        return Stretch(edge - 1, stretch.through), Stretch(stretch.after, edge - 1)


async def _run(pool: asyncpg.Pool, statement: Statement, *values: object) -> list[asyncpg.Record]:
    return await pool.fetch(statement.sql, *values, *statement.values)
