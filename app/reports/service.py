"""Making reports. Routes, commands, jobs and the dashboard all come here."""

from uuid import UUID

from app.auth import tokens
from app.auth.tokens import Permit
from app.games.schedule import Game, get_game, require_loaded
from app.jobs.kinds import Job, Run
from app.jobs.queue import enqueue
from app.progress import Progress, silently
from app.reports import prompt, runs, store, writer
from app.reports.gather import gather
from app.reports.publish import publish
from app.reports.research import check_ready, research
from app.reports.schemas import CODE, Report, ReportEvidence, ReportRun, ReportToken
from app.runtime import Runtime
from app.settings import MAX_REPORT_TIMEOUT_S


def _author(runtime: Runtime, use_model: bool) -> str:
    if not (use_model and runtime.settings.report_model):
        return CODE
    check_ready(runtime.settings)
    return f"model:{runtime.settings.report_model.partition(':')[2]}"


async def _check_possible(runtime: Runtime, game: Game, use_model: bool) -> None:
    _author(runtime, use_model)
    await require_loaded(runtime, game.season)


async def start_run(runtime: Runtime, game: Game, *, use_model: bool = True) -> ReportRun:
    """For a worker to make. A like request that has yet to start answers this one too."""
    await _check_possible(runtime, game, use_model)
    payload, key = (
        {"game_id": game.game_id, "use_model": use_model},
        f"report {game.game_id}{' by code' * (not use_model)}",
    )
    async with runtime.engine.begin() as connection:
        run_id = UUID(await enqueue(connection, REPORT.name, payload, key=key))
        await runs.open_run(connection, run_id, game.game_id)
    return await runs.get_run(runtime, run_id)


async def report_now(runtime: Runtime, game: Game, *, use_model: bool = True, progress: Progress = silently) -> Report:
    """In this process and with its settings, and so with one start only."""
    await _check_possible(runtime, game, use_model)
    async with runs.command_run(runtime, game.game_id) as run_id:
        return await _make(runtime, run_id, game, use_model, progress)


async def _make(runtime: Runtime, run_id: UUID, game: Game, use_model: bool, progress: Progress) -> Report:
    run = await runs.get_run(runtime, run_id)
    if run.report_id:  # its worker died between publishing and saying so
        return await store.by_id(runtime, run.report_id)
    author = _author(runtime, use_model)
    await runs.note(runtime, run_id, starts=run.starts + 1, author=author)
    packet = await gather(runtime, game, progress)
    await runs.note(runtime, run_id, packet_id=packet.id)
    if author == CODE:
        draft = writer.write(packet).model_dump_json().encode()
    else:
        draft = await research(runtime, run_id, packet, progress)
    token, _ = await tokens.issue(runtime, Permit(packet.id, author, run_id))
    return await publish(runtime, token, draft)


async def invite(runtime: Runtime, game: Game, agent: str) -> ReportToken:
    """All that an outside agent needs."""
    packet = await gather(runtime, game)
    token, expires_at = await tokens.issue(runtime, Permit(packet.id, f"outside:{agent}"))
    return ReportToken(token=token, expires_at=expires_at, instructions=prompt.instructions(), packet=packet)


async def evidence_of(runtime: Runtime, report: Report) -> ReportEvidence:
    packet = await store.packet_by_id(runtime, report.packet_id)
    return ReportEvidence(packet=packet, steps=await runs.steps_of(runtime, report.run_id))


async def _run(runtime: Runtime, run: Run) -> dict[str, object]:
    game = await get_game(runtime, run.payload["game_id"])
    report = await _make(runtime, UUID(run.id), game, run.payload["use_model"], run.progress)
    return {"report_id": report.id, "version": report.version, "usage": report.usage}


async def _failed(runtime: Runtime, run: Run, error: str) -> None:
    await runs.note(runtime, UUID(run.id), error=error)


# The time beyond the model's is for fitting a forecast model, the first time.
REPORT = Job("report", _run, timeout_s=MAX_REPORT_TIMEOUT_S + 600, max_starts=3, concurrency=4, on_failed=_failed)
