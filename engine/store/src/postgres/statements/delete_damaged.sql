-- Deletes session $1 without trusting its head or the links of its log, and then returns a row. A sweep
-- erases its commits. With an id in $5 its rows are set aside, and it may be a tombstone or have lost
-- its row. $6 is its tenant, if that is known better than from its row. It does nothing if the log
-- has been rewritten since revision $7.
WITH head AS MATERIALIZED (
    SELECT * FROM heads WHERE session = $1 FOR UPDATE
), rewritten AS MATERIALIZED (
    SELECT FROM head WHERE version > 0 AND revision > $7
), keeping AS MATERIALIZED (
    SELECT WHERE $5::text IS NOT NULL AND NOT EXISTS (SELECT FROM rewritten)
), found AS MATERIALIZED (
    -- The count makes it lock the head first, as a move does.
    SELECT * FROM sessions
    WHERE key = $1 AND (SELECT count(*) FROM head) >= 0 AND NOT EXISTS (SELECT FROM rewritten)
      AND (purge_at IS NULL OR $5::text IS NOT NULL OR (SELECT version IS NOT NULL FROM head))
    FOR UPDATE
), marker AS MATERIALIZED (
    SELECT coalesce($6, tenant) AS tenant, stamp(pg_current_xact_id()) AS stamp FROM found
), rows_kept AS (
    INSERT INTO set_aside SELECT $5, * FROM (
        SELECT 'sessions', to_json(found)::text FROM found
        UNION ALL SELECT 'heads', to_json(head)::text FROM head
        UNION ALL SELECT 'snapshots', to_json(snapshots)::text FROM snapshots WHERE session = $1
        UNION ALL SELECT 'requests', to_json(requests)::text FROM requests WHERE session = $1
    ) AS kept WHERE EXISTS (SELECT FROM keeping)
), sweeps_begun AS (
    INSERT INTO sweeps (tenant, session, keep_as) SELECT tenant, $1, $5 FROM (
        SELECT tenant FROM found UNION SELECT tenant FROM head UNION SELECT tenant FROM marker
    ) AS tenants WHERE EXISTS (SELECT FROM keeping) OR EXISTS (SELECT FROM found)
    ON CONFLICT (tenant, session) DO UPDATE SET position = DEFAULT, keep_as = excluded.keep_as
), marker_added AS (
    INSERT INTO commits SELECT stamp, $1, 0, NULL, tenant, '' FROM marker
), head_cleared AS (
    INSERT INTO heads SELECT $1, NULL, 0, 0, NULL, stamp, tenant FROM marker
    ON CONFLICT (session) DO UPDATE
    SET version = NULL, due = NULL, last_commit = excluded.last_commit, tenant = excluded.tenant
), lone_head_deleted AS (
    DELETE FROM heads WHERE session = $1 AND EXISTS (SELECT FROM keeping) AND NOT EXISTS (SELECT FROM found)
), tags_deleted AS (
    DELETE FROM tags WHERE hash = ANY ($2) AND session = $1 AND EXISTS (SELECT FROM found)
), tombstone_written AS (
    UPDATE sessions SET ended_at = NULL, summary = $3, purge_at = $4, tenant = coalesce($6, tenant)
    WHERE key = $1 AND EXISTS (SELECT FROM found)
)
SELECT 1 WHERE EXISTS (SELECT FROM keeping) OR EXISTS (SELECT FROM found)
