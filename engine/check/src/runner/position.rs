//! A position of the game under test, with a method for each call that checks make on it.

use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use anyhow::Result;
use parlor_core::error::Quoted;
use parlor_core::rules::{Scene, Seat, Setup, State, Turn, Viewer};
use parlor_plugins::{Actor, CallError, Library};
use rand::RngExt;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;

use super::GameUnderTest;

/// If chance has more outcomes than this, only the first, the last and some between are tried.
const MAX_OUTCOMES: u64 = 256;

/// The outer error fails the check. The inner one is a refusal, which a game is allowed to give.
type Attempt<T> = Result<Result<T, CallError>>;

#[derive(Clone)]
pub(crate) struct Position<'a> {
    pub under_test: &'a GameUnderTest<'a>,
    pub seats: usize,
    pub state: State,
    pub turn: Turn,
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
        let turn =
            under_test.call(format_args!("turn()"), |library| library.turn(&state, seats))?;
        Ok(Self { under_test, seats, state, turn })
    }

    pub(crate) fn is_over(&self) -> bool {
        matches!(self.turn, Turn::Over(_))
    }

    /// A hash of the state, which is the same in every process of one binary.
    pub(crate) fn fingerprint(&self) -> u64 {
        BuildHasherDefault::<DefaultHasher>::new().hash_one(self.state.bytes())
    }

    pub(crate) fn actors(&self) -> Vec<Actor> {
        match self.turn {
            Turn::Chance(_) => vec![Actor::Chance],
            _ => self.turn.movers().iter().map(Actor::Seat).collect(),
        }
    }

    /// The codes of the actor's legal moves or chance outcomes, and whether the list was cut short.
    pub(crate) fn codes(&self, actor: Actor) -> Result<(Vec<u64>, bool)> {
        match (actor, &self.turn) {
            (Actor::Seat(seat), _) => {
                let what = format_args!("legal_moves(seat {seat})");
                self.under_test.call(what, |library| library.legal_moves(&self.state, seat))
            }
            (_, &Turn::Chance(count)) if count > MAX_OUTCOMES => {
                let stride = (count - 1) / MAX_OUTCOMES;
                let spread = (0..MAX_OUTCOMES).map(|index| index * stride);
                Ok((spread.chain([count - 1]).collect(), true))
            }
            (_, &Turn::Chance(count)) => Ok(((0..count).collect(), false)),
            _ => Ok((Vec::new(), false)),
        }
    }

    /// Picks a random move or chance outcome. Returns `None` if the game is over.
    pub(crate) fn random_step(&self, rng: &mut SmallRng) -> Result<Option<(Actor, u64)>> {
        if let Turn::Chance(count) = self.turn {
            return Ok(Some((Actor::Chance, rng.random_range(0..count))));
        }
        let Some(&actor) = self.actors().choose(rng) else { return Ok(None) };
        Ok(self.codes(actor)?.0.choose(rng).map(|&code| (actor, code)))
    }

    /// The positions of a random game from here, without this one.
    pub(crate) fn random_play(&self, rng: &mut SmallRng) -> impl Iterator<Item = Result<Self>> {
        let mut last = self.clone();
        let mut step = move || {
            let Some((actor, code)) = last.random_step(rng)? else { return Ok(None) };
            last = last.after(actor, code)?;
            Ok(Some(last.clone()))
        };
        std::iter::from_fn(move || step().transpose())
    }

    pub(crate) fn try_apply(&self, actor: Actor, code: u64) -> Attempt<State> {
        let what = format_args!("apply({}, {code})", Label(actor));
        self.under_test.attempt(what, |library| library.apply(&self.state, actor, code))
    }

    pub(crate) fn after(&self, actor: Actor, code: u64) -> Result<Self> {
        let what = format_args!("apply({}, {code})", Label(actor));
        let state =
            self.under_test.call(what, |library| library.apply(&self.state, actor, code))?;
        Self::new(self.under_test, self.seats, state)
            .map_err(|why| why.context(format!("after {what}")))
    }

    pub(crate) fn parse(&self, actor: Actor, text: &str) -> Attempt<u64> {
        let what = format_args!("parse_move({}, {})", Label(actor), Quoted(text));
        self.under_test.attempt(what, |library| library.parse_move(&self.state, actor, text))
    }

    pub(crate) fn write(&self, actor: Actor, code: u64, viewer: Viewer) -> Result<String> {
        let what = format_args!("write_move({}, {code}, {})", Label(actor), Label(viewer));
        self.under_test.call(what, |library| library.write_move(&self.state, actor, code, viewer))
    }

    pub(crate) fn text(&self, viewer: Viewer) -> Result<String> {
        let what = format_args!("write_position({})", Label(viewer));
        self.under_test.call(what, |library| library.write_position(&self.state, viewer))
    }

    pub(crate) fn json(&self, viewer: Viewer) -> Result<String> {
        let what = format_args!("write_json({})", Label(viewer));
        self.under_test.call(what, |library| library.write_json(&self.state, viewer))
    }

    pub(crate) fn board(&self, viewer: Viewer) -> Result<String> {
        let what = format_args!("write_board({})", Label(viewer));
        self.under_test.call(what, |library| library.write_board(&self.state, viewer))
    }

    /// `None` if the game has no scene extension.
    pub(crate) fn scene(&self, viewer: Viewer, picks: &[String]) -> Result<Option<Scene>> {
        let what = format_args!("draw({}, {picks:?})", Label(viewer));
        self.under_test.call(what, |library| library.scene(&self.state, viewer, picks))
    }

    /// The position after the seat gives up, or `None` if the game leaves that to the engine.
    pub(crate) fn forfeit(&self, seat: Seat) -> Result<Option<Self>> {
        let what = format_args!("forfeit(seat {seat})");
        let state = self.under_test.call(what, |library| library.forfeit(&self.state, seat))?;
        state.map(|state| Self::new(self.under_test, self.seats, state)).transpose()
    }

    pub(crate) fn sample(&self, viewer: Viewer, noise: u64) -> Result<Self> {
        let what = format_args!("sample({}, {noise})", Label(viewer));
        let state =
            self.under_test.call(what, |library| library.sample(&self.state, viewer, noise))?;
        Self::new(self.under_test, self.seats, state)
    }
}

/// Names an actor or a viewer in a message.
pub(crate) struct Label<T>(pub T);

impl fmt::Display for Label<Actor> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Actor::Seat(seat) => write!(out, "seat {seat}"),
            Actor::Chance => out.write_str("chance"),
        }
    }
}

impl fmt::Display for Label<Viewer> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Viewer::Seat(seat) => write!(out, "seat {seat}"),
            Viewer::Spectator => out.write_str("a spectator"),
            Viewer::Referee => out.write_str("the referee"),
        }
    }
}
