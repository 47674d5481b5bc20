"""How costs change when one thing grows tenfold, twice over, and whether memory grows with time."""

import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from rig import NOUGHTS, ROOT, STREAM, Engine, Figures, engine, output_of, scratch, shown, table

QUICK_WIN = ("--game", "noughts", "--moves", "a1,b1,a2,b2,a3")
ROUNDS = 3
PAGES = 30
SOAK_SAMPLES = 10


def tenfold(largest: int) -> list[int]:
    return [max(1, largest // 100), max(1, largest // 10), largest]


def medians(title: str, sizes: list[int], measure: Callable[[int], Figures]) -> str:
    """Goes through the sizes in turn, so that the machine's drift falls on all alike."""
    rounds = [[measure(size) for size in sizes] for _ in range(ROUNDS)]
    rows = []
    for size, runs in zip(sizes, zip(*rounds, strict=True), strict=True):
        middles = [statistics.median(run[figure] for run in runs) for figure in runs[0]]
        rows.append([f"{size:,}", *map(shown, middles)])
    return table([title, *rounds[0][0]], rows)


def move(it: Engine, seconds: float, *arguments: object) -> Figures:
    run = it.bench(*arguments, *STREAM, "--seconds", seconds, "--warm-up", 0)
    return {"Moves a second": run["per_s"], "CPU a move, µs": run["cpu_us"]}


def with_sessions(seconds: float, sessions: int) -> Figures:
    with engine() as it:
        return move(it, seconds, *NOUGHTS, "--sessions", sessions)


def with_spectators(seconds: float, spectators: int) -> Figures:
    with engine() as it:
        run = move(it, seconds, *NOUGHTS, "--sessions", 1, "--spectators", spectators)
        return run | {"For each watcher, µs": run["CPU a move, µs"] / (spectators + 2)}


def build_tally(plugins: Path, goal: int) -> None:
    """The tests' counting game, in which a move adds one or two."""
    source = ["-Igames/abi/include", "engine/tests/plugins/games/tally.c"]
    flags = ["-O2", "-shared", "-fPIC", f"-DGOAL={goal}", "-o", f"{plugins}/it.so"]
    subprocess.run(["cc", *source, *flags], cwd=ROOT, check=True)


def with_events(seconds: float, events: int) -> Figures:
    with scratch() as plugins:
        build_tally(plugins, goal=events * 3 // 2)
        with engine(plugins=plugins, trusted_plugins="tally") as it:
            return move(it, seconds, "--game", "tally", "--sessions", 4)


def with_games(seconds: float, games: int) -> Figures:
    with engine() as it:
        return move(it, seconds, "--game", "noughts", "--sessions", 4, "--games", games)


def page_ms(it: Engine) -> float:
    """By the engine's own clock, which leaves out starting the client."""
    for _ in range(PAGES):
        output_of(it.client("list", "--tenant"))
    return it.metric('parlor_call_seconds_sum{method="ListSessions"}') * 1000 / PAGES


def with_stored(seconds: float, largest: int) -> str:
    counts: dict[int, float] = {}
    with scratch() as folder:

        def store(size: int) -> str:
            return f"sqlite:{folder}/{size}.db"

        def measure(size: int) -> Figures:
            # A copy, since the run adds sessions.
            shutil.copy(f"{folder}/{size}.db", f"{folder}/0.db")
            os.sync()
            with engine(store=store(0)) as it:
                first = {
                    "In fact": counts[size],
                    "Start-up, ms": it.start_up_ms,
                    "A page, ms": page_ms(it),
                }
                return first | move(it, seconds, *NOUGHTS)

        sizes = tenfold(largest)
        for size in sizes:
            with engine(store=store(size)) as it:
                stored, spell = 0.0, 0.2
                while stored < size:
                    load = ("--sessions", min(size, 512), "--seconds", spell, "--warm-up", 0)
                    added = it.bench(*QUICK_WIN, *STREAM, *load)["sessions_created"]
                    stored += added
                    spell = round(min(10, max(0.2, spell * (size - stored) / added)), 1)
            counts[size] = stored
        return medians("Stored sessions", sizes, measure)


def growth(seconds: float, scale: float) -> Iterator[str]:
    def sizes(largest: int) -> list[int]:
        return tenfold(round(largest * scale))

    yield medians("Sessions in play", sizes(6_400), partial(with_sessions, seconds))
    yield medians("Spectators", sizes(10_000), partial(with_spectators, seconds))
    # Long enough for the longest sessions to end.
    yield medians("Events in a session", sizes(10_000), partial(with_events, 3 * seconds))
    yield medians("Games in a match", sizes(1_000), partial(with_games, 3 * seconds))
    yield with_stored(seconds, round(1_000_000 * scale))


def soak(seconds: float) -> str:
    """Both transports at full speed, with two games."""
    whole = ("--seconds", seconds, "--warm-up", 0)
    with engine() as it:
        loads = [(*NOUGHTS, *STREAM), ("--game", "backgammon", "--sessions", 16)]
        clients, rows = [it.client("bench", *load, *whole) for load in loads], []
        began = time.monotonic()
        for sample in range(1, SOAK_SAMPLES + 1):
            # Each is a little early, so that the last is taken under load.
            time.sleep(max(0, began + seconds * (sample - 0.05) / SOAK_SAMPLES - time.monotonic()))
            events, memory = it.metric("parlor_events_stored_total"), it.resident_kib() / 1024
            rows.append([shown(time.monotonic() - began), shown(events), shown(memory)])
        for client in clients:
            output_of(client)
    return table(["Seconds", "Events stored", "Resident, MiB"], rows)
