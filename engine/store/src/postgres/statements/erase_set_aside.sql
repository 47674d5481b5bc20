-- Returns the first id after $1 under which rows are set aside. It erases those rows if one contains $3,
-- unless they are another tenant's than $2. A session that had lost its row may be any tenant's.
WITH next AS MATERIALIZED (
    SELECT id FROM set_aside WHERE id > $1 OR $1 IS NULL ORDER BY id LIMIT 1
), kept AS MATERIALIZED (
    SELECT source, data FROM set_aside WHERE id = (SELECT id FROM next)
), erased AS (
    DELETE FROM set_aside WHERE id = (SELECT id FROM next)
    AND EXISTS (SELECT FROM kept WHERE strpos(data, $3) > 0)
    AND NOT EXISTS (SELECT FROM kept WHERE source = 'sessions' AND data::json ->> 'tenant' <> $2)
)
SELECT id FROM next
