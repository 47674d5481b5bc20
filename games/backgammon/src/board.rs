//! Where the checkers stand. Each side numbers the points from its own home.

/// Where borne-off checkers are counted.
pub const OFF: u8 = 0;
/// Where hit checkers wait.
pub const BAR: u8 = 25;
/// How many checkers a side has.
pub const CHECKERS: u8 = 15;

/// The other side's number for a point.
pub(crate) const fn opposite(point: u8) -> u8 {
    25 - point
}

/// One side's checkers, counted from [`OFF`] over its 24 points to [`BAR`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Side(pub(crate) [u8; 26]);

impl Side {
    const START: Self = {
        let mut counts = [0; 26];
        (counts[24], counts[13], counts[8], counts[6]) = (2, 5, 3, 5);
        Self(counts)
    };

    /// How many checkers are on a point, [`OFF`] or on the [`BAR`].
    ///
    /// # Panics
    /// If `point` is above [`BAR`].
    pub fn on(&self, point: u8) -> u8 {
        self.0[usize::from(point)]
    }

    /// The pips that the side needs to bear off everything.
    pub fn pips(&self) -> u16 {
        self.0.iter().zip(0..).map(|(&count, point)| u16::from(count) * point).sum()
    }

    /// Whether every checker is borne off.
    pub fn has_finished(&self) -> bool {
        self.on(OFF) == CHECKERS
    }

    /// What the side would lose if the game ended now.
    pub fn loss(&self) -> Margin {
        if self.on(OFF) > 0 {
            Margin::Single
        } else if (19..=BAR).any(|point| self.on(point) > 0) {
            Margin::Backgammon
        } else {
            Margin::Gammon
        }
    }

    fn has_closed_home(&self) -> bool {
        (1..=6).all(|point| self.on(point) >= 2)
    }
}

/// How big a win is. Its number multiplies the cube.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Margin {
    /// The loser has borne off a checker.
    Single = 1,
    /// The loser has borne off none.
    Gammon = 2,
    /// As a gammon, with a checker still on the bar or in the winner's home.
    Backgammon = 3,
}

impl Margin {
    pub(crate) const ALL: [Self; 3] = [Self::Single, Self::Gammon, Self::Backgammon];

    pub(crate) fn from_number(number: u8) -> Option<Self> {
        Self::ALL.into_iter().find(|&it| it as u8 == number)
    }
}

/// Both sides' checkers, seen by the side on roll.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Board {
    pub(crate) mover: Side,
    pub(crate) opponent: Side,
}

impl Board {
    /// The starting position.
    pub const START: Self = Self { mover: Side::START, opponent: Side::START };

    /// Builds a board from each side's counts, from its 1-point to the bar. An error says why the
    /// position is impossible.
    pub(crate) fn from_counts(mover: [u8; 25], opponent: [u8; 25]) -> Result<Self, String> {
        let board = Self {
            mover: complete(mover, "the side on roll")?,
            opponent: complete(opponent, "the side not on roll")?,
        };
        let shared = |&point: &u8| board.mover.on(point) > 0 && board.opposing(point) > 0;
        if let Some(point) = (1..BAR).find(shared) {
            return Err(format!("both sides have checkers on the mover's {point}-point"));
        }
        let sides = [board.mover, board.opponent];
        if sides.iter().all(Side::has_finished) {
            return Err("neither side has a checker left".into());
        }
        if sides.iter().all(|side| side.on(BAR) > 0 && side.has_closed_home()) {
            return Err("both sides are on the bar against a closed board".into());
        }
        Ok(board)
    }

    /// The side on roll.
    pub fn mover(&self) -> &Side {
        &self.mover
    }

    /// The other side, in its own numbering.
    pub fn opponent(&self) -> &Side {
        &self.opponent
    }

    /// The same checkers with the other side on roll.
    pub fn flipped(&self) -> Self {
        Self { mover: self.opponent, opponent: self.mover }
    }

    /// How many opposing checkers stand on one of the mover's 24 points.
    pub(crate) fn opposing(&self, point: u8) -> u8 {
        self.opponent.on(opposite(point))
    }

    /// Whether a checker that lands here hits.
    pub(crate) fn has_blot(&self, point: u8) -> bool {
        (1..BAR).contains(&point) && self.opposing(point) == 1
    }
}

/// Builds a side from the checkers in play. The rest count as borne off.
fn complete(in_play: [u8; 25], name: &str) -> Result<Side, String> {
    let total: u32 = in_play.iter().copied().map(u32::from).sum();
    if total > CHECKERS.into() {
        return Err(format!("{name} has {total} checkers, and the most is {CHECKERS}"));
    }
    let mut counts = [CHECKERS - total as u8; 26];
    counts[1..].copy_from_slice(&in_play);
    Ok(Side(counts))
}
