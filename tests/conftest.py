"""Every test that needs a database gets its own, cloned from a template that the real migrations built."""

import asyncio
import json
import os
import socket
from itertools import count

import httpx
import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from app import clock
from app.auth.access import is_loopback
from app.db import embedded
from app.runtime import open_runtime
from tests.support import SHARED, execute, serving, settings_for, with_database

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
hypothesis_settings.load_profile("seeded")
_numbers = count()
pytest_plugins = ["tests.external_postgres", "tests.games.live", "tests.synced"]


@pytest.fixture(autouse=True)
def _isolated(monkeypatch):
    """No ambient setting, no replayed clock left over, and no socket to another machine."""
    for name in [name for name in os.environ if name.startswith("PRESSBOX_") or name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    resolve, connect = socket.getaddrinfo, socket.socket.connect

    def only_loopback(host):
        if host and not is_loopback(host.decode() if isinstance(host, bytes) else host):
            raise OSError(f"tests may not reach {host}")

    def guarded_resolve(host, *args, **kwargs):
        only_loopback(host)
        return resolve(host, *args, **kwargs)

    def guarded_connect(self, address):
        only_loopback(address[0] if isinstance(address, tuple) else None)
        return connect(self, address)

    monkeypatch.setattr(socket, "getaddrinfo", guarded_resolve)
    monkeypatch.setattr(socket.socket, "connect", guarded_connect)
    yield
    clock.start_at(None)


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    """The URL of a server that holds the migrated database `migrated`."""

    async def migrate(url):
        async with open_runtime(settings_for(url)):
            pass

    with embedded.running(tmp_path_factory.mktemp("postgres")) as url:
        execute(url, "create database migrated")
        asyncio.run(migrate(with_database(url, "migrated")))
        yield url


@pytest.fixture(scope="session")
def new_database(postgres):
    """Makes a database from a template and gives its URL."""

    def create(template="migrated"):
        name = f"test_{next(_numbers)}"
        execute(postgres, f"create database {name} template {template}")
        return with_database(postgres, name)

    return create


@pytest.fixture(scope="session")
def new_template(new_database):
    """Makes a database that `fill(runtime)` has written to, and gives its name."""

    async def create(fill):
        async with open_runtime(settings_for(url := new_database())) as runtime:
            await fill(runtime)
        return url.rpartition("/")[2]

    return lambda fill: asyncio.run(create(fill))


@pytest.fixture
def clone(postgres, new_database):
    """As `new_database`, for one test."""
    urls = []

    def create(template):
        urls.append(new_database(template))
        return urls[-1]

    yield create
    for url in urls:
        execute(postgres, f"drop database if exists {url.rpartition('/')[2]} with (force)")


@pytest.fixture
def database_url(clone):
    return clone("migrated")


@pytest.fixture
def settings(database_url, tmp_path):
    """Override this in a module to change the settings of `runtime`, `server` and `client`."""
    return settings_for(database_url, home=tmp_path)


@pytest.fixture
async def runtime(settings):
    async with open_runtime(settings) as opened:
        yield opened


@pytest.fixture
async def server(settings):
    """The real application on a loopback port, in this process."""
    async with serving(settings) as url:
        yield url


@pytest.fixture
async def client(server):
    async with httpx.AsyncClient(base_url=server, timeout=30, verify=False) as opened:  # no TLS, so load no roots
        yield opened


@pytest.fixture(scope="session")
def shared():
    """The folder of real data, where there is one."""
    if not SHARED.is_dir():
        pytest.skip("../shared, which holds the real data, is not here")
    return SHARED


@pytest.fixture(scope="session")
def real_cases(shared):
    return [json.loads(line) for line in (shared / "cases/matchups_2024.jsonl").read_text().splitlines()]
