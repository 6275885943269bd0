"""Grades each official board once its game is over, and again whenever what it was graded on changes."""

import asyncio
from collections import defaultdict
from datetime import datetime
from hashlib import sha256
from typing import TYPE_CHECKING, Any, NamedTuple

from pydantic_core import to_json
from sqlalchemy import select

from app import clock
from app.agents.registry import read_finding
from app.board.tables import boards
from app.findings.service import served_at
from app.findings.tables import scans
from app.games.conditions import RECORDED_WEATHER
from app.games.schedule import GAME_LENGTH, Game, schedule
from app.grading.schemas import GradeSource
from app.grading.store import GradedGame, store_grades
from app.grading.tables import graded_games
from app.lines.quotes import Lines, last_pregame_lines
from app.runtime import Runtime
from app.scans.schemas import ScanSummary
from app.sources.status import catalog, results_version

if TYPE_CHECKING:
    from app.grading.settle import Settler


class _Due(NamedTuple):
    game: Game
    source: GradeSource
    board: Any
    lines: Lines
    fingerprint: bytes


async def settler_for(runtime: Runtime, season: int) -> "Settler":
    from app.games.library import Library
    from app.grading.settle import Settler

    contexts = await runtime.part(Library).contexts(season)
    return await asyncio.to_thread(lambda: Settler(*contexts.final_with_last_season()))


async def grade_boards(runtime: Runtime) -> int:
    """Gives the number of grades added."""
    graded = []
    for season, due in (await _boards_due(runtime)).items():
        settler, known = await settler_for(runtime, season), await runtime.part(schedule).get()
        for game, source, board, lines, fingerprint in due:
            is_scheduled = game.game_id in known.by_id
            if is_scheduled and not settler.is_over(game):
                continue
            # A game that left the schedule has had its board emptied; its last scan's calls are void.
            positions = (
                board.positions if is_scheduled else [board.position + n + 1 for n in range(board.finding_count)]
            )
            findings = [read_finding(entry.json) for entry in reversed(await served_at(runtime, positions))]
            recorded = RECORDED_WEATHER in ScanSummary.model_validate_json(board.summary).assumptions
            grades, base_counts = settler.grade(game, findings, lines, source, recorded_weather=recorded)
            graded.append(GradedGame(game, source, grades, base_counts, fingerprint))
    return await store_grades(runtime, graded)


async def _boards_due(runtime: Runtime) -> dict[int, list[_Due]]:
    known, sources, now = await runtime.part(schedule).get(), await runtime.part(catalog).get(), clock.now()
    query = select(boards, *scans.c["position", "finding_count", "summary"]).join(scans, scans.c.id == boards.c.scan_id)
    async with runtime.engine.connect() as connection:
        rows = (await connection.execute(query.where(boards.c.reconstructed) if clock.is_replaying() else query)).all()
        done = {(row.game_id, row.source): row.fingerprint for row in await connection.execute(select(graded_games))}
    over = [(game, row) for row in rows if _has_ended(game := known.by_id.get(row.game_id) or _dropped(row), now)]
    due: defaultdict[int, list[_Due]] = defaultdict(list)
    source: GradeSource
    for source in ("live", "reconstructed"):
        own = [(game, row) for game, row in over if row.reconstructed == (source != "live")]
        lines = await last_pregame_lines(runtime, [game.game_id for game, _ in own], live_only=source == "live")
        for game, row in own:
            quotes = lines.get(game.game_id, {})
            basis = [game, row.positions, sorted(quotes.items()), results_version(sources, game.season)]
            fingerprint = sha256(to_json(basis)).digest()
            if done.get((game.game_id, source)) != fingerprint:
                due[game.season].append(_Due(game, source, row, quotes, fingerprint))
    return due


def _has_ended(game: Game, now: datetime) -> bool:
    return now >= game.kickoff + GAME_LENGTH or (game.home_score is not None and not clock.is_replaying())


def _dropped(board: Any) -> Game:
    scan = ScanSummary.model_validate_json(board.summary)
    known = {"game_id": board.game_id, "kickoff": board.as_of}
    known |= {name: getattr(scan, name) for name in ("season", "week", "away_team", "home_team")}
    return Game._make(known.get(name) for name in Game._fields)
