"""Finds the scans or findings that match some filters, in order of position, at a cost that history does not raise.

There are two ways. Walking the rows is quick when matches lie close together, and looking up each matching facet is
quick when those are few. Neither is known beforehand, so they take turns on a growing budget until one finishes.
"""

import asyncpg

from app.agents.registry import AGENTS
from app.findings import statements
from app.findings.schemas import ScanFilters
from app.findings.statements import Statement, Table
from app.findings.stretches import Era, Stretch, eras

END = 2**62
# A budget is in rows walked.
FIRST_BUDGET_PER_ROW = 3
LEAST_BUDGET = 200
MOST_GROWTH = 8
FACETS_PER_ROW = 2  # it buys more look-ups than rows, because they are sure to end the search
LISTING_GROWTH = 5  # listing facets has a cost of its own, which a walk that is nearly done cannot repay
FINDINGS_PER_SCAN = 20
SAMPLED_FACETS = 5
_COLUMNS = {"findings": "position, head, facet_id", "scans": "position, summary, finding_count"}
_OF_A_GAME = frozenset(("season", "week", "origin", "team"))  # a finding passes these only if its scan does
_AGENT_OF = {rule.type: agent.name for agent in AGENTS.values() for rule in agent.rules}


class Search:
    def __init__(self, table: Table, filters: ScanFilters, *, oldest_first: bool, columns: str | None = None) -> None:
        given = {name: value for name, value in filters if value is not False and value not in (None, ())}
        on_facet, order = given.keys() & statements.ON_FACET.keys(), "asc" if oldest_first else "desc"
        columns = columns or _COLUMNS[table]
        self._table, self._given = table, given
        self._oldest_first, self._times = oldest_first, (filters.since, filters.until)
        self._may_be_common = len(on_facet) == 1 and on_facet.isdisjoint(("game_id", "player_id", "type"))
        self._walk = statements.walk(table, columns, given, order)
        self._walk_among = statements.walk(table, columns, given, order, among=True)
        self._by_facet = statements.by_facet(table, columns, given, order)

        self._outright = self._walk if not on_facet or given.keys() & statements.LISTED.keys() else None
        self._agents_rows: Statement | None = None
        if agents := given.get("agent") or {_AGENT_OF[name] for name in given.get("type", ())}:
            self._agents_rows = statements.by_agent(None, agents, {}, order)
            if on_facet == {"agent"} and not self._outright:
                self._outright = statements.by_agent(columns, agents, given, order)
        self._scans: Search | None = None
        if table == "findings" and (of_a_game := {name: given[name] for name in on_facet & _OF_A_GAME}):
            games = ScanFilters.model_construct(**of_a_game)
            self._scans = Search("scans", games, oldest_first=oldest_first, columns="position, finding_count")

    async def fetch(self, pool: asyncpg.Pool, after: int, through: int, limit: int) -> list[asyncpg.Record]:
        """The first rows that match, of those after one position and up to another."""
        stretch, budget = Stretch(after, through), _first_budget(limit)
        if any(self._times):
            first, last = (await pool.fetch(statements.SPAN, *self._times))[0]
            stretch = stretch.within(Stretch(first or 0, last or 0))
        if self._outright or stretch.width <= budget:
            return await _run(pool, self._outright or self._walk, *stretch, limit)

        # Their ends also keep later statements to the history that this one saw.
        spans, wanted = await pool.fetch(statements.SEASON_SPANS), self._given.get("season")
        seasons = {season: Stretch(*span) for season, *span in spans if not wanted or season in wanted}
        rows: list[asyncpg.Record] = []
        for is_far, era in enumerate(eras(seasons, stretch, oldest_first=self._oldest_first)):
            rows += await self._race(pool, era, limit - len(rows), budget * MOST_GROWTH**is_far, is_rare=bool(is_far))
            if len(rows) == limit:
                break
        return rows

    async def _race(
        self, pool: asyncpg.Pool, era: Era, limit: int, budget: int, *, is_rare: bool = False
    ) -> list[asyncpg.Record]:
        left, rows, spent = era.stretch, list[asyncpg.Record](), 0
        listing_at = budget * LISTING_GROWTH if self._may_be_common and not is_rare else budget
        while (wanted := limit - len(rows)) and left.width:
            if budget >= listing_at:
                most = budget * FACETS_PER_ROW
                given = self._given | {"season": era.seasons} if era.seasons else self._given
                ((facets,),) = await _run(pool, statements.matching_facets(self._table, given), most + 1)
                if not facets:
                    return rows
                if len(facets) <= most:
                    return rows + await _run(pool, self._by_facet, *left, wanted, facets, _sample(facets))
                listing_at = budget * LISTING_GROWTH
            found, left = await self._walk_on(pool, Era(left, era.seasons), wanted, budget)
            rows, spent = rows + found, spent + budget
            # Half as much again as the rest should take, to judge by the matches so far.
            needed = 3 * spent * (limit - len(rows)) // (2 * len(rows)) if rows else END
            budget = max(min(needed, budget * MOST_GROWTH), budget)
        return rows

    async def _walk_on(
        self, pool: asyncpg.Pool, era: Era, wanted: int, budget: int
    ) -> tuple[list[asyncpg.Record], Stretch]:
        """The matches among the next rows that could match, and what is left beyond those rows."""
        left, oldest_first = era.stretch, self._oldest_first
        if self._scans:
            count = budget // FINDINGS_PER_SCAN + 1
            straddling = (await pool.fetch(statements.SCAN_AT, left.after))[0][0] if left.after else 0
            of_scans = Era(Stretch(max(straddling - 1, 0), left.through), era.seasons)
            scans = await self._scans._race(pool, of_scans, count, _first_budget(count))
            positions = [position for at, size in scans for position in range(at, at + size + 1)]
            is_last = len(scans) < count
        elif self._agents_rows:
            positions = [row[0] for row in await _run(pool, self._agents_rows, *left, budget)]
            is_last = len(positions) < budget
        else:
            width = budget * FINDINGS_PER_SCAN if self._table == "scans" else budget
            cut = left.after + width if oldest_first else left.through - width
            near, beyond = left.split(cut, oldest_first=oldest_first)
            return await _run(pool, self._walk, *near, wanted), beyond
        rows = await _run(pool, self._walk_among, *left, wanted, positions) if positions else []
        if is_last:
            return rows, Stretch(0, 0)
        return rows, left.split(max(positions) if oldest_first else min(positions) - 1, oldest_first=oldest_first)[1]


def _first_budget(limit: int) -> int:
    return max(limit * FIRST_BUDGET_PER_ROW, LEAST_BUDGET)


def _sample(facets: list[int]) -> set[int]:
    """They are listed much as they were stored, so an even spread has one near any place in history."""
    return {facets[(len(facets) - 1) * step // (SAMPLED_FACETS - 1)] for step in range(SAMPLED_FACETS)}


async def _run(pool: asyncpg.Pool, statement: Statement, *values: object) -> list[asyncpg.Record]:
    return await pool.fetch(statement.sql, *values, *statement.values)
