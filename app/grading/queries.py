"""Reading grades and records back."""

from functools import partial
from typing import Annotated, get_args
from uuid import UUID

from pydantic import Field
from sqlalchemy import ColumnElement, select

from app import clock
from app.findings.schemas import AgentName, ImplicationName, ScopeName, TypeName
from app.games.filters import GameFilters
from app.grading import record_book
from app.grading.schemas import FullRecord, Grade, GradeSource, Result
from app.grading.store import IS_CURRENT, sum_records
from app.grading.tables import graded_games, grades
from app.inputs import Moment, Name
from app.listing import AnyRow, matching, newest_first
from app.nfl.findings import Basis, RecordSource, Verdict
from app.nfl.stats import Share
from app.paging import MAX_LIMIT, AnyOf, Page, Paged, choice_of, page_of
from app.runtime import Runtime

_OF_GAMES = ("game_id", "season", "week")
_OF_CALLS = (*_OF_GAMES, "team", "player_id", "scope")
_OF_RULES = ("agent", "type", "implication", "basis", "source")


class CallFilters(GameFilters):
    agent: AnyOf[AgentName] = ()
    type: AnyOf[TypeName] = ()
    scope: AnyOf[ScopeName] = ()
    implication: AnyOf[ImplicationName] = ()
    player_id: AnyOf[Name] = ()
    min_confidence: Share | None = None
    basis: AnyOf[Annotated[str, *choice_of("basis", get_args(Basis))]] = ()


class GradeQuery(CallFilters, Paged):
    result: AnyOf[Annotated[str, *choice_of("result", get_args(Result))]] = ()
    source: AnyOf[Annotated[str, *choice_of("source", get_args(GradeSource))]] = ()
    scan_id: AnyOf[UUID] = ()
    since: Moment | None = None
    until: Moment | None = None
    revisions: bool = Field(False, description="Include the grades that a correction replaced.")


class RecordQuery(CallFilters, Paged):
    verdict: AnyOf[Annotated[str, *choice_of("verdict", get_args(Verdict))]] = ()
    source: AnyOf[Annotated[str, *choice_of("source", get_args(RecordSource))]] = ()
    limit: int = Field(MAX_LIMIT, ge=1, le=MAX_LIMIT)


def _of_calls(query: CallFilters) -> list[ColumnElement[bool]]:
    confident = [] if query.min_confidence is None else [grades.c.confidence >= query.min_confidence]
    return matching(grades, query, _OF_CALLS) + confident


async def list_grades(runtime: Runtime, query: GradeQuery) -> Page[Grade]:
    matches = _of_calls(query) + matching(grades, query, (*_OF_RULES, "result"))
    if not query.revisions:
        matches.append(IS_CURRENT)
    if query.scan_id:
        matches.append(grades.c.scan_id.in_([str(scan_id) for scan_id in query.scan_id]))
    if query.since:
        matches.append(grades.c.created_at >= query.since)
    if query.until:
        matches.append(grades.c.created_at < query.until)
    return await newest_first(runtime, select(grades).where(*matches), grades.c.id, query, _served)


def _served(row: AnyRow) -> Grade:
    return Grade(**row._mapping, provisional=clock.now() < row.final_at, reconstructed=row.source != "live")


async def list_records(runtime: Runtime, query: RecordQuery) -> Page[FullRecord]:
    """The install's own records, or the shipped ones until it has any. A filter on calls sums just those calls."""
    if _of_calls(query):
        calls = (query.min_confidence, *(getattr(query, name) for name in _OF_CALLS))
        found = await runtime.answers.get(record_book.TOPIC, calls, partial(_summed, runtime, query))
    else:
        found = await record_book.stored(runtime)
        if "shipped" in query.source or not found:
            found += record_book.shipped()
    wanted = [(name, values) for name in (*_OF_RULES, "verdict") if (values := getattr(query, name))]
    found = [record for record in found if all(getattr(record, name) in values for name, values in wanted)]
    return await page_of(runtime, found, query)


async def _summed(runtime: Runtime, query: RecordQuery) -> list[FullRecord]:
    async with runtime.engine.connect() as connection:
        return await sum_records(connection, _of_calls(query), matching(graded_games, query, _OF_GAMES))
