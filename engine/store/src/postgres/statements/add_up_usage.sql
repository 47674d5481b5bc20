-- Adds up to $1 changes to their tenants' totals, and counts them. It skips those that another engine
-- is adding, and locks the totals in order.
WITH added AS (
    DELETE FROM usage_changes WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM usage_changes ORDER BY tenant, number LIMIT $1 FOR UPDATE SKIP LOCKED))
    RETURNING tenant, bytes
), totals_updated AS (
    INSERT INTO usage SELECT tenant, sum(bytes) FROM added GROUP BY tenant ORDER BY tenant
    ON CONFLICT (tenant) DO UPDATE SET bytes = usage.bytes + excluded.bytes
)
SELECT count(*) FROM added
