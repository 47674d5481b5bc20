-- Erases session $1 if it is at version $2 and revision $6, and then returns a row.
WITH RECURSIVE head AS MATERIALIZED (
    SELECT tenant, last_commit, stamp(pg_current_xact_id()) AS stamp FROM heads
    WHERE session = $1 AND version = $2 AND revision = $6 FOR UPDATE
), log(row_id, tenant, previous) AS (
    SELECT NULL::tid, tenant, last_commit FROM head
    UNION
    SELECT earlier.* FROM log, LATERAL (
        SELECT ctid, tenant, previous FROM commits
        WHERE tenant = log.tenant AND stamp = log.previous AND session = $1 LIMIT 1) AS earlier
), commits_deleted AS (
    DELETE FROM commits WHERE ctid = ANY (ARRAY(SELECT row_id FROM log WHERE row_id IS NOT NULL))
), sweep_begun AS (
    -- Unless the links led all the way to the first commit, the rest must be searched for.
    INSERT INTO sweeps (tenant, session) SELECT tenant, $1 FROM head
    WHERE NOT EXISTS (SELECT FROM log WHERE previous IS NULL) ON CONFLICT DO NOTHING
), marker_added AS (
    INSERT INTO commits SELECT stamp, $1, 0, NULL, tenant, '' FROM head
), head_cleared AS (
    UPDATE heads SET version = NULL, due = NULL, last_commit = head.stamp FROM head
    WHERE session = $1
), tags_deleted AS (
    DELETE FROM tags WHERE hash = ANY ($3) AND session = $1 AND EXISTS (SELECT FROM head)
), tombstone_written AS (
    UPDATE sessions SET ended_at = NULL, summary = $4, purge_at = $5
    WHERE key = $1 AND EXISTS (SELECT FROM head)
)
SELECT 1 FROM head
