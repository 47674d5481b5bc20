//! Draws, takebacks and concessions.

use crate::process::Process;
use crate::world::World;

#[test]
fn one_keyboard_offers_and_answers() {
    let lines =
        b"accept\nb2\ntakeback\naccept\na1\ndraw\ndecline\nb2\ndraw\nc3\nb1\ndraw\naccept\n";
    let ended = World::new().spawn("play noughts").feed(lines);
    assert!(
        ended.err.starts_with("no offer is open") && ended.err.lines().count() == 1,
        "{ended:?}"
    );
    let out = ended.ok();
    for dialogue in [
        "O> takeback\nX asks to take a move back.\nO, accept or decline> accept\nO accepts.\nThe move is taken back.\n",
        "O offers a draw.\nX, accept or decline> decline\nX declines: the offer is off.\nO> b2\n",
        "X offers a draw.\nO, accept or decline> c3\nX plays c3\n",
        "O, accept or decline> b1\nO plays b1\n",
        "Game over: a draw (agreement).",
    ] {
        assert!(out.contains(dialogue), "no {dialogue:?} in\n{out}");
    }
}

#[test]
fn an_offer_is_announced_whoevers_turn_it_is() {
    let world = World::new();
    for start in [Process::spawn, Process::at_terminal] {
        for (ours, theirs, question) in [(0, 1, "O offers a draw.\n"), (1, 0, "X offers a draw.\n")]
        {
            let (id, _) = world.create("noughts");
            let mut play = start(&mut world.command(&format!("resume {id} --seat {ours}")));
            play.out.until("Type help");
            world.run(&format!("offer {id} draw --seat {theirs}")).ok();
            play.out.until(question);
            play.out.until("accept or decline> ");
            play.enter("Accept");
            assert!(play.end().ok().contains("a draw (agreement)"));
        }
    }
}

#[test]
fn a_piped_move_outlasts_an_offer_made_out_of_its_turn() {
    let world = World::new();
    let (id, _) = world.create("noughts");
    world.run(&format!("offer {id} draw")).ok();
    let mut play = world.spawn("resume --seat 1");
    play.enter("a1\nquit");
    assert!(play.out.until("Kept for your turn.").contains("X offers a draw."));
    world.run(&format!("move {id} b2")).ok();
    play.out.until("O plays a1");
}

#[test]
fn a_script_concedes_at_a_value() {
    let world = World::new();
    let (id, _) = world.create("backgammon --points 7 --name Ann --name Bob");
    let run = |line: &str| world.run(&line.replace("ID", &id));
    run("accept ID").failed(3, "no offer is open");
    run("offer ID draw gammon").failed(2, "only a concession");
    run("offer ID concede gamon").failed(3, "gammon");
    assert!(run("offer ID concede --seat 0").ok().contains("offers to concede 1 point (single)"));
    assert!(run("decline ID").ok().starts_with("Bob"));
    run("offer ID concede Gammon --seat 0").ok();
    assert!(run("show ID").ok().contains("offers to concede 2 points (gammon)"));
    run("accept ID --offer-version 1").failed(3, "the open offer has version");
    assert_eq!(run("accept ID --json").json()["session"]["seats"][1]["score"], 2);

    let out = world.spawn("resume").feed(b"concede backgammon\nquit\n").ok();
    assert!(out.contains("offers to concede 3 points (backgammon)"), "{out}");
}
