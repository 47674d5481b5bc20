CREATE TABLE sessions (
    key           INTEGER PRIMARY KEY AUTOINCREMENT,
    id            TEXT NOT NULL UNIQUE,
    tenant        TEXT NOT NULL,
    request       BLOB,
    game          TEXT NOT NULL,
    rules_version INTEGER NOT NULL,
    public        INTEGER NOT NULL,
    status        INTEGER NOT NULL,
    -- Once the session is deleted this holds its tombstone, and purge_at is set.
    summary       BLOB NOT NULL,
    purge_at      INTEGER
) STRICT;

CREATE UNIQUE INDEX sessions_by_request ON sessions (request) WHERE request IS NOT NULL;
CREATE INDEX sessions_to_purge ON sessions (purge_at) WHERE purge_at IS NOT NULL;
CREATE INDEX public_sessions ON sessions (tenant) WHERE public;
CREATE INDEX public_sessions_by_status ON sessions (tenant, status) WHERE public;
CREATE INDEX public_sessions_by_game ON sessions (tenant, game) WHERE public;

-- What every move changes. It is narrow so that many sessions share a page.
CREATE TABLE heads (
    session     INTEGER PRIMARY KEY,
    version     INTEGER NOT NULL,
    to_move     INTEGER NOT NULL,
    time        INTEGER NOT NULL,
    last_commit INTEGER NOT NULL
) STRICT;

-- All logs in arrival order, each chained backwards from its head. A batch then
-- fills one page, where a key on (session, version) would touch one per session.
CREATE TABLE commits (
    number   INTEGER PRIMARY KEY,
    previous INTEGER,
    data     BLOB NOT NULL
) STRICT;

CREATE TABLE tags (
    hash    BLOB NOT NULL,
    session INTEGER NOT NULL,
    seats   INTEGER NOT NULL,
    PRIMARY KEY (hash, session)
) STRICT, WITHOUT ROWID;
