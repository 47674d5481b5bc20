-- Removes up to $2 tombstones that are due by $1, and counts them. It skips those that another
-- engine is removing.
WITH due AS MATERIALIZED (
    SELECT key FROM sessions WHERE purge_at <= $1
      AND (SELECT version FROM heads WHERE session = key) IS NULL
    ORDER BY purge_at LIMIT $2 FOR UPDATE SKIP LOCKED
), deleted_sessions AS (
    DELETE FROM sessions WHERE key = ANY (ARRAY(SELECT key FROM due))
), deleted_heads AS (
    DELETE FROM heads WHERE session = ANY (ARRAY(SELECT key FROM due)) RETURNING *
), deleted_markers AS (
    DELETE FROM commits WHERE ctid = ANY (ARRAY(
        SELECT (SELECT ctid FROM commits WHERE tenant = deleted_heads.tenant
                AND stamp = deleted_heads.last_commit AND session = deleted_heads.session)
        FROM deleted_heads))
)
SELECT count(*) FROM due
