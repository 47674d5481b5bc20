//! Builds a repeatable call to each of a game's functions, so that the answers can be compared.
//!
//! Add a new extension's call here to have it checked for determinism and thread safety.

use anyhow::Result;
use parlor_core::rules::{Effort, GameResult, Seats, Setup, State, Viewer};
use parlor_plugins::{Actor, CallError, Library};
use rand::RngExt;
use rand::rngs::SmallRng;

use crate::runner::Position;

const PLAYOUT_STEPS: u32 = 200;

/// Any answer, in a form that can be compared and shown.
#[derive(Debug, PartialEq)]
pub(crate) enum Answer {
    State(Option<State>),
    Text(String),
}

type Invoke = dyn Fn(&Library) -> Result<Answer, CallError> + Sync;

/// A call to one of the game's functions, with all of its arguments.
pub(crate) struct RepeatableCall {
    pub function: &'static str,
    pub invoke: Box<Invoke>,
}

impl RepeatableCall {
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

fn debug(value: impl std::fmt::Debug) -> Answer {
    Answer::Text(format!("{value:?}"))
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
    all.add("turn", debug, move |game, state| game.turn(state, seats));
    all.add("write_position", Answer::Text, move |game, state| game.write_position(state, viewer));
    all.add("write_json", Answer::Text, move |game, state| game.write_json(state, viewer));
    all.add("write_board", Answer::Text, move |game, state| game.write_board(state, viewer));
    all.add("draw", Answer::Text, move |game, state| {
        game.write_scene(state, Viewer::Seat(seat), &[])
    });
    all.add("carry", Answer::Text, move |game, state| game.carry(state, Seats::NONE.with(seat)));
    all.add("sample", bytes, move |game, state| game.sample(state, viewer, noise));
    if at.under_test.library.has_playout() {
        all.add("playout", debug, move |game, state| {
            game.playout(state, seats, noise, PLAYOUT_STEPS)
        });
    }
    let Some((actor, code)) = at.random_step(rng)? else { return Ok(all.list) };
    if let Actor::Seat(mover) = actor {
        all.add("legal_moves", debug, move |game, state| game.legal_moves(state, mover));
        all.add("concessions", debug, move |game, state| game.concessions(state, mover));
        all.add("evaluate", debug, move |game, state| game.evaluate(state, seats, Effort::Quick));
        let won = GameResult::plain(Seats::NONE.with(mover), seats, "");
        all.add("worth", debug, move |game, state| game.worth(state, mover, &won));
        all.add("advise", debug, move |game, state| {
            game.advise(state, mover, Effort::Quick, noise)
        });
        all.add("forfeit", Answer::State, move |game, state| game.forfeit(state, mover));
    }
    let text = at.write(actor, code, Viewer::Referee)?;
    all.add("apply", bytes, move |game, state| game.apply(state, actor, code));
    all.add("parse_move", debug, move |game, state| game.parse_move(state, actor, &text));
    all.add("write_move", Answer::Text, move |game, state| {
        game.write_move(state, actor, code, viewer)
    });
    Ok(all.list)
}
