-- How often the session's log has been rewritten to erase a player.
ALTER TABLE heads ADD COLUMN revision int8 NOT NULL DEFAULT 0;

-- Rewrites a session if it has the expected version and revision, and returns whether it did. This is
-- a function so that its later statements see the snapshots that were added while it waited for the lock.
CREATE FUNCTION rewrite_session(
    target int8, expected_version int8, expected_revision int8, stamps int8[], records bytea[],
    new_summary bytea, tag bytea, bytes_per_tag int8
) RETURNS bool LANGUAGE plpgsql AS $$
DECLARE
    its_tenant text COLLATE "C";
    size int8;
BEGIN
    SELECT tenant, bytes INTO its_tenant, size FROM heads
    WHERE session = target AND version = expected_version AND revision = expected_revision FOR UPDATE;
    IF NOT FOUND THEN
        RETURN false;
    END IF;
    WITH dropped AS (DELETE FROM snapshots WHERE session = target RETURNING data)
    SELECT size - coalesce(sum(octet_length(data)), 0) INTO size FROM dropped;
    DELETE FROM tags WHERE hash = tag AND session = target;
    IF FOUND THEN
        size := size - bytes_per_tag;
    END IF;
    FOR i IN 1..cardinality(stamps) LOOP
        SELECT size + octet_length(records[i]) - octet_length(data) INTO size FROM commits
        WHERE tenant = its_tenant AND stamp = stamps[i] AND session = target;
        UPDATE commits SET data = records[i]
        WHERE tenant = its_tenant AND stamp = stamps[i] AND session = target;
    END LOOP;
    UPDATE heads SET revision = revision + 1, bytes = size WHERE session = target;
    UPDATE sessions SET summary = new_summary, bytes = size WHERE key = target;
    RETURN true;
END $$;
