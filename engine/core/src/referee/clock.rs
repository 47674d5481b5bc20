//! The players' clocks. They depend only on the times of the events, so a replay reproduces them.

use serde::{Deserialize, Serialize};

use crate::rules::{Seat, Seats};

pub type Millis = i64;

/// A session's clock settings. At least one of `initial` and `per_move` is set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TimeControl {
    /// The time that each seat starts with.
    #[serde(rename = "initial")]
    pub initial: Option<Millis>,
    /// The time that is added after each move.
    #[serde(rename = "increment")]
    pub increment: Millis,
    /// The time at the start of each turn that is not charged.
    #[serde(rename = "delay")]
    pub delay: Millis,
    /// The longest that one turn may last.
    #[serde(rename = "per_move")]
    pub per_move: Option<Millis>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Clocks {
    control: TimeControl,
    seats: Vec<SeatClock>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct SeatClock {
    /// The time that the seat had left when its current turn began.
    bank: Millis,
    /// The time that the seat has used in its current turn.
    used: Millis,
    /// What the owner has added to `per_move` for the seat's current or next turn.
    extra: Millis,
}

impl Clocks {
    pub(super) fn new(control: TimeControl, seats: usize) -> Self {
        let clock = SeatClock { bank: control.initial.unwrap_or(0), used: 0, extra: 0 };
        Self { control, seats: vec![clock; seats] }
    }

    /// What the seat's clock shows.
    pub fn remaining(&self, seat: Seat) -> Millis {
        match self.control.initial {
            Some(_) => self.seats[seat].bank_after_turn(self.control.delay),
            None => self.time_left_in_turn(seat),
        }
    }

    /// How much longer the seat's turn may last.
    pub(super) fn time_left_in_turn(&self, seat: Seat) -> Millis {
        let SeatClock { bank, used, extra } = self.seats[seat];
        let banked = self.control.initial.map(|_| bank.saturating_add(self.control.delay));
        let per_move = self.control.per_move.map(|limit| limit.saturating_add(extra));
        let whole = banked.into_iter().chain(per_move).min().unwrap_or(Millis::MAX);
        whole.saturating_sub(used).max(0)
    }

    /// How long the seat can take over each turn of a long game, without running out.
    pub fn turn_budget(&self, seat: Seat) -> Millis {
        const TURNS_AHEAD: Millis = 20;
        let TimeControl { initial, increment, delay, .. } = self.control;
        let banked = initial.map(|_| self.seats[seat].bank / TURNS_AHEAD + (increment + delay) / 2);
        banked.unwrap_or(Millis::MAX).min(self.time_left_in_turn(seat) / 2)
    }

    /// Adds `time` to what the `running` seats have used. A negative time gives some back.
    pub(super) fn charge(&mut self, running: Seats, time: Millis) {
        for clock in clocks_of(&mut self.seats, running) {
            clock.used = clock.used.saturating_add(time).max(0);
        }
    }

    /// Changes what the seat's clock shows by `add`, but not to less than nothing.
    pub(super) fn adjust(&mut self, seat: Seat, add: Millis, is_its_turn: bool) {
        let add = add.max(-self.remaining(seat));
        let (has_bank, clock) = (self.control.initial.is_some(), &mut self.seats[seat]);
        if has_bank {
            clock.bank = clock.bank.saturating_add(add);
        }
        // Time that is given to a seat in mid-turn would be of no use if `per_move` still ended it.
        if !has_bank || is_its_turn && add > 0 {
            clock.extra = clock.extra.saturating_add(add);
        }
    }

    /// Deducts the time used from each of these seats' banks, without adding the increment.
    pub(super) fn end_turns(&mut self, seats: Seats) {
        for clock in clocks_of(&mut self.seats, seats) {
            *clock =
                SeatClock { bank: clock.bank_after_turn(self.control.delay), used: 0, extra: 0 };
        }
    }

    /// A seat that is not `running` keeps any time that was added for its next turn.
    pub(super) fn end_all_turns(&mut self, running: Seats) {
        for (seat, clock) in self.seats.iter_mut().enumerate() {
            let extra = if running.contains(seat) { 0 } else { clock.extra };
            *clock = SeatClock { bank: clock.bank_after_turn(self.control.delay), used: 0, extra };
        }
    }

    /// Removes the increment that a move earned. Otherwise a seat could gain time by moving and
    /// taking the move back.
    pub(super) fn take_back_move(&mut self, seat: Seat) {
        if let Some(clock) = self.seats.get_mut(seat) {
            clock.bank = clock.bank.saturating_sub(self.control.increment).max(0);
        }
    }

    /// The seats that would be short of time if their turns ended now, and they lost an increment for
    /// each time that they are in `movers`. Short is less than an increment, and less than half of
    /// the initial time.
    pub(super) fn short_after_takeback(&self, movers: &[Seat]) -> Seats {
        let TimeControl { initial, increment, delay, .. } = self.control;
        let enough = increment.min(initial.unwrap_or(0).saturating_add(1) / 2);
        let is_short = |&seat: &Seat| {
            let moves = movers.iter().filter(|&&mover| mover == seat).count() as Millis;
            let bank = self.seats[seat].bank_after_turn(delay);
            moves > 0 && bank.saturating_sub(moves.saturating_mul(increment)) < enough
        };
        (0..self.seats.len()).filter(is_short).collect()
    }

    pub(super) fn used_in_turn(&self, seat: Seat) -> Millis {
        self.seats[seat].used
    }

    pub(super) fn complete_move(&mut self, seat: Seat) {
        self.end_turns(Seats::NONE.with(seat));
        let bank = &mut self.seats[seat].bank;
        *bank = bank.saturating_add(self.control.increment);
    }
}

impl SeatClock {
    fn bank_after_turn(self, delay: Millis) -> Millis {
        self.bank.saturating_sub(self.used.saturating_sub(delay).max(0)).max(0)
    }
}

fn clocks_of(clocks: &mut [SeatClock], seats: Seats) -> impl Iterator<Item = &mut SeatClock> {
    clocks.iter_mut().enumerate().filter(move |(seat, _)| seats.contains(*seat)).map(|(_, it)| it)
}
