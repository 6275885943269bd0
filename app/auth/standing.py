"""Whether a caller who was admitted may still be answered. A poll, a stream or an export can outlast its key."""

from functools import partial
from time import monotonic

from app.auth import sessions
from app.auth.access import Visit, no_key, unknown_key
from app.auth.keys import TOPIC, keyring
from app.auth.scopes import LOCAL_USER, Caller
from app.paging import SharedReads
from app.runtime import Runtime

GOOD_FOR_S = 0.05  # an ordinary reply is out by then, and pays for no second check
_IS_LIVE = "select exists (select from api_keys where id = $1 and revoked_at is null)"


class Standing:
    """Made before the caller is admitted, so that no change to the keys falls between the two."""

    __slots__ = ("_began", "_runtime", "_seen", "_visit")

    def __init__(self, runtime: Runtime, visit: Visit) -> None:
        self._runtime, self._visit = runtime, visit
        self._seen, self._began = runtime.signals.version(TOPIC), monotonic()

    def is_in_doubt(self) -> bool:
        return monotonic() - self._began > GOOD_FOR_S or self._runtime.signals.version(TOPIC) != self._seen

    async def confirm(self, caller: Caller) -> None:
        """It asks the database: word of a revocation can reach this process later than rows stored after it."""
        runtime = self._runtime
        if caller == LOCAL_USER:
            if (await runtime.part(keyring).get()).ever_made:
                raise no_key()
        elif self._visit.bearer is None and not await sessions.key_digest_of(runtime, self._visit.session):
            raise no_key()
        elif not await runtime.part(SharedReads).once(caller, partial(runtime.pool.fetchval, _IS_LIVE, caller.id)):
            raise unknown_key()
