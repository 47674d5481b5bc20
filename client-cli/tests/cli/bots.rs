//! Bots and hints.

use crate::world::World;

#[test]
fn one_person_gets_a_game_and_a_hint() {
    let world = World::new();
    let out = world.spawn("play noughts --vs Strong").feed(b"a1\nhint\nquit\n").ok();
    assert!(out.contains("O (strong bot) plays b2\n"), "{out}");
    assert!(out.contains(", which holds the draw. Next best: "), "{out}");
    assert!(!out.contains("O (strong bot)>") && !out.contains("--seat"), "{out}");
}

#[test]
fn a_script_can_play_its_hints() {
    let world = World::new();
    let (id, _) = world.create("noughts --position XX./OO./...");
    assert!(world.run(&format!("hint {id}")).ok().starts_with("Play c3, which leads to a win."));
    let hint = world.run(&format!("hint {id} --bot casual --json")).json();
    world.run(&format!("move {id} {}", hint["move"].as_str().unwrap())).ok();
    assert_eq!(world.session(&id)["winners"][0], 0);
}

#[test]
fn a_lost_puzzle_is_called_lost() {
    let world = World::new();
    let out = world
        .spawn("play peg --position oo./.../......./......./......./.../...")
        .feed(b"hint\nquit\n");
    assert!(out.ok().contains("The position is lost, but try c7-e7."));
}

#[test]
fn bots_alone_are_watched_and_not_played() {
    let (world, setup) = (World::new(), "noughts --seats 2 --vs strong --vs strong");
    world.run(&format!("play {setup}")).failed(2, "the bots take every seat");
    let out = world.run(&format!("watch {} --after 0", world.create(setup).0)).ok();
    assert_eq!(out.matches(" (strong bot) plays ").count(), 9, "{out}");
}

#[test]
fn bots_that_do_not_fit_are_refused() {
    let world = World::new();
    world.run("play noughts --vs wizard").failed(2, "random, casual, strong");
    world.run("play noughts --vs strong --vs casual").failed(2, "not 3");
    world.run("new noughts --vs strong --invite --seats 2").failed(2, "too few");
}
