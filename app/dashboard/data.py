"""What the service knows and lacks, and the agents' settings."""

import re
from collections import defaultdict

from fastapi import Request, Response

from app import clock
from app.agents.describe import describe
from app.board.schemas import GameQuery
from app.board.views import list_boards
from app.collections.questions import list_questions
from app.collections.schemas import QuestionQuery
from app.dashboard.rendering import form_of, page_router, render, see_other
from app.dashboard.syncs import running_sync
from app.errors import InvalidInput
from app.games.schedule import find_week
from app.inputs import read_fields
from app.jobs.queue import list_jobs
from app.jobs.schemas import JobQuery, JobStatus
from app.scans.agent_settings import AgentChange, change_agent, read_in_force, slot_named
from app.sources.status import read_sources
from app.web.requests import runtime_of

router = page_router()
MOST_LISTED = 25
_FOR_A_TEAM = re.compile(r" for [A-Z]{2,3}$")


@router.get("/data")
async def data_page(request: Request) -> Response:
    runtime = runtime_of(request)
    boards, questions, gaps = (await list_boards(runtime, GameQuery())).items, None, defaultdict(list)
    for board in boards:
        # Without its team, a gap that the whole league shares is listed once.
        for gap in dict.fromkeys(_FOR_A_TEAM.sub("", gap) for gap in (board.scan.gaps if board.scan else ())):
            gaps[gap].append(board)
    if boards:
        season, week = await find_week(runtime, None, None, clock.now())
        questions = await list_questions(runtime, QuestionQuery(season=(season,), week=(week,), limit=MOST_LISTED))
    return render(
        request,
        "data.html",
        boards=boards,
        sources=list((await read_sources(runtime)).values()),
        gaps=sorted(gaps.items(), key=lambda pair: -len(pair[1])),
        questions=questions,
        failed=(await list_jobs(runtime, JobQuery(status=(JobStatus.FAILED,), limit=MOST_LISTED))).items,
        syncing=await running_sync(runtime),
    )


async def _agents(request: Request, status: int = 200, **values: object) -> Response:
    agents = [describe(slot) for slot in (await read_in_force(runtime_of(request))).lineup.slots.values()]
    defaults: dict[str, object] = {"saved": None, "refused": None, "error": None, "typed": {}}
    return render(request, "agents.html", status, agents=agents, **defaults | values)


@router.get("/agents")
async def agents_page(request: Request) -> Response:
    return await _agents(request, saved=request.query_params.get("saved"))


@router.post("/agents/{name}")
async def save_agent(request: Request, name: str) -> Response:
    """A form with `enabled` switches the agent. Any other sets its thresholds, and one left blank is the default."""
    runtime, form = runtime_of(request), await form_of(request)
    agent = describe(slot_named((await read_in_force(runtime)).lineup, name))
    lists = {key for key, default in agent.default_thresholds.items() if isinstance(default, list)}
    typed = {key: text.replace(",", " ").split() if key in lists else text for key, text in form.items()}
    change = dict(form) if "enabled" in form else {"thresholds": dict.fromkeys(agent.default_thresholds) | typed}
    try:
        await change_agent(runtime, name, read_fields(AgentChange, change))
    except InvalidInput as error:
        return await _agents(request, error.status, refused=agent.agent, error=error, typed=form)
    return see_other(f"/agents?saved={agent.agent}#{agent.agent}")
