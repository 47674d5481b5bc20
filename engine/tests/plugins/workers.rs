//! When workers start and end.

use std::collections::BTreeSet;
use std::fs;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use rustix::process::{Pid, Signal, getpriority_process, kill_process};

use crate::builds::{TALLY, tally};
use crate::host::*;
use crate::support::*;

/// The parent of a process that is neither gone nor a zombie.
fn parent(process: i32) -> Option<i32> {
    let stat = fs::read_to_string(format!("/proc/{process}/stat")).ok()?;
    let mut fields = stat.rsplit_once(") ")?.1.split(' ');
    fields.next().filter(|state| *state != "Z")?;
    fields.next()?.parse().ok()
}

pub fn workers(engine: &Process) -> BTreeSet<i32> {
    let names = fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.file_name());
    let processes = names.filter_map(|name| name.to_str()?.parse().ok());
    processes.filter(|&process| parent(process) == Some(engine.pid().as_raw_pid())).collect()
}

#[tokio::test]
async fn a_worker_has_no_large_reserve_of_memory_beyond_its_cap() {
    let engine = host(&TestStore::memory(), &tally(&[])).args(["--plugin-memory=16MiB"]).start();
    engine.client().start(TALLY).await;
    let limits = |worker| fs::read_to_string(format!("/proc/{worker}/limits")).ok();
    let limits = workers(&engine).into_iter().find_map(limits).unwrap();
    let cap = limits.split("Max address space").nth(1).unwrap().split_whitespace().next().unwrap();
    assert!(cap.parse::<u64>().unwrap() < 256 << 20, "{cap}");
}

#[tokio::test]
async fn retrying_a_fatal_move_costs_no_further_worker() {
    let engine = host(&TestStore::memory(), &tally(&[])).start();
    let client = engine.client();
    let table = client.start(TALLY).await;
    let first = fault(&client, &table, "abort").await;
    assert_eq!(version_in_play(&client).await, "1");

    let before = workers(&engine);
    assert_eq!(before.len(), 1);
    for _ in 0..10 {
        assert_eq!(fault(&client, &table, "abort").await, first);
    }
    assert_eq!(workers(&engine), before);
}

#[tokio::test]
async fn a_move_is_not_blamed_for_workers_that_were_killed() {
    let engine = host(&TestStore::memory(), &tally(&[])).start();
    let client = engine.client();
    let table = client.start(TALLY).await;
    // From the second round on, the worker that reruns calls is killed too.
    for round in 1..=3 {
        let before = workers(&engine);
        assert!(!before.is_empty());
        for worker in before {
            kill_process(Pid::from_raw(worker).unwrap(), Signal::KILL).unwrap();
        }
        let session = client.play(&table, &["1", "1"]).await;
        assert_eq!(view(&session).position, (2 * round).to_string());
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn calls_without_a_session_never_touch_the_worker_for_moves() {
    let engine = host(&TestStore::memory(), &tally(&[])).start();
    let client = engine.client();
    let table = client.start(TALLY).await;
    let for_moves = workers(&engine);
    let moves = vec!["segfault".into()];
    let explore = pb::ExplorePositionRequest { game_id: TALLY.into(), moves, ..Default::default() };
    assert_refused(client.call(explore).await, tonic::Code::Internal, "PLUGIN_FAULT");
    client.play(&table, &["1"]).await;
    assert!(!workers(&engine).is_disjoint(&for_moves));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn others_play_on_during_an_endless_loop_which_dies_with_the_engine() {
    let launch = host(&TestStore::memory(), &tally(&[])).args(["--plugin-timeout=20s"]);
    let mut engine = launch.start();
    let client = engine.client();
    let (table, other) = (client.start(TALLY).await, client.start(TALLY).await);
    let first = workers(&engine);
    let (looper, request) = (client.clone(), table.submit(0, "loop"));
    let looping = tokio::spawn(async move { looper.submit(request).await });
    let is_rerun = async || !workers(&engine).is_subset(&first);
    eventually("the loop has a worker of its own", is_rerun).await;

    assert_eq!(client.play(&other, &["2"; 15]).await.winners, [0]);
    assert!(!looping.is_finished());

    let running = workers(&engine);
    assert!(running.len() >= 2);
    engine.kill();
    let are_gone = async || running.iter().all(|&worker| parent(worker).is_none());
    eventually("the workers are gone", are_gone).await;
}

#[tokio::test]
async fn a_game_that_hangs_loses_its_priority_and_builds_up_no_long_queue() {
    let engine = host(&TestStore::memory(), &tally(&[])).args(["--plugin-timeout=1s"]).start();
    let client = engine.client();
    // Each is a different call, so none is refused as known.
    let hang = |length| {
        let moves = std::iter::repeat_n("1", length).chain(["loop"]).map(String::from).collect();
        client.call(pb::ExplorePositionRequest {
            game_id: TALLY.into(),
            moves,
            ..Default::default()
        })
    };
    assert_refused(hang(0).await, tonic::Code::Internal, "PLUGIN_FAULT");

    let usual = getpriority_process(None).unwrap();
    let is_low = |worker| getpriority_process(Pid::from_raw(worker)).is_ok_and(|it| it > usual);
    let has_low_worker = async || workers(&engine).into_iter().any(is_low);
    let calls = FuturesUnordered::from_iter((1..29).map(hang));
    let reasons = calls.map(|outcome| reason(&outcome.unwrap_err())).collect::<Vec<_>>();
    let (reasons, ()) = tokio::join!(reasons, eventually("a loop gives way", has_low_worker));
    assert_eq!(reasons.last().unwrap(), "RULES_UNAVAILABLE");
}

#[tokio::test]
async fn an_idle_game_keeps_no_worker_and_gets_one_when_played() {
    let engine = host(&TestStore::memory(), &tally(&[])).args(["--idle-timeout=1s"]).start();
    let client = engine.client();
    let table = client.start(TALLY).await;
    eventually("no worker is left", async || workers(&engine).is_empty()).await;
    assert_eq!(position_after(&client, &table, "2").await, "2");
}

#[tokio::test]
async fn a_build_that_is_trusted_by_its_digest_keeps_no_worker() {
    let library = tally(&[]);
    let digest = crate::builds::digest(&library).to_uppercase();
    let launch = host(&TestStore::memory(), &library).env("PARLOR_TRUSTED_PLUGINS", digest);
    let engine = launch.start();
    assert_eq!(version_in_play(&engine.client()).await, "1");
    eventually("the smoke test's worker is gone", async || workers(&engine).is_empty()).await;

    install(&engine, &crate::builds::rebuilt(&library)).await;
    assert!(!workers(&engine).is_empty());
}
