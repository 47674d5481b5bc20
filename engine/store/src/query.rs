//! The filters, order and page of a list of sessions.

use parlor_core::referee::Status;
use parlor_core::rules::Seats;
use parlor_core::time::Timestamp;

use crate::{Hash, Head, SessionKey, SessionRow};

#[derive(Clone, Debug, Default)]
pub struct Query {
    pub tenant: String,
    pub public_only: bool,
    pub game: Option<String>,
    /// Empty means any.
    pub statuses: Vec<Status>,
    pub tags: Vec<TagFilter>,
    pub order: Order,
    pub range: Range,
    pub limit: usize,
    /// The page also ends with the session that brings its summaries to this many bytes.
    pub max_bytes: usize,
}

impl Query {
    pub fn allows(&self, status: Status) -> bool {
        self.statuses.is_empty() || self.statuses.contains(&status)
    }

    /// Takes a row out of the limits. Returns false if the page was already full.
    pub(crate) fn make_room_for(&mut self, row: &SessionRow) -> bool {
        let has_room = !self.is_full();
        self.limit = self.limit.saturating_sub(1);
        self.max_bytes = self.max_bytes.saturating_sub(row.summary.len());
        has_room
    }

    pub(crate) fn is_full(&self) -> bool {
        self.limit == 0 || self.max_bytes == 0
    }

    /// Cuts a page from rows that are in order. `end` is where the search stopped, if it did so early.
    pub(crate) fn page(
        mut self,
        found: impl IntoIterator<Item = (Position, SessionRow)>,
        end: Option<Position>,
    ) -> ListPage {
        let (mut rows, mut last) = (Vec::new(), None);
        for (position, row) in found {
            if !self.make_room_for(&row) {
                return ListPage { rows, next: last };
            }
            rows.push(row);
            last = Some(position);
        }
        ListPage { rows, next: end }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct TagFilter {
    pub hash: Hash,
    pub seats: SeatFilter,
}

/// What must be true of one of a tag's seats. The numbers are part of page tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SeatFilter {
    /// The tag need not have a seat, as a label and a former player have none.
    Ignored = 4,
    Held = 0,
    ToMove = 1,
    ToAnswer = 2,
    ToMoveOrAnswer = 3,
}

impl SeatFilter {
    pub fn accepts(self, seats: Seats, head: &Head) -> bool {
        let wanted = match self {
            Self::Ignored => return true,
            Self::Held => u32::MAX,
            Self::ToMove => head.to_move.0,
            Self::ToAnswer => head.to_answer.0,
            Self::ToMoveOrAnswer => head.to_move.0 | head.to_answer.0,
        };
        seats.0 & wanted != 0
    }

    pub(crate) fn needs_play(self) -> bool {
        !matches!(self, Self::Ignored | Self::Held)
    }
}

/// The numbers are part of page tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    /// Newest first, as the sessions were stored.
    #[default]
    Key = 0,
    /// Newest first, by the times in their logs.
    Created = 1,
    Updated = 2,
    /// Soonest first, and then the newest of those that have none.
    Deadline = 3,
}

impl Order {
    pub fn position(self, key: SessionKey, created: Timestamp, head: &Head) -> Position {
        let rank = match self {
            Self::Key => UNRANKED,
            Self::Created => created.0,
            Self::Updated => head.time.0,
            Self::Deadline => head.deadline.map_or(UNRANKED, |time| time.0.saturating_neg()),
        };
        Position { rank, key }
    }
}

/// The rank of sessions that only their keys put in order.
pub(crate) const UNRANKED: i64 = -i64::MAX;

/// A session's place in a list. Every list goes from higher positions to lower ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// A time, or the negative of a deadline.
    pub rank: i64,
    pub key: SessionKey,
}

impl Position {
    pub fn of_key(key: SessionKey) -> Self {
        Self { rank: UNRANKED, key }
    }

    /// Above all sessions with a lower rank, and below all others.
    fn between_ranks(rank: i64) -> Self {
        Self { rank, key: SessionKey(0) }
    }
}

/// The part of a list that a page is taken from.
#[derive(Clone, Copy, Debug)]
pub struct Range {
    pub(crate) below: Position,
    pub(crate) lowest_rank: i64,
}

impl Default for Range {
    fn default() -> Self {
        Self { below: Position::between_ranks(i64::MAX), lowest_rank: UNRANKED }
    }
}

impl Range {
    /// The sessions whose time in this order is `from` or later, and before `until`. Both must be far
    /// from the ends of their type.
    pub fn of_times(order: Order, from: Option<Timestamp>, until: Option<Timestamp>) -> Self {
        let (lowest, above) = match order {
            _ if from.or(until).is_none() => return Self::default(),
            Order::Deadline => (until.map(|time| 1 - time.0), from.map(|time| 1 - time.0)),
            _ => (from.map(|time| time.0), until.map(|time| time.0)),
        };
        let below = Position::between_ranks(above.unwrap_or(i64::MAX));
        Self { below, lowest_rank: lowest.unwrap_or(UNRANKED + 1) }
    }

    /// What is left after this position.
    pub fn after(self, position: Position) -> Self {
        Self { below: self.below.min(position), ..self }
    }

    pub fn contains(self, position: Position) -> bool {
        position < self.below && position.rank >= self.lowest_rank
    }
}

/// It may be short, or even empty, and still not be the last.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ListPage {
    pub rows: Vec<SessionRow>,
    /// What the next page comes after. `None` on the last page.
    pub next: Option<Position>,
}
