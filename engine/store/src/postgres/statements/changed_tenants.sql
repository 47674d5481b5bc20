-- Those of the tenants $1 that have a commit with a stamp from $2 on, or with one of the pending
-- stamps $3. The row also describes this statement's snapshot.
SELECT ARRAY(
           SELECT name FROM unnest($1::text[]) AS name
           WHERE EXISTS (SELECT FROM commits WHERE tenant = name AND stamp >= $2 OFFSET 0)
              OR EXISTS (SELECT FROM commits WHERE tenant = name AND stamp = ANY ($3) OFFSET 0)
       ) AS tenants,
       stamp(pg_snapshot_xmax(snapshot)) AS horizon,
       ARRAY(SELECT stamp(pg_snapshot_xip(snapshot))) AS running
FROM pg_current_snapshot() AS snapshot
