#!/usr/bin/env python3
"""Clients that stall or do not read: the engine's memory, and another tenant's p99.

Usage: floods.py [LOAD...]. HOLD and AFTER are the seconds that each load lasts, and that pass
between its end and the last reading of memory. WINDOW is the bytes that each stream accepts.
"""

import os
import selectors
import struct
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from rig import engine, number, scratch, shown, table, tool
from wire import SESSIONS, Connection, contents, field, framed

HOLD = float(os.environ.get("HOLD", "20"))
AFTER = float(os.environ.get("AFTER", "60"))
QUICK_WIN = ["a1", "b1", "a2", "b2", "a3"]
GAMES = 1000
EVENTS = 7 * GAMES + 2
FULL_LABELS = b"".join(field(6, field(1, f"{n:200}") + field(2, "x" * 1000)) for n in range(32))
WINDOW = int(os.environ.get("WINDOW", "262144"))
REFLECTION = "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo"

# It is given the engine's address, a tenant's key, and the id of that tenant's public match.
Load = Callable[[str, str, bytes], Iterator[Connection]]


def create(backend: Connection, more: bytes = b"") -> tuple[bytes, list[bytes]]:
    reply = backend.call("CreateSession", field(1, "noughts-and-crosses") + more)
    return next(contents(next(contents(reply, 1)), 1)), list(contents(reply, 2))


def move(backend: Connection, session: bytes, token: bytes, text: str) -> None:
    backend.call("SubmitMove", field(1, session) + field(2, token) + field(3, text))


def long_match(backend: Connection) -> bytes:
    session, tokens = create(backend, field(5, 1) + field(9, field(3, GAMES)))
    for game in range(GAMES):
        for turn, text in enumerate(QUICK_WIN):
            move(backend, session, tokens[(game + turn) % 2], text)
    return session


def p99_ms(address: str, key: str, seconds: float) -> float:
    """Of moves that are made 200 times a second. It is NaN if one is refused."""
    backend, times, end = Connection(address, key), [], time.monotonic() + seconds
    try:
        while time.monotonic() < end:
            session, tokens = create(backend)
            for turn, text in enumerate(QUICK_WIN):
                time.sleep(0.005)
                began = time.perf_counter()
                move(backend, session, tokens[turn % 2], text)
                times.append(time.perf_counter() - began)
    except RuntimeError:
        return float("nan")
    return sorted(times)[len(times) * 99 // 100] * 1000


def streams(
    address: str, key: str, shape: tuple[int, int], path: str, body: bytes, end: bool = False
) -> Iterator[Connection]:
    """`shape` is the number of connections, and of streams on each."""
    for _ in range(shape[0]):
        connection = Connection(address, key, window=WINDOW)
        for _ in range(shape[1]):
            connection.begin(path, body, end)
        yield connection


def play(after: int) -> Load:
    def load(address: str, _: str, session: bytes) -> Iterator[Connection]:
        watch = field(4, field(1, session) + field(3, after))
        calls = b"".join(field(1, field(1, tag) + watch) for tag in range(600))
        return streams(address, "", (100, 1), SESSIONS + "Play", framed(calls))

    return load


def watches(after: int) -> Load:
    def load(address: str, _: str, session: bytes) -> Iterator[Connection]:
        request = framed(field(1, session) + field(3, after))
        return streams(address, "", (30, 100), SESSIONS + "WatchSession", request, end=True)

    return load


def reads(address: str, key: str, _: bytes) -> Iterator[Connection]:
    backend = Connection(address, key)
    for _count in range(20):
        create(backend, FULL_LABELS)
    request = framed(field(6, 500))
    return streams(address, key, (10, 100), SESSIONS + "ListSessions", request, end=True)


def stalled(address: str, key: str, _: bytes) -> Iterator[Connection]:
    yield from streams(address, "", (1, 16), REFLECTION, struct.pack(">BI", 0, 4 << 20))
    yield from streams(address, key, (1, 128), SESSIONS + "Play", struct.pack(">BI", 0, 512 << 10))


def unanswered(address: str, _key: str, _: bytes) -> Iterator[Connection]:
    calls = framed(field(1, field(3, b"")) * 10_000)
    return streams(address, "", (500, 1), SESSIONS + "Play", calls)


def idle(address: str, key: str, _: bytes) -> Iterator[Connection]:
    for caller in (key, ""):
        yield from streams(address, caller, (100, 100), SESSIONS + "Play", b"")


LOADS: dict[str, tuple[str, Load]] = {
    "play": ("100 unread `Play` streams of 600 watches, from the start", play(0)),
    "play-late": ("The same, from the last 100 games", play(EVENTS - 700)),
    "watches": ("3,000 unread `WatchSession` streams, from the start", watches(0)),
    "watches-late": ("The same, from the last 100 games", watches(EVENTS - 700)),
    "reads": ("1,000 unread pages of sessions with full labels", reads),
    "stalled": ("144 stalled messages", stalled),
    "unanswered": ("500 unread `Play` streams of 10,000 calls", unanswered),
    "idle": ("10,000 idle `Play` streams with a key, and as many without", idle),
}


def measure(load: Load) -> list[float]:
    with scratch() as folder, ProcessPoolExecutor(1) as other_tenant:
        keys = folder / "keys"
        loud, quiet = (tool("keys", "create", name, "--api-keys", keys).strip() for name in "ab")
        with engine(api_keys=keys) as running:
            address = running.client_env["PARLOR_SERVER"]
            before = other_tenant.submit(p99_ms, address, quiet, 5).result()
            session = long_match(Connection(address, loud))
            resident = running.resident_kib()
            during = other_tenant.submit(p99_ms, address, quiet, HOLD)
            with selectors.DefaultSelector() as crowd:
                for connection in load(address, loud, session):
                    crowd.register(connection.socket, selectors.EVENT_READ, connection)
                while not during.done():
                    for ready, _ in crowd.select(0.1):
                        ready.data.drain()
                    time.sleep(0.001)
                for registered in crowd.get_map().values():
                    registered.data.socket.close()
            peak = number(r"VmHWM:\s+(\d+)", Path(f"/proc/{running.pid}/status").read_text())
            time.sleep(AFTER)
            memory = [resident, peak, running.resident_kib()]
            return [*(kib / 1024 for kib in memory), before, during.result()]


def main() -> None:
    titles = ["Load", "MiB before", "MiB at the peak", "MiB after", "Quiet p99, ms", "p99, ms"]
    loads = [LOADS[name] for name in sys.argv[1:] or LOADS]
    print(table(titles, [[title, *map(shown, measure(load))] for title, load in loads]))


if __name__ == "__main__":
    main()
