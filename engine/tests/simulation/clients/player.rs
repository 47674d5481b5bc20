//! A player who holds all the people's seats, and plays one session after another at random.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use parlor_proto::v1 as pb;
use pb::OfferKind;
use tokio::time::sleep;

use super::plan::Plan;
use super::watcher::Pace;
use super::{Clients, Driver, Phase};
use crate::checker::log::{deadline, has_ended, is_bot, time_millis, to_move};
use crate::checker::{Operation, Rule};
use crate::cluster::games::{BACKGAMMON, NOUGHTS};
use crate::world::World;

/// A bot whose turn has failed is woken again after at most ten minutes, and that may fail too.
const MAX_WAIT_FOR_BOT: Duration = Duration::from_secs(25 * 60);
/// With this much on the clock, slow play would test nothing.
const PLENTY_MILLIS: u64 = 60_000;
const MAX_THINK_MILLIS: u64 = 4000;
/// The longest that a player waits for a clock to run out.
const MAX_WAIT_MILLIS: u64 = 15_000;

pub async fn keep_playing(clients: Arc<Clients>, begins_long: bool) {
    let mut first = begins_long.then(|| Plan::long(&clients.world));
    while clients.phase() != Phase::Closing {
        let plan = first.take().unwrap_or_else(|| Plan::random(&clients.world));
        let mut driver = Driver::open(&clients, plan.request.clone()).await;
        driver.acts_as_seats = plan.is_moderated;
        Player { clients: &clients, world: &clients.world, plan, driver }.play().await;
    }
}

struct Player<'a> {
    clients: &'a Clients,
    world: &'a World,
    plan: Plan,
    driver: Driver,
}

impl Player<'_> {
    async fn play(mut self) {
        while self.world.chance((4.0 * self.plan.unusual_chance).min(0.5)) {
            let after = self.world.between(0..=self.driver.seen.version);
            self.driver
                .add_watcher(after, self.world.pick(&[Pace::Quick, Pace::Slow, Pace::Restless]));
        }
        if self.driver.seen.seats.iter().filter(|seat| seat.open).count() > 1 {
            self.driver.join("Eve").await;
            self.driver.race(self.driver.leave(), None).await;
            self.driver.join("Ann").await;
        }
        if self.driver.seen.status() == pb::SessionStatus::Waiting {
            self.driver.hub = self.clients.cluster.any_hub();
            self.driver.join("Bob").await;
        }
        while self.rest_while_quiet().await == Phase::Playing
            && !has_ended(&self.driver.seen)
            && self.driver.seen.version < self.plan.events
        {
            if self.plan.is_moderated && self.sometimes() {
                self.moderate().await;
            } else {
                self.take_a_turn().await;
            }
        }
        if self.driver.seen.version > 1200 {
            for _ in 0..50 {
                self.driver.repeat_any_request().await;
            }
            self.world.count("sessions of over 1,200 events", 1);
        }
        self.wait_for_bots().await;
        self.end().await;

        self.driver.read_log().await;
        if self.plan.is_moderated && self.world.chance(0.5) {
            self.driver.rematch(&self.people()).await;
        }
        if self.world.chance(0.2) {
            self.driver.send(self.driver.delete()).await;
        }
        while self.world.chance(0.5) {
            self.driver.repeat_any_request().await;
        }
        self.driver.check();
    }

    fn sometimes(&self) -> bool {
        self.world.chance(self.plan.unusual_chance)
    }

    async fn rest_while_quiet(&self) -> Phase {
        if self.clients.phase() == Phase::Quiet {
            self.clients.resting.fetch_add(1, Relaxed);
            while self.clients.phase() == Phase::Quiet {
                sleep(Duration::from_secs(5)).await;
            }
        }
        self.clients.phase()
    }

    async fn take_a_turn(&mut self) {
        if self.sometimes() {
            self.driver.hub = self.clients.cluster.any_hub();
        }
        if self.sometimes() {
            self.driver.repeat_any_request().await;
        }
        // Now and then a player does not wait for the bot, and so races with it.
        if self.is_bots_turn() && (self.people().is_empty() || !self.sometimes()) {
            return self.wait_for_bots().await;
        }
        self.think().await;
        let before = self.driver.seen.version;
        let first = self.choose().await;
        if self.sometimes() {
            let second = self.choose_other().filter(|_| self.world.chance(0.5));
            let second = second.or_else(|| self.choose_move());
            self.driver.race(first, second.filter(|_| self.world.chance(0.7))).await;
        } else {
            self.driver.send(first).await;
        }
        if self.driver.seen.version == before || self.sometimes() {
            self.driver.hub = self.clients.cluster.any_hub();
            self.driver.read(None).await;
        }
    }

    /// Pauses the session in a race with a move, changes a clock or a player, and resumes it.
    async fn moderate(&mut self) {
        let is_paused = self.world.chance(0.5);
        if is_paused {
            self.driver.race(self.driver.backend().pause(), self.choose_move()).await;
            self.world.pause(0..=MAX_THINK_MILLIS).await;
        }
        self.driver.hub = self.clients.cluster.any_hub();
        let (backend, people) = (self.driver.backend(), self.people());
        if self.driver.seen.clock.is_some() && self.world.chance(0.6) {
            let seat = self.world.index_below(self.driver.seen.seats.len()) as u32;
            let millis = self.world.pick(&[-800, 300, 5000]);
            self.driver.race(backend.adjust_clock(seat, millis), None).await;
        } else if !people.is_empty() {
            self.driver.race(backend.replace(self.world.pick(&people)), None).await;
        }
        if is_paused {
            self.driver.send(self.driver.backend().resume()).await;
        }
        self.driver.read(None).await;
    }

    /// A player sometimes thinks until little is left on the running clock, or nothing.
    async fn think(&self) {
        let has_offer = self.driver.seen.offer.is_some();
        let is_slow = has_offer && self.world.chance(0.5) || self.sometimes();
        let longest = match self.time_left().filter(|&left| is_slow && left < PLENTY_MILLIS) {
            Some(left) => (left + left / 10).min(MAX_THINK_MILLIS),
            None => self.plan.think_millis,
        };
        self.world.pause(0..=longest).await;
    }

    async fn choose(&mut self) -> Operation {
        let answers = self.driver.seen.offer.is_some() && self.world.chance(0.9);
        if (answers || self.sometimes())
            && let Some(operation) = self.choose_other()
        {
            return operation;
        }
        loop {
            let seen = &self.driver.seen;
            let mover = to_move(seen).first().copied().filter(|&seat| !is_bot(seen, seat));
            match (self.choose_move(), mover) {
                (Some(operation), _) => return operation,
                (None, Some(seat)) => self.driver.read(Some(seat)).await,
                (None, None) => return self.driver.offer(self.people()[0], OfferKind::Takeback),
            }
        }
    }

    /// `None` unless a person is to move, whose moves are known.
    fn choose_move(&self) -> Option<Operation> {
        const SQUARES: [&str; 11] =
            ["a3", "b3", "c3", "/", "a2", "b2", "c2", "/", "a1", "b1", "c1"];
        let seen = &self.driver.seen;
        let (view, &seat) = (seen.view.as_ref()?, to_move(seen).first()?);
        // A reply lists only its own seat's moves. Reading them from the board saves a call.
        let moves: Vec<&str> = if seen.game_id == NOUGHTS {
            let squares = SQUARES.into_iter().zip(view.position.bytes());
            squares.filter(|(_, mark)| *mark == b'.').map(|(square, _)| square).collect()
        } else {
            view.legal_moves.iter().map(String::as_str).collect()
        };
        (!moves.is_empty() && !is_bot(seen, seat))
            .then(|| self.driver.play(seat, self.world.pick(&moves)))
    }

    /// Anything but a move.
    fn choose_other(&self) -> Option<Operation> {
        let (driver, seat) = (&self.driver, self.world.pick(&self.people()));
        if let Some(offer) = &driver.seen.offer {
            let asked = offer.waiting_for[0];
            return Some(match is_bot(&driver.seen, asked) || self.world.chance(0.1) {
                true => driver.answer(offer.seat, false),
                false => driver.answer(asked, self.world.chance(0.7)),
            });
        }
        let is_alone = driver.seen.seats.len() == 1;
        Some(match self.world.between(1..=10) {
            1..=6 => driver.offer(seat, OfferKind::Takeback),
            7 if !is_alone => driver.offer(seat, OfferKind::Draw),
            8 | 9 if driver.seen.game_id == BACKGAMMON => driver.offer(seat, OfferKind::Concession),
            10 => driver.resign(seat, false),
            _ => return None,
        })
    }

    async fn wait_for_bots(&mut self) {
        let (mut since, mut version) = (self.world.elapsed(), self.driver.seen.version);
        while self.is_bots_turn() {
            let waited = self.world.elapsed() - since;
            if waited > MAX_WAIT_FOR_BOT {
                let evidence = format!("no bot acts in {:?}", self.driver.seen);
                return self.world.report(Rule::BotsPlay.violation(evidence));
            }
            sleep(waited.clamp(Duration::from_millis(5), Duration::from_secs(5))).await;
            self.driver.read(self.people().first().copied()).await;
            if self.driver.seen.version > version {
                (since, version) = (self.world.elapsed(), self.driver.seen.version);
            }
        }
    }

    async fn end(&mut self) {
        if self.world.chance(0.5) && self.time_left().is_some_and(|left| left < MAX_WAIT_MILLIS) {
            // The session may have ended otherwise since it was last read.
            self.driver.read(None).await;
            if self.time_left().is_some() && !self.is_bots_turn() {
                return self.driver.wait_for_timeout().await;
            }
        }
        while !has_ended(&self.driver.seen) {
            let operation = match self.people().first() {
                Some(&seat) if self.world.chance(0.5) => self.driver.resign(seat, true),
                _ if self.plan.is_moderated => self.driver.backend().adjudicate(vec![0]),
                _ => self.driver.abort(),
            };
            if self.driver.send(operation).await.session().is_none() {
                self.driver.read(None).await;
            }
        }
    }

    fn people(&self) -> Vec<u32> {
        let seen = &self.driver.seen;
        (0..seen.seats.len() as u32).filter(|&seat| !is_bot(seen, seat)).collect()
    }

    fn is_bots_turn(&self) -> bool {
        let seen = &self.driver.seen;
        let asked = seen.offer.iter().flat_map(|offer| &offer.waiting_for);
        asked.chain(to_move(seen)).any(|&seat| is_bot(seen, seat))
    }

    /// The milliseconds that the running clock had at the last event.
    fn time_left(&self) -> Option<u64> {
        let seen = &self.driver.seen;
        let due = deadline(seen, *to_move(seen).first()?)?;
        Some((due - time_millis(seen.update_time)) as u64)
    }
}
