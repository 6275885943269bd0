import csv
import io
import json

from hypothesis import given
from hypothesis import strategies as st

from app.findings.export import COLUMNS, _csv
from app.paging import Entry

TEXT = st.text(st.sampled_from('=+-@＝＠ \t\r\n\x1f\xa0",$0aé'), max_size=5)
NUMBERS = st.integers(-(2**63), 2**63 - 1) | st.floats(allow_nan=False, allow_infinity=False)
FIXED = {"season": None, "week": 3, "confidence": 0.75, "source_timestamp": -1, "reconstructed": False}


def shown(value):
    if not isinstance(value, str):
        return "" if value is None else str(value)
    would_run = value.startswith(("\t", "\r", "\n")) or value.lstrip().startswith(tuple("=+-@＝＠"))
    return "'" * would_run + value


@given(st.lists(st.tuples(st.none() | TEXT, TEXT | NUMBERS), min_size=1, max_size=4))
def test_csv_reads_back_as_written_except_for_formulas(pairs):
    findings = [
        dict.fromkeys(COLUMNS, "x") | FIXED | {"player": name, "value": value, "payload": {"name": name}}
        for name, value in pairs
    ]
    written = _csv([Entry(1, json.dumps(finding).encode()) for finding in findings]).decode()
    rows = list(csv.DictReader(io.StringIO(written, newline=""), COLUMNS))
    assert [(row["player"], row["value"], json.loads(row["payload"])) for row in rows] == [
        (shown(name), shown(value), {"name": name}) for name, value in pairs
    ]
    assert [rows[0][name] for name in FIXED] == ["", "3", "0.75", "-1", "false"]
