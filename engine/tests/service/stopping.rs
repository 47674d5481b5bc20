//! On SIGTERM, calls finish, watches end, and the engine exits within `drain_timeout`.

use rustix::process::Signal;
use tonic::Code;

use crate::support::*;
use crate::watching::stalled_watch;
use crate::{assert_says, play_out};

#[tokio::test(flavor = "multi_thread")]
async fn a_call_under_way_is_answered_and_watchers_are_told_to_come_back() {
    let store = TestStore::sqlite();
    let mut engine = store.launch().args(["--drain-timeout", "1h"]).start();
    let client = engine.client();
    let (table, watched) = (client.start(NOUGHTS).await, client.start(NOUGHTS).await);
    let mut watch = client.watch(&watched, &watched.owner, Some(watched.created.version)).await;

    let commit_lock = store.hold_commits();
    let stop = async {
        // This call uses the same connection, so the move has arrived by the time that it is
        // answered.
        client.call(pb::ListGamesRequest::default()).await.unwrap();
        engine.signal(Signal::TERM);
        engine.log.wait_for("stopping");
        drop(commit_lock);
    };
    let (answer, ()) = tokio::join!(client.submit(table.submit(0, "b2")), stop);
    assert_refused(watch.try_next().await, Code::Unavailable, "SHUTTING_DOWN");
    assert!(engine.wait().success());

    engine.restart();
    assert_eq!(engine.client().get(&table, &table.tokens[0]).await, answer.unwrap());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_watcher_that_never_reads_holds_the_engine_only_for_the_drain_timeout() {
    let mut engine = TestStore::memory().launch().args(["--drain-timeout", "200ms"]).start();
    let (table, _stalled) = stalled_watch(engine.address).await;
    play_out(&engine.client(), &table).await;
    assert!(engine.terminate().success());
    assert_says(&engine.log.whole(), &["drain_timeout"]);
}
