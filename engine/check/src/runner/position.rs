//! A position of the game under test, with a method for each call that shows it or replaces it.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use anyhow::Result;
use parlor_core::rules::{
    Abilities, GameResult, Phase, Scene, Seat, SeatRole, Seats, Setup, State, Teams, Turn, Viewer,
};
use parlor_plugins::{Actor, CallError, Library};

use super::GameUnderTest;
use crate::describe::{Label, Quoted};

/// The outer error fails the check. The inner one is a refusal, which a game is allowed to give.
pub(super) type Attempt<T> = Result<Result<T, CallError>>;

#[derive(Clone)]
pub(crate) struct Position<'a> {
    pub under_test: &'a GameUnderTest<'a>,
    pub seats: usize,
    pub state: State,
    pub turn: Turn,
    /// All zero if the game is over, or has no phases.
    pub phase: Phase,
    pub phase_name: String,
}

impl<'a> Position<'a> {
    pub(crate) fn start(under_test: &'a GameUnderTest, setup: &Setup) -> Attempt<Self> {
        let call = |library: &Library| library.start(setup);
        let state = match setup.position.as_str() {
            "" => under_test.attempt(format_args!("start()"), call)?,
            text => under_test.attempt(format_args!("start({})", Quoted(text)), call)?,
        };
        state.map_or_else(
            |why| Ok(Err(why)),
            |state| Self::new(under_test, setup.seats, state).map(Ok),
        )
    }

    fn new(under_test: &'a GameUnderTest, seats: usize, state: State) -> Result<Self> {
        let turn = under_test.call(format_args!("turn()"), |game| game.turn(&state, seats))?;
        let phase =
            under_test.call(format_args!("phase()"), |game| game.phase(&state, &turn, seats))?;
        let (phase, phase_name) = phase.unwrap_or_default();
        Ok(Self { under_test, seats, state, turn, phase, phase_name })
    }

    /// The position of the same table that has this state.
    pub(crate) fn with(&self, state: State) -> Result<Self> {
        Self::new(self.under_test, self.seats, state)
    }

    pub(crate) fn abilities(&self) -> Abilities {
        self.under_test.library.description().abilities
    }

    pub(crate) fn is_over(&self) -> bool {
        matches!(self.turn, Turn::Over(_))
    }

    /// A hash of the state, which is the same in every process of one binary.
    pub(crate) fn fingerprint(&self) -> u64 {
        BuildHasherDefault::<DefaultHasher>::new().hash_one(self.state.bytes())
    }

    pub(crate) fn waited_for(&self) -> Seats {
        self.turn.movers()
    }

    /// The seats that are waited for, and the optional ones.
    pub(crate) fn movers(&self) -> Seats {
        self.turn.movers_in(Some(self.phase))
    }

    pub(crate) fn may_move(&self, viewer: Viewer) -> bool {
        matches!(viewer, Viewer::Seat(seat) if self.movers().contains(seat))
    }

    pub(crate) fn actors(&self) -> Vec<Actor> {
        match self.turn {
            Turn::Chance(_) | Turn::Shuffle(_) => vec![Actor::Chance],
            Turn::Seats(_) | Turn::Over(_) => self.movers().iter().map(Actor::Seat).collect(),
        }
    }

    pub(crate) fn text(&self, viewer: Viewer) -> Result<String> {
        let what = format_args!("write_position({})", Label(viewer));
        self.under_test.call(what, |game| game.write_position(&self.state, viewer))
    }

    pub(crate) fn json(&self, viewer: Viewer) -> Result<String> {
        let what = format_args!("write_json({})", Label(viewer));
        self.under_test.call(what, |game| game.write_json(&self.state, viewer))
    }

    pub(crate) fn board(&self, viewer: Viewer) -> Result<String> {
        let what = format_args!("write_board({})", Label(viewer));
        self.under_test.call(what, |game| game.write_board(&self.state, viewer))
    }

    /// `None` if the game has no scene extension.
    pub(crate) fn scene(&self, viewer: Viewer, picks: &[String]) -> Result<Option<Scene>> {
        let what = format_args!("draw({}, having picked {})", Label(viewer), Label(picks));
        self.under_test.call(what, |game| game.scene(&self.state, viewer, picks))
    }

    /// Empty if the game names no roles.
    pub(crate) fn roles(&self, viewer: Viewer) -> Result<Vec<SeatRole>> {
        let what = format_args!("roles({})", Label(viewer));
        self.under_test.call(what, |game| game.roles(&self.state, self.seats, viewer))
    }

    pub(crate) fn teams(&self) -> Result<Teams> {
        Ok(SeatRole::teams(&self.roles(Viewer::Referee)?))
    }

    /// The result that the engine gives a game which the players end by agreement.
    pub(crate) fn agreed(&self, winners: Seats) -> GameResult {
        GameResult::plain(winners, self.seats, "").worth(1, self.abilities().lowest_wins)
    }

    /// The position after the seat gives up, or `None` if the game leaves that to the engine.
    pub(crate) fn forfeit(&self, seat: Seat) -> Result<Option<Self>> {
        let what = format_args!("forfeit(seat {seat})");
        let state = self.under_test.call(what, |game| game.forfeit(&self.state, seat))?;
        state.map(|state| self.with(state)).transpose()
    }

    pub(crate) fn sample(&self, viewer: Viewer, noise: u64) -> Result<Self> {
        let what = format_args!("sample({}, {noise})", Label(viewer));
        self.with(self.under_test.call(what, |game| game.sample(&self.state, viewer, noise))?)
    }
}
