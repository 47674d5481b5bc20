-- Those of the sessions $1 that pass every filter, in that order.
SELECT key, version, to_move, time, summary
FROM unnest($1::int8[]) WITH ORDINALITY AS candidate(key, ordinal),
     LATERAL (SELECT version, to_move, time FROM heads WHERE session = key LIMIT 1) AS head,
     LATERAL (SELECT tenant, public, game, status, summary FROM sessions
              WHERE key = candidate.key LIMIT 1) AS session
WHERE version IS NOT NULL AND tenant = $2 AND (public OR NOT $3)
  AND game = coalesce($4, game) AND status = coalesce($5, status)
  AND true = ALL (
      SELECT EXISTS (SELECT FROM tags WHERE hash = wanted.hash AND tags.session = key
                     AND (NOT wanted.turn OR seats & to_move <> 0) OFFSET 0)
      FROM unnest($6::bytea[], $7::bool[]) AS wanted(hash, turn))
ORDER BY ordinal LIMIT $8
