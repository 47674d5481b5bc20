-- The last commit of the segment of session $1 that holds version $2, and the snapshot before it.
SELECT coalesce((SELECT last_commit FROM snapshots WHERE session = $1 AND version >= $2
                 ORDER BY version LIMIT 1), last_commit) AS last_commit,
       snapshot.version AS snapshot_version, data AS snapshot
FROM heads
LEFT JOIN LATERAL (SELECT version, data FROM snapshots WHERE session = $1 AND version < $2
                   ORDER BY version DESC LIMIT 1) AS snapshot ON true
WHERE session = $1 AND heads.version IS NOT NULL
