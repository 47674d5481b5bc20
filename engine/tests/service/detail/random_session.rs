//! A session with random settings, in which players, the owner and watchers act at random.

use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use tonic::Code;

use super::coverage::Coverage;
use super::random_settings::random_settings;
use super::test_engine::TestEngine;
use super::watch_pair::{WatchPair, without_people};
use crate::support::*;
use crate::{answer, offer, with_request_id};

const ACTIONS: usize = 24;

pub struct RandomSession<'a> {
    engine: &'a TestEngine,
    coverage: &'a mut Coverage,
    seed: u64,
    rng: StdRng,
    pub table: Table,
    /// As the owner sees it.
    now: pb::Session,
    watches: Vec<WatchPair>,
    moves: Vec<(pb::SubmitMoveRequest, pb::Session)>,
}

impl<'a> RandomSession<'a> {
    pub async fn create(engine: &'a TestEngine, seed: u64, coverage: &'a mut Coverage) -> Self {
        let mut rng = StdRng::seed_from_u64(seed);
        let table = engine.create(random_settings(seed, &mut rng)).await;
        let now = table.created.clone();
        Self { engine, coverage, seed, rng, table, now, watches: Vec::new(), moves: Vec::new() }
    }

    pub async fn watch_as_every_viewer(&mut self) {
        for token in self.viewers() {
            self.add_watch(&token).await;
        }
    }

    /// Plays to the end, and compares the watches after each action.
    pub async fn play(&mut self) {
        // Each action comes once, so that a few sessions meet all the cases.
        let mut actions = Vec::from_iter(0..ACTIONS);
        actions.shuffle(&mut self.rng);
        loop {
            match self.now.status() {
                pb::SessionStatus::Waiting => self.join_or_leave().await,
                pb::SessionStatus::Active if self.now.paused && self.rng.random() => {
                    self.attempt(self.table.resume()).await;
                }
                pb::SessionStatus::Active if self.now.offer.is_some() && self.rng.random() => {
                    self.answer_offer().await;
                }
                pb::SessionStatus::Active => match actions.pop() {
                    Some(action) => self.act(action).await,
                    None => self.end().await,
                },
                _ => break,
            }
            self.now = self.engine.get(&self.table, &self.table.owner).await;
            for mut pair in std::mem::take(&mut self.watches) {
                if pair.compare_until(self.now.version, self.coverage).await {
                    self.watches.push(pair);
                }
            }
        }
    }

    /// Replays all of the log to each viewer, and resumes from each version as one of them.
    pub async fn check_replays(&mut self) {
        let (viewers, last) = (self.viewers(), self.now.version);
        for token in &viewers {
            self.open_watch(token, Some(0)).await.compare_until(last, self.coverage).await;
        }
        for after in 1..last {
            let token = viewers.choose(&mut self.rng).unwrap();
            let mut pair = self.open_watch(token, Some(after)).await;
            assert!(pair.compare_until(last.min(after + 2), self.coverage).await);
        }
    }

    /// These replies are made again from the log. A player may have been erased since the first.
    pub async fn check_retries(&self) {
        let is_held = |token: &String| self.table.tokens.contains(token);
        for (request, reply) in self.moves.iter().filter(|(it, _)| is_held(&it.seat_token)) {
            let again = self.engine.submit(request.clone()).await.unwrap();
            assert_eq!(without_people(again), without_people(reply.clone()));
        }
    }

    fn viewers(&self) -> Vec<String> {
        let Table { tokens, owner, spectator, .. } = &self.table;
        tokens.iter().chain([owner, spectator]).filter(|it| !it.is_empty()).cloned().collect()
    }

    async fn open_watch(&mut self, token: &str, after: Option<u64>) -> WatchPair {
        let request = pb::WatchSessionRequest {
            include_text: self.rng.random(),
            include_scene: self.rng.random_ratio(1, 3),
            include_connected: self.rng.random_ratio(1, 3),
            ..self.table.watch(token, after)
        };
        WatchPair::open(self.engine, request).await
    }

    async fn add_watch(&mut self, token: &str) {
        let after = self.rng.random_bool(0.7).then(|| self.rng.random_range(0..=self.now.version));
        let mut pair = self.open_watch(token, after).await;
        assert!(pair.compare_until(self.now.version, self.coverage).await);
        self.watches.push(pair);
    }

    /// Makes a call that the state of the session may not allow.
    async fn attempt<C: Call>(&self, request: C) -> Option<C::Reply> {
        let refusals = [Code::FailedPrecondition, Code::InvalidArgument];
        let outcome = self.engine.call(request).await;
        outcome.inspect_err(|it| assert!(refusals.contains(&it.code()), "{it:?}")).ok()
    }

    async fn join_or_leave(&mut self) {
        let seat = self.rng.random_range(0..self.table.tokens.len());
        if self.table.created.seats[seat].open && !self.table.tokens[seat].is_empty() {
            let token = std::mem::take(&mut self.table.tokens[seat]);
            self.engine.call(self.table.leave(&token)).await.unwrap();
        } else {
            let joined = self.engine.call(self.table.join("Zoë")).await.unwrap();
            self.seat(joined.seat as usize, joined.seat_token).await;
        }
    }

    async fn seat(&mut self, seat: usize, token: String) {
        self.add_watch(&token).await;
        self.table.tokens[seat] = token;
    }

    async fn answer_offer(&mut self) {
        let (offer, accept) = (self.now.offer.as_ref().unwrap(), self.rng.random());
        let accept = accept || offer.kind() == pb::OfferKind::Takeback;
        self.attempt(answer(&self.table, offer.waiting_for[0] as usize, offer.version, accept))
            .await;
    }

    async fn act(&mut self, action: usize) {
        let seat = self.rng.random_range(0..self.table.tokens.len());
        let table = &self.table.clone();
        match action {
            0 => {
                let draw = offer(table, seat, pb::OfferKind::Draw);
                self.attempt(pb::MakeOfferRequest { until_reply: true, ..draw }).await;
            }
            1 | 2 => drop(self.attempt(offer(table, seat, pb::OfferKind::Takeback)).await),
            3 => drop(self.attempt(table.pause()).await),
            4 => drop(self.attempt(table.adjust_clock(seat as u32, 7)).await),
            5 if self.now.r#match.is_some() => drop(self.attempt(table.resign(seat)).await),
            6 => {
                if let Some(reply) = self.attempt(table.replace(seat as u32, &unique_id())).await {
                    self.seat(seat, reply.seat_token).await;
                }
            }
            7 => {
                let reset = pb::ResetSeatTokenRequest {
                    session_id: table.id.clone(),
                    seat_token: table.owner.clone(),
                    seat: seat as u32,
                    ..Default::default()
                };
                if let Some(reply) = self.attempt(reset).await {
                    self.seat(seat, reply.seat_token).await;
                }
            }
            8 if !self.now.seats[seat].player_id.is_empty() => {
                let player_id = self.now.seats[seat].player_id.clone();
                let erase = pb::ErasePlayerRequest { player_id, ..Default::default() };
                self.engine.call(erase).await.unwrap();
            }
            9 => self.add_watch(&table.spectator).await,
            10..13 => self.engine.timed.advance_seconds(self.rng.random_range(0.0..12.0)),
            _ => self.make_move(seat).await,
        }
    }

    async fn end(&mut self) {
        let table = &self.table;
        match self.seed % 5 {
            0 => drop(self.attempt(table.abort()).await),
            1 if self.now.clock.is_some() => self.engine.timed.advance_seconds(100.0),
            2 | 3 => drop(self.attempt(table.adjudicate(&[1])).await),
            _ => {
                drop(self.attempt(pb::ResignRequest { whole_match: true, ..table.resign(0) }).await)
            }
        }
    }

    /// Moves for a seat that is waited for, or else for this one if it may.
    async fn make_move(&mut self, seat: usize) {
        let seat = view(&self.now).to_move.choose(&mut self.rng).map_or(seat, |&it| it as usize);
        let (include_text, include_scene) = self.rng.random();
        let get = self.table.get(&self.table.tokens[seat]);
        let get = pb::GetSessionRequest { include_text, include_scene, ..get };
        let held = self.engine.call(get).await.unwrap().session.unwrap();
        let Some(text) = view(&held).legal_moves.choose(&mut self.rng) else { return };
        let versions = [None, Some(held.version), Some(held.version - 1)];
        let expected_version = *versions.choose(&mut self.rng).unwrap();
        let whole = with_request_id(self.table.submit(seat, text));
        let whole =
            pb::SubmitMoveRequest { include_text, include_scene, expected_version, ..whole };
        let request = pb::SubmitMoveRequest { detail: CHANGES, ..whole.clone() };
        let is_behind = expected_version.is_some_and(|seen| seen < held.version);

        let reply = match self.engine.submit(request.clone()).await {
            Err(status) if is_behind && reason(&status) == "STALE_VERSION" => return,
            outcome => outcome.unwrap(),
        };
        self.coverage.note("a whole reply to a player who is behind", is_behind);
        let merged =
            if is_behind { reply.clone() } else { self.coverage.merge(&held, &reply, None) };
        // A retry may ask for another detail, and so shows what the whole reply would have been.
        assert_eq!(merged, self.engine.submit(whole).await.unwrap());
        assert_eq!(reply, self.engine.submit(request.clone()).await.unwrap());
        self.moves.push((request, reply));
    }
}
