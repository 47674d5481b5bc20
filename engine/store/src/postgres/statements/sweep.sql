-- Reads about $1 commits of one tenant, and erases those of deleted sessions that are being searched
-- for. No index leads from a session to its commits. It returns how many sweeps took part.
WITH next AS MATERIALIZED (
    SELECT tenant, position FROM sweeps ORDER BY tenant, position LIMIT 1 FOR UPDATE SKIP LOCKED
), step AS MATERIALIZED (
    SELECT tenant, position AS after, coalesce((
        SELECT stamp FROM commits WHERE tenant = next.tenant AND stamp > next.position
        ORDER BY stamp OFFSET $1 LIMIT 1), 9223372036854775807) AS until
    FROM next
), swept AS MATERIALIZED (
    SELECT session, keep_as FROM sweeps
    WHERE tenant = (SELECT tenant FROM step)
      AND position >= (SELECT after FROM step) AND position < (SELECT until FROM step)
    FOR UPDATE SKIP LOCKED
), erased AS (
    -- A tombstone's marker stays.
    DELETE FROM commits
    WHERE tenant = (SELECT tenant FROM step)
      AND stamp > (SELECT after FROM step) AND stamp <= (SELECT until FROM step)
      AND (session IN (SELECT session FROM swept)) IS TRUE
      AND stamp IS DISTINCT FROM (SELECT last_commit FROM heads WHERE session = commits.session)
    RETURNING *
), rows_kept AS (
    INSERT INTO set_aside SELECT keep_as, 'commits', to_json(erased)::text
    FROM erased JOIN swept USING (session) WHERE keep_as IS NOT NULL
), advanced AS (
    UPDATE sweeps SET position = (SELECT until FROM step)
    WHERE tenant = (SELECT tenant FROM step WHERE until < 9223372036854775807)
      AND session = ANY (ARRAY(SELECT session FROM swept))
), finished AS (
    DELETE FROM sweeps
    WHERE tenant = (SELECT tenant FROM step WHERE until = 9223372036854775807)
      AND session = ANY (ARRAY(SELECT session FROM swept))
)
SELECT count(*) FROM swept
