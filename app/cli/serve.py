import os
import resource
import signal
import socket
import sys
from contextlib import ExitStack, suppress
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from app.cli.printing import say
from app.cli.shared import run
from app.cli.supervisor import supervised_worker
from app.cli.worker import DRAIN_TIMEOUT_S
from app.errors import SetupError

OPEN_FILES = 20_000


def _usable_port(host: str, port: int) -> int:
    """Fails before the database starts, and turns port 0 into one that can be printed."""
    try:
        with socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET) as probe:
            return int(probe.getsockname()[1])
    except (OSError, TypeError) as error:  # TypeError: a name that cannot be encoded
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise SetupError(f"Cannot listen on {host}:{port}: {cause}. Choose another --port or --host.") from None


def serve(
    host: Annotated[str, typer.Option(help="Any address but loopback requires keys.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
    workers: Annotated[int, typer.Option(min=1, max=64, help="API processes.")] = 1,
    jobs: Annotated[bool, typer.Option(help="Also run a job worker.")] = True,
) -> None:
    """Serve the API, and run background jobs."""
    port = _usable_port(host, port)
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):  # each poller is an open file, and many systems start at 256 or 1,024
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, OPEN_FILES if hard < 0 else min(hard, OPEN_FILES)), hard))
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # uvicorn raises it again after draining; unwind then
    with ExitStack() as stack:
        if workers > 1:  # prometheus_client reads this as it is imported
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = stack.enter_context(TemporaryDirectory(prefix="pressbox-metrics-"))
        import uvicorn

        from app.auth.access import is_loopback
        from app.auth.keys import HOW_TO_MAKE_ONE, list_keys
        from app.db import embedded
        from app.logs import LOG_CONFIG
        from app.settings import load_settings

        settings = load_settings()
        # Workers are fresh interpreters and take their settings from the environment.
        if not settings.database_url:
            os.environ["PRESSBOX_DATABASE_URL"] = stack.enter_context(embedded.running(settings.home))
        if not is_loopback(host):
            os.environ["PRESSBOX_REQUIRE_KEYS"] = "1"
        keys = run(list_keys)  # this also migrates, once, and fails clearly before any worker starts
        if (keys or load_settings().require_keys) and all(key.revoked_at for key in keys):
            say(f"Every request here needs a key, and there is none. {HOW_TO_MAKE_ONE}", err=True)
        say(f"Starting Pressbox on http://{f'[{host}]' if ':' in host else host}:{port}", err=True)
        if jobs:
            stack.enter_context(supervised_worker(host, port))
        uvicorn.run(
            "app.main:create_worker",
            factory=True,
            host=host,
            port=port,
            workers=workers,
            log_config=LOG_CONFIG,
            access_log=False,
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=DRAIN_TIMEOUT_S,
        )
