//! One session after another: create it, watch it from every seat, and play it out.

use std::time::Instant;

use parlor_proto::v1::match_format::Format;
use parlor_proto::v1::play_call::Call;
use parlor_proto::v1::{
    CreateSessionRequest, MatchFormat, SessionStatus, SubmitMoveRequest, WatchSessionRequest,
};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use tonic::Code;

use super::heard::{Created, Item, Watched};
use super::plan::{Plan, Stage};
use crate::failure::{Failure, Result};
use crate::remote::{fresh_request_id, required};

/// Sends a call as the watcher of this number.
pub type Sender<'a> = &'a mut dyn FnMut(usize, Call);

pub struct Table {
    number: usize,
    random: StdRng,
    moves_sent: u64,
    has_opened: bool,
    session: Session,
}

#[derive(Default)]
struct Session {
    id: String,
    seats: Vec<Seat>,
    /// The version of the last reply.
    head: u64,
    moves_sent: usize,
    awaits_reply: bool,
    /// The seat that has yet to see the last move, and when that was sent or due.
    unseen: Option<(usize, Instant)>,
    watches_opening: usize,
    watches_open: usize,
    has_ended: bool,
}

#[derive(Default)]
struct Seat {
    token: String,
    seen: u64,
    legal_moves: Vec<String>,
}

/// What a table waits for.
#[derive(Clone, Copy, PartialEq)]
pub enum Wait {
    Engine,
    Until(Instant),
    NextStage,
}

impl Table {
    pub fn open(plan: &Plan, number: usize, send: Sender) -> Self {
        let random = StdRng::seed_from_u64(plan.options.seed.rotate_left(32) ^ number as u64);
        Self { number, random, moves_sent: 0, has_opened: false, session: create(plan, send) }
    }

    pub fn hear(
        &mut self,
        plan: &Plan,
        watcher: usize,
        item: Item,
        now: Instant,
        send: Sender,
    ) -> Result<()> {
        match item {
            Item::Created(reply) => self.session.watch(plan, reply, send)?,
            Item::Moved(reply) => {
                plan.count_move(now);
                self.session.head = required(reply.session)?.version;
                self.session.awaits_reply = false;
            }
            Item::Watched(step) => {
                self.session.see(plan, watcher, step, now)?;
                if !self.has_opened && self.session.watches_opening == 0 {
                    self.has_opened = true;
                    plan.tally.borrow_mut().opened += 1;
                    plan.openings.add_permits(1);
                }
            }
            Item::WatchEnded(_) => {
                self.session.watches_open = self.session.watches_open.saturating_sub(1);
            }
            Item::Refused(refusal) => {
                let code = Code::from_i32(refusal.code);
                return Err(Failure::new(code, &refusal.reason, refusal.message));
            }
        }
        Ok(())
    }

    /// Sends the next call, if it is time.
    pub fn advance(&mut self, plan: &Plan, stage: Stage, now: Instant, send: Sender) -> Wait {
        let session = &mut self.session;
        if session.awaits_reply || session.unseen.is_some() || session.watches_opening > 0 {
            return Wait::Engine;
        }
        let Stage::Playing { start } = stage else { return Wait::NextStage };
        if session.has_ended && session.watches_open == 0 {
            *session = create(plan, send);
            return Wait::Engine;
        }
        let Some(mover) = session.mover() else { return Wait::Engine };
        let due = plan.due(start, self.number, self.moves_sent).unwrap_or(now);
        if due > now {
            return Wait::Until(due);
        }
        let seat = &mut session.seats[mover];
        let text = plan.options.moves.get(session.moves_sent).cloned().unwrap_or_else(|| {
            seat.legal_moves.swap_remove(self.random.random_range(0..seat.legal_moves.len()))
        });
        let request = SubmitMoveRequest {
            session_id: session.id.clone(),
            seat_token: seat.token.clone(),
            r#move: text,
            expected_version: Some(seat.seen),
            request_id: format!("bench-{}", self.moves_sent),
            ..SubmitMoveRequest::default()
        };
        send(mover, Call::Move(request));
        session.unseen = Some(((mover + 1) % session.seats.len(), due));
        session.awaits_reply = true;
        session.moves_sent += 1;
        self.moves_sent += 1;
        Wait::Engine
    }
}

fn create(plan: &Plan, send: Sender) -> Session {
    let (game_id, request_id) = (plan.game_id.clone(), fresh_request_id());
    let options = plan.game_options.clone();
    let r#match =
        plan.options.games.map(|games| MatchFormat { format: Some(Format::Games(games)) });
    let request =
        CreateSessionRequest { game_id, options, r#match, request_id, ..Default::default() };
    send(0, Call::Create(request));
    Session { awaits_reply: true, ..Session::default() }
}

impl Session {
    /// The owner's token sees what a spectator does, and keeps the session off the public list.
    fn watch(&mut self, plan: &Plan, reply: Created, send: Sender) -> Result<()> {
        plan.tally.borrow_mut().sessions_created += 1;
        let session = required(reply.session)?;
        if reply.seat_tokens.len() != plan.seats {
            return Err(Failure::bad_reply("lacks a token for each seat"));
        }
        for watcher in 0..plan.watchers() {
            let seat_token = reply.seat_tokens.get(watcher).unwrap_or(&reply.owner_token).clone();
            let session_id = session.id.clone();
            let request = WatchSessionRequest { session_id, seat_token, ..Default::default() };
            send(watcher, Call::Watch(request));
        }
        let seat = |token| Seat { token, ..Seat::default() };
        *self = Self {
            id: session.id,
            seats: reply.seat_tokens.into_iter().map(seat).collect(),
            head: session.version,
            watches_opening: plan.watchers(),
            watches_open: plan.watchers(),
            ..Self::default()
        };
        Ok(())
    }

    fn see(&mut self, plan: &Plan, watcher: usize, step: Watched, now: Instant) -> Result<()> {
        match step.event.map(|event| event.moved) {
            None => self.watches_opening = self.watches_opening.saturating_sub(1),
            Some(Some(())) => {
                if let Some((_, sent)) = self.unseen.take_if(|(seat, _)| *seat == watcher) {
                    plan.count_latency(sent, now);
                }
            }
            Some(None) => {}
        }
        let session = required(step.session)?;
        self.has_ended |=
            matches!(session.status(), SessionStatus::Finished | SessionStatus::Aborted);
        if let Some(seat) = self.seats.get_mut(watcher) {
            seat.seen = session.version;
            seat.legal_moves = session.view.map(|view| view.legal_moves).unwrap_or_default();
        }
        Ok(())
    }

    /// A seat that may move, once every seat has seen all that the last call led to.
    fn mover(&self) -> Option<usize> {
        let is_settled = !self.has_ended && self.seats.iter().all(|seat| seat.seen >= self.head);
        self.seats.iter().position(|seat| is_settled && !seat.legal_moves.is_empty())
    }
}
