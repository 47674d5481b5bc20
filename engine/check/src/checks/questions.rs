//! A call of each of the game's functions, to be made again and compared. An extension whose
//! call is listed here is checked for determinism and thread safety.

use anyhow::Result;
use parlor_core::rules::{Effort, GameResult, Seats, Setup, State, Viewer};
use parlor_plugins::{Actor, CallError, Library};
use rand::RngExt;
use rand::rngs::SmallRng;

use crate::examiner::Position;

const PLAYOUT_STEPS: u32 = 200;

/// Any answer, in a form that can be compared and shown.
#[derive(Debug, PartialEq)]
pub enum Answer {
    State(Option<State>),
    Text(String),
}

type Ask = dyn Fn(&Library) -> Result<Answer, CallError> + Sync;

pub struct Question {
    pub function: &'static str,
    pub ask: Box<Ask>,
}

impl Question {
    pub fn put(&self, at: &Position) -> Result<Result<Answer, CallError>> {
        at.subject.attempt(format_args!("{}()", self.function), &self.ask)
    }
}

struct Questions<'a> {
    state: &'a State,
    list: Vec<Question>,
}

impl Questions<'_> {
    fn add<T: 'static>(
        &mut self,
        function: &'static str,
        shown: fn(T) -> Answer,
        ask: impl Fn(&Library, &State) -> Result<T, CallError> + Sync + 'static,
    ) {
        let state = self.state.clone();
        let ask = Box::new(move |library: &Library| ask(library, &state).map(shown));
        self.list.push(Question { function, ask });
    }
}

fn bytes(state: State) -> Answer {
    Answer::State(Some(state))
}

fn debug(value: impl std::fmt::Debug) -> Answer {
    Answer::Text(format!("{value:?}"))
}

pub fn about(at: &Position, setup: &Setup, noise: &mut SmallRng) -> Result<Vec<Question>> {
    let mut all = Questions { state: &at.state, list: Vec::new() };
    let (seats, setup, salt) = (at.seats, setup.clone(), noise.random());
    let seat = noise.random_range(0..seats);
    let viewer = if noise.random() { Viewer::Seat(seat) } else { Viewer::Referee };
    all.add("start", bytes, move |game, _| game.start(&setup));
    all.add("turn", debug, move |game, state| game.turn(state, seats));
    all.add("write_position", Answer::Text, move |game, state| game.write_position(state, viewer));
    all.add("write_json", Answer::Text, move |game, state| game.write_json(state, viewer));
    all.add("write_board", Answer::Text, move |game, state| game.write_board(state, viewer));
    all.add("draw", Answer::Text, move |game, state| {
        game.write_scene(state, Viewer::Seat(seat), &[])
    });
    all.add("carry", Answer::Text, move |game, state| game.carry(state, Seats::NONE.with(seat)));
    all.add("sample", bytes, move |game, state| game.sample(state, viewer, salt));
    if at.subject.library.has_playout() {
        all.add("playout", debug, move |game, state| {
            game.playout(state, seats, salt, PLAYOUT_STEPS)
        });
    }
    let Some((actor, code)) = at.pick(noise)? else { return Ok(all.list) };
    if let Actor::Seat(mover) = actor {
        all.add("legal_moves", debug, move |game, state| game.legal_moves(state, mover));
        all.add("concessions", debug, move |game, state| game.concessions(state, mover));
        all.add("evaluate", debug, move |game, state| game.evaluate(state, seats, Effort::Quick));
        let won = GameResult::plain(Seats::NONE.with(mover), seats, "");
        all.add("worth", debug, move |game, state| game.worth(state, mover, &won));
        all.add("advise", debug, move |game, state| game.advise(state, mover, Effort::Quick, salt));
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
