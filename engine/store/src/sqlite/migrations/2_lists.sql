ALTER TABLE heads ADD COLUMN turn_version INTEGER;
ALTER TABLE heads ADD COLUMN deadline INTEGER;
-- The seats that have an offer to answer.
ALTER TABLE heads ADD COLUMN to_answer INTEGER;

-- These times are the session's own, as lists show them.
ALTER TABLE sessions ADD COLUMN create_time INTEGER;
ALTER TABLE sessions ADD COLUMN end_time INTEGER;
-- A session of format 1 is outdated until an engine has filled in these columns from its log.
ALTER TABLE sessions ADD COLUMN is_outdated INTEGER NOT NULL DEFAULT 1;
CREATE INDEX sessions_outdated ON sessions (tenant) WHERE is_outdated AND purge_at IS NULL;
CREATE INDEX sessions_by_create_time ON sessions (tenant, status, public, game, create_time)
    WHERE create_time IS NOT NULL AND purge_at IS NULL;
CREATE INDEX sessions_by_end_time ON sessions (tenant, status, public, game, end_time)
    WHERE end_time IS NOT NULL AND purge_at IS NULL;

-- Copies of the session's times. Until it ends, end_time is the largest integer.
ALTER TABLE tags ADD COLUMN create_time INTEGER;
ALTER TABLE tags ADD COLUMN end_time INTEGER;
CREATE INDEX tags_by_create_time ON tags (hash, create_time, session) WHERE create_time IS NOT NULL;
CREATE INDEX tags_by_end_time ON tags (hash, end_time, session) WHERE end_time IS NOT NULL;
