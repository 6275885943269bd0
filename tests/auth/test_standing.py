"""Replies that outlast the access that they began with."""

import asyncio

import httpx
import pytest

from app import clock
from app.auth import sessions
from app.auth.keys import create_key, revoke_key
from app.auth.scopes import Scope
from app.db.signals import Signals
from app.findings import service
from app.scans.schemas import ScanRequest
from app.scans.service import scan
from tests.auth.test_access import bearer, until_status
from tests.calls import example, problem, until


@pytest.fixture(params=["revoked", "revoked unannounced", "signed out", "sign-in expired", "first key made"])
async def access(request, runtime, client, database_url):
    """A caller's headers, and what ends that caller's access."""
    if request.param == "first key made":

        async def make_key():
            await create_key(runtime, Scope.READ)
            await until_status(client, 401)

        return {}, make_key
    key = await create_key(runtime, Scope.READ)
    await until_status(client, 401)
    await until_status(client, 200, bearer(key))
    token = await sessions.open_session(runtime, key.key)
    cookie = {"Cookie": f"{sessions.COOKIE}={token}"}

    async def revoke_unannounced():
        await runtime.pool.execute("update api_keys set revoked_at = now()")
        await asyncio.sleep(0.06)

    async def expire():
        await asyncio.sleep(0.06)
        clock.start_at(clock.now() + sessions.LIFETIME)

    return {
        "revoked": (bearer(key), lambda: revoke_key(runtime, key.id)),
        "revoked unannounced": (bearer(key), revoke_unannounced),
        "signed out": (cookie, lambda: sessions.close_session(runtime, token)),
        "sign-in expired": (cookie, expire),
    }[request.param]


@pytest.fixture
def waits(monkeypatch):
    """The topics that requests have waited on."""
    topics, wait = [], Signals.wait

    async def noted(self, topic, *rest):
        topics.append(topic)
        await wait(self, topic, *rest)

    monkeypatch.setattr(Signals, "wait", noted)
    return topics


async def store(runtime):
    await scan(runtime, ScanRequest.model_validate(example()))


async def test_a_long_poll_gets_401_in_place_of_what_was_stored_after(runtime, client, access, waits):
    headers, end = access
    findings = asyncio.create_task(client.get("/v1/findings/feed?wait=30", headers=headers))
    changes = asyncio.create_task(client.get("/v1/changes?wait=1", headers=headers))
    await until(lambda: {"findings", "changes"} <= set(waits))
    await end()
    await store(runtime)
    assert [problem(await poll)[0] for poll in (findings, changes)] == [401, 401]


@pytest.mark.parametrize("path", ["/v1/findings/stream", "/v1/changes/stream"])
async def test_a_stream_is_cut_off_with_nothing_more(runtime, client, access, monkeypatch, path):
    monkeypatch.setattr("app.web.responses.HEARTBEAT_S", 0.2)
    (headers, end), received = access, []

    async def read(stream):
        async for chunk in stream.aiter_bytes():
            received.extend(chunk.splitlines())

    async with client.stream("GET", path, headers=headers) as stream:
        await end()
        await store(runtime)
        with pytest.raises(httpx.RemoteProtocolError, match="incomplete"):
            await read(stream)
    assert (stream.status_code, b"data:" in b"".join(received)) == (200, False)


async def test_an_export_is_cut_off_at_its_next_page(runtime, client, access, monkeypatch):
    (headers, end), ended, all_findings = access, asyncio.Event(), service.all_findings

    async def held_up(*arguments):
        async for page in all_findings(*arguments):
            yield page
            await ended.wait()

    monkeypatch.setattr(service, "MAX_LIMIT", 1)
    monkeypatch.setattr(service, "all_findings", held_up)
    await store(runtime)
    async with client.stream("GET", "/v1/findings/export?format=ndjson", headers=headers) as export:
        lines = export.aiter_lines()
        assert "confidence" in await anext(lines)
        await end()
        ended.set()
        with pytest.raises(httpx.RemoteProtocolError, match="incomplete"):
            await anext(lines)


async def test_revoking_one_key_leaves_the_poll_of_another_alone(runtime, client, waits):
    kept, revoked = [await create_key(runtime, Scope.READ) for _ in range(2)]
    await until_status(client, 401)
    await until_status(client, 200, bearer(revoked))
    polls = [
        asyncio.create_task(client.get("/v1/findings/feed?wait=30", headers=bearer(key))) for key in (kept, revoked)
    ]
    await until(lambda: len(waits) >= 2)
    await revoke_key(runtime, revoked.id)
    await store(runtime)
    assert (await polls[0]).json()["items"]
    assert problem(await polls[1]) == (401, "invalid_key")
