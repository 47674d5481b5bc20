"""The club's own state, in SQLite. The games are in the engine, and no token is kept anywhere."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

SCHEMA = """
-- The id is the user's player_id in the engine. An erased user has no name.
CREATE TABLE IF NOT EXISTS users (id TEXT PRIMARY KEY, name TEXT UNIQUE);

CREATE TABLE IF NOT EXISTS ratings (
    user_id TEXT PRIMARY KEY REFERENCES users,
    mu REAL NOT NULL,
    sigma REAL NOT NULL,
    games INTEGER NOT NULL
);

-- The games that the ratings already count, in the order in which they were counted.
CREATE TABLE IF NOT EXISTS rated_games (id INTEGER PRIMARY KEY, game_id TEXT NOT NULL UNIQUE);

-- The version is that of the turn or the offer, so each has one notice at most.
CREATE TABLE IF NOT EXISTS notices (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    user_id TEXT NOT NULL REFERENCES users,
    game_id TEXT NOT NULL,
    kind TEXT NOT NULL,
    version INTEGER NOT NULL,
    UNIQUE (user_id, game_id, kind, version)
);

-- Calls that the engine has yet to answer.
CREATE TABLE IF NOT EXISTS outbox (
    request_id TEXT PRIMARY KEY,
    call TEXT NOT NULL,
    request TEXT NOT NULL
);

-- One row: how far the club has read the engine's feed.
CREATE TABLE IF NOT EXISTS feed (id INTEGER PRIMARY KEY CHECK (id = 1), cursor TEXT NOT NULL);
"""


def connect(path: str) -> sqlite3.Connection:
    """Outside `transaction`, each statement commits by itself."""
    db = sqlite3.connect(path, isolation_level=None, timeout=30)
    db.execute("PRAGMA foreign_keys = ON")
    # Overwrites what is deleted, so that an erased name does not stay in the file.
    db.execute("PRAGMA secure_delete = ON")
    db.executescript(SCHEMA)
    return db


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield
