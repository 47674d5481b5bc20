//! What a session forbids.

use serde_json::json;

use crate::world::World;

#[test]
fn what_is_forbidden_is_announced_refused_and_left_out_of_the_help() {
    let world = World::new();
    let play = world.spawn("play noughts --no-hints --no-offers takeback,concede --first-move 1h");
    let ended = play.feed(b"help\nhint\nb2\ntakeback\nquit\n");
    assert_eq!(ended.err.lines().count(), 2, "{ended:?}");
    let out = ended.ok();
    for words in [
        "Not allowed: hints, takebacks, concessions.\nEach player has 1:00:00 for their first move.",
        "X must move within ",
        "O must move within ",
        "offer a draw",
    ] {
        assert!(out.contains(words), "no {words:?} in\n{out}");
    }
    assert!(!out.contains("strong bot") && !out.contains("undo"), "{out}");
}

#[test]
fn a_missed_first_move_calls_the_session_off() {
    let out = World::new().spawn("play noughts --first-move 1s").end().ok();
    assert!(out.contains("called off: no first move from seat 0"), "{out}");
}

#[test]
fn a_public_table_can_be_kept_for_the_invited() {
    let world = World::new();
    world.run("new noughts --invite --invite-only").failed(2, "--public");
    let (id, invite) = world.create("noughts --invite --public --invite-only");
    assert_eq!(world.session(&id)["policy"]["invite_only"], json!(true));
    world.run_elsewhere(&format!("join {id} --no-play")).failed(3, "invite");
    world.run_elsewhere(&format!("join {invite} --no-play")).ok();
}
