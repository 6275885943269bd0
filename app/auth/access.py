"""Decides who may make a request: a key's holder, or, until a key exists, the user of this machine."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from ipaddress import IPv6Address, ip_address
from time import monotonic
from typing import NamedTuple

from starlette.requests import cookie_parser

from app.auth import sessions, tokens
from app.auth.keys import HOW_TO_MAKE_ONE, digest_of, keyring
from app.auth.scopes import LOCAL_USER, SAFE_METHODS, Caller, scope_needed
from app.errors import Forbidden, RateLimited, Unauthenticated
from app.runtime import Runtime

PROBES = ("/healthz", "/readyz")
STATIC = "/static/"  # the sign-in and error pages need their stylesheet
DOORS = ("/sign-in", "/sign-out")
_FORWARDING = frozenset(
    (b"forwarded", b"via", b"x-real-ip", b"x-forwarded-for", b"x-forwarded-host", b"x-forwarded-proto")
)


class Visit(NamedTuple):
    method: str
    path: str
    headers: Mapping[bytes, bytes]
    client: str | None

    def header(self, name: bytes) -> str:
        return self.headers.get(name, b"").decode("latin-1")

    @property
    def bearer(self) -> str | None:
        return tokens.bearer_in(self.header(b"authorization"))

    @property
    def session(self) -> str:
        return cookie_parser(self.header(b"cookie")).get(sessions.COOKIE, "")


def no_key() -> Unauthenticated:
    return Unauthenticated(f"This service needs a key. {HOW_TO_MAKE_ONE}")


def unknown_key() -> Unauthenticated:
    return Unauthenticated(f"This key is unknown or revoked. {HOW_TO_MAKE_ONE}", code="invalid_key")


@lru_cache(maxsize=64)
def is_loopback(host: str) -> bool:
    try:
        address = ip_address(host.strip("[]"))
    except ValueError:
        return host.lower() == "localhost"
    return ((address.ipv4_mapped if isinstance(address, IPv6Address) else None) or address).is_loopback


def _why_not_local(visit: Visit) -> Forbidden | None:
    host = visit.header(b"host")
    name, _, port = host.rpartition(":")
    if not (visit.client and is_loopback(visit.client)) or not _FORWARDING.isdisjoint(visit.headers):
        reason, code = "this request was forwarded or came from another", "not_local"
    elif not is_loopback(name if name and port.isdecimal() else host):  # DNS rebinding
        reason, code = "this request's Host is another", "foreign_host"
    else:
        return None
    return Forbidden(f"With no keys Pressbox answers only its own machine, and {reason}. {HOW_TO_MAKE_ONE}", code=code)


def refuse_cross_site_write(visit: Visit, allowed_origins: Sequence[str] | None = None) -> None:
    """A browser names the page that sent a request. Other programs name none."""
    origin = visit.header(b"origin").lower()
    if visit.method in SAFE_METHODS or origin in (allowed_origins or ()):
        return
    if site := visit.header(b"sec-fetch-site"):
        is_own = site in ("same-origin", "none")
    else:
        is_own = not origin or origin.partition("://")[2] == visit.header(b"host").lower()
    if not is_own:
        how = "with a sign-in" if allowed_origins is None else "unless its origin is in PRESSBOX_CORS_ORIGINS"
        raise Forbidden(f"A page on another site cannot write here {how}.", code="cross_site_write")


class Access:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._settings = runtime.settings
        self._keyring = runtime.part(keyring)
        self._buckets: dict[str, tuple[float, float]] = {}

    async def admit(self, visit: Visit) -> Caller | None:
        """The caller, or None on a path that needs none."""
        if tokens.token_in(visit.header(b"authorization")):
            tokens.confine(visit.method, visit.path)
            return None
        is_public = visit.path in PROBES or visit.path.startswith(STATIC)
        if is_public and (self._settings.require_keys or not _why_not_local(visit)):
            return None  # without the database, whose health is the question
        keys = await self._keyring.get()
        if not (keys.ever_made or self._settings.require_keys):
            if refusal := _why_not_local(visit):
                raise refusal
            refuse_cross_site_write(visit, self._settings.cors_origins)
            return LOCAL_USER
        if is_public:
            return None

        if (secret := visit.bearer) is not None:
            caller = keys.callers.get(digest_of(secret))
        elif visit.path in DOORS:
            refuse_cross_site_write(visit)
            return None
        else:
            caller = keys.callers.get(await self._signed_in_key(visit))
        if caller is None:
            raise unknown_key()
        if not caller.may(needed := scope_needed(visit.method, visit.path)):
            raise Forbidden(
                f"This needs the {needed} scope, and the key has {caller.scope}.", code="insufficient_scope"
            )
        self._spend(caller)
        return caller

    async def _signed_in_key(self, visit: Visit) -> bytes:
        """A browser sends its cookie whichever page asks, so no other origin may write with it, listed or not."""
        if not (token := visit.session) or not (digest := await sessions.key_digest_of(self._runtime, token)):
            raise no_key()
        refuse_cross_site_write(visit)
        return digest

    def _spend(self, caller: Caller) -> None:
        """A token bucket that holds one second's worth."""
        rate, now = self._settings.rate_limit_per_s, monotonic()
        tokens, then = self._buckets.get(caller.id, (rate, now))
        tokens = min(rate, tokens + (now - then) * rate)
        if tokens < 1:
            raise RateLimited(f"This key is over its limit of {rate} requests a second.")
        self._buckets[caller.id] = (tokens - 1, now)
