//! A board that any client can draw, and the methods that build one.

mod input;
mod picture;
mod piece;
mod plain;
mod read;
#[cfg(test)]
mod tests;
mod write;

pub use input::{Input, InputKind};
pub use picture::{
    MAX_PICTURE_BYTES, MAX_PICTURES, MAX_PICTURES_BYTES, read_pictures, write_pictures,
};
pub use piece::{Card, Form, Piece, Suit};

/// `0xRRGGBB`.
pub type Colour = u32;

/// A seat, or `None` for nobody.
pub type Owner = Option<usize>;

/// A board as one viewer sees it, after the cells picked so far.
///
/// Places count from the top left. A unit is twice as high as it is wide, like a character.
/// A scene of up to 54 by 19 fits a terminal of 80 by 24.
///
/// ```
/// use parlor_abi::scene::{Form, Scene, Shape};
///
/// let mut scene = Scene::new(14, 3, 0x303030);
/// scene.side(Some(0), 0xffffff, 'W');
/// scene.cell("a", Shape::Square, 0x808080, [0, 0, 7, 3]).piece(Some(0), Form::Disc, 1);
/// scene.cell("b", Shape::Square, 0x808080, [7, 0, 7, 3]).pickable(true);
/// assert_eq!(scene.next().collect::<Vec<_>>(), ["b"]);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Scene {
    pub width: f32,
    pub height: f32,
    pub colour: Colour,
    pub sides: Vec<Side>,
    /// Later ones lie on top.
    pub cells: Vec<Cell>,
    pub labels: Vec<Label>,
    /// What the viewer is asked to pick, in a few words.
    pub prompt: String,
    /// The move that the picks make, as it would be typed. Empty until it is whole.
    pub play: String,
    /// A fact that the viewer should not miss, such as "Crawford game".
    pub notice: String,
    /// What the viewer can type to make a move.
    pub inputs: Vec<Input>,
    /// The move that the inputs make. Each `{}` stands for one of them, in order.
    pub template: String,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Side {
    pub owner: Owner,
    pub colour: Colour,
    pub mark: char,
}

/// A place that holds pieces or can be picked, or else a part of the backdrop.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Cell {
    /// Empty for a part of the backdrop.
    pub id: String,
    pub shape: Shape,
    pub colour: Colour,
    /// Left, top, width and height.
    pub place: [f32; 4],
    pub text: String,
    pub stacking: Stacking,
    pub pieces: Vec<Piece>,
    pub dice: Vec<Die>,
    pub is_pickable: bool,
    pub is_held: bool,
    pub is_never_default: bool,
    /// What a screen reader calls it. May be empty.
    pub name: String,
    /// The id of a picture that covers it. May be empty.
    pub picture: String,
    pub lines: Vec<Line>,
}

/// A straight line, drawn over its cell's outline and under the cell's pieces.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Line {
    /// The x and y of one end and then of the other, from the top left of the scene.
    pub ends: [f32; 4],
    /// In widths of a unit.
    pub thickness: f32,
    pub colour: Colour,
}

/// A cell's outline. Let neighbours touch: the client draws the gap between them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shape {
    /// Nothing is drawn but what the cell holds.
    #[default]
    None,
    /// A rectangle with no gap around it.
    Panel,
    /// One rectangle of a grid.
    Square,
    Round,
    /// Its top and bottom corners reach into the next rows.
    Hexagon,
    /// A triangle that points up.
    Up,
    /// A triangle that points down.
    Down,
    /// For a choice that has no place on the board.
    Button,
}

/// How a cell's pieces lie.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stacking {
    /// Each kind is drawn once, with its count.
    #[default]
    Heap,
    /// One above the other from the bottom edge.
    Up,
    /// One below the other from the top edge.
    Down,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Die {
    pub owner: Owner,
    pub face: u8,
    pub is_spent: bool,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Label {
    /// Left, top and width.
    pub place: [f32; 3],
    pub text: String,
}

/// Converts coordinates to `f32`, so that callers can give whole numbers.
fn place<const N: usize>(numbers: [impl Into<f64>; N]) -> [f32; N] {
    numbers.map(|number| number.into() as f32)
}

impl Scene {
    /// An empty scene of one colour.
    pub fn new(width: impl Into<f64>, height: impl Into<f64>, colour: Colour) -> Self {
        let [width, height] = place([width.into(), height.into()]);
        Self { width, height, colour, ..Self::default() }
    }

    /// Says how an owner's pieces and dice look. The mark tells them apart without colour.
    pub fn side(&mut self, owner: Owner, colour: Colour, mark: char) {
        self.sides.push(Side { owner, colour, mark });
    }

    /// Adds a cell at `[left, top, width, height]`. Its id is visible ASCII, or is empty for a
    /// part of the backdrop.
    pub fn cell(
        &mut self,
        id: impl ToString,
        shape: Shape,
        colour: Colour,
        at: [impl Into<f64>; 4],
    ) -> &mut Cell {
        let (id, index) = (id.to_string(), self.cells.len());
        self.cells.push(Cell { id, shape, colour, place: place(at), ..Cell::default() });
        &mut self.cells[index]
    }

    /// Adds a line of text, centred in `[left, top, width]`.
    pub fn label(&mut self, at: [impl Into<f64>; 3], text: impl ToString) {
        self.labels.push(Label { place: place(at), text: text.to_string() });
    }

    /// Shows a fact that the viewer should not miss, whoever is to move.
    pub fn notice(&mut self, text: impl ToString) {
        self.notice = text.to_string();
    }

    /// Lets the viewer type a move. Each `{}` in the template stands for one input, in order.
    ///
    /// ```
    /// use parlor_abi::scene::{Input, Scene};
    ///
    /// let mut scene = Scene::new(20, 5, 0x303030);
    /// scene.ask("clue {} {}", [Input::text("Clue", 1, 30), Input::number("Words", 1, 9)]);
    /// assert_eq!(scene.filled(["ocean", "2"]), "clue ocean 2");
    /// ```
    pub fn ask(&mut self, template: impl ToString, inputs: impl IntoIterator<Item = Input>) {
        (self.template, self.inputs) = (template.to_string(), inputs.into_iter().collect());
    }

    /// The ids of the pictures that the scene shows, with repeats.
    pub fn pictures(&self) -> impl Iterator<Item = &str> {
        let pieces = self.cells.iter().flat_map(|cell| &cell.pieces).map(|piece| &piece.picture);
        let ids = self.cells.iter().map(|cell| &cell.picture).chain(pieces);
        ids.map(String::as_str).filter(|id| !id.is_empty())
    }

    /// The ids of the cells that can be picked next.
    pub fn next(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().filter(|cell| cell.is_pickable).map(|cell| &cell.id[..])
    }

    /// The scene for a viewer who is not to move, with nothing to pick.
    pub fn idle(mut self) -> Self {
        for cell in &mut self.cells {
            (cell.is_pickable, cell.is_never_default) = (false, false);
        }
        self.ask("", []);
        Self { prompt: String::new(), play: String::new(), ..self }
    }
}

impl Cell {
    /// A button's caption. Any other cell shows it faintly while it is empty.
    pub fn text(&mut self, text: impl ToString) -> &mut Self {
        self.text = text.to_string();
        self
    }

    /// How the pieces lie, if not in a heap.
    pub fn stacking(&mut self, stacking: Stacking) -> &mut Self {
        self.stacking = stacking;
        self
    }

    /// Adds `count` identical pieces. A count of 0 adds nothing.
    pub fn piece(&mut self, owner: Owner, form: Form, count: u16) -> &mut Self {
        self.lettered(owner, form, count, "")
    }

    /// Adds identical pieces that show a text in place of their side's mark.
    pub fn lettered(
        &mut self,
        owner: Owner,
        form: Form,
        count: u16,
        text: impl ToString,
    ) -> &mut Self {
        self.put(Piece::new(owner, form).count(count).text(text))
    }

    /// Adds a card, or a piece with a look of its own. A count of 0 adds nothing.
    pub fn put(&mut self, piece: Piece) -> &mut Self {
        if piece.count > 0 {
            self.pieces.push(piece);
        }
        self
    }

    /// Adds a line between `[x1, y1, x2, y2]`, which may reach outside the cell.
    pub fn line(
        &mut self,
        ends: [impl Into<f64>; 4],
        thickness: impl Into<f64>,
        colour: Colour,
    ) -> &mut Self {
        self.lines.push(Line { ends: place(ends), thickness: thickness.into() as f32, colour });
        self
    }

    /// Covers the cell with one of the game's pictures, in clients that can show it.
    pub fn picture(&mut self, id: impl ToString) -> &mut Self {
        self.picture = id.to_string();
        self
    }

    /// What a screen reader calls the cell, if its text or id would not do.
    pub fn name(&mut self, name: impl ToString) -> &mut Self {
        self.name = name.to_string();
        self
    }

    /// Marks a choice that must be made on purpose, such as a double. No client preselects it.
    pub fn never_default(&mut self) -> &mut Self {
        self.is_never_default = true;
        self
    }

    /// Adds a die. Its face is 0 if the viewer cannot see it.
    pub fn die(&mut self, owner: Owner, face: u8, is_spent: bool) -> &mut Self {
        self.dice.push(Die { owner, face, is_spent });
        self
    }

    /// Whether the cell can be picked next. The engine drops this unless the viewer is to move.
    pub fn pickable(&mut self, is_pickable: bool) -> &mut Self {
        self.is_pickable = is_pickable;
        self
    }

    /// Whether the cell was picked and is waiting for another pick, like a piece that is lifted.
    pub fn held(&mut self, is_held: bool) -> &mut Self {
        self.is_held = is_held;
        self
    }
}
