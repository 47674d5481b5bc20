//! The commands for scripts, their JSON and their exit codes.

use std::io;

use serde_json::{Value, json};

use crate::process::Process;
use crate::world::World;

#[test]
fn each_failure_has_its_exit_code_and_json() {
    let world = World::new();
    let (id, _) = world.create("noughts");
    world.run(&format!("move {id} b2")).ok();
    for (line, exit_code, code, reason) in [
        ("frobnicate", 2, "INVALID_ARGUMENT", "USAGE"),
        ("games --server a:b", 2, "INVALID_ARGUMENT", "USAGE"),
        ("new pe", 2, "INVALID_ARGUMENT", "USAGE"),
        ("new peg --invite", 2, "INVALID_ARGUMENT", "USAGE"),
        ("new noughts --seats 99999999999", 2, "INVALID_ARGUMENT", "USAGE"),
        ("new pebbles -o radius=4 -o radius=5", 2, "INVALID_ARGUMENT", "USAGE"),
        ("new noughts -o size=4", 2, "INVALID_ARGUMENT", "INVALID_OPTION"),
        ("move ID banana", 2, "INVALID_ARGUMENT", "UNREADABLE_MOVE"),
        ("move ID b2", 3, "FAILED_PRECONDITION", "ILLEGAL_MOVE"),
        ("move ID a1 --seat 0", 3, "FAILED_PRECONDITION", "NOT_YOUR_TURN"),
        ("move ID a1 --expected-version 2", 3, "ABORTED", "STALE_VERSION"),
        ("watch ID --after 99", 3, "OUT_OF_RANGE", "VERSION_AHEAD"),
        ("delete ID", 3, "FAILED_PRECONDITION", "SESSION_NOT_OVER"),
        ("rules chess", 4, "NOT_FOUND", "GAME_NOT_FOUND"),
        ("show nosuchsession", 4, "NOT_FOUND", "SESSION_NOT_FOUND"),
        ("show ID --token wrong", 5, "PERMISSION_DENIED", "BAD_TOKEN"),
        ("show ID --seat 2", 5, "PERMISSION_DENIED", "NO_TOKEN"),
    ] {
        let ended = world.run(&format!("{} --json", line.replace("ID", &id)));
        let error: Value = serde_json::from_str(&ended.err).unwrap();
        let found = json!([ended.code, error["code"], error["reason"], ended.out]);
        assert_eq!(found, json!([exit_code, code, reason, ""]), "{line}");
        assert_ne!(error["message"].as_str().unwrap(), "");
    }
}

#[test]
fn json_has_zero_values_and_plain_numbers() {
    let world = World::new();
    let session = world.session(&world.create("Noughts").0);
    assert_eq!(session["game_id"], "noughts-and-crosses");
    assert!(session["version"].is_u64());
    assert_eq!(session["viewer_seat"], 0);
    assert_eq!(session["public"], false);
    assert_eq!(session["winners"], json!([]));
}

#[test]
fn the_default_seat_is_the_one_to_move() {
    let world = World::new();
    let (id, _) = world.create("noughts --name Ann --name Bob");
    world.run(&format!("move {} b2", &id[..8])).ok();
    let moves = world.run(&format!("moves {}", id[14..].to_uppercase())).ok();
    assert_eq!(moves.lines().count(), 8);
    assert_eq!(world.run(&format!("moves {id} --seat 0")).ok(), "");
    assert!(world.run("list").ok().contains("Bob (O) to move: your turn"));
    assert!(world.run(&format!("resign {id}")).ok().starts_with("Bob (O) resigns."));
}

#[test]
fn a_repeated_move_is_played_once() {
    let world = World::new();
    let (id, _) = world.create("noughts");
    let line = format!("move {id} b2 --request-id first --json");
    let first = world.run(&line).json();
    world.run(&format!("move {id} a1")).ok();
    assert_eq!(world.run(&line).json(), first);
    world.run(&format!("move {id} c3 --request-id first")).failed(2, "request_id");
}

#[test]
fn a_token_works_from_another_account() {
    let world = World::new();
    let created = world.run("new noughts --json").json();
    let [id, seat, owner] =
        [&created["session"]["id"], &created["seat_tokens"][0], &created["owner_token"]]
            .map(|value| value.as_str().unwrap());
    world.run_elsewhere(&format!("show {id}")).failed(5, "token");
    world.run_elsewhere(&format!("move {id} b2 --token {seat}")).ok();
    world.run_elsewhere(&format!("abort {id}")).failed(5, "whoever started");
    world.run_elsewhere(&format!("abort {id} --token {owner}")).ok();

    let head = &world.session(id)["version"];
    assert_eq!(world.run(&format!("watch {id} --after {head}")).ok(), "");
    world.run(&format!("delete {id}")).ok();
    assert!(!world.file_of(id).exists());
    assert!(world.run_elsewhere("list").ok().contains("Gone from"));
}

#[test]
fn public_sessions_are_filtered_paged_and_joined_by_id() {
    let world = World::new();
    let setup = "noughts --public --invite --label club=north";
    let mut wanted = [world.create(setup).0, world.create(setup).0];
    for other in
        ["noughts --public --invite", "noughts --invite --label club=north", "peg --public"]
    {
        world.create(other);
    }
    let list = "list --public --game nou --status waiting --label club=north --page-size 1 --json";
    let first = world.run(list).json();
    let token = first["next_page_token"].as_str().unwrap();
    let second = world.run(&format!("{list} --page-token {token}")).json();
    let mut listed = [&first, &second].map(|page| page["sessions"][0]["id"].as_str().unwrap());
    listed.sort();
    wanted.sort();
    assert_eq!(listed, wanted);

    let joined = world.run_elsewhere(&format!("join {} --no-play --json", wanted[0])).json();
    assert_eq!(joined["seat"], 1);
}

#[test]
fn the_flag_overrides_a_known_server_and_the_environment_does_not() {
    let (world, other) = (World::new(), World::new());
    let (id, invite) = world.create("noughts --invite");
    let mut show = world.command(&format!("show {id}"));
    Process::spawn(show.env("PARLOR_SERVER", &other.address)).end().ok();

    let misdirected = invite.replace(&world.address, &other.address);
    world.run_elsewhere(&format!("join {misdirected} --no-play")).failed(4, "session");
    other.run(&format!("join {misdirected} --no-play --server http://{}", world.address)).ok();
    assert_eq!(other.session(&id)["viewer_seat"], 1);
}

#[test]
fn text_cannot_steer_the_terminal() {
    let world = World::new();
    world.run("rules \u{1b}[2J\u{202e}chess").failed(4, "\"[2Jchess\"");
    world.run("rules \u{202e}chess --json").failed(4, "\\u202echess");
}

#[test]
fn a_closed_output_ends_quietly() {
    let world = World::new();
    let (_, writer) = io::pipe().unwrap();
    let output = world.command("rules backgammon").stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}
