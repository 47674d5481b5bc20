-- Whether no engine of release 1 can use the store any more, so that it may hold what they cannot read.
ALTER TABLE store ADD COLUMN is_upgraded bool NOT NULL DEFAULT false;

-- An engine reads oldest_format only as it starts. So the functions that it calls to write, to read
-- the feed and to check its connection refuse it too. Release 1 does not set parlor.format.
CREATE FUNCTION check_engine_format(oldest_format int4) RETURNS void LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF oldest_format > coalesce(nullif(current_setting('parlor.format', true), '')::int4, 1) THEN
        RAISE 'the store has been upgraded, and this engine is too old for it; use a newer engine';
    END IF;
END $$;

CREATE OR REPLACE FUNCTION stamp(transaction xid8) RETURNS int8 LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT stamp_base FROM store WHERE check_engine_format(oldest_format) IS NOT NULL)
           + transaction::text::int8;
END $$;

CREATE OR REPLACE FUNCTION milliseconds_now() RETURNS int8 LANGUAGE plpgsql AS $$
BEGIN
    PERFORM check_engine_format(oldest_format) FROM store;
    RETURN floor(extract(epoch FROM clock_timestamp()) * 1000)::int8;
END $$;
