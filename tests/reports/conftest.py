import asyncio
from contextlib import suppress

import pytest
from pydantic_ai import _ssrf

from app.board.service import put_game_notes
from app.games.schedule import get_game
from app.lines.importing import import_lines
from app.nfl.context import Notes
from app.refresh.service import refresh
from app.reports import analyst, process, service
from app.reports.gather import gather
from app.reports.writer import write
from tests.reports.reporting import GAME, LINES, Endpoint, new_league
from tests.sources.loopback import loopback
from tests.support import listening


@pytest.fixture(scope="session")
def prepared(new_template, tmp_path_factory):
    """A database with the league, a windy note, lines and a forecast; and the packet that was saved in it."""
    league, packets = new_league(tmp_path_factory.mktemp("league")), []

    async def load(runtime):
        await refresh(runtime, league.write())
        game = await get_game(runtime, GAME.game_id)
        await import_lines(runtime, LINES.encode())
        notes = {"weather": {"indoor": False, "wind_mph": 22}, "news": ["The field was relaid on Monday."]}
        await put_game_notes(runtime, game, Notes.model_validate(notes))
        packets.append(await gather(runtime, game))
        await runtime.pool.execute("delete from pgqueuer")

    return new_template(load), packets[0]


@pytest.fixture
def database_url(clone, prepared):
    return clone(prepared[0])


@pytest.fixture
def packet(prepared):
    return prepared[1]


@pytest.fixture
def draft(packet):
    """A valid one, as JSON that a test can edit."""
    return write(packet).model_dump(mode="json")


@pytest.fixture
def league(tmp_path):
    return new_league(tmp_path / "league")


@pytest.fixture
def gathered(monkeypatch, packet):
    """Runs and tokens get the saved packet, which spares each test a season's load."""

    async def saved(*_):
        return packet

    monkeypatch.setattr(service, "gather", saved)


@pytest.fixture
def in_process(monkeypatch):
    """The analyst's code runs here, which spares each test a process's imports. test_process.py runs the real one."""

    async def supervise(orders, answer):
        ended = asyncio.get_running_loop().create_future()

        async def ask(message):
            try:
                if (reply := await answer(message)) is not None:
                    return reply
                ended.set_result(None)
            except Exception as error:
                ended.set_exception(error)
            return await asyncio.Future()  # until it is killed

        task = asyncio.create_task(analyst.converse(orders, ask))
        try:
            await ended
        finally:
            task.cancel()
            with suppress(asyncio.CancelledError):
                await task

    monkeypatch.setattr(process, "supervise", supervise)
    monkeypatch.setattr(analyst, "environment_names", list)
    monkeypatch.setenv("PYDANTIC_AI_NO_VERSION_CHECK", "1")


@pytest.fixture(params=["openai", "anthropic"])
def provider(request):
    return request.param


@pytest.fixture
async def endpoint(provider):
    model = Endpoint(provider)
    async with listening(model) as model.url:
        yield model


@pytest.fixture
async def site(monkeypatch):
    """A loopback server that fetch takes for a public one. Every other address meets the real guard."""
    guard = _ssrf.validate_and_resolve_url
    async with loopback() as source:

        async def admitting(url, allow_local):
            return await guard(url, allow_local or url.startswith(f"{source.url}/"))

        monkeypatch.setattr(_ssrf, "validate_and_resolve_url", admitting)
        yield source
