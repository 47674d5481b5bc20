#!/usr/bin/env python3
"""Has a release write the fixtures that later builds are tested on.

docs/contributing/releases.md says what it needs, and what it writes.
"""

import argparse
import json
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from caller import CLOCK_TENANT, TENANT
from released_engine import HERE, ROOT, Release, backdated, compile_protocol, postgres, releases
from scenario import SCRIPT, Scenario

# The tests replace this name throughout the dump.
SCHEMA = "released_store"
OUTAGE_SECONDS = 1

# An engine purges a tombstone after a day. This is the only edit to what the release stored.
KEEP_TOMBSTONES = "UPDATE sessions SET purge_at = 253402300799000 WHERE purge_at IS NOT NULL"
# As on a full disk, the statements that file the intake run, and their commit fails.
BLOCK_FILING = """
    CREATE TABLE trap (n REFERENCES heads DEFERRABLE INITIALLY DEFERRED);
    CREATE TRIGGER block_filing AFTER DELETE ON intake BEGIN INSERT INTO trap VALUES (-1); END"""
UNBLOCK_FILING = "DROP TRIGGER IF EXISTS block_filing; DROP TABLE IF EXISTS trap"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=releases(), help="a release in the file RELEASES")
    parser.add_argument("--binaries", type=Path, help="a folder with that release's two programs")
    arguments = parser.parse_args()
    commit = releases()[arguments.name]
    target = HERE / "fixtures" / arguments.name
    if target.exists():
        sys.exit(f"{target} exists; remove it to replace it")

    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        out = scratch / "fixtures"
        out.mkdir()
        release = prepare(commit, arguments.binaries, scratch, out)
        keys = write_keys(release, out)
        write_sqlite(release, Scenario(keys), scratch, out)
        write_postgres(release, Scenario(keys), out / "postgres")
        shutil.copytree(out, target, copy_function=shutil.copyfile)


def prepare(commit: str, binaries: Path | None, scratch: Path, out: Path) -> Release:
    source, plugins, protocol = scratch / "source", scratch / "plugins", out / "protocol.binpb"
    source.mkdir()
    plugins.mkdir()
    archive = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=source, check=True)

    def run(*command: str | Path) -> None:
        subprocess.run(command, cwd=source, check=True)

    if binaries is None:
        packages = ("--package=parlor-engine", "--package=parlor-cli")
        run("cargo", "build", "--locked", "--target-dir=target", *packages)
        binaries = source / "target/debug"
    compile_protocol(source, protocol)
    game = "games/examples/connect-four/connect_four.c"
    run("cc", "-shared", "-fPIC", "-Igames/abi/include", game, "-o", plugins / "connect_four.so")
    (out / "plugins").mkdir()
    for folder in (plugins, out / "plugins"):
        shutil.copy(HERE / f"{SCRIPT}.js", folder)
    return Release(binaries.resolve(), protocol, plugins, out / "keys.txt")


def write_keys(release: Release, out: Path) -> dict[str, str]:
    def keys(*arguments: str) -> str:
        return release.run("parlor-engine", "keys", *arguments, "--api-keys", release.key_file)

    secrets = {tenant: keys("create", tenant) for tenant in (TENANT, CLOCK_TENANT, "revoked")}
    keys("revoke", secrets["revoked"])
    (out / "api-keys.json").write_text(json.dumps(secrets, indent=1) + "\n")
    return secrets


def fill(release: Release, scenario: Scenario, store: str, before_last: Callable[[], None]) -> None:
    flags = (f"--plugins={release.plugins}", f"--outage-after={OUTAGE_SECONDS}s")
    with release.serve(store, *flags) as scenario.client:
        scenario.before_the_restart()
    # The outage must be long enough for the running clock to get it back.
    time.sleep(2 * OUTAGE_SECONDS)
    with release.serve(store, *flags) as scenario.client:
        scenario.after_the_restart()
        before_last()
        scenario.last_writes()


def write_answers(scenario: Scenario, out: Path) -> None:
    """What the release itself answers once it has opened the fixture."""
    (out / "sessions.json").write_text(scenario.secrets())
    for ask in (scenario.logs, scenario.reads, scenario.lists, scenario.feed, scenario.retries):
        lines = (json.dumps(call, separators=(",", ":"), sort_keys=True) + "\n" for call in ask())
        (out / f"{ask.__name__}.jsonl").write_text("".join(lines))


def write_sqlite(release: Release, scenario: Scenario, scratch: Path, out: Path) -> None:
    file, home = scratch / "parlor.db", scratch / "home"

    def before_last() -> None:
        scenario.play_with_the_cli(release, home)
        # A list has the intake filed.
        scenario.call(TENANT, "ListSessions", {})
        with closing(sqlite3.connect(file)) as db:
            if db.execute("SELECT 1 FROM sqlite_schema WHERE name = 'intake'").fetchall():
                db.executescript(BLOCK_FILING)

    fill(release, scenario, f"sqlite:{file}", before_last)
    # Closing the last connection moves the write-ahead log into the file.
    with closing(sqlite3.connect(file)) as db:
        db.executescript(f"{UNBLOCK_FILING}; {KEEP_TOMBSTONES}")
    for folder in ("sqlite", "records"):
        (out / folder).mkdir()
    shutil.copyfile(file, out / "sqlite/store.sqlite")
    # The libraries themselves are large, and fit only one platform.
    libraries = scratch / "parlor.db.libraries"
    shutil.copyfile(libraries / "index.json", out / "sqlite/libraries-index.json")
    for library in [*libraries.glob("*.so"), *libraries.glob("*.js")]:
        library.unlink()
    [session_file] = home.glob("sessions/*.json")
    shutil.copyfile(session_file, out / "cli-session.json")

    with release.serve(f"sqlite:{file}", f"--plugins={out}/plugins") as scenario.client:
        write_answers(scenario, out / "sqlite")
        for name, record in scenario.records().items():
            (out / f"records/{name}.json").write_bytes(record)


def write_postgres(release: Release, scenario: Scenario, out: Path) -> None:
    out.mkdir()
    with postgres(backdated()) as url:
        store = f"{url}?schema={SCHEMA}"
        fill(release, scenario, store, lambda: None)
        edit = f"SET search_path = {SCHEMA}; {KEEP_TOMBSTONES}"
        subprocess.run(["psql", "--quiet", "--no-psqlrc", "--command", edit, url], check=True)
        command = ["pg_dump", f"--schema={SCHEMA}", "--inserts", "--no-owner", url]
        lines = subprocess.check_output(command, text=True).splitlines(keepends=True)
        # The tests send the dump as plain SQL, so psql's own commands must go.
        (out / "dump.sql").write_text("".join(it for it in lines if not it.startswith("\\")))
        with release.serve(store, f"--plugins={out.parent}/plugins") as scenario.client:
            write_answers(scenario, out)


if __name__ == "__main__":
    main()
