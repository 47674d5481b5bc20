//! The fields and the escaping of the engine's log.

use std::fs::File;
use std::io::{BufRead, BufReader};

use parlor_proto::v1::play_call::Call;
use rustix::fs::{Mode, OFlags};
use rustix::pty;
use serde_json::Value;

use crate::operator::*;
use crate::support::*;

const TRACE: &str = "4bf92f3577b34da6a3ce929d0e0e4736";

#[tokio::test]
async fn json_lines_within_a_call_carry_its_method_session_and_trace() {
    let mut engine = launch().args(["--log-format", "JSON", "--log", "debug"]).start();
    let table = engine.client().start(NOUGHTS).await;
    let traced = |trace: &str| {
        engine.client().with_header("traceparent", &format!("00-{trace}-00f067aa0ba902b7-01"))
    };
    traced(TRACE).submit(table.submit(1, "a1")).await.unwrap_err();
    for malformed in ["0".repeat(32), "\"".repeat(32), "ab".into()] {
        cheap_call(&traced(&malformed)).await.unwrap();
    }
    engine.kill();

    let log = engine.log.whole();
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(
        lines
            .iter()
            .all(|line| ["time", "level", "message"].iter().all(|key| line[key].is_string()))
    );
    let traced: Vec<_> = lines.iter().filter(|line| !line["trace_id"].is_null()).collect();
    assert!(traced.iter().all(|line| line["trace_id"] == TRACE && line["method"] == "SubmitMove"));
    assert!(traced.iter().all(|line| line["session"] == table.id));
    assert_eq!(traced[0]["reason"], "NOT_YOUR_TURN");
    assert_eq!(traced[1]["code"], "FAILED_PRECONDITION");
}

#[tokio::test]
async fn a_filter_for_one_module_keeps_the_fields_of_the_call() {
    let filter = "parlor_engine::commands=info,parlor_engine::api=debug";
    let engine = launch().args(["--log", filter]).start();
    let table = engine.client().start(NOUGHTS).await;
    engine.client().submit(table.submit(1, "a1")).await.unwrap_err();
    let line = engine.log.wait_for("refused a call");
    assert!(line.contains(&format!("method=SubmitMove session={}", table.id)), "{line}");
}

#[test]
fn no_text_can_break_a_line_or_reach_the_terminal() {
    let hostile = "sqlite:a\nERROR \u{1b}[2J.db";
    let engine = launch().args(["--store", hostile]).start();
    assert!(engine.log.wait_for("listening on").contains(r"a\nERROR \u{1b}[2J.db"));
}

#[tokio::test]
async fn the_lines_of_each_call_on_a_play_stream_name_its_own_session() {
    let engine = launch().args(["--log", "debug"]).start();
    let client =
        engine.client().with_header("traceparent", &format!("00-{TRACE}-00f067aa0ba902b7-01"));
    let (first, second) = (client.start(NOUGHTS).await, client.start(NOUGHTS).await);
    let calls = [Call::Move(first.submit(1, "a1")), Call::Watch(second.watch("wrong", None))];
    let calls = calls.map(|call| pb::PlayCall { tag: 0, call: Some(call) }).into();
    let request = client.request(futures_util::stream::iter([pb::PlayRequest { calls }]));
    let _replies = client.sessions().play(request).await.unwrap();
    for (reason, table) in [("NOT_YOUR_TURN", first), ("BAD_TOKEN", second)] {
        let line = engine.log.wait_for(reason);
        let fields = ["method=Play", TRACE, &format!("session={}", table.id)];
        assert!(fields.iter().all(|field| line.contains(field)), "{line}");
    }
}

#[test]
fn an_empty_no_color_leaves_a_terminal_in_colour() {
    for (value, has_colour) in [("", true), ("1", false)] {
        let terminal = pty::openpt(pty::OpenptFlags::RDWR | pty::OpenptFlags::NOCTTY).unwrap();
        pty::grantpt(&terminal).and_then(|()| pty::unlockpt(&terminal)).unwrap();
        let name = pty::ptsname(&terminal, Vec::new()).unwrap();
        let screen =
            rustix::fs::open(&name, OFlags::WRONLY | OFlags::NOCTTY, Mode::empty()).unwrap();
        let launch = launch().env("NO_COLOR", value);
        let mut engine = launch.command().stderr(screen).spawn().unwrap();
        let (mut terminal, mut line) = (BufReader::new(File::from(terminal)), String::new());
        terminal.read_line(&mut line).unwrap();
        engine.kill().and_then(|()| engine.wait()).unwrap();
        assert_eq!(line.contains('\u{1b}'), has_colour, "{line}");
    }
}
