//! A slot plays one session after another: it creates the session, watches it from every seat, and
//! plays it to the end.

use std::time::Instant;

use parlor_proto::v1::match_format::Format;
use parlor_proto::v1::play_call::Call;
use parlor_proto::v1::{
    CreateSessionRequest, MatchFormat, SessionStatus, SubmitMoveRequest, WatchSessionRequest,
};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use tonic::Code;

use super::messages::{Created, Item, Watched};
use super::run::{Run, Stage};
use crate::failure::{Failure, Result};
use crate::remote::{new_request_id, require_session};

/// Sends a call on behalf of the watcher with this number.
pub type SendCall<'a> = &'a mut dyn FnMut(usize, Call);

/// One of the `--sessions` places in a run. It starts a new session whenever its last one ends.
pub struct Slot {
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
    /// The session's version in the last reply.
    latest_version: u64,
    moves_sent: usize,
    awaits_reply: bool,
    /// The seat that has not yet received the last move's event, and when that move was sent or
    /// due.
    awaited_event: Option<(usize, Instant)>,
    watches_opening: usize,
    watches_open: usize,
    has_ended: bool,
}

#[derive(Default)]
struct Seat {
    token: String,
    seen_version: u64,
    legal_moves: Vec<String>,
}

/// What a slot is waiting for.
#[derive(Clone, Copy, PartialEq)]
pub enum Wait {
    Engine,
    Until(Instant),
    NextStage,
}

impl Slot {
    pub fn open(run: &Run, number: usize, send: SendCall) -> Self {
        let random = StdRng::seed_from_u64(run.options.seed.rotate_left(32) ^ number as u64);
        Self { number, random, moves_sent: 0, has_opened: false, session: create(run, send) }
    }

    pub fn handle_item(
        &mut self,
        run: &Run,
        watcher: usize,
        item: Item,
        now: Instant,
        send: SendCall,
    ) -> Result<()> {
        match item {
            Item::Created(reply) => self.session.watch(run, reply, send)?,
            Item::Moved(reply) => {
                run.count_move(now);
                self.session.latest_version = require_session(reply.session)?.version;
                self.session.awaits_reply = false;
            }
            Item::Watched(step) => {
                self.session.handle_event(run, watcher, step, now)?;
                if !self.has_opened && self.session.watches_opening == 0 {
                    self.has_opened = true;
                    run.counters.borrow_mut().opened += 1;
                    run.opening_permits.add_permits(1);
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

    /// Sends the next call if it is due, and returns what the slot then waits for.
    pub fn advance(&mut self, run: &Run, stage: Stage, now: Instant, send: SendCall) -> Wait {
        let session = &mut self.session;
        if session.awaits_reply || session.awaited_event.is_some() || session.watches_opening > 0 {
            return Wait::Engine;
        }
        let Stage::Playing { start } = stage else { return Wait::NextStage };
        if session.has_ended && session.watches_open == 0 {
            *session = create(run, send);
            return Wait::Engine;
        }
        let Some(mover) = session.mover() else { return Wait::Engine };
        let due = run.due(start, self.number, self.moves_sent).unwrap_or(now);
        if due > now {
            return Wait::Until(due);
        }
        let seat = &mut session.seats[mover];
        let text = run.options.moves.get(session.moves_sent).cloned().unwrap_or_else(|| {
            seat.legal_moves.swap_remove(self.random.random_range(0..seat.legal_moves.len()))
        });
        let request = SubmitMoveRequest {
            session_id: session.id.clone(),
            seat_token: seat.token.clone(),
            r#move: text,
            expected_version: Some(seat.seen_version),
            request_id: format!("bench-{}", self.moves_sent),
            detail: run.detail(),
            ..SubmitMoveRequest::default()
        };
        send(mover, Call::Move(request));
        session.awaited_event = Some(((mover + 1) % session.seats.len(), due));
        session.awaits_reply = true;
        session.moves_sent += 1;
        self.moves_sent += 1;
        Wait::Engine
    }
}

fn create(run: &Run, send: SendCall) -> Session {
    let (game_id, request_id) = (run.game_id.clone(), new_request_id());
    let options = run.game_options.clone();
    let r#match = run.options.games.map(|games| MatchFormat { format: Some(Format::Games(games)) });
    let request =
        CreateSessionRequest { game_id, options, r#match, request_id, ..Default::default() };
    send(0, Call::Create(request));
    Session { awaits_reply: true, ..Session::default() }
}

impl Session {
    /// Opens the watches of a new session. Spectators use the owner's token, which gives a
    /// spectator's view without the session having to be public.
    fn watch(&mut self, run: &Run, reply: Created, send: SendCall) -> Result<()> {
        run.counters.borrow_mut().sessions_created += 1;
        let session = require_session(reply.session)?;
        if reply.seat_tokens.len() != run.seats {
            return Err(Failure::bad_reply("lacks a token for each seat"));
        }
        for watcher in 0..run.watchers() {
            let seat_token = reply.seat_tokens.get(watcher).unwrap_or(&reply.owner_token).clone();
            let (session_id, detail) = (session.id.clone(), run.detail());
            let request =
                WatchSessionRequest { session_id, seat_token, detail, ..Default::default() };
            send(watcher, Call::Watch(request));
        }
        let seat = |token| Seat { token, ..Seat::default() };
        *self = Self {
            id: session.id,
            seats: reply.seat_tokens.into_iter().map(seat).collect(),
            latest_version: session.version,
            watches_opening: run.watchers(),
            watches_open: run.watchers(),
            ..Self::default()
        };
        Ok(())
    }

    fn handle_event(
        &mut self,
        run: &Run,
        watcher: usize,
        step: Watched,
        now: Instant,
    ) -> Result<()> {
        match step.event.map(|event| event.moved) {
            None => self.watches_opening = self.watches_opening.saturating_sub(1),
            Some(Some(())) => {
                if let Some((_, sent)) = self.awaited_event.take_if(|(seat, _)| *seat == watcher) {
                    run.count_latency(sent, now);
                }
            }
            Some(None) => {}
        }
        let session = require_session(step.session)?;
        self.has_ended |=
            matches!(session.status(), SessionStatus::Finished | SessionStatus::Aborted);
        if let Some(seat) = self.seats.get_mut(watcher) {
            seat.seen_version = session.version;
            // A view that is left out has not changed.
            if let Some(view) = session.view {
                seat.legal_moves = view.legal_moves;
            }
        }
        Ok(())
    }

    /// Returns a seat that may move, but only once every seat has received all of the last call's
    /// events.
    fn mover(&self) -> Option<usize> {
        let is_settled = !self.has_ended
            && self.seats.iter().all(|seat| seat.seen_version >= self.latest_version);
        self.seats.iter().position(|seat| is_settled && !seat.legal_moves.is_empty())
    }
}
