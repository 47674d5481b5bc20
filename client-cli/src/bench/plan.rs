//! What all the tables of one run share.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::ops::Range;
use std::time::{Duration, Instant};

use hdrhistogram::Histogram;
use parlor_proto::v1::Game;
use tokio::sync::{Semaphore, watch};

use super::alarms::AlarmClock;
use crate::args::{Bench, Transport, to_map};
use crate::failure::Result;

const DEFAULT_WINDOW: Duration = Duration::from_secs(10);
const DEFAULT_STREAMS: usize = 4;

/// Opening every session at once would only make the engine shed calls.
const OPENING_AT_ONCE: usize = 512;

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Opening,
    Playing {
        start: Instant,
    },
    /// Nothing more is sent.
    Draining,
}

pub struct Plan {
    pub options: Bench,
    pub game_id: String,
    pub game_options: BTreeMap<String, String>,
    pub seats: usize,
    pub alarm_clock: AlarmClock,
    pub stage: watch::Sender<Stage>,
    /// A permit for each table that may begin to open its first session.
    pub openings: Semaphore,
    pub tally: RefCell<Tally>,
    measured: OnceCell<Range<Instant>>,
}

pub struct Tally {
    /// Tables whose first session has all its watchers.
    pub opened: u64,
    /// Answers and events of any kind.
    pub heard: u64,
    /// Tables that wait for the engine.
    pub owed: u64,
    pub sessions_created: u64,
    /// All that were answered.
    pub moves: u64,
    pub measured_moves: u64,
    pub latency_micros: Histogram<u64>,
}

impl Plan {
    pub fn new(game: &Game, options: Bench) -> Result<Self> {
        let tally = Tally {
            opened: 0,
            heard: 0,
            owed: 0,
            sessions_created: 0,
            moves: 0,
            measured_moves: 0,
            latency_micros: Histogram::new(3).expect("three digits are within its range"),
        };
        Ok(Self {
            game_options: to_map("--option", &options.game_options)?,
            alarm_clock: AlarmClock::start(),
            options,
            game_id: game.id.clone(),
            seats: game.min_seats.max(1) as usize,
            stage: watch::Sender::new(Stage::Opening),
            openings: Semaphore::new(OPENING_AT_ONCE),
            tally: RefCell::new(tally),
            measured: OnceCell::new(),
        })
    }

    /// For each session: its seats, and then its spectators.
    pub fn watchers(&self) -> usize {
        self.seats + self.options.spectators as usize
    }

    /// No more than can be used.
    pub fn connections(&self) -> usize {
        let sessions = self.options.sessions as usize;
        let asked = self.options.connections.map(|count| count as usize);
        match self.options.transport {
            Transport::Unary => asked.unwrap_or(usize::MAX).min(sessions * self.watchers()),
            Transport::Stream => asked.unwrap_or(DEFAULT_STREAMS).min(sessions),
        }
    }

    pub fn window(&self) -> Duration {
        self.options.seconds.unwrap_or(DEFAULT_WINDOW)
    }

    pub fn play_from(&self, start: Instant) {
        let warm = start + self.options.warm_up;
        self.measured.get_or_init(|| warm..warm + self.window());
        self.stage.send_replace(Stage::Playing { start });
    }

    /// Under `--rate`, when a table's move is due. The tables take turns, evenly spaced.
    pub fn due(&self, start: Instant, table: usize, moves_sent: u64) -> Option<Instant> {
        let place = moves_sent * u64::from(self.options.sessions) + table as u64;
        Some(start + Duration::from_secs(place) / self.options.rate?)
    }

    pub fn count_move(&self, now: Instant) {
        let mut tally = self.tally.borrow_mut();
        tally.moves += 1;
        tally.measured_moves += u64::from(self.measured.get().is_some_and(|it| it.contains(&now)));
    }

    /// A move that is seen only after the window still counts, or the slowest would be left out.
    pub fn count_latency(&self, sent: Instant, now: Instant) {
        if self.measured.get().is_some_and(|window| now >= window.start) {
            let micros = (now - sent).as_micros() as u64;
            self.tally.borrow_mut().latency_micros.record(micros).ok();
        }
    }
}
