-- Which seats have a watch open. These tables are lost in a crash or a failover, and the engines
-- then fill them again.
CREATE UNLOGGED TABLE replicas (
    id          int8 PRIMARY KEY,
    -- NULL while its rows are being removed.
    last_report int8,
    reported_at int8 NOT NULL
);

CREATE UNLOGGED TABLE watched (
    replica int8 NOT NULL,
    session int8 NOT NULL,
    seats   bytea NOT NULL,
    pool    bytea,
    PRIMARY KEY (replica, session)
);
CREATE INDEX watched_by_pool ON watched (pool, session) WHERE pool IS NOT NULL;

-- The sessions that each replica's latest reports were about.
CREATE UNLOGGED TABLE reports (
    replica  int8 NOT NULL,
    number   int8 NOT NULL,
    sessions int8[] NOT NULL,
    PRIMARY KEY (replica, number)
);

CREATE FUNCTION report(
    reporter int8, next_number int8, now int8, kept int8, keys int8[], new_seats bytea[], pools bytea[]
) RETURNS bool LANGUAGE plpgsql AS $$
DECLARE
    last_number int8;
BEGIN
    IF next_number = 0 THEN
        INSERT INTO replicas VALUES (reporter, 0, now) ON CONFLICT DO NOTHING;
    END IF;
    SELECT last_report INTO last_number FROM replicas WHERE id = reporter FOR UPDATE;
    IF last_number IS NULL OR next_number - last_number NOT IN (0, 1) THEN
        RETURN false;
    END IF;
    UPDATE replicas SET last_report = next_number, reported_at = now WHERE id = reporter;
    IF next_number > last_number THEN
        DELETE FROM watched WHERE replica = reporter AND session = ANY (keys);
        INSERT INTO watched SELECT reporter, * FROM unnest(keys, new_seats, pools) AS it(key, seats, pool)
            WHERE it.seats <> '';
        INSERT INTO reports VALUES (reporter, next_number, keys);
        DELETE FROM reports WHERE replica = reporter AND number = next_number - kept;
    END IF;
    RETURN true;
END $$;
