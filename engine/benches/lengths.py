#!/usr/bin/env python3
"""What calls about one ended session cost, as the session grows longer.

Usage: lengths.py [EVENTS...]. Each session is one game with 500 takebacks, or one in every 50
events if that is fewer.
"""

import statistics
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from growth import build_tally
from rig import Engine, engine, output_of, shown, table
from wire import Connection, contents, field

ROUNDS = 15
TAKEBACK = 2
# The engine is set to drop an unused session from memory within this many seconds.
COOLING = 0.05


class Game:
    def __init__(self, it: Engine, events: int) -> None:
        self.backend = Connection(it.client_env["PARLOR_SERVER"], it.client_env["PARLOR_KEY"])
        reply = self.backend.call("CreateSession", field(1, "tally"))
        self.id, self.tokens = next(contents(next(contents(reply, 1)), 1)), [*contents(reply, 2)]
        self.version, self.moves = 2, 0
        spacing = max(50, events // 500 + 1)
        while self.version < events - 3:
            self.move(self.moves)
            self.version, self.moves = self.version + 1, self.moves + 1
            if self.moves % spacing == 0:
                # Both seats' last moves are undone, so the same seat is to move again.
                self.call("MakeOffer", self.moves, field(3, TAKEBACK))
                self.call("AnswerOffer", self.moves + 1, field(3, self.version + 1) + field(4, 1))
                self.version += 3
        self.call("Resign", 0)
        self.version += 3

    def call(self, method: str, seat: int, more: bytes = b"") -> None:
        self.backend.call(method, field(1, self.id) + field(2, self.tokens[seat % 2]) + more)

    def move(self, number: int) -> None:
        self.call("SubmitMove", number, field(3, "1") + field(5, str(number)))

    def guess_token(self) -> None:
        with suppress(RuntimeError):
            self.backend.call("GetSession", field(1, self.id) + field(2, "wrong"))

    def watch(self, after: int) -> None:
        self.call("WatchSession", 0, field(3, after))


def seconds(work: Callable[[], object]) -> float:
    time.sleep(COOLING)
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def measure(it: Engine, events: int, folder: Path) -> dict[str, float]:
    game, file = Game(it, events), folder / f"{events}.json"
    calls = {
        "Read, ms": lambda: game.call("GetSession", 0),
        "Wrong token, ms": game.guess_token,
        "Resumed watch, ms": lambda: game.watch(game.version - 1),
        "Recent retry, ms": lambda: game.move(game.moves - 2),
        "Old retry, ms": lambda: game.move(game.moves // 2),
    }
    figures = {
        title: 1000 * statistics.median(seconds(call) for _ in range(ROUNDS))
        for title, call in calls.items()
    }
    whole = {
        "Export, µs an event": ("export", game.id.decode(), "--output", file),
        "Import, µs an event": ("import", file, "--max-bytes", 512 << 20),
    }
    for title, command in whole.items():
        began = time.perf_counter()
        output_of(it.client("--timeout", "10m", *command))
        figures[title] = (time.perf_counter() - began) * 1e6 / game.version
    return figures


def main() -> None:
    sizes = [int(size) for size in sys.argv[1:]] or [100, 10_000, 100_000, 1_000_000]
    # In memory, since playing the games would otherwise wait for a sync after every move.
    with TemporaryDirectory(dir="/dev/shm") as memory, TemporaryDirectory() as plugins:
        build_tally(Path(plugins), goal=2 * max(sizes))
        settings = {
            "store": f"sqlite:{memory}/parlor.db",
            "plugins": plugins,
            "trusted_plugins": "tally",
            "idle_timeout": "20ms",
            "max_session_events": 2 * max(sizes),
            "max_upload_bytes": "512MiB",
            "max_bytes_in_flight": "1GiB",
        }
        with engine(**settings) as it:
            runs = [measure(it, size, Path(memory)) for size in sizes]
    rows = [[f"{size:,}", *map(shown, run.values())] for size, run in zip(sizes, runs, strict=True)]
    print(table(["Events", *runs[0]], rows))


if __name__ == "__main__":
    main()
