//! Random play to the end of a game, by the library's playout extension or else step by step.

use parlor_abi as abi;
use parlor_core::rules::{Ending, MAX_SEATS, Order, Seats, State, Turn};
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

use super::calls::{raw_state, refusal_as_fault};
use super::sink::collect_output;
use super::{Actor, CallError, Library, Move};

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
    pub ending: Ending,
    /// Indexed by seat. The entries after the last seat are 0.
    pub points: [i32; MAX_SEATS],
}

impl Score {
    /// `None` unless the game is over.
    pub fn of(turn: &Turn) -> Option<Self> {
        let Turn::Over(result) = turn else { return None };
        Some(Self::new(result.ending(), &result.points))
    }

    fn new(ending: Ending, by_seat: &[i32]) -> Self {
        let mut points = [0; MAX_SEATS];
        points[..by_seat.len()].copy_from_slice(by_seat);
        Self { ending, points }
    }
}

/// One step of a random game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RandomStep {
    Play(Actor, Move),
    /// The phase's time is up.
    Expire,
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
        self.check_turn("playout", &turn, seats)?;
        let ending =
            Ending { winners: Seats(turn.seats), all_lost: turn.kind == abi::TURN_ALL_LOST };
        let is_over = turn.kind == abi::TURN_OVER || ending.all_lost;
        let score = is_over.then(|| Score::new(ending, &turn.points[..seats]));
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
            let next = if steps < max_steps {
                self.random_step(&state, &turn, seats, &mut rng)?
            } else {
                None
            };
            let Some(step) = next else { return Ok(Playout { steps, score: Score::of(&turn) }) };
            state = self.take_random_step(&state, &step)?;
            steps += 1;
        }
    }

    /// Picks a random chance outcome or order, or a random move of the lowest seat that is waited
    /// for. If none is, the phase expires, or else the lowest optional seat moves. Returns `None` if
    /// the game is over.
    pub fn random_step(
        &self,
        state: &State,
        turn: &Turn,
        seats: usize,
        rng: &mut SmallRng,
    ) -> Result<Option<RandomStep>> {
        let by_chance = |play| Ok(Some(RandomStep::Play(Actor::Chance, play)));
        let movers = match *turn {
            Turn::Over(_) => return Ok(None),
            Turn::Chance(outcomes) => return by_chance(Move::Code(rng.random_range(0..outcomes))),
            Turn::Shuffle(count) => {
                return by_chance(Move::Order(Order::draw(count, |range| {
                    rng.random_range(0..range)
                })));
            }
            Turn::Seats(_) => self.needed_movers(state, turn, seats)?,
        };
        let Some(seat) = movers.iter().next() else { return Ok(Some(RandomStep::Expire)) };
        let (mut moves, _) = self.bot_moves(state, seat, rng)?;
        let play = moves.swap_remove(rng.random_range(0..moves.len()));
        Ok(Some(RandomStep::Play(Actor::Seat(seat), play)))
    }

    /// The seats of which one must move for the game to go on. There are none if time will do.
    pub fn needed_movers(&self, state: &State, turn: &Turn, seats: usize) -> Result<Seats> {
        if !turn.movers().is_empty() {
            return Ok(turn.movers());
        }
        let phase = self.phase(state, turn, seats)?.filter(|(phase, _)| !phase.is_timed());
        Ok(phase.map_or(Seats::NONE, |(phase, _)| phase.optional))
    }

    /// The state after a step that [`Self::random_step`] picked. A refusal is the game's fault.
    pub fn take_random_step(&self, state: &State, step: &RandomStep) -> Result<State> {
        match step {
            RandomStep::Play(actor, play) => self
                .play_move(state, *actor, play)
                .map_err(|error| refusal_as_fault("apply", error)),
            RandomStep::Expire => self.expire(state)?.ok_or_else(|| {
                CallError::Fault("a phase waits for no seat, but expire() does not end it".into())
            }),
        }
    }
}
