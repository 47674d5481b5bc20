-- Lists the distinct games and versions. It jumps from each value in the index to the next, instead
-- of reading every session.
WITH RECURSIVE games(game) AS (
    SELECT min(game) FROM sessions WHERE purge_at IS NULL
    UNION ALL
    SELECT (SELECT min(game) FROM sessions WHERE game > games.game AND purge_at IS NULL)
    FROM games WHERE game IS NOT NULL
), rules(game, version) AS (
    SELECT game, -1::int8 FROM games WHERE game IS NOT NULL
    UNION ALL
    SELECT game, (SELECT rules_version FROM sessions
                  WHERE game = rules.game AND rules_version > version AND purge_at IS NULL
                  ORDER BY rules_version, -key LIMIT 1)
    FROM rules WHERE version IS NOT NULL
)
SELECT game, version FROM rules WHERE version >= 0 ORDER BY game, version
