"""Prints each new finding, and after a restart carries on where it stopped.

    python examples/poller.py http://127.0.0.1:8000 cursor.txt agent=injury

The key, if the service needs one, is in PRESSBOX_KEY. The cursor is saved after each page has been handled, so a crash
can repeat that one page and never loses a finding. Go by `id` if handling one twice would do harm.
"""

import os
import sys
import time
from pathlib import Path

import httpx

WAIT_S = 30


def poll(client: httpx.Client, cursor_file: Path, filters: dict[str, str]) -> None:
    after = cursor_file.read_text() if cursor_file.exists() else ""
    while True:
        try:
            reply = client.get("/v1/findings/feed", params=filters | {"after": after, "wait": WAIT_S})
        except httpx.TransportError:
            time.sleep(1)
            continue
        if reply.status_code == 410:  # the database was restored, so start again
            after = ""
        elif reply.status_code == 429 or reply.is_server_error:
            time.sleep(float(reply.headers.get("Retry-After", 1)))
        elif reply.is_error:
            sys.exit(reply.text)
        else:
            page = reply.json()
            for finding in page["items"]:
                print(finding["id"], finding["comparison_context"], flush=True)
            after, draft = page["next_cursor"], cursor_file.with_suffix(".draft")
            draft.write_text(after)
            draft.replace(cursor_file)


if __name__ == "__main__":
    if len(sys.argv) < 3 or not all("=" in pair for pair in sys.argv[3:]):
        sys.exit(__doc__)
    url, cursor_name, *pairs = sys.argv[1:]
    headers = {"Authorization": f"Bearer {key}"} if (key := os.environ.get("PRESSBOX_KEY")) else {}
    with httpx.Client(base_url=url, headers=headers, timeout=WAIT_S + 10) as pressbox:
        poll(pressbox, Path(cursor_name), dict(pair.split("=", 1) for pair in pairs))
