"""Scanning a pasted matchup, and any stored scan."""

from fastapi import Request, Response

from app.dashboard.calls import arrange
from app.dashboard.rendering import FOLDER, form_of, page_router, render, see_other
from app.errors import Conflict, InvalidInput, TooLarge
from app.games.schedule import naming, schedule
from app.grading import record_book
from app.inputs import MAX_BODY_BYTES, read_fields
from app.scans import history, service
from app.scans.schemas import ScanRequest
from app.web.requests import caller_of, runtime_of

router = page_router()
EXAMPLE = (FOLDER / "example.json").read_text(encoding="utf-8")
MAX_FORM_BYTES = 3 * MAX_BODY_BYTES + 100  # a form spells some bytes with three


@router.get("/scans")
async def paste_page(request: Request) -> Response:
    return render(request, "paste.html", pasted=EXAMPLE if "example" in request.query_params else "", error=None)


@router.post("/scans")
async def scan_pasted(request: Request) -> Response:
    runtime, form = runtime_of(request), await form_of(request, MAX_FORM_BYTES)
    pasted = EXAMPLE if "example" in form else form.get("matchup", "").removeprefix("\ufeff").strip()
    if len(body := pasted.encode()) > MAX_BODY_BYTES:
        raise TooLarge(f"The matchup is over the limit of {MAX_BODY_BYTES / 1e6:g} MB.")
    try:
        if pasted.startswith(("{", "[")):
            stored = await service.scan_posted(runtime, body, caller=caller_of(request).id, idempotency_key=None)
        else:
            stored = await service.scan(runtime, read_fields(ScanRequest, naming(pasted)))
    except (InvalidInput, Conflict) as error:
        return render(request, "paste.html", error.status, pasted=pasted, error=error)
    return see_other(f"/scans/{stored.id}")


@router.get("/scans/{scan_id}")
async def scan_page(request: Request, scan_id: str) -> Response:
    runtime = runtime_of(request)
    scan = await history.load_scan(runtime, scan_id)
    calls = arrange(scan.findings, await runtime.part(record_book.shown).get())
    is_scheduled = scan.game_id in (await runtime.part(schedule).get()).by_id
    return render(request, "scan.html", scan=scan, calls=calls, is_scheduled=is_scheduled)
