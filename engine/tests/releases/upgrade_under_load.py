#!/usr/bin/env python3
"""Upgrades stores from one build to another while clients play, and checks that nothing is lost.

It takes the steps that docs/operators gives. docs/contributing/releases.md says what it checks.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from signal import SIGKILL, SIGTERM, Signals
from threading import Event

from load_checks import check_lists, check_table, has_reported
from load_players import KINDS, Player, follow_feed
from load_replicas import Protocols, Replicas, run_engine
from released_engine import (
    HERE,
    ROOT,
    Json,
    compile_protocol,
    postgres,
    releases,
    wait_for,
    without_settings,
)

# Takes each step of an upgrade, and then yields its name.
Steps = Callable[[Replicas, Path, Path], Iterator[str]]


def replace_the_engine(how: Signals, replicas: Replicas, old: Path, new: Path) -> Iterator[str]:
    replicas.start(old)
    yield "the old engine"
    backup = replicas.folder / "backup.db"
    run_engine(old, "store", "backup", replicas.store, backup)
    replicas.stop(0, how)
    replicas.start(new)
    yield f"a backup, {how.name}, and the new engine"
    run_engine(new, "store", "check", f"sqlite:{backup}")


def roll_the_replicas(replicas: Replicas, old: Path, new: Path) -> Iterator[str]:
    def replace(index: int, binaries: Path) -> None:
        """The new replica goes to the end of the list."""
        replicas.start(binaries)
        replicas.stop(index, SIGTERM)

    for _ in range(3):
        replicas.start(old)
    yield "three old replicas"
    replace(0, new)
    yield "one new replica"
    replace(0, new)
    yield "two new replicas"
    replace(2, old)
    yield "one of them rolled back"
    replace(2, new)
    replace(0, new)
    yield "three new replicas"
    run_engine(new, "store", "upgrade", replicas.store)
    yield "store upgrade"


RUNS: dict[str, Steps] = {
    "sqlite-stop": partial(replace_the_engine, SIGTERM),
    "sqlite-kill": partial(replace_the_engine, SIGKILL),
    "postgres": roll_the_replicas,
}


class Load:
    def __init__(self, replicas: Replicas, threads: ThreadPoolExecutor) -> None:
        self.replicas, self.stop = replicas, Event()
        self.players = [Player(name, replicas, threads, self.stop) for name in KINDS]
        self.playing = [threads.submit(player.run) for player in self.players]
        self.latest: dict[str, Json] = {}
        self.feed = threads.submit(follow_feed, replicas, self.latest)
        self.reported_calls = 0

    def wait_until(self, what: str, is_met: Callable[[], bool]) -> None:
        """Fails as soon as a client does."""

        def check() -> bool:
            for client in filter(Future.done, [*self.playing, self.feed]):
                client.result()
            return is_met()

        wait_for(what, check)

    def play_on(self, step: str, moves: int) -> None:
        """Waits until everyone has moved again, and there have been this many more moves."""
        before = {player: player.moves for player in self.players if player.kind.moves}

        def has_played() -> bool:
            made = [player.moves - count for player, count in before.items()]
            return all(made) and sum(made) >= moves

        self.wait_until(f"moves after {step}", has_played)
        calls = self.replicas.calls[self.reported_calls :]
        self.reported_calls += len(calls)
        longest, retried = max(calls)[0], sum(was_retried for _, was_retried in calls)
        print(f"  {step}: {len(calls)} calls, {retried} retried, the longest {longest:.2f} s")

    def finish_and_check(self, new: Path) -> None:
        self.stop.set()
        self.wait_until("the last games", lambda: all(it.done() for it in self.playing))
        for player, playing in zip(self.players, self.playing, strict=True):
            playing.result()
            for table in player.tables:
                player.repeat(table)
        resumed = len(self.replicas.resumed_streams)
        tables = [table for player in self.players for table in player.tables]
        with ThreadPoolExecutor(4) as threads:
            list(threads.map(partial(check_table, replicas=self.replicas, new=new), tables))
        check_lists(tables, self.replicas)
        self.wait_until("the feed", lambda: all(has_reported(self.latest, it) for it in tables))
        assert len(self.latest) == len(tables), "the feed has sessions that nobody was told of"
        run_engine(new, "store", "check", self.replicas.store)

        watched = [message for table in tables for message in table.watched.result()]
        partial_sessions = sum("changes" in message["session"] for message in watched)
        moves = sum(player.moves for player in self.players)
        repeats = sum(player.repeats for player in self.players)
        print(f"  checked {len(tables)} sessions, {moves} moves and {repeats} repeated calls")
        print(f"  watched {len(watched)} events, {partial_sessions} of them as changes")
        print(f"  resumed {resumed} streams")


def upgrade(name: str, old: Path, new: Path, moves: int) -> None:
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        released = HERE / "fixtures" / list(releases())[-1] / "protocol.binpb"
        protocols = Protocols(released, folder / "protocol.binpb")
        compile_protocol(ROOT, protocols.current)
        store = f"sqlite:{folder}/parlor.db"
        if name == "postgres":
            store = cleanup.enter_context(postgres(without_settings()))
        # Each player has a watcher, which may outlast its game. Closing the replicas ends them all.
        threads = cleanup.enter_context(ThreadPoolExecutor(4 * len(KINDS)))
        replicas = cleanup.enter_context(closing(Replicas(store, old, protocols, folder)))
        try:
            steps = RUNS[name](replicas, old, new)
            first, load = next(steps), Load(replicas, threads)
            load.play_on(first, moves)
            for step in steps:
                load.play_on(step, moves)
            load.finish_and_check(new)
        except Exception:
            for log in sorted(folder.glob("*.log")):
                print(f"{log.name}:\n{log.read_text()}", file=sys.stderr)
            raise


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", type=Path, help="a folder with the last release's parlor-engine")
    parser.add_argument("new", type=Path, help="a folder with this checkout's")
    parser.add_argument("--moves", type=int, default=1000, help="how many to play after each step")
    parser.add_argument("--only", choices=RUNS, action="append", help="a run to make; default: all")
    arguments = parser.parse_args()
    for name in arguments.only or RUNS:
        print(name, flush=True)
        began = time.monotonic()
        upgrade(name, arguments.old.resolve(), arguments.new.resolve(), arguments.moves)
        print(f"  passed in {time.monotonic() - began:.0f} s")


if __name__ == "__main__":
    main()
