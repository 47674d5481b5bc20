-- Stores each session whose id and request are free. Returns their positions in the arrays, from 1,
-- and their keys. The arrays come in order of request, so batches cannot deadlock.
-- `pools.rs` adds a column to the last line, which reads `created`.
WITH batch AS MATERIALIZED (
    SELECT *, nextval('sessions_key_seq') AS key, (SELECT stamp(pg_current_xact_id())) AS stamp
    FROM unnest($1::text[], $2::text[], $3::bytea[], $4::text[], $5::int8[], $6::bool[],
                $7::int8[], $8::int8[], $9::bytea[], $10::int8[], $11::int8[], $12::int8[],
                $13::int8[], $14::bytea[], $18::int8[], $19::int8[], $20::int8[], $26::int8[],
                $27::int8[], $28::int8[], $29::int8[], $30::int8[], $31::int8[])
         WITH ORDINALITY AS batch(id, tenant, request, game, rules_version, public, status,
                                  ended_at, summary, version, to_move, time, due, data,
                                  set_back, checksum, previous, bytes, source, revision,
                                  turn_version, deadline, to_answer, ordinal)
    -- An erasure of the source waits for this lock, and then finds the copy.
    WHERE source IS NULL OR EXISTS (
        SELECT FROM heads WHERE session = batch.source AND version IS NOT NULL
          AND revision = batch.revision FOR SHARE)
), inserted AS (
    INSERT INTO sessions
    SELECT key, id, tenant, request, game, rules_version, public, status, ended_at + set_back,
           summary, NULL, set_back, bytes, time, ended_at, false
    FROM batch ON CONFLICT DO NOTHING RETURNING key
), created AS MATERIALIZED (
    SELECT * FROM batch WHERE key = ANY (ARRAY(SELECT key FROM inserted))
), heads_added AS (
    INSERT INTO heads
    SELECT key, version, to_move, time, due, stamp, tenant, checksum, bytes, turn_version, deadline,
           to_answer FROM created
), commits_added AS (
    INSERT INTO commits SELECT stamp, key, version, previous, tenant, data FROM created
), earlier_commits_added AS (
    -- A session can have only one commit with each stamp. So these have negative stamps, which also
    -- keeps them out of the feed.
    INSERT INTO commits
    SELECT earlier.stamp, key, earlier.version, earlier.previous, tenant, earlier.data
    FROM unnest($21::int8[], $22::int8[], $23::int8[], $24::int8[], $25::bytea[])
         AS earlier(ordinal, stamp, version, previous, data)
    JOIN created USING (ordinal)
), tags_added AS (
    INSERT INTO tags SELECT hash, key, seats, time, coalesce(ended_at, 9223372036854775807)
    FROM unnest($15::int8[], $16::bytea[], $17::int8[]) AS tag(ordinal, hash, seats)
    JOIN created USING (ordinal) ON CONFLICT DO NOTHING
)
SELECT ARRAY(SELECT ordinal FROM created ORDER BY ordinal),
       ARRAY(SELECT key FROM created ORDER BY ordinal)
