"""The one reader of tables as people save them.

    table = read_table(content, {"player": ("name",), "line": ()}, required=["line"])
    names, lines = table.texts("player"), table.numbers("line")

A column is read whole, because its other cells settle what `1,500` or `01/02/2024` means. A blank cell, and every
cell of a column that the file lacks, is None.
"""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cache, partial
from itertools import islice
from typing import Any, TypeVar

from app.cells import Mark, day_orders, decimal_marks, read_moment, read_number
from app.errors import MAX_FIELD_ERRORS, FieldError, InvalidInput, TooLarge

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)
Columns = Mapping[str, Iterable[str]]  # each column's name, and the other headers that mean it

MAX_ROWS = 500_000
MAX_CELL_CHARS = 200
MAX_HEADER_CHARS = 20_000
HEADER_WITHIN_ROWS = 50
DELIMITERS = ",;\t|"
_BLANKS = frozenset({"", "-", "--", "—", "–", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"})
_REMARKS = ("#", "```")
_SUMS = frozenset({"total", "totals", "grandtotal", "sum"})
_NOT_IN_A_KEY = re.compile(r"[\W_]+")


def spelling_key(text: str) -> str:
    """The same for `Over Odds`, `over_odds` and `overOdds`."""
    return _NOT_IN_A_KEY.sub("", text.casefold())


@dataclass(frozen=True)
class Table:
    cells: Mapping[str, Sequence[str]]  # by column name, as written
    headers: Mapping[str, str]  # by column name, as written
    rows: Sequence[int]  # as a spreadsheet numbers them, or the indexes of a JSON list
    ignored: Sequence[str]  # the headers that mean no column
    default_mark: Mark | None
    path: str = "row {row}, column {column}"

    def __len__(self) -> int:
        return len(self.rows)

    def place(self, index: int, column: str) -> str:
        return self.path.format(row=self.rows[index], column=self.headers.get(column, column))

    def error(self, index: int, column: str, reason: str) -> InvalidInput:
        return InvalidInput.at(self.place(index, column), reason)

    def each(self, keys: Sequence[K], column: str, read: Callable[[K], T]) -> list[T]:
        """`read` of each row's key, called once for each distinct key. Its ValueErrors are refused together."""
        values: dict[K, T] = {}
        reasons: dict[K, str] = {}
        for key in dict.fromkeys(keys):
            try:
                values[key] = read(key)
            except ValueError as error:
                reasons[key] = str(error)
                if len(reasons) == MAX_FIELD_ERRORS:
                    break
        if reasons:
            raise InvalidInput.of(
                FieldError(self.place(at, column), reasons.pop(key)) for at, key in enumerate(keys) if key in reasons
            )
        return [values[key] for key in keys]

    def values(self, column: str, read: Callable[[str], T], *, required: bool = False) -> list[T | None]:
        def read_cell(cell: str) -> T | None:
            if (text := _tidy(cell)).lower() in _BLANKS:
                if required:
                    raise ValueError("it is empty, and every row needs one")
                return None
            if len(text) > MAX_CELL_CHARS:
                raise ValueError(f"a cell holds at most {MAX_CELL_CHARS} characters")
            if "\0" in text:
                raise ValueError("text cannot hold a NUL character")
            return read(text)

        return self.each(self.cells.get(column) or [""] * len(self), column, read_cell)

    def texts(self, column: str, *, required: bool = False) -> list[str | None]:
        return self.values(column, str, required=required)

    def decimal_mark(self, *columns: str) -> Mark | None:
        """The one that these columns use, if they show it."""
        marks = decimal_marks(self._distinct(columns))
        return self.default_mark if not marks else marks.pop() if len(marks) == 1 else None

    def numbers(self, column: str, *, beside: Iterable[str] = (), required: bool = False) -> list[float | None]:
        """`beside` names other columns of numbers, which help to settle the decimal mark."""
        return self.values(column, partial(read_number, mark=self.decimal_mark(column, *beside)), required=required)

    def integers(self, column: str, low: int, high: int, *, required: bool = False) -> list[int | None]:
        mark = self.decimal_mark(column)

        def read(text: str) -> int:
            # No count has three decimals, so `2,024` needs no other cell to settle it.
            number = read_number(text, mark or ("," if "." in text else "."))
            if not (number.is_integer() and low <= number <= high):
                raise ValueError(f"{text!r} is not a whole number from {low} to {high}")
            return int(number)

        return self.values(column, read, required=required)

    def moments(self, column: str, *, beside: Iterable[str] = (), required: bool = False) -> list[datetime | None]:
        """`beside` names other columns of dates, which help to settle whether the day or the month comes first."""
        orders = day_orders(self._distinct((column, *beside)))
        order = orders.pop() if len(orders) == 1 else None
        return self.values(column, partial(read_moment, order=order), required=required)

    def dates(self, column: str, *, beside: Iterable[str] = (), required: bool = False) -> list[date | None]:
        """The day as written, whatever time and zone follow it."""
        return [moment and moment.date() for moment in self.moments(column, beside=beside, required=required)]

    def _distinct(self, columns: Iterable[str]) -> Iterator[str]:
        texts = (_tidy(cell) for column in columns for cell in set(self.cells.get(column, ())))
        return (text for text in texts if len(text) <= MAX_CELL_CHARS)


def _tidy(cell: str) -> str:
    """Without stray spaces, or the wrappers that keep a spreadsheet from taking `+105` for a formula."""
    text = " ".join(unicodedata.normalize("NFC", cell).replace("\u200b", "").split())
    return text[2:-1] if text.startswith('="') and text.endswith('"') else text.removeprefix("'")


def _names_by_key(columns: Columns) -> dict[str, str]:
    return {spelling_key(header): name for name, others in columns.items() for header in (name, *others)}


def decode(content: bytes) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InvalidInput(
            f'The file is not UTF-8 text (first at line {line}). Save a workbook or another encoding as "CSV UTF-8".'
        ) from None


def read_table(content: bytes, columns: Columns, *, required: Collection[str] = ()) -> Table:
    if max(content.count(b"\n"), content.count(b"\r")) > MAX_ROWS + HEADER_WITHIN_ROWS:
        raise TooLarge(f"The file is over the limit of {MAX_ROWS:,} rows. Split it.")
    lines, names = io.StringIO(decode(content), newline=None), _names_by_key(columns)
    header_row, delimiter, header = _find_header(list(islice(lines, HEADER_WITHIN_ROWS)), names, required)
    places = _places(header, names, header_row)
    lines.seek(0)
    body = csv.reader(islice(lines, header_row, None), delimiter=delimiter, skipinitialspace=True, strict=True)
    numbers, rows = _read_rows(body, header, header_row, [0, *places.values()])
    if rows and spelling_key(rows[-1][0]) in _SUMS:
        last = dict(zip(places, rows[-1][1:], strict=True))
        if not (required and all(last[name].strip() for name in required)):  # nothing shows that it is data
            del numbers[-1], rows[-1]
    return Table(
        cells={name: [row[at] for row in rows] for at, name in enumerate(places, 1)},
        headers={name: _tidy(header[at])[:MAX_CELL_CHARS] for name, at in places.items()},
        rows=numbers,
        ignored=[_tidy(cell)[:MAX_CELL_CHARS] for at, cell in enumerate(header) if at not in places.values() and cell],
        default_mark="." if delimiter == "," else None,
    )


def _find_header(top: list[str], names: Mapping[str, str], required: Collection[str]) -> tuple[int, str, list[str]]:
    """The row and the delimiter that give the most known headers."""
    best: tuple[int, str, list[str]] = (0, ",", [])
    found: set[str] = set()
    for number, line in enumerate(top, 1):
        for delimiter in DELIMITERS:
            cells = next(csv.reader([line[:MAX_HEADER_CHARS]], delimiter=delimiter, skipinitialspace=True), [])
            known = {names[key] for key in map(spelling_key, cells) if key in names}
            if (known.issuperset(required), len(known)) > (found.issuperset(required), len(found)):
                best, found = (number, delimiter, cells), known
    if not found:
        raise InvalidInput(
            f"There is no header in the first {HEADER_WITHIN_ROWS} rows. Name the columns, separated by commas, "
            f"semicolons, tabs or |, from: {', '.join(dict.fromkeys(names.values()))}."
        )
    if missing := [name for name in required if name not in found]:
        has = ", ".join(filter(None, map(_tidy, best[2])))[:500]
        raise InvalidInput.at(f"row {best[0]}", f"the header has no column {' or '.join(missing)}. It has: {has}")
    return best


def _places(header: list[str], names: Mapping[str, str], row: int) -> dict[str, int]:
    """Where each column is. Its own name outranks its other headers."""
    claims: dict[str, list[int]] = {}
    for at, cell in enumerate(header):
        if name := names.get(spelling_key(cell)):
            claims.setdefault(name, []).append(at)
    places = {}
    for name, claimed in claims.items():
        first, *rivals = [at for at in claimed if spelling_key(header[at]) == spelling_key(name)] or claimed
        if rivals:
            both = " and ".join(f"{at + 1} ({_tidy(header[at])[:50]})" for at in (first, rivals[0]))
            raise InvalidInput.at(f"row {row}", f"columns {both} both mean {name}. Remove or rename one")
        places[name] = first
    return places


def _read_rows(
    body: Iterable[list[str]], header: list[str], number: int, places: list[int]
) -> tuple[list[int], list[list[str]]]:
    """Each row's number, and its cells at `places`. Rows that hold no data are passed over."""
    numbers, rows, width = [], [], len(header)
    try:
        for row in body:
            number += 1
            if not "".join(row).strip(" \t\xa0-=") or row == header:  # files that were joined repeat their header
                continue
            if len(row) != width:
                if row[0].startswith(_REMARKS):
                    continue
                if "".join(row[width:]).strip():
                    reason = f"it has {len(row)} cells and the header has {width}. Quote any that holds the delimiter"
                    raise InvalidInput.at(f"row {number}", reason)
            numbers.append(number)
            rows.append([row[at] if at < len(row) else "" for at in places])
    except csv.Error as error:
        reason = f"a cell's quotation marks do not pair up, or it is far too long ({error})"
        raise InvalidInput.at(f"row {number + 1}", reason) from None
    return numbers, rows


def table_of_records(records: Sequence[Any], columns: Columns, *, path: str = "items") -> Table:
    """A JSON list of objects, read by the same rules as a file."""
    names = _names_by_key(columns)
    name_of = cache(lambda field: names.get(spelling_key(field)))
    cells: dict[str, list[str]] = {}
    ignored: dict[str, None] = {}
    for index, record in enumerate(records):
        if not isinstance(record, dict):
            raise InvalidInput.at(f"{path}.{index}", "it should be an object")
        for field, value in record.items():
            if not (name := name_of(field)):
                ignored[field[:MAX_CELL_CHARS]] = None
            elif isinstance(value, dict | list | bool):
                raise InvalidInput.at(f"{path}.{index}.{name}", "it should be text or a number")
            elif value is not None:
                column = cells.get(name) or cells.setdefault(name, [""] * len(records))
                if column[index] not in ("", str(value)):
                    raise InvalidInput.at(f"{path}.{index}.{name}", "it is given twice, under two names")
                column[index] = str(value)
    return Table(cells, {}, range(len(records)), list(ignored), ".", path + ".{row}.{column}")
