//! The board as a scene, with the viewer's home at the bottom right.
//!
//! A checker takes two picks: where it stands and where it goes. Cells are named as the viewer's
//! moves name them.

mod partial_play;

use parlor_sdk::{Form, Scene, Seat, Shape, Stacking};

use crate::action::Action;
use crate::board::{BAR, OFF, opposite};
use crate::game::{Backgammon, Phase};
use crate::notation::{PointName, write_action};
use partial_play::PartialPlay;

const WOOD: u32 = 0x5b3a21;
const TRAY: u32 = 0x7a5433;
const FELT: u32 = 0x1f6b4a;
const POINTS: [u32; 2] = [0xc9a46a, 0xa8452f];
const BUTTON: u32 = 0xf0e2c0;

/// The left edges of the two halves, which are six points wide, and of the bar and the trays.
const HALVES: [u8; 2] = [7, 28];
const BAR_LEFT: u8 = 25;
const TRAY_LEFT: u8 = 48;
/// The top edges of the far row of points, of the dice, and of the near row.
const FAR: u8 = 1;
const MIDDLE: u8 = 8;
const NEAR: u8 = 11;

const DONE: &str = "done";

pub fn draw(game: &Backgammon, near: Seat, picks: &[&str]) -> Scene {
    match game.dice() {
        Some(dice) if game.on_roll == near => {
            draw_checker_play(game, PartialPlay::new(game.board, dice), picks)
        }
        _ => draw_cube_decision(game, near, picks),
    }
}

fn draw_checker_play(game: &Backgammon, mut play: PartialPlay, picks: &[&str]) -> Scene {
    let named = |name: &str| (OFF..=BAR).find(|&point| PointName(point).to_string() == name);
    let (pairs, rest) = picks.as_chunks();
    for [from, to] in pairs {
        let mut ways = named(from).into_iter().flat_map(|from| play.destinations(from));
        let chosen = ways.find(|way| Some(way.0) == named(to));
        drop(ways);
        play = chosen.map_or(play, |way| way.1);
    }
    let held = rest.first().and_then(|name| named(name));
    let next = match held {
        Some(from) => play.destinations(from).into_iter().map(|way| way.0).collect(),
        None => play.sources(),
    };

    let (shown, left) = (Backgammon { board: play.board(), ..game.clone() }, play.dice_left());
    let mut scene = board(&shown, game.on_roll, Some(&left));
    for cell in &mut scene.cells {
        let Some(point) = named(&cell.id) else { continue };
        cell.pickable(next.contains(&point)).held(held == Some(point));
    }
    let left = left.iter().map(u8::to_string).collect::<Vec<_>>().join("-");
    scene.prompt = match (play.complete(), held) {
        (Some(complete), _) => {
            let place = [HALVES[0] + 4, MIDDLE + 1, 10, 1];
            scene.cell(DONE, Shape::Button, BUTTON, place).text("Done").pickable(rest.is_empty());
            scene.play = write_action(&game.board, Action::Play(complete));
            String::new()
        }
        (None, Some(_)) => format!("Pick where it goes, with {left} to play"),
        (None, None) => format!("Pick a checker, with {left} to play"),
    };
    scene
}

fn draw_cube_decision(game: &Backgammon, near: Seat, picks: &[&str]) -> Scene {
    let mut scene = board(game, near, None);
    let choices = if game.to_act() == near { game.actions() } else { Vec::new() };
    // The usual choice goes where the viewer's dice will appear.
    let places = [(HALVES[1], MIDDLE + 1), (HALVES[0], MIDDLE + 1), (HALVES[0], MIDDLE + 3)];
    for (action, (left, top)) in choices.into_iter().zip(places) {
        let word = write_action(&game.board, action);
        let caption = word[..1].to_uppercase() + &word[1..];
        let button = scene.cell(word, Shape::Button, BUTTON, [left + 4, top, 10, 1]);
        button.text(caption).pickable(picks.is_empty());
        if action != Action::Roll {
            button.never_default();
        }
    }
    scene.prompt = match game.phase {
        Phase::Doubled => format!("You are doubled to {}", game.cube.value * 2),
        _ => "Roll or double".into(),
    };
    scene.play = picks.concat();
    scene
}

fn board(game: &Backgammon, near: Seat, dice_left: Option<&[u8]>) -> Scene {
    let far = 1 - near;
    let mut scene = Scene::new(53, 19, WOOD);
    scene.side(Some(0), 0xfaf6ea, 'O');
    scene.side(Some(1), 0x17171c, 'X');
    scene.side(None, 0xe9d9a6, '#');
    for left in HALVES {
        scene.cell("", Shape::Panel, FELT, [left, FAR, 18, 17]);
    }
    for point in 1..BAR {
        let column = if point > 12 { point - 13 } else { 12 - point };
        let left = HALVES[usize::from(column / 6)] + 3 * (column % 6);
        let (shape, stacking, top, edge) = match point {
            13.. => (Shape::Down, Stacking::Down, FAR, 0),
            _ => (Shape::Up, Stacking::Up, NEAR, 18),
        };
        (scene.cell(point, shape, POINTS[usize::from(point % 2)], [left, top, 3, 7]))
            .stacking(stacking)
            .piece(Some(near), Form::Disc, game.side(near).on(point).into())
            .piece(Some(far), Form::Disc, game.side(far).on(opposite(point)).into());
        scene.label([left, edge, 3], point);
    }
    // A seat's bar is beside the quarter where its checkers enter.
    for (seat, id, shape, place, stacking, point) in [
        (near, "bar", Shape::None, [BAR_LEFT, FAR, 3, 7], Stacking::Up, BAR),
        (far, "far-bar", Shape::None, [BAR_LEFT, NEAR, 3, 7], Stacking::Down, BAR),
        (near, "off", Shape::Panel, [TRAY_LEFT, NEAR, 3, 7], Stacking::Up, OFF),
        (far, "far-off", Shape::Panel, [TRAY_LEFT, FAR, 3, 7], Stacking::Down, OFF),
    ] {
        let count = game.side(seat).on(point).into();
        scene.cell(id, shape, TRAY, place).stacking(stacking).piece(Some(seat), Form::Disc, count);
    }
    scene.label([TRAY_LEFT - 1, MIDDLE, 5], game.side(far).pips());
    scene.label([TRAY_LEFT - 1, MIDDLE + 1, 5], "pips");
    scene.label([TRAY_LEFT - 1, MIDDLE + 2, 5], game.side(near).pips());
    add_cube(&mut scene, game, near);
    if game.score.crawford {
        scene.notice("Crawford game");
    }
    if let Some(dice) = game.dice() {
        // The dice lie in the half to their thrower's right.
        let left = HALVES[usize::from(game.on_roll == near)];
        let cell = scene.cell("dice", Shape::None, FELT, [left + 1, MIDDLE, 16, 3]);
        for (nth, face) in [dice.high(), dice.low()].into_iter().enumerate() {
            let is_spent = dice_left.is_some_and(|left| match dice.is_double() {
                true => left.len() + 2 * nth <= 2,
                false => !left.contains(&face),
            });
            cell.die(Some(game.on_roll), face, is_spent);
        }
    }
    scene
}

/// Adds the cube. During a double it already shows the new stake, beside the player who must
/// answer.
fn add_cube(scene: &mut Scene, game: &Backgammon, near: Seat) {
    if !game.rules.has_cube() || game.score.crawford {
        return;
    }
    let (holder, face) = match game.phase {
        Phase::Doubled => (Some(game.to_act()), game.cube.value * 2),
        _ => (game.cube.owner, game.cube.face()),
    };
    let top = holder.map_or(MIDDLE, |seat| if seat == near { NEAR + 4 } else { FAR });
    scene.cell("cube", Shape::None, WOOD, [0, top, 7, 3]).lettered(None, Form::Tile, 1, face);
}
