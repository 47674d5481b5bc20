//! Playing an ended session again.

use std::fs;

use serde_json::Value;

use crate::process::Process;
use crate::world::World;

fn finished(world: &World, setup: &str) -> String {
    let id = world.create_for_two(setup);
    world.run(&format!("resign {id}")).ok();
    id
}

#[test]
fn scripts_ask_and_accept_and_the_seats_rotate() {
    let world = World::new();
    let id = finished(&world, "noughts --no-hints");
    world.run(&format!("rematch {id} --decline")).failed(3, "nobody has asked");
    let asked = world.run(&format!("rematch {id} --no-play --json")).json();
    let next = asked["session"]["id"].as_str().unwrap();
    assert_eq!(asked["seats"][0], 1);
    assert!(
        world.run_elsewhere(&format!("show {id}")).ok().ends_with("Ann (X) asks for a rematch.\n")
    );
    assert!(world.run_elsewhere("list").ok().contains("you are asked for a rematch"));
    for _repeat in 0..2 {
        assert_eq!(world.run_elsewhere(&format!("rematch {id} --no-play")).ok().trim(), next);
    }
    world.run_elsewhere(&format!("move {next} b2")).ok();
    world.run(&format!("hint {next}")).failed(3, "hints");
    let link = world.run(&format!("share {next}")).ok();
    assert!(world.run_elsewhere(&format!("show {link}")).ok().contains("Ann (O) to move"));
    world.run(&format!("rematch {next}")).failed(3, "has ended");
    world.run(&format!("abort {next}")).ok();
}

#[test]
fn a_declined_rematch_ends_the_wait() {
    let world = World::new();
    let id = finished(&world, "noughts");
    let mut ann = world.spawn(&format!("rematch {id}"));
    ann.out.until("Waiting for Bob (X) to accept the rematch.");
    world.run_elsewhere(&format!("rematch {id} --decline")).ok();
    assert!(ann.end().ok().ends_with("The rematch was declined.\n"));
    world.run(&format!("rematch {id}")).failed(3, "called off (declined)");
}

#[test]
fn one_keyboard_gets_all_its_seats_again() {
    let world = World::new();
    let (id, _) = world.create("backgammon");
    world.run(&format!("resign {id}")).ok();
    world.spawn(&format!("rematch {id}")).feed(b"quit\n").ok();
    let out = world.spawn("resume").feed(b"resign\n").ok();
    assert!(
        out.contains("You play White and Black") && out.contains("The dice checked out"),
        "{out}"
    );
}

#[test]
fn a_rematch_whose_answer_was_never_saved_is_recovered() {
    let world = World::new();
    let id = finished(&world, "noughts");
    let next = world.run(&format!("rematch {id} --no-play")).ok().trim().to_owned();
    world.run_elsewhere(&format!("rematch {id} --no-play")).ok();
    world.run_elsewhere(&format!("move {next} b2")).ok();

    // These are the files as a crash just after the call leaves them.
    let mut old = world.record_of(&id);
    old["rematch_claims"]["0"]["is_pending"] = Value::Bool(true);
    fs::write(world.file_of(&id), old.to_string()).unwrap();
    fs::remove_file(world.file_of(&next)).unwrap();
    let mut ann = world.spawn("resume");
    ann.enter("a1");
    ann.out.until("Ann (O) plays a1");
}

#[test]
fn a_rematch_is_saved_before_it_is_asked_for() {
    let mut world = World::new();
    let id = finished(&world, "noughts");
    world.kill_engine();
    world.run(&format!("rematch {id} --timeout 100ms")).failed(6, "");
    assert_eq!(world.record_of(&id)["rematch_claims"]["0"]["is_pending"], true);
}

#[test]
fn the_line_mode_ends_with_its_session_and_says_how_to_play_again() {
    let world = World::new();
    let id = world.create_for_two("noughts");
    let mut ann = Process::on_screen(world.command("resume --plain"));
    ann.enter("resign\ny");
    ann.out.until(&format!("To play again: parlor rematch {id}"));
    ann.end().ok();
}

#[test]
fn the_line_mode_offers_a_rematch_to_a_player_who_stays() {
    let world = World::new();
    world.create_for_two("noughts");
    let mut ann = Process::on_screen(world.command("resume --plain --stay"));
    let mut bob = Process::on_screen(world.command_elsewhere("resume --plain --stay"));
    bob.out.until("You play Bob (O)");
    ann.enter("resign\ny");
    ann.out.until("Rematch? [y/N] ");
    ann.enter("y");
    bob.out.until("Ann (X) asks for a rematch.");
    bob.enter("y");
    bob.out.until("Bob (X)> ");
    bob.enter("resign\ny");
    bob.out.until("Rematch? [y/N] ");
    bob.enter("y");
    ann.out.until("Bob (X) asks for a rematch.");
    ann.enter("n");
    ann.end().ok();
    assert!(bob.end().ok().contains("The rematch was declined."));
}
