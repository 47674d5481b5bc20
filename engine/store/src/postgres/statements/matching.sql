-- Those of the sessions $1 that pass every filter, in that order, up to $8 of them or $9 bytes.
SELECT * FROM (
    SELECT key, id, version, to_move, time, checksum, summary,
           sum(octet_length(summary)) OVER (ORDER BY ordinal) - octet_length(summary) AS bytes_before
    FROM unnest($1::int8[]) WITH ORDINALITY AS candidate(key, ordinal),
         LATERAL (SELECT version, to_move, time, checksum FROM heads
                  WHERE session = key LIMIT 1) AS head,
         LATERAL (SELECT id, tenant, public, game, status, summary FROM sessions
                  WHERE key = candidate.key LIMIT 1) AS session
    WHERE version IS NOT NULL AND tenant = $2 AND (public OR NOT $3)
      AND game = coalesce($4, game) AND status = coalesce($5, status)
      AND true = ALL (
          SELECT EXISTS (SELECT FROM tags WHERE hash = wanted.hash AND tags.session = key
                         AND (NOT wanted.turn OR seats & to_move <> 0) OFFSET 0)
          FROM unnest($6::bytea[], $7::bool[]) AS wanted(hash, turn))
    ORDER BY ordinal LIMIT $8) AS found
WHERE bytes_before < $9 ORDER BY bytes_before
