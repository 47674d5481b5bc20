//! The table as a scene. Each sign is a button.

use parlor_sdk::{Form, Scene, Shape, Viewer};

use crate::RockPaperScissors;
use crate::sign::Sign;

const BACKGROUND: u32 = 0x262b3d;
const PLACE: u32 = 0x3b4361;
const BUTTON: u32 = 0xe4e0d4;

pub fn draw(game: &RockPaperScissors, viewer: Viewer, picks: &[&str]) -> Scene {
    let mut scene = Scene::new(43, 15, BACKGROUND);
    scene.side(Some(0), 0xffb870, '0');
    scene.side(Some(1), 0x8fd0ff, '1');
    scene.label([13, 1, 14], "this round");
    scene.label([27, 1, 14], "last round");
    for (seat, top) in [(0, 2), (1, 6)] {
        scene.label([1, top + 1, 11], format!("seat {seat}: {}", game.score[seat]));
        let signs = [game.chosen_for(viewer)[seat], game.last_round[seat].map(Sign::name)];
        for (sign, (round, left)) in signs.into_iter().zip([("now", 13), ("last", 27)]) {
            let cell =
                scene.cell(format!("{round}{seat}"), Shape::Square, PLACE, [left, top, 14, 4]);
            if let Some(name) = sign {
                cell.lettered(Some(seat), Form::Tile, 1, name);
            }
        }
    }
    for (sign, left) in Sign::ALL.into_iter().zip([2, 15, 28]) {
        let button = scene.cell(sign.name(), Shape::Button, BUTTON, [left, 11, 13, 3]);
        button.text(sign.name()).pickable(picks.is_empty());
    }
    scene.prompt = "Pick a sign".into();
    scene.play = picks.concat();
    scene
}
