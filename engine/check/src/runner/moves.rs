//! The calls that list, read, write and play a position's moves and chance outcomes.

use anyhow::{Result, ensure};
use parlor_core::rules::{Order, Seat, State, Turn, Viewer};
use parlor_plugins::{Actor, LegalMoves, Move};
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

use super::position::{Attempt, Position};
use crate::describe::{Describe, Label, Quoted};

/// If chance has more outcomes than this, only the first, the last and some between are tried.
const MAX_OUTCOMES: u64 = 256;
const ORDERS_TRIED: usize = 4;

/// Moves or chance outcomes that are legal.
#[derive(PartialEq)]
pub(crate) struct Listed {
    pub moves: Vec<Move>,
    /// Whether there are no others.
    pub is_complete: bool,
    /// Whether the seat may write a move of its own.
    pub are_examples: bool,
}

impl From<LegalMoves> for Listed {
    fn from(LegalMoves { moves, truncated, are_examples }: LegalMoves) -> Self {
        Self { moves, is_complete: !truncated && !are_examples, are_examples }
    }
}

impl Describe for Listed {
    fn describe(&self) -> String {
        format!("{}{}", if self.are_examples { "the examples " } else { "" }, self.moves.describe())
    }
}

/// The names of the functions that deal with one actor's moves, as the header has them.
pub(crate) struct Functions {
    pub list: &'static str,
    pub apply: &'static str,
    pub write: &'static str,
}

pub(crate) fn random_order(count: u16, rng: &mut SmallRng) -> Order {
    Order::draw(count, |range| rng.random_range(0..range))
}

impl Position<'_> {
    /// Whether the actor's moves are text, and have no codes.
    pub(crate) fn has_text_moves(&self, actor: Actor) -> bool {
        actor != Actor::Chance && self.abilities().text_moves
    }

    pub(crate) fn functions(&self, actor: Actor) -> Functions {
        let [list, apply, write] = match self.turn {
            _ if self.has_text_moves(actor) => ["list", "play", "write"],
            Turn::Shuffle(_) => ["turn", "the shuffle's apply", "the shuffle's write"],
            _ => ["legal_moves", "apply", "write_move"],
        };
        Functions { list, apply, write }
    }

    /// The moves that the game lists for the actor, or some of the outcomes of chance.
    pub(crate) fn listed(&self, actor: Actor) -> Result<Listed> {
        let (moves, is_complete) = match (actor, &self.turn) {
            (Actor::Seat(seat), _) => {
                let what = format_args!("{}(seat {seat})", self.functions(actor).list);
                let list = self.under_test.call(what, |game| game.list_moves(&self.state, seat))?;
                return Ok(list.into());
            }
            (_, &Turn::Chance(count)) if count > MAX_OUTCOMES => {
                let stride = (count - 1) / MAX_OUTCOMES;
                let spread = (0..MAX_OUTCOMES).map(|index| index * stride);
                (spread.chain([count - 1]).map(Move::Code).collect(), false)
            }
            (_, &Turn::Chance(count)) => ((0..count).map(Move::Code).collect(), true),
            (_, &Turn::Shuffle(count)) => {
                let mut rng = SmallRng::seed_from_u64(self.fingerprint());
                let mut orders = vec![Order::draw(count, |range| range - 1)];
                orders.push(Order::draw(count, |_| 0));
                orders.extend((0..ORDERS_TRIED).map(|_| random_order(count, &mut rng)));
                (orders.into_iter().map(Move::Order).collect(), false)
            }
            _ => (Vec::new(), true),
        };
        Ok(Listed { moves, is_complete, are_examples: false })
    }

    pub(crate) fn proposed(&self, seat: Seat, noise: u64) -> Result<Vec<Move>> {
        let what = format_args!("propose(seat {seat}, {noise})");
        self.under_test.call(what, |game| game.proposed_moves(&self.state, seat, noise))
    }

    /// The actor's listed moves, and then any others that the game proposes.
    pub(crate) fn known(&self, actor: Actor, noise: u64) -> Result<Listed> {
        let mut known = self.listed(actor)?;
        if let Actor::Seat(seat) = actor {
            for proposed in self.proposed(seat, noise)? {
                if !known.moves.contains(&proposed) {
                    known.moves.push(proposed);
                }
            }
            ensure!(
                !known.moves.is_empty(),
                "seat {seat} may move, but neither list() nor propose() writes a move for it, so a \
                 bot could not play"
            );
        }
        Ok(known)
    }

    pub(crate) fn try_apply(&self, actor: Actor, play: &Move) -> Attempt<State> {
        let apply = self.functions(actor).apply;
        let what = format_args!("{apply}({}, {})", Label(actor), Label(play));
        self.under_test.attempt(what, |game| game.play_move(&self.state, actor, play))
    }

    pub(crate) fn after(&self, actor: Actor, play: &Move) -> Result<Self> {
        let apply = self.functions(actor).apply;
        let what = format_args!("{apply}({}, {})", Label(actor), Label(play));
        let state = self.under_test.call(what, |game| game.play_move(&self.state, actor, play))?;
        self.with(state).map_err(|why| why.context(format!("after {what}")))
    }

    pub(crate) fn parse(&self, actor: Actor, text: &str) -> Attempt<Move> {
        let what = format_args!("parse_move({}, {})", Label(actor), Quoted(text));
        self.under_test.attempt(what, |game| game.read_move(&self.state, &self.turn, actor, text))
    }

    /// Reads a text and plays it, as the engine does with what a player types.
    pub(crate) fn try_text(&self, actor: Actor, text: &str) -> Attempt<(Move, State)> {
        Ok(match self.parse(actor, text)? {
            Ok(play) => self.try_apply(actor, &play)?.map(|state| (play, state)),
            Err(why) => Err(why),
        })
    }

    pub(crate) fn write(&self, actor: Actor, play: &Move, viewer: Viewer) -> Result<String> {
        let write = self.functions(actor).write;
        let what = format_args!("{write}({}, {}, {})", Label(actor), Label(play), Label(viewer));
        self.under_test.call(what, |game| game.move_text(&self.state, actor, play, viewer))
    }

    /// Names a legal move in a message. A code comes with its text, if that says more.
    pub(crate) fn name(&self, actor: Actor, play: &Move) -> String {
        match (play, self.write(actor, play, Viewer::Referee)) {
            (Move::Code(code), Ok(text)) if text != code.to_string() => {
                format!("{code} ({})", Quoted(&text))
            }
            _ => play.describe(),
        }
    }
}
