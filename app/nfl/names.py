"""Which player a written name means. A name that could mean two players means neither."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from app.nfl.positions import DESIGNATION_LABELS, POSITION_LABELS
from app.nfl.teams import find_team

SUFFIXES = frozenset({"jr", "sr", "ii", "iii", "iv", "v"})
PARTICLES = frozenset({"st", "van", "vander", "von", "de", "del", "der", "den", "la", "le", "di", "da", "el", "al"})
MAX_NAME_WORDS = 6
MAX_NAME_CHARS = 200
ENDING_CHARS = 4
_AMBIGUOUS = -1

_APOSTROPHES = "'’‘ʼ`´"
_NAME_WORD = re.compile(r"[^\W_]+\.?")
_SILENT = re.compile(rf"[{_APOSTROPHES}\u0300-\u036f]")
_HYPHEN = re.compile(r"(?<=\w)[-‐‑](?=\w)")
_TEXT_WORD = re.compile(rf"[^\W_]+(?:[{_APOSTROPHES}](?![sS]\b)[^\W_]+)*")
_NAME_GAP = re.compile(r"\.?[^\S\n]*|[-‐‑]")

# Capitalised words that stand beside a surname without being a part of another man's name.
_NOT_NAMES = frozenset(
    re.findall(
        r"\w+",
        """a after against also although among an and as at back because before behind bet between both but by despite
        either even expect fade for from give had has how if in is last like look meanwhile neither no not now of on
        once only or over per plus since so start sit take target than that the then though to under unless until vs
        versus was watch week what when where whether while why with without yet rookie veteran star coach out bay city
        monday tuesday wednesday thursday friday saturday sunday today tonight questionable doubtful probable i td tds
        yards ir""",
    )
).union(POSITION_LABELS.keys() - {"c", "g", "k", "p", "s", "t"}, DESIGNATION_LABELS)


class _Name(NamedTuple):
    key: str
    words: tuple[str, ...]
    shortened: bool  # the first word is an initial, or is cut off as in "Ja. Williams"


def _parse(name: str) -> _Name:
    return _parse_short(name[:MAX_NAME_CHARS])  # so that the cache never holds a page of text


@lru_cache(maxsize=8192)
def _parse_short(name: str) -> _Name:
    plain = _HYPHEN.sub("", _SILENT.sub("", unicodedata.normalize("NFKD", _SILENT.sub("", name)))).casefold()
    surname, _, given = plain.partition(",")
    before, after = _NAME_WORD.findall(surname), _NAME_WORD.findall(given)
    if all(word.rstrip(".") in SUFFIXES - {"v"} for word in after):  # "Beckham, Jr." is not "Last, First"
        after = []
    written = _without_suffix(after) + _without_suffix(before)
    words = [word.rstrip(".") for word in written]
    while len(words) > 2 and len(words[0]) <= 2 and len(written[0].rstrip(".")) == len(words[1]) == 1:
        words[:2] = [words[0] + words[1]]  # "D. J." is "DJ"
    shortened = len(words) > 1 and (len(words[0]) == 1 or written[0] == f"{words[0]}.") and words[0] != "st"
    return _Name("".join(words), tuple(words[:MAX_NAME_WORDS]), shortened)


def _without_suffix(words: list[str]) -> list[str]:
    return words[:-1] if len(words) > 1 and words[-1].rstrip(".") in SUFFIXES else words


def name_key(name: str) -> str:
    """The same for every spelling of a name, whatever its accents, case, punctuation, spacing and suffix."""
    return _parse(name).key


def _surnames(words: Sequence[str]) -> list[str]:
    """Each ending that may be the surname. A particle stays on: Amon-Ra St. Brown is no Brown."""
    if len(words) == 1 or words[:1] == ("st",):
        return ["".join(words)]
    return ["".join(words[at:]) for at in range(1, len(words)) if at == 1 or words[at - 1] not in PARTICLES]


@lru_cache(maxsize=8192)
def _short_forms(candidate: str) -> frozenset[str]:
    """What a candidate answers to besides his full name. "j. watson" is a cut-off name; "j? watson" is all he has."""
    name = _parse(candidate)
    forms = set()
    for surname in _surnames(name.words):
        given = name.words[0]
        forms.add(surname)
        if surname != name.key:
            forms.update(f"{given[:length]}. {surname}" for length in range(1, 5))
            forms.add(f"{given[0]}? {surname}" if name.shortened else f"{given} {surname}")
    if len(name.words) > 2:
        forms.add(f"{name.words[0][0]}{name.words[1][0]} {''.join(name.words[2:])}")  # J.M. Schmitz
    return frozenset(forms)


class NameIndex:
    """A roster to look names up in. A look-up costs the same however large the roster is."""

    def __init__(self, candidates: Sequence[str]) -> None:
        self._candidates = candidates
        self._full: dict[str, int] = {}
        self._endings: set[str] = set()
        for index, candidate in enumerate(candidates):
            if key := name_key(candidate):
                self._full[key] = _AMBIGUOUS if key in self._full else index
                self._endings.add(key[-ENDING_CHARS:])

    @cached_property
    def _short(self) -> dict[str, int]:
        short: dict[str, int] = {}
        for index, candidate in enumerate(self._candidates):
            for form in _short_forms(candidate):
                short[form] = _AMBIGUOUS if form in short else index
        return short

    def find(self, name: str) -> int | None:
        """The index of the only candidate meant: by full name, initial and surname, or a surname only he has."""
        index = self._look_up(_parse(name))
        return None if index == _AMBIGUOUS else index

    def _look_up(self, name: _Name) -> int | None:
        if len(name.words) > 1 and not name.shortened and name.key in self._full:
            return self._full[name.key]
        # Most names on an injury report are not on the list at all, and this spares building its short forms.
        if not name.key or (len(name.words[-1]) >= ENDING_CHARS and name.key[-ENDING_CHARS:] not in self._endings):
            return None
        given, surname = name.words[0], "".join(name.words[1:])
        if name.shortened:
            return self._short.get(f"{given}. {surname}", self._full.get(name.key))
        for form in (name.key, f"{given} {surname}", f"{given[0]}? {surname}"):
            if form in self._short:
                return self._short[form]
        return self._full.get(name.key)

    def mentions(self, text: str) -> list[int]:
        """The candidates that the text names, once each, in order of appearance."""
        text = unicodedata.normalize("NFC", text)
        words = list(_TEXT_WORD.finditer(text))
        found: dict[int, None] = {}
        at = 0
        while at < len(words):
            index, length = self._longest_name(text, words, at)
            if index != _AMBIGUOUS:
                found[index] = None
            at += length
        return list(found)

    def _longest_name(self, text: str, words: list[re.Match[str]], at: int) -> tuple[int, int]:
        last = at
        while last + 1 < min(len(words), at + MAX_NAME_WORDS) and _adjoin(text, words[last], words[last + 1]):
            last += 1
        for end in range(last, at - 1, -1):
            if name_key(words[end][0]) not in self._last_words:
                continue
            name = _parse(text[words[at].start() : words[end].end()])
            index = self._look_up(name)
            if index is None:
                continue
            capitalised = words[at][0][0].isupper() and words[end][0][0].isupper()
            if name.key in self._short:  # a bare surname
                if capitalised and self._stands_alone(text, words, at, end):
                    return index, end - at + 1
            elif capitalised or (name.key in self._full and not name.shortened):
                return index, end - at + 1
        return _AMBIGUOUS, 1

    @cached_property
    def _last_words(self) -> frozenset[str]:
        words = (name_key(word) for candidate in self._candidates for word in _TEXT_WORD.findall(candidate))
        return frozenset(words) - SUFFIXES

    def _stands_alone(self, text: str, words: list[re.Match[str]], at: int, end: int) -> bool:
        """Whether a surname is not a piece of some other name, as in "Chase Brown" or "Green Bay"."""
        if at > 0 and self._one_name(text, words[at - 1], words[at], other=words[at - 1][0]):
            return False
        if end + 1 == len(words):
            return True
        following = words[end + 1]
        return not find_team(text[words[end].start() : following.end()]) and not self._one_name(
            text, words[end], following, other=following[0]
        )

    def _one_name(self, text: str, left: re.Match[str], right: re.Match[str], *, other: str) -> bool:
        key = name_key(other)
        if not (_adjoin(text, left, right) and other[0].isupper()) or key in SUFFIXES or not key.isalpha():
            return False
        gap = text[left.end() : right.start()]
        if gap == "-":
            return key not in self._short  # "Mahomes-Kelce" is two men, "Smith-Njigba" one
        return gap.startswith(".") or not (key in _NOT_NAMES or find_team(other) or _is_gerund(key))


def _is_gerund(word: str) -> bool:
    """Whether it is a verb, as in "Stopping Kelce". Sterling is a given name."""
    return len(word) > 6 and word.endswith("ing") and word != "sterling"


def _adjoin(text: str, left: re.Match[str], right: re.Match[str]) -> bool:
    """Whether two words could be in one name. A full stop joins them only after an initial or "St"."""
    gap = text[left.end() : right.start()]
    return bool(_NAME_GAP.fullmatch(gap)) and (gap[:1] != "." or len(left[0]) <= 2)


def match_name(name: str, candidates: Sequence[str]) -> int | None:
    """`NameIndex.find`, for a single look-up."""
    return NameIndex(candidates).find(name)
