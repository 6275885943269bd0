"""Keeps a job worker running beside `pressbox serve`."""

import logging
import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from app.cli.worker import DRAIN_TIMEOUT_S, EXIT_TIMEOUT_S

NICENESS = 10
READY_POLL_S = 0.1
READY_POLLS = 100
MAX_RESTART_WAIT_S = 8
log = logging.getLogger(__name__)


@contextmanager
def supervised_worker(host: str, port: int) -> Iterator[None]:
    """Keep one worker process alive for the block, from when the server is listening."""
    leaving = threading.Event()
    supervisor = threading.Thread(target=_supervise, args=(host, port, leaving), daemon=True)
    supervisor.start()
    try:
        yield
    finally:
        leaving.set()
        supervisor.join()


def _supervise(host: str, port: int, leaving: threading.Event) -> None:
    for _ in range(READY_POLLS):  # its imports would take a core from the server's
        if leaving.wait(READY_POLL_S):
            return
        with suppress(OSError), socket.create_connection((host, port), READY_POLL_S):
            break
    wait_s = 0.0
    while not leaving.wait(wait_s):
        started = time.monotonic()
        try:
            if (status := _run_child(leaving)) is not None:
                log.warning("the job worker exited with status %d; starting another", status)
        except OSError:
            log.exception("cannot start the job worker; trying again")
        was_brief = time.monotonic() - started < MAX_RESTART_WAIT_S
        wait_s = min(wait_s * 2 + 0.25, MAX_RESTART_WAIT_S) if was_brief else 0


def _run_child(leaving: threading.Event) -> int | None:
    """Gives its exit status, or None if it was stopped from here."""
    # -P: a folder named `app` in the working directory is not ours. Its own group: Ctrl-C must not reach it twice.
    command = [sys.executable, "-P", "-m", "app", "worker", "--attached"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0) as child:
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, child.pid, os.getpriority(os.PRIO_PROCESS, 0) + NICENESS)
        while not leaving.wait(0.25):
            if child.poll() is not None:
                return child.returncode
        child.terminate()
        with suppress(subprocess.TimeoutExpired):
            child.wait(DRAIN_TIMEOUT_S + EXIT_TIMEOUT_S)
        child.kill()
    return None
