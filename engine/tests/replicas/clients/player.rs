//! Plays one session after another, at random.

use std::sync::Arc;
use std::time::Duration;

use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use tokio::task::JoinSet;

use super::{Party, Route, Stage, clocked};
use crate::checker::Outcome;
use crate::support::*;

#[derive(Clone, Copy)]
pub struct Temper {
    /// The chance of each unusual thing at a move. They are five times as likely for a session.
    whim: f64,
    most_games: u32,
}

impl Temper {
    /// Keeps changing replicas, racing itself and reading.
    pub const RESTLESS: Self = Self { whim: 0.1, most_games: 3 };
    /// Mostly plays long matches by `Play`, which is cheap enough to do in bulk.
    pub const STEADY: Self = Self { whim: 0.01, most_games: 12 };
}

pub async fn keep_playing(stage: Arc<Stage>, temper: Temper, seed: u64) {
    let mut player = Player { stage, temper, dice: StdRng::seed_from_u64(seed) };
    // A history is whole only when a frozen replica has answered, and play goes on meanwhile.
    let mut handing_in = JoinSet::new();
    while !player.stage.is_closing() {
        handing_in.spawn(player.play_a_session().await.hand_in());
        std::iter::from_fn(|| handing_in.try_join_next()).for_each(Result::unwrap);
    }
    handing_in.join_all().await;
}

struct Player {
    stage: Arc<Stage>,
    temper: Temper,
    dice: StdRng,
}

impl Player {
    fn now_and_then(&mut self) -> bool {
        self.dice.random_bool(self.temper.whim)
    }

    fn for_some_sessions(&mut self) -> bool {
        self.dice.random_bool(5.0 * self.temper.whim)
    }

    fn any_route(&mut self) -> Route {
        let replica = self.dice.random_range(0..self.stage.fleet.size());
        Route { replica, by_stream: !self.for_some_sessions() }
    }

    async fn play_a_session(&mut self) -> Party {
        let (has_dice, has_clock) = (self.now_and_then(), self.now_and_then());
        let has_open_seat = self.for_some_sessions();
        let game = if has_dice { BACKGAMMON } else { NOUGHTS };
        let mut request = open_seats(game, &[false, has_open_seat]);
        if !has_dice {
            let games = self.dice.random_range(1..=self.temper.most_games);
            let format = Some(pb::match_format::Format::Games(games));
            request.r#match = Some(pb::MatchFormat { format });
        }
        if has_clock {
            request = clocked(request, Duration::from_millis(self.dice.random_range(200..800)));
        }
        let route = self.any_route();
        let mut party = Party::open(&self.stage, request, route).await;
        let mut session = Some(party.table.created.clone());
        while self.for_some_sessions() {
            let after = self.dice.random_range(0..=party.table.created.version);
            party.add_watcher(after, self.any_route(), self.dice.random_range(1..40));
        }
        if has_open_seat {
            party.route = self.any_route();
            session = party.join().await.session().cloned();
        }

        let is_cut_short = has_dice || has_clock || self.now_and_then();
        let turns = if is_cut_short { self.dice.random_range(0..8) } else { usize::MAX };
        let is_in_play = |session: &pb::Session| session.status() == pb::SessionStatus::Active;
        for _ in 0..turns {
            let Some(seen) = session.take_if(|it| is_in_play(it) && !self.stage.is_closing())
            else {
                break;
            };
            session = self.take_a_turn(&mut party, seen).await;
        }
        match (session.is_none_or(|session| is_in_play(&session)), has_clock) {
            (true, true) => party.wait_for_the_flag().await,
            (true, false) => party.abort().await,
            (false, _) => {}
        }

        party.read_log().await;
        if self.for_some_sessions() {
            party.route = self.any_route();
            party.delete().await;
        }
        if self.for_some_sessions() {
            party.repeat_old_requests().await;
        }
        party
    }

    /// Returns the session as it is afterwards, unless even a read was refused.
    async fn take_a_turn(&mut self, party: &mut Party, seen: pb::Session) -> Option<pb::Session> {
        if self.now_and_then() {
            party.route = self.any_route();
        }
        let (seat, mut moves) = (to_move(&seen), legal_moves(&seen));
        if moves.is_empty() {
            return party.read(seat).await.session().cloned();
        }
        let (moves, _) = moves.partial_shuffle(&mut self.dice, 2);
        let ticket = party.note_move(&seen, &moves[0]);
        // The same request, or another move for the same turn, races it on the next replica.
        let rival = match moves.get(1) {
            Some(other) if self.now_and_then() => Some(party.note_move(&seen, other)),
            _ => self.now_and_then().then_some(ticket),
        };
        let settle = |ticket, route| party.recorder.settle(ticket, route);
        let outcome = match rival {
            None => settle(ticket, party.route).await,
            Some(rival) => {
                match tokio::join!(settle(ticket, party.route), settle(rival, party.route.next())) {
                    (given @ Outcome::Given(_), _) | (_, given) => given,
                }
            }
        };
        self.stage.count("moves", usize::from(outcome.session().is_some()));
        if outcome.session().is_some() && !self.now_and_then() {
            return outcome.session().cloned();
        }
        party.route = self.any_route();
        party.read(seat).await.session().cloned()
    }
}

/// A reply lists only its own seat's moves. Reading them off the board saves a call a move.
fn legal_moves(session: &pb::Session) -> Vec<String> {
    const SQUARES: [&str; 11] = ["a3", "b3", "c3", "/", "a2", "b2", "c2", "/", "a1", "b1", "c1"];
    if session.game_id != NOUGHTS {
        return view(session).legal_moves.clone();
    }
    let squares = SQUARES.iter().zip(view(session).position.bytes());
    squares.filter(|(_, mark)| *mark == b'.').map(|(square, _)| String::from(*square)).collect()
}
