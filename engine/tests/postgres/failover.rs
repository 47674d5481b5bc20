//! A URL with two hosts, of which the first stops being the primary.

use crate::fixtures::*;

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs PostgreSQL"]
async fn engines_pass_over_a_frozen_primary_and_stay_with_the_promoted_standby() {
    let mut primary = server();
    let standby = synchronous_standby(&primary).await;
    let launch = launch(&(url_of_both(&primary, &standby) + "?connect_timeout=1"));
    let engine = launch.start();
    let client = engine.client();
    let table = client.start(NOUGHTS).await;
    client.play(&table, &QUICK_WIN[..2]).await;

    primary.freeze().await;
    execute(&standby, "ALTER SYSTEM RESET synchronous_standby_names").await;
    standby.promote();
    let newcomer = launch.start();
    newcomer.client().play(&table, &QUICK_WIN[2..3]).await;
    until_serving(&client).await;

    // The old primary wakes up, comes first in the URL, and still accepts writes.
    primary.thaw();
    execute(&primary, "ALTER SYSTEM RESET synchronous_standby_names").await;
    execute(&primary, "SELECT pg_reload_conf()").await;
    let disconnect = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                      WHERE application_name = 'parlor'";
    execute(&standby, disconnect).await;
    let sql = connect(&standby).await;
    let sessions = count(&sql, "sessions").await;
    eventually("the engine writes to the new primary", async || {
        client.call(new_session(NOUGHTS)).await.is_ok() && count(&sql, "sessions").await > sessions
    })
    .await;
    eventually("it reads", async || client.call(table.get(&table.owner)).await.is_ok()).await;
    assert_eq!(client.play(&table, &QUICK_WIN[3..]).await.winners, [0]);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs PostgreSQL"]
async fn an_engine_leaves_a_primary_that_is_made_read_only() {
    let primary = server();
    let standby = synchronous_standby(&primary).await;
    // The standby is listed first, and is passed over while it is one.
    let engine = launch(&url_of_both(&standby, &primary)).start();
    let table = engine.client().start(NOUGHTS).await;

    execute(&primary, "ALTER SYSTEM SET default_transaction_read_only = on").await;
    execute(&primary, "SELECT pg_reload_conf()").await;
    standby.promote();
    until_serving(&engine.client()).await;
    engine.log.wait_for(&format!("using PostgreSQL at 127.0.0.1:{}", standby.port));
    assert_eq!(engine.client().play(&table, &QUICK_WIN).await.winners, [0]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_failure_to_start_says_what_was_wrong_with_each_host() {
    let mut primary = server();
    let standby = primary.standby();
    primary.stop();
    let error = launch(&url_of_both(&primary, &standby)).startup_error();
    let (first, second) = error.split_once("; ").unwrap();
    assert_says(first, "refused");
    assert_says(second, &format!("127.0.0.1:{}: ", standby.port));
    assert_says(second, "does not allow writes");
}
