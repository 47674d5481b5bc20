-- `to_answer` is the seats that have an offer to answer.
ALTER TABLE heads ADD COLUMN turn_version int8, ADD COLUMN deadline int8, ADD COLUMN to_answer int8;

-- A session has a due time until it ends. Only a change of that time touches this index.
CREATE INDEX heads_by_tenant ON heads (tenant) WHERE due IS NOT NULL;

-- These times are the session's own, as lists show them. A session is outdated from when release 1
-- writes to it, until an engine has filled in the new columns from its log.
ALTER TABLE sessions ADD COLUMN create_time int8, ADD COLUMN end_time int8,
    ADD COLUMN is_outdated bool NOT NULL DEFAULT true;

-- Copies of the session's times. Until it ends, end_time is the largest integer.
ALTER TABLE tags ADD COLUMN create_time int8, ADD COLUMN end_time int8;

-- The queries for these indexes say `coalesce(purge_at, 0) = 0` and `substr(hash, 1, 8)`, which no
-- other index can serve. Otherwise the planner might read all of another, and sort that.
CREATE INDEX sessions_outdated ON sessions (tenant, key)
    WHERE is_outdated AND coalesce(purge_at, 0) = 0;
CREATE INDEX sessions_by_create_time ON sessions (tenant, status, public, game, create_time, key)
    WHERE create_time IS NOT NULL AND coalesce(purge_at, 0) = 0;
CREATE INDEX sessions_by_end_time ON sessions (tenant, status, public, game, end_time, key)
    WHERE end_time IS NOT NULL AND coalesce(purge_at, 0) = 0;
CREATE INDEX tags_by_create_time ON tags (substr(hash, 1, 8), create_time, session)
    WHERE create_time IS NOT NULL;
CREATE INDEX tags_by_end_time ON tags (substr(hash, 1, 8), end_time, session)
    WHERE end_time IS NOT NULL;

-- Release 1 changes a head and leaves its checksum. Finishing the upgrade drops this trigger.
CREATE FUNCTION mark_outdated() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('UPDATE %I.sessions SET is_outdated = true WHERE key = $1 AND NOT is_outdated',
                   TG_TABLE_SCHEMA) USING NEW.session;
    RETURN NULL;
END $$;
CREATE TRIGGER mark_outdated AFTER UPDATE OF version ON heads FOR EACH ROW
    WHEN (NEW.version > OLD.version AND NEW.checksum IS NOT DISTINCT FROM OLD.checksum)
    EXECUTE FUNCTION mark_outdated();
