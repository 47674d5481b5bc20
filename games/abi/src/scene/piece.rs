//! Pieces and cards.

use super::{Colour, Owner};

/// A group of identical pieces or cards.
///
/// ```
/// use parlor_abi::scene::{Form, Piece, Suit};
///
/// let knight = Piece::new(Some(0), Form::Disc).text("N").glyph("♞").name("white knight");
/// assert_eq!(knight.plain_text(), "N");
/// assert_eq!(Piece::card(Suit::Spades, "Q").plain_text(), "QS");
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Piece {
    pub owner: Owner,
    pub form: Form,
    pub count: u16,
    /// For a card, its rank.
    pub text: String,
    pub card: Option<Card>,
    pub colour: Option<Colour>,
    pub glyph: String,
    pub picture: String,
    pub name: String,
}

/// What a piece looks like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Disc,
    Ring,
    Cross,
    /// A rectangle that bears a text.
    Tile,
}

/// The side of a card that the viewer sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Card {
    FaceDown,
    /// A card with no suit shows its text alone.
    FaceUp(Option<Suit>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Suit {
    Clubs,
    Diamonds,
    Hearts,
    Spades,
}

impl Piece {
    /// One piece, which shows its side's colour and mark.
    pub fn new(owner: Owner, form: Form) -> Self {
        let [text, glyph, picture, name] = <[String; 4]>::default();
        Self { owner, form, count: 1, text, card: None, colour: None, glyph, picture, name }
    }

    /// One card, face up. The usual ranks are "A", "2" to "10", "J", "Q" and "K". With `None` as
    /// its suit, the card shows any short text. A card has no owner, and needs no side.
    pub fn card(suit: impl Into<Option<Suit>>, rank: impl ToString) -> Self {
        Self { card: Some(Card::FaceUp(suit.into())), ..Self::new(None, Form::Tile) }.text(rank)
    }

    /// One card, face down.
    pub fn face_down() -> Self {
        Self { card: Some(Card::FaceDown), ..Self::new(None, Form::Tile) }
    }

    /// How many there are.
    pub fn count(self, count: u16) -> Self {
        Self { count, ..self }
    }

    /// A text in place of the side's mark. If it is ASCII, every terminal can show it.
    pub fn text(self, text: impl ToString) -> Self {
        Self { text: text.to_string(), ..self }
    }

    /// A colour in place of the side's. For a card, the colour of its print or of its back.
    pub fn colour(self, colour: Colour) -> Self {
        Self { colour: Some(colour), ..self }
    }

    /// A symbol such as "♞", shown in place of the form and the text where that is possible.
    pub fn glyph(self, glyph: impl ToString) -> Self {
        Self { glyph: glyph.to_string(), ..self }
    }

    /// One of the game's pictures, shown in place of all else where that is possible.
    pub fn picture(self, id: impl ToString) -> Self {
        Self { picture: id.to_string(), ..self }
    }

    /// What a screen reader calls one of them, such as "white knight".
    pub fn name(self, name: impl ToString) -> Self {
        Self { name: name.to_string(), ..self }
    }

    /// Whether the two differ in nothing but their count and name.
    pub fn looks_like(&self, other: &Self) -> bool {
        (self.owner, self.form, self.card, self.colour)
            == (other.owner, other.form, other.card, other.colour)
            && [&self.text, &self.glyph, &self.picture]
                == [&other.text, &other.glyph, &other.picture]
    }

    /// The text for a client that knows no cards, glyphs or pictures.
    pub fn plain_text(&self) -> String {
        match self.card {
            Some(Card::FaceDown) => "##".into(),
            Some(Card::FaceUp(Some(suit))) => format!("{}{}", self.text, suit.letter()),
            _ if self.text.is_empty() => self.glyph.clone(),
            _ => self.text.clone(),
        }
    }
}

impl Suit {
    fn letter(self) -> char {
        match self {
            Self::Clubs => 'C',
            Self::Diamonds => 'D',
            Self::Hearts => 'H',
            Self::Spades => 'S',
        }
    }
}
