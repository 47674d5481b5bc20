//! One session in memory.

use std::sync::Arc;

use parlor_core::error::Result;
use parlor_core::metrics::GaugeGuard;
use parlor_core::referee::Table;
use parlor_core::rules::Rules;
use parlor_core::time::Timestamp;
use parlor_store::{Revision, SessionKey};

use crate::access::Receipts;
use crate::log::{LogReader, SessionLog};
use crate::metrics::SESSIONS_IN_MEMORY;
use crate::stored::LogId;

/// The memory that a usual session takes. A larger one counts as several of `idle_sessions`.
const USUAL_BYTES: usize = 2048;
const BYTES_PER_RESULT: usize = 128;

pub(crate) struct LiveSession {
    pub key: SessionKey,
    pub revision: Revision,
    pub table: Arc<Table>,
    /// The build that plays the session, or why there is none.
    pub rules: Result<Arc<dyn Rules>>,
    pub receipts: Receipts,
    /// Whether it had ended when it was loaded, and so someone has come back to it.
    was_loaded_ended: bool,
    /// About how much its labels, names and game took when it was loaded.
    loaded_bytes: usize,
    _gauge: GaugeGuard,
}

impl LiveSession {
    pub(crate) fn new(
        key: SessionKey,
        table: Arc<Table>,
        rules: Result<Arc<dyn Rules>>,
        receipts: Receipts,
    ) -> Self {
        let (was_loaded_ended, loaded_bytes) =
            (table.session.status.has_ended(), text_bytes(&table));
        let _gauge = GaugeGuard::new(&SESSIONS_IN_MEMORY);
        Self { key, revision: 0, table, rules, receipts, was_loaded_ended, loaded_bytes, _gauge }
    }

    pub(super) fn at_revision(self, revision: Revision) -> Self {
        Self { revision, ..self }
    }

    pub(crate) fn log_id(&self) -> LogId {
        LogId::of(self.key, self.revision, &self.table.session.config)
    }

    pub(crate) fn log(&self, logs: &Arc<LogReader>) -> SessionLog {
        SessionLog::new(
            logs,
            self.key,
            self.revision,
            &self.table.session.config,
            self.rules.clone(),
        )
    }

    /// A session without rules is read again on each use, so that it resumes when they return. Most
    /// sessions are never used after their end, but those that are may have a crowd of watchers.
    pub(crate) fn should_be_cached(&self) -> bool {
        self.rules.is_ok() && (self.was_loaded_ended || !self.table.session.status.has_ended())
    }

    /// Whether some time has run out, and nothing has yet come of it. Without its rules, a session's
    /// time stands still.
    pub(crate) fn is_overdue(&self, now: Timestamp) -> bool {
        self.rules.is_ok() && self.table.session.first_deadline().is_some_and(|due| due <= now)
    }

    /// How many usual sessions this one counts as.
    pub(crate) fn weight(&self) -> usize {
        let state = self.table.board.as_ref().map_or(0, |board| board.state.bytes().len());
        let bytes = self.loaded_bytes
            // It holds the current state and the two before it.
            + 3 * state
            + self.receipts.bytes()
            + self.table.session.results.count() * BYTES_PER_RESULT;
        (bytes / USUAL_BYTES).max(1)
    }

    /// The table, unless showing it needs rules that are missing.
    pub(crate) fn viewable(&self) -> Result<&Arc<Table>> {
        match &self.rules {
            Err(missing) if !self.table.session.status.has_ended() => Err(missing.clone()),
            _ => Ok(&self.table),
        }
    }
}

fn text_bytes(table: &Table) -> usize {
    let config = &table.session.config;
    let pairs = config.labels.iter().chain(&config.setup.options);
    let pairs = pairs.flat_map(|(key, value)| [key, value]);
    let seats = config.seats.iter().flat_map(|seat| [&seat.name, &seat.name, &seat.player_id]);
    let views = table.views.iter().flat_map(|views| {
        let shown = views.shown.seats.iter().chain([&views.shown.public]);
        let moves = views.moves.iter().flat_map(|(_, list)| &list.moves);
        shown.flat_map(|view| [&view.position, &view.json]).chain(moves)
    });
    let texts = pairs.chain(seats).chain(views).chain([&config.setup.position]);
    texts.map(|text| size_of::<String>() + text.len()).sum()
}
