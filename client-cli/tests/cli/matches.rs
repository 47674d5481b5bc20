//! Matches and clocks.

use serde_json::json;

use crate::process::Process;
use crate::world::World;

#[test]
fn a_match_shows_each_game_and_the_score() {
    let world = World::new();
    let play = world.spawn("play noughts --best-of 3 --name Ann --name Bob");
    let out = play.feed(b"a1\nb1\na2\nb2\na3\ndraw\naccept\nresign match\n").ok();
    let mut rest = &out[..];
    for news in [
        "Best of 3, game 1. Score: Ann (X) 0, Bob (O) 0.",
        "Game 1: Ann (X) wins",
        "Game 2 begins.",
        "Best of 3, game 2. Score: Ann (X) 1, Bob (O) 0.",
        "Game 2: a draw (agreement).",
        " resigns the match.",
        "Match over: won by ",
    ] {
        rest = rest.split_once(news).unwrap_or_else(|| panic!("no {news:?} in\n{out}")).1;
    }
}

#[test]
fn a_script_resigns_one_game_or_the_match() {
    let world = World::new();
    let (id, _) = world.create("backgammon --points 21");
    assert!(
        world.run(&format!("resign {id} --seat 0")).ok().contains("Match to 21 points, game 2.")
    );
    let ended = world.run(&format!("resign {id} --seat 1 --match --json")).json();
    assert_eq!(ended["session"]["winners"], json!([0]));
    assert_eq!(ended["session"]["status"], "SESSION_STATUS_FINISHED");
}

#[test]
fn formats_and_clocks_reach_the_engine() {
    let world = World::new();
    let (id, _) = world.create("noughts --games 2 --clock 2h+3s,delay=12s,1d/move");
    let session = world.session(&id);
    assert_eq!(session["match"], json!({ "games": 2 }));
    let clock =
        json!({ "initial": "7200s", "increment": "3s", "delay": "12s", "per_move": "86400s" });
    assert_eq!(session["clock"], clock);
    let shown = world.run(&format!("show {id}")).ok();
    assert!(
        shown.contains("Match of 2 games, game 1.") && shown.contains(", O 2:00:00."),
        "{shown}"
    );

    world.run("new noughts --best-of 3 --points 3").failed(2, "cannot be used with");
    world.run("new noughts --clock 5+3").failed(2, "needs a number and a unit");
    world.run("new noughts --clock 0s").failed(2, "clock needs");
}

#[test]
fn a_flag_falls_at_the_prompt() {
    let world = World::new();
    let play = Process::at_terminal(&mut world.command("play noughts --clock 300ms/move"));
    let out = play.end().ok();
    assert!(out.contains("X runs out of time.\n") && out.contains("Game over: O wins"), "{out}");
}
