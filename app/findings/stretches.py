"""Stretches of history, and the seasons that each holds. A search need consider only those seasons' facets."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

NEAR_SEASONS = 3


class Stretch(NamedTuple):
    after: int
    through: int

    @property
    def width(self) -> int:
        return max(self.through - self.after, 0)

    def within(self, other: "Stretch") -> "Stretch":
        return Stretch(max(self.after, other.after), min(self.through, other.through))

    def split(self, cut: int, *, oldest_first: bool) -> tuple["Stretch", "Stretch"]:
        """The two sides of a cut made just after a position, in the order of the search."""
        older, newer = self.within(Stretch(self.after, cut)), self.within(Stretch(cut, self.through))
        return (older, newer) if oldest_first else (newer, older)


class Era(NamedTuple):
    stretch: Stretch
    seasons: list[int] | None  # None for any


def eras(seasons: Mapping[int, Stretch], wanted: Stretch, *, oldest_first: bool) -> Iterator[Era]:
    """The part of a stretch that these seasons take up: as far as the nearest few reach, and then the rest.

    A season that is scanned again years later reaches far, so it joins the near ones without moving the cut.
    """
    if not (spans := [span.within(wanted) for span in seasons.values() if span.within(wanted).width]):
        return
    starts, ends = sorted((span.after for span in spans), reverse=True), sorted(span.through for span in spans)
    cut = (ends if oldest_first else starts)[:NEAR_SEASONS][-1]
    near, far = Stretch(starts[-1], ends[-1]).split(cut, oldest_first=oldest_first)
    held = [season for season, span in seasons.items() if span.within(near).width]
    yield Era(near, held if len(held) < len(seasons) else None)
    yield Era(far, None)
