-- How many milliseconds the system clock has been set back, in all.
ALTER TABLE store ADD COLUMN set_back INTEGER NOT NULL DEFAULT 0;
-- The store's set_back when the session was created.
ALTER TABLE sessions ADD COLUMN set_back INTEGER NOT NULL DEFAULT 0;
-- Commits, summaries and snapshots end with a checksum of their own.
ALTER TABLE heads ADD COLUMN checksum INTEGER;

-- A long session's state after some of its commits, so that it can be read without its whole log.
CREATE TABLE snapshots (
    session     INTEGER NOT NULL,
    version     INTEGER NOT NULL,
    last_commit INTEGER NOT NULL,
    data        BLOB NOT NULL,
    PRIMARY KEY (session, version)
) STRICT;

-- An index of the requests in the commits before a session's last snapshot.
CREATE TABLE requests (
    session INTEGER NOT NULL,
    request BLOB NOT NULL,
    version INTEGER NOT NULL,
    PRIMARY KEY (session, request)
) STRICT, WITHOUT ROWID;

-- The heartbeat of the store as a whole, by which retention leaves out downtime.
INSERT INTO heartbeats SELECT '', 0, time FROM heartbeats ORDER BY time DESC LIMIT 1;
