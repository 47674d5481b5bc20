//! Turns a game's scene into its message, and marks what has changed in it.

use std::collections::HashMap;

use parlor_abi::scene::{Cell, Form, Owner, Piece, Shape, Stacking};
use parlor_core::error::{Reason, Result};
use parlor_core::rules::{DrawnScene, MAX_PICKS};
use parlor_proto::v1 as pb;

pub fn picks(typed: &[String]) -> Result<Vec<String>> {
    if typed.len() > MAX_PICKS {
        let why = format!("picks has {} cells, and a move takes at most {MAX_PICKS}", typed.len());
        return Err(Reason::InvalidField.because(why));
    }
    Ok(typed.iter().map(|pick| pick.trim().into()).collect())
}

pub fn scene(DrawnScene { scene, before }: DrawnScene) -> pb::Scene {
    let earlier: Option<HashMap<&str, &[Piece]>> = (before.as_ref())
        .map(|before| before.cells.iter().map(|cell| (&cell.id[..], &cell.pieces[..])).collect());
    let cells = scene.cells.iter().map(|now| match &earlier {
        Some(earlier) => cell(now, earlier.get(&now.id[..]).copied().unwrap_or_default()),
        None => cell(now, &now.pieces),
    });
    let sides = scene.sides.iter().map(|side| pb::Side {
        seat: seat(side.owner),
        color: side.colour,
        mark: side.mark.into(),
    });
    let labels = scene.labels.into_iter().map(|label| {
        let [x, y, width] = label.place;
        pb::Label { x, y, width, text: label.text }
    });
    pb::Scene {
        width: scene.width,
        height: scene.height,
        color: scene.colour,
        sides: sides.collect(),
        cells: cells.collect(),
        labels: labels.collect(),
        prompt: scene.prompt,
        r#move: scene.play,
        ..pb::Scene::default()
    }
}

fn cell(cell: &Cell, before: &[Piece]) -> pb::Cell {
    let count = |pieces: &[Piece], kind: &Piece| -> i32 {
        let is_like =
            |it: &&Piece| (it.owner, it.form, &it.text) == (kind.owner, kind.form, &kind.text);
        pieces.iter().filter(is_like).map(|piece| i32::from(piece.count)).sum()
    };
    let present = cell.pieces.iter().map(|kind| (kind, kind.count));
    let gone = before.iter().filter(|kind| count(&cell.pieces, kind) == 0).map(|kind| (kind, 0));
    let pieces: Vec<pb::Piece> = (present.chain(gone))
        .map(|(kind, left)| pb::Piece {
            seat: seat(kind.owner),
            form: form(kind.form).into(),
            count: left.into(),
            text: kind.text.clone(),
            change: count(&cell.pieces, kind) - count(before, kind),
            ..pb::Piece::default()
        })
        .collect();
    let dice = cell.dice.iter().map(|die| pb::Die {
        seat: seat(die.owner),
        face: die.face.into(),
        spent: die.is_spent,
    });
    let [x, y, width, height] = cell.place;
    pb::Cell {
        id: cell.id.clone(),
        shape: shape(cell.shape).into(),
        color: cell.colour,
        x,
        y,
        width,
        height,
        text: cell.text.clone(),
        stacking: i32::from(match cell.stacking {
            Stacking::Heap => pb::Stacking::Unspecified,
            Stacking::Up => pb::Stacking::Up,
            Stacking::Down => pb::Stacking::Down,
        }),
        changed: pieces.iter().any(|piece| piece.change != 0),
        pieces,
        dice: dice.collect(),
        pickable: cell.is_pickable,
        held: cell.is_held,
        ..pb::Cell::default()
    }
}

fn seat(owner: Owner) -> Option<u32> {
    owner.map(|seat| seat as u32)
}

fn shape(shape: Shape) -> pb::Shape {
    match shape {
        Shape::None => pb::Shape::Unspecified,
        Shape::Panel => pb::Shape::Panel,
        Shape::Square => pb::Shape::Square,
        Shape::Round => pb::Shape::Round,
        Shape::Hexagon => pb::Shape::Hexagon,
        Shape::Up => pb::Shape::Up,
        Shape::Down => pb::Shape::Down,
        Shape::Button => pb::Shape::Button,
    }
}

fn form(form: Form) -> pb::Form {
    match form {
        Form::Disc => pb::Form::Unspecified,
        Form::Ring => pb::Form::Ring,
        Form::Cross => pb::Form::Cross,
        Form::Tile => pb::Form::Tile,
    }
}
