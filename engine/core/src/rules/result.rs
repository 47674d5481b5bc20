//! How a game ended, and who wins and loses together.

use serde::{Deserialize, Serialize};

use super::{Seat, Seats};

/// This is stored as part of an event.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct GameResult {
    #[serde(rename = "winners")]
    pub winners: Seats,
    /// By seat.
    #[serde(rename = "points")]
    pub points: Vec<i32>,
    #[serde(rename = "reason")]
    pub reason: String,
    /// Whether having no winners means that everyone lost, and not a draw.
    #[serde(rename = "all_lost", default, skip_serializing_if = "std::ops::Not::not")]
    pub all_lost: bool,
    #[serde(rename = "teams", default, skip_serializing_if = "Teams::is_empty")]
    pub teams: Teams,
}

impl GameResult {
    /// A result in which each winner scores one point.
    pub fn plain(winners: Seats, seats: usize, reason: &str) -> Self {
        let points = (0..seats).map(|seat| i32::from(winners.contains(seat))).collect();
        Self { winners, points, reason: reason.into(), ..Self::default() }
    }

    /// The result when a seat gives up for its team. The others among `playing` win.
    pub fn given_up(seat: Seat, playing: Seats, teams: &Teams, seats: usize, reason: &str) -> Self {
        let winners = playing - teams.of(seat);
        let all_lost = winners.is_empty() && !teams.is_empty();
        Self { all_lost, teams: teams.clone(), ..Self::plain(winners, seats, reason) }
    }

    /// Sets the points of a result that the engine decided. They go to each winner, or to each
    /// loser if the lowest score wins.
    pub fn worth(mut self, points: i32, lowest_wins: bool) -> Self {
        let (ending, seats) = (self.ending(), self.points.len());
        let scoring_value = if lowest_wins { -1.0 } else { 1.0 };
        for (seat, share) in self.points.iter_mut().enumerate() {
            *share = if ending.value(seat, seats) == scoring_value { points } else { 0 };
        }
        self
    }

    pub fn ending(&self) -> Ending {
        Ending { winners: self.winners, all_lost: self.all_lost }
    }
}

/// Who won and who lost, without the points.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ending {
    pub winners: Seats,
    pub all_lost: bool,
}

impl Ending {
    /// 1 for a win, 0 for a draw and -1 for a loss. A game with one seat has no draws.
    pub fn value(self, seat: Seat, seats: usize) -> f64 {
        match self.winners {
            winners if winners.contains(seat) => 1.0,
            Seats::NONE if seats > 1 && !self.all_lost => 0.0,
            _ => -1.0,
        }
    }
}

/// The teams of two or more seats. Any other seat plays alone.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Teams(Box<[Seats]>);

impl Teams {
    /// Groups the seats by the name of their team, which is empty for a seat that has none.
    pub fn from_names<'a>(names: impl Iterator<Item = &'a str> + Clone) -> Self {
        let named = |name| names.clone().enumerate().filter(move |it| it.1 == name).map(|it| it.0);
        let mut teams = Vec::new();
        for name in names.clone().filter(|name| !name.is_empty()) {
            if named(name).count() > 1 && !teams.contains(&named(name).collect()) {
                teams.push(named(name).collect());
            }
        }
        Self(teams.into())
    }

    /// All the seats of a table of this size, as one team.
    pub fn one(seats: usize) -> Self {
        Self::from_names(std::iter::repeat_n("all", seats))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The seat and its partners.
    pub fn of(&self, seat: Seat) -> Seats {
        self.0.iter().copied().find(|team| team.contains(seat)).unwrap_or(Seats::NONE.with(seat))
    }

    /// Every seat that has a partner.
    pub fn members(&self) -> Seats {
        self.0.iter().fold(Seats::NONE, |all, &team| all | team)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }
}
