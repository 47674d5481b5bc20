//! Servers and engines for these tests. The store is in the default schema.

use tokio_postgres::NoTls;

pub use crate::support::*;

/// A server without passwords or syncs, which would only slow the tests down.
pub fn server() -> Postgres {
    let trust = "local all all trust\nhost all all 127.0.0.1/32 trust\n\
                 host replication all 127.0.0.1/32 trust";
    Postgres::start_with(&["fsync=off"], &[("pg_hba.conf", trust)])
}

pub fn launch(url: &str) -> Launch {
    Launch::bare().env("PARLOR_LISTEN", "127.0.0.1:0").env("PARLOR_STORE", url)
}

pub fn url_of_both(first: &Postgres, second: &Postgres) -> String {
    format!("postgres://parlor@127.0.0.1:{},127.0.0.1:{}/postgres", first.port, second.port)
}

/// A connection of the test's own, whose commits do not wait for a standby.
pub async fn connect(server: &Postgres) -> tokio_postgres::Client {
    let (client, socket) = tokio_postgres::connect(&server.url(), NoTls).await.unwrap();
    tokio::spawn(socket);
    client.batch_execute("SET search_path = parlor; SET synchronous_commit = local").await.unwrap();
    client
}

pub async fn execute(server: &Postgres, sql: &str) {
    connect(server).await.batch_execute(sql).await.unwrap();
}

/// Counts the rows of `from`, which is what follows `FROM` in a query.
pub async fn count(sql: &tokio_postgres::Client, from: &str) -> i64 {
    sql.query_one_scalar(&format!("SELECT count(*) FROM {from}"), &[]).await.unwrap()
}

pub async fn until_exists(sql: &tokio_postgres::Client, from: &str) {
    eventually(from, async || count(sql, from).await > 0).await;
}

/// Starts a standby, and makes the primary's commits wait for it.
pub async fn synchronous_standby(primary: &Postgres) -> Postgres {
    let standby = primary.standby();
    execute(primary, "ALTER SYSTEM SET synchronous_standby_names = '*'").await;
    execute(primary, "SELECT pg_reload_conf()").await;
    until_exists(&connect(primary).await, "pg_stat_replication WHERE sync_state = 'sync'").await;
    standby
}

pub async fn until_serving(client: &Client) {
    eventually("the engine serves", async || client.call(new_session(NOUGHTS)).await.is_ok()).await;
}

#[track_caller]
pub fn assert_says(text: &str, part: &str) {
    assert!(text.contains(part), "{text:?} lacks {part:?}");
}

/// Checks that the engine starts, or else that it refuses to with these words.
#[track_caller]
pub fn assert_starts(launch: &Launch, refusal: Option<&str>) {
    match refusal {
        Some(why) => assert_says(&launch.startup_error(), why),
        None => drop(launch.start()),
    }
}
