"""An outside service's JSON reply, read into a model. No message quotes the reply, which could echo a key."""

import asyncio
from collections.abc import Mapping
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from app.settings import Settings
from app.sources.fetch import SourceError, fetch, public_form

M = TypeVar("M", bound=BaseModel)
TIMEOUT_S = 10  # half time lasts fifteen minutes, and someone is waiting
MAX_BYTES = 20_000_000


def read_reply(model: type[M], content: bytes | None, sender: str) -> M:
    try:
        return model.model_validate_json(content or b"")
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        where = ".".join(map(str, first["loc"])) or "its body"
        raise SourceError(f"{sender} sent a reply that is misshapen at {where[:100]}: {first['msg'][:100]}") from None


async def fetch_reply(
    settings: Settings,
    model: type[M],
    url: str,
    params: Mapping[str, str] | None = None,
    timeout_s: float = TIMEOUT_S,
    max_bytes: int = MAX_BYTES,
) -> M:
    download = await fetch(settings, url, params=params, timeout_s=timeout_s, max_bytes=max_bytes)
    return await asyncio.to_thread(read_reply, model, download.content, public_form(url))
