-- `finished` lists those of the processes $1 that have ended or are idle. `waiting` identifies each
-- commit that is waiting for a synchronous standby, whichever engine sent it.
WITH others AS MATERIALIZED (
    SELECT pid, query_start, wait_event_type, wait_event FROM pg_stat_activity
    WHERE usename = session_user AND datname = current_database() AND pid <> pg_backend_pid()
)
SELECT current_setting('transaction_read_only')::bool AS is_read_only,
       is_epoch_current(),
       (SELECT is_upgraded FROM store),
       ARRAY(SELECT unnest($1::int4[])
             EXCEPT SELECT pid FROM others WHERE wait_event_type IS DISTINCT FROM 'Client') AS finished,
       ARRAY(SELECT concat(pid, ' ', query_start) FROM others WHERE wait_event = 'SyncRep') AS waiting
