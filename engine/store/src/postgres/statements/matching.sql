-- Those of the sessions $1 that pass every filter, in that order, up to $8 of them or $9 bytes.
-- $7 holds the number of each tag's `SeatFilter`.
SELECT * FROM (
    SELECT key, id, version, to_move, time, checksum, summary, turn_version, deadline, to_answer,
           sum(octet_length(summary)) OVER (ORDER BY ordinal) - octet_length(summary) AS bytes_before
    FROM unnest($1::int8[]) WITH ORDINALITY AS candidate(key, ordinal),
         LATERAL (SELECT * FROM heads WHERE session = key AND version IS NOT NULL AND true = ALL (
                      SELECT EXISTS (
                          SELECT FROM tags WHERE hash = wanted.hash AND tags.session = key
                          AND (filter = 4 OR 0 <> seats & CASE filter
                              WHEN 0 THEN seats WHEN 1 THEN to_move WHEN 2 THEN to_answer
                              ELSE to_move | coalesce(to_answer, 0) END)
                          OFFSET 0)
                      FROM unnest($6::bytea[], $7::int8[]) AS wanted(hash, filter))
                  LIMIT 1) AS head,
         LATERAL (SELECT id, tenant, public, game, status, summary FROM sessions
                  WHERE key = head.session LIMIT 1) AS session
    WHERE session.tenant = $2 AND (public OR NOT $3)
      AND game = coalesce($4, game) AND status = ANY ($5::int8[])
    ORDER BY ordinal LIMIT $8) AS found
WHERE bytes_before < $9 ORDER BY bytes_before
