//! A simulated player, who plays one session after another with random choices.

use std::sync::Arc;
use std::time::Duration;

use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use tokio::task::JoinSet;

use super::{Route, SessionDriver, SharedState, with_clock};
use crate::checker::Outcome;
use crate::support::*;

#[derive(Clone, Copy)]
pub struct Behaviour {
    /// The probability of each unusual action at a move. Those that are decided once for a session
    /// are five times as likely.
    unusual_chance: f64,
    max_games: u32,
}

impl Behaviour {
    /// Often changes replicas, sends competing moves and reads the session.
    pub const ERRATIC: Self = Self { unusual_chance: 0.1, max_games: 3 };
    /// Mostly plays long matches by `Play`, which is cheap enough to do in bulk.
    pub const STEADY: Self = Self { unusual_chance: 0.01, max_games: 12 };
}

pub async fn keep_playing(shared: Arc<SharedState>, behaviour: Behaviour, seed: u64) {
    let mut player = Player { shared, behaviour, rng: StdRng::seed_from_u64(seed) };
    // A history is complete only once any frozen replica has answered, so histories are checked in
    // the background while play goes on.
    let mut checks = JoinSet::new();
    while !player.shared.is_closing() {
        checks.spawn(player.play_a_session().await.check_history());
        std::iter::from_fn(|| checks.try_join_next()).for_each(Result::unwrap);
    }
    checks.join_all().await;
}

struct Player {
    shared: Arc<SharedState>,
    behaviour: Behaviour,
    rng: StdRng,
}

impl Player {
    fn sometimes_at_a_move(&mut self) -> bool {
        self.rng.random_bool(self.behaviour.unusual_chance)
    }

    fn sometimes_in_a_session(&mut self) -> bool {
        self.rng.random_bool(5.0 * self.behaviour.unusual_chance)
    }

    fn any_route(&mut self) -> Route {
        let replica = self.rng.random_range(0..self.shared.balancer.size());
        Route { replica, by_stream: !self.sometimes_in_a_session() }
    }

    async fn play_a_session(&mut self) -> SessionDriver {
        let (has_dice, has_clock) = (self.sometimes_at_a_move(), self.sometimes_at_a_move());
        let (has_open_seat, is_moderated) =
            (self.sometimes_in_a_session(), self.sometimes_in_a_session());
        let game = if has_dice { BACKGAMMON } else { NOUGHTS };
        let mut request = open_seats(game, &[has_open_seat && is_moderated, has_open_seat]);
        if !has_dice {
            let games = self.rng.random_range(1..=self.behaviour.max_games);
            let format = Some(pb::match_format::Format::Games(games));
            request.r#match = Some(pb::MatchFormat { format });
        }
        if has_clock {
            request = with_clock(request, Duration::from_millis(self.rng.random_range(200..800)));
        }
        let route = self.any_route();
        let mut driver = SessionDriver::open(&self.shared, request, route).await;
        driver.acts_as_seats = is_moderated;
        let mut session = Some(driver.table.created.clone());
        while self.sometimes_in_a_session() {
            let after = self.rng.random_range(0..=driver.table.created.version);
            driver.add_watcher(after, self.any_route(), self.rng.random_range(1..40));
        }
        if has_open_seat && is_moderated {
            driver.join_and_leave().await;
            driver.route = self.any_route();
            driver.join_as("Ann").await;
        }
        if has_open_seat {
            driver.route = self.any_route();
            session = driver.join().await.session().cloned();
        }

        let is_cut_short = has_dice || has_clock || self.sometimes_at_a_move();
        let turns = if is_cut_short { self.rng.random_range(0..8) } else { usize::MAX };
        let is_in_play = |session: &pb::Session| session.status() == pb::SessionStatus::Active;
        for _ in 0..turns {
            let Some(seen) = session.take_if(|it| is_in_play(it) && !self.shared.is_closing())
            else {
                break;
            };
            session = match is_moderated && self.sometimes_at_a_move() {
                true => self.moderate(&mut driver, seen).await,
                false => self.take_a_turn(&mut driver, seen).await,
            };
        }
        match (session.is_none_or(|session| is_in_play(&session)), has_clock) {
            (true, true) => driver.wait_for_timeout().await,
            (true, false) if is_moderated => {
                drop(driver.send(driver.backend().adjudicate(vec![1])).await)
            }
            (true, false) => driver.abort().await,
            (false, _) => {}
        }

        driver.read_log().await;
        if is_moderated && self.sometimes_in_a_session() {
            driver.rematch().await;
        }
        if self.sometimes_in_a_session() {
            driver.route = self.any_route();
            driver.delete().await;
        }
        if self.sometimes_in_a_session() {
            driver.repeat_old_requests().await;
        }
        driver
    }

    /// Pauses the session, changes a clock or a player, and resumes it, each on any replica.
    async fn moderate(
        &mut self,
        driver: &mut SessionDriver,
        seen: pb::Session,
    ) -> Option<pb::Session> {
        let seat = self.rng.random_range(0..2);
        let change = match seen.clock {
            Some(_) => driver.backend().adjust_clock(seat, 100),
            None => driver.backend().replace(seat),
        };
        for operation in [driver.backend().pause(), change, driver.backend().resume()] {
            driver.route = self.any_route();
            driver.send(operation).await;
        }
        self.shared.count("pauses", 1);
        driver.read(to_move(&seen)).await.session().cloned()
    }

    /// Returns the session as it is afterwards, unless even a read was refused.
    async fn take_a_turn(
        &mut self,
        driver: &mut SessionDriver,
        seen: pb::Session,
    ) -> Option<pb::Session> {
        if self.sometimes_at_a_move() {
            driver.route = self.any_route();
        }
        let (seat, mut moves) = (to_move(&seen), legal_moves(&seen));
        if moves.is_empty() {
            return driver.read(seat).await.session().cloned();
        }
        let (moves, _) = moves.partial_shuffle(&mut self.rng, 2);
        let request_index = driver.add_move(&seen, &moves[0]);
        // Sometimes race the move on the next replica, with the same request or with another move
        // for the same turn.
        let competing = match moves.get(1) {
            Some(other) if self.sometimes_at_a_move() => Some(driver.add_move(&seen, other)),
            _ => self.sometimes_at_a_move().then_some(request_index),
        };
        let send_until_known =
            |request_index, route| driver.recorder.send_until_known(request_index, route);
        let outcome = match competing {
            None => send_until_known(request_index, driver.route).await,
            Some(competing) => {
                match tokio::join!(
                    send_until_known(request_index, driver.route),
                    send_until_known(competing, driver.route.next())
                ) {
                    (answered @ Outcome::Answered(_), _) | (_, answered) => answered,
                }
            }
        };
        self.shared.count("moves", usize::from(outcome.session().is_some()));
        if outcome.session().is_some() && !self.sometimes_at_a_move() {
            return outcome.session().cloned();
        }
        driver.route = self.any_route();
        driver.read(seat).await.session().cloned()
    }
}

/// The legal moves. A reply lists only its own seat's, so for noughts and crosses they are read
/// from the board, which saves a call for each move.
fn legal_moves(session: &pb::Session) -> Vec<String> {
    const SQUARES: [&str; 11] = ["a3", "b3", "c3", "/", "a2", "b2", "c2", "/", "a1", "b1", "c1"];
    if session.game_id != NOUGHTS {
        return view(session).legal_moves.clone();
    }
    let squares = SQUARES.iter().zip(view(session).position.bytes());
    squares.filter(|(_, mark)| *mark == b'.').map(|(square, _)| String::from(*square)).collect()
}
