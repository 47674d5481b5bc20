-- The next $4 sessions after key $3 that have tag $2, with the ids of those of tenant $1. It removes
-- the tag from those that are deleted.
WITH page AS MATERIALIZED (
    SELECT session, id, tenant FROM (
        SELECT session FROM tags WHERE hash = $2 AND session > $3 ORDER BY session LIMIT $4) AS tagged
    LEFT JOIN LATERAL (
        SELECT id, tenant FROM sessions WHERE key = session AND purge_at IS NULL LIMIT 1) AS it ON true
), leftovers_removed AS (
    DELETE FROM tags
    WHERE hash = $2 AND session = ANY (ARRAY(SELECT session FROM page WHERE id IS NULL))
)
SELECT session, CASE WHEN tenant = $1 THEN id END FROM page ORDER BY session
