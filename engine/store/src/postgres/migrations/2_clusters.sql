-- An epoch is one run of one server on one copy of the store. A restore, a failover or a move can
-- take transaction ids back, and some of these look just like a restart. So every epoch has stamps
-- above those of all earlier ones, and a cursor names the epoch in which it was made.
CREATE TABLE epochs (
    id             int8 PRIMARY KEY,
    server_started timestamptz NOT NULL,
    -- This equals the row's xmin until the row is restored from a dump.
    created_by     xid8 NOT NULL
);
ALTER TABLE store ADD COLUMN epoch int8;

CREATE FUNCTION is_epoch_current() RETURNS bool LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (
        SELECT FROM epochs WHERE id = (SELECT epoch FROM store)
        AND server_started = pg_postmaster_start_time() AND xmin = created_by::xid);
END $$;

CREATE FUNCTION begin_epoch() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    new_epoch int8 := ('x' || md5(gen_random_uuid()::text))::bit(64)::int8;
BEGIN
    -- Release 1 does not wait for the new epoch, so its writes under way must finish first. A vacuum
    -- that will not give way is no reason to stay down.
    BEGIN
        SET LOCAL lock_timeout = '1500ms';
        LOCK commits IN SHARE MODE;
    EXCEPTION WHEN lock_not_available THEN
        NULL;
    END;
    IF (SELECT epoch FROM store) IS NOT NULL THEN
        -- A running engine may remember numbers that were lost, so they are not given out again.
        PERFORM setval('sessions_key_seq', nextval('sessions_key_seq') + (1::int8 << 32) + (new_epoch & 2147483647));
        PERFORM setval('outages_number_seq', nextval('outages_number_seq') + 1024 + (new_epoch & 1023));
    END IF;
    INSERT INTO epochs VALUES (new_epoch, pg_postmaster_start_time(), pg_current_xact_id());
    -- The step is more transactions than a cluster will ever run, and allows two million epochs.
    UPDATE store SET epoch = new_epoch, stamp_base = stamp_base + (1::int8 << 42),
                     cluster = (SELECT system_identifier FROM pg_control_system());
END $$;

-- Begins an epoch if one is due, and returns the store's identity. Locking the row is a write, so
-- the commit waits for any synchronous standby. The lock also lets only one such commit wait at a
-- time, however often engines are restarted.
CREATE FUNCTION confirm_server() RETURNS int8 LANGUAGE plpgsql AS $$
DECLARE
    found_identity int8;
BEGIN
    SELECT identity INTO STRICT found_identity FROM store FOR UPDATE;
    IF NOT is_epoch_current() THEN
        PERFORM begin_epoch();
    END IF;
    RETURN found_identity;
END $$;
