#!/usr/bin/env python3
"""How long a page of ListSessions takes in a large store.

It writes sessions straight into the tables, with summaries and heads but no logs.
"""

import argparse
import hashlib
import json
import random
import sqlite3
import statistics
import struct
import subprocess
import time
import urllib.request
import zlib
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from rig import engine, scratch, shown, table, tool

START, NEVER, NOT_ENDED = 1_700_000_000_000, 4_000_000_000_000, 2**63 - 1
STATUSES = {2: "Active", 3: "Finished"}
GAMES = ["backgammon", "noughts-and-crosses"]
COLUMNS = {
    "sessions": "key, id, tenant, game, rules_version, public, status, summary, create_time, "
    "end_time, is_outdated",
    "heads": "session, version, to_move, time, due, last_commit, turn_version, deadline, "
    "to_answer, checksum",
    "tags": "hash, session, seats, create_time, end_time",
}
ROUNDS = 5

Row = tuple[object, ...]
Request = dict[str, Any]


def pack(value: object) -> bytes:
    """MessagePack, for short strings and small maps and lists."""
    match value:
        case str():
            return bytes([0xA0 | len(value)]) + value.encode()
        case bool():
            return b"\xc3" if value else b"\xc2"
        case int():
            return b"\xcf" + value.to_bytes(8)
        case list():
            return bytes([0x90 | len(value)]) + b"".join(map(pack, value))
        case dict():
            pairs = (pack(key) + pack(item) for key, item in value.items())
            return bytes([0x80 | len(value)]) + b"".join(pairs)
    raise TypeError(value)


def tag(*fields: str) -> bytes:
    joined = b"".join(len(field).to_bytes(4) + field.encode() for field in fields)
    return hashlib.sha256(joined).digest()[:16]


def rows(count: int, in_play: int) -> Iterator[tuple[str, Row]]:
    """A session a second. Those in play are spread over the newer half."""
    chance = random.Random(1)
    for key in range(1, count + 1):
        is_open = key > count // 2 and chance.random() < 2 * in_play / count
        tenant = "small" if key % (count // 100) == 0 else "large"
        name, game, status = f"s{key}", GAMES[key % 2], 2 if is_open else 3
        created = START + key * 1000
        updated = created + chance.randrange(10**8)
        deadline = NEVER + chance.randrange(10**8) if is_open else None
        ended = None if is_open else updated
        players = ["regular" if key % 10 == 1 else f"a{key % 9973}", f"b{key % 20011}"]
        labels = {"rated": "yes", "season": str(key * 4 // (count + 1))}
        labels |= {"cup": "yes"} if key % (count // 20) == 7 else {}
        seats = [{"name": it, "player_id": it, "score": 0, "open": False} for it in players]
        summary = pack(
            {"id": name, "game": game, "status": STATUSES[status], "seats": seats, "winners": 0}
            | {"public": False, "labels": labels, "created": created, "imported": False}
        )
        summary += zlib.crc32(f"summary/{tenant}".encode() + summary).to_bytes(4)
        summary += b"\xc1crc32\xc1\xc1"
        to_move = chance.choice([1, 2]) if is_open else 0
        head = struct.pack(">9q", 9, to_move, updated, 9, deadline or -(2**63), 0, status, 0, 0)
        checksum = zlib.crc32(f"head/{name}".encode() + head)
        yield "sessions", (key, name, tenant, game, 1, 0, status, summary, created, ended, 0)
        yield "heads", (key, 9, to_move, updated, deadline, key, 9, deadline, 0, checksum, tenant)
        tags = [(tag("label/1", *label), 0) for label in labels.items()]
        tags += [(tag("player/1", it), 1 << seat) for seat, it in enumerate(players)]
        for digest, held in tags:
            yield "tags", (digest, key, held, created, ended or NOT_ENDED)


def fill_sqlite(path: Path, all_rows: Iterator[tuple[str, Row]]) -> None:
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript("PRAGMA synchronous = OFF; PRAGMA cache_size = -1000000")
        sql = "SELECT name, sql FROM sqlite_schema WHERE type = 'index' AND sql IS NOT NULL"
        indexes = db.execute(sql).fetchall()
        for name, _ in indexes:
            db.execute(f"DROP INDEX {name}")
        widths = {name: columns.count(",") + 1 for name, columns in COLUMNS.items()}
        inserts = {
            name: f"INSERT INTO {name} ({COLUMNS[name]}) VALUES ({','.join('?' * width)})"
            for name, width in widths.items()
        }
        for name, row in all_rows:
            db.execute(inserts[name], row[: widths[name]])
        for _, sql in indexes:
            db.execute(sql)


def fill_postgres(url: str, folder: Path, all_rows: Iterator[tuple[str, Row]]) -> None:
    def psql(script: str) -> str:
        command = ["psql", "-qAt", "-v", "ON_ERROR_STOP=1", url]
        script = f"SET search_path = parlor; SET maintenance_work_mem = '512MB';\n{script}"
        return subprocess.check_output(command, input=script, text=True)

    def text(value: object) -> str:
        return f"\\x{value.hex()}" if isinstance(value, bytes) else str(value)

    files = {name: (folder / name).open("w") for name in COLUMNS}
    for name, row in all_rows:
        files[name].write(",".join(map(text, row)) + "\n")
    indexes = "FROM pg_indexes WHERE schemaname = 'parlor' AND indexname ~ '_by_'"
    script = psql(f"SELECT 'DROP INDEX ' || indexname || ';' {indexes}")
    script += "ALTER TABLE sessions DISABLE TRIGGER USER;\n"
    for name, file in files.items():
        file.close()
        columns = COLUMNS[name] + (", tenant" if name == "heads" else "")
        script += f"\\copy {name} ({columns}) FROM '{file.name}' CSV NULL 'None'\n"
    psql(script + psql(f"SELECT indexdef || ';' {indexes}") + "VACUUM ANALYZE;")


def page(address: str, key: str, request: Request) -> Request:
    url = f"http://{address}/parlor.v1.SessionService/ListSessions"
    headers = {"authorization": f"Bearer {key}", "content-type": "application/json"}
    call = urllib.request.Request(url, json.dumps(request).encode(), headers)
    with urllib.request.urlopen(call) as reply:
        found: Request = json.load(reply)
    return found


def first_page(address: str, key: str, request: Request) -> str:
    """The median time, and the number of sessions unless the page is full."""
    times, found = [], 0
    for _ in range(ROUNDS):
        began = time.perf_counter()
        reply = page(address, key, request)
        times.append((time.perf_counter() - began) * 1000)
        found = len(reply.get("sessions", []))
    note = "" if found == 50 else f" ({found}{'+' if reply.get('nextPageToken') else ''})"
    return shown(statistics.median(times)) + note


def measure(address: str, keys: dict[str, str], count: int) -> str:
    def at(millis: int) -> str:
        return datetime.fromtimestamp(millis // 1000, UTC).isoformat()

    early, late = at(START + count * 200), at(NEVER + 9 * 10**7)
    filters: dict[str, Request] = {
        "None": {},
        "In play": {"statuses": ["SESSION_STATUS_WAITING", "SESSION_STATUS_ACTIVE"]},
        "Finished": {"status": "SESSION_STATUS_FINISHED"},
        "Four fifths of the way down": {},
        "A player": {"playerId": "b77"},
        "The turns of a player in a tenth of all": {"playerId": "regular", "playersTurn": True},
        "That player's offers": {"playerId": "regular", "playersAnswer": True},
        "A label on 20 sessions": {"labels": {"cup": "yes"}},
        "A label on the oldest quarter": {"labels": {"season": "0"}},
        "A label on all": {"labels": {"rated": "yes"}},
        "That label, in a tenant of 100 sessions": {"labels": {"rated": "yes"}},
    }
    lines = []
    for title, request in filters.items():
        key, line = keys["small" if "tenant" in title else "large"], [title]
        for order in ["CREATED", "UPDATED", "DEADLINE"]:
            times = {"fromTime": late} if order == "DEADLINE" else {"untilTime": early}
            ordered = request | {"order": f"SESSION_ORDER_{order}"}
            line.append(first_page(address, key, ordered | (times if "down" in title else {})))
        lines.append(line)
    return table(["Filter", "By creation, ms", "By last change, ms", "By deadline, ms"], lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sessions", type=int, default=1_000_000)
    parser.add_argument("--in-play", type=int, default=100_000)
    parser.add_argument("--postgres", metavar="URL", help="an empty database; needs psql")
    asked = parser.parse_args()
    with scratch() as folder:
        keys = {
            tenant: tool("keys", "create", tenant, "--api-keys", folder / "keys").strip()
            for tenant in ["large", "small"]
        }
        store = asked.postgres or f"sqlite:{folder}/parlor.db"
        with engine(store=store):
            pass
        if asked.postgres:
            fill_postgres(store, folder, rows(asked.sessions, asked.in_play))
        else:
            fill_sqlite(folder / "parlor.db", rows(asked.sessions, asked.in_play))
        with engine(store=store, api_keys=folder / "keys") as it:
            print(measure(it.client_env["PARLOR_SERVER"], keys, asked.sessions))


if __name__ == "__main__":
    main()
