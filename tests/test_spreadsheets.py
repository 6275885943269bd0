import csv
import io
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app import spreadsheets
from app.errors import InvalidInput, TooLarge
from app.spreadsheets import DELIMITERS, read_table, table_of_records

COLUMNS = {"player": ("name",), "goals": ("g",), "day": ()}


def table(text, required=("goals",)):
    return read_table(text if isinstance(text, bytes) else text.encode(), COLUMNS, required=required)


@pytest.mark.parametrize(
    "text",
    [
        "player,goals\nZoé,1.5\nBo,2",
        "\ufeffPlayer;GOALS\r\nZoé;1,5\r\nBo;2\r\n",
        "Goals by player, week 3\n\nName\tG\nZoé\t1.5\n\t\n\nBo\t2\n",
        "sep=;\rplayer;goals;\r Zoe\u0301 ;1,5;\rBo;2;;\r",
        'player, goals\n"Zoé", "=""1.5"""\nplayer, goals\nBo,\'2\n',
        "```csv\nplayer,goals\n-,-\nZoé,1.5\n# a remark, with, commas\nBo,2\n```\n",
        "| player | goals |\n|---|---|\n| Zoé | 1.5 |\n| Bo | 2 |\n",
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(text):
    read = table(text)
    assert (read.texts("player"), read.numbers("goals")) == (["Zoé", "Bo"], [1.5, 2])


def test_a_last_row_of_sums_is_dropped_only_if_it_could_not_be_data():
    text = "player,goals,day\nBo,2,2024-01-05\nTotal,2,"
    assert table(text, required=["day"]).texts("player") == ["Bo"]
    assert table(text, required=[]).texts("player") == ["Bo"]
    assert table(text, required=["goals"]).texts("player") == ["Bo", "Total"]


def test_blank_cells_and_absent_columns_are_none_and_unknown_columns_are_listed():
    read = table("player,goals,Remarks\nAl,N/A,x\nBo\n")
    assert (read.numbers("goals"), read.dates("day"), read.ignored) == ([None, None], [None, None], ["Remarks"])


def test_a_column_settles_its_own_ambiguous_cells():
    read = table("goals;day\n1,250;01/02/2024\n0,5;13/02/2024")
    assert (read.numbers("goals"), read.dates("day")) == ([1.25, 0.5], [date(2024, 2, 1), date(2024, 2, 13)])


def test_every_bad_cell_is_named_by_its_row_in_the_spreadsheet():
    with pytest.raises(InvalidInput) as refusal:
        table('Title\nplayer;G\n"A\nl";1,250\n\nBo;two\n').numbers("goals")
    assert [field.path for field in refusal.value.fields] == ["row 3, column G", "row 5, column G"]
    assert "could be 1.25 or 1250" in refusal.value.detail


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no header"),
        ("player,assists\nAl,1", "row 1: the header has no column goals"),
        ("goals,Goals\n1,2", "both mean goals"),
        ("player,goals\nAl,1,5", "row 2: it has 3 cells"),
        ('player,goals\n"Al,1\nBo,2', "row 2: a cell's quotation marks"),
        ("player,goals\nA\0l,1", "row 2, column player: text cannot hold a NUL"),
        (f"player,goals\n{'x' * 201},1", "at most 200"),
        ("player,goals\nZoé,1".encode("cp1252"), r"not UTF-8 text \(first at line 2"),
        ("player,goals\nAl,1".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_refusal_names_its_cause(content, cause):
    with pytest.raises(InvalidInput, match=cause):
        table(content).texts("player")


def test_too_many_rows_are_refused_before_they_are_read():
    with pytest.raises(TooLarge, match="500,000 rows"):
        table(b"\xff\n" * (2 * spreadsheets.MAX_ROWS))


def test_records_are_read_by_the_rules_of_a_file():
    read = table_of_records([{"Name": "Al", "goals": 1.25}, {"g": "2", "other": [1]}], COLUMNS)
    assert (read.texts("player"), read.numbers("goals"), read.ignored) == (["Al", None], [1.25, 2], ["other"])
    with pytest.raises(InvalidInput, match=r"items\.0\.goals: it is given twice"):
        table_of_records([{"g": 1, "goals": 2}], COLUMNS)


@given(
    st.lists(st.tuples(st.from_regex(r'A[a-zé,;|"]{0,8}', fullmatch=True), st.integers(-999, 999)), max_size=6),
    st.sampled_from(DELIMITERS),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_a_csv_writer_wrote_reads_back(rows, delimiter, newline, quoting):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter, lineterminator=newline, quoting=quoting).writerows([("name", "g"), *rows])
    read = table(file.getvalue())
    assert list(zip(read.texts("player"), read.integers("goals", -999, 999), strict=True)) == rows


@given(st.binary(max_size=60) | st.text('1,;"\n\r\0#-a', max_size=60).map(str.encode))
def test_any_bytes_are_read_or_refused_as_bad_input(body):
    try:
        read = table(b"player,goals\n" + body)
        assert len(read.numbers("goals")) == len(read.rows)
    except InvalidInput as error:
        assert "row " in error.detail or "line " in error.detail  # noqa: PT017
