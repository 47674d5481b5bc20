//! The system clock jumps, while the engine runs or between two runs.

use std::fs;

use parlor_proto::v1::event::Kind;

use crate::clocks::{clocked, remaining};
use crate::kind;
use crate::support::*;
use crate::timed::ManualClockEngine;

on_every_store!(clocks_run_on_after_a_jump_back, a_jump_forward_erases_and_expires_nothing);
on_every_store!(durable: a_store_whose_last_outage_ends_in_the_future_heals);

const HOUR: i64 = 3600;
const DAY: i64 = 24 * HOUR;

/// Waits until the engine has noticed a jump, which shows in the time of a new session.
async fn until_time_is(engine: &Client, seconds: i64) {
    let is_right =
        async || engine.start(NOUGHTS).await.created.create_time.unwrap().seconds == seconds;
    eventually("the engine has noticed the jump", is_right).await;
}

async fn clocks_run_on_after_a_jump_back(store: TestStore) {
    let engine = ManualClockEngine::on(store, &[("outage_after", "2m")]).await;
    let before = engine.create(clocked(NOUGHTS, [60, 0, 0, 0])).await;
    engine.step_seconds(-HOUR);
    until_time_is(&engine, before.created.create_time.unwrap().seconds - HOUR).await;
    let after = engine.create(clocked(NOUGHTS, [600, 0, 0, 0])).await;

    engine.advance_seconds(10.0);
    assert_eq!(remaining(&engine.play(&before, &["a1"]).await), [50.0, 60.0]);
    assert_eq!(remaining(&engine.play(&after, &["a1"]).await), [590.0, 600.0]);
    engine.advance_seconds(60.0);
    engine.until_listed_as(pb::SessionStatus::Finished).await;
    assert_eq!(engine.get(&before, "").await.winners, [0]);
    assert_eq!(remaining(&engine.play(&after, &["b1"]).await), [590.0, 540.0]);
}

async fn a_jump_forward_erases_and_expires_nothing(store: TestStore) {
    let settings = [("retention", "30d"), ("outage_after", "40d"), ("idle_timeout", "10ms")];
    let engine = ManualClockEngine::on(store, &settings).await;
    let [old, recent] = [engine.start(NOUGHTS).await, engine.start(NOUGHTS).await];
    engine.call(old.abort()).await.unwrap();
    engine.advance_seconds((20 * DAY) as f64);
    let now =
        engine.call(recent.abort()).await.unwrap().session.unwrap().update_time.unwrap().seconds;
    let waiting = engine.create(open_seats(NOUGHTS, &[false, true])).await;
    let timed = engine.create(clocked(NOUGHTS, [60, 0, 0, 0])).await;
    // This waits for a heartbeat, so that the jump's outage begins now.
    engine.step_seconds(1);
    until_time_is(&engine, now + 1).await;

    engine.step_seconds(365 * DAY);
    until_time_is(&engine, now + 1 + 365 * DAY).await;
    assert_eq!(remaining(&engine.play(&timed, &["a1"]).await), [59.0, 60.0]);
    engine.call(waiting.join("Bob")).await.unwrap();
    engine.advance_seconds((11 * DAY) as f64);
    eventually("the old session is erased", async || {
        engine.call(old.get(&old.owner)).await.is_err()
    })
    .await;
    engine.get(&recent, &recent.owner).await;
}

/// Plays a timed game until a flag falls, and checks that no time was given back meanwhile.
async fn a_flag_falls(client: &Client) {
    let table = client.create(clocked(NOUGHTS, [0, 0, 0, 1])).await;
    let mut watch = client.watch(&table, "", Some(0)).await;
    for _ in 0..6 {
        if let Kind::TimedOut(_) = kind(&watch.next().await) {
            return;
        }
    }
    panic!("the session has events that nobody asked for");
}

async fn a_store_whose_last_outage_ends_in_the_future_heals(store: TestStore) {
    let mut engine = store.launch().start();
    let table = engine.client().create(clocked(NOUGHTS, [600, 0, 0, 0])).await;
    engine.client().play(&table, &["a1"]).await;
    engine.terminate();
    let as_release_1_leaves_it = "
        INSERT INTO outages (game, rules_version, began_at, ended_at)
            SELECT game, rules_version, time, time + 3600000 FROM heartbeats;
        UPDATE heartbeats SET time = time + 3600000";
    store.run_sql(as_release_1_leaves_it).await;

    for warnings in [1, 0] {
        engine.restart();
        a_flag_falls(&engine.client()).await;
        let session = engine.client().get(&table, "").await;
        assert!(session.version < 10 && remaining(&session)[1] > 500.0, "{session:?}");
        engine.terminate();
        assert_eq!(engine.log.whole().matches("jumped back").count(), warnings);
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs faketime"]
async fn the_real_system_clock_may_jump_either_way() {
    let preload = std::process::Command::new("faketime")
        .args(["-m", "now", "printenv", "LD_PRELOAD"])
        .output();
    let preload = String::from_utf8(preload.expect("faketime must be on PATH").stdout).unwrap();
    let launch = TestStore::sqlite().launch().file("offset", "+1h");
    let offset = launch.path("offset");
    let launch = launch.env("LD_PRELOAD", preload.trim()).env("FAKETIME_TIMESTAMP_FILE", &offset);
    let mut engine = launch.env("FAKETIME_NO_CACHE", "1").env("DONT_FAKE_MONOTONIC", "1").start();
    for (text, report) in [("-1d", "jumped back by 1day 1h"), ("+1y", "jumped forward")] {
        let next = offset.with_extension("next");
        fs::write(&next, text).and_then(|()| fs::rename(&next, &offset)).unwrap();
        engine.log.wait_for(report);
        a_flag_falls(&engine.client()).await;
    }
    engine.terminate();
    fs::write(&offset, "+0").unwrap();
    engine.restart();
    a_flag_falls(&engine.client()).await;
    assert_eq!(engine.log.text().matches("jumped").count(), 1);
}
