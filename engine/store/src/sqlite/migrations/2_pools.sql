-- The tables that FindSession opened, for as long as they wait.
CREATE TABLE pool_tables (
    session   INTEGER PRIMARY KEY,
    pool      BLOB NOT NULL,
    opened_at INTEGER NOT NULL
) STRICT;
CREATE INDEX pool_tables_by_time ON pool_tables (pool, opened_at);

CREATE TRIGGER unlist_table AFTER UPDATE OF status, purge_at ON sessions
WHEN OLD.status = 1 AND (NEW.status <> 1 OR NEW.purge_at IS NOT NULL) BEGIN
    DELETE FROM pool_tables WHERE session = OLD.key;
END;

-- The session in which each FindSession request took a seat.
CREATE TABLE finds (request BLOB PRIMARY KEY, session INTEGER NOT NULL) STRICT, WITHOUT ROWID;
CREATE INDEX finds_by_session ON finds (session);

CREATE TRIGGER forget_finds AFTER DELETE ON sessions BEGIN
    DELETE FROM finds WHERE session = OLD.key;
END;
