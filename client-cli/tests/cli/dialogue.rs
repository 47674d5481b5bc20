//! The line mode, through pipes and terminals.

use crate::process::Process;
use crate::world::World;

#[test]
fn the_winner_is_not_prompted_after_the_last_move() {
    let world = World::new();
    let mut play = world.spawn("play noughts --name Ann --name Bob");
    play.enter("a1\nb1\na2\nb2\na3");
    let out = play.end().ok();
    assert!(out.contains("Bob (O)> b2\nBob (O) plays b2\n"), "{out}");
    let (_, ending) = out.split_once("Ann (X) plays a3\n").unwrap();
    assert!(!ending.contains('>'), "{ending}");
    assert!(ending.lines().last().unwrap().starts_with("Game over: Ann (X) wins"), "{ending}");
}

#[test]
fn a_wrong_move_gets_its_reason_and_another_try() {
    let ended = World::new().spawn("play noughts").feed(b"b2\nb2\nz9\na1\nquit\n");
    let reasons: Vec<_> = ended.err.lines().collect();
    assert!(reasons.len() == 2 && reasons[0].contains("b2"), "{ended:?}");
    assert!(ended.ok().contains("O> b2\nO> z9\nO> a1\nO plays a1\n"));
}

#[test]
fn a_player_who_cannot_move_passes_without_a_prompt() {
    let world = World::new();
    let mut command = world.command("play pebbles --position");
    let out = Process::spawn(command.arg("d4 a1:0/1 w 0 5 0")).feed(b"g7\nquit\n").ok();
    assert_eq!(out.matches("White cannot move, and must pass.\nWhite plays pass\n").count(), 2);
    assert!(out.contains("Black plays g7") && !out.contains("White>"), "{out}");
}

#[test]
fn words_work_at_the_prompt() {
    let world = World::new();
    let mut play = world.spawn("play noughts");
    for (word, answer) in [
        ("HELP", "quit "),
        ("moves", "a1, "),
        ("rules", "A move names a square"),
        ("board", "3"),
        ("resign", "X resigns."),
    ] {
        play.out.until("X> ");
        play.enter(word);
        play.out.until(answer);
    }
    assert!(play.end().ok().contains("O wins"));
}

#[test]
fn a_terminal_confirms_a_resignation_and_forgives_a_stray_key() {
    let world = World::new();
    let mut play = Process::at_terminal(&mut world.command("play noughts"));
    play.enter("resign\nn\n\u{1b}[A\nb2\nresign\ny");
    let out = play.end().ok();
    assert!(out.contains("Resign as X? [y/N] n\n") && out.contains("O resigns."), "{out}");
}

#[test]
fn a_terminal_keeps_a_move_typed_out_of_turn() {
    let world = World::new();
    let (id, _) = world.create("noughts");
    let mut second = Process::at_terminal(&mut world.command("resume --seat 1"));
    second.enter("c3\n\na1");
    for notice in ["Kept", "Dropped", "Kept"] {
        second.out.until(notice);
    }
    world.run(&format!("move {id} b2")).ok();
    second.out.until("O plays a1\n");
    second.enter("quit");
    assert!(second.end().ok().ends_with(&format!("parlor resume {id} --seat 1\n")));
}

#[test]
fn an_ending_is_noticed_at_the_prompt() {
    let world = World::new();
    for (ending, news) in [("resign --seat 1", "X wins"), ("abort --reason rain", "off: rain")] {
        let (id, _) = world.create("noughts");
        let mut play = world.spawn("resume --seat 0");
        play.out.until("X> ");
        world.run(&format!("{ending} {id}")).ok();
        let out = play.end().ok();
        assert!(out.contains(news) && out.matches("X> ").count() == 1, "{out}");
    }
}

#[test]
fn input_that_ends_or_is_not_text_leaves_the_session_resumable() {
    let world = World::new();
    world.spawn("play noughts").feed(b"a1\n\nb1").failed(7, "To carry on: parlor resume ");
    world.spawn("resume").feed(b"a2\n\xff\x00\n").failed(2, "line 2 of the input is not");
    let from_windows = "\u{feff}# the end\r\n B2 \r\n\r\na3".encode_utf16();
    let bytes: Vec<u8> = from_windows.flat_map(u16::to_le_bytes).collect();
    assert!(world.spawn("resume").feed(&bytes).ok().contains("X wins"));
    world.run("resume").failed(4, "no unfinished session");
}

#[test]
fn two_terminals_of_one_account_each_play_their_own_seat() {
    let world = World::new();
    let mut ann = world.spawn("play noughts --invite --name Ann");
    ann.enter("a1\na2");
    ann.out.until("parlor join ");
    let join = format!("join {} --name Bob", ann.out.until("\n"));
    assert!(!world.spawn(&join).feed(b"b1\nquit").ok().contains("Ann (X)>"));
    assert_eq!(ann.out.until("Ann (X)>").matches("Waiting for").count(), 1);
    ann.kill();

    let choice = world.run("resume");
    choice.failed(2, "--seat 0    for Ann (X)");
    choice.failed(2, "--seat 1    for Bob (O)");
    world.run(&join).failed(5, "You have a seat there already");
    let mut ann = world.spawn("resume --seat 0");
    ann.enter("a3");
    ann.out.until("Bob (O) to move.");
    assert!(world.spawn("resume --seat 1").feed(b"b2").ok().contains("Ann (X) wins"));
    assert!(!ann.end().ok().contains("Bob (O)>"));
}
