//! Writes a scene in the text format that `parlor_game.h` describes.

use std::fmt::{self, Display, Formatter};

use super::read::MAX_TEXT_BYTES;
use super::{
    Card, Cell, Form, Input, InputKind, Label, Line, Owner, Piece, Scene, Shape, Side, Stacking,
    Suit,
};

pub(super) const SHAPES: [(&str, Shape); 8] = [
    ("none", Shape::None),
    ("panel", Shape::Panel),
    ("square", Shape::Square),
    ("round", Shape::Round),
    ("hexagon", Shape::Hexagon),
    ("up", Shape::Up),
    ("down", Shape::Down),
    ("button", Shape::Button),
];
pub(super) const STACKINGS: [(&str, Stacking); 3] =
    [("heap", Stacking::Heap), ("up", Stacking::Up), ("down", Stacking::Down)];
pub(super) const FORMS: [(&str, Form); 4] =
    [("disc", Form::Disc), ("ring", Form::Ring), ("cross", Form::Cross), ("tile", Form::Tile)];
pub(super) const CARDS: [(&str, Card); 6] = [
    ("back", Card::FaceDown),
    ("plain", Card::FaceUp(None)),
    ("clubs", Card::FaceUp(Some(Suit::Clubs))),
    ("diamonds", Card::FaceUp(Some(Suit::Diamonds))),
    ("hearts", Card::FaceUp(Some(Suit::Hearts))),
    ("spades", Card::FaceUp(Some(Suit::Spades))),
];
pub(super) const INPUTS: [(&str, InputKind); 2] =
    [("text", InputKind::Text), ("number", InputKind::Number)];

fn name<T: PartialEq>(names: &[(&'static str, T)], value: T) -> &'static str {
    names.iter().find(|(_, named)| *named == value).map_or("", |(name, _)| name)
}

fn owner_name(owner: Owner) -> String {
    owner.map_or("-".into(), |seat| seat.to_string())
}

/// Replaces control characters, so that a text cannot start a new line.
fn single_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// Also cuts a text that is too long, so that what a player typed cannot spoil the scene.
fn caption(text: &str) -> String {
    let mut text = single_line(text);
    if text.len() > MAX_TEXT_BYTES {
        while text.len() > MAX_TEXT_BYTES - 3 {
            text.pop();
        }
        text.push_str("...");
    }
    text
}

/// Writes a line of a keyword and a text, unless the text is empty.
fn write_optional(keyword: &str, text: &str, out: &mut Formatter<'_>) -> fmt::Result {
    if text.is_empty() { Ok(()) } else { writeln!(out, "{keyword} {text}") }
}

impl Display for Scene {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        writeln!(out, "board {} {} #{:06x}", self.width, self.height, self.colour)?;
        for Side { owner, colour, mark } in &self.sides {
            writeln!(out, "side {} #{colour:06x} {mark}", owner_name(*owner))?;
        }
        self.cells.iter().try_for_each(|cell| write_cell(cell, out))?;
        for Label { place: [x, y, width], text } in &self.labels {
            writeln!(out, "label {x} {y} {width} {}", caption(text))?;
        }
        for Input { kind, min, max, label } in &self.inputs {
            writeln!(out, "input {} {min} {max} {}", name(&INPUTS, *kind), caption(label))?;
        }
        write_optional("template", &single_line(&self.template), out)?;
        write_optional("notice", &caption(&self.notice), out)?;
        write_optional("prompt", &caption(&self.prompt), out)?;
        write_optional("move", &single_line(&self.play), out)
    }
}

fn write_cell(cell: &Cell, out: &mut Formatter<'_>) -> fmt::Result {
    let Cell { colour, place: [x, y, width, height], .. } = cell;
    let id = if cell.id.is_empty() { "-" } else { &cell.id };
    let (shape, text) = (name(&SHAPES, cell.shape), caption(&cell.text));
    writeln!(out, "cell {id} {shape} #{colour:06x} {x} {y} {width} {height} {text}")?;
    if cell.stacking != Stacking::Heap {
        writeln!(out, "stack {}", name(&STACKINGS, cell.stacking))?;
    }
    write_optional("cell-name", &caption(&cell.name), out)?;
    write_optional("cell-picture", &single_line(&cell.picture), out)?;
    for Line { ends: [x1, y1, x2, y2], thickness, colour } in &cell.lines {
        writeln!(out, "line {x1} {y1} {x2} {y2} {thickness} #{colour:06x}")?;
    }
    cell.pieces.iter().try_for_each(|piece| write_piece(piece, out))?;
    for die in &cell.dice {
        let spent = if die.is_spent { " spent" } else { "" };
        writeln!(out, "die {} {}{spent}", owner_name(die.owner), die.face)?;
    }
    let flags = [
        ("pickable\n", cell.is_pickable),
        ("held\n", cell.is_held),
        ("never-default\n", cell.is_never_default),
    ];
    flags.into_iter().filter(|(_, is_set)| *is_set).try_for_each(|(line, _)| out.write_str(line))
}

fn write_piece(piece: &Piece, out: &mut Formatter<'_>) -> fmt::Result {
    let (count, text) = (piece.count, caption(&piece.text));
    match piece.card {
        Some(Card::FaceDown) => writeln!(out, "card back {count}")?,
        Some(card) => writeln!(out, "card {} {count} {text}", name(&CARDS, card))?,
        None => {
            let (owner, form) = (owner_name(piece.owner), name(&FORMS, piece.form));
            writeln!(out, "piece {owner} {form} {count} {text}")?;
        }
    }
    if let Some(colour) = piece.colour {
        writeln!(out, "piece-colour #{colour:06x}")?;
    }
    write_optional("piece-glyph", &caption(&piece.glyph), out)?;
    write_optional("piece-picture", &single_line(&piece.picture), out)?;
    write_optional("piece-name", &caption(&piece.name), out)
}
