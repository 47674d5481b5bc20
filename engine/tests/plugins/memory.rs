//! The memory budget that all workers share.

use std::fs;

use futures_util::future::join_all;

use crate::builds::{TALLY, tally};
use crate::host::*;
use crate::support::*;
use crate::workers::workers;

/// What each worker holds, in MiB.
fn memory_of_workers(engine: &Process) -> Vec<u64> {
    let memory = |worker| {
        let status = fs::read_to_string(format!("/proc/{worker}/status")).ok()?;
        Some(status.split("RssAnon:").nth(1)?.split_whitespace().next()?.parse::<u64>().ok()? >> 10)
    };
    workers(engine).into_iter().filter_map(memory).collect()
}

fn explore(game: &str, moves: &[&str]) -> pb::ExplorePositionRequest {
    let moves = moves.iter().map(|&text| text.into()).collect();
    pb::ExplorePositionRequest { game_id: game.into(), moves, ..Default::default() }
}

/// The move `hog` leaks 128 MiB.
#[tokio::test]
async fn games_that_leak_stay_within_the_budget_and_play_on() {
    let games = ["one", "two", "three", "four"];
    let add_game = |launch: Launch, id: &&str| {
        launch.file(format!("plugins/{id}.so"), tally(&[&format!("-DID=\"{id}\"")]))
    };
    let launch = empty_host(&TestStore::memory()).env("PARLOR_PLUGIN_TOTAL_MEMORY", "384MiB");
    let engine = games.iter().fold(launch, add_game).start();
    let client = engine.client();
    let mut tables = Vec::new();
    for game in games {
        let table = client.start(game).await;
        assert_eq!(position_after(&client, &table, "hog").await, "1");
        tables.push(table);
    }
    let fits = async || memory_of_workers(&engine).iter().sum::<u64>() <= 384;
    eventually("the workers fit in the budget", fits).await;
    for table in tables {
        assert_eq!(position_after(&client, &table, "1").await, "2");
    }
}

/// The move `hoard` takes 128 MiB, and then never ends.
#[tokio::test]
async fn one_game_cannot_take_the_whole_budget_or_cost_another_its_worker() {
    let launch = host(&TestStore::memory(), &tally(&[])).args(["--plugin-total-memory=300MiB"]);
    let engine = launch.file("plugins/other.so", tally(&["-DID=\"other\""])).start();
    let (client, before) = (engine.client(), workers(&engine));
    let hoarders =
        join_all([["1", "hoard"], ["2", "hoard"]].map(|it| client.call(explore(TALLY, &it))));
    let is_stopped = async || engine.log.text().contains("stopped a busy worker");
    tokio::select! {
        outcomes = hoarders => panic!("{outcomes:?}"),
        () = eventually("a worker is stopped", is_stopped) => {}
    }
    assert!(!workers(&engine).is_disjoint(&before));
    assert_eq!(position_after(&client, &client.start("other").await, "1").await, "1");
}

/// The move `borrow` needs 20 MiB for a while, so only one fits in this game's share.
#[tokio::test]
async fn calls_that_do_not_fit_together_all_succeed() {
    let launch = host(&TestStore::memory(), &tally(&[])).args(["--plugin-total-memory=48MiB"]);
    let engine = launch.start();
    let client = engine.client();
    eventually("a worker has had to give way", async || {
        let calls = [["1", "borrow"], ["2", "borrow"]].map(|it| client.call(explore(TALLY, &it)));
        join_all(calls).await.into_iter().for_each(|outcome| _ = outcome.unwrap());
        engine.log.text().contains("stopped a busy worker")
    })
    .await;
}
