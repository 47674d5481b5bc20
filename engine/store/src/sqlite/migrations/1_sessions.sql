-- One row. Its random number tells this store's cursors from another's.
CREATE TABLE store (identity INTEGER NOT NULL) STRICT;
INSERT INTO store VALUES (random());

CREATE TABLE sessions (
    key           INTEGER PRIMARY KEY AUTOINCREMENT,
    id            TEXT NOT NULL UNIQUE,
    tenant        TEXT NOT NULL,
    request       BLOB,
    game          TEXT NOT NULL,
    rules_version INTEGER NOT NULL,
    public        INTEGER NOT NULL,
    status        INTEGER NOT NULL,
    ended_at      INTEGER,
    -- Once the session is deleted this holds its tombstone, and purge_at is set.
    summary       BLOB NOT NULL,
    purge_at      INTEGER
) STRICT;

CREATE UNIQUE INDEX sessions_by_request ON sessions (request) WHERE request IS NOT NULL;
CREATE INDEX sessions_to_purge ON sessions (purge_at) WHERE purge_at IS NOT NULL;
CREATE INDEX sessions_by_end ON sessions (ended_at) WHERE ended_at IS NOT NULL;
CREATE INDEX sessions_by_kind ON sessions (tenant, status, public, game) WHERE purge_at IS NULL;
CREATE INDEX sessions_by_rules ON sessions (game, rules_version) WHERE purge_at IS NULL;

-- The columns that every move changes. The table is narrow so that many sessions share a page.
CREATE TABLE heads (
    session     INTEGER PRIMARY KEY,
    -- NULL once the session is deleted.
    version     INTEGER,
    to_move     INTEGER NOT NULL,
    time        INTEGER NOT NULL,
    due         INTEGER,
    last_commit INTEGER NOT NULL
) STRICT;

CREATE INDEX heads_by_due ON heads (due) WHERE due IS NOT NULL;

-- The commits of all sessions, in order of arrival. Each holds the number of its session's previous
-- commit. A batch then fills one page, whereas a key on (session, version) would touch a page for
-- each session. The feed uses the same order, so deleting a session leaves an empty commit. The
-- last row is never removed, because its number would be used again.
CREATE TABLE commits (
    number   INTEGER PRIMARY KEY,
    session  INTEGER NOT NULL,
    version  INTEGER NOT NULL,
    previous INTEGER,
    data     BLOB NOT NULL
) STRICT;

CREATE TABLE tags (
    hash    BLOB NOT NULL,
    session INTEGER NOT NULL,
    seats   INTEGER NOT NULL,
    PRIMARY KEY (hash, session)
) STRICT, WITHOUT ROWID;

CREATE TABLE heartbeats (
    game          TEXT NOT NULL,
    rules_version INTEGER NOT NULL,
    time          INTEGER NOT NULL,
    PRIMARY KEY (game, rules_version)
) STRICT, WITHOUT ROWID;

CREATE TABLE outages (
    number        INTEGER PRIMARY KEY AUTOINCREMENT,
    game          TEXT NOT NULL,
    rules_version INTEGER NOT NULL,
    began_at      INTEGER NOT NULL,
    ended_at      INTEGER NOT NULL
) STRICT;

-- The intake: new sessions and commits that are durable, but have not yet been moved into the
-- tables above. Each row is one batch.
-- Only format 1 has this table: the next migration drops it.
CREATE TABLE intake (
    number   INTEGER PRIMARY KEY,
    -- The keys of the batch's sessions, each between commas.
    sessions TEXT NOT NULL,
    writes   BLOB NOT NULL
) STRICT;
