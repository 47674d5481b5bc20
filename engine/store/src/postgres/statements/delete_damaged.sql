-- Erases session $1 without trusting its head or the links of its log, and then returns a row.
WITH session AS MATERIALIZED (
    SELECT tenant, stamp(pg_current_xact_id()) AS stamp FROM sessions
    WHERE key = $1
      AND (purge_at IS NULL OR (SELECT version IS NOT NULL FROM heads WHERE session = $1))
    FOR UPDATE
), commits_deleted AS (
    DELETE FROM commits WHERE tenant = (SELECT tenant FROM session) AND commits.session = $1
), marker_added AS (
    INSERT INTO commits SELECT stamp, $1, 0, NULL, tenant, '' FROM session
), head_cleared AS (
    INSERT INTO heads SELECT $1, NULL, 0, 0, NULL, stamp, tenant FROM session
    ON CONFLICT (session) DO UPDATE
    SET version = NULL, due = NULL, last_commit = excluded.last_commit, tenant = excluded.tenant
), tags_deleted AS (
    DELETE FROM tags WHERE hash = ANY ($2) AND tags.session = $1 AND EXISTS (SELECT FROM session)
), tombstone_written AS (
    UPDATE sessions SET ended_at = NULL, summary = $3, purge_at = $4
    WHERE key = $1 AND EXISTS (SELECT FROM session)
)
SELECT 1 FROM session
