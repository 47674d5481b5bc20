//! Random play to the end of a game: inside the library if it offers that, or else from here.

use parlor_abi as abi;
use parlor_core::rules::{MAX_SEATS, Seats, State, Turn};
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

use super::calls::{check_turn, never_refuses, raw};
use super::sink::collect;
use super::{Actor, CallError, Library};

type Result<T> = std::result::Result<T, CallError>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Playout {
    /// Moves and chance outcomes.
    pub steps: u32,
    /// `None` if the steps ran out first.
    pub score: Option<Score>,
}

/// A result that costs no allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Score {
    pub winners: Seats,
    /// By seat, and 0 past the last.
    pub points: [i32; MAX_SEATS],
}

impl Score {
    /// `None` unless the game is over.
    pub fn of(turn: &Turn) -> Option<Self> {
        let Turn::Over(result) = turn else { return None };
        Some(Self::new(result.winners, &result.points))
    }

    fn new(winners: Seats, by_seat: &[i32]) -> Self {
        let mut points = [0; MAX_SEATS];
        points[..by_seat.len()].copy_from_slice(by_seat);
        Self { winners, points }
    }
}

impl Library {
    /// Whether [`Self::playout`] is one call of the library.
    pub fn has_playout(&self) -> bool {
        self.functions.playout.is_some()
    }

    /// Plays moves that are each as likely as the others. The same noise gives the same game.
    pub fn playout(
        &self,
        state: &State,
        seats: usize,
        noise: u64,
        max_steps: u32,
    ) -> Result<Playout> {
        let Some(playout) = self.functions.playout else {
            return self.playout_by_steps(state, seats, noise, max_steps);
        };
        let (mut turn, mut steps) = (abi::Turn::default(), 0);
        // SAFETY: the state, `turn` and `steps` outlive the call.
        let call =
            |out| unsafe { playout(raw(state), noise, max_steps, &mut turn, &mut steps, out) };
        collect("playout", 0, call).map_err(|error| never_refuses("playout", error))?;
        check_turn("playout", &turn, seats)?;
        let score = (turn.kind == abi::TURN_OVER)
            .then(|| Score::new(Seats(turn.seats), &turn.points[..seats]));
        if steps > max_steps || steps < max_steps && score.is_none() {
            let why = format!("playout() stops after {steps} steps, when given {max_steps}");
            return Err(CallError::Fault(why));
        }
        Ok(Playout { steps, score })
    }

    /// Like [`Self::playout`], with the core functions alone.
    pub fn playout_by_steps(
        &self,
        state: &State,
        seats: usize,
        noise: u64,
        max_steps: u32,
    ) -> Result<Playout> {
        let (mut state, mut noise, mut steps) = (state.clone(), SmallRng::seed_from_u64(noise), 0);
        loop {
            let turn = self.turn(&state, seats)?;
            let next = if steps < max_steps { self.pick(&state, &turn, &mut noise)? } else { None };
            let Some((actor, code)) = next else {
                return Ok(Playout { steps, score: Score::of(&turn) });
            };
            state =
                self.apply(&state, actor, code).map_err(|error| never_refuses("apply", error))?;
            steps += 1;
        }
    }

    /// A chance outcome, or a move of the lowest seat to move. `None` once the game is over.
    pub fn pick(
        &self,
        state: &State,
        turn: &Turn,
        noise: &mut SmallRng,
    ) -> Result<Option<(Actor, u64)>> {
        if let &Turn::Chance(outcomes) = turn {
            return Ok(Some((Actor::Chance, noise.random_range(0..outcomes))));
        }
        let Some(seat) = turn.movers().iter().next() else { return Ok(None) };
        let (codes, _) = self.legal_moves(state, seat)?;
        Ok(Some((Actor::Seat(seat), codes[noise.random_range(0..codes.len())])))
    }
}
