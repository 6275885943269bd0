"""Numbers and lists as a trace writes them."""

from collections.abc import Iterable, Sequence

_SMALL = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


def percent(share: float) -> str:
    return f"{share:.1%}" if 0 < share < 0.02 or 0.98 < share < 1 else f"{share:.0%}"


def points(share: float) -> str:
    """Percentage points, without a sign."""
    return f"{abs(share) * 100:.1f} points"


def count(number: int, noun: str, plural: str | None = None) -> str:
    written = _SMALL[number] if 0 <= number < len(_SMALL) else f"{number:,}"
    return f"{written} {noun if number == 1 else plural or noun + 's'}"


def tally(number: int, noun: str) -> str:
    """In figures, to stand beside other figures."""
    return f"{number} {noun}{'s' * (number != 1)}"


def matches(number: int, kind: str = "") -> str:
    return count(number, f"{kind} match".strip(), f"{kind} matches".strip())


def listing(items: Iterable[str]) -> str:
    *most, last = list(items) or [""]
    return f"{', '.join(most)} and {last}" if most else last


def three_way(names: Sequence[str], chances: Sequence[float], draw: str = "the draw") -> str:
    return f"{names[0]} {percent(chances[0])}, {draw} {percent(chances[1])}, {names[1]} {percent(chances[2])}"


def clamp(value: float, low: float = -1, high: float = 1) -> float:
    return max(low, min(high, value))
