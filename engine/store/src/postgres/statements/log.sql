-- The commits of session $1 after version $2, in order. No row if the session is deleted.
SELECT CASE WHEN heads.version <= $2 THEN '{}' ELSE ARRAY(
    WITH RECURSIVE log(version, previous, data) AS (
        SELECT NULL::int8, heads.last_commit, NULL::bytea
        UNION ALL
        SELECT earlier.* FROM log, LATERAL (
            SELECT version, previous, data FROM commits
            WHERE tenant = heads.tenant AND stamp = log.previous AND session = $1 AND version > $2
            LIMIT 1) AS earlier
    )
    SELECT data FROM log WHERE data IS NOT NULL ORDER BY version) END
FROM heads WHERE session = $1 AND version IS NOT NULL
