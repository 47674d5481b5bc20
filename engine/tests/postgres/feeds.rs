//! The feed after the store has gone to a server whose transaction ids are behind.

use std::collections::BTreeSet;

use crate::fixtures::*;

/// An engine, and a client with a tenant's key.
fn serve(url: &str) -> (Process, Client) {
    let launch = launch(url).env("PARLOR_API_KEYS", "keys.txt");
    let key = launch.command().args(["keys", "create", "acme"]).output().unwrap().stdout;
    let (engine, key) = (launch.start(), String::from_utf8(key).unwrap());
    let client = engine.client().with_header("authorization", &format!("Bearer {}", key.trim()));
    (engine, client)
}

/// Starts a session and ends it. Returns its id.
async fn end_a_session(client: &Client) -> String {
    let table = client.start(NOUGHTS).await;
    client.call(table.resign(0)).await.unwrap();
    table.id
}

/// Reads the feed from a cursor up to the present. Returns the sessions that it reports as ended,
/// and the cursor after them.
async fn ends_after(client: &Client, cursor: &str) -> (BTreeSet<String>, String) {
    let last = client.start(NOUGHTS).await.id;
    let request = pb::WatchSessionsRequest { cursor: cursor.into(), ..Default::default() };
    let mut feed =
        client.sessions().watch_sessions(client.request(request)).await.unwrap().into_inner();
    let mut ended = BTreeSet::new();
    loop {
        let message = in_time("a change", feed.message()).await.unwrap().unwrap();
        match message.session {
            Some(session) if session.id == last => return (ended, message.cursor),
            Some(session) if !session.winners.is_empty() => _ = ended.insert(session.id),
            _ => {}
        }
    }
}

async fn until_reading(client: &Client) {
    let list = async || client.call(pb::ListSessionsRequest::default()).await.is_ok();
    eventually("the engine reads", list).await;
}

async fn use_transaction_ids(server: &Postgres, count: usize) {
    execute(server, &"BEGIN; SELECT pg_current_xact_id(); COMMIT;".repeat(count)).await;
}

/// Returns the dump's path.
fn dump(server: &Postgres) -> String {
    server.run("pg_dump", ["--format=custom", "--schema=parlor", "--file=dump", &server.url()]);
    server.folder().join("dump").to_str().unwrap().into()
}

fn restore(dump: &str, server: &Postgres) {
    let options = ["--clean", "--if-exists", "--single-transaction", "-d", &server.url(), dump];
    server.run("pg_restore", options);
}

/// Ends a session, and checks that the feed reports it after the cursor even once the server's
/// transaction ids have passed the cursor's. Returns the session's id.
async fn assert_no_end_is_skipped(client: &Client, server: &Postgres, cursor: &str) -> String {
    let id = end_a_session(client).await;
    assert!(ends_after(client, cursor).await.0.contains(&id));
    use_transaction_ids(server, 3000).await;
    assert!(ends_after(client, cursor).await.0.contains(&id));
    id
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs PostgreSQL"]
async fn a_dump_is_restored_into_a_physical_clone_that_is_behind() {
    let source = server();
    let clone = source.physical_clone();
    use_transaction_ids(&source, 1000).await;
    let (_engine, client) = serve(&source.url());
    let kept = end_a_session(&client).await;
    let dump = dump(&source);
    use_transaction_ids(&source, 1000).await;
    end_a_session(&client).await;
    let (_, cursor) = ends_after(&client, "").await;

    restore(&dump, &clone);
    let (_engine, client) = serve(&clone.url());
    let new = assert_no_end_is_skipped(&client, &clone, &cursor).await;
    assert_eq!(ends_after(&client, &cursor).await.0, BTreeSet::from([new.clone()]));
    assert_eq!(ends_after(&client, "").await.0, BTreeSet::from([kept, new]));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs PostgreSQL"]
async fn the_store_moves_to_another_cluster_under_a_running_engine() {
    let (mut old, new) = (server(), server());
    use_transaction_ids(&old, 2000).await;
    let (_engine, client) = serve(&url_of_both(&old, &new));
    let in_play = client.start(NOUGHTS).await;
    let (_, cursor) = ends_after(&client, "").await;

    restore(&dump(&old), &new);
    old.stop();
    until_reading(&client).await;
    client.play(&in_play, &QUICK_WIN).await;
    let id = assert_no_end_is_skipped(&client, &new, &cursor).await;
    assert_eq!(ends_after(&client, &cursor).await.0, BTreeSet::from([in_play.id, id]));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs PostgreSQL"]
async fn a_lagging_standby_is_promoted() {
    let mut primary = server();
    drop(launch(&primary.url()).start());
    let mut standby = primary.standby();
    standby.stop();
    let (_engine, client) = serve(&url_of_both(&primary, &standby));
    let lost = client.start(NOUGHTS).await;
    use_transaction_ids(&primary, 2000).await;
    let (_, cursor) = ends_after(&client, "").await;

    primary.crash();
    standby.restart();
    standby.promote();
    until_reading(&client).await;
    // The engine remembers the lost session, whose moves must not land in this one's log.
    let successor = client.start(NOUGHTS).await;
    assert_refused(
        client.call(lost.submit(0, "a1")).await,
        tonic::Code::NotFound,
        "SESSION_NOT_FOUND",
    );
    assert_eq!(client.play(&successor, &QUICK_WIN).await.winners, [0]);
    assert_no_end_is_skipped(&client, &standby, &cursor).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs PostgreSQL"]
async fn a_cursor_from_a_copy_that_was_given_up_starts_the_feed_again() {
    let mut original = server();
    let (_engine, client) = serve(&original.url());
    let copy = original.physical_clone();
    let only_in_the_original = end_a_session(&client).await;
    use_transaction_ids(&copy, 1000).await;
    let (_, cursor) = ends_after(&serve(&copy.url()).1, "").await;

    // The original's next epoch has the same stamps as the copy's.
    original.restart();
    until_reading(&client).await;
    assert_no_end_is_skipped(&client, &original, &cursor).await;
    let (ended, cursor) = ends_after(&client, &cursor).await;
    assert!(ended.contains(&only_in_the_original));
    assert_eq!(ends_after(&client, &cursor).await.0, BTreeSet::new());
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs PostgreSQL"]
async fn a_running_engine_forgets_the_moves_that_a_failover_lost() {
    let mut primary = server();
    let first = launch(&primary.url()).start();
    let table = first.client().start(NOUGHTS).await;
    drop(first);
    let mut standby = primary.standby();
    standby.stop();
    let engine = launch(&url_of_both(&primary, &standby)).start();
    let client = engine.client();
    client.play(&table, &["c3"]).await;
    let mut watch = client.watch(&table, &table.owner, None).await;
    watch.next().await;

    primary.crash();
    standby.restart();
    standby.promote();
    assert_refused(watch.try_next().await, tonic::Code::OutOfRange, "VERSION_AHEAD");
    assert_eq!(client.get(&table, &table.owner).await, table.created);
}
