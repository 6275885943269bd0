"""A model's run, from Pressbox's side: every check, every limit, and the record."""

import asyncio
from importlib.util import find_spec
from urllib.parse import urlsplit
from uuid import UUID

from app import clock
from app.auth.access import is_loopback
from app.errors import Conflict, InvalidInput, TooLarge, Unavailable
from app.progress import Progress
from app.reports import guard, process, prompt, runs, web
from app.reports.checks import checked
from app.reports.orders import Asking, Calling, Failed, Message, Orders, Replied
from app.reports.packet import Packet
from app.reports.schemas import RunStep, RunUsage
from app.runtime import Runtime
from app.settings import Settings

MAX_CORRECTIONS = 2
MAX_TOOL_CALLS = 40
MAX_REASON_CHARS = 600
MAX_DRAFT_CHARS_KEPT = 100_000
NO_KEY = "none"  # a local server needs no key, and given none at all the library would look for its own
BASE_URLS = {"anthropic": "https://api.anthropic.com", "openai": "https://api.openai.com/v1"}


def check_ready(settings: Settings) -> None:
    """Refuses a run that could not work, before anything is queued or gathered."""
    provider, url = (settings.report_model or "").partition(":")[0], settings.report_model_url
    if not (find_spec("pydantic_ai") and find_spec(provider)):
        reason = "PRESSBOX_REPORT_MODEL is set, but a model run needs an extra: `pip install 'pressbox[reports]'`"
    elif not (settings.report_model_key or url):
        reason = "Set PRESSBOX_REPORT_MODEL_KEY. A provider's own variable, such as OPENAI_API_KEY, is never read"
    elif settings.report_search == "tavily" and not settings.report_search_key:
        reason = "PRESSBOX_REPORT_SEARCH is tavily, so set PRESSBOX_REPORT_SEARCH_KEY"
    elif settings.offline and not is_loopback(urlsplit(url or "").hostname or ""):
        reason = "PRESSBOX_OFFLINE is set, and the model is not on this machine"
    else:
        return
    raise Conflict(f"{reason}. Code can still write the report: `--no-model`, or `use_model: false`.", code="no_model")


def orders_for(settings: Settings, packet: Packet) -> Orders:
    provider, _, model = (settings.report_model or "").partition(":")
    told, asked = prompt.instructions(), prompt.prompt_of(packet)
    needed, reply, context = (
        prompt.tokens_in(told + asked),
        settings.report_reply_tokens,
        settings.report_context_tokens,
    )
    if needed + reply > context:
        raise TooLarge(
            f"The packet is too large for the model, and is never trimmed. It takes about {needed:,} tokens and the "
            f"reply {reply:,}, but PRESSBOX_REPORT_CONTEXT_TOKENS is {context:,}. Use a model with a larger context.",
            code="packet_too_large",
        )
    import httpx  # a report with no model does without it

    return Orders(
        provider=provider,
        model=model,
        base_url=str(httpx.URL(settings.report_model_url or BASE_URLS[provider])),  # spelled as its client will
        key=settings.report_model_key.get_secret_value() if settings.report_model_key else NO_KEY,
        instructions=told,
        prompt=asked,
        reply_tokens=reply,
        timeout_s=settings.report_timeout_s,
        constrain=settings.report_constrain,
    )


async def research(runtime: Runtime, run_id: UUID, packet: Packet, progress: Progress) -> bytes:
    """A draft that has passed the checks."""
    orders = orders_for(runtime.settings, packet)
    supervisor = _Supervisor(runtime, run_id, packet, orders, await runs.steps_of(runtime, run_id), progress)
    try:
        async with asyncio.timeout(orders.timeout_s):
            await process.supervise(orders, supervisor.answer)
    except TimeoutError:
        raise _over(f"{orders.timeout_s:g} s", "TIMEOUT_S") from None
    return supervisor.draft


def _over(limit: str, setting: str) -> Conflict:
    return guard.stopped(f"it reached its limit of {limit} (PRESSBOX_REPORT_{setting})", "over_limit")


class _Supervisor:
    """`steps` begins with those of earlier starts, so that a restart does not renew the allowances."""

    def __init__(
        self, runtime: Runtime, run_id: UUID, packet: Packet, orders: Orders, steps: list[RunStep], progress: Progress
    ) -> None:
        self._runtime, self._run_id, self._packet, self._orders = runtime, run_id, packet, orders
        self._settings, self._steps, self._progress = runtime.settings, steps, progress
        self._context_tokens = prompt.tokens_in(orders.instructions + orders.prompt)  # of the next request
        self.draft = b""

    async def answer(self, message: Message) -> str | None:
        match message:
            case Asking():
                return await self._allow(message)
            case Replied():
                return await self._read(message)
            case Calling():
                step = await web.use(self._settings, message.tool, message.argument)
                await self._record(step)
                self._context_tokens += prompt.tokens_in(shown := web.shown(step))
                return shown
            case Failed():
                reason = self._redacted(message.reason)[:MAX_REASON_CHARS]
                if message.is_passing:
                    raise Unavailable(f"No report was saved: {reason}", code="model_unavailable")
                raise guard.stopped(reason, "model_failed")

    def _redacted(self, text: str) -> str:
        """An endpoint can quote the key that it was sent."""
        text = text.replace("\0", " ")
        return text if self._orders.key == NO_KEY else text.replace(self._orders.key, "[the key]")

    async def _record(self, step: RunStep) -> None:
        self._steps.append(step)
        await runs.add_step(self._runtime, self._run_id, step)

    def _check_tokens(self, more: int) -> None:
        used, limit = RunUsage.of(self._steps), self._settings.report_max_tokens
        if used.input_tokens + used.output_tokens + more > limit:
            raise _over(f"{limit:,} tokens", "MAX_TOKENS")

    async def _allow(self, asking: Asking) -> str:
        guard.check_request(asking, self._orders)
        turns, limit = RunUsage.of(self._steps).turns, self._settings.report_max_turns
        if turns >= limit:
            raise _over(f"{limit} turns", "MAX_TURNS")
        self._check_tokens(self._context_tokens)
        if self._context_tokens + self._orders.reply_tokens > (context := self._settings.report_context_tokens):
            raise _over(f"{context:,} tokens of context", "CONTEXT_TOKENS")  # some servers would drop the packet
        await self._progress(turns, limit, f"asking {self._orders.model}, turn {turns + 1}")
        return ""

    async def _read(self, replied: Replied) -> str | None:
        """Nothing, to go on; the problems, for the model to correct; or None, for a draft that has passed."""
        spent = replied.model_dump(include={"input_tokens", "output_tokens"})
        await self._record(RunStep(kind="turn", at=clock.now(), **spent))
        self._context_tokens = sum(spent.values()) or self._context_tokens + prompt.tokens_in(replied.text)
        guard.check_reply(replied, self._orders)
        self._check_tokens(0)
        used = RunUsage.of(self._steps)
        if used.searches + used.fetches + len(replied.tools) > MAX_TOOL_CALLS:
            raise guard.stopped(f"it reached its limit of {MAX_TOOL_CALLS} searches and fetches", "over_limit")
        return "" if replied.tools else await self._judge(replied)

    async def _judge(self, replied: Replied) -> str | None:
        text = self._redacted(replied.text)
        body = text[text.find("{") : text.rfind("}") + 1] or text  # models wrap it in a fence, or in a word or two
        try:
            checked(body.encode(), self._packet)
        except InvalidInput as error:
            problems = "\n".join(f"{path}: {reason}" for path, reason in error.fields)
            await self._record(
                RunStep(kind="rejection", at=clock.now(), text=text[:MAX_DRAFT_CHARS_KEPT], error=problems)
            )
            if replied.is_cut_short:
                raise _over(f"{self._orders.reply_tokens:,} tokens in one reply", "REPLY_TOKENS") from None
            if sum(step.kind == "rejection" for step in self._steps) > MAX_CORRECTIONS:
                raise
            return f"The report was rejected. Send the whole of it again, with these corrected:\n{problems}"
        self.draft = body.encode()
        return None
