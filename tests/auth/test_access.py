import asyncio

import httpx
import pytest

from app.auth.access import Access, Visit
from app.auth.keys import create_key, revoke_key
from app.auth.scopes import Scope
from app.errors import Forbidden
from tests.calls import WINDY, get, post_scan, problem
from tests.support import execute, serving, settings_for

BOARD = "https://board.example"


@pytest.fixture
def settings(database_url):
    return settings_for(database_url, cors_origins=[BOARD])


def bearer(key):
    return {"Authorization": f"Bearer {key.key}"}


async def until_status(client, status, headers=None):
    """Word of a change to the keys reaches another process just after its commit."""
    for _ in range(1000):
        if (reply := await client.get("/v1/agents", headers=headers)).status_code == status:
            return reply
        await asyncio.sleep(0.01)
    raise AssertionError(reply.text)


async def test_with_no_keys_only_this_machine_is_answered(client, runtime):
    for host in ("localhost:8000", "127.0.0.1", "[::1]:80", "[::1]"):
        assert (await client.get("/v1/scans", headers={"Host": host})).status_code == 200
    for host in ("other.example", "localhost.other.example:8000", "127.0.0.1.other.example"):
        assert problem(await client.get("/v1/scans", headers={"Host": host})) == (403, "foreign_host")
    for name in ("Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP"):
        assert problem(await client.get("/v1/scans", headers={name: "127.0.0.1"})) == (403, "not_local")
    with pytest.raises(Forbidden, match="keys create"):
        await Access(runtime).admit(Visit("GET", "/v1/scans", {b"host": b"localhost"}, "192.0.2.1"))


async def test_a_page_on_another_site_cannot_write_unless_it_is_listed(client, server):
    for headers in ({"Origin": "https://other.example"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}):
        assert problem(await client.post("/v1/scans", json=WINDY, headers=headers)) == (403, "cross_site_write")
    assert (await get(client, "/v1/scans"))["items"] == []
    await post_scan(client, headers={"Origin": server})
    await post_scan(client, headers={"Origin": BOARD, "Sec-Fetch-Site": "cross-site"})
    for origin, allowed in ((BOARD, BOARD), ("https://other.example", None)):
        headers = {"Origin": origin, "Access-Control-Request-Method": "POST"}
        for method in ("OPTIONS", "GET"):
            reply = await client.request(method, "/v1/scans", headers=headers)
            assert reply.headers.get("access-control-allow-origin") == allowed


async def test_each_scope_allows_what_it_should_and_no_secret_is_stored(runtime, client, database_url):
    keys = [await create_key(runtime, scope) for scope in Scope]
    await until_status(client, 200, bearer(keys[-1]))
    for key, expected in zip(keys, ([200, 403, 403], [200, 201, 403], [200, 201, 200]), strict=True):
        calls = [("GET", "/v1/scans", None), ("POST", "/v1/scans", WINDY), ("PATCH", "/v1/agents/te", {})]
        replies = [await client.request(method, path, json=body, headers=bearer(key)) for method, path, body in calls]
        assert [reply.status_code for reply in replies] == expected
        assert key.key[-64:] not in str(execute(database_url, "select api_keys::text from api_keys"))
    assert problem(await client.get("/metrics")) == (401, "unauthenticated")
    assert (await client.get("/healthz")).status_code == 200


async def test_revoking_the_last_key_leaves_the_service_closed(runtime, client):
    key = await create_key(runtime, Scope.ADMIN)
    await until_status(client, 401)
    await until_status(client, 200, bearer(key))
    await revoke_key(runtime, key.id)
    assert problem(await until_status(client, 401, bearer(key))) == (401, "invalid_key")
    assert problem(await client.get("/v1/agents")) == (401, "unauthenticated")


async def test_rate_limits_are_per_key_and_the_local_user_has_none(runtime, database_url, monkeypatch):
    monkeypatch.setattr("app.auth.access.monotonic", lambda: 0.0)
    async with (
        serving(settings_for(database_url, rate_limit_per_s=2)) as url,
        httpx.AsyncClient(base_url=url) as client,
    ):
        for _ in range(4):
            await get(client, "/v1/scans")
        for key in [await create_key(runtime, Scope.READ) for _ in range(2)]:
            await until_status(client, 401)
            await until_status(client, 200, bearer(key))
            assert (await client.get("/v1/scans", headers=bearer(key))).status_code == 200
            refused = await client.get("/v1/scans", headers=bearer(key))
            assert (*problem(refused), refused.headers["retry-after"]) == (429, "rate_limited", "1")
        monkeypatch.setattr("app.auth.access.monotonic", lambda: 1.0)
        assert (await client.get("/v1/scans", headers=bearer(key))).status_code == 200
