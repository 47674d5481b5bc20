//! The table as a scene, with the viewer at the bottom.

use parlor_sdk::cards::{CardSet, Suit};
use parlor_sdk::scene::Piece;
use parlor_sdk::{Scene, Seat, Shape, Viewer};

use crate::table::{Hearts, NAMES, Stage, points};
use crate::view::notice;

const FELT: u32 = 0x1f5136;
const BUTTON: u32 = 0xe6dcc3;

/// Black and red take turns, so that a hand is easy to read.
const SUITS: [Suit; 4] = [Suit::Clubs, Suit::Diamonds, Suit::Spades, Suit::Hearts];

/// The left and top of things, for each seat clockwise from the bottom.
const LABELS: [[u8; 2]; 4] = [[18, 12], [0, 5], [18, 0], [36, 5]];
const HANDS: [[u8; 2]; 4] = [[24, 14], [6, 6], [24, 1], [42, 6]];
const PLAYED: [[u8; 2]; 4] = [[24, 8], [18, 6], [24, 5], [30, 6]];

pub fn draw(game: &Hearts, viewer: Viewer, picks: &[&str]) -> Scene {
    let mut scene = Scene::new(53, 17, FELT);
    let bottom = if let Viewer::Seat(seat) = viewer { seat } else { 0 };
    for (place, seat) in (0..4).map(|place| (place, (bottom + place) % 4)) {
        let (name, [x, y]) = (NAMES[seat], LABELS[place]);
        scene.label([x, y, 17], format!("{name}: {}", points(game.taken[seat])));

        let [x, y] = PLAYED[place];
        let cell = scene.cell(format!("trick-{name}"), Shape::None, FELT, [x, y, 5, 3]);
        cell.name(format!("{name}'s card"));
        if let Some((_, card)) = game.trick.plays().find(|play| play.0 == seat) {
            cell.put(card.into());
        }

        if viewer == Viewer::Seat(seat) {
            add_hand(&mut scene, game, seat, picks);
        } else {
            let [x, y] = HANDS[place];
            let cell = scene.cell(name, Shape::None, FELT, [x, y, 5, 3]);
            cell.put(Piece::face_down().count(game.hands[seat].len() as u16));
        }
    }
    if let Some((winner, _)) = game.last_trick.best() {
        scene.label([0, 0, 17], format!("{} took", NAMES[winner]));
        let cell = scene.cell("last-trick", Shape::None, FELT, [1, 1, 15, 3]);
        game.last_trick.cards.iter().for_each(|&card| _ = cell.put(card.into()));
    }
    scene.notice(notice(game, viewer).unwrap_or_default());
    scene
}

/// The viewer's own cards, each in a cell that has the card's name as its id.
fn add_hand(scene: &mut Scene, game: &Hearts, seat: Seat, picks: &[&str]) {
    let (hand, is_passing) = (game.hands[seat], game.stage == Stage::Passing);
    let picked: CardSet = picks.iter().filter_map(|id| id.parse().ok()).collect();
    let pickable = match (is_passing, picked.len()) {
        (true, ..3) => hand - picked,
        (false, 0) => game.playable(seat),
        _ => CardSet::NONE,
    };
    let lifted = if is_passing { picked | game.passed[seat] } else { picked };
    let sorted = SUITS.into_iter().flat_map(|suit| (hand & CardSet::suit(suit)).iter());
    for (x, card) in (26 - 2 * hand.len() as u8..).step_by(4).zip(sorted) {
        let top = if lifted.contains(card) { 13 } else { 14 };
        let cell = scene.cell(card, Shape::None, FELT, [x, top, 5, 3]);
        cell.put(card.into()).pickable(pickable.contains(card)).held(picked.contains(card));
    }

    // A pass is confirmed with a button, so that a slip can be undone.
    let needs_confirming = is_passing && picks.len() == 3;
    if needs_confirming {
        scene.cell("pass", Shape::Button, BUTTON, [41, 11, 10, 1]).text("Pass").pickable(true);
    } else if pickable.is_empty() {
        scene.play = picked.to_string();
    }
    scene.prompt = match (is_passing, needs_confirming) {
        (true, true) => "Confirm the pass",
        (true, false) => "Pick three cards to pass",
        (false, _) => "Pick a card to play",
    }
    .into();
}
