//! A session's log, divided into segments that can each be replayed without the earlier ones.

use std::sync::Arc;

use async_trait::async_trait;

use super::session::damaged_log;
use super::{AppliedEvent, Event, Session, Table};
use crate::error::Result;
use crate::time::Timestamp;

/// The first segment is longer than nearly any real game, so that those need no snapshot.
const FIRST_SEGMENT_EVENTS: u64 = 1024;
const SEGMENT_EVENTS: u64 = 128;

/// An event with its time.
pub type Entry = (Timestamp, Event);

/// The log, for whatever must look further back than the table.
#[async_trait]
pub trait Log: Sync {
    /// The segment that holds the event with this version.
    async fn segment(&self, version: u64) -> Result<Arc<Segment>>;
}

/// A run of a session's events.
#[derive(Clone, Default)]
pub struct Segment {
    /// The table before the first of the entries. `None` at the start of the log.
    pub base: Option<Arc<Table>>,
    pub entries: Vec<Entry>,
}

impl Segment {
    /// Whether a segment that began after the version `start` should end at `version`.
    pub fn is_full(start: u64, version: u64) -> bool {
        version >= FIRST_SEGMENT_EVENTS.max(start + SEGMENT_EVENTS)
    }

    /// The same during play. A snapshot holds every result of a match, so a long match has fewer of them,
    /// and they cost no more for each move.
    pub fn is_full_in_play(start: u64, session: &Session) -> bool {
        let results = (session.results.count() as u64).min(FIRST_SEGMENT_EVENTS);
        Self::is_full(start, session.version) && session.version >= start + results
    }

    /// The version before its first event.
    pub fn start(&self) -> u64 {
        self.base.as_ref().map_or(0, |base| base.session.version)
    }

    pub fn end(&self) -> u64 {
        self.start() + self.entries.len() as u64
    }

    /// The table after the last event, without the game's rules. It has views only if the session
    /// has ended.
    pub fn without_rules(&self) -> Result<Table> {
        let mut table = Table::without_game(self.first_table()?.session);
        let mut views = self.base.as_ref().and_then(|base| base.views.as_ref());
        for (time, event) in self.between(table.session.version, self.end())? {
            table.session.apply(event, *time)?;
            views = event.final_views();
        }
        table.views = views.filter(|_| table.session.status.has_ended()).cloned();
        Ok(table)
    }

    /// The base, or else the table after the session's first event.
    pub(super) fn first_table(&self) -> Result<Table> {
        match (&self.base, self.entries.first()) {
            (Some(base), _) => Ok(Table::clone(base)),
            (None, Some((time, Event::Created(config)))) => {
                Session::new(config.clone(), *time).map(Table::without_game)
            }
            (None, _) => Err(damaged_log(1)),
        }
    }

    pub fn event(&self, version: u64) -> Result<&Event> {
        let entry = self.between(version.saturating_sub(1), version)?.first();
        entry.map(|(_, event)| event).ok_or_else(|| damaged_log(version))
    }

    /// The entries after the version `after`, up to the version `until`.
    pub(super) fn between(&self, after: u64, until: u64) -> Result<&[Entry]> {
        let index = |version: u64| usize::try_from(version.checked_sub(self.start())?).ok();
        let range = index(after).zip(index(until));
        range.and_then(|(from, to)| self.entries.get(from..to)).ok_or_else(|| damaged_log(until))
    }
}

/// A session's whole log, in memory.
#[derive(Default)]
pub struct History {
    segments: Vec<Arc<Segment>>,
}

impl History {
    pub fn version(&self) -> u64 {
        self.segments.last().map_or(0, |last| last.end())
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> + Clone {
        self.segments.iter().flat_map(|segment| &segment.entries)
    }

    pub fn last_segment(&self) -> Result<&Arc<Segment>> {
        self.segments.last().ok_or_else(|| damaged_log(1))
    }

    pub fn extend(&mut self, entries: impl IntoIterator<Item = Entry>) {
        if self.segments.is_empty() {
            self.segments.push(Arc::default());
        }
        if let Some(last) = self.segments.last_mut() {
            Arc::make_mut(last).entries.extend(entries);
        }
    }

    /// Ends the last segment. `table` is as of its last event.
    pub fn start_segment(&mut self, table: Arc<Table>) {
        self.segments.push(Arc::new(Segment { base: Some(table), entries: Vec::new() }));
    }

    pub fn push(&mut self, applied: &AppliedEvent) {
        let Session { updated, version, .. } = applied.table.session;
        self.extend([(updated, applied.event.clone())]);
        if self.segments.last().is_some_and(|last| Segment::is_full(last.start(), version)) {
            self.start_segment(applied.table.clone());
        }
    }

    /// Visits each event with the session as of it.
    pub fn for_each(&self, mut visit: impl FnMut(&Event, &Session)) -> Result<Session> {
        let first = self.segments.first().ok_or_else(|| damaged_log(1))?;
        let mut session = first.first_table()?.session;
        visit(first.event(1)?, &session);
        for (time, event) in self.entries().skip(1) {
            session.apply(event, *time)?;
            visit(event, &session);
        }
        Ok(session)
    }
}

/// An empty history is the log of a session that is being created.
#[async_trait]
impl Log for History {
    async fn segment(&self, version: u64) -> Result<Arc<Segment>> {
        let index = self.segments.partition_point(|segment| segment.end() < version);
        self.segments.get(index).cloned().ok_or_else(|| damaged_log(version))
    }
}
