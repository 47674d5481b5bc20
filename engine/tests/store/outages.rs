//! Calls fail while PostgreSQL is unreachable, and work again when it is back.

use futures_util::FutureExt;

use crate::fixtures::*;

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[ignore = "needs PostgreSQL"]
async fn the_store_fails_fast_and_recovers_from_a_stop_a_crash_and_a_freeze() {
    // The engine must override `synchronous_commit`. If it did not, the long `wal_writer_delay`
    // would make the crash lose a commit.
    let mut server = Postgres::start_with(&["synchronous_commit=off", "wal_writer_delay=10s"], &[]);
    let store = server.store().open().await;
    let (key, mut notifications) = (store.must_create(session("a")).await, store.notifications());
    for (fault, version) in ["crash", "stop", "freeze"].into_iter().zip(1..) {
        store.must_append(next_commit(key, version, version + 1)).await;
        match fault {
            "crash" => server.crash(),
            "stop" => server.stop(),
            _ => server.freeze().await,
        }
        assert!(in_time("a refusal", store.create(session(fault))).await.is_err());
        let fails_at_once = async || store.read("a").now_or_never().is_some_and(|it| it.is_err());
        eventually("calls fail without waiting", fails_at_once).await;

        let before = store.now();
        if fault == "freeze" {
            server.thaw()
        } else {
            server.restart()
        }
        assert_eq!(
            in_time("the store to return", notifications.recv()).await.unwrap(),
            Notification::Missed
        );
        assert_eq!(store.heads(&[key]).await.unwrap(), [(key, version + 1)], "after a {fault}");
        assert!(store.now() >= before);
    }

    server.stop();
    assert_says(&open_error(&server.url()).await, "Connection refused");
}
