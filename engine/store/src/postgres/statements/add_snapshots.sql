-- Stores snapshots and requests of session $1 if it has revision $8, and then returns a row. The lock
-- keeps the session from being deleted meanwhile. With $7, its other snapshots are dropped.
WITH head AS MATERIALIZED (
    SELECT version AS head, last_commit, bytes FROM heads
    WHERE session = $1 AND version IS NOT NULL AND revision = $8 FOR UPDATE
), others_dropped AS (
    DELETE FROM snapshots
    WHERE session = $1 AND version <> ALL ($2) AND $7 AND EXISTS (SELECT FROM head)
), snapshots_added AS (
    INSERT INTO snapshots SELECT $1, version, coalesce(link, last_commit), data
    FROM head, unnest($2::int8[], $3::int8[], $4::bytea[]) AS new(version, link, data)
    WHERE link IS NOT NULL OR version = head
    ON CONFLICT (session, version) DO UPDATE
    SET last_commit = excluded.last_commit, data = excluded.data
    RETURNING version, octet_length(data) AS length
), size AS MATERIALIZED (
    SELECT bytes + coalesce((SELECT sum(length) FROM snapshots_added), 0) - coalesce((
        SELECT sum(octet_length(data)) FROM snapshots
        WHERE session = $1 AND ($7 OR version = ANY (ARRAY(SELECT version FROM snapshots_added)))
    ), 0) AS bytes FROM head
), head_resized AS (
    UPDATE heads SET bytes = size.bytes FROM size WHERE session = $1
), session_resized AS (
    UPDATE sessions SET bytes = size.bytes FROM size WHERE key = $1
), requests_added AS (
    INSERT INTO requests SELECT DISTINCT ON (request) $1, request, version
    FROM head, unnest($5::bytea[], $6::int8[]) AS new(request, version) ORDER BY request
    ON CONFLICT (session, request) DO UPDATE SET version = excluded.version
    WHERE requests.version <> excluded.version
)
SELECT 1 FROM head
