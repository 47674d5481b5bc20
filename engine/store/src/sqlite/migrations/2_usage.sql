-- A session's size without its summary. It is NULL if format 1 created the session.
ALTER TABLE heads ADD COLUMN bytes INTEGER;
-- The same, as of the last time that its summary or a snapshot was written.
ALTER TABLE sessions ADD COLUMN bytes INTEGER;

-- The size of each tenant's sessions. One whose size is not known counts as a short game.
CREATE TABLE usage (tenant TEXT PRIMARY KEY, bytes INTEGER NOT NULL) STRICT, WITHOUT ROWID;
INSERT OR IGNORE INTO usage
SELECT CAST(tenant AS TEXT), sum(2 * length(summary) + 4096) FROM sessions
WHERE purge_at IS NULL GROUP BY tenant;

CREATE TRIGGER count_new_session AFTER INSERT ON sessions WHEN NEW.purge_at IS NULL BEGIN
    INSERT INTO usage
    VALUES (NEW.tenant, length(NEW.summary) + coalesce(NEW.bytes, length(NEW.summary) + 4096))
    ON CONFLICT (tenant) DO UPDATE SET bytes = bytes + excluded.bytes;
END;

CREATE TRIGGER count_changed_session AFTER UPDATE OF summary, bytes, purge_at ON sessions BEGIN
    UPDATE usage SET bytes = bytes
        - CASE WHEN OLD.purge_at IS NOT NULL THEN 0 ELSE
            coalesce(length(OLD.summary) + coalesce(OLD.bytes, length(OLD.summary) + 4096), 0) END
        + CASE WHEN NEW.purge_at IS NOT NULL THEN 0 ELSE
            length(NEW.summary) + coalesce(NEW.bytes, length(NEW.summary) + 4096) END
    WHERE tenant = OLD.tenant;
END;

-- Deleted sessions whose commits must still be searched for, from the commit after `position` on.
CREATE TABLE sweeps (
    number   INTEGER PRIMARY KEY AUTOINCREMENT,
    session  INTEGER NOT NULL UNIQUE,
    position INTEGER NOT NULL,
    -- The id under which the commits are set aside, if they are.
    keep_as  TEXT
) STRICT;

-- The rows of sessions that an operator has set aside, as JSON. `source` names a row's table.
CREATE TABLE set_aside (id TEXT NOT NULL, source TEXT NOT NULL, data TEXT NOT NULL) STRICT;
CREATE INDEX set_aside_by_id ON set_aside (id);

-- Sessions that an operator's command has deleted, and that the engine may have in memory.
CREATE TABLE deleted_outside (id TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
