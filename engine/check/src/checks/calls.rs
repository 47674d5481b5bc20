//! Builds a repeatable call to each of a game's functions, so that the answers can be compared.
//!
//! Add a new extension's call here to have it checked for determinism and thread safety.

use anyhow::Result;
use parlor_core::rules::{Effort, Seats, Setup, State, Viewer};
use parlor_plugins::{Actor, CallError, Library};
use rand::RngExt;
use rand::rngs::SmallRng;

use crate::describe::Describe;
use crate::runner::{Listed, Position};
use crate::wire::Action;

const PLAYOUT_STEPS: u32 = 50;

/// Any answer, in a form that can be compared and shown.
#[derive(PartialEq)]
pub(crate) enum Answer {
    State(Option<State>),
    Text(String),
}

impl Describe for Answer {
    fn describe(&self) -> String {
        match self {
            Self::State(state) => state.describe(),
            Self::Text(text) => text.describe(),
        }
    }
}

type Invoke = dyn Fn(&Library) -> Result<Answer, CallError> + Sync;

/// A call to one of the game's functions, with all of its arguments.
pub(crate) struct RepeatableCall {
    pub function: &'static str,
    pub invoke: Box<Invoke>,
}

impl RepeatableCall {
    /// Whether it searches or plays many moves, and so is repeated less often than the others.
    pub(crate) fn is_slow(&self) -> bool {
        matches!(self.function, "playout" | "evaluate" | "advise")
    }

    pub(crate) fn run_at(&self, at: &Position) -> Result<Result<Answer, CallError>> {
        at.under_test.attempt(format_args!("{}()", self.function), &self.invoke)
    }
}

struct CallList<'a> {
    state: &'a State,
    list: Vec<RepeatableCall>,
}

impl CallList<'_> {
    fn add<T: 'static>(
        &mut self,
        function: &'static str,
        shown: fn(T) -> Answer,
        invoke: impl Fn(&Library, &State) -> Result<T, CallError> + Sync + 'static,
    ) {
        let state = self.state.clone();
        let invoke = Box::new(move |library: &Library| invoke(library, &state).map(shown));
        self.list.push(RepeatableCall { function, invoke });
    }
}

fn bytes(state: State) -> Answer {
    Answer::State(Some(state))
}

fn words(value: impl Describe) -> Answer {
    Answer::Text(value.describe())
}

/// Returns a call to each function that applies at this position.
pub(crate) fn at_position(
    at: &Position,
    setup: &Setup,
    rng: &mut SmallRng,
) -> Result<Vec<RepeatableCall>> {
    let mut all = CallList { state: &at.state, list: Vec::new() };
    let (seats, setup, noise) = (at.seats, setup.clone(), rng.random());
    let seat = rng.random_range(0..seats);
    let viewer = if rng.random() { Viewer::Seat(seat) } else { Viewer::Referee };
    all.add("start", bytes, move |game, _| game.start(&setup));
    all.add("turn", words, move |game, state| game.turn(state, seats));
    all.add("write_position", Answer::Text, move |game, state| game.write_position(state, viewer));
    all.add("write_json", Answer::Text, move |game, state| game.write_json(state, viewer));
    all.add("write_board", Answer::Text, move |game, state| game.write_board(state, viewer));
    all.add("draw", Answer::Text, move |game, state| {
        game.write_scene(state, Viewer::Seat(seat), &[])
    });
    all.add("carry", Answer::Text, move |game, state| game.carry(state, Seats::NONE.with(seat)));
    all.add("sample", bytes, move |game, state| game.sample(state, viewer, noise));
    if at.under_test.library.has_playout() {
        all.add("playout", words, move |game, state| {
            game.playout(state, seats, noise, PLAYOUT_STEPS)
        });
    }
    let turn = at.turn.clone();
    if at.abilities().standings {
        all.add("roles", words, move |game, state| game.roles(state, seats, viewer));
    }
    if at.abilities().timing {
        add_timing_calls(&mut all, at)?;
    }
    let Some((actor, play)) = at.random_move(rng)? else { return Ok(all.list) };
    let functions = at.functions(actor);
    if let Actor::Seat(mover) = actor {
        all.add(functions.list, words, move |game, state| {
            game.list_moves(state, mover).map(Listed::from)
        });
        all.add("propose", words, move |game, state| game.proposed_moves(state, mover, noise));
        all.add("concessions", words, move |game, state| game.concessions(state, mover));
        all.add("evaluate", words, move |game, state| game.evaluate(state, seats, Effort::Quick));
        let won = at.agreed(at.teams()?.of(mover));
        all.add("worth", words, move |game, state| game.worth(state, mover, &won));
        all.add("advise", words, move |game, state| {
            game.advise(state, mover, Effort::Quick, noise)
        });
        all.add("forfeit", Answer::State, move |game, state| game.forfeit(state, mover));
    }
    let (text, written) = (at.write(actor, &play, Viewer::Referee)?, play.clone());
    all.add(functions.apply, bytes, move |game, state| game.play_move(state, actor, &play));
    all.add("parse_move", words, move |game, state| game.read_move(state, &turn, actor, &text));
    all.add(functions.write, Answer::Text, move |game, state| {
        game.move_text(state, actor, &written, viewer)
    });
    Ok(all.list)
}

/// Adds those calls of the timing extension that the engine could make here.
fn add_timing_calls(all: &mut CallList, at: &Position) -> Result<()> {
    let (turn, seats) = (at.turn.clone(), at.seats);
    all.add("phase", words, move |game, state| game.phase(state, &turn, seats));
    if at.when_time_is_up()? == Some(Action::Expire) {
        all.add("expire", Answer::State, |game, state| game.expire(state));
    }
    if let Some(seat) = at.waited_for().iter().next() {
        all.add("default_move", words, move |game, state| game.default_move(state, seat));
        if at.can_time_out(seat)? {
            all.add("time_out", Answer::State, move |game, state| game.time_out(state, seat));
        }
    }
    Ok(())
}
