//! Commits that neither finish nor can be cancelled, as when a synchronous standby is gone.

use futures_util::future::join_all;
use tonic::Code;

use crate::fixtures::*;

const WAITING: &str = "pg_stat_activity WHERE wait_event = 'SyncRep'";
const ENGINES: &str = "pg_stat_activity WHERE application_name = 'parlor'";

fn retriable_create() -> pb::CreateSessionRequest {
    pb::CreateSessionRequest { request_id: unique_id(), ..new_session(NOUGHTS) }
}

async fn assert_unavailable(client: &Client, request: impl Call) {
    assert_refused(client.call(request).await, Code::Unavailable, "STORE_UNAVAILABLE");
}

/// Keeps creating and moving, all in vain, until the engine has given up on a commit and has had
/// time to try another. Returns the most rows that `counted` had meanwhile.
async fn most_while_retrying(
    sql: &tokio_postgres::Client,
    client: &Client,
    tables: &[Table],
    counted: &str,
) -> i64 {
    let retry = async |table: &Table| {
        loop {
            let create = assert_unavailable(client, retriable_create());
            tokio::join!(create, assert_unavailable(client, table.submit(0, "a1")));
            tokio::time::sleep(std::time::Duration::from_millis(50)).await;
        }
    };
    let old = format!("{ENGINES} AND state = 'active' AND query_start < now() - interval '6.5s'");
    let mut most = 0;
    let sample = eventually("a commit outlasts its deadline", async || {
        most = most.max(count(sql, counted).await);
        count(sql, &old).await > 0
    });
    tokio::select! {
        _ = join_all(tables.iter().map(retry)) => unreachable!(),
        () = sample => {}
    }
    most
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs PostgreSQL"]
async fn a_missing_standby_is_named_takes_no_more_connections_and_play_resumes_on_its_return() {
    let primary = server();
    let mut standby = synchronous_standby(&primary).await;
    let (launch, sql) = (launch(&primary.url()), connect(&primary).await);
    let engine = launch.start();
    let client = engine.client();
    let tables = join_all((0..20).map(|_| client.start(NOUGHTS))).await;

    standby.stop();
    let most = most_while_retrying(&sql, &client, &tables[1..], ENGINES).await;
    assert!(most <= 12, "{most} connections");
    engine.log.wait_for("waiting for a synchronous standby");
    // An engine that is restarted over and over must not leave a process behind each time.
    let waiting = count(&sql, WAITING).await;
    for _ in 0..2 {
        assert_says(&launch.startup_error(), "waiting for a synchronous standby");
    }
    assert!(count(&sql, WAITING).await <= waiting + 1);

    standby.restart();
    engine.log.wait_for("the store answers again");
    assert_eq!(client.play(&tables[0], &QUICK_WIN).await.winners, [0]);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs PostgreSQL"]
async fn commits_that_hang_for_another_reason_keep_their_places_in_the_pool() {
    let server = server();
    let (engine, sql) = (launch(&server.url()).start(), connect(&server).await);
    let client = engine.client();
    let tables = join_all((0..8).map(|_| client.start(NOUGHTS))).await;
    // A deferred trigger runs within the commit, where the statement's timeout does not apply.
    let hang = "SELECT pg_advisory_lock(1);
        CREATE FUNCTION hang() RETURNS trigger LANGUAGE plpgsql SET lock_timeout = 0
        AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN NULL; END';
        CREATE CONSTRAINT TRIGGER hang AFTER INSERT ON commits INITIALLY DEFERRED
        FOR EACH ROW EXECUTE FUNCTION hang()";
    sql.batch_execute(hang).await.unwrap();

    let hanging = "pg_stat_activity WHERE wait_event = 'advisory'";
    let most = most_while_retrying(&sql, &client, &tables[1..], hanging).await;
    assert!(most <= 5, "{most} commits hang, in a pool of five");
    sql.batch_execute("SELECT pg_advisory_unlock(1)").await.unwrap();
    until_serving(&client).await;
    assert_eq!(client.play(&tables[0], &QUICK_WIN).await.winners, [0]);
}

/// Releases a commit from its wait, so that it is visible although no standby has it. Neither the
/// call nor its retry may succeed until the standby is back.
async fn an_unreplicated_commit_is_not_acknowledged(release: impl AsyncFnOnce(&mut Postgres)) {
    let mut primary = server();
    let mut standby = synchronous_standby(&primary).await;
    let engine = launch(&primary.url()).start();
    let (client, request) = (engine.client(), retriable_create());
    client.start(NOUGHTS).await;

    standby.stop();
    tokio::join!(assert_unavailable(&client, request.clone()), async {
        let creating = format!("{WAITING} AND query LIKE '%Stores each session%'");
        until_exists(&connect(&primary).await, &creating).await;
        release(&mut primary).await;
    });
    let sql = connect(&primary).await;
    eventually("the commit is visible", async || count(&sql, "sessions").await == 2).await;
    assert_unavailable(&client, request.clone()).await;
    eventually("the engine names the cause", async || {
        assert_unavailable(&client, request.clone()).await;
        engine.log.text().contains("waiting for a synchronous standby")
    })
    .await;

    standby.restart();
    eventually("the retry succeeds", async || client.call(request.clone()).await.is_ok()).await;
    assert_eq!(count(&sql, "sessions").await, 2);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs PostgreSQL"]
async fn a_commit_whose_wait_is_cancelled_is_not_acknowledged() {
    let cancel = format!("SELECT pg_cancel_backend(pid) FROM {WAITING}");
    an_unreplicated_commit_is_not_acknowledged(async |server| execute(server, &cancel).await).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs PostgreSQL"]
async fn a_commit_whose_process_is_terminated_is_not_acknowledged() {
    let end = format!("SELECT pg_terminate_backend(pid) FROM {WAITING}");
    an_unreplicated_commit_is_not_acknowledged(async |server| execute(server, &end).await).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs PostgreSQL"]
async fn a_commit_that_a_restart_uncovers_is_not_acknowledged() {
    an_unreplicated_commit_is_not_acknowledged(async |server| server.restart()).await;
}
