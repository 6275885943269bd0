"""Prices as books print them."""

import re

from app.cells import Mark, read_number
from app.grading.odds import EVEN_AMERICAN, american_from_decimal, break_even, decimal_from_american

PRICE_FORMS = "American (-110, +105, EVEN), decimal (1.91) or fractional (10/11)."
MAX_AMERICAN = 1_000_000
# The two sides' implied chances. Real consensus prices run from 0.93 to 1.37.
BOOKED_RANGE = (0.75, 1.45)
_EVEN = frozenset({"even", "evens", "ev", "evs", "even money"})
_FRACTION = re.compile(r"([1-9][0-9]{0,4}) ?/ ?([1-9][0-9]{0,4})")


def read_price(text: str, mark: Mark | None = None) -> int:
    """American odds, from American (`-110`, `+105`, `105`, `EVEN`), decimal (`1.91`) or fractional (`10/11`)."""
    if text.lower() in _EVEN:
        return EVEN_AMERICAN
    if fraction := _FRACTION.fullmatch(text):
        price = american_from_decimal(1 + int(fraction[1]) / int(fraction[2]))
    elif abs(number := read_number(text, mark)) >= EVEN_AMERICAN:
        price = round(number)
    elif number > 1 and not text.startswith("+"):
        price = american_from_decimal(number)
    else:
        raise ValueError(f"{text!r} is neither American odds (-110, +105, EVEN) nor decimal odds (1.91)")
    if abs(price) > MAX_AMERICAN:
        raise ValueError(f"{text!r} is beyond the longest and shortest odds, ±{MAX_AMERICAN:,}")
    return EVEN_AMERICAN if price == -EVEN_AMERICAN else price


def check_pair(prices: tuple[int | None, int | None]) -> None:
    """Catches a lost digit or minus sign, and decimal odds of 100 or more, which read as American."""
    over, under = prices
    if over is None or under is None:
        return
    booked = break_even(decimal_from_american(over)) + break_even(decimal_from_american(under))
    if not BOOKED_RANGE[0] <= booked <= BOOKED_RANGE[1]:
        raise ValueError(
            f"read as American odds of {over:+} and {under:+}, the prices imply {booked:.0%} together, "
            "so they are not two sides of one line. Write both as American odds, with their signs"
        )
