import asyncio
import json

import asyncpg
import pytest

from app.web import load, requests
from tests.calls import WINDY, get, post_scan, problem, until
from tests.support import execute


@pytest.fixture
async def stalled(client, database_url):
    """Call it to let the database commit scans again."""
    connection = await asyncpg.connect(database_url)
    await connection.execute("begin; update ledger set position = position")
    yield connection.close
    await connection.close()


async def test_requests_past_the_limit_are_refused_while_the_rest_wait_and_succeed(client, stalled, monkeypatch):
    monkeypatch.setattr(load, "MAX_WORKING", 5)
    posts = [asyncio.create_task(client.post("/v1/scans", json=WINDY)) for _ in range(20)]
    await until(lambda: sum(post.done() for post in posts) == 15)
    refusals = {(*problem(post.result()), post.result().headers["retry-after"]) for post in posts if post.done()}
    assert refusals == {(503, "overloaded", "1")}
    assert (await client.get("/healthz")).status_code == 200
    assert (await get(client, "/v1/findings/feed", wait=0))["items"] == []  # pollers have an allowance of their own
    await stalled()
    assert sum(reply.status_code == 201 for reply in await asyncio.gather(*posts)) == 5
    assert len((await get(client, "/v1/scans"))["items"]) == 5


async def test_bodies_held_at_once_are_limited_and_the_room_comes_back(client, stalled, monkeypatch):
    body = json.dumps(WINDY).ljust(400_000)
    monkeypatch.setattr(load, "MAX_BODY_BYTES_HELD", 1_000_000)
    posts = [asyncio.create_task(client.post("/v1/scans", content=body)) for _ in range(3)]
    done, _ = await asyncio.wait(posts, return_when="FIRST_COMPLETED")
    assert problem(done.pop().result()) == (503, "overloaded")
    await stalled()
    await asyncio.gather(*posts)
    assert [(await client.post("/v1/scans", content=body)).status_code for _ in range(3)] == [201] * 3


async def test_waiting_pollers_are_limited_and_hold_no_connection(client, database_url, monkeypatch):
    monkeypatch.setattr(load, "MAX_WAITING", 60)
    polls = [asyncio.create_task(client.get(f"/v1/findings/feed?wait=30&limit={n}")) for n in range(1, 62)]
    (refused,), waiting = await asyncio.wait(polls, return_when="FIRST_COMPLETED")
    assert problem(refused.result()) == (503, "overloaded")
    assert len(execute(database_url, "select from pg_stat_activity where datname = current_database()")) < 15
    (finding,) = (await post_scan(client, WINDY))["findings"]
    assert [reply.json()["items"] for reply in await asyncio.gather(*waiting)] == [[finding]] * 60


async def test_a_body_that_stops_arriving_gives_up_its_place(server, monkeypatch):
    monkeypatch.setattr(requests, "BODY_SILENCE_S", 0.1)
    reader, writer = await asyncio.open_connection("127.0.0.1", int(server.rpartition(":")[2]))
    writer.write(b"POST /v1/scans HTTP/1.1\r\nHost: localhost\r\nContent-Length: 100\r\n\r\n{")
    assert (await reader.read()).startswith(b"HTTP/1.1 408")
    writer.close()


async def test_json_is_refused_past_its_stated_depth(client):
    for depth, status in ((199, 201), (201, 422)):
        body = json.dumps(WINDY)[:-1] + f', "extra": {"[" * depth}{"]" * depth}}}'
        assert (await client.post("/v1/scans", content=body)).status_code == status
