"""Reading stored scans back."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

from app.errors import NotFound
from app.findings.schemas import ScanQuery
from app.findings.search import Search
from app.findings.service import page_start, served_at
from app.listing import uuid_or
from app.paging import Batch, Entry, json_around
from app.runtime import Runtime
from app.scans.schemas import Scan

MAX_FINDINGS_A_PAGE = 25_000


def scan_json(summary: bytes, findings: Sequence[Entry]) -> bytes:
    return json_around(summary[:-1] + b',"findings":[', findings, b"]}")


async def with_findings(runtime: Runtime, scans: Sequence[Any]) -> list[Entry]:
    """Rows of (position, summary, finding count), newest first, as whole scans."""
    positions = [scan[0] + place for scan in scans for place in range(1, scan[2] + 1)]
    findings = iter(await served_at(runtime, positions))
    return [Entry(scan[0], scan_json(scan[1], list(islice(findings, scan[2]))[::-1])) for scan in scans]


async def list_scans(runtime: Runtime, query: ScanQuery) -> Batch:
    start = await page_start(runtime, query.cursor)
    rows = await Search("scans", query, oldest_first=False).fetch(runtime.pool, 0, start.position, query.limit + 1)
    kept, findings = 0, 0
    while kept < min(len(rows), query.limit) and findings < MAX_FINDINGS_A_PAGE:
        kept, findings = kept + 1, findings + rows[kept][2]
    return Batch(await with_findings(runtime, rows[:kept]), start.at(rows[kept - 1][0]) if len(rows) > kept else None)


async def get_scan(runtime: Runtime, scan_id: str) -> bytes:
    row = await _row(runtime, "position, summary, finding_count", scan_id)
    return (await with_findings(runtime, [row]))[0].json


async def load_scan(runtime: Runtime, scan_id: str) -> Scan:
    return Scan.model_validate_json(await get_scan(runtime, scan_id))


async def get_context(runtime: Runtime, scan_id: str) -> bytes:
    context: bytes = (await _row(runtime, "context", scan_id))[0]
    return context


async def _row(runtime: Runtime, columns: str, scan_id: str) -> Any:
    missing = NotFound(f"There is no scan {scan_id[:100]!r}.")
    if row := await runtime.pool.fetchrow(f"select {columns} from scans where id = $1", uuid_or(missing, scan_id)):
        return row
    raise missing
