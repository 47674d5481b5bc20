//! Parses a scene in the text format that `parlor_game.h` describes.

use std::collections::HashSet;
use std::str::FromStr;

use super::input::BLANK;
use super::write::{CARDS, FORMS, INPUTS, SHAPES, STACKINGS};
use super::{Card, Cell, Colour, Input, InputKind, Owner, Piece, Scene};
use crate::{MAX_MOVE_CHARS, MAX_SEATS};

pub(super) const MAX_EXTENT: f32 = 500.0;
pub(super) const MAX_TEXT_BYTES: usize = 256;
const MAX_KINDS_IN_A_CELL: usize = 32;
const MAX_ID_BYTES: usize = 32;
const MAX_INPUTS: usize = 4;
const MAX_LINES: usize = 2000;
const MAX_THICKNESS: f32 = 4.0;

/// The cells' total area may be at most this many times the board's, to bound a client's work.
const MAX_LAYERS: f32 = 16.0;

impl FromStr for Scene {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut scene = Self::default();
        // The lines about a piece of count 0 are still read, and it is dropped afterwards.
        for (line, number) in text.split('\n').zip(1..).filter(|(line, _)| !line.is_empty()) {
            scene.read(&mut Fields(line)).map_err(|why| format!("scene line {number} {why}"))?;
        }
        scene.cells.iter_mut().for_each(|cell| cell.pieces.retain(|piece| piece.count > 0));
        if scene.width == 0.0 {
            return Err("the scene has no board line".into());
        }
        let area: f32 = scene.cells.iter().map(|cell| cell.place[2] * cell.place[3]).sum();
        if area > MAX_LAYERS * scene.width * scene.height {
            return Err(format!("the scene's cells cover its board more than {MAX_LAYERS} times"));
        }
        if scene.cells.iter().map(|cell| cell.lines.len()).sum::<usize>() > MAX_LINES {
            return Err(format!("the scene draws over {MAX_LINES} lines"));
        }
        let (blanks, inputs) = (scene.template.matches(BLANK).count(), scene.inputs.len());
        if blanks != inputs {
            return Err(format!(
                "the scene's template needs one {BLANK} for each input: {inputs}, and not {blanks}"
            ));
        }
        let mut seen = HashSet::new();
        match scene.cells.iter().find(|cell| !cell.id.is_empty() && !seen.insert(&cell.id)) {
            Some(cell) => Err(format!("the scene has two cells {}", cell.id)),
            None => Ok(scene),
        }
    }
}

/// A value, or what is wrong with the line.
type LineResult<T> = Result<T, &'static str>;

impl Scene {
    fn read(&mut self, line: &mut Fields) -> LineResult<()> {
        if line.0.contains(char::is_control) {
            return Err("holds a control character");
        }
        match (line.word(), self.width > 0.0) {
            ("board", false) => {
                [self.width, self.height] = [line.extent()?, line.extent()?];
                self.colour = line.colour()?;
            }
            (_, false) => return Err("comes before the board line"),
            ("side", _) => self.read_side(line)?,
            ("cell", _) => {
                let (id, shape, colour) = (line.id()?, line.one_of(&SHAPES)?, line.colour()?);
                let place = [line.number()?, line.number()?, line.extent()?, line.extent()?];
                self.check_inside(place)?;
                self.cell(id, shape, colour, place).text = line.text()?;
            }
            ("stack", _) => self.last_cell()?.stacking = line.one_of(&STACKINGS)?,
            ("piece", _) => {
                let (owner, form) = (self.check_owner(line.owner()?)?, line.one_of(&FORMS)?);
                let piece = Piece::new(owner, form).count(line.number()?).text(line.text()?);
                self.cell_with_room()?.pieces.push(piece);
            }
            ("card", _) => {
                let (card, count) = (line.one_of(&CARDS)?, line.number()?);
                let card = match card {
                    Card::FaceDown => Piece::face_down(),
                    Card::FaceUp(suit) => Piece::card(suit, line.text()?),
                };
                self.cell_with_room()?.pieces.push(card.count(count));
            }
            ("piece-colour", _) => self.last_piece()?.colour = Some(line.colour()?),
            ("piece-glyph", _) => self.last_piece()?.glyph = line.text()?,
            ("piece-picture", _) => self.last_piece()?.picture = line.id()?.into(),
            ("piece-name", _) => self.last_piece()?.name = line.text()?,
            ("cell-picture", _) => self.last_cell()?.picture = line.id()?.into(),
            ("cell-name", _) => self.last_cell()?.name = line.text()?,
            ("line", _) => self.read_line(line)?,
            ("never-default", _) => self.named_cell()?.is_never_default = true,
            ("die", _) => {
                let (owner, face) = (self.check_owner(line.owner()?)?, line.number()?);
                self.cell_with_room()?.die(
                    owner,
                    face,
                    line.one_of(&[("", false), ("spent", true)])?,
                );
            }
            ("pickable", _) => self.named_cell()?.is_pickable = true,
            ("held", _) => self.named_cell()?.is_held = true,
            ("label", _) => {
                let [x, y, width] = [line.number()?, line.number()?, line.extent()?];
                self.check_inside([x, y, width, 1.0])?;
                self.label([x, y, width], line.text()?);
            }
            ("prompt", _) => self.prompt = line.text()?,
            ("notice", _) => self.notice = line.text()?,
            ("input", _) => self.read_input(line)?,
            ("template", _) => self.template = line.move_text()?,
            ("move", _) => self.play = line.move_text()?,
            _ => return Err("begins with no word that can stand there"),
        }
        if line.word().is_empty() { Ok(()) } else { Err("has a field too many") }
    }

    fn read_side(&mut self, line: &mut Fields) -> LineResult<()> {
        let (owner, colour) = (line.owner()?, line.colour()?);
        let mark = line.word().parse().ok().filter(char::is_ascii_graphic);
        let mark = mark.ok_or("needs one visible ASCII character as the mark")?;
        if self.sides.iter().any(|side| side.owner == owner || side.mark == mark) {
            return Err("repeats an owner or a mark");
        }
        self.side(owner, colour, mark);
        Ok(())
    }

    fn read_line(&mut self, line: &mut Fields) -> LineResult<()> {
        let ends @ [x1, y1, x2, y2] =
            [line.number()?, line.number()?, line.number()?, line.number()?];
        self.check_inside([x1, y1, 0.0, 0.0]).and(self.check_inside([x2, y2, 0.0, 0.0]))?;
        let thickness = Some(line.number()?).filter(|&it: &f32| it > 0.0 && it <= MAX_THICKNESS);
        let thickness = thickness.ok_or("needs a thickness above 0 and up to 4")?;
        self.last_cell()?.line(ends, thickness, line.colour()?);
        Ok(())
    }

    fn read_input(&mut self, line: &mut Fields) -> LineResult<()> {
        let (kind, min, max) = (line.one_of(&INPUTS)?, line.number()?, line.number()?);
        let input = Input { kind, min, max, label: line.text()? };
        if min > max {
            return Err("has a minimum above its maximum");
        }
        if kind == InputKind::Text && (min < 0 || !(1..=MAX_MOVE_CHARS as i32).contains(&max)) {
            return Err("needs a minimum of 0 or more characters, and a maximum of 1 to 1000");
        }
        if input.label.is_empty() {
            return Err("has an input with no label");
        }
        if self.inputs.len() == MAX_INPUTS {
            return Err("gives the scene more than 4 inputs");
        }
        self.inputs.push(input);
        Ok(())
    }

    fn check_inside(&self, [x, y, width, height]: [f32; 4]) -> LineResult<()> {
        // Fractions that should add up may miss by a rounding error.
        let fits = |start: f32, extent, room| start >= 0.0 && start + extent <= room + 0.01;
        let is_inside = fits(x, width, self.width) && fits(y, height, self.height);
        if is_inside { Ok(()) } else { Err("reaches outside the board") }
    }

    fn check_owner(&self, owner: Owner) -> LineResult<Owner> {
        let side = self.sides.iter().find(|side| side.owner == owner);
        side.map(|_| owner).ok_or("names an owner that has no side line yet")
    }

    fn last_cell(&mut self) -> LineResult<&mut Cell> {
        self.cells.last_mut().ok_or("comes before any cell")
    }

    fn last_piece(&mut self) -> LineResult<&mut Piece> {
        self.last_cell()?.pieces.last_mut().ok_or("comes before any piece or card of its cell")
    }

    fn named_cell(&mut self) -> LineResult<&mut Cell> {
        Some(self.last_cell()?).filter(|cell| !cell.id.is_empty()).ok_or("needs a cell with an id")
    }

    fn cell_with_room(&mut self) -> LineResult<&mut Cell> {
        let cell = self.named_cell()?;
        cell.pieces.pop_if(|piece| piece.count == 0);
        let has_room = cell.pieces.len() + cell.dice.len() < MAX_KINDS_IN_A_CELL;
        if has_room { Ok(cell) } else { Err("puts more than 32 piece and die lines in one cell") }
    }
}

pub(super) fn is_id(id: &str) -> bool {
    (1..=MAX_ID_BYTES).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_graphic())
}

/// The part of a line that is still to be parsed.
struct Fields<'a>(&'a str);

impl<'a> Fields<'a> {
    fn word(&mut self) -> &'a str {
        let rest = self.0.trim_start_matches(' ');
        let word;
        (word, self.0) = rest.split_once(' ').unwrap_or((rest, ""));
        word
    }

    fn text(&mut self) -> LineResult<String> {
        let text = std::mem::take(&mut self.0).trim_matches(' ');
        if text.len() <= MAX_TEXT_BYTES {
            Ok(text.into())
        } else {
            Err("has over 256 bytes of text")
        }
    }

    fn move_text(&mut self) -> LineResult<String> {
        let text = std::mem::take(&mut self.0).trim_matches(' ');
        let fits = text.chars().count() <= MAX_MOVE_CHARS;
        if fits { Ok(text.into()) } else { Err("has a move of over 1000 characters") }
    }

    fn number<T: FromStr>(&mut self) -> LineResult<T> {
        self.word().parse().map_err(|_| "lacks a number, or has one out of range")
    }

    fn extent(&mut self) -> LineResult<f32> {
        let extent = Some(self.number()?).filter(|extent| (1.0..=MAX_EXTENT).contains(extent));
        extent.ok_or("has a width or height that is not from 1 to 500")
    }

    fn colour(&mut self) -> LineResult<Colour> {
        let digits = self.word().strip_prefix('#');
        let digits = digits.filter(|digits| digits.len() == 6 && !digits.starts_with('+'));
        let colour = digits.and_then(|digits| Colour::from_str_radix(digits, 16).ok());
        colour.ok_or("lacks a colour such as #ffcc00")
    }

    fn owner(&mut self) -> LineResult<Owner> {
        match self.word() {
            "-" => Ok(None),
            seat => (seat.parse().ok().filter(|&seat| seat < MAX_SEATS).map(Some))
                .ok_or("lacks a seat, or \"-\" for nobody"),
        }
    }

    fn id(&mut self) -> LineResult<&'a str> {
        match self.word() {
            "-" => Ok(""),
            id if id.is_empty() || is_id(id) => Ok(id),
            _ => Err("has an id that is not up to 32 visible ASCII characters"),
        }
    }

    fn one_of<T: Copy>(&mut self, names: &[(&str, T)]) -> LineResult<T> {
        let word = self.word();
        let found = names.iter().find(|(name, _)| *name == word);
        found.map(|(_, value)| *value).ok_or("has a word that the header does not list there")
    }
}
