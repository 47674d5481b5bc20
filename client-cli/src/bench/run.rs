//! The settings, stage and counters that all the slots of one benchmark run share.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::ops::Range;
use std::time::{Duration, Instant};

use hdrhistogram::Histogram;
use parlor_proto::v1::{self as pb, Game};
use tokio::sync::{Semaphore, watch};

use super::timers::TimerThread;
use crate::args::{Bench, Detail, Transport, to_map};
use crate::failure::Result;

const DEFAULT_WINDOW: Duration = Duration::from_secs(10);
const DEFAULT_STREAMS: usize = 4;

/// Sessions are opened in batches, because the engine would shed calls if all came at once.
const OPENING_AT_ONCE: usize = 512;

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Opening,
    Playing {
        start: Instant,
    },
    /// No more calls are sent, and the run waits for the last replies.
    Draining,
}

/// The state of one benchmark run.
pub struct Run {
    pub options: Bench,
    pub game_id: String,
    pub game_options: BTreeMap<String, String>,
    pub seats: usize,
    pub timer_thread: TimerThread,
    pub stage: watch::Sender<Stage>,
    /// A slot needs one of these permits to open its first session.
    pub opening_permits: Semaphore,
    pub counters: RefCell<Counters>,
    /// The time in which moves count. It begins after the warm-up.
    measured: OnceCell<Range<Instant>>,
}

pub struct Counters {
    /// Slots whose first session has all its watches open.
    pub opened: u64,
    /// Replies and events of any kind.
    pub items_received: u64,
    /// Slots that are waiting for the engine.
    pub awaiting_engine: u64,
    pub sessions_created: u64,
    /// All moves that were answered, including those of the warm-up.
    pub moves: u64,
    pub measured_moves: u64,
    pub latency_micros: Histogram<u64>,
}

impl Run {
    pub fn new(game: &Game, options: Bench) -> Result<Self> {
        let counters = Counters {
            opened: 0,
            items_received: 0,
            awaiting_engine: 0,
            sessions_created: 0,
            moves: 0,
            measured_moves: 0,
            latency_micros: Histogram::new(3).expect("three digits are within its range"),
        };
        Ok(Self {
            game_options: to_map("--option", &options.game_options)?,
            timer_thread: TimerThread::start(),
            options,
            game_id: game.id.clone(),
            seats: game.min_seats.max(1) as usize,
            stage: watch::Sender::new(Stage::Opening),
            opening_permits: Semaphore::new(OPENING_AT_ONCE),
            counters: RefCell::new(counters),
            measured: OnceCell::new(),
        })
    }

    /// How many watches each session has: one for each seat, followed by the spectators.
    pub fn watchers(&self) -> usize {
        self.seats + self.options.spectators as usize
    }

    /// How many connections to open: the number asked for, but no more than the run can use.
    pub fn connections(&self) -> usize {
        let sessions = self.options.sessions as usize;
        let asked = self.options.connections.map(|count| count as usize);
        match self.options.transport {
            Transport::Unary => asked.unwrap_or(usize::MAX).min(sessions * self.watchers()),
            Transport::Stream => asked.unwrap_or(DEFAULT_STREAMS).min(sessions),
        }
    }

    /// The `detail` of each move and watch.
    pub fn detail(&self) -> i32 {
        match self.options.detail {
            Detail::Changes => pb::Detail::Changes.into(),
            Detail::Full => pb::Detail::Full.into(),
        }
    }

    /// How long the measurement lasts.
    pub fn window(&self) -> Duration {
        self.options.seconds.unwrap_or(DEFAULT_WINDOW)
    }

    pub fn play_from(&self, start: Instant) {
        let warm = start + self.options.warm_up;
        self.measured.get_or_init(|| warm..warm + self.window());
        self.stage.send_replace(Stage::Playing { start });
    }

    /// When a slot's next move is due, or `None` without `--rate`. The slots take turns at even
    /// intervals.
    pub fn due(&self, start: Instant, slot: usize, moves_sent: u64) -> Option<Instant> {
        let nth_move = moves_sent * u64::from(self.options.sessions) + slot as u64;
        Some(start + Duration::from_secs(nth_move) / self.options.rate?)
    }

    pub fn count_move(&self, now: Instant) {
        let mut counters = self.counters.borrow_mut();
        counters.moves += 1;
        counters.measured_moves +=
            u64::from(self.measured.get().is_some_and(|it| it.contains(&now)));
    }

    /// Records a move's latency. A move whose event arrives after the window still counts, because
    /// otherwise the slowest moves would be left out.
    pub fn count_latency(&self, sent: Instant, now: Instant) {
        if self.measured.get().is_some_and(|window| now >= window.start) {
            let micros = (now - sent).as_micros() as u64;
            self.counters.borrow_mut().latency_micros.record(micros).ok();
        }
    }
}
