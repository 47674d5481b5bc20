-- The commits that can be reached from the heads of the sessions $1. Versions must fall, so that a
-- damaged link cannot lead in a circle.
SELECT session, log.version, stamp, data FROM heads, LATERAL (
    WITH RECURSIVE log(stamp, version, previous, data) AS (
        SELECT NULL::int8, NULL::int8, heads.last_commit, NULL::bytea
        UNION ALL
        SELECT earlier.* FROM log, LATERAL (
            SELECT stamp, version, previous, data FROM commits
            WHERE tenant = heads.tenant AND stamp = log.previous AND session = heads.session
              AND (version < log.version OR log.version IS NULL)
            LIMIT 1) AS earlier
    )
    SELECT * FROM log WHERE stamp IS NOT NULL) AS log
WHERE session = ANY ($1)
ORDER BY session, log.version
