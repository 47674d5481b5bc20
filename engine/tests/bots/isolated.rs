//! Bots for plugins, which search in workers.

use std::collections::BTreeSet;
use std::time::Duration;

use tonic::Code;

use crate::hints::hint_at;
use crate::support::*;
use crate::tool::TestGame;
use crate::toolchain::{ROCK_PAPER_SCISSORS, rust_example, serve};
use crate::{next_move, wait_until_finished, with_bots, with_bots_at};

#[tokio::test]
async fn a_plugin_gets_an_opponent_without_writing_one() {
    let race = TestGame::race("");
    let (_engine, client) = serve("race", &race.path).await;
    let table = client.create(with_bots("race", &["strong", "strong"])).await;
    assert_eq!(next_move(&client, &table, 0).await.0.r#move, "2");
    assert_eq!(wait_until_finished(&client, &table).await.winners, [0]);
}

#[tokio::test]
async fn a_bot_does_not_see_a_simultaneous_move() {
    let (_engine, client) = serve(ROCK_PAPER_SCISSORS, &rust_example(ROCK_PAPER_SCISSORS)).await;
    let mut last_rounds = BTreeSet::new();
    eventually("the bot has answered rock with every sign", async || {
        let request = with_bots_at(ROCK_PAPER_SCISSORS, &["", "casual"], "0-0 rock/.");
        let (_, session) = next_move(&client, &client.create(request).await, 0).await;
        let state: serde_json::Value = view(&session).state_json.parse().unwrap();
        last_rounds.insert(state["last_round"].to_string());
        last_rounds.len() == 3
    })
    .await;
}

#[tokio::test]
async fn a_game_whose_search_crashes_is_played_at_random() {
    let race = TestGame::race("BUG=ADVICE_CRASHES ADVISE");
    let (engine, client) = serve("race", &race.path).await;
    wait_until_finished(&client, &client.create(with_bots("race", &["strong", "casual"])).await)
        .await;
    engine.log.wait_for("a bot cannot think, and moves at random");
    assert_refused(client.call(hint_at("race", "0 0 0 0")).await, Code::Internal, "PLUGIN_FAULT");
}

#[tokio::test]
async fn illegal_advice_is_not_passed_on() {
    let race = TestGame::race("BUG=ADVISES_ILLEGAL ADVISE");
    let (_engine, client) = serve("race", &race.path).await;
    assert_eq!(client.call(hint_at("race", "0 5 0 0")).await.unwrap().r#move, "1");
    assert_refused(client.call(hint_at("race", "0 6 0 0")).await, Code::Internal, "PLUGIN_FAULT");
}

/// This game's advice is the number of the effort that it was asked for.
#[tokio::test]
async fn a_bot_hurries_when_its_clock_is_low() {
    let race = TestGame::race("BUG=ADVISES_EFFORT ADVISE");
    let (_engine, client) = serve("race", &race.path).await;
    for (bot, millis, effort) in
        [("casual", 600_000, "1"), ("strong", 3900, "2"), ("strong", 600_000, "3")]
    {
        let initial = Duration::from_millis(millis).try_into().ok();
        let clock = Some(pb::ClockSettings { initial, ..Default::default() });
        let request = pb::CreateSessionRequest { clock, ..with_bots("race", &[bot, ""]) };
        assert_eq!(next_move(&client, &client.create(request).await, 0).await.0.r#move, effort);
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn searches_run_at_a_lower_priority_than_moves() {
    use rustix::process::{Pid, getpriority_process};
    let race = TestGame::race("");
    let (engine, client) = serve("race", &race.path).await;
    client.call(hint_at("race", "0 0 0 0")).await.unwrap();
    client.call(hint_at(NOUGHTS, "")).await.unwrap();

    let (mut threads, mut workers) = (Vec::new(), Vec::new());
    let niceness = |id: &str| getpriority_process(Pid::from_raw(id.parse().unwrap())).ok();
    for task in std::fs::read_dir(format!("/proc/{}/task", engine.pid())).unwrap().flatten() {
        threads.extend(niceness(task.file_name().to_str().unwrap()));
        let children = std::fs::read_to_string(task.path().join("children")).unwrap_or_default();
        workers.extend(children.split_whitespace().filter_map(niceness));
    }
    let usual = getpriority_process(None).unwrap();
    let both = BTreeSet::from([usual, (usual + 10).min(19)]);
    assert_eq!((BTreeSet::from_iter(threads), BTreeSet::from_iter(workers)), (both.clone(), both));
}
