import asyncio
import stat
import zipfile

import httpx
import pytest

from app.backtest.service import Plan, backtest
from app.backup.archive import MANIFEST
from app.backup.service import back_up, restore
from app.db import migrate
from app.errors import Conflict, InvalidInput
from app.jobs.kinds import Job
from app.refresh.service import refresh
from app.runtime import open_runtime
from app.worker import drain
from tests.calls import every_page, example, get, post_scan, problem, until
from tests.jobs.jobbing import ask, echo, reaches
from tests.league import League
from tests.support import execute, pressbox, serving, settings_for

AWKWARD = "tab\t, newline\n, \\N, \\., Dončić 🏈"


def contents(url):
    """Every row of every table, but for the epoch, which a restore must change."""
    tables = execute(url, "select tablename from pg_tables where schemaname = 'public'")
    rows = {name: execute(url, f"select (to_jsonb(t) - 'epoch')::text from {name} t") for (name,) in tables}
    return {name: sorted(row[0] for row in own) for name, own in rows.items()}


async def restored(url, path, **options):
    async with open_runtime(settings_for(url), migrated=False) as runtime:
        await restore(runtime, path, **options)


@pytest.fixture
async def backup(runtime, client, tmp_path):
    await post_scan(client, example(game_notes=AWKWARD))
    await back_up(runtime, tmp_path / "backup")
    return tmp_path / "backup"


async def test_everything_round_trips_from_the_embedded_server_to_an_older_one(
    runtime,
    client,
    database_url,
    external_postgres,
    tmp_path,
):
    await refresh(runtime, League(tmp_path / "league").write())
    await backtest(runtime, Plan([2025]))
    scan = await post_scan(client, example(game_notes=AWKWARD), headers={"Idempotency-Key": "k"})
    cursor, job_id = (await get(client, "/v1/findings/feed"))["next_cursor"], await ask(runtime, "echo")
    target, file = external_postgres, tmp_path / "pressbox.backup"

    for command, url in (("backup", database_url), ("restore", target)):
        done = await asyncio.to_thread(pressbox, "db", command, file, database_url=url)
        assert done.returncode == 0, done.stderr
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    saved = {name.removesuffix(".tsv") for name in zipfile.ZipFile(file).namelist()}
    assert contents(database_url).keys() - saved == {"alembic_version"}
    assert contents(target) == contents(database_url)

    async with serving(settings_for(target)) as url, httpx.AsyncClient(base_url=url) as other:
        assert await post_scan(other, example(game_notes=AWKWARD), headers={"Idempotency-Key": "k"}) == scan
        assert problem(await other.get("/v1/findings/feed", params={"after": cursor})) == (410, "cursor_expired")
    async with open_runtime(settings_for(target)) as other:
        later = await ask(other, "echo")  # its id follows the restored ones
        await drain(other, [Job("echo", echo)])
        assert [(await reaches(other, each, "done")).starts for each in (job_id, later)] == [1, 1]


async def test_a_backup_taken_under_writes_holds_only_whole_scans(runtime, client, new_database, tmp_path):
    async def write():
        while not done.is_set():
            await post_scan(client)

    done, first = asyncio.Event(), await post_scan(client)
    writing = asyncio.gather(write(), write())
    await back_up(runtime, tmp_path / "backup")
    done.set()
    await writing
    await restored(target := new_database("template0"), tmp_path / "backup")
    counts = "select (select count(*) from scans), (select count(*) from findings), position from ledger"
    ((scans, findings, position),) = execute(target, counts)
    assert (findings, position) == (scans * len(first["findings"]), scans + findings)


async def test_data_is_replaced_only_on_request_and_a_running_server_follows(backup, client, database_url):
    await post_scan(client)
    await client.patch("/v1/agents/te", json={"enabled": False})
    cursor = (await get(client, "/v1/findings", limit=1))["next_cursor"]
    with pytest.raises(Conflict, match="--replace"):
        await restored(database_url, backup)
    assert len(await every_page(client, "/v1/scans")) == 2

    await restored(database_url, backup, replace=True)
    assert problem(await client.get("/v1/findings", params={"cursor": cursor})) == (410, "cursor_expired")
    await until(lambda: fires(client, "te"))
    assert len(await every_page(client, "/v1/findings", agent="te", limit=1)) == 2


async def fires(client, agent):
    return any(finding["agent"] == agent for finding in (await post_scan(client))["findings"])


def flipped(content):
    start = content.index(b"findings.tsv") + 200
    return content[:start] + bytes(8) + content[start + 8 :]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [(lambda whole: whole[:-100], "not a whole file"), (lambda _: b"PGDMP", "not a whole file"), (flipped, "changed")],
)
async def test_a_damaged_backup_is_refused_and_changes_nothing(backup, client, database_url, damage, cause):
    await post_scan(client)
    before = contents(database_url)
    backup.write_bytes(damage(backup.read_bytes()))
    with pytest.raises(InvalidInput, match=cause):
        await restored(database_url, backup, replace=True)
    assert contents(database_url) == before


async def test_a_backup_from_a_newer_pressbox_is_refused(backup, new_database, monkeypatch):
    monkeypatch.setattr(migrate, "revisions", lambda: ["0001"])
    with pytest.raises(InvalidInput, match="newer Pressbox"):
        await restored(new_database("template0"), backup)


async def test_a_backup_replaces_only_another_backup(runtime, backup, tmp_path):
    await back_up(runtime, backup)
    assert MANIFEST in zipfile.ZipFile(backup).namelist()
    (notes := tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InvalidInput, match="not a Pressbox backup"):
        await back_up(runtime, notes)
    with pytest.raises(InvalidInput, match="No such file"):
        await back_up(runtime, tmp_path / "nowhere/backup")
    assert (notes.read_text(), sorted(path.name for path in tmp_path.iterdir())) == ("mine", ["backup", "notes.txt"])
