//! `DETAIL_CHANGES`: merging the changes always gives the whole session.

mod cases;
mod coverage;
mod random_session;
mod random_settings;
mod test_engine;
mod watch_pair;

use std::env;
use std::process::Command;

use coverage::Coverage;
use random_session::RandomSession;
use serde_json::json;
use test_engine::TestEngine;

use crate::manual::{blocks, page};
use crate::support::*;

/// The engine's dice have no seed that a test can set. So after `TEST_SEEDS` sessions, it goes on
/// until it has met every case.
#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn merged_changes_are_the_whole_session_for_every_viewer_from_any_version() {
    let (engine, mut coverage) = (TestEngine::start().await, Coverage::default());
    let seeds = env::var("TEST_SEEDS").map_or(7, |it| it.parse().unwrap());
    for seed in 0.. {
        let missing = coverage.missing();
        if seed >= seeds && missing.is_empty() {
            break;
        }
        assert!(seed < seeds + 200, "no session had {missing:?}");
        println!("seed {seed}, which starts without {missing:?}");
        let mut session = RandomSession::create(&engine, seed, &mut coverage).await;
        session.watch_as_every_viewer().await;
        session.play().await;
        session.check_replays().await;
        session.check_retries().await;
    }
}

const COMPARE_IN_PYTHON: &str = r#"
import sys
engine, *requests = sys.argv[1:]
for request in requests:
    lines = urlopen(f"{engine}/parlor.v1.SessionService/WatchSession", request.encode())
    whole = [json.loads(line)["session"] for line in lines]
    assert len(whole) > 1 and list(watch(engine, json.loads(request))) == whole, request
"#;

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
#[ignore = "needs python3"]
async fn the_manuals_function_merges_them_too() {
    let (engine, mut coverage) = (TestEngine::start().await, Coverage::default());
    let script = blocks(&page("docs/backend/changes.md"), "python").collect::<String>();
    let mut python = Command::new("python3");
    python.env("no_proxy", "*").args(["-c", &(script + COMPARE_IN_PYTHON)]);
    python.arg(format!("http://{}", engine.timed.address()));
    for seed in 0..4 {
        let mut session = RandomSession::create(&engine, seed, &mut coverage).await;
        session.play().await;
        let Table { id, tokens, owner, .. } = &session.table;
        let token = tokens.iter().find(|token| !token.is_empty()).unwrap_or(owner);
        let request =
            json!({ "sessionId": id, "seatToken": token, "afterVersion": 0, "includeScene": true });
        python.arg(request.to_string());
    }
    let output = tokio::task::spawn_blocking(move || python.output()).await.unwrap().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
