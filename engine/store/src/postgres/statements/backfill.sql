-- Completes each session that still has the version and the revision that were read. One without a
-- summary is only marked as done. The arrays come in key order, and heads are locked in that order.
WITH locked AS MATERIALIZED (
    SELECT batch.*
    FROM unnest($1::int8[], $2::int8[], $3::int8[], $4::bytea[], $5::int8[], $6::int8[],
                $7::int8[], $8::int8[], $9::int8[], $10::int8[])
         AS batch(session, expected, revision, summary, create_time, end_time, turn_version,
                  deadline, to_answer, checksum)
    LEFT JOIN LATERAL (
        SELECT version, revision FROM heads WHERE session = batch.session FOR UPDATE) AS head ON true
    WHERE coalesce(version, 0) = expected AND coalesce(head.revision, 0) = batch.revision
), sessions_updated AS (
    UPDATE sessions SET is_outdated = false, (summary, create_time, end_time) = (
        SELECT coalesce(locked.summary, sessions.summary),
               coalesce(locked.create_time, sessions.create_time),
               coalesce(locked.end_time, sessions.end_time)
        FROM locked WHERE session = key)
    WHERE key = ANY (ARRAY(SELECT session FROM locked))
), filled AS MATERIALIZED (
    SELECT * FROM locked WHERE summary IS NOT NULL
), heads_updated AS (
    UPDATE heads SET (turn_version, deadline, to_answer, checksum) = (
        SELECT turn_version, deadline, to_answer, checksum FROM filled
        WHERE filled.session = heads.session)
    WHERE session = ANY (ARRAY(SELECT session FROM filled))
)
INSERT INTO tags
SELECT hash, session, seats, create_time, coalesce(end_time, 9223372036854775807)
FROM unnest($11::int8[], $12::bytea[], $13::int8[]) AS tag(session, hash, seats)
JOIN filled USING (session)
ON CONFLICT (hash, session) DO UPDATE
SET seats = excluded.seats, create_time = excluded.create_time, end_time = excluded.end_time
