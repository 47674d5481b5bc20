//! `bench`. These tests count, and never judge speed.

use parlor_proto::v1::{Detail, SubmitMoveRequest, WatchSessionRequest};
use prost::Message;
use serde_json::Value;
use tonic::Status;

use crate::old_engines::behind_proxy;
use crate::world::World;

const DRAW: &str = "b2,a1,c1,a3,a2,c2,b1,b3,c3";

/// Each stored session's version, and whether it has finished.
fn stored(world: &World) -> Vec<(u64, bool)> {
    let mut sessions = Vec::new();
    let mut page = world.run("list --tenant --json").json();
    loop {
        let summary = |it: &Value| {
            (it["version"].as_u64().unwrap(), it["status"] == "SESSION_STATUS_FINISHED")
        };
        sessions.extend(page["sessions"].as_array().unwrap().iter().map(summary));
        match page["next_page_token"].as_str().unwrap() {
            "" => return sessions,
            token => page = world.run(&format!("list --tenant --json --page-token {token}")).json(),
        }
    }
}

#[test]
fn every_move_counted_is_a_move_stored() {
    for transport in ["unary", "stream"] {
        let world = World::keyed();
        let setup = format!("--transport {transport} --sessions 3 --spectators 2 --moves {DRAW}");
        let line = format!("bench --game noughts --json --seconds 0.7 --warm-up 0.2 {setup}");
        let report = world.run(&line).json();

        // Two events open a session, and two more close it.
        let sessions = stored(&world);
        let moves = sessions.iter().map(|&(version, ended)| version - if ended { 4 } else { 2 });
        assert_eq!(report["moves"], moves.sum::<u64>(), "{report}");
        assert_eq!(report["sessions_created"], sessions.len());
        assert!(sessions.iter().all(|&(version, ended)| ended == (version == 13)));
        assert_eq!(report["connections"], if transport == "unary" { 12 } else { 3 });
        let figure = |name: &str| report[name].as_f64().unwrap();
        assert!(0.0 < figure("p50_ms") && figure("p50_ms") <= figure("p99_ms"), "{report}");
        assert!(figure("moves_per_second") * 0.7 <= figure("moves") + 0.001, "{report}");
    }
}

#[test]
fn random_moves_play_any_game() {
    let world = World::new();
    for setup in ["backgammon --transport stream", "pebbles --connections 1", "peg"] {
        let line = format!("bench --json --sessions 2 --seconds 0.3 --warm-up 0 --game {setup}");
        assert!(world.run(&line).json()["moves"].as_u64().unwrap() >= 2, "{setup}");
    }
}

/// Refuses a move or a watch that asks for another detail.
fn only<const DETAIL: i32>(method: &str, request: &[u8]) -> Result<Vec<u8>, Status> {
    let detail = match method {
        "SubmitMove" => SubmitMoveRequest::decode(request).unwrap().detail,
        "WatchSession" => WatchSessionRequest::decode(request).unwrap().detail,
        _ => DETAIL,
    };
    if detail == DETAIL { Ok(request.into()) } else { Err(Status::invalid_argument("its detail")) }
}

#[test]
fn moves_and_watches_ask_for_changes_unless_told_otherwise() {
    let line = "bench --game noughts --games 2 --json --sessions 1 --seconds 0.2 --warm-up 0";
    let world = behind_proxy(World::new(), only::<{ Detail::Changes as i32 }>);
    assert_eq!(world.run(line).json()["detail"], "changes");
    world.run(&format!("{line} --detail some")).failed(2, "changes, full");

    let world = behind_proxy(World::new(), only::<{ Detail::Full as i32 }>);
    assert_eq!(world.run(&format!("{line} --detail full")).json()["detail"], "full");
    world.run(&format!("{line} --detail changes")).failed(2, "its detail");
}

#[test]
fn sessions_get_the_options_and_the_match() {
    let world = World::keyed();
    let line = "bench --game noughts --games 3 --sessions 1 --seconds 0.1 --idle";
    world.run(&format!("{line} --option size=4")).failed(2, "size");
    world.run(&format!("{line} --json")).json();
    let page = world.run("list --tenant --json").json();
    let shown = world.run(&format!("show --json {}", page["sessions"][0]["id"].as_str().unwrap()));
    assert!(shown.json().to_string().contains(r#""match":{"games":3}"#));
}

#[test]
fn a_rate_holds_moves_back_and_counts_the_wait_of_late_ones() {
    let world = World::new();
    let run = |rate: u32| {
        let setup = "--game noughts --transport stream --sessions 2 --seconds 0.5 --warm-up 0";
        world.run(&format!("bench --json {setup} --rate {rate}")).json()
    };
    assert!((1..=8).contains(&run(4)["moves"].as_u64().unwrap()));
    // Every move is due at once, so the last has waited for nearly the whole run.
    assert!(run(1_000_000_000)["max_ms"].as_f64().unwrap() > 250.0);
}

#[test]
fn idle_sessions_are_opened_and_held() {
    let world = World::keyed();
    let mut idle = world.spawn("bench --game noughts --idle --sessions 600 --transport stream");
    idle.out.until("All open: 600 sessions, 1200 watchers, 4 connections.\n");
    assert_eq!(stored(&world), [(2, false); 600]);
    let brief = world.run("bench --game noughts --idle --sessions 2 --seconds 0.1 --json");
    assert_eq!(brief.json()["watchers"], 4);
}

#[test]
fn a_lost_engine_ends_the_run_as_unreachable() {
    for transport in ["unary", "stream"] {
        let mut world = World::new();
        let mut idle = world.spawn(&format!("bench --game noughts --idle --transport {transport}"));
        idle.out.until("All open");
        world.kill_engine();
        idle.end().failed(6, "is lost");
    }
}

#[test]
fn a_refusal_ends_the_run_with_its_reason() {
    let world = World::new();
    for transport in ["unary", "stream"] {
        let line =
            format!("bench --game noughts --sessions 1 --moves b2,b2 --transport {transport}");
        world.run(&line).failed(3, "b2");
    }
}
