"""Making and reading forecasts. Routes, commands, jobs, the dashboard and reports all come here."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, NamedTuple
from uuid import uuid4

from cachetools import LRUCache
from pydantic import Field

from app import clock
from app.errors import FieldError, InvalidInput
from app.forecasts import store
from app.forecasts.models import Models
from app.forecasts.schemas import Forecast, ModelVersion, Projection
from app.forecasts.store import Stored
from app.games.evidence import Evidence, evidence_for, is_reconstructed
from app.games.filled import Filled, overlay
from app.games.notes import read_notes
from app.games.schedule import Game
from app.inputs import Moment, Strict, take_unknown_fields
from app.nfl.context import ByTeam, InjuryEntry, Notes
from app.nfl.injury_lines import Status
from app.nfl.injury_report import TeamInjuries
from app.progress import Progress, silently
from app.runtime import Runtime
from app.sources.status import read_sources

if TYPE_CHECKING:
    from app.forecasts.training import Memo
    from app.games.library import Catalog

MAX_PROJECTIONS_HELD = 20
FEW_GAMES = 800  # about three seasons, below which forecasts are measurably worse
_ABOUT_RULES = ("no free source has", "pass_block_win_rate_rank", "ranks, usage and pace")  # a scan's concerns


class ForecastRequest(Strict):
    """With either field the forecast is unofficial: it is kept, but is no version and is never graded."""

    injuries: ByTeam[Annotated[list[InjuryEntry], Field(max_length=200)]] | None = Field(
        None, description="What if: these outrank the stored report, player by player."
    )
    as_of: Moment | None = Field(None, description="Use stored data as it stood at this time.")


class Projected(NamedTuple):
    projection: Projection
    model: ModelVersion


async def forecast_game(
    runtime: Runtime, game: Game, request: ForecastRequest | None = None, progress: Progress = silently
) -> Stored:
    """The official forecast brought up to date, or an unofficial one. It fits a model first if none is stored."""
    if request is None or not (request.as_of or any((request.injuries or {}).values())):
        return (await forecast_games(runtime, [game], progress))[0]
    sources, now = await read_sources(runtime), clock.now()
    as_of = request.as_of if request.as_of and request.as_of < now else None  # a time to come sees all that is stored
    evidence = await evidence_for(runtime, game, now, as_of, sources=sources)
    supposed = Notes(injuries=request.injuries)
    warnings = take_unknown_fields(supposed.parts())
    what_if = _as_read(game, evidence, supposed)
    evidence = evidence._replace(filled=overlay(evidence.filled, supposed))
    (projected,) = await project_games(runtime, [(game, evidence)], sources, progress)
    forecast = _forecast(game, evidence, projected, now)
    forecast.official, forecast.what_if, forecast.warnings = False, what_if or None, forecast.warnings + warnings
    return await store.add(runtime, game, forecast)


async def forecast_games(runtime: Runtime, games: Sequence[Game], progress: Progress = silently) -> list[Stored]:
    """Each game's official forecast, with a version added where the evidence has changed it.

    Once a game with a live forecast has kicked off, its last pregame version stands.
    """
    now = clock.now()
    found = await store.current(runtime, (g.game_id for g in games if is_reconstructed(g, now)), live_only=True)
    sources, cases = await read_sources(runtime), []
    for game in games:
        if game.game_id not in found:
            async with runtime.engine.connect() as connection:  # past the caches, which can lag another process
                notes = await read_notes(connection, game)
            cases.append((game, await evidence_for(runtime, game, now, sources=sources, notes=notes)))
    for (game, evidence), projected in zip(cases, await project_games(runtime, cases, sources, progress), strict=True):
        found[game.game_id] = await store.add(runtime, game, _forecast(game, evidence, projected, now))
    return [found[game.game_id] for game in games]


async def current_forecasts(runtime: Runtime, game_ids: Iterable[str]) -> dict[str, Forecast]:
    """The standing official version of each game that has one. It makes none, so it is quick."""
    return {game_id: stored.forecast for game_id, stored in (await store.current(runtime, game_ids)).items()}


async def project_games(
    runtime: Runtime,
    cases: Sequence[tuple[Game, Evidence]],
    sources: "Catalog",
    progress: Progress = silently,
    memo: "Memo | None" = None,
) -> list[Projected]:
    """Checked projections, each by a model fitted on earlier games. Live forecasts and backtests both come here."""
    from app.forecasts.seasons import forecaster_for  # polars

    recent, found = runtime.part(_recent), {}
    due: defaultdict[tuple[int, int], list[tuple[Game, Evidence]]] = defaultdict(list)
    models = {}
    for game, evidence in cases:
        loaded = await runtime.part(Models).get(game, evidence.as_of, sources, progress, memo)
        filled, last = recent.get(game, (None, None))
        if last and (filled, last.model) == (evidence.filled, loaded.version):
            found[game] = last
        else:
            models[loaded.version.id] = loaded
            due[game.season, loaded.version.id].append((game, evidence))
    for (season, model_id), own in due.items():
        forecaster, (version, model) = await forecaster_for(runtime, season, sources), models[model_id]
        async with runtime.part(_turn):
            made = await asyncio.to_thread(forecaster.project, model, own)
        for (game, evidence), projection in zip(own, made, strict=True):
            found[game] = Projected(projection, version)
            recent[game] = evidence.filled, found[game]
    return [found[game] for game, _ in cases]


def _recent(_: Runtime) -> LRUCache[Game, tuple[Filled, Projected]]:
    """Each game's last projection and the evidence for it, so that pricing many lines makes one forecast."""
    return LRUCache(MAX_PROJECTIONS_HELD)


def _turn(_: Runtime) -> asyncio.Lock:
    """One batch at a time, so that many requests for forecasts cannot take every thread."""
    return asyncio.Lock()


def _as_read(game: Game, evidence: Evidence, supposed: Notes) -> dict[str, list[str]]:
    """A what-if that names nobody, or no status, would quietly be the ordinary forecast. So it is refused."""
    supposed.check_teams(*game.teams)
    read, problems = {}, []
    for team, entries in (supposed.injuries or {}).items():
        roster = evidence.filled.rosters[team]
        lines, ids = TeamInjuries(team, entries, roster).lines, {player.player_id for player in roster}
        for line in lines:
            if line["player_id"] not in ids:
                problems.append(FieldError(f"injuries.{team}", f"{line['line']!r} names no one player of {team}'s"))
            elif line["status"] is Status.UNKNOWN:
                problems.append(FieldError(f"injuries.{team}", f"{line['line']!r} gives no status, such as OUT"))
        read[team] = [f"{line['player']}: {line['status'].value}" for line in lines]
    if problems:
        raise InvalidInput.of(problems)
    return read


def _forecast(game: Game, evidence: Evidence, projected: Projected, now: datetime) -> Forecast:
    (projection, model), filled = projected, evidence.filled
    gaps = [gap for gap in filled.gaps if not gap.startswith(_ABOUT_RULES)]
    gaps += [f"no injury report for {team}" for team in filled.context.no_injury_report or ()]
    passers = {player.team for player in projection.players if player.position == "QB"}
    gaps += [f"no quarterback is known to be available for {team}" for team in game.teams if team not in passers]
    warnings = []
    if missing := [n for n in ("margin", "total") if getattr(projection.market, n, None) is None]:
        warnings.append(f"Made without game lines: the model's own {' and '.join(missing)} stood in for them.")
    if model.games < FEW_GAMES:
        command = f"pressbox sync --seasons {game.season - 6}-{game.season}"
        warnings.append(f"The model was fitted on only {model.games} games. `{command}` makes it more accurate.")
    return Forecast(
        **dict(projection),
        **{name: getattr(game, name) for name in ("game_id", "season", "week", "home_team", "away_team", "kickoff")},
        id=uuid4(),
        version=None,
        official=True,
        reconstructed=is_reconstructed(game, now),
        created_at=now,
        as_of=evidence.as_of,
        model=model,
        snapshots=dict(filled.snapshots),
        what_if=None,
        gaps=gaps,
        assumptions=[each for each in filled.assumptions if not each.startswith(_ABOUT_RULES)],
        warnings=warnings,
    )
