-- The next $3 outdated sessions after tenant $1 and key $2.
SELECT key, id, version, to_move, time, checksum, summary, turn_version, deadline, to_answer,
       sessions.tenant
FROM sessions LEFT JOIN LATERAL (SELECT * FROM heads WHERE session = key LIMIT 1) AS head ON true
WHERE is_outdated AND coalesce(purge_at, 0) = 0 AND (sessions.tenant, key) > ($1, $2)
ORDER BY sessions.tenant, key LIMIT $3
