-- The next $3 outdated sessions after tenant $1 and key $2.
SELECT sessions.tenant, key, id, coalesce(version, 0), coalesce(revision, 0)
FROM sessions LEFT JOIN LATERAL (SELECT * FROM heads WHERE session = key LIMIT 1) AS head ON true
WHERE is_outdated AND coalesce(purge_at, 0) = 0 AND (sessions.tenant, key) > ($1, $2)
ORDER BY sessions.tenant, key LIMIT $3
