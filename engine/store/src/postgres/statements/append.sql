-- Stores each commit whose session has the expected head, and returns those sessions. The arrays
-- come in key order, with no key twice, and heads are locked in that order.
-- `pools.rs` adds a column to the last line, which reads `locked`.
WITH locked AS MATERIALIZED (
    SELECT batch.*, head.*, (SELECT stamp(pg_current_xact_id())) AS stamp
    FROM unnest($1::int8[], $2::int8[], $3::int8[], $4::int8[], $5::int8[], $6::int8[],
                $7::bytea[], $8::int8[], $9::bytea[], $10::int8[], $11::int8[], $12::int8[],
                $13::int8[], $14::int8[], $15::int8[], $16::int8[])
         AS batch(session, expected, version, to_move, time, due, data, status, summary, ended_at,
                  checksum, growth, revision, turn_version, deadline, to_answer),
         LATERAL (SELECT tenant, last_commit AS previous, bytes + batch.growth AS bytes FROM heads
                  WHERE session = batch.session AND version = batch.expected
                    AND revision = batch.revision FOR UPDATE) AS head
), heads_updated AS (
    -- This is an update, since every row conflicts. Unlike UPDATE ... FROM, it has no join for
    -- which the planner could choose a bad plan.
    INSERT INTO heads
    SELECT session, version, to_move, time, due, stamp, tenant, checksum, bytes, turn_version,
           deadline, to_answer FROM locked
    ON CONFLICT (session) DO UPDATE
    SET version = excluded.version, to_move = excluded.to_move, time = excluded.time,
        last_commit = excluded.last_commit, checksum = excluded.checksum, bytes = excluded.bytes,
        turn_version = excluded.turn_version, deadline = excluded.deadline,
        to_answer = excluded.to_answer,
        due = CASE WHEN excluded.due IS NOT NULL THEN least(heads.due, excluded.due) END
), commits_added AS (
    INSERT INTO commits SELECT stamp, session, version, previous, tenant, data FROM locked
), listings AS MATERIALIZED (
    SELECT session, status, summary, ended_at, bytes FROM locked WHERE summary IS NOT NULL
), listings_updated AS (
    UPDATE sessions SET (status, summary, bytes, end_time, ended_at) = (
        SELECT listings.status, listings.summary, listings.bytes, listings.ended_at,
               coalesce(sessions.ended_at, listings.ended_at + sessions.set_back)
        FROM listings WHERE session = key)
    WHERE key = ANY (ARRAY(SELECT session FROM listings))
), tags_put AS (
    INSERT INTO tags
    SELECT hash, session, seats, (SELECT create_time FROM sessions WHERE key = session), end_time
    FROM unnest($17::int8[], $18::bytea[], $19::int8[], $20::int8[])
         AS tag(session, hash, seats, end_time)
    WHERE session = ANY (ARRAY(SELECT session FROM locked))
    ON CONFLICT (hash, session) DO UPDATE SET seats = excluded.seats, end_time = excluded.end_time
)
SELECT ARRAY(SELECT session FROM locked ORDER BY session)
