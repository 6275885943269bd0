"""Settles what each task of a plan means before any runs, so that a bad plan is refused whole and at once."""

import asyncio
from datetime import datetime

from app import clock
from app.collections import catalogue
from app.collections.directory import Directory
from app.collections.schemas import Kind, Plan, PlannedTask, Subject, Task
from app.errors import FieldError, InvalidInput
from app.games.library import Library
from app.games.schedule import (
    CLOCK_SKEW,
    Game,
    find_game,
    get_game,
    loaded_seasons,
    not_synced,
    require_loaded,
    schedule,
)
from app.runtime import Runtime
from app.scans.naming import named_game
from app.scans.schemas import ScanRequest
from app.sources.status import catalog

MAX_SEASONS = 8  # each is read from its snapshots


async def present(runtime: Runtime) -> datetime:
    """Now, or the last sync's time if its host's clock ran a little ahead."""
    now, sources = clock.now(), await runtime.part(catalog).get()
    return max([now, *(s.fetched_at for s in sources.values() if s.fetched_at and s.fetched_at <= now + CLOCK_SKEW)])


async def settle(runtime: Runtime, plan: Plan) -> list[PlannedTask]:
    planner = _Planner(runtime, await present(runtime))
    taken = {task.id for task in plan.tasks if task.id}
    planned: dict[str, PlannedTask] = {}
    problems: list[tuple[str, FieldError]] = []
    for number, task in enumerate(plan.tasks):
        task_id = task.id or next(name for n in range(number + 1, 10**6) if (name := f"d{n}") not in taken)
        taken.add(task_id)
        try:
            if task_id in planned:
                raise InvalidInput.at("id", f"{task_id!r} is the id of an earlier task; give each its own")
            planned[task_id] = await planner.task(task_id, task)
        except InvalidInput as error:
            problems += [(error.code, FieldError(f"tasks.{number}.{path}", reason)) for path, reason in error.fields]
    if problems:
        raise InvalidInput.of((field for _, field in problems), code=problems[0][0])
    return list(planned.values())


class _Planner:
    def __init__(self, runtime: Runtime, now: datetime) -> None:
        self._runtime, self._now = runtime, now
        self._seasons: set[int] = set()
        self._directories: dict[int, Directory] = {}

    async def task(self, task_id: str, task: Task) -> PlannedTask:
        kind: Kind = "player" if task.player or task.player_id else "team" if task.team else "game"
        metrics = catalogue.named(kind, task.metrics or ())
        moment = min(task.as_of or self._now, self._now)
        subject = await (self._game(task, moment) if kind == "game" else self._team_or_player(task, moment))
        as_of = moment if moment < self._now else None
        game = await get_game(self._runtime, subject.game_id) if subject.game_id else None
        metrics = metrics or catalogue.defaults_for(subject, game, moment)
        return PlannedTask(id=task_id, subject=subject, as_of=as_of, metrics=metrics)

    async def _require(self, season: int) -> None:
        await require_loaded(self._runtime, season)
        if len(self._seasons | {season}) > MAX_SEASONS:
            raise InvalidInput.at("season", f"a plan may cover at most {MAX_SEASONS} seasons; split it")
        self._seasons.add(season)

    async def _game(self, task: Task, moment: datetime) -> Subject:
        request = ScanRequest(game_id=task.game_id, matchup=task.matchup, season=task.season, week=task.week)
        field = "game_id" if task.game_id else "matchup"
        game = await find_game(self._runtime, named_game(request), moment, field=field)
        await self._require(game.season)
        name = f"{game.away_team} @ {game.home_team}"
        return Subject(kind="game", name=name, season=game.season, week=game.week, game_id=game.game_id)

    async def _team_or_player(self, task: Task, moment: datetime) -> Subject:
        known = await self._runtime.part(schedule).get()
        season = task.season or known.current_season(moment, await loaded_seasons(self._runtime))
        games = known.of_season(season)
        await self._require(season)
        subject = Subject(kind="team", name=task.team or "", season=season, week=None, game_id=None, team=task.team)
        if task.player or task.player_id:
            subject = await self._player(task, subject, moment)
        own = [game for game in games if subject.team in game.teams]
        game = next((g for g in own if g.week == task.week), None) if task.week else _next_game(own, moment)
        return subject.model_copy(update={"week": game.week if game else task.week, "game_id": game and game.game_id})

    async def _player(self, task: Task, subject: Subject, moment: datetime) -> Subject:
        if subject.season not in self._directories:
            season = await self._runtime.part(Library).season(subject.season)
            if season is None:
                raise not_synced(f"No players of {subject.season} are stored.", subject.season)
            self._directories[subject.season] = await asyncio.to_thread(Directory, season)
        directory = self._directories[subject.season]
        find = directory.by_id if task.player_id else directory.by_name
        player_id = await asyncio.to_thread(find, task.player_id or task.player or "", task.team)
        name, position = directory.described(player_id)
        team = directory.team_of(player_id, task.week, moment)
        return subject.model_copy(
            update={"kind": "player", "name": name, "player_id": player_id, "position": position, "team": team}
        )


def _next_game(games: list[Game], moment: datetime) -> Game | None:
    """In data that stopped mid-season, the first without a result."""
    upcoming = next((game for game in games if game.kickoff > moment), None)
    return upcoming or next((game for game in games if game.home_score is None), None)
