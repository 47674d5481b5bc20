//! Cards, inputs, notices, pictures and choices that are never the default.

use super::terminal::{LEFT, Terminal};
use super::world_with;

const PARTY: &str = "engine/tests/service/party_scene.c";

#[test]
fn a_move_is_typed_into_fields_within_their_limits() {
    let world = world_with(PARTY);
    let mut terminal = Terminal::open(&world, "play party -o talk=true -o wait=turns");
    terminal.shows("Round 1").shows("Q♠").click("Word:").enter("").shows("Word takes 1 to 8");
    terminal.enter("resign").enter("0").shows("Times takes a whole number from 1 to 9");
    terminal.press("\x7f").enter("3").shows("say resign x3");
    terminal
        .shows("Word: _")
        .press("\t")
        .enter("李 <e\u{301}>")
        .enter("1")
        .shows("say 李 <e\u{301}> x1");
}

#[test]
fn enter_alone_never_plays_a_choice_that_is_never_the_default() {
    let world = world_with(PARTY);
    let mut terminal = Terminal::with(&world, "play party -o wait=turns", &[("LC_ALL", "C")]);
    terminal.shows("QS").shows(">  Pass  <").enter("").shows("pass");
    terminal.shows(">  Pass  <").press(LEFT).shows("> Hurry  <").enter("").shows("Round 2");
}

#[test]
fn an_svg_picture_holds_the_games_own() {
    let world = world_with(PARTY);
    let (id, _) = world.create("party");
    let picture = world.run(&format!("show {id} --svg --seat 0")).ok();
    for part in ["href=\"data:image/svg+xml;base64,", "<title>queen of spades</title>", "Round 1"] {
        assert!(picture.contains(part), "{part}: {picture}");
    }
}
