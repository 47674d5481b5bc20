-- Removes up to $2 tombstones that are due by $1, and counts them. It passes over those that
-- another engine is removing.
WITH due AS MATERIALIZED (
    SELECT key FROM sessions WHERE purge_at <= $1 ORDER BY purge_at LIMIT $2 FOR UPDATE SKIP LOCKED
), purged AS (
    DELETE FROM sessions WHERE key = ANY (ARRAY(SELECT key FROM due))
), beheaded AS (
    DELETE FROM heads WHERE session = ANY (ARRAY(SELECT key FROM due)) RETURNING *
), unmarked AS (
    DELETE FROM commits WHERE ctid = ANY (ARRAY(
        SELECT (SELECT ctid FROM commits WHERE tenant = beheaded.tenant
                AND stamp = beheaded.last_commit AND session = beheaded.session)
        FROM beheaded))
)
SELECT count(*) FROM due
