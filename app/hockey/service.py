"""Answering a manager's question, and testing the answers of a past season."""

import asyncio
from datetime import date, timedelta
from uuid import uuid4

from app import clock
from app.hockey import backtest
from app.hockey.asking import BreakoutRequest
from app.hockey.collection import collect
from app.hockey.grades import grade, records
from app.hockey.league import LONGEST_BREAK, League
from app.hockey.library import Library
from app.hockey.ranking import rank
from app.hockey.runs import store_run
from app.hockey.schemas import Backtest, Gap, Ranking
from app.hockey.vocabulary import season_of, today
from app.progress import Progress
from app.runtime import Runtime


async def breakouts(runtime: Runtime, question: BreakoutRequest) -> tuple[Ranking, bytes]:
    """Rank and store. Gives the ranking, and its JSON."""
    library = runtime.part(Library)
    as_of, notes = (question.as_of, []) if question.as_of else _default_date(await library.league())
    outlook = await library.outlook(as_of)
    market, record = await asyncio.gather(collect(runtime.settings, question, as_of), records(runtime, as_of))
    ranked = await asyncio.to_thread(rank, outlook, market, question)
    ranking = Ranking(
        id=str(uuid4()),
        as_of=as_of,
        created_at=clock.now(),
        reconstructed=as_of < today() or clock.is_replaying(),
        sort=question.sort,
        positions=question.position,
        ownership_threshold=question.ownership_threshold,
        skip_top_scorers=question.skip_top_scorers,
        personality=question.personality,
        partial=market.partial,
        gaps=[*notes, *outlook.gaps, *market.gaps],
        model=outlook.fit,
        records=record,
        **ranked._asdict(),
    )
    body = (await asyncio.to_thread(ranking.model_dump_json)).encode()
    if await store_run(runtime, ranking, body):
        await grade(runtime, only=as_of)
    return ranking, body


def _default_date(league: League) -> tuple[date, list[Gap]]:
    if today() - league.last_day <= LONGEST_BREAK:
        return today(), []
    reason = f"No game is stored after {league.last_day}, so this is the ranking of the next morning."
    return league.last_day + timedelta(days=1), [Gap(field="as_of", reason=reason)]


async def run_backtest(runtime: Runtime, season: int | None, progress: Progress) -> Backtest:
    """By default of the latest season. It stores nothing."""
    league = await runtime.part(Library).league()
    season = season or season_of(league.last_day)
    days, replayed = backtest.mondays(league, season), {}
    for monday in days:
        replayed[monday] = await asyncio.to_thread(backtest.replay, league, monday)
        await progress(len(replayed), len(days), str(monday))
    return backtest.summarize(season, replayed)
