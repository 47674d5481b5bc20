//! The field as a scene. A pebble is picked up from a supply or a pit, and put down in a pit.

use parlor_sdk::{Form, Scene, Seat, Shape};

use crate::board::Board;
use crate::colour::Colour;
use crate::moves::Move;
use crate::pit::Pit;

const BACKGROUND: u32 = 0x4a4034;
/// Three colours, so that no two neighbouring pits look alike, even with a terminal's 256 colours.
const PIT_COLOURS: [u32; 3] = [0xc2a878, 0xb4a46c, 0x987e52];
const TRAY: u32 = 0x6e5c40;
const BUTTON: u32 = 0xe8dcc0;

const BUTTONS: [(&str, &str); 3] =
    [("exchange", "Exchange"), ("remove", "Remove"), ("pass", "Pass")];

/// Wide enough for the buttons to fit in the corners of the smallest field.
const MIN_WIDTH: f32 = 49.0;

pub fn draw(board: &Board, mover: Option<Seat>, picks: &[&str]) -> Scene {
    let mut candidates: Vec<(Move, Vec<String>)> = (mover.into_iter())
        .flat_map(|seat| board.moves(seat).into_iter().map(move |play| (seat, play)))
        .map(|(seat, play)| (play, picks_for(seat, play)))
        .collect();
    candidates.retain(|(_, cells)| cells.iter().take(picks.len()).eq(picks));
    let is_next = |id: &str| {
        candidates.iter().any(|candidate| candidate.1.get(picks.len()).is_some_and(|it| it == id))
    };
    let complete_move =
        candidates.iter().find(|(_, cells)| cells.len() == picks.len()).map(|(play, _)| *play);

    let mut board = board.clone();
    if let Some((seat, play)) = mover.zip(complete_move) {
        // A listed move is never refused.
        _ = board.play(seat, play);
    }
    let mut scene = field(&board);
    let buttons = BUTTONS.into_iter().filter(|&(id, _)| is_next(id) || picks == [id]);
    for ((id, caption), top) in buttons.zip([1.0, 3.0]) {
        let place = [scene.width - 11.0, top, 10.0, 1.0];
        scene.cell(id, Shape::Button, BUTTON, place).text(caption);
    }
    for cell in scene.cells.iter_mut().filter(|cell| !cell.id.is_empty()) {
        cell.is_pickable = is_next(&cell.id);
        cell.is_held = complete_move.is_none() && picks == [cell.id.as_str()];
    }
    scene.play = complete_move.map(|play| play.to_string()).unwrap_or_default();
    scene.prompt = String::from(match picks {
        [] => "Pick your supply, or a pebble to move",
        ["exchange"] => "Pick the pit that the goal pebble goes to",
        _ => "Pick where the pebble goes",
    });
    scene
}

/// The ids of the cells that are picked, in order, to make a move.
fn picks_for(seat: Seat, play: Move) -> Vec<String> {
    match play {
        Move::Place(pit) => vec![Colour::of(seat).word().into(), pit.to_string()],
        Move::Step(from, to) => vec![from.to_string(), to.to_string()],
        Move::Exchange(pit) => vec!["exchange".into(), pit.to_string()],
        Move::Remove | Move::Pass => vec![play.to_string()],
    }
}

fn field(board: &Board) -> Scene {
    let radius = f32::from(board.rules.shape.radius);
    let across = 2.0 * radius - 1.0;
    let (width, height) = (MIN_WIDTH.max(5.0 * across + 2.0), 2.0 * across + 2.0);
    let mut scene = Scene::new(width, height, BACKGROUND);
    scene.side(Some(0), 0xfaf7f0, 'W');
    scene.side(Some(1), 0x1a1a1e, 'B');
    scene.side(None, 0xffc800, '*');

    let place = |pit: Pit| {
        let (row, number) = (f32::from(pit.row()), f32::from(pit.number()));
        let left = (width - 5.0 * across) / 2.0 + 2.5 * (2.0 * number + radius - row - 2.0);
        [left, 1.0 + 2.0 * (across - row), 5.0, 2.0]
    };
    for pit in board.rules.shape.pits() {
        let pit_colour = PIT_COLOURS[usize::from(pit.row() + pit.number()) % 3];
        let [white, black] = board.stacks.at(pit);
        (scene.cell(pit, Shape::Hexagon, pit_colour, place(pit)).text(pit))
            .piece(None, Form::Disc, (board.goal == Some(pit)).into())
            .piece(Some(0), Form::Disc, white.into())
            .piece(Some(1), Form::Disc, black.into());
    }
    // The supplies go in the bottom corners, which the hexagon leaves free.
    for (colour, left) in Colour::BOTH.into_iter().zip([0.0, width - 9.0]) {
        let seat = colour.seat();
        let tray = [left + 2.0, height - 4.0, 5.0, 2.0];
        let supply = scene.cell(colour.word(), Shape::Round, TRAY, tray);
        supply.piece(Some(seat), Form::Disc, board.supply[seat].into());
        scene.label([left, height - 2.0, 9.0], format!("{} lost", board.lost()[seat]));
    }
    scene.label([1, 1, 9], "quiet");
    scene.label([1, 2, 9], format!("{}/{}", board.quiet_moves, board.rules.quiet_limit));
    scene
}
