"""The analyst's real process: what it is given, and how it ends."""

import asyncio
import subprocess
import sys
import tomllib
from importlib.metadata import version
from pathlib import Path

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.errors import PressboxError
from app.games.schedule import get_game
from app.reports import guard, process, runs, service
from app.worker import drain
from tests.calls import until
from tests.jobs.test_processes import is_gone
from tests.reports.reporting import GAME, KEY, Turn, calls, configure, run_model, saved_reports
from tests.sources.loopback import loopback
from tests.support import ROOT, environment, execute

pytestmark = pytest.mark.usefixtures("gathered")
SECRETS = (
    *("PRESSBOX_DATABASE_URL", "PRESSBOX_ODDS_API_KEY", "PRESSBOX_KEY", "PRESSBOX_REPORT_MODEL_KEY", "PGPASSWORD"),
    *("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_ORG_ID", "GITHUB_TOKEN"),
)
OVERRIDES = ("OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "HTTP_PROXY", "ALL_PROXY")


def analysts(parent=None):
    children = (child for child in psutil.Process(parent).children() if not is_gone(child))
    return [child for child in children if "app.reports.analyst" in child.cmdline()]


async def test_the_process_has_no_secret_and_signs_in_only_with_the_setting(runtime, endpoint, draft, monkeypatch):
    key = KEY if endpoint.provider == "anthropic" else None  # a local server, where the library would use its own
    async with loopback() as decoy:
        for name, value in (dict.fromkeys(SECRETS, "ambient-secret") | dict.fromkeys(OVERRIDES, decoy.url)).items():
            monkeypatch.setenv(name, value)
        turns = calls("web_search", query="x")._replace(after=(held := asyncio.Event())), Turn(draft)
        running = asyncio.create_task(run_model(runtime, endpoint, *turns, report_model_key=key))
        await until(lambda: endpoint.requests or running.done())
        (child,) = analysts()
        given_to_it = child.environ()
        assert await asyncio.to_thread(lambda: list(Path(given_to_it["HOME"]).iterdir())) == []
        assert KEY not in str([given_to_it, child.cmdline()])
        held.set()
        assert (await running).usage.turns == 2
    assert given_to_it.keys().isdisjoint({*SECRETS, *OVERRIDES})
    assert "ambient-secret" not in str([given_to_it, endpoint.headers, endpoint.requests])
    sent = {
        headers.get("x-api-key") or headers["authorization"].removeprefix("Bearer ") for headers in endpoint.headers
    }
    assert (sent, decoy.requests, is_gone(child)) == ({key or "none"}, [], True)


@pytest.mark.parametrize("provider", ["openai"])
async def test_a_key_that_reaches_the_processs_environment_stops_the_run(runtime, endpoint, draft, monkeypatch):
    leaking = lambda *given, **more: guard.environment_for(*given, **more) | {"OPENAI_API_KEY": "x"}  # noqa: E731
    monkeypatch.setattr(process, "environment_for", leaking)
    with pytest.raises(PressboxError, match="its environment holds OPENAI_API_KEY"):
        await run_model(runtime, endpoint, Turn(draft))
    assert (endpoint.requests, saved_reports(runtime), analysts()) == ([], 0, [])


@pytest.mark.parametrize("provider", ["openai"])
async def test_a_worker_killed_mid_run_takes_its_analyst_along_and_one_report_results(
    runtime, endpoint, draft, request
):
    held = asyncio.Event()
    endpoint.turns.extend([calls("web_search", query="x"), Turn(draft, after=held), Turn(draft)])
    configure(runtime, **endpoint.settings(job_lease_s=0.2))
    run = await service.start_run(runtime, await get_game(runtime, GAME.game_id))
    env = environment(database_url=runtime.dsn, home=runtime.settings.home, offline=True, **endpoint.settings())
    command = [sys.executable, "-m", "app", "worker"]
    with subprocess.Popen(command, env=env, cwd=ROOT, stderr=subprocess.DEVNULL) as worker:  # noqa: ASYNC220
        try:
            await until(lambda: len(endpoint.requests) == 2, 120)
            (child,) = analysts(worker.pid)
        finally:
            worker.kill()
    await until(lambda: is_gone(child))
    held.set()
    assert saved_reports(runtime) == 0
    request.getfixturevalue("in_process")
    await drain(runtime, [service.REPORT])
    run = await runs.get_run(runtime, run.id)
    assert (run.status, run.starts, run.usage.turns, saved_reports(runtime)) == ("published", 2, 2, 1)


@pytest.mark.parametrize("provider", ["openai"])
async def test_the_run_of_a_killed_command_has_failed(runtime, endpoint, draft):
    endpoint.turns.append(Turn(draft, after=(held := asyncio.Event())))
    env = environment(database_url=runtime.dsn, home=runtime.settings.home, offline=True, **endpoint.settings())
    arguments = [sys.executable, "-m", "app", "report", GAME.game_id]
    with subprocess.Popen(arguments, env=env, cwd=ROOT, stderr=subprocess.DEVNULL) as command:  # noqa: ASYNC220
        try:
            await until(lambda: endpoint.requests, 120)
            assert (await runs.latest_run(runtime, GAME.game_id)).status == "running"
        finally:
            command.kill()
    held.set()
    locks = "select from pg_locks join pg_database d on d.oid = database where datname = current_database()"
    await until(lambda: not execute(runtime.dsn, f"{locks} and locktype = 'advisory'"))
    run = await runs.latest_run(runtime, GAME.game_id)
    assert (run.status, run.error, saved_reports(runtime)) == ("failed", "Its command ended before it did.", 0)


def test_only_the_tested_release_of_pydantic_ai_can_be_installed():
    (needed,) = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]["reports"]
    assert needed.endswith(f"]=={version('pydantic-ai-slim')}")


@given(st.dictionaries(st.sampled_from([*SECRETS, *OVERRIDES, "HOME", "PYTHONSTARTUP"]) | st.text(), st.just("secret")))
def test_no_variable_outside_the_allow_list_is_inherited(ambient):
    ambient = {name: value for name, value in ambient.items() if name not in guard.INHERITED}
    built = guard.environment_for(ambient | {"LANG": "C.UTF-8"}, home="/empty", python_path="/lib")
    assert ("secret" in built.values(), built["LANG"], built["HOME"]) == (False, "C.UTF-8", "/empty")


def test_only_a_models_run_loads_the_extra():
    script = "import sys, app.main, app.worker, app.reports.settle; print('pydantic_ai' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=ROOT).stdout == "False\n"
