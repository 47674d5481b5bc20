//! The table as a scene. Nothing here has a place on a board, so every move is made of buttons:
//! a bid takes a count and then a face.

use parlor_sdk::{Scene, Seat, Shape};

use crate::call::Call;
use crate::hand::Hand;
use crate::table::LiarsDice;

const FELT: u32 = 0x24402f;
const BUTTON: u32 = 0xe6dcc3;
const DICE: [u32; 6] = [0xf5f0e6, 0xf0907a, 0x8ec5f0, 0xf2d264, 0xa5d98c, 0xd5a6ef];
const WIDTH: u8 = 52;

/// Draws the scene. `seen` is the game with the other hands hidden, and `calls` are the legal
/// moves.
pub fn draw(seen: &LiarsDice, calls: &[Call], picks: &[&str]) -> Scene {
    let seats = seen.hands.len() as u8;
    let (row_height, count_rows) =
        (if seats == 2 { 3 } else { 1 }, seen.dice_in_play().div_ceil(10));
    let below = 2 + seats * (row_height + u8::from(seats <= 4));
    let mut scene = Scene::new(WIDTH, below + 2 * count_rows + 4, FELT);
    scene.label([42, 0, 10], "last call");
    for (seat, hand) in seen.hands.iter().enumerate() {
        let top = 1 + seat as u8 * (row_height + u8::from(seats <= 4));
        scene.side(Some(seat), DICE[seat], char::from(b'0' + seat as u8));
        scene.label([0, top + row_height / 2, 7], format!("seat {seat}"));
        add_hand(&mut scene, seat, hand, [7, top, 7 * hand.size().max(1), row_height]);
        scene.label([42, top + row_height / 2, 10], seen.shown.get(seat).unwrap_or(&Hand::OUT));
    }
    let bid = seen.bid.map_or("No bid yet".into(), |bid| format!("The bid is {bid}"));
    scene.label([0, below - 1, WIDTH], bid);

    // A bid is written as its two buttons' ids, one after the other.
    let moves: Vec<String> = calls.iter().map(Call::to_string).collect();
    let picked = picks.concat();
    let mut button = |id: String, caption: String, place, is_pickable: bool| {
        let cell = scene.cell(&id, Shape::Button, BUTTON, place);
        cell.text(caption).pickable(is_pickable).held(picks.contains(&id.as_str()));
    };
    for count in 1..=seen.dice_in_play() {
        let (id, nth) = (format!("{count}x"), count - 1);
        let is_pickable = picks.is_empty() && moves.iter().any(|text| text.starts_with(&id));
        button(id.clone(), id, [1 + nth % 10 * 5, below + 1 + nth / 10 * 2, 5, 1], is_pickable);
    }
    let last_row = below + 2 * count_rows + 2;
    for face in 1..=6 {
        let is_pickable = moves.contains(&format!("{picked}{face}"));
        button(face.to_string(), format!("{face}s"), [face * 5 - 4, last_row, 5, 1], is_pickable);
    }
    let can_call = picks.is_empty() && calls.contains(&Call::Liar);
    button(Call::Liar.to_string(), "Liar!".into(), [40, last_row, 11, 1], can_call);

    scene.prompt = if picks.is_empty() { "Pick how many dice" } else { "Pick their face" }.into();
    scene.play = if moves.contains(&picked) { picked } else { String::new() };
    scene
}

fn add_hand(scene: &mut Scene, seat: Seat, hand: &Hand, place: [u8; 4]) {
    let cell = scene.cell(format!("hand{seat}"), Shape::None, FELT, place);
    for die in 0..usize::from(hand.size()) {
        cell.die(Some(seat), hand.faces().get(die).copied().unwrap_or(0), false);
    }
}
