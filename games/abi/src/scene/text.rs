//! Writes and parses a scene in the text format that `parlor_game.h` describes.

use std::collections::HashSet;
use std::fmt::{self, Display, Formatter};
use std::str::FromStr;

use super::{Cell, Colour, Form, Label, Owner, Scene, Shape, Side, Stacking};
use crate::MAX_SEATS;

const MAX_EXTENT: f32 = 500.0;
const MAX_KINDS_IN_A_CELL: usize = 32;
const MAX_ID_BYTES: usize = 32;
const MAX_TEXT_BYTES: usize = 256;

const SHAPES: [(&str, Shape); 8] = [
    ("none", Shape::None),
    ("panel", Shape::Panel),
    ("square", Shape::Square),
    ("round", Shape::Round),
    ("hexagon", Shape::Hexagon),
    ("up", Shape::Up),
    ("down", Shape::Down),
    ("button", Shape::Button),
];
const STACKINGS: [(&str, Stacking); 3] =
    [("heap", Stacking::Heap), ("up", Stacking::Up), ("down", Stacking::Down)];
const FORMS: [(&str, Form); 4] =
    [("disc", Form::Disc), ("ring", Form::Ring), ("cross", Form::Cross), ("tile", Form::Tile)];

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

impl Display for Scene {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        writeln!(out, "board {} {} #{:06x}", self.width, self.height, self.colour)?;
        for Side { owner, colour, mark } in &self.sides {
            writeln!(out, "side {} #{colour:06x} {mark}", owner_name(*owner))?;
        }
        self.cells.iter().try_for_each(|cell| write_cell(cell, out))?;
        for Label { place: [x, y, width], text } in &self.labels {
            writeln!(out, "label {x} {y} {width} {}", single_line(text))?;
        }
        [("prompt", &self.prompt), ("move", &self.play)]
            .into_iter()
            .filter(|(_, text)| !text.is_empty())
            .try_for_each(|(keyword, text)| writeln!(out, "{keyword} {}", single_line(text)))
    }
}

fn write_cell(cell: &Cell, out: &mut Formatter<'_>) -> fmt::Result {
    let Cell { colour, place: [x, y, width, height], .. } = cell;
    let id = if cell.id.is_empty() { "-" } else { &cell.id };
    let (shape, text) = (name(&SHAPES, cell.shape), single_line(&cell.text));
    writeln!(out, "cell {id} {shape} #{colour:06x} {x} {y} {width} {height} {text}")?;
    if cell.stacking != Stacking::Heap {
        writeln!(out, "stack {}", name(&STACKINGS, cell.stacking))?;
    }
    for piece in &cell.pieces {
        let (owner, form) = (owner_name(piece.owner), name(&FORMS, piece.form));
        writeln!(out, "piece {owner} {form} {} {}", piece.count, single_line(&piece.text))?;
    }
    for die in &cell.dice {
        let spent = if die.is_spent { " spent" } else { "" };
        writeln!(out, "die {} {}{spent}", owner_name(die.owner), die.face)?;
    }
    let flags = [("pickable\n", cell.is_pickable), ("held\n", cell.is_held)];
    flags.into_iter().filter(|(_, is_set)| *is_set).try_for_each(|(line, _)| out.write_str(line))
}

/// The cells' total area may be at most this many times the board's, to bound a client's work.
const MAX_LAYERS: f32 = 16.0;

impl FromStr for Scene {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut scene = Self::default();
        for (line, number) in text.split('\n').zip(1..).filter(|(line, _)| !line.is_empty()) {
            scene.read(&mut Fields(line)).map_err(|why| format!("scene line {number} {why}"))?;
        }
        if scene.width == 0.0 {
            return Err("the scene has no board line".into());
        }
        let area: f32 = scene.cells.iter().map(|cell| cell.place[2] * cell.place[3]).sum();
        if area > MAX_LAYERS * scene.width * scene.height {
            return Err(format!("the scene's cells cover its board more than {MAX_LAYERS} times"));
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
                self.cell_with_room()?.lettered(owner, form, line.number()?, line.text()?);
            }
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
            ("move", _) => self.play = line.text()?,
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

    fn named_cell(&mut self) -> LineResult<&mut Cell> {
        Some(self.last_cell()?).filter(|cell| !cell.id.is_empty()).ok_or("needs a cell with an id")
    }

    fn cell_with_room(&mut self) -> LineResult<&mut Cell> {
        let cell = self.named_cell()?;
        let has_room = cell.pieces.len() + cell.dice.len() < MAX_KINDS_IN_A_CELL;
        if has_room { Ok(cell) } else { Err("puts more than 32 piece and die lines in one cell") }
    }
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
        let is_visible = |id: &str| id.bytes().all(|byte| byte.is_ascii_graphic());
        match self.word() {
            "-" => Ok(""),
            id if id.len() <= MAX_ID_BYTES && is_visible(id) => Ok(id),
            _ => Err("has an id that is not up to 32 visible ASCII characters"),
        }
    }

    fn one_of<T: Copy>(&mut self, names: &[(&str, T)]) -> LineResult<T> {
        let word = self.word();
        let found = names.iter().find(|(name, _)| *name == word);
        found.map(|(_, value)| *value).ok_or("has a word that the header does not list there")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_line_reads_and_writes_back() {
        let text = "board 20 6.5 #102030\nside 1 #ffffff W\nside - #000000 *\n\
                    cell - panel #00ff00 0 0 20 6 \ncell a1 up #0000ff 2.5 1 3 5 the first\n\
                    stack up\npiece 1 disc 3 \npiece - tile 1 64\ndie 1 6 spent\ndie - 0\n\
                    pickable\nheld\nlabel 0 5 20 two words\nprompt Pick on\nmove a1 b2\n";
        let scene: Scene = text.parse().unwrap();
        assert_eq!(scene.cells[1].place, [2.5, 1.0, 3.0, 5.0]);
        assert_eq!(scene.to_string(), text);
    }

    #[test]
    fn a_faulty_line_is_refused_with_its_number() {
        for (lines, why) in [
            ("cell a round #000000 8 0 3 1", "line 2 reaches outside the board"),
            ("cell a round #000000 NaN 0 3 1", "line 2 reaches outside the board"),
            ("cell a round #000000 0 0 inf 1", "line 2 has a width or height that is not"),
            ("cell a oval #000000 0 0 3 1", "line 2 has a word that the header does not"),
            ("cell a round red 0 0 3 1", "line 2 lacks a colour"),
            ("cell a round #000000 0 0 3 1\npiece 0 disc 1", "line 3 names an owner that has no"),
            ("cell - round #000000 0 0 3 1\npickable", "line 3 needs a cell with an id"),
            ("cell a none #000000 0 0 1 1\npickable b", "line 3 has a field too many"),
            ("cell a none #000000 0 0 1 1\ncell a none #000000 1 0 1 1", "has two cells a"),
            ("side 0 #000000 x\nside 1 #ffffff x", "line 3 repeats an owner or a mark"),
            ("label 0 0 5 \u{1b}[2J", "line 2 holds a control character"),
            ("board 1 1 #000000", "line 2 begins with no word"),
            (&"cell - panel #000000 0 0 10 5\n".repeat(17), "more than 16 times"),
        ] {
            let refusal = format!("board 10 5 #000000\n{lines}").parse::<Scene>().unwrap_err();
            assert!(refusal.contains(why), "{lines}: {refusal}");
        }
    }
}
