"""Registers matches, runs their checkpoints and takes their results."""

import asyncio
from collections.abc import Sequence
from datetime import timedelta
from typing import TYPE_CHECKING
from uuid import UUID

from sqlalchemy import update

from app import clock
from app.errors import Conflict, InvalidInput
from app.inputs import read_fields
from app.jobs.queue import enqueue
from app.paging import Page
from app.runtime import Runtime
from app.soccer import chain, feeds, store
from app.soccer.given import CheckpointName, CheckpointRequest, FinalScore, MatchInputs, overlaid
from app.soccer.library import Library
from app.soccer.reasoning import rules
from app.soccer.reasoning.learning import known_at
from app.soccer.schemas import SoccerMatch, SoccerMatchQuery, SoccerMatchRequest, SoccerResult, StoredTrace
from app.soccer.tables import matches
from app.soccer.traces import AGENT, MARKET_READER, AgentTrace, Lesson, MatchReflection

if TYPE_CHECKING:
    from app.soccer.replay import Replayed

PREPARE, PRE_MATCH = "soccer_prepare", "soccer_pre_match"
LEADS = {PREPARE: timedelta(hours=24), PRE_MATCH: timedelta(minutes=30)}
LONGEST_MATCH = timedelta(hours=3)
MAX_AGENT_TRACES = 80  # for one match


def _is_hindsight(match: SoccerMatch, checkpoint: CheckpointName) -> bool:
    deadline = match.kickoff if checkpoint == "pre_match" else match.kickoff + LONGEST_MATCH
    return clock.is_replaying() or clock.now() > deadline


def _must_be_open(match: SoccerMatch) -> None:
    if match.result:
        raise Conflict("This match already has its result.", code="match_over")


async def register(runtime: Runtime, request: SoccerMatchRequest) -> SoccerMatch:
    forecaster = await runtime.part(Library).forecaster()
    fixture = forecaster.named(request)
    day = forecaster.day_of(fixture)
    await asyncio.to_thread(forecaster.fitter.for_year, day.year)  # now, so that no checkpoint waits for it
    async with runtime.engine.begin() as connection:
        match_id, is_new = await store.add_match(connection, fixture, day, request.inputs)
        if not is_new:
            raise Conflict(f"This match is already registered, as {match_id}.", code="match_exists")
        for name, lead in LEADS.items() if fixture.kickoff > clock.now() else ():
            payload = {"match_id": str(match_id)}
            await enqueue(connection, name, payload, key=f"{name} {match_id}", run_at=fixture.kickoff - lead)
        return await store.read_match(connection, match_id)


async def list_matches(runtime: Runtime, query: SoccerMatchQuery) -> Page[SoccerMatch]:
    teams = []
    for name in query.team:
        try:
            teams.append((await runtime.part(Library).forecaster()).history.teams.resolve(name))
        except ValueError as error:
            raise InvalidInput.at("team", str(error), code="unknown_team") from None
    return await store.list_matches(runtime, query, teams)


async def set_inputs(runtime: Runtime, match_id: UUID, inputs: MatchInputs) -> SoccerMatch:
    async with runtime.engine.begin() as connection:
        match = await store.read_match(connection, match_id, lock=True)
        _must_be_open(match)
        rules.check_turn(match, match.checkpoints, "pre_match")
        given = inputs.model_dump(mode="json", exclude_unset=True)
        await connection.execute(update(matches).where(matches.c.id == match_id).values(inputs=given))
    return match.model_copy(update={"inputs": inputs})


async def run_checkpoint(runtime: Runtime, match_id: UUID, posted: CheckpointRequest) -> bytes:
    match, name = await store.get_match(runtime, match_id), posted.checkpoint
    _must_be_open(match)
    rules.check_turn(match, match.checkpoints, name)
    forecaster = await runtime.part(Library).forecaster()
    sourced, faults = await feeds.fetched(runtime.settings, forecaster.history.teams, match, name)

    async with runtime.engine.begin() as connection:
        match = await store.read_match(connection, match_id, lock=True)
        _must_be_open(match)
        earlier, others = await store.read_traces(connection, match_id)
        given = read_fields(CheckpointRequest, overlaid({} if earlier else match.inputs, sourced, posted))
        given.feed_down |= bool(earlier and faults and not given.score)
        reconstructed = _is_hindsight(match, name) or any(each.reconstructed for each in earlier)
        memory = runtime.part(store.Memory)
        finished = [
            each for each in await memory.finished(connection) if reconstructed or not each.lesson.reconstructed
        ]
        trace, reader = await asyncio.to_thread(
            lambda: memory.knowing(forecaster, finished).checkpoint(
                match,
                given,
                earlier,
                others=[each for each in others if each.checkpoint == "pre_match"],
                lessons=known_at((each.lesson for each in finished), match.kickoff, reconstructed=reconstructed),
                faults=faults,
            )
        )
        if reader:
            await chain.append(connection, match_id, reader, reconstructed=reconstructed)
        return await chain.append(connection, match_id, trace, reconstructed=reconstructed)


async def post_trace(runtime: Runtime, match_id: UUID, trace: AgentTrace) -> bytes:
    if trace.agent.lower() in (AGENT, MARKET_READER):
        raise InvalidInput.at("agent", f"{trace.agent} is one of Pressbox's own; choose another name")
    async with runtime.engine.begin() as connection:
        match = await store.read_match(connection, match_id, lock=True)
        _must_be_open(match)
        _, others = await store.read_traces(connection, match_id)
        if any((each.agent, each.checkpoint) == (trace.agent, trace.checkpoint) for each in others):
            raise Conflict(f"{trace.agent} already has a {trace.checkpoint} trace, which stands.", code="trace_exists")
        if len(others) >= MAX_AGENT_TRACES:
            raise Conflict(f"A match takes at most {MAX_AGENT_TRACES} traces of other agents.", code="too_many_traces")
        return await chain.append(connection, match_id, trace, reconstructed=_is_hindsight(match, trace.checkpoint))


async def post_result(runtime: Runtime, match_id: UUID, final: FinalScore) -> tuple[SoccerResult, bool]:
    """The result with its reflection, and whether it is new. The same result may be posted again."""
    async with runtime.engine.begin() as connection:
        match = await store.read_match(connection, match_id, lock=True)
        if match.result and match.result.model_dump(exclude={"reflection"}) == final.model_dump():
            return match.result, False
        _must_be_open(match)
        own, _ = await store.read_traces(connection, match_id)
        rules.check_result(match, final, own)
        finished = await runtime.part(store.Memory).finished(connection)
        reflected = await asyncio.to_thread(_reflect, match, own, final, finished) if own else None
        await store.add_result(connection, match_id, final, reflected)
    return SoccerResult(**dict(final), reflection=reflected[0] if reflected else None), True


def _reflect(
    match: SoccerMatch, own: Sequence[StoredTrace], final: FinalScore, finished: Sequence[store.Finished]
) -> tuple[MatchReflection, Lesson]:
    from app.soccer.reasoning.reflection import reflect

    reconstructed = any(each.reconstructed for each in own)
    # Matches that ended beside this one count too, so that each adjustment starts where the last left off.
    lessons = known_at((each.lesson for each in finished), match.kickoff + LONGEST_MATCH, reconstructed=reconstructed)
    return reflect(match, own, final, lessons, reconstructed=reconstructed)


async def keep_replay(runtime: Runtime, played: Sequence["Replayed"]) -> int:
    """Stores those of a replay's matches that are not registered, as reconstructed, and counts them."""
    kept = 0
    async with runtime.engine.begin() as connection:
        for each in played:
            match_id, is_new = await store.add_match(connection, each.row.fixture, each.traces[0].date, MatchInputs())
            if is_new:
                kept += 1
                if each.reader:
                    await chain.append(connection, match_id, each.reader, reconstructed=True)
                for trace in each.traces:
                    await chain.append(connection, match_id, trace, reconstructed=True)
                if each.row.final:
                    await store.add_result(connection, match_id, each.row.final, each.reflected)
    return kept
