-- Follows the links of session $1 back from the commit with stamp $2, or else from its last, for at
-- most $4 commits that end after version $3. It returns them newest first, and no row if the session
-- is deleted. Versions must fall, so that a damaged link cannot lead in a circle.
SELECT page.* FROM heads, LATERAL (
    WITH RECURSIVE log(depth, stamp, version, previous, data) AS (
        SELECT 0::int8, NULL::int8, NULL::int8, coalesce($2, heads.last_commit), NULL::bytea
        UNION ALL
        SELECT depth + 1, earlier.* FROM log, LATERAL (
            SELECT stamp, version, previous, data FROM commits
            WHERE tenant = heads.tenant AND stamp = log.previous AND session = $1 AND version > $3
              AND (version < log.version OR log.version IS NULL)
            LIMIT 1) AS earlier
        WHERE depth < $4
    )
    SELECT * FROM log) AS page
WHERE session = $1 AND heads.version IS NOT NULL
ORDER BY depth
