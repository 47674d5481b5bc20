-- Returns the next $5 commits of tenant $1: first the rest of the pending stamps $3 (after the
-- sessions $4), then all commits from stamp $2 on. A commit that is not its session's latest has a
-- NULL id, since the latest is in the feed too. Every row also describes this statement's snapshot,
-- and there is always at least one row. The page also ends once its summaries reach $6 bytes.
-- $7 is the epoch in which the cursor was made, if it names one.
WITH page AS (
    SELECT rest.* FROM unnest($3::int8[], $4::int8[]) AS pending(stamp, after), LATERAL (
        SELECT stamp, session FROM commits
        WHERE tenant = $1 AND stamp = pending.stamp AND session > after
        ORDER BY session LIMIT $5) AS rest
    UNION ALL
    (SELECT stamp, session FROM commits WHERE tenant = $1 AND stamp >= $2
     ORDER BY stamp, session LIMIT $5)
    ORDER BY stamp, session LIMIT $5
), unseen AS MATERIALIZED (
    SELECT stamp(pg_snapshot_xmax(snapshot)) AS horizon,
           ARRAY(SELECT stamp(pg_snapshot_xip(snapshot))) AS running,
           (SELECT epoch FROM store),
           $7::int8 IS NULL OR EXISTS (SELECT FROM epochs WHERE id = $7) AS knows_epoch
    FROM pg_current_snapshot() AS snapshot
)
SELECT * FROM (
    SELECT session AS key, id, version, to_move, time, checksum, summary, turn_version, deadline,
           to_answer, stamp, unseen.*,
           coalesce(sum(octet_length(summary)) OVER (ORDER BY stamp, session), 0) AS bytes
    FROM unseen LEFT JOIN page ON true
    LEFT JOIN LATERAL (
        SELECT version, to_move, time, checksum, turn_version, deadline, to_answer, listing.*
        FROM heads, LATERAL (
            SELECT id, summary FROM sessions WHERE key = heads.session LIMIT 1) AS listing
        WHERE heads.session = page.session AND last_commit = page.stamp LIMIT 1) AS latest ON true
) AS found
WHERE bytes - coalesce(octet_length(summary), 0) < $6
ORDER BY stamp, key
