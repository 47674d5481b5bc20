//! `WatchSession`: all watchers see the same events, can resume from any version, and get a clean
//! end.

use parlor_proto::v1::event::Kind;
use tonic::transport::Endpoint;

use crate::support::*;
use crate::{cubeless, kind, moves_in, play_out};

on_every_store!(
    a_watch_begins_with_the_present_state,
    the_last_event_has_the_result_and_the_stream_closes,
    a_watch_resumes_from_any_version,
    a_watcher_that_never_reads_delays_nobody_and_misses_nothing,
);

async fn a_watch_begins_with_the_present_state(store: TestStore) {
    let engine = store.serve().await;
    let table = engine.start(NOUGHTS).await;
    let present = engine.play(&table, &QUICK_WIN[..2]).await;
    let mut watch = engine.watch(&table, &table.tokens[1], None).await;
    let first = watch.next().await;
    assert_eq!((first.event, first.session), (None, Some(present)));

    let end = engine.play(&table, &QUICK_WIN[2..]).await;
    assert_eq!(moves_in(&watch.rest().await), QUICK_WIN[2..]);
    let afterwards = engine.watch(&table, &table.tokens[0], None).await.rest().await;
    assert_eq!(afterwards.into_iter().map(|only| only.session).collect::<Vec<_>>(), [Some(end)]);
}

async fn the_last_event_has_the_result_and_the_stream_closes(store: TestStore) {
    let engine = store.serve().await;
    for (ending, winners) in [("win", &[0][..]), ("draw", &[]), ("resign", &[1]), ("abort", &[])] {
        let table = engine.start(NOUGHTS).await;
        let watch = engine.watch(&table, &table.tokens[1], None).await;
        let draw = ["b2", "a1", "a3", "c1", "b1", "b3", "a2", "c2", "c3"];
        match ending {
            "win" => drop(engine.play(&table, &QUICK_WIN).await),
            "draw" => drop(engine.play(&table, &draw).await),
            "resign" => drop(engine.call(table.resign(0)).await.unwrap()),
            _ => drop(engine.call(table.abort()).await.unwrap()),
        }
        let last = watch.rest().await.pop().unwrap();
        let session = last.session.as_ref().unwrap();
        assert_eq!(session, &engine.get(&table, &table.tokens[1]).await);
        match kind(&last) {
            Kind::Finished(finished) => {
                assert_eq!(finished.winners, winners, "{ending}");
                assert_eq!(session.results[0].winners, winners, "{ending}");
                assert_eq!(view(session).result.as_ref(), session.results.first());
            }
            other => assert!(matches!(other, Kind::Aborted(_)) && ending == "abort", "{other:?}"),
        }
    }
}

async fn a_watch_resumes_from_any_version(store: TestStore) {
    let engine = store.serve().await;
    let table = engine.start(NOUGHTS).await;
    let live = engine.watch(&table, &table.owner, Some(0)).await;
    let mut resumed = Vec::new();
    for after in 0..=engine.play(&table, &QUICK_WIN[..3]).await.version {
        resumed.push((after, engine.watch(&table, &table.owner, Some(after)).await));
    }
    for after in 0..=engine.play(&table, &QUICK_WIN[3..]).await.version {
        resumed.push((after, engine.watch(&table, &table.owner, Some(after)).await));
    }

    let log = live.rest().await;
    assert!(matches!(kind(&log[0]), Kind::Created(_)));
    for (version, message) in (1..).zip(&log) {
        let (event, session) = (message.event.as_ref().unwrap(), message.session.as_ref().unwrap());
        assert_eq!((event.version, session.version), (version, version));
        assert_eq!(event.time, session.update_time);
    }
    let times = log.iter().filter_map(|message| message.event.as_ref()?.time);
    assert!(times.is_sorted_by_key(|time| (time.seconds, time.nanos)));
    for (after, watch) in resumed {
        assert_eq!(watch.rest().await, log[after as usize..], "after {after}");
    }
}

/// Creates a session whose messages are large, and a watch with a tiny flow-control window. The
/// engine's writes to that watch stall until it is read.
pub async fn stalled_watch(address: std::net::SocketAddr) -> (Table, Watch) {
    let endpoint = Endpoint::from_shared(format!("http://{address}")).unwrap();
    let client = Client::over(endpoint.initial_stream_window_size(1024).connect_lazy());
    let labels = (0..20).map(|number| (number.to_string(), "x".repeat(1000))).collect();
    let table = client.create(pb::CreateSessionRequest { labels, ..cubeless() }).await;
    let watch = client.watch(&table, &table.owner, Some(0)).await;
    (table, watch)
}

async fn a_watcher_that_never_reads_delays_nobody_and_misses_nothing(store: TestStore) {
    let engine = store.serve().await;
    let (table, stalled) = stalled_watch(engine.address).await;
    let reading = tokio::spawn(engine.client().watch(&table, &table.owner, Some(0)).await.rest());
    play_out(&engine, &table).await;
    let log = reading.await.unwrap();
    eventually("the session leaves memory", async || engine.engine.sessions_in_memory() == 0).await;
    assert!(stalled.rest().await == log);
}
