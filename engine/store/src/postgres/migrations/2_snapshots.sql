-- Running engines lock these tables in either order. Short attempts cannot deadlock with them, and
-- do not hold up their moves for long.
DO $$
DECLARE
    usual text := current_setting('lock_timeout');
BEGIN
    SET LOCAL lock_timeout = '100ms';
    FOR attempt IN 1..200 LOOP
        BEGIN
            LOCK heads, sessions, tags, store;
            EXIT;
        EXCEPTION WHEN lock_not_available THEN
            PERFORM pg_sleep(0.05);
        END;
    END LOOP;
    PERFORM set_config('lock_timeout', usual, true);
END $$;

-- How many milliseconds the system clock has been set back, in all.
ALTER TABLE store ADD COLUMN set_back int8 NOT NULL DEFAULT 0;

-- The store's set_back when the session was created. The default is for release 1.
CREATE FUNCTION current_set_back() RETURNS int8 LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT set_back FROM store);
END $$;
ALTER TABLE sessions ADD COLUMN set_back int8 NOT NULL DEFAULT 0;
ALTER TABLE sessions ALTER COLUMN set_back SET DEFAULT current_set_back();

-- Commits, summaries and snapshots end with a checksum of their own.
ALTER TABLE heads ADD COLUMN checksum int8;

-- A long session's state after some of its commits, so that it can be read without its whole log.
CREATE TABLE snapshots (
    session     int8 NOT NULL,
    version     int8 NOT NULL,
    last_commit int8 NOT NULL,
    data        bytea NOT NULL,
    PRIMARY KEY (session, version)
);

-- An index of the requests in the commits before a session's last snapshot.
CREATE TABLE requests (
    session int8 NOT NULL,
    request bytea NOT NULL,
    version int8 NOT NULL,
    PRIMARY KEY (session, request)
);

-- This is a trigger so that it also runs when release 1 deletes a session.
CREATE FUNCTION erase_snapshots() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM snapshots WHERE session = NEW.key;
    DELETE FROM requests WHERE session = NEW.key;
    RETURN NULL;
END $$;
CREATE TRIGGER erase_snapshots AFTER UPDATE OF purge_at ON sessions
    FOR EACH ROW WHEN (NEW.purge_at IS NOT NULL) EXECUTE FUNCTION erase_snapshots();

-- Reads the system clock, records it if that has jumped back, and then records a heartbeat.
-- `estimate` is the engine's idea of store time, or NULL while it starts.
CREATE FUNCTION read_clock_and_beat(
    games text[], versions int8[], min_gap int8, set_time int8, estimate int8, max_drift int8,
    max_jump int8, OUT system_time int8, OUT total_set_back int8, OUT jump int8
) LANGUAGE plpgsql AS $$
BEGIN
    SELECT set_back INTO total_set_back FROM store FOR UPDATE;
    system_time := coalesce(set_time, milliseconds_now());
    IF estimate IS NULL THEN
        DELETE FROM heartbeats WHERE time NOT BETWEEN system_time - max_jump AND system_time + max_jump;
        DELETE FROM outages WHERE began_at < system_time - max_jump OR ended_at > system_time + max_jump;
    END IF;
    jump := greatest((SELECT max(time) FROM heartbeats), estimate - total_set_back) - system_time;
    IF jump > max_drift THEN
        UPDATE store SET set_back = set_back + jump RETURNING set_back INTO total_set_back;
        UPDATE heartbeats SET time = time - jump;
        UPDATE outages SET began_at = began_at - jump, ended_at = ended_at - jump;
        -- Release 1 may have played on after the jump. For those sessions, time now leaps forward.
        INSERT INTO outages (game, rules_version, began_at, ended_at)
            SELECT game, rules_version, system_time - jump, system_time FROM heartbeats
            WHERE estimate IS NULL;
    ELSE
        jump := 0;
    END IF;
    PERFORM beat(games, versions, min_gap, system_time);
END $$;

-- The heartbeat of the store as a whole, by which retention leaves out downtime.
INSERT INTO heartbeats SELECT '', 0, time FROM heartbeats ORDER BY time DESC LIMIT 1;
