//! A state of the game under test, and all that can be asked about it.

use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use anyhow::Result;
use parlor_core::error::Quoted;
use parlor_core::rules::{Scene, Seat, Setup, State, Turn, Viewer};
use parlor_plugins::{Actor, CallError, Library};
use rand::RngExt;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;

use super::Subject;

/// Of more chance outcomes than this, the first, the last and some between are tried.
const MOST_OUTCOMES: u64 = 256;

type Attempt<T> = Result<Result<T, CallError>>;

#[derive(Clone)]
pub struct Position<'a> {
    pub subject: &'a Subject<'a>,
    pub seats: usize,
    pub state: State,
    pub turn: Turn,
}

impl<'a> Position<'a> {
    pub fn start(subject: &'a Subject, setup: &Setup) -> Attempt<Self> {
        let call = |library: &Library| library.start(setup);
        let state = match setup.position.as_str() {
            "" => subject.attempt(format_args!("start()"), call)?,
            text => subject.attempt(format_args!("start({})", Quoted(text)), call)?,
        };
        state
            .map_or_else(|why| Ok(Err(why)), |state| Self::new(subject, setup.seats, state).map(Ok))
    }

    fn new(subject: &'a Subject, seats: usize, state: State) -> Result<Self> {
        let turn = subject.call(format_args!("turn()"), |library| library.turn(&state, seats))?;
        Ok(Self { subject, seats, state, turn })
    }

    pub fn is_over(&self) -> bool {
        matches!(self.turn, Turn::Over(_))
    }

    /// The same in every process of one build.
    pub fn fingerprint(&self) -> u64 {
        BuildHasherDefault::<DefaultHasher>::new().hash_one(self.state.bytes())
    }

    pub fn actors(&self) -> Vec<Actor> {
        match self.turn {
            Turn::Chance(_) => vec![Actor::Chance],
            _ => self.turn.movers().iter().map(Actor::Seat).collect(),
        }
    }

    /// The actor's legal codes, and whether it has more.
    pub fn codes(&self, actor: Actor) -> Result<(Vec<u64>, bool)> {
        match (actor, &self.turn) {
            (Actor::Seat(seat), _) => {
                let what = format_args!("legal_moves(seat {seat})");
                self.subject.call(what, |library| library.legal_moves(&self.state, seat))
            }
            (_, &Turn::Chance(count)) if count > MOST_OUTCOMES => {
                let stride = (count - 1) / MOST_OUTCOMES;
                let spread = (0..MOST_OUTCOMES).map(|index| index * stride);
                Ok((spread.chain([count - 1]).collect(), true))
            }
            (_, &Turn::Chance(count)) => Ok(((0..count).collect(), false)),
            _ => Ok((Vec::new(), false)),
        }
    }

    /// `None` once the game is over.
    pub fn pick(&self, noise: &mut SmallRng) -> Result<Option<(Actor, u64)>> {
        if let Turn::Chance(count) = self.turn {
            return Ok(Some((Actor::Chance, noise.random_range(0..count))));
        }
        let Some(&actor) = self.actors().choose(noise) else { return Ok(None) };
        Ok(self.codes(actor)?.0.choose(noise).map(|&code| (actor, code)))
    }

    /// The positions of a random game from here, without this one.
    pub fn random_play(&self, noise: &mut SmallRng) -> impl Iterator<Item = Result<Self>> {
        let mut last = self.clone();
        let mut step = move || {
            let Some((actor, code)) = last.pick(noise)? else { return Ok(None) };
            last = last.after(actor, code)?;
            Ok(Some(last.clone()))
        };
        std::iter::from_fn(move || step().transpose())
    }

    pub fn try_code(&self, actor: Actor, code: u64) -> Attempt<State> {
        let what = format_args!("apply({}, {code})", Who(actor));
        self.subject.attempt(what, |library| library.apply(&self.state, actor, code))
    }

    pub fn after(&self, actor: Actor, code: u64) -> Result<Self> {
        let what = format_args!("apply({}, {code})", Who(actor));
        let state = self.subject.call(what, |library| library.apply(&self.state, actor, code))?;
        Self::new(self.subject, self.seats, state)
            .map_err(|why| why.context(format!("after {what}")))
    }

    pub fn parse(&self, actor: Actor, text: &str) -> Attempt<u64> {
        let what = format_args!("parse_move({}, {})", Who(actor), Quoted(text));
        self.subject.attempt(what, |library| library.parse_move(&self.state, actor, text))
    }

    pub fn write(&self, actor: Actor, code: u64, viewer: Viewer) -> Result<String> {
        let what = format_args!("write_move({}, {code}, {})", Who(actor), Who(viewer));
        self.subject.call(what, |library| library.write_move(&self.state, actor, code, viewer))
    }

    pub fn text(&self, viewer: Viewer) -> Result<String> {
        let what = format_args!("write_position({})", Who(viewer));
        self.subject.call(what, |library| library.write_position(&self.state, viewer))
    }

    pub fn json(&self, viewer: Viewer) -> Result<String> {
        let what = format_args!("write_json({})", Who(viewer));
        self.subject.call(what, |library| library.write_json(&self.state, viewer))
    }

    pub fn board(&self, viewer: Viewer) -> Result<String> {
        let what = format_args!("write_board({})", Who(viewer));
        self.subject.call(what, |library| library.write_board(&self.state, viewer))
    }

    /// `None` from a game that has none.
    pub fn scene(&self, viewer: Viewer, picks: &[String]) -> Result<Option<Scene>> {
        let what = format_args!("draw({}, {picks:?})", Who(viewer));
        self.subject.call(what, |library| library.scene(&self.state, viewer, picks))
    }

    /// `None` when the game leaves it to the engine.
    pub fn forfeit(&self, seat: Seat) -> Result<Option<Self>> {
        let what = format_args!("forfeit(seat {seat})");
        let state = self.subject.call(what, |library| library.forfeit(&self.state, seat))?;
        state.map(|state| Self::new(self.subject, self.seats, state)).transpose()
    }

    pub fn sample(&self, viewer: Viewer, noise: u64) -> Result<Self> {
        let what = format_args!("sample({}, {noise})", Who(viewer));
        let state =
            self.subject.call(what, |library| library.sample(&self.state, viewer, noise))?;
        Self::new(self.subject, self.seats, state)
    }
}

/// Names an actor or a viewer in a message.
pub struct Who<T>(pub T);

impl fmt::Display for Who<Actor> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Actor::Seat(seat) => write!(out, "seat {seat}"),
            Actor::Chance => out.write_str("chance"),
        }
    }
}

impl fmt::Display for Who<Viewer> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Viewer::Seat(seat) => write!(out, "seat {seat}"),
            Viewer::Spectator => out.write_str("a spectator"),
            Viewer::Referee => out.write_str("the referee"),
        }
    }
}
