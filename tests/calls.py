"""The API calls that many tests make."""

import asyncio
import inspect
import json

from tests.support import EXAMPLE

WINDY = {"home_team": "BUF", "away_team": "KC", "weather": {"wind_mph": 17}}


def example(**changes):
    return json.loads(EXAMPLE.read_text()) | changes


async def post_scan(client, matchup=None, **options):
    reply = await client.post("/v1/scans", json=matchup or example(), **options)
    assert reply.status_code == 201, reply.text
    return reply.json()


async def get(client, path, **query):
    reply = await client.get(path, params=query)
    assert reply.status_code == 200, reply.text
    return reply.json()


async def every_page(client, path, **query):
    items, page = [], {"next_cursor": ""}
    while page["next_cursor"] is not None:
        page = await get(client, path, cursor=page["next_cursor"], **query)
        items += page["items"]
    return items


async def until(check, timeout_s=60):
    async with asyncio.timeout(timeout_s):
        while True:
            if value := await answer if inspect.isawaitable(answer := check()) else answer:
                return value
            await asyncio.sleep(0.01)


def problem(reply):
    """The status and code of a reply that must be a problem document."""
    assert reply.headers["content-type"] == "application/problem+json", reply.text
    assert reply.json()["status"] == reply.status_code
    return reply.status_code, reply.json()["code"]
