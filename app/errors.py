"""The one family of errors. The API answers them as problem documents and the command line prints them."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any, ClassVar, NamedTuple

MAX_FIELD_ERRORS = 50
NO_NUL = r"^[^\x00]*$"  # Postgres cannot store one in text


class FieldError(NamedTuple):
    path: str
    reason: str


class PressboxError(Exception):
    """Something a user can act on. The message says what was wrong, where, and what to do."""

    status: ClassVar[int] = 500
    code = "internal_error"
    headers: Mapping[str, str] = {}

    def __init__(self, detail: str, *, code: str | None = None, fields: Iterable[FieldError] = ()) -> None:
        super().__init__(detail)
        self.detail = detail
        self.code = code or self.code
        self.fields = list(fields)


class InvalidInput(PressboxError):
    status = 422
    code = "invalid_input"

    @classmethod
    def at(cls, path: str, reason: str, *, code: str | None = None) -> "InvalidInput":
        return cls.of([FieldError(path, reason)], code=code)

    @classmethod
    def of(cls, errors: Iterable[FieldError], *, code: str | None = None, preface: str = "") -> "InvalidInput":
        """The message has the first few."""
        fields = list(islice(errors, MAX_FIELD_ERRORS))
        return cls(preface + "; ".join(f"{path}: {reason}" for path, reason in fields[:5]), code=code, fields=fields)

    @classmethod
    def from_pydantic(cls, errors: Iterable[Mapping[str, Any]], *, under: str = "") -> "InvalidInput":
        return cls.of(_field_error(error, under) for error in errors)


def _field_error(error: Mapping[str, Any], under: str) -> FieldError:
    steps = [under, *(str(step) for step in error["loc"] if step != "[key]")]
    reason = "Text cannot hold a NUL character" if NO_NUL in error["msg"] else error["msg"]
    return FieldError(".".join(filter(None, steps)) or "body", reason.removeprefix("Value error, "))


class Unauthenticated(PressboxError):
    status = 401
    code = "unauthenticated"
    headers: Mapping[str, str] = {"WWW-Authenticate": "Bearer"}


class Forbidden(PressboxError):
    status = 403
    code = "forbidden"


class NotFound(PressboxError):
    status = 404
    code = "not_found"


class TooSlow(PressboxError):
    status = 408
    code = "too_slow"
    headers: Mapping[str, str] = {"Connection": "close"}


class Conflict(PressboxError):
    status = 409
    code = "conflict"


class Gone(PressboxError):
    status = 410
    code = "gone"


class TooLarge(PressboxError):
    status = 413
    code = "too_large"


class RateLimited(PressboxError):
    status = 429
    code = "rate_limited"
    headers: Mapping[str, str] = {"Retry-After": "1"}


class Unavailable(PressboxError):
    status = 503
    code = "unavailable"
    headers: Mapping[str, str] = {"Retry-After": "1"}


class SetupError(PressboxError):
    """The process cannot start as it is configured."""

    code = "setup_error"
