//! Sizes, character sets and hostile names.

use vt100::Color;

use super::OPENING;
use super::terminal::{DOWN, Terminal, text_of};
use crate::world::World;

#[test]
fn the_c_locale_gets_only_ascii() {
    let world = World::new();
    let line = format!("play backgammon {OPENING} --name Zoë");
    let mut terminal = Terminal::with(&world, &line, &[("LC_ALL", "C")]);
    assert!(terminal.shows("to play").matches("backgammon-ascii").text().is_ascii());
}

#[test]
fn no_color_leaves_every_cell_in_the_terminals_own_colours() {
    let world = World::new();
    let is_coloured = |variables: &[(&str, &str)]| {
        let mut terminal = Terminal::with(&world, "play noughts", variables);
        let screen = terminal.shows("Ctrl-C").screen();
        let cells = (0..24 * 80).map(|place| screen.cell(place / 80, place % 80).unwrap());
        cells.flat_map(|cell| [cell.fgcolor(), cell.bgcolor()]).any(|it| it != Color::Default)
    };
    assert!(is_coloured(&[]) && !is_coloured(&[("NO_COLOR", "1")]));
}

#[test]
fn a_board_grows_with_the_window_and_survives_any_size() {
    let world = World::new();
    let mut terminal = Terminal::open(&world, &format!("play backgammon {OPENING}"));
    let small = terminal.shows("Ctrl-C leave").text();
    terminal.resize(120, 36).matches("backgammon-large");
    terminal.resize(30, 8).shows("too small");
    terminal.resize(44, 12).shows("↓");
    terminal.resize(80, 24).until("the first screen", |screen| text_of(screen) == small);
}

#[test]
fn a_large_board_scrolls_after_the_cursor() {
    let world = World::new();
    let mut terminal = Terminal::open(&world, "play pebbles -o radius=8 -o first=white");
    assert!(!terminal.shows("o8").shows("↓").text().contains("a1"));
    terminal.enter("white").shows("Pick where").press(&DOWN.repeat(15)).shows("a1").shows("↑");
}

#[test]
fn wide_and_reordering_names_stay_in_their_place() {
    let world = World::new();
    let names = format!("--name {} --name A\u{202e}nn", "李".repeat(20));
    let mut terminal = Terminal::open(&world, &format!("play noughts {names}"));
    terminal.click("b2").shows("Ann (O) to move").matches("names");
}
