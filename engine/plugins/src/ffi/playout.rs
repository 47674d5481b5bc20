//! Random play to the end of a game, by the library's playout extension or else step by step.

use parlor_abi as abi;
use parlor_core::rules::{MAX_SEATS, Seats, State, Turn};
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

use super::calls::{check_turn, raw_state, refusal_as_fault};
use super::sink::collect_output;
use super::{Actor, CallError, Library};

type Result<T> = std::result::Result<T, CallError>;

/// The outcome of one random game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Playout {
    /// The number of moves and chance outcomes that were played.
    pub steps: u32,
    /// `None` if the game had not ended at the step limit.
    pub score: Option<Score>,
}

/// A game's result without its reason, so that a playout need not allocate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Score {
    pub winners: Seats,
    /// Indexed by seat. The entries after the last seat are 0.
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
    /// Whether the game has the playout extension, which makes [`Self::playout`] a single call.
    pub fn has_playout(&self) -> bool {
        self.functions.playout.is_some()
    }

    /// Plays uniformly random moves. The same `noise` gives the same game.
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
        let call = |out| unsafe {
            playout(raw_state(state), noise, max_steps, &mut turn, &mut steps, out)
        };
        collect_output("playout", 0, call).map_err(|error| refusal_as_fault("playout", error))?;
        check_turn("playout", &turn, seats)?;
        let score = (turn.kind == abi::TURN_OVER)
            .then(|| Score::new(Seats(turn.seats), &turn.points[..seats]));
        if steps > max_steps || steps < max_steps && score.is_none() {
            let why = format!("playout() stops after {steps} steps, when given {max_steps}");
            return Err(CallError::Fault(why));
        }
        Ok(Playout { steps, score })
    }

    /// Like [`Self::playout`], but never uses the extension.
    pub fn playout_by_steps(
        &self,
        state: &State,
        seats: usize,
        noise: u64,
        max_steps: u32,
    ) -> Result<Playout> {
        let (mut state, mut rng, mut steps) = (state.clone(), SmallRng::seed_from_u64(noise), 0);
        loop {
            let turn = self.turn(&state, seats)?;
            let next =
                if steps < max_steps { self.random_step(&state, &turn, &mut rng)? } else { None };
            let Some((actor, code)) = next else {
                return Ok(Playout { steps, score: Score::of(&turn) });
            };
            state = self
                .apply(&state, actor, code)
                .map_err(|error| refusal_as_fault("apply", error))?;
            steps += 1;
        }
    }

    /// Picks a random chance outcome, or a random move of the lowest seat that is to move. Returns
    /// `None` if the game is over.
    pub fn random_step(
        &self,
        state: &State,
        turn: &Turn,
        rng: &mut SmallRng,
    ) -> Result<Option<(Actor, u64)>> {
        if let &Turn::Chance(outcomes) = turn {
            return Ok(Some((Actor::Chance, rng.random_range(0..outcomes))));
        }
        let Some(seat) = turn.movers().iter().next() else { return Ok(None) };
        let (codes, _) = self.legal_moves(state, seat)?;
        Ok(Some((Actor::Seat(seat), codes[rng.random_range(0..codes.len())])))
    }
}
