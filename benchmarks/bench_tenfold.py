"""Time and peak memory at the usual size and at ten times it: of what is given, and of what is already stored."""

from benchmarks.harness import command_cost
from benchmarks.tenfold import given, kept
from benchmarks.tenfold.files import DATA

NOW = "2024-11-15T18:00:00Z"


def synced(bench):
    """The settings of a database with its sources loaded and this week's model fitted."""
    settings = {"database_url": bench.new_database(), "now": NOW, "offline": 1}
    command_cost("sync", "--seasons", "2023-2024", "--from", DATA / "nflverse", **settings)
    command_cost("forecast", "2024_11_GB_CHI", **settings)
    command_cost("soccer", "sync", "--from", DATA / "soccer", **settings)
    return settings


def run(bench):
    settings = synced(bench)
    given.run(bench, settings)
    kept.run(bench, settings)
