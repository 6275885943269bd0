"""Gathers a game's research packet and saves it."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from app import clock
from app.agents.registry import AGENTS
from app.board import official
from app.board.views import boards_of
from app.errors import Conflict
from app.forecasts.schemas import Forecast
from app.forecasts.service import forecast_game
from app.games.evidence import evidence_for, is_reconstructed
from app.games.schedule import Game
from app.grading import record_book
from app.lines.quotes import lines_of_game
from app.nfl.findings import Finding, Record, subject_of
from app.nfl.implications import Implication
from app.progress import Progress, silently
from app.reports import store
from app.reports.figures import figures_of
from app.reports.news import news_of
from app.reports.packet import Injured, Packet, PacketAlert, PacketFinding, PacketLine, Rostered
from app.runtime import Runtime
from app.scans.alerts import net_alerts
from app.scans.schemas import Scan, ScanRequest, ScanSummary
from app.scans.service import scan

if TYPE_CHECKING:
    from app.games.contexts import Contexts

RECENT_GAMES = 5
_GAME_COLUMNS = ("game_id", "points", "points_allowed", "attempts", "passing_yards", "carries", "rushing_yards")


async def gather(runtime: Runtime, game: Game, progress: Progress = silently) -> Packet:
    from app.games.library import Library  # polars

    reconstructed = is_reconstructed(game, clock.now())
    summary, findings = await _findings(runtime, game, reconstructed)
    forecast, no_forecast = await _forecast(runtime, game, progress)
    filled, as_of = await evidence_for(runtime, game, clock.now())
    recent = await asyncio.to_thread(_recent_games, await runtime.part(Library).contexts(game.season), game, as_of)
    news, news_gaps = await news_of(runtime.settings, game, filled.context, as_of, reconstructed=reconstructed)
    lines = await lines_of_game(runtime, game.game_id)
    ids = {finding.id: f"F{number}" for number, finding in enumerate(findings, 1)}

    gaps = [*summary.gaps, *([*forecast.gaps, *forecast.warnings] if forecast else []), *no_forecast, *news_gaps]
    gaps += [f"no recent games for {team}" for team in game.teams if team not in recent]
    if not any(subject and subject not in game.teams for subject, _ in lines):
        gaps.append("lines: none for players" if lines else "lines: none for this game")
    hindsight = ["the rules' records are today's, and may count this game and later ones"] * reconstructed
    packet = Packet(
        **{name: getattr(game, name) for name in ("game_id", "season", "week", "away_team", "home_team", "kickoff")},
        id=uuid4(),
        as_of=as_of,
        created_at=clock.now(),
        reconstructed=is_reconstructed(game, clock.now()),
        scan_id=summary.id,
        snapshots=dict(filled.snapshots),
        recent_games=recent,
        rosters=[
            Rostered(player_id=player.player_id, name=player.name, team=team, position=player.position)
            for team in game.teams
            for player in filled.rosters[team]
            if player.player_id
        ],
        injuries=[Injured.model_validate(line) for line in summary.injury_report],
        news=news,
        weather=filled.context.weather,
        lines=[PacketLine(subject=subject, stat=stat, line=q["line"]) for (subject, stat), q in sorted(lines.items())],
        findings=[
            PacketFinding(
                id=ids[f.id],
                finding_id=f.id,
                agent=f.agent,
                type=f.type,
                text=f.comparison_context,
                confidence=f.confidence,
            )
            for f in findings
        ],
        alerts=list(_alerts(findings, ids, await runtime.part(record_book.shown).get())),
        implications={f.agent: _valid_for(f.agent) for f in findings},
        forecast=figures_of(forecast) if forecast else None,
        gaps=list(dict.fromkeys(gaps)),
        assumptions=summary.assumptions + hindsight,
    )
    await store.add_packet(runtime, packet)
    return packet


async def _findings(runtime: Runtime, game: Game, reconstructed: bool) -> tuple[ScanSummary, Sequence[Finding]]:
    """The official board's. A reconstruction makes a scan of its own, and so adds nothing to the rules' records."""
    if not reconstructed:
        await official.rescan(runtime, game)
        (board,) = await boards_of(runtime, [game])
        if board.scan:
            return board.scan, board.findings
    made = Scan.model_validate_json((await scan(runtime, ScanRequest(game_id=game.game_id))).json)
    return made, made.findings


async def _forecast(runtime: Runtime, game: Game, progress: Progress) -> tuple[Forecast | None, list[str]]:
    try:
        return (await forecast_game(runtime, game, progress=progress)).forecast, []
    except Conflict as error:
        if error.code != "too_little_history":
            raise
        return None, [f"forecast: {error.detail}"]


def _recent_games(contexts: "Contexts", game: Game, as_of: datetime) -> dict[str, list[dict[str, Any]]]:
    from app.games.contexts import AFTER_THE_SEASON  # polars

    recent: dict[str, list[dict[str, Any]]] = {}
    for results, week in ((contexts.results, game.week), (contexts.last_results, AFTER_THE_SEASON)):
        rows = results.before(week, results.cut(week, as_of))[1].reverse().to_dicts() if results else []
        for row in rows:
            if row["team"] in game.teams and len(own := recent.setdefault(row["team"], [])) < RECENT_GAMES:
                own.append({name: row[name] for name in _GAME_COLUMNS})
    return recent


def _valid_for(agent: str) -> list[Implication]:
    return list(dict.fromkeys(name for rule in AGENTS[agent].rules for name in rule.implications))


def _alerts(
    findings: Sequence[Finding], ids: Mapping[str, str], records: Mapping[str, Record]
) -> Iterator[PacketAlert]:
    for alert in net_alerts(findings, records):
        ahead, behind = (alert.under, alert.over) if alert.lean == "under" else (alert.over, alert.under)
        name = Implication(ahead[0].implication)
        yield PacketAlert(
            implication=name,
            subject=subject_of({"name": name, "team": alert.team, "player": None, "player_id": alert.player_id}),
            supported_by=[ids[reason.finding_id] for reason in ahead],
            opposed_by=[ids[reason.finding_id] for reason in behind],
            is_split=alert.lean == "split",
            records={ids[reason.finding_id]: reason.record for reason in (*ahead, *behind) if reason.record},
        )
