//! The bounds on bots hold under load, and neither a tenant nor a faulty game delays the others.

use std::fs;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use parlor_proto::v1::match_format::Format;

use crate::builds::{TALLY, tally};
use crate::hints::hint_at;
use crate::support::*;
use crate::{PEBBLES, next_move, wait_until_finished, with_bots};

/// With `bot_threads=1`.
const MAX_SEARCHES: usize = 8;

fn timed(per_move: Duration, request: pb::CreateSessionRequest) -> pb::CreateSessionRequest {
    let clock = pb::ClockSettings { per_move: per_move.try_into().ok(), ..Default::default() };
    pb::CreateSessionRequest { clock: Some(clock), ..request }
}

/// An engine with one thread for bots and a game whose search hangs, and two tenants' clients.
fn start_with_hanging_game() -> (Process, [Client; 2]) {
    let launch = TestStore::memory().launch();
    let keys = ["one", "two"].map(|tenant| {
        let made = launch.command().args(["keys", "create", tenant, "--api-keys=keys"]).output();
        format!("Bearer {}", String::from_utf8(made.unwrap().stdout).unwrap().trim())
    });
    let flags = ["--api-keys=keys", "--bot-threads=1", "--plugins=plugins", "--plugin-timeout=1h"];
    let engine =
        launch.file("plugins/tally.so", tally(&["-DON_ADVICE=spin()"])).args(flags).start();
    let clients = keys.map(|key| engine.client().with_header("authorization", &key));
    (engine, clients)
}

fn count_bot_threads(engine: &Process) -> usize {
    let threads = fs::read_dir(format!("/proc/{}/task", engine.pid())).unwrap().flatten();
    let names = threads.filter_map(|thread| fs::read_to_string(thread.path().join("comm")).ok());
    names.filter(|name| name.trim() == "bot").count()
}

#[tokio::test]
async fn a_crowd_of_timed_bots_gets_no_more_threads() {
    let engine = TestStore::memory().launch().args(["--bot-threads=1"]).start();
    let client = engine.client();
    let request = timed(Duration::from_secs(1), with_bots(PEBBLES, &["strong", "strong"]));
    for table in join_all((0..60).map(|_| client.create(request.clone()))).await {
        let has_gone_on =
            async || client.get(&table, &table.owner).await.version > table.created.version;
        eventually("the bot has moved, or run out of time", has_gone_on).await;
    }
    let threads = count_bot_threads(&engine);
    assert!(threads <= MAX_SEARCHES, "{threads}");
}

#[tokio::test]
async fn timed_bots_make_no_more_moves_than_the_stated_rate() {
    let (engine, began) = (TestStore::memory().launch().start(), Instant::now());
    let client = engine.client();
    let r#match = Some(pb::MatchFormat { format: Some(Format::Games(100)) });
    let request = pb::CreateSessionRequest { r#match, ..with_bots(NOUGHTS, &["random", "random"]) };
    let (request, mut tables) = (timed(Duration::from_secs(1), request), Vec::new());
    for _ in 0..20 {
        tables.extend(join_all((0..50).map(|_| client.create(request.clone()))).await);
    }
    let last = tables.last().unwrap();
    eventually("the last match has gone on for a while, or is over", async || {
        let session = client.get(last, &last.owner).await;
        session.version > last.created.version + 6 || !session.winners.is_empty()
    })
    .await;

    let mut moves = 0;
    for table in &tables {
        let session = client.get(table, &table.owner).await;
        // Each game adds two events besides its moves, and a loss on time adds one more.
        let others = 2 * session.results.len() + session.winners.len();
        moves += (session.version - table.created.version).saturating_sub(others as u64);
    }
    let elapsed = began.elapsed();
    assert!(moves as f64 <= 500.0 * elapsed.as_secs_f64(), "{moves} in {elapsed:?}");
}

#[tokio::test]
async fn a_search_that_hangs_delays_only_its_own_game() {
    let (_engine, [one, two]) = start_with_hanging_game();
    for bots in [["strong", "strong"], ["strong", "strong"], ["strong", ""], ["strong", ""]] {
        one.create(with_bots(TALLY, &bots)).await;
    }
    let hanging_hint = one.call(hint_at(TALLY, ""));
    let others = async {
        for client in [&two, &one] {
            next_move(client, &client.create(with_bots(NOUGHTS, &["strong", ""])).await, 0).await;
            let bots_only = client.create(with_bots(NOUGHTS, &["casual", "casual"])).await;
            wait_until_finished(client, &bots_only).await;
            client.call(hint_at(NOUGHTS, "")).await.unwrap();
        }
    };
    tokio::select! {
        outcome = hanging_hint => panic!("{outcome:?}"),
        () = others => {}
    }
}

#[tokio::test]
async fn a_bot_whose_search_hangs_moves_before_its_clock_runs_out() {
    let (engine, [client, _]) = start_with_hanging_game();
    let table =
        client.create(timed(Duration::from_secs(4), with_bots(TALLY, &["strong", ""]))).await;
    let mut watch = client.watch(&table, &table.owner, Some(table.created.version)).await;
    let event = watch.next().await.event.unwrap().kind.unwrap();
    assert!(matches!(event, pb::event::Kind::Moved(_)), "{event:?}");
    engine.log.wait_for("did not get a search's result in time");
}
