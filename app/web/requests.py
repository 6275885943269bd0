"""Reading a request into models.

Routes call these instead of declaring FastAPI parameters: pydantic parses the bytes itself, which is several times
faster, and every refusal is a problem document. `documents` puts the same models in the OpenAPI description.
"""

import asyncio
from functools import lru_cache
from typing import Any, TypeVar, get_origin
from urllib.parse import parse_qs

from fastapi import Request
from pydantic import BaseModel
from starlette.requests import ClientDisconnect
from starlette.types import Message

from app.auth.scopes import Caller
from app.errors import InvalidInput, TooLarge, TooSlow
from app.inputs import MAX_BODY_BYTES, read_fields, read_json, unknown_choice
from app.runtime import Runtime

M = TypeVar("M", bound=BaseModel)
MAX_QUERY_BYTES = 16_000
BODY_SILENCE_S = 30
documented_bodies: list[type[BaseModel]] = []


def runtime_of(request: Request) -> Runtime:
    runtime: Runtime = request.scope["state"]["runtime"]
    return runtime


def caller_of(request: Request) -> Caller:
    caller: Caller = request.scope["caller"]
    return caller


async def bytes_of(request: Request, limit_bytes: int = MAX_BODY_BYTES) -> bytes:
    """FastAPI's own `max_body_size` answers in plain text and does not name the limit."""
    chunks, size = [], 0
    if int(request.headers.get("content-length", 0)) <= limit_bytes:
        while size <= limit_bytes:
            message = await _next_part(request)
            chunks.append(message.get("body", b""))
            size += len(chunks[-1])
            request.scope["load"].hold(len(chunks[-1]))
            if size <= limit_bytes and not message.get("more_body"):
                return b"".join(chunks)
    raise TooLarge(f"The body is over the limit of {limit_bytes / 1e6:g} MB.")


async def _next_part(request: Request) -> Message:
    try:
        async with asyncio.timeout(BODY_SILENCE_S):
            message = await request.receive()
    except TimeoutError:
        raise TooSlow(f"No more of the body arrived for {BODY_SILENCE_S} s.") from None
    if message["type"] == "http.disconnect":
        raise ClientDisconnect
    return message


async def body_of(request: Request, model: type[M]) -> M:
    return read_json(model, await bytes_of(request))


async def optional_body_of(request: Request, model: type[M]) -> M:
    return read_json(model, await bytes_of(request) or b"{}")


def query_of(request: Request, model: type[M]) -> M:
    """`model` must be frozen: pollers repeat their queries, and equal ones share an instance."""
    if len(request.scope["query_string"]) > MAX_QUERY_BYTES:
        raise InvalidInput.at("query", f"it is over the limit of {MAX_QUERY_BYTES} bytes")
    query: M = _parse_query(request.scope["query_string"], model)  # type: ignore[assignment]
    return query


@lru_cache(maxsize=512)
def _parse_query(query_string: bytes, model: type[BaseModel]) -> BaseModel:
    given: dict[str, Any] = {}
    for name, values in parse_qs(query_string.decode(errors="replace"), keep_blank_values=True).items():
        if name not in model.model_fields:
            raise InvalidInput.at(name[:100], unknown_choice("filter", name, model.model_fields))
        takes_many = get_origin(model.model_fields[name].annotation) is tuple
        if len(values) > 1 and not takes_many:
            raise InvalidInput.at(name, "give it once")
        given[name] = values if takes_many else values[0]
    return read_fields(model, given)


def documents(
    *, query: type[BaseModel] | None = None, body: type[BaseModel] | None = None, example: Any = None
) -> dict[str, Any]:
    """A route's `openapi_extra`."""
    extra: dict[str, Any] = {}
    if query:
        schema = query.model_json_schema()
        extra["parameters"] = [
            _parameter(name, field, required=name in schema.get("required", ()))
            for name, field in schema["properties"].items()
        ]
    if body:
        documented_bodies.append(body)
        content = {"schema": {"$ref": f"#/components/schemas/{body.__name__}"}} | (
            {"example": example} if example else {}
        )
        extra["requestBody"] = {"required": True, "content": {"application/json": content}}
    return extra


def _parameter(name: str, field: dict[str, Any], *, required: bool) -> dict[str, Any]:
    schema = field.pop("anyOf", [{}])[0] | field  # a parameter is left out, never null
    described = {"description": schema.pop("description")} if "description" in schema else {}
    schema = {key: value for key, value in schema.items() if key != "title" and value not in (None, [])}
    return {"name": name, "in": "query", "required": required, "schema": schema} | described
