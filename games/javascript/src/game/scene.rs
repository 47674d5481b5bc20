//! Turns a script's scene into the ABI's.

use parlor_abi::MAX_SEATS;
use parlor_abi::scene::{Cell, Colour, Form, Input, Owner, Piece, Scene, Shape, Stacking, Suit};
use rquickjs::{Coerced, Object};

use super::state::Parsed;
use super::{Game, Viewer};
use crate::error::{Error, Result, bug};
use crate::field::Field;
use crate::member::Member;

const BOARD_COLOUR: Colour = 0x2b3038;
const CELL_COLOUR: Colour = 0x4b5563;
const LINE_COLOUR: Colour = 0xd1d5db;
const SIDE_COLOURS: [Colour; 8] =
    [0xf5f5f4, 0xef4444, 0x3b82f6, 0xfacc15, 0x22c55e, 0xc084fc, 0xfb923c, 0x22d3ee];
const SIDE_MARKS: &str = "XOABCDEFGHIJKLMNPQRSTUVWYZ0123456789";

#[rustfmt::skip]
const SHAPES: [(&str, Shape); 8] = [
    ("none", Shape::None), ("panel", Shape::Panel), ("square", Shape::Square),
    ("round", Shape::Round), ("hexagon", Shape::Hexagon), ("up", Shape::Up),
    ("down", Shape::Down), ("button", Shape::Button),
];
#[rustfmt::skip]
const LOOKS: [(&str, Look); 6] = [
    ("disc", Look::Piece(Form::Disc)), ("ring", Look::Piece(Form::Ring)),
    ("cross", Look::Piece(Form::Cross)), ("tile", Look::Piece(Form::Tile)),
    ("card", Look::Card), ("back", Look::Back),
];
#[rustfmt::skip]
const SUITS: [(&str, Suit); 4] = [
    ("clubs", Suit::Clubs), ("diamonds", Suit::Diamonds), ("hearts", Suit::Hearts),
    ("spades", Suit::Spades),
];
#[rustfmt::skip]
const SCENE_MEMBERS: [&str; 10] =
    ["width", "height", "colour", "sides", "cells", "labels", "notice", "prompt", "move", "ask"];
#[rustfmt::skip]
const CELL_MEMBERS: [&str; 15] = [
    "id", "at", "shape", "colour", "text", "name", "picture", "pieces", "stack", "dice", "lines",
    "move", "pickable", "held", "neverDefault",
];
const PIECE_MEMBERS: [&str; 9] =
    ["owner", "form", "suit", "count", "text", "glyph", "picture", "colour", "name"];

#[derive(Clone, Copy)]
enum Look {
    Piece(Form),
    Card,
    Back,
}

impl Game<'_, '_> {
    pub fn scene(&self, state: &Parsed, viewer: Viewer, picks: &[String]) -> Result<Option<Scene>> {
        let moves = match viewer {
            Viewer::Seat(seat) if self.may_move(state, seat)? => self.listed(state, seat)?.to_vec(),
            _ => Vec::new(),
        };
        let picking = Object::new(self.ctx.clone())?;
        picking.set("picks", picks.to_vec())?;
        picking.set("moves", moves.clone())?;
        let drawn = self.call(Member::Scene, (self.view(state, viewer)?, viewer, picking))?;
        let scene = drawn.optional(|drawn| read_scene(&drawn, picks, &moves))?;
        if let Some(scene) = &scene {
            check(scene)?;
        }
        Ok(scene)
    }
}

/// Applies the engine's checks, whose errors name a line of a text that the author never sees.
fn check(scene: &Scene) -> Result<()> {
    let text = scene.to_string();
    let Err(why) = text.parse::<Scene>() else { return Ok(()) };
    let numbered = why.strip_prefix("scene line ").and_then(|rest| rest.split_once(' '));
    let quoted = numbered.and_then(|(number, why)| {
        let line = text.lines().nth(number.parse::<usize>().ok()?.checked_sub(1)?)?;
        Some(format!("the scene's {:?} {why}", line.trim()))
    });
    bug(quoted.unwrap_or(why))
}

fn read_scene(drawn: &Field, picks: &[String], moves: &[String]) -> Result<Scene> {
    drawn.only(&SCENE_MEMBERS)?;
    let (width, height) = (drawn.get("width")?.number()?, drawn.get("height")?.number()?);
    let mut scene = Scene::new(width, height, colour_of(drawn)?.unwrap_or(BOARD_COLOUR));
    drawn.items_of("sides", |side| read_side(&side, &mut scene))?;
    let cell_moves = drawn.items_of("cells", |cell| read_cell(&cell, &mut scene))?;
    drawn.items_of("labels", |label| {
        label.only(&["at", "text"])?;
        scene.label(numbers::<3>(&label, "[left, top, width]")?, caption(&label, "text")?);
        Ok(())
    })?;
    scene.notice(drawn.text_of("notice")?);
    (scene.prompt, scene.play) = (drawn.text_of("prompt")?, drawn.text_of("move")?);
    if let Some(ask) = drawn.get("ask")?.given() {
        ask.only(&["template", "inputs"])?;
        scene.ask(ask.get("template")?.text()?, ask.get("inputs")?.items(read_input)?);
    }
    offer_moves(&mut scene, &cell_moves, picks, moves);
    add_missing_sides(&mut scene);
    Ok(scene)
}

/// A cell that stands for a listed move can be picked, and once it is picked the move is whole.
fn offer_moves(scene: &mut Scene, cell_moves: &[String], picks: &[String], listed: &[String]) {
    for (cell, text) in scene.cells.iter_mut().zip(cell_moves) {
        if !text.is_empty() && listed.contains(text) {
            cell.is_pickable = true;
            if picks.last() == Some(&cell.id) {
                scene.play = text.clone();
            }
        }
    }
    if !scene.play.is_empty() && cell_moves.contains(&scene.play) {
        scene.cells.iter_mut().for_each(|cell| cell.is_pickable = false);
        scene.ask("", []);
    }
}

fn add_missing_sides(scene: &mut Scene) {
    let pieces = scene.cells.iter().flat_map(|cell| &cell.pieces).filter(|it| it.card.is_none());
    let dice = scene.cells.iter().flat_map(|cell| &cell.dice).map(|die| die.owner);
    let owners = std::collections::BTreeSet::from_iter(pieces.map(|it| it.owner).chain(dice));
    for owner in owners {
        if scene.sides.iter().all(|side| side.owner != owner) {
            let colour = owner.map_or(LINE_COLOUR, |seat| SIDE_COLOURS[seat % SIDE_COLOURS.len()]);
            let usual = owner.and_then(|seat| SIDE_MARKS.chars().nth(seat)).unwrap_or('*');
            let is_free = |&mark: &char| scene.sides.iter().all(|side| side.mark != mark);
            let mark = [usual].into_iter().chain(SIDE_MARKS.chars().rev()).find(is_free);
            scene.side(owner, colour, mark.unwrap_or(usual));
        }
    }
}

fn read_side(side: &Field, scene: &mut Scene) -> Result<()> {
    side.only(&["owner", "colour", "mark"])?;
    let field = side.get("mark")?;
    let mark = field.text()?.parse().ok().filter(char::is_ascii_graphic);
    let mark = mark.ok_or_else(|| field.wrong("one visible ASCII character"))?;
    scene.side(owner_of(side)?, read_colour(side.get("colour")?)?, mark);
    Ok(())
}

/// Returns the move that the cell stands for, or `""`.
fn read_cell(drawn: &Field, scene: &mut Scene) -> Result<String> {
    drawn.only(&CELL_MEMBERS)?;
    let (id, text, index) = (caption(drawn, "id")?, drawn.text_of("move")?, scene.cells.len());
    if !is_id(&id) {
        return Err(drawn.get("id")?.wrong("up to 32 visible ASCII characters"));
    }
    let shape = drawn.get("shape")?.optional(|it| it.one_of(&SHAPES))?.unwrap_or(Shape::Square);
    let at = numbers::<4>(drawn, "[left, top, width, height]")?;
    let cell = scene.cell(id, shape, colour_of(drawn)?.unwrap_or(CELL_COLOUR), at);
    cell.text(caption(drawn, "text")?).name(drawn.text_of("name")?);
    cell.picture(drawn.text_of("picture")?);
    cell.pickable(drawn.flag_of("pickable")?).held(drawn.flag_of("held")?);
    cell.is_never_default = drawn.flag_of("neverDefault")?;
    read_contents(drawn, cell)?;
    let is_used = cell.is_pickable || cell.is_held || cell.is_never_default || !text.is_empty();
    if cell.id.is_empty() && (is_used || !cell.pieces.is_empty() || !cell.dice.is_empty()) {
        cell.id = format!("#{index}");
    }
    Ok(text)
}

fn is_id(id: &str) -> bool {
    id.len() <= 32 && id.bytes().all(|byte| byte.is_ascii_graphic())
}

fn read_contents(drawn: &Field, cell: &mut Cell) -> Result<()> {
    let stackings = [("up", Stacking::Up), ("down", Stacking::Down)];
    cell.stacking(drawn.get("stack")?.optional(|it| it.one_of(&stackings))?.unwrap_or_default());
    for piece in drawn.items_of("pieces", |piece| read_piece(&piece))? {
        cell.put(piece);
    }
    drawn.items_of("dice", |die| {
        die.only(&["owner", "face", "spent"])?;
        cell.die(owner_of(&die)?, die.get("face")?.integer(0..=255)? as u8, die.flag_of("spent")?);
        Ok(())
    })?;
    drawn.items_of("lines", |line| {
        line.only(&["at", "width", "colour"])?;
        let width = line.get("width")?.optional(|it| it.number())?.unwrap_or(0.25);
        let colour = colour_of(&line)?.unwrap_or(LINE_COLOUR);
        cell.line(numbers::<4>(&line, "[x1, y1, x2, y2]")?, width, colour);
        Ok(())
    })?;
    Ok(())
}

fn read_piece(drawn: &Field) -> Result<Piece> {
    drawn.only(&PIECE_MEMBERS)?;
    let suit = drawn.get("suit")?.optional(|it| it.one_of(&SUITS))?;
    let usual = if suit.is_some() { Look::Card } else { Look::Piece(Form::Disc) };
    let text = caption(drawn, "text")?;
    let mut piece = match drawn.get("form")?.optional(|it| it.one_of(&LOOKS))?.unwrap_or(usual) {
        Look::Piece(form) => Piece::new(owner_of(drawn)?, form).text(text),
        Look::Card => Piece::card(suit, text),
        Look::Back => Piece::face_down(),
    };
    let count = drawn.get("count")?.optional(|it| it.integer(0..=u16::MAX.into()))?;
    (piece.count, piece.colour) = (count.unwrap_or(1) as u16, colour_of(drawn)?);
    let piece = piece.glyph(drawn.text_of("glyph")?).picture(drawn.text_of("picture")?);
    Ok(piece.name(drawn.text_of("name")?))
}

fn read_input(input: Field) -> Result<Input> {
    input.only(&["kind", "label", "min", "max"])?;
    let (label, min, max) = (input.get("label")?.text()?, input.get("min")?, input.get("max")?);
    if input.get("kind")?.one_of(&[("text", false), ("number", true)])? {
        return Ok(Input::number(label, min.int32()?, max.int32()?));
    }
    let length = |field: Field| field.integer(0..=parlor_abi::MAX_MOVE_CHARS as i64);
    Ok(Input::text(label, length(min)? as u16, length(max)? as u16))
}

/// A text member that may as well be a number.
fn caption(parent: &Field, name: &str) -> Result<String> {
    let value = parent.get(name)?.value;
    if value.is_number() { Ok(value.get::<Coerced<String>>()?.0) } else { parent.text_of(name) }
}

fn numbers<const N: usize>(parent: &Field, form: &str) -> Result<[f64; N]> {
    let at = parent.get("at")?;
    at.array().map_err(|_| at.wrong(form))?;
    at.items(|it| it.number())?.try_into().map_err(|_| at.wrong(form))
}

fn owner_of(parent: &Field) -> Result<Owner> {
    parent.get("owner")?.optional(|owner| owner.seat(MAX_SEATS))
}

fn colour_of(parent: &Field) -> Result<Option<Colour>> {
    parent.get("colour")?.optional(read_colour)
}

fn read_colour(field: Field) -> Result<Colour> {
    let wrong = || -> Error { field.wrong("a colour such as \"#ffcc00\"") };
    let text = field.text().map_err(|_| wrong())?;
    let digits: Option<Vec<u32>> =
        text.strip_prefix('#').and_then(|it| it.chars().map(|digit| digit.to_digit(16)).collect());
    match digits.as_deref() {
        Some(short @ [_, _, _]) => Ok(short.iter().fold(0, |sum, digit| sum << 8 | (digit * 17))),
        Some(long @ [_, _, _, _, _, _]) => Ok(long.iter().fold(0, |sum, digit| sum << 4 | digit)),
        _ => Err(wrong()),
    }
}
