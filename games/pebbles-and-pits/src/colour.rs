//! The two sides.

use std::fmt;

use parlor_sdk::{Field, Reader, Result, Seat, Writer};

pub const NAMES: [&str; 2] = ["White", "Black"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    White,
    Black,
}

impl Colour {
    pub const BOTH: [Self; 2] = [Self::White, Self::Black];

    pub fn of(seat: Seat) -> Self {
        if seat == 0 { Self::White } else { Self::Black }
    }

    /// Reads [`Colour::word`] or its first letter, in any case.
    pub fn parse(text: &str) -> Option<Self> {
        let is_named = |name: &str| name.eq_ignore_ascii_case(text.trim());
        Self::BOTH.into_iter().find(|colour| is_named(colour.word()) || is_named(colour.letter()))
    }

    pub fn seat(self) -> Seat {
        self as Seat
    }

    pub fn opponent(self) -> Self {
        Self::of(1 - self.seat())
    }

    pub fn word(self) -> &'static str {
        ["white", "black"][self.seat()]
    }

    pub fn letter(self) -> &'static str {
        &self.word()[..1]
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(NAMES[self.seat()])
    }
}

impl Field for Colour {
    fn save(&self, state: &mut Writer) {
        state.put(&(*self as u8));
    }

    fn load(state: &mut Reader) -> Result<Self> {
        state.get().map(|seat: u8| Self::of(seat.into()))
    }
}
