-- The tables that FindSession opened, for as long as they wait.
CREATE TABLE pool_tables (session int8 PRIMARY KEY, pool bytea NOT NULL, opened_at int8 NOT NULL);
CREATE INDEX pool_tables_by_time ON pool_tables (pool, opened_at);

-- The session in which each FindSession request took a seat.
CREATE TABLE finds (request bytea PRIMARY KEY, session int8 NOT NULL);
CREATE INDEX finds_by_session ON finds (session);

-- Both triggers name the schema, which an operator's own connection need not have on its search path.
CREATE FUNCTION unlist_table() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('DELETE FROM %I.pool_tables WHERE session = $1', TG_TABLE_SCHEMA) USING OLD.key;
    RETURN NULL;
END $$;
CREATE TRIGGER unlist_table AFTER UPDATE OF status, purge_at ON sessions FOR EACH ROW
    WHEN (OLD.status = 1 AND (NEW.status <> 1 OR NEW.purge_at IS NOT NULL))
    EXECUTE FUNCTION unlist_table();

CREATE FUNCTION forget_finds() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('DELETE FROM %I.finds WHERE session = ANY ($1)', TG_TABLE_SCHEMA)
        USING ARRAY(SELECT key FROM removed);
    RETURN NULL;
END $$;
CREATE TRIGGER forget_finds AFTER DELETE ON sessions REFERENCING OLD TABLE AS removed
    FOR EACH STATEMENT EXECUTE FUNCTION forget_finds();

-- The key of the oldest table that a search finds, or NULL. The arguments are those of `TableSearch`.
-- Each table is looked up by a subquery, so that the planner has no join to get wrong.
CREATE FUNCTION oldest_table(
    wanted bytea, opened_after int8, watched_here int8[], reported_after int8, player bytea,
    skipped int8[]
) RETURNS int8 LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT key FROM (
            SELECT session FROM pool_tables WHERE pool = wanted AND opened_at > opened_after
            UNION
            SELECT session FROM watched WHERE pool = wanted
            AND replica = ANY (ARRAY(SELECT id FROM replicas WHERE reported_at > reported_after))
            UNION
            SELECT unnest(watched_here)
            ORDER BY 1 OFFSET 0) AS candidates(key)
        WHERE key <> ALL (skipped)
          AND (SELECT pool FROM pool_tables WHERE session = key) = wanted
          AND coalesce((SELECT seats FROM tags WHERE hash = player AND session = key), 0) = 0
        ORDER BY key LIMIT 1);
END $$;

-- This function and the next are called by the statement that stores a commit. They undo it with an
-- error that the engine knows by its text.
CREATE FUNCTION remember_find(seated_in int8, find bytea) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO finds VALUES (find, seated_in) ON CONFLICT DO NOTHING;
    IF NOT FOUND THEN
        RAISE 'another FindSession call came first';
    END IF;
END $$;

CREATE FUNCTION list_table(
    opened int8, find bytea, now int8, wanted bytea, opened_after int8, watched_here int8[],
    reported_after int8, player bytea, skipped int8[]
) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    -- The lock is held until the commit, so the next to open a table in this pool sees this one.
    PERFORM pg_advisory_xact_lock(hashtext(current_schema()), hashtext(encode(wanted, 'hex')));
    IF oldest_table(wanted, opened_after, watched_here, reported_after, player, skipped) IS NOT NULL THEN
        RAISE 'another FindSession call came first';
    END IF;
    INSERT INTO pool_tables VALUES (opened, wanted, now);
    IF find IS NOT NULL THEN
        PERFORM remember_find(opened, find);
    END IF;
END $$;
