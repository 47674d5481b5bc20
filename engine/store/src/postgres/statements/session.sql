-- The session with id $1, its head if it has one, and its last snapshot.
SELECT key, id, head.version, to_move, time, checksum, summary, turn_version, deadline, to_answer,
       tenant, set_back, purge_at, last_commit, revision,
       snapshot.version AS snapshot_version, data AS snapshot
FROM sessions
LEFT JOIN LATERAL (SELECT version, to_move, time, checksum, turn_version, deadline, to_answer,
                          last_commit, revision FROM heads WHERE session = key LIMIT 1) AS head ON true
LEFT JOIN LATERAL (SELECT version, data FROM snapshots WHERE session = key
                   ORDER BY version DESC LIMIT 1) AS snapshot ON true
WHERE id = $1
